/* Takes a JDBC URL apart. */
#pragma once

#include "compiler/connect/importer.h"
#include "runtime/base/map.h"

#define URL_OPTION "connection.url"

/* What a JDBC URL says, with variables in place of config providers. */
struct url {
    struct importer *im;
    const char *user, *schema;
    struct entry password; /* no value when it has none */
    struct ks_strings parameters;
    struct ks_strings
        forwarded; /* name=value: what the connector gives the driver beside the URL */
    bool has_iam_login;
    struct draft *aws; /* who logs in then */
    const char *ssl_mode;
    struct ks_map tls; /* parameters that only make sense together, by their names in lower case */
};

/* Ends the text at the first of `marks`, and returns what followed, or NULL. */
char *url_cut(char *text, const char *marks);

/* Takes user:password@ from the front, and returns the rest. */
char *url_take_login(struct url *url, char *text, const char *separator);

/* Reports those that neither all drivers have nor `take_own` takes, which may be NULL. */
void url_take_parameters(struct url *url, const char *text, const char *separators,
                         bool (*take_own)(struct url *, const char *, const char *));

/* As if the URL began with that parameter. */
void url_forward(struct url *url, const char *name, const char *value);

void url_add_parameter(struct url *url, const char *name, const char *value);
void url_drop_parameter(struct url *url, const char *name);   /* kspec has no use for it */
void url_ignore_parameter(struct url *url, const char *name); /* nor had the driver */

/* Returns whether it is a parameter of AWS's drivers, or of MariaDB's IAM login. */
bool url_take_aws(struct url *url, const char *name, const char *value);

/* Hosts, ports and a database, and nothing that could be part of a password. */
bool url_is_location(const char *text);

/* url_mysql.c: as `translate` of struct database. */
const char *url_of_mysql(struct url *url, char *rest);
const char *url_of_mariadb(struct url *url, char *rest);
