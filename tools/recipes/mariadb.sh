# shellcheck shell=sh disable=SC2034
# MariaDB Connector/C with its ways of logging in built in: Debian's archive would load them from
# shared libraries, which a static binary cannot. The library is only a courier, so -O1 will do.
package=mariadb
suite=trixie

build() {
    prefix=$1
    set --
    for plugin in CACHING_SHA2_PASSWORD SHA256_PASSWORD MYSQL_CLEAR_PASSWORD CLIENT_ED25519; do
        set -- "$@" "-DCLIENT_PLUGIN_$plugin=STATIC"
    done
    for plugin in AUTH_GSSAPI_CLIENT DIALOG MYSQL_OLD_PASSWORD PARSEC REMOTE_IO ZSTD; do
        set -- "$@" "-DCLIENT_PLUGIN_$plugin=OFF"
    done
    cmake -S libmariadb -B client -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="$CFLAGS -O1 -DDBUG_OFF" \
        -DWITH_SSL=OPENSSL -DWITH_EXTERNAL_ZLIB=ON -DWITH_CURL=OFF -DWITH_DYNCOL=OFF \
        -DWITH_UNIT_TESTS=OFF -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF "$@"
    make -C client mariadbclient
    (cd libmariadb/include &&
        cp errmsg.h ma_list.h mariadb_com.h mariadb_ctype.h mariadb_stmt.h mysql.h "$prefix/include")
    cp client/include/mariadb_version.h "$prefix/include"
    cp client/libmariadb/libmariadbclient.a "$prefix/lib"
}
