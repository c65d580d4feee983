summary: Adds examples to a README.
labelledBy: model
tags: [python, docs, cross-file]
defects:
  - category: docs
    why: The example that promises a preview deletes the snapshots, as only --dry-run holds back.
    file: README.md
    quote: |
      See which would go, before you decide on a number:

          python prune.py /srv/snapshots --keep 3 --list
