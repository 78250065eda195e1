# shellcheck shell=sh disable=SC2034
# libpq with TLS and SCRAM, without Kerberos and LDAP.
package=postgresql-17
suite=trixie

build() {
    ./configure --with-ssl=openssl --without-icu --without-readline --without-zlib \
        --sysconfdir=/etc/postgresql-common
    make -C src/backend generated-headers
    make -C src/port libpgport_shlib.a
    make -C src/common libpgcommon_shlib.a
    make -C src/interfaces/libpq libpq.a
    cp src/interfaces/libpq/libpq-fe.h src/include/postgres_ext.h src/include/pg_config_ext.h \
        "$1/include"
    cp src/interfaces/libpq/libpq.a src/common/libpgcommon_shlib.a src/port/libpgport_shlib.a \
        "$1/lib"
}
