#include "runtime/targets/mysql/url.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/codecs/binary.h"

enum {
    DEFAULT_PORT = 3306,
    DEFAULT_CONNECT_TIMEOUT = 10
};

static const char bad_escape[] = "has a % that two hexadecimal digits do not follow: write %25";

/* In place. It takes NULL, and refuses %00. */
static bool unescape(char *text)
{
    for (char *at = text; at && (at = strchr(at, '%')); at++) {
        int high = ks_hex_digit(at[1]), low = high < 0 ? -1 : ks_hex_digit(at[2]);
        if (low < 0 || !(high | low))
            return false;
        *at = (char)(high << 4 | low);
        memmove(at + 1, at + 3, strlen(at + 3) + 1);
    }
    return true;
}

static bool read_number(const char *text, unsigned *out)
{
    unsigned long number = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    *out = (unsigned)number;
    return number >= 1 && number <= 65535;
}

static const char *read_hosts(struct ks_arena *arena, char *rest, struct ks_mysql_url *url)
{
    for (char *name; (name = strsep(&rest, ","));) {
        bool is_bracketed = *name == '[' && strchr(name, ']');
        char *port = name += is_bracketed;
        if (is_bracketed)
            strsep(&port, "]");
        char *before_port = strsep(&port, ":");
        struct ks_mysql_host *host = ks_push(arena, &url->hosts, {name, DEFAULT_PORT});
        if ((port && !read_number(port, &host->port)) || (is_bracketed && *before_port))
            return "has a port that is not a number from 1 to 65535";
        if (!*name && !url->socket)
            return "names no host: write mysql://HOST:PORT/DATABASE";
    }
    return NULL;
}

static const char *read_ssl_mode(const char *mode, struct ks_mysql_url *url)
{
    static const char *const names[] = {"disabled", "preferred", "required", "verify_ca",
                                        "verify_identity"};
    bool trusts_system = url->ssl_ca && strcmp(url->ssl_ca, "system") == 0;
    url->ssl_mode = trusts_system   ? KS_MYSQL_VERIFY_IDENTITY
                    : url->ssl_ca   ? KS_MYSQL_VERIFY_CA
                    : url->ssl_cert ? KS_MYSQL_REQUIRED
                                    : KS_MYSQL_PREFERRED;
    if (mode) {
        url->has_ssl_mode = true;
        url->ssl_mode = KS_MYSQL_DISABLED;
        while (url->ssl_mode < KS_COUNT(names) && strcasecmp(mode, names[url->ssl_mode]) != 0)
            url->ssl_mode++;
    }
    if (url->ssl_mode == KS_COUNT(names))
        return "has an ssl-mode that is none of disabled, preferred, required, verify_ca and "
               "verify_identity";
    if (url->ssl_ca && url->ssl_mode < KS_MYSQL_VERIFY_CA)
        return "has an ssl-ca that its ssl-mode would not use: write ssl-mode=verify_identity";
    if (url->ssl_mode == KS_MYSQL_VERIFY_CA && (trusts_system || !url->ssl_ca))
        return "would trust any server with a public certificate: name your own authority in "
               "ssl-ca, or write ssl-mode=verify_identity";
    if ((url->ssl_cert || url->ssl_key) && url->ssl_mode == KS_MYSQL_DISABLED)
        return "has a client certificate, which ssl-mode=disabled would not use";
    url->ssl_ca = trusts_system ? NULL : url->ssl_ca;
    return NULL;
}

static const char *read_parameters(char *rest, struct ks_mysql_url *url)
{
    const char *mode = NULL, *timeout = NULL;
    const struct {
        const char *name, **value;
    } known[] = {
        {"ssl-mode", &mode},        {"ssl-ca", &url->ssl_ca},      {"ssl-cert", &url->ssl_cert},
        {"ssl-key", &url->ssl_key}, {"connect-timeout", &timeout}, {"socket", &url->socket},
    };
    for (char *value; (value = strsep(&rest, "&"));) {
        const char *name = strsep(&value, "=");
        size_t i = 0;
        while (i < KS_COUNT(known) && strcmp(name, known[i].name) != 0)
            i++;
        if (!*name && !value)
            continue;
        if (i == KS_COUNT(known) || !value || !*value)
            return "takes only the parameters ssl-mode, ssl-ca, ssl-cert, ssl-key, connect-timeout "
                   "and socket, each with a value";
        if (!unescape(value))
            return bad_escape;
        *known[i].value = value;
    }
    if (timeout && !read_number(timeout, &url->connect_timeout))
        return "has a connect-timeout that is not a whole number of seconds";
    return read_ssl_mode(mode, url);
}

const char *ks_mysql_url_parse(struct ks_arena *arena, const char *text, struct ks_mysql_url *url)
{
    *url = (struct ks_mysql_url){.connect_timeout = DEFAULT_CONNECT_TIMEOUT};
    if (!text || !*text)
        return "is empty";
    if (strncmp(text, "jdbc:", strlen("jdbc:")) == 0)
        return "is a JDBC URL: write mysql://HOST:PORT/DATABASE";
    if (strncmp(text, "mysql://", strlen("mysql://")) != 0 &&
        strncmp(text, "mariadb://", strlen("mariadb://")) != 0)
        return "is not like mysql://HOST:PORT/DATABASE";

    char *query = ks_strdup(arena, strstr(text, "://") + strlen("://"));
    bool has_login = query[strcspn(query, "@/?")] == '@';
    char *password = has_login ? strsep(&query, "@") : NULL, *user = strsep(&password, ":");
    /* The rest of such a password would be taken for the host or the database, and be printed. */
    if (strchr(query, '@'))
        return "has a bare @, / or ? in its password: write %40, %2F or %3F, or use sink.password";
    char *database = strsep(&query, "?"), *hosts = strsep(&database, "/");
    if (!unescape(user) || !unescape(password) || !unescape(database))
        return bad_escape;
    url->user = user;
    url->password = password;
    url->database = database;
    if (!database || !*database)
        return "names no database: write mysql://HOST:PORT/DATABASE";
    const char *mistake = read_parameters(query, url);
    return mistake ? mistake : read_hosts(arena, hosts, url);
}

const char *ks_mysql_url_mistake(const char *text)
{
    struct ks_arena arena = {0};
    const char *mistake = ks_mysql_url_parse(&arena, text, &(struct ks_mysql_url){0});
    ks_arena_free(&arena);
    return mistake;
}
