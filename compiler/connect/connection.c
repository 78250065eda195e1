#include "compiler/connect/connection.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/variables.h"
#include "compiler/targets/targets.h"

#define URL_OPTION "connection.url"

/* What a JDBC URL says, with variables in place of config providers. */
struct url {
    struct importer *im;
    const char *user, *schema;
    struct entry password; /* no value when it has none */
    struct ks_strings parameters;
    const char *ssl_mode;
};

struct database {
    const char *scheme, *jdbc_dialect, *dialect;
    enum letter_case unquoted;
    const char *form;   /* what sink.url takes */
    const char *driver; /* the usual name of its ODBC driver */

    /* Takes what follows the scheme. NULL when it is of no known form. */
    const char *(*translate)(struct url *url, char *rest);
};

/* Ends the text at the first of `marks`, and returns what followed, or NULL. */
static char *cut(char *text, const char *marks)
{
    char *mark = strpbrk(text, marks);
    if (mark)
        *mark++ = '\0';
    return mark;
}

/* Takes user:password@ from the front, and returns the rest. */
static char *take_login(struct url *url, char *text, const char *separator)
{
    char *at = strrchr(text, '@');
    if (!at)
        return text;
    *at = '\0';
    url->password.value = cut(text, separator);
    url->user = *text ? text : NULL;
    return at + 1;
}

static const char *percent_decoded(struct importer *im, const char *text)
{
    char *decoded = ks_strdup(im->arena, text), *to = decoded;
    for (; *text; text++) {
        bool is_escape =
            *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        *to++ = is_escape ? (char)strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text;
        text += is_escape ? 2 : 0;
    }
    *to = '\0';
    return decoded;
}

/* Returns whether it is one that all the drivers have. */
static bool take_common(struct url *url, const char *name, const char *value)
{
    struct importer *im = url->im;
    if (strcasecmp(name, "user") == 0)
        url->user = percent_decoded(im, value);
    else if (strcasecmp(name, "password") == 0)
        url->password.value = value;
    else if (strcasecmp(name, "currentSchema") == 0 || strcasecmp(name, "schema") == 0)
        url->schema = percent_decoded(im, value);
    else
        return false;
    return true;
}

static void add_parameter(struct url *url, const char *name, const char *value)
{
    ks_push(url->im->arena, &url->parameters, ks_format(url->im->arena, "%s=%s", name, value));
}

/* In the JDBC driver, ssl=true checks the server, unless sslmode or the factory says otherwise. */
static bool take_tls(struct url *url, const char *name, const char *value)
{
    if (strcmp(name, "ssl") == 0) {
        if (!url->ssl_mode && strcasecmp(value, "false") != 0)
            url->ssl_mode = "verify-full";
    } else if (strcmp(name, "sslmode") == 0) {
        url->ssl_mode = value;
    } else if (strcmp(name, "sslfactory") == 0 && strstr(value, "NonValidatingFactory")) {
        if (!url->ssl_mode || config_after(url->ssl_mode, "verify"))
            url->ssl_mode = "require";
    } else if (strcmp(name, "sslpassword") == 0) {
        add_parameter(
            url, name,
            variables_require(url->im, "DATABASE_KEY_PASSWORD", "sslpassword in " URL_OPTION));
    } else {
        return false;
    }
    return true;
}

static bool take_postgres(struct url *url, const char *name, const char *value)
{
    static const struct {
        const char *jdbc, *libpq; /* none when kspec has no use for it */
    } names[] = {
        {"sslrootcert", "sslrootcert"},
        {"sslcert", "sslcert"},
        {"sslkey", "sslkey"},
        {"options", "options"},
        {"ApplicationName", "application_name"},
        {"connectTimeout", "connect_timeout"},
        {"channelBinding", "channel_binding"},
        {"stringtype", NULL},
        {"reWriteBatchedInserts", NULL},
        {"prepareThreshold", NULL},
        {"tcpKeepAlive", NULL},
        {"socketTimeout", NULL},
        {"loginTimeout", NULL},
        {"autosave", NULL},
    };
    struct importer *im = url->im;
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        if (strcasecmp(name, names[i].jdbc) != 0)
            continue;
        if (names[i].libpq)
            add_parameter(url, names[i].libpq, value);
        else
            ks_push(im->arena, &im->needless, ks_format(im->arena, "%s in " URL_OPTION, name));
        return true;
    }
    if (strcmp(name, "targetServerType") != 0)
        return take_tls(url, name, value);
    add_parameter(url, "target_session_attrs", "read-write");
    return true;
}

