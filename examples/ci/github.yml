# For .github/workflows/ in a repository that keeps its specs, with their locks, in sinks/.
# Set the repository variables KSPEC_GIT (where to clone kspec) and KSPEC_REF (a tag), and for the
# nightly job the secrets that the specs name.
name: sinks
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "0 5 * * *"
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - id: package
        uses: actions/cache@v4
        with:
          path: ~/kspec.deb
          key: kspec-${{ vars.KSPEC_REF }}-ubuntu-24.04
      - name: Build kspec
        if: steps.package.outputs.cache-hit != 'true'
        env:
          KSPEC_GIT: ${{ vars.KSPEC_GIT }}
          KSPEC_REF: ${{ vars.KSPEC_REF }}
        run: |
          git clone --depth 1 --branch "$KSPEC_REF" "$KSPEC_GIT" "$RUNNER_TEMP/kspec"
          make -C "$RUNNER_TEMP/kspec" deb
          cp "$RUNNER_TEMP"/kspec/build/kspec_*.deb ~/kspec.deb
      - name: Install kspec
        run: sudo apt-get update && sudo apt-get install -y ~/kspec.deb

      # These need no network and no secret, so they run for forks too.
      - run: kspec check sinks --offline --deny-warnings --format github
      - run: kspec test sinks --offline

      # Has a producer registered a schema, or a DBA changed a table, that a sink cannot take?
      - if: github.event_name == 'schedule'
        env:
          SCHEMA_REGISTRY_URL: ${{ secrets.SCHEMA_REGISTRY_URL }}
          DATABASE_URL: ${{ secrets.DATABASE_URL }}
        run: kspec check sinks --target --format github
