#include "runtime/targets/tile38/link.h"

#include <curl/curl.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/registry/http.h"

struct address {
    const char *host;
    int port;
    bool tls;
};

static const char *url_part(struct ks_arena *arena, CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    const char *copy = part ? ks_strdup(arena, part) : NULL;
    curl_free(part);
    return copy;
}

static bool parse_address(struct ks_arena *arena, const char *text, struct address *out)
{
    CURLU *url = curl_url();
    curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME);
    const char *scheme = url_part(arena, url, CURLUPART_SCHEME);
    const char *host = url_part(arena, url, CURLUPART_HOST);
    const char *port = url_part(arena, url, CURLUPART_PORT);
    bool has_login = url_part(arena, url, CURLUPART_USER);
    curl_url_cleanup(url);
    if (!scheme || !host || has_login)
        return false;

    *out = (struct address){.host =
                                *host == '[' ? ks_strndup(arena, host + 1, strlen(host) - 2) : host,
                            .port = port ? (int)strtol(port, NULL, 10) : 9851,
                            .tls = strcmp(scheme, "tile38s") == 0};
    return out->tls || strcmp(scheme, "tile38") == 0;
}

const char *ks_tile38_url_mistake(const char *url)
{
    struct ks_arena arena = {0};
    bool valid = parse_address(&arena, url, &(struct address){0});
    ks_arena_free(&arena);
    return valid ? NULL
                 : "is not tile38://HOST:PORT, or tile38s://HOST:PORT for TLS; a password goes in "
                   "sink.password";
}

static struct timeval timeout(struct ks_settings *settings, const char *path)
{
    int64_t millis = ks_setting_millis(settings, path);
    return (struct timeval){millis / 1000, millis % 1000 * 1000};
}

static enum ks_status lost(const struct ks_tile38_link *link, struct ks_error *error)
{
    /* hiredis reports a timeout in the socket's own words. */
    bool is_late = strcmp(link->context->errstr, strerror(EAGAIN)) == 0;
    return ks_fail(error, KS_OUTAGE, "%s: %s", link->name,
                   is_late ? "no reply within sink.flush_timeout" : link->context->errstr);
}

static const char *tls_file(struct ks_settings *settings, const char *path)
{
    const char *file = ks_setting_text(settings, path);
    return file && *file ? file : NULL;
}

/* hiredis's own contexts do not check that the certificate is for this host. */
static SSL *new_session(struct ks_settings *settings, const char *host)
{
    const char *ca = tls_file(settings, "sink.tls.ca"), *cert = tls_file(settings, "sink.tls.cert");
    const char *key = tls_file(settings, "sink.tls.key");
    ca = ca ? ca : ks_http_authorities();
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    bool ready =
        ca ? SSL_CTX_load_verify_file(context, ca) : SSL_CTX_set_default_verify_paths(context);
    if (cert)
        ready = ready && SSL_CTX_use_certificate_chain_file(context, cert) &&
                SSL_CTX_use_PrivateKey_file(context, key ? key : cert, SSL_FILETYPE_PEM);
    SSL *session = ready ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (session) {
        SSL_set1_host(session, host);
        SSL_set_tlsext_host_name(session, host);
    }
    return session;
}

static enum ks_status start_tls(struct ks_tile38_link *link, struct ks_settings *settings,
                                const char *host, struct ks_error *error)
{
    ERR_clear_error();
    SSL *session = new_session(settings, host);
    if (!session)
        return ks_fail(error, KS_FAULT, "the files of sink.tls cannot be used: %s",
                       ERR_error_string(ERR_get_error(), NULL));
    if (redisInitiateSSL(link->context, session) == REDIS_OK)
        return KS_OK;
    SSL_free(session);
    return lost(link, error);
}

