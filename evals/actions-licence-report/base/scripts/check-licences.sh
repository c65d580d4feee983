#!/bin/sh
set -eu

status=0
while IFS=, read -r name licence; do
  case "$licence" in
    MIT | ISC | Apache-2.0) echo "- $name: $licence" ;;
    *) echo "- $name: $licence is not allowed"; status=1 ;;
  esac
done < third-party.csv
exit "$status"
