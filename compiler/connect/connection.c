#include "compiler/connect/connection.h"

#include <string.h>
#include <strings.h>

#include "compiler/connect/url.h"
#include "compiler/connect/variables.h"
#include "compiler/targets/targets.h"

struct database {
    const char *scheme, *jdbc_dialect, *dialect;
    enum letter_case unquoted;
    const char *form;   /* what sink.url takes */
    const char *driver; /* the usual name of its ODBC driver */

    /* Takes what follows the scheme. NULL when it is of no known form. */
    const char *(*translate)(struct url *url, char *rest);

    bool ignores_login;
};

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
        url_add_parameter(
            url, name,
            variables_require(url->im, "DATABASE_KEY_PASSWORD", "sslpassword in " URL_OPTION));
    } else {
        return false;
    }
    return true;
}

/* Parameters of other drivers, which get copied along. This one minds their letter case. */
static bool is_foreign_to_postgres(const char *name)
{
    bool names_schema = strcasecmp(name, "schema") == 0 || strcasecmp(name, "currentSchema") == 0;
    return (names_schema && strcmp(name, "currentSchema") != 0) ||
           config_is_among(name, CHOICES("useSSL", "requireSSL", "verifyServerCertificate",
                                         "sslMode", "useUnicode", "characterEncoding",
                                         "serverTimezone", "autoReconnect", "searchpath",
                                         "allowPublicKeyRetrieval", "rewriteBatchedStatements"));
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
    for (size_t i = 0; i < KS_COUNT(names); i++) {
        if (strcasecmp(name, names[i].jdbc) != 0)
            continue;
        if (names[i].libpq)
            url_add_parameter(url, names[i].libpq, value);
        else
            url_drop_parameter(url, name);
        return true;
    }
    if (strcmp(name, "targetServerType") == 0)
        url_add_parameter(url, "target_session_attrs", "read-write");
    else if (is_foreign_to_postgres(name))
        url_ignore_parameter(url, name);
    else
        return take_tls(url, name, value) || url_take_aws(url, name, value);
    return true;
}

static const char *postgres_url(struct url *url, char *rest)
{
    struct ks_arena *arena = url->im->arena;
    url_take_parameters(url, url_cut(rest, "?"), "&", take_postgres);
    if (url->ssl_mode)
        url_add_parameter(url, "sslmode", url->ssl_mode);
    const char *location = config_after(rest, "//")
                               ? url_take_login(url, rest + 2, ":")
                               : ks_format(arena, "localhost/%s", rest + (*rest == '/'));
    if (!url_is_location(location))
        return NULL;
    return ks_format(arena, "postgresql://%s%s%s", location, url->parameters.count ? "?" : "",
                     ks_join(arena, &url->parameters, "&"));
}

/* thin:[user/password]@ and then host:port:SID, or anything that Oracle's own client takes. */
static const char *oracle_url(struct url *url, char *rest)
{
    struct ks_arena *arena = url->im->arena;
    char *login = url_cut(rest, ":");
    if (!login || !strchr(login, '@'))
        return NULL;
    char *target = *login == '@' ? login + 1 : url_take_login(url, login, "/");
    url_take_parameters(url, url_cut(target, "?"), "&", NULL);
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
    url_take_parameters(url, url_cut(rest, ";?"), ";&", NULL);
    if (!config_after(rest, "//") || !url_is_location(rest) || strchr(rest, '@'))
        return NULL;
    char *host = rest + 2;
    const char *database = url_cut(host, "/"), *port = url_cut(host, ":");
    return database ? ks_format(url->im->arena, "Servername=%s;Port=%s;Database=%s", host,
                                port ? port : "5480", database)
                    : NULL;
}

/* The parameters that say how times are stored are not among those that kspec can do without. */
static bool take_sqlite(struct url *url, const char *name, const char *value)
{
    static const char needless[] = " busy_timeout cache cache_size foreign_keys journal_mode "
                                   "journal_size_limit mmap_size shared_cache synchronous "
                                   "temp_store transaction_mode ";
    bool is_needless = strcasestr(needless, ks_format(url->im->arena, " %s ", name));
    (void)value;
    if (is_needless)
        url_drop_parameter(url, name);
    return is_needless;
}

/* A path, or a file: URI. */
static const char *sqlite_url(struct url *url, char *rest)
{
    url_take_parameters(url, url_cut(rest, "?"), "&", take_sqlite);
    const char *path = config_after(rest, "file:");
    if (path && config_after(path, "///"))
        path += strlen("//");
    if (path && strchr(path, '%'))
        return NULL;
    path = path ? path : rest;
    if (!*path || *path == ':')
        config_refuse(url->im->config, URL_OPTION, "names no file")->help =
            "set DATABASE_URL to the path of one";
    return *path && *path != ':' ? path : NULL;
}

