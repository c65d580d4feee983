summary: Lets a restore skip its confirmation when it is given --yes.
labelledBy: model
tags: [shell, governance, cross-file]
defects:
  - category: governance
    why: ASSUME_YES is "false" by default and never empty, so production is now always replaced without confirmation.
    file: scripts/restore.sh
    quote: '[ -z "$ASSUME_YES" ]'
    also:
      - file: scripts/options.sh
        quote: ASSUME_YES=false
acceptable:
  - file: scripts/restore.sh
    quote: With --yes it asks nothing
    why: A flag that skips a confirmation is a bypass, even when it works.
