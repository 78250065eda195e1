#include "runtime/base/libraries.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <curl/curl.h>
#include <jansson.h>
#include <librdkafka/rdkafka.h>
#include <openssl/crypto.h>
#include <pcre2.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* Some libraries put a date after the number. */
void ks_print_library(const char *name, const char *version)
{
    printf("%s v%.*s\n", name, (int)strcspn(version, " \n"), version);
}

void ks_print_common_libraries(void)
{
    char pcre2[64];
    pcre2_config(PCRE2_CONFIG_VERSION, pcre2);
    ks_print_library("librdkafka", rd_kafka_version_str());
    ks_print_library("libcurl", curl_version_info(CURLVERSION_NOW)->version);
    ks_print_library("OpenSSL", OpenSSL_version(OPENSSL_VERSION_STRING));
    ks_print_library("jansson", jansson_version_str());
    ks_print_library("PCRE2", pcre2);
    ks_print_library("zlib", zlibVersion());
    ks_print_library("zstd", ZSTD_versionString());
}
