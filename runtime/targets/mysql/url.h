/* sink.url: mysql://USER:PASSWORD@HOST:PORT,HOST:PORT/DATABASE?NAME=VALUE&... */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

/* As MySQL's own clients have them. */
enum ks_mysql_ssl_mode {
    KS_MYSQL_DISABLED,
    KS_MYSQL_PREFERRED,
    KS_MYSQL_REQUIRED,
    KS_MYSQL_VERIFY_CA,
    KS_MYSQL_VERIFY_IDENTITY,
};

/* What is not given is NULL. */
struct ks_mysql_url {
    const char *user, *password, *database;
    KS_LIST(struct ks_mysql_host {
        const char *name;
        unsigned port;
    })
    hosts;
    const char *socket;
    enum ks_mysql_ssl_mode ssl_mode;
    bool has_ssl_mode; /* it is written, and does not follow from the others */
    const char *ssl_ca, *ssl_cert, *ssl_key;
    unsigned connect_timeout; /* in seconds */
};

/* Each returns NULL, or what is wrong as the rest of a sentence that quotes none of the URL. */
const char *ks_mysql_url_parse(struct ks_arena *arena, const char *text, struct ks_mysql_url *url);
const char *ks_mysql_url_mistake(const char *text);
