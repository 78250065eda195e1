# An image that holds the sink and the trusted certificates, and nothing else. In this folder:
#   docker build --build-arg KSPEC_GIT=<where to clone kspec> --build-arg KSPEC_REF=<tag> -t orders .
FROM debian:12 AS build
ARG KSPEC_GIT
ARG KSPEC_REF=main
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
RUN git clone --depth 1 --branch "$KSPEC_REF" "$KSPEC_GIT" /kspec && make -C /kspec install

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
