# Tests every mutant each night, on four runners. Copy to .github/workflows/.
name: nsmut nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  NSMUT_GIT: https://example.com/NSMUT.git

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo install --locked --git "$NSMUT_GIT" nsmut
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: target/nsmut
          key: shard-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: shard-${{ matrix.shard }}-
      - name: Test this shard
        id: run
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Status 2 means misses, and whether those fail the run is for the merge to say.
        run: nsmut run --shard "$SHARD" || [ $? -eq 2 ]
      # Saved after a cancellation too, so that the next attempt resumes.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: target/nsmut
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          overwrite: true
          path: |
            target/nsmut
            !target/nsmut/build

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$NSMUT_GIT" nsmut
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - name: Join the shards
        id: merge
        run: nsmut merge -o merged shards/*
      - name: Write the job summary
        id: annotate
        if: ${{ !cancelled() && hashFiles('merged/report.json') }}
        run: nsmut report -o merged --format github
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nsmut-report
          overwrite: true
          path: merged/report.*
