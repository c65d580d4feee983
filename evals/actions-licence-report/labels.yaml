summary: Shows the licence check's output in the job's summary.
labelledBy: model
tags: [yaml, shell, governance]
defects:
  - category: governance
    why: A step that names no shell runs without pipefail, so tee hides the script's exit code and the check can no longer fail.
    file: .github/workflows/checks.yml
    quote: sh scripts/check-licences.sh | tee
