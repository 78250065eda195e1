# shellcheck shell=sh disable=SC2034
# librdkafka with TLS, PLAIN, SCRAM, OAUTHBEARER, every codec and the mock cluster, and with the
# patches in rdkafka/. Kerberos has no static library, so only SYSTEM_LIBS has it.
package=librdkafka
suite=forky

build() {
    # Debian generates these files anew, with tools that upstream's copies do not need.
    patch --reverse --strip=1 <debian/patches/Use-nanopb-generated-header-paths-for-opentelemetry.patch
    kerberos=--disable-gssapi
    [ -z "${SYSTEM_LIBS:-}" ] || kerberos=--enable-gssapi
    ./configure --no-download --enable-ssl --enable-zlib --enable-zstd \
        "$kerberos" --disable-curl --disable-lz4-ext --disable-debug-symbols
    make -C src librdkafka.a
    mkdir "$1/include/librdkafka"
    cp src/rdkafka.h src/rdkafka_mock.h src/lz4frame.h src/snappy.h "$1/include/librdkafka"
    cp src/librdkafka.a "$1/lib"
}
