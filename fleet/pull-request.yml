# Copy this to .github/workflows/. It expects atomcheck as a submodule, and needs no GPU.
name: atomcheck

on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - name: Scan
        run: atomcheck/run scan src include --time 40m --sarif atomcheck.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: always()
        with:
          sarif_file: atomcheck.sarif
