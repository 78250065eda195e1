# For .github/workflows/ in a repository that keeps its specs, with their locks, in sinks/.
# Set the repository variables KSPEC_TARBALL (the address of the tarball from `make dist`) and
# KSPEC_SHA256 (its sum), and for the nightly job the secrets that the specs name.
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

      - name: Install kspec
        env:
          KSPEC_TARBALL: ${{ vars.KSPEC_TARBALL }}
          KSPEC_SHA256: ${{ vars.KSPEC_SHA256 }}
        run: |
          cd "$RUNNER_TEMP"
          curl -fsSL -o kspec.tar.gz "$KSPEC_TARBALL"
          echo "$KSPEC_SHA256  kspec.tar.gz" | sha256sum --check
          mkdir kspec
          tar -xzf kspec.tar.gz -C kspec --strip-components 1
          echo "$PWD/kspec/bin" >>"$GITHUB_PATH"

      # These need no network and no secret, so they run for forks too.
      - run: kspec check sinks --offline --deny-warnings --format github
      - run: kspec test sinks --offline

      # Has a producer registered a schema, or a DBA changed a table, that a sink cannot take?
      - if: github.event_name == 'schedule'
        env:
          SCHEMA_REGISTRY_URL: ${{ secrets.SCHEMA_REGISTRY_URL }}
          DATABASE_URL: ${{ secrets.DATABASE_URL }}
        run: kspec check sinks --target --format github