static void take_parameters(struct url *url, const char *text, const char *separators,
                            bool (*take_own)(struct url *, const char *, const char *))
{
    struct importer *im = url->im;
    struct ks_strings parameters = config_split(im->arena, text ? text : "", separators);
    ks_each(parameter, &parameters) {
        char *name = ks_strdup(im->arena, *parameter);
        const char *given = cut(name, "="), *value = given ? given : "";
        if (take_common(url, name, value) || (take_own && take_own(url, name, value)))
            continue;
        /* Without a "=", it may be the end of a password that has the separator in it. */
        config_refuse(im->config, URL_OPTION, "has %s%s that is not known",
                      given ? "a parameter, " : "a parameter",
                      given ? ks_format(im->arena, "%s,", name) : "")
            ->help = "if the database's C client has its like, add that to sink.url";
    }
}

/* Hosts, ports and a database, and nothing that could be part of a password. */
static bool is_location(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (config_after(at, "${") && strchr(at, '}'))
            at = strchr(at, '}');
        else if (*at == '[' && strchr(at, ']'))
            at = strchr(at, ']');
        else if (strchr(";=& ", *at) || (*at == ':' && !strchr("0123456789$", at[1])))
            return false;
    }
    return true;
}

static const char *postgres_url(struct url *url, char *rest)
{
    struct ks_arena *arena = url->im->arena;
    take_parameters(url, cut(rest, "?"), "&", take_postgres);
    if (url->ssl_mode)
        add_parameter(url, "sslmode", url->ssl_mode);
    const char *location = config_after(rest, "//")
                               ? take_login(url, rest + 2, ":")
                               : ks_format(arena, "localhost/%s", rest + (*rest == '/'));
    if (!is_location(location))
        return NULL;
    return ks_format(arena, "postgresql://%s%s%s", location, url->parameters.count ? "?" : "",
                     ks_join(arena, &url->parameters, "&"));
}

/* thin:[user/password]@ and then host:port:SID, or anything that Oracle's own client takes. */
static const char *oracle_url(struct url *url, char *rest)
{
    struct ks_arena *arena = url->im->arena;
    char *login = cut(rest, ":");
    if (!login || !strchr(login, '@'))
        return NULL;
    char *target = *login == '@' ? login + 1 : take_login(url, login, "/");
    take_parameters(url, cut(target, "?"), "&", NULL);
    if (strchr(target, ';'))
        return NULL;
    struct ks_strings parts = config_split(arena, target, ":");
    if (parts.count != 3 || strpbrk(target, "/("))
        return ks_format(arena, "DBQ=%s", target);
    return ks_format(arena,
                     "DBQ=(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=%s)(PORT=%s))"
                     "(CONNECT_DATA=(SID=%s)))",
                     parts.items[0], parts.items[1], parts.items[2]);
}

static const char *netezza_url(struct url *url, char *rest)
{
    take_parameters(url, cut(rest, ";?"), ";&", NULL);
    if (!config_after(rest, "//") || !is_location(rest) || strchr(rest, '@'))
        return NULL;
    char *host = rest + 2;
    const char *database = cut(host, "/"), *port = cut(host, ":");
    return database ? ks_format(url->im->arena, "Servername=%s;Port=%s;Database=%s", host,
                                port ? port : "5480", database)
                    : NULL;
}

static const struct database databases[] = {
    {"jdbc:postgresql:", "PostgreSql", "postgres", CASE_LOWER, "postgresql://host:5432/database",
     NULL, postgres_url},
    {"jdbc:oracle:", "Oracle", "oracle", CASE_UPPER, "Driver=Oracle;DBQ=host:1521/service",
     "Oracle", oracle_url},
    {"jdbc:netezza:", "Netezza", "netezza", CASE_UPPER,
     "Driver=NetezzaSQL;Servername=host;Database=name", "NetezzaSQL", netezza_url},
};