/* PING would succeed without a login, and while the data is loading. */
static enum ks_status log_in(struct ks_tile38_link *link, const char *password,
                             struct ks_error *error)
{
    /* A server may be set to answer in JSON, where an error would pass for a reply. */
    redisAppendCommand(link->context, "OUTPUT resp");
    KS_TRY(ks_tile38_receive(link, error));
    if (password && *password) {
        redisAppendCommand(link->context, "AUTH %s", password);
        KS_TRY(ks_tile38_receive(link, error));
    }
    redisAppendCommand(link->context, "TTL kspec kspec");
    return ks_tile38_receive(link, error);
}

static enum ks_status open_link(struct ks_tile38_link *link, struct ks_settings *settings,
                                struct ks_error *error)
{
    const char *url = ks_setting_text(settings, "sink.url");
    const char *password = ks_setting_text(settings, "sink.password");
    struct timeval connect = timeout(settings, "sink.connect_timeout");
    struct timeval flush = timeout(settings, "sink.flush_timeout");
    int no_delay = ks_setting_flag(settings, "sink.no_delay");
    KS_TRY(settings->status);

    struct address address;
    if (!parse_address(settings->arena, url, &address))
        return ks_fail(error, KS_FAULT, "sink.url %s", ks_tile38_url_mistake(url));
    snprintf(link->name, sizeof link->name, "Tile38 at %s:%d", address.host, address.port);

    redisOptions options = {.connect_timeout = &connect, .command_timeout = &flush};
    REDIS_OPTIONS_SET_TCP(&options, address.host, address.port);
    link->context = redisConnectWithOptions(&options);
    if (link->context->err)
        return lost(link, error);
    setsockopt(link->context->fd, IPPROTO_TCP, TCP_NODELAY, &no_delay, sizeof no_delay);
    if (ks_setting_flag(settings, "sink.keep_alive"))
        redisEnableKeepAlive(link->context);
    if (address.tls)
        KS_TRY(start_tls(link, settings, address.host, error));
    KS_TRY(settings->status);
    return log_in(link, password, error);
}

enum ks_status ks_tile38_connect(struct ks_tile38_link *link, const struct ks_setting *settings,
                                 struct ks_error *error)
{
    ks_tile38_disconnect(link);
    struct ks_arena arena = {0};
    enum ks_status status =
        open_link(link, &(struct ks_settings){settings, &arena, KS_OK, error}, error);
    ks_arena_free(&arena);
    return status == KS_REFUSED ? KS_FAULT : status;
}

void ks_tile38_disconnect(struct ks_tile38_link *link)
{
    redisFree(link->context);
    link->context = NULL;
}

/* Tile38's errors have no codes, only words. */
static enum ks_status classify(const char *message)
{
    static const struct {
        const char *start;
        enum ks_status status;
    } classes[] = {
        {"LOADING", KS_OUTAGE},
        {"OOM", KS_OUTAGE},
        {"read only", KS_OUTAGE},
        {"not the leader", KS_OUTAGE},
        {"catching up", KS_OUTAGE},
        {"DENIED", KS_DENIED}, /* protected mode */
        {"authentication required", KS_DENIED},
        {"invalid password", KS_DENIED},
        {"invalid ", KS_REFUSED},
        {"missing ", KS_REFUSED},
        {"type '", KS_REFUSED},
        {"wrong number of arguments", KS_REFUSED},
    };
    if (strncmp(message, "ERR ", 4) == 0)
        message += 4;
    for (size_t i = 0; i < KS_COUNT(classes); i++)
        if (strncmp(message, classes[i].start, strlen(classes[i].start)) == 0)
            return classes[i].status;
    return KS_FAULT;
}

enum ks_status ks_tile38_receive(struct ks_tile38_link *link, struct ks_error *error)
{
    redisReply *reply;
    if (redisGetReply(link->context, (void **)&reply) != REDIS_OK)
        return lost(link, error);
    enum ks_status status = reply->type == REDIS_REPLY_ERROR ? classify(reply->str) : KS_OK;
    if (status != KS_OK)
        ks_fail(error, status, "%s: %s", status == KS_REFUSED ? "Tile38" : link->name, reply->str);
    freeReplyObject(reply);
    return status;
}
