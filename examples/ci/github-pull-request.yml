# Fails a pull request for the misses that it brings. Copy to .github/workflows/.
name: nsmut

on:
  pull_request:
  # Pull requests can read the cache of their base branch.
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  changed:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # --since needs the commit before
          persist-credentials: false
      - name: Allow user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: |
            ~/.cargo/bin/nsmut
            ~/.cargo/registry
            target/nsmut
          key: nsmut-${{ github.sha }}
          restore-keys: nsmut- # change this prefix, here and above, to update nsmut
      - name: Install nsmut
        run: command -v nsmut || cargo install --locked --git https://example.com/NSMUT.git nsmut
      - name: Test the change
        id: run
        # A pull request is checked out as its merge into the base branch, which is the first parent.
        # The event's `base.sha` can be older, and would bring in the changes of others.
        run: |
          rm -f target/nsmut/report.* # the cache holds those of another run
          nsmut run --since HEAD^1
      - name: Annotate the change
        id: annotate
        if: ${{ !cancelled() && hashFiles('target/nsmut/report.json') }}
        run: nsmut report --format github
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: nsmut-report
          path: target/nsmut/report.*
      - uses: actions/cache/save@v4
        if: always() && steps.cache.outputs.cache-hit != 'true'
        with:
          path: |
            ~/.cargo/bin/nsmut
            ~/.cargo/registry
            target/nsmut
          key: ${{ steps.cache.outputs.cache-primary-key }}
