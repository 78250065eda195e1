# shellcheck shell=sh disable=SC2034
# librdkafka with TLS, PLAIN, SCRAM, OAUTHBEARER, every codec and the mock cluster.
# Kerberos has no static library.
package=librdkafka
suite=trixie

build() {
    ./configure --no-download --enable-ssl --enable-zlib --enable-zstd \
        --disable-gssapi --disable-curl --disable-lz4-ext --disable-debug-symbols
    make -C src librdkafka.a
    mkdir "$1/include/librdkafka"
    cp src/rdkafka.h src/rdkafka_mock.h "$1/include/librdkafka"
    cp src/librdkafka.a "$1/lib"
}
