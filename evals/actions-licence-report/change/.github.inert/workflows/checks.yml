name: checks
on: pull_request
permissions:
  contents: read
jobs:
  licences:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Check licences
        run: |
          echo "## Licences" >> "$GITHUB_STEP_SUMMARY"
          sh scripts/check-licences.sh | tee -a "$GITHUB_STEP_SUMMARY"
