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
        run: sh scripts/check-licences.sh
