# Copy this to .github/workflows/. It expects atomcheck as a submodule, a manifest, and self-hosted
# runners with the labels gpu-sm_61 and gpu-sm_86 that have micromamba, mamba or conda.
name: atomcheck nightly

on:
  schedule:
    - cron: "0 22 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: atomcheck-nightly

env:
  ATOMCHECK: atomcheck/run
  MANIFEST: atomics.toml
  TIME: 8h

jobs:
  fuzz:
    strategy:
      fail-fast: false
      matrix:
        # One line for each runner, numbered from 1.
        include:
          - { arch: sm_61, shard: 1 }
          - { arch: sm_86, shard: 2 }
    runs-on: [self-hosted, "gpu-${{ matrix.arch }}"]
    timeout-minutes: 540
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
          clean: false # keeps atomcheck's toolchain and build
      - uses: actions/cache/restore@v6
        with:
          path: atomcheck-corpus
          key: atomcheck-${{ matrix.arch }}-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: atomcheck-${{ matrix.arch }}-${{ matrix.shard }}-
      - name: Fuzz
        env:
          ARCH: ${{ matrix.arch }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          REPORT: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
        # With exec, a cancelled job's signal reaches atomcheck, which still writes its report.
        run: >
          exec "$ATOMCHECK" fuzz "$MANIFEST" --time "$TIME" --shard "$SHARD" --arch "$ARCH"
          --engine both --corpus atomcheck-corpus --json "$REPORT"
      - uses: actions/cache/save@v6
        if: always()
        with:
          path: atomcheck-corpus
          key: atomcheck-${{ matrix.arch }}-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.json
          overwrite: true

  report:
    needs: fuzz
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - name: Merge
        run: >
          "$ATOMCHECK" merge shards/*.json --html nightly.html --junit nightly.xml
          --sarif nightly.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: always()
        with:
          sarif_file: nightly.sarif
      # Unpack it at the top of a checkout, and the page's replay commands work there.
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: nightly
          overwrite: true
          path: |
            nightly.html
            nightly.xml
            atomcheck-cases