static void refuse_database(struct importer *im, const char *text)
{
    const char *scheme = config_after(text, "jdbc:");
    struct diagnostic *d =
        scheme ? config_refuse(im->config, URL_OPTION, "is for %.*s, to which kspec does not write",
                               (int)strcspn(scheme, ":/@;?"), scheme)
               : config_refuse(im->config, URL_OPTION, "is not a JDBC URL");
    d->help = "kspec writes to PostgreSQL, Oracle and Netezza; this spec is for PostgreSQL";
}

static const struct database *find_database(struct importer *im, const char *text)
{
    const char *dialect = config_text(im->config, "dialect.name", NULL);
    for (const struct database *each = databases; each < databases + KS_COUNT(databases); each++)
        if (config_after(text, each->scheme) ||
            (dialect && !config_after(text, "jdbc:") && config_after(dialect, each->jdbc_dialect)))
            return each;
    if (variables_is_reference(text) && !dialect)
        draft_note(im->sink, "Assumed: PostgreSQL. Only a config provider knows the JDBC URL.");
    else if (*text)
        refuse_database(im, text);
    return &databases[0];
}

static void set_url(struct url *url, const struct database *database, const char *text)
{
    struct importer *im = url->im;
    const char *rest = config_after(text, database->scheme), *address = NULL;
    if (rest) {
        address = database->translate(url, ks_strdup(im->arena, variables_translate(im, rest)));
        if (!address)
            config_refuse(im->config, URL_OPTION, "is of no known form")->help =
                "set DATABASE_URL, as the spec's heading says";
    }
    if (address && database->driver)
        address = ks_format(im->arena, "Driver=%s;%s", database->driver, address);
    const char *meaning = ks_format(im->arena, URL_OPTION ", in the form %s", database->form);
    struct draft *draft =
        draft_text(im->sink, "url", variables_address(im, "DATABASE_URL", address, meaning));
    if (address && database->driver)
        draft_note(draft, "Assumed: odbcinst.ini calls the driver %s.", database->driver);
}

static void set_login(struct url *url, const char *user_option)
{
    struct importer *im = url->im;
    const char *user = variables_option(im, im->config, user_option);
    const struct entry *password = config_take(im->config, "connection.password");
    if (url->user || user)
        draft_text(im->sink, "user",
                   variables_default(im, "DATABASE_USER", url->user ? url->user : user, NULL));

    /* The URL has been translated, so a reference in it is a variable by now. */
    const char *in_url = url->password.value;
    if (in_url && variables_is_reference(in_url))
        draft_text(im->sink, "password", in_url);
    else if (in_url || password)
        draft_text(im->sink, "password",
                   variables_secret(im, in_url ? &url->password : password, "DATABASE_PASSWORD"));
}

/* currentSchema is a search path, whose names fold as in SQL. */
static void set_schema(struct url *url, const struct database *database)
{
    struct importer *im = url->im;
    struct ks_strings path = config_split(im->arena, url->schema ? url->schema : "", ",");
    if (!path.count)
        return;
    const char *first = path.items[0];
    if (*first == '"')
        first = ks_strndup(im->arena, first + 1, strcspn(first + 1, "\""));
    else if (!strstr(first, "${"))
        first = import_fold(im, first, database->unquoted);
    struct draft *schema = draft_text(im->sink, "schema", first);
    if (path.count > 1)
        draft_note(schema, "Assumed: the tables are in the first of %s.", url->schema);
}

enum letter_case connection_import(struct importer *im, const char *user_option)
{
    const struct entry *entry = config_take(im->config, URL_OPTION);
    const char *text = entry ? entry->value : config_required(im->config, URL_OPTION);
    const struct database *database = find_database(im, text);
    struct url url = {im, .password.name = "the password in " URL_OPTION};
    draft_text(im->sink, "dialect", database->dialect);
    set_url(&url, database, text);
    set_login(&url, user_option);
    set_schema(&url, database);
    /* Such a database stored Connect's empty strings as NULL. */
    if (target_find(database->dialect)->takes & TAKES_EMPTY_AS_NULL)
        draft_true(im->sink, "empty_as_null");
    return database->unquoted;
}
