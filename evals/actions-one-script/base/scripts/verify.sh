#!/bin/sh
set -eu

for script in scripts/*.sh deploy/*.sh; do
  sh -n "$script"
done
sh scripts/check-modes.sh
