# shellcheck shell=sh disable=SC2034
# hiredis with TLS, which Debian 12's lacks.
package=hiredis
suite=trixie

build() {
    make USE_SSL=1 static
    mkdir "$1/include/hiredis"
    cp alloc.h hiredis.h hiredis_ssl.h read.h sds.h "$1/include/hiredis"
    cp libhiredis.a libhiredis_ssl.a "$1/lib"
}
