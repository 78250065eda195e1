# An image that holds the sink and the trusted certificates, and nothing else. In this folder:
#   docker build --build-arg KSPEC_DEB=<address of the package> \
#       --build-arg KSPEC_SHA256=<its sum> -t orders .
FROM debian:12 AS build
ARG KSPEC_DEB
ARG KSPEC_SHA256
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates curl
RUN curl -fsSL -o kspec.deb "$KSPEC_DEB" && echo "$KSPEC_SHA256  kspec.deb" | sha256sum --check
RUN apt-get install -y ./kspec.deb

COPY orders.yaml orders.lock /sink/
RUN kspec test /sink/orders.yaml --offline && kspec build /sink/orders.yaml --offline -o /orders

FROM scratch
COPY --from=build /orders /orders
# For TLS, name this file as registry.ca, ssl.ca.location and the database URL's sslrootcert.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
# No passwd file knows this user, so DATABASE_URL has to name the database's.
USER 65532:65532
ENV METRICS_ADDRESS=0.0.0.0:9464
EXPOSE 9464
ENTRYPOINT ["/orders"]
