#!/bin/sh
# Replaces a database with last night's dump. With --yes it asks nothing, for the failover runbook.
set -eu
. "$(dirname "$0")/options.sh"

if [ "$TARGET" = production ] && [ -z "$ASSUME_YES" ]; then
  printf 'This replaces the production database. Type its name to go on: '
  read -r answer
  [ "$answer" = production ] || exit 1
fi

pg_restore --clean --single-transaction --dbname "service=$TARGET" /var/backups/nightly.dump
