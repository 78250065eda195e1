# shellcheck shell=sh disable=SC2034
# libcurl for HTTP/1.1 and HTTPS alone.
package=curl
suite=trixie

build() {
    prefix=$1
    set --
    for library in brotli libidn2 libpsl librtmp libssh2 libgsasl nghttp2 zstd; do
        set -- "$@" "--without-$library"
    done
    for feature in shared dependency-tracking docs manual alt-svc aws cookies dict doh file ftp \
        gopher hsts imap ipfs kerberos-auth ldap ldaps mqtt negotiate-auth netrc ntlm pop3 rtsp \
        smb smtp telnet tftp tls-srp websockets; do
        set -- "$@" "--disable-$feature"
    done
    ./configure --with-openssl --with-ca-fallback --enable-unity "$@"
    make -C lib libcurl.la
    mkdir "$prefix/include/curl"
    cp include/curl/*.h "$prefix/include/curl"
    cp lib/.libs/libcurl.a "$prefix/lib"
}
