summary: Counts retention in hours, and updates the README.
labelledBy: model
tags: [go, docs, cross-file]
defects:
  - category: docs
    why: The set-up page still passes days, so whoever follows it keeps audit logs for 15 days and not a year.
    file: docs/audit-hosts.md
    quote: -keep 366
    also:
      - file: main.go
        quote: how many hours of logs to keep