static const struct database databases[] = {
    {"jdbc:postgresql:", "PostgreSql", "postgres", CASE_LOWER, "postgresql://host:5432/database",
     NULL, .translate = postgres_url},
    {"jdbc:mysql:", "MySql", "mysql", CASE_KEEP, "mysql://host:3306/database", NULL,
     .translate = url_of_mysql},
    {"jdbc:mariadb:", "MariaDb", "mysql", CASE_KEEP, "mysql://host:3306/database", NULL,
     .translate = url_of_mariadb},
    {"jdbc:sqlite:", "Sqlite", "sqlite", CASE_KEEP, "/folder/file.db", NULL,
     .translate = sqlite_url, .ignores_login = true},
    {"jdbc:oracle:", "Oracle", "oracle", CASE_UPPER, "Driver=Oracle;DBQ=host:1521/service",
     "Oracle", .translate = oracle_url},
    {"jdbc:netezza:", "Netezza", "netezza", CASE_UPPER,
     "Driver=NetezzaSQL;Servername=host;Database=name", "NetezzaSQL", .translate = netezza_url},
};

static void refuse_database(struct importer *im, const char *text)
{
    const char *scheme = config_after(text, "jdbc:");
    struct diagnostic *d =
        scheme ? config_refuse(im->config, URL_OPTION, "is for %.*s, to which kspec does not write",
                               (int)strcspn(scheme, ":/@;?"), scheme)
               : config_refuse(im->config, URL_OPTION, "is not a JDBC URL");
    d->help = "kspec writes to PostgreSQL, MySQL, SQLite, Oracle and Netezza; this spec is for "
              "PostgreSQL";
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
            draft_note(im->sink, "Assumed: " URL_OPTION " has placeholders, or is of a rare form. "
                                 "Carry over what it says of TLS.");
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
    if (url->has_iam_login)
        draft_text(im->sink, "login", "aws_iam");
    else if (in_url && variables_is_reference(in_url))
        draft_text(im->sink, "password", in_url);
    else if (in_url || password)
        draft_text(im->sink, "password",
                   variables_secret(im, in_url ? &url->password : password, "DATABASE_PASSWORD"));
    if (url->has_iam_login && url->aws->children.count)
        draft_map(im->sink, "aws")->children = url->aws->children;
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

/* AWS's wrappers go between jdbc: and the driver's own scheme. */
static const char *without_wrapper(struct importer *im, const char *text)
{
    const char *rest = config_after(text, "jdbc:aws-wrapper:");
    return rest ? ks_format(im->arena, "jdbc:%s", rest) : text;
}

static const char *const connectors_own[] = {"user",     "username",   "password",
                                             "attempts", "backoff.ms", NULL};

static void refuse_forwarded(struct importer *im)
{
    struct config own = config_within(im->config, "connection");
    struct entries rest = config_rest(own);
    ks_each(entry, &rest)
        if (!config_is_among(config_name(own, *entry), connectors_own))
            config_refuse(im->config, (*entry)->name, "goes to the JDBC driver")->help =
                "if the database's C client has its like, add that to sink.url";
}

/* The drivers of PostgreSQL and MySQL have no parameter with a dot or an underscore in its name. */
static void take_forwarded(struct url *url, const struct database *database)
{
    struct config own = config_within(url->im->config, "connection");
    struct entries rest = config_rest(own);
    ks_each(entry, &rest) {
        const char *name = config_name(own, *entry);
        bool is_plain = !database->driver && !database->ignores_login;
        if (config_is_among(name, connectors_own) || (is_plain && strpbrk(name, "._")))
            continue;
        (*entry)->is_taken = true;
        url_forward(url, name, variables_translate(url->im, (*entry)->value));
    }
}

enum letter_case connection_import(struct importer *im, const char *user_option, bool forwards)
{
    const struct entry *entry = config_take(im->config, URL_OPTION);
    const char *text =
        without_wrapper(im, entry ? entry->value : config_required(im->config, URL_OPTION));
    variables_scope(im, im->config, CHOICES(URL_OPTION, user_option, "connection.password"));
    const struct database *database = find_database(im, text);
    struct url url = {im, .password.name = "the password in " URL_OPTION,
                      .aws = draft_new(im->arena)};
    if (forwards && config_after(text, database->scheme))
        take_forwarded(&url, database);
    else if (forwards)
        refuse_forwarded(im);
    draft_text(im->sink, "dialect", database->dialect);
    set_url(&url, database, text);
    if (database->ignores_login)
        import_needless(im, im->config, (const char *[]){user_option, "connection.password", NULL});
    else
        set_login(&url, user_option);
    set_schema(&url, database);
    /* Such a database stored Connect's empty strings as NULL. */
    if (target_find(database->dialect)->takes & TAKES_EMPTY_AS_NULL)
        draft_true(im->sink, "empty_as_null");
    return database->unquoted;
}
