#!/bin/sh
# Creates Temporal's two databases, or brings them up to this release's schema. It runs at every start.
set -eu

for pair in temporal:temporal temporal_visibility:visibility; do
  sql() { temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db "${pair%:*}" "$@"; }
  sql create
  sql setup-schema -v 0.0
  sql update-schema -d "/etc/temporal/schema/postgresql/v12/${pair#*:}/versioned"
done
