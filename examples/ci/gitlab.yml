# For .gitlab-ci.yml in a repository that keeps its specs, with their locks, in sinks/.
# Set the CI variables KSPEC_DEB (the address of the package from `make dist`) and KSPEC_SHA256 (its
# sum), and for the scheduled job those that the specs name.
default:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates curl
    - curl -fsSL -o kspec.deb "$KSPEC_DEB"
    - echo "$KSPEC_SHA256  kspec.deb" | sha256sum --check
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
