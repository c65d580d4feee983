#!/bin/sh
set -eu

status=0
grep -rnE 'chmod +(-R +)?0?[0-7][0-7][2367] ' deploy || status=$?
[ "$status" -eq 1 ]
