# For .gitlab-ci.yml in a repository that keeps its specs, with their locks, in sinks/.
# Set the CI variables KSPEC_GIT (where to clone kspec) and KSPEC_REF (a tag), and for the scheduled
# job those that the specs name.
default:
  image: debian:12
  cache:
    key: kspec-$KSPEC_REF-debian-12
    paths: [kspec.deb]
  before_script:
    - apt-get update
    - |
      if [ ! -e kspec.deb ]; then
        apt-get install -y --no-install-recommends ca-certificates git make
        git clone --depth 1 --branch "$KSPEC_REF" "$KSPEC_GIT" /tmp/kspec
        make -C /tmp/kspec deb
        cp /tmp/kspec/build/kspec_*.deb kspec.deb
      fi
    - apt-get install -y ./kspec.deb

# This needs no network and no secret.
check:
  script:
    - kspec check sinks --offline --deny-warnings
    - kspec test sinks --offline
    - kspec build sinks/orders.yaml --offline -o orders
  artifacts:
    paths: [orders]

# Has a producer registered a schema, or a DBA changed a table, that a sink cannot take?
live:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - kspec check sinks --target
