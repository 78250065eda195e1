/* The registry's HTTP, through libcurl. */
#include "runtime/registry/http.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/jitter.h"
#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/base/wait.h"
#include "runtime/http/transfer.h"
#include "runtime/registry/bearer.h"

enum {
    MAX_REPLY_MIB = 32,
    CONNECT_SECONDS = 5,
    REQUEST_SECONDS = 15,
    ATTEMPTS = 4,
    FIRST_PAUSE_MILLIS = 100,
};

struct address {
    const char *url;   /* without a closing slash; it may hold a password */
    const char *shown; /* for messages */
    bool is_down;
};

struct ks_http {
    struct ks_arena arena;
    struct ks_error *error;
    const char *section; /* the option that describes it */
    KS_LIST(struct address) addresses;
    size_t current;
    const struct ks_http_api *api;
    bool is_posting, wants_text;

    struct ks_token_request oauth; /* without a URL, it is not used */
    const char *token;             /* its latest */
    struct ks_strings cloud_headers;

    struct ks_transfer transfer;
    char trouble[CURL_ERROR_SIZE];
};

/* The registry's own 404 has a code of five digits; a web server's, or one for a path, has not. */
static bool has_confluent_code(const json_t *body)
{
    return json_integer_value(json_object_get(body, "error_code")) / 100 == 404;
}

static const struct ks_http_api confluent_api = {
    .accept = "Accept: application/vnd.schemaregistry.v1+json, application/json",
    .is_not_found = has_confluent_code,
    .advice = "",
};

enum ks_status ks_http_fail(struct ks_http *http, enum ks_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = ks_vformat(&http->arena, format, arguments);
    va_end(arguments);
    return ks_fail(http->error, status, "the schema registry at %s %s",
                   http->addresses.items[http->current].shown, text);
}

static char *url_part(struct ks_http *http, CURLU *url, CURLUPart part)
{
    return ks_url_part(&http->arena, url, part, 0);
}

static char *without_closing_slash(char *text)
{
    for (size_t size = strlen(text); size > 0 && text[size - 1] == '/'; size--)
        text[size - 1] = '\0';
    return text;
}

/* An @ after the host means that a password was cut short by a /, ? or #, and that its start has
 * been taken for the host. */
static bool is_registry_url(struct ks_http *http, CURLU *url)
{
    const char *scheme = url_part(http, url, CURLUPART_SCHEME);
    return (strcmp(scheme, "http") == 0 || strcmp(scheme, "https") == 0) &&
           !strchr(url_part(http, url, CURLUPART_PATH), '@') &&
           !url_part(http, url, CURLUPART_QUERY) && !url_part(http, url, CURLUPART_FRAGMENT);
}

static bool add_address(struct ks_http *http, const char *text)
{
    CURLU *url = curl_url();
    bool valid = !curl_url_set(url, CURLUPART_URL, text, 0) && is_registry_url(http, url);
    if (valid) {
        struct address address = {.url = without_closing_slash(url_part(http, url, CURLUPART_URL))};
        curl_url_set(url, CURLUPART_USER, NULL, 0);
        curl_url_set(url, CURLUPART_PASSWORD, NULL, 0);
        address.shown = without_closing_slash(url_part(http, url, CURLUPART_URL));
        ks_push(&http->arena, &http->addresses, address);
    }
    curl_url_cleanup(url);
    return valid;
}

/* Like Confluent's clients, it takes several URLs with commas between them. */
static enum ks_status read_addresses(struct ks_http *http, const char *list)
{
    char *rest = ks_strdup(&http->arena, list ? list : "");
    for (const char *url; (url = strsep(&rest, ", \r\n"));)
        if (*url && !add_address(http, url))
            return ks_fail(http->error, KS_FAULT,
                           "%s is not a URL such as https://registry:8081; give a "
                           "login as %s.user and password, or percent-encode it",
                           http->section, http->section);
    if (http->addresses.count == 0)
        return ks_fail(http->error, KS_FAULT, "%s is not set", http->section);
    return KS_OK;
}

/* An empty option, such as ${TOKEN:-}, is one left out. */
static const char *option(struct ks_http *http, struct ks_settings *settings, const char *name)
{
    const char *path = ks_format(&http->arena, "%s.%s", http->section, name);
    const char *text = ks_setting_text(settings, path);
    return text && *text ? text : NULL;
}

/* An option that goes into a header. */
static const char *one_line(struct ks_http *http, struct ks_settings *settings, const char *name)
{
    const char *text = option(http, settings, name);
    if (!text || !strpbrk(text, "\r\n"))
        return text;
    settings->status =
        ks_fail(http->error, KS_FAULT, "%s.%s has several lines", http->section, name);
    return NULL;
}

static void read_oauth(struct ks_http *http, struct ks_settings *settings)
{
    http->oauth.url = option(http, settings, "oauth.url");
    if (!http->oauth.url)
        return;
    struct ks_token_names *names = ks_new(&http->arena, struct ks_token_names);
    names->url = ks_format(&http->arena, "%s.oauth.url", http->section);
    names->ca = ks_format(&http->arena, "%s.oauth.ca", http->section);
    names->login =
        ks_format(&http->arena, "%s.oauth.client_id, client_secret and scope", http->section);
    http->oauth.client = option(http, settings, "oauth.client_id");
    http->oauth.secret = option(http, settings, "oauth.client_secret");
    http->oauth.scope = option(http, settings, "oauth.scope");
    http->oauth.ca = option(http, settings, "oauth.ca");
    http->oauth.names = names;
    if (!settings->status && (!http->oauth.client || !http->oauth.secret))
        settings->status =
            ks_fail(http->error, KS_FAULT, "%s.oauth has an empty client_id or client_secret",
                    http->section);
}

/* Confluent Cloud has to be told which registry a token is for, and whose rights it has. */
static void read_cloud_headers(struct ks_http *http, struct ks_settings *settings)
{
    static const struct {
        const char *option, *header;
    } headers[] = {{"cluster", "target-sr-cluster"}, {"pool", "Confluent-Identity-Pool-Id"}};
    for (size_t i = 0; i < KS_COUNT(headers); i++) {
        const char *text = one_line(http, settings, headers[i].option);
        if (text)
            ks_push(&http->arena, &http->cloud_headers,
                    ks_format(&http->arena, "%s: %s", headers[i].header, text));
    }
}

static void set_login(struct ks_http *http, struct ks_settings *settings)
{
    const char *user = option(http, settings, "user");
    const char *password = option(http, settings, "password");
    const char *token = one_line(http, settings, "token");
    read_oauth(http, settings);
    read_cloud_headers(http, settings);

    if (token || http->oauth.url) {
        curl_easy_setopt(http->transfer.curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl_easy_setopt(http->transfer.curl, CURLOPT_XOAUTH2_BEARER, token);
    } else if (user) {
        curl_easy_setopt(http->transfer.curl, CURLOPT_USERNAME, user);
        curl_easy_setopt(http->transfer.curl, CURLOPT_PASSWORD, password ? password : "");
    }
}

/* Each of the three is a PEM file's path, or its text. */
static void set_pem(struct ks_http *http, const char *text, CURLoption as_path, CURLoption as_text)
{
    if (text && strstr(text, "-----BEGIN")) {
        struct curl_blob blob = {(void *)text, strlen(text), CURL_BLOB_COPY};
        curl_easy_setopt(http->transfer.curl, as_text, &blob);
    } else {
        curl_easy_setopt(http->transfer.curl, as_path, text);
    }
}

static void set_tls(struct ks_http *http, struct ks_settings *settings)
{
    const char *ca = option(http, settings, "ca");
    set_pem(http, ca ? ca : ks_http_authorities(), CURLOPT_CAINFO, CURLOPT_CAINFO_BLOB);
    set_pem(http, option(http, settings, "cert"), CURLOPT_SSLCERT, CURLOPT_SSLCERT_BLOB);
    set_pem(http, option(http, settings, "key"), CURLOPT_SSLKEY, CURLOPT_SSLKEY_BLOB);
}

enum ks_status ks_http_open(const struct ks_setting *settings, struct ks_http **out,
                            struct ks_error *error)
{
    return ks_http_open_as("source.registry", settings, out, error);
}

enum ks_status ks_http_open_as(const char *section, const struct ks_setting *settings,
                               struct ks_http **out, struct ks_error *error)
{
    struct ks_http *http = *out = ks_resize(NULL, sizeof *http);
    *http = (struct ks_http){.error = error, .section = section, .api = &confluent_api};
    ks_transfer_open(&http->transfer, (size_t)MAX_REPLY_MIB << 20, NULL);
    curl_easy_setopt(http->transfer.curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(http->transfer.curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);
    curl_easy_setopt(http->transfer.curl, CURLOPT_ERRORBUFFER, http->trouble);

    struct ks_settings reader = {.list = settings, .arena = &http->arena, .error = error};
    const char *urls = option(http, &reader, "url");
    set_login(http, &reader);
    set_tls(http, &reader);
    return reader.status ? reader.status : read_addresses(http, urls);
}

void ks_http_close(struct ks_http *http)
{
    ks_transfer_close(&http->transfer);
    ks_arena_free(&http->arena);
    free(http);
}

void ks_http_speak(struct ks_http *http, const struct ks_http_api *api)
{
    http->api = api;
}

const char *ks_http_escape(struct ks_http *http, const char *text)
{
    return ks_curl_keep(&http->arena, curl_easy_escape(http->transfer.curl, text, 0));
}

long ks_http_status(struct ks_http *http)
{
    return ks_transfer_status(&http->transfer);
}

static enum ks_status transfer_failed(struct ks_http *http, CURLcode code)
{
    const char *why = *http->trouble ? http->trouble : curl_easy_strerror(code);

    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
        return ks_http_fail(http, KS_DENIED,
                            "is not trusted: %s; %s.ca names the authority to trust", why,
                            http->section);
    case CURLE_SSL_CLIENTCERT:
        return ks_http_fail(http, KS_DENIED, "wants a client certificate: set %s.cert and key",
                            http->section);
    case CURLE_SSL_CACERT_BADFILE:
        return ks_fail(http->error, KS_FAULT, "%s.ca is not a readable PEM file of certificates",
                       http->section);
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_BAD_FUNCTION_ARGUMENT:
        /* libcurl's own message quotes the option, which may be a key that lost its armour. */
        return ks_fail(http->error, KS_FAULT,
                       "%s.cert and key are not a readable PEM certificate and its "
                       "unencrypted key",
                       http->section);
    case CURLE_WRITE_ERROR:
        return ks_http_fail(http, KS_FAULT, "sent a reply of more than %d MiB", MAX_REPLY_MIB);
    default:
        return ks_http_fail(http, KS_OUTAGE, "cannot be reached: %s", why);
    }
}

/* Apicurio serves Confluent's API too, beside its own. */
static const char *advice_on_url(const struct ks_http *http)
{
    if (http->api != &confluent_api ||
        !strstr(http->addresses.items[http->current].shown, "/apis/registry/"))
        return http->api->advice;
    return http->is_posting ? ": a sink needs Apicurio's Confluent API, such as /apis/ccompat/v7"
                            : ": for Apicurio's own API, set `framing: apicurio`";
}

/* The reply's own words stay out of the message: a proxy may echo the request's headers. */
static enum ks_status request_failed(struct ks_http *http, const char *path, long status)
{
    if (status == 401 && http->oauth.url)
        return ks_http_fail(
            http, KS_DENIED,
            "refused a new token (HTTP 401): check %s.cluster, pool and oauth.scope",
            http->section);
    if (status == 401)
        return ks_http_fail(http, KS_DENIED,
                            "refused the login (HTTP 401): check %s.user and password, or token",
                            http->section);
    if (status == 403)
        return ks_http_fail(http, KS_DENIED, "does not let this login %s %s (HTTP 403)",
                            http->is_posting ? "post to" : "read", path);
    if (ks_http_is_outage(status))
        return ks_http_fail(http, KS_OUTAGE, "is unavailable (HTTP %ld for %s)", status, path);
    return ks_http_fail(http, KS_FAULT,
                        "does not answer %s as a schema registry would (HTTP %ld): check %s%s",
                        path, status, http->section, advice_on_url(http));
}

static struct curl_slist *headers_of(const struct ks_http *http)
{
    struct curl_slist *headers = curl_slist_append(NULL, http->api->accept);
    if (http->is_posting)
        curl_slist_append(headers, "Content-Type: application/vnd.schemaregistry.v1+json");
    ks_each(header, &http->cloud_headers)
        curl_slist_append(headers, *header);
    return headers;
}

static enum ks_status transfer(struct ks_http *http, const char *path)
{
    const char *url =
        ks_format(&http->arena, "%s%s", http->addresses.items[http->current].url, path);
    ks_buffer_truncate(&http->transfer.reply, 0);
    curl_easy_setopt(http->transfer.curl, CURLOPT_URL, url);
    struct curl_slist *headers = headers_of(http);
    curl_easy_setopt(http->transfer.curl, CURLOPT_HTTPHEADER, headers);
    struct ks_wait wait = {0};
    ks_wait_begin(&wait, KS_WAIT_REGISTRY, "the schema registry at %s to answer %s",
                  http->addresses.items[http->current].shown, path);
    CURLcode code = curl_easy_perform(http->transfer.curl);
    ks_wait_end(&wait);
    curl_easy_setopt(http->transfer.curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return code ? transfer_failed(http, code) : KS_OK;
}

static enum ks_status transfer_with_token(struct ks_http *http, const char *path,
                                          const char *refused)
{
    struct ks_error why;
    enum ks_status status =
        ks_bearer_token(&http->oauth, refused, &http->arena, &http->token, &why);
    if (status)
        return ks_fail(http->error, status, "cannot log in to the schema registry at %s: %s",
                       http->addresses.items[http->current].shown, why.text);
    curl_easy_setopt(http->transfer.curl, CURLOPT_XOAUTH2_BEARER, http->token);
    return transfer(http, path);
}

static enum ks_status get_once(struct ks_http *http, const char *path, json_t **reply)
{
    KS_TRY(http->oauth.url ? transfer_with_token(http, path, NULL) : transfer(http, path));
    /* A token can be revoked, or run out while the machine is suspended. */
    if (http->oauth.url && ks_http_status(http) == 401)
        KS_TRY(transfer_with_token(http, path, http->token));

    long status = ks_http_status(http);
    const char *text = ks_buffer_text(&http->transfer.reply);
    size_t size = ks_buffer_size(&http->transfer.reply);
    json_t *body = status == 200 && http->wants_text ? json_stringn_nocheck(text, size)
                                                     : json_loadb(text, size, 0, NULL);
    if (status == 200 && body) {
        *reply = body;
        return KS_OK;
    }
    bool not_found = status == 404 && http->api->is_not_found(body);
    json_decref(body);
    return not_found ? KS_OK : request_failed(http, path, status);
}

enum ks_status ks_http_get(struct ks_http *http, const char *path, json_t **reply)
{
    *reply = NULL;
    enum ks_status status = get_once(http, path, reply);
    size_t attempts = MAX(ATTEMPTS, http->addresses.count);
    for (size_t retry = 0; status == KS_OUTAGE && retry < attempts - 1; retry++) {
        ks_pause_about(FIRST_PAUSE_MILLIS << MIN(retry, ATTEMPTS - 2));
        http->addresses.items[http->current].is_down = true;
        http->current = (http->current + 1) % http->addresses.count;
        status = get_once(http, path, reply);
    }
    return status;
}

/* One URL has answered, so the failure of another is no outage. */
static void ask_the_others(struct ks_http *http, const char *path, json_t **reply)
{
    size_t first = http->current;
    for (size_t i = 1; !*reply && i < http->addresses.count; i++) {
        http->current = (first + i) % http->addresses.count;
        struct address *address = &http->addresses.items[http->current];
        if (!address->is_down)
            address->is_down = get_once(http, path, reply) != KS_OK;
    }
    if (!*reply)
        http->current = first;
}

enum ks_status ks_http_await(struct ks_http *http, const char *path, int64_t patience,
                             json_t **reply)
{
    for (int64_t pause = FIRST_PAUSE_MILLIS;; pause *= 2) {
        KS_TRY(ks_http_get(http, path, reply));
        ask_the_others(http, path, reply);
        if (*reply || patience < pause)
            return KS_OK;
        ks_pause_about(pause);
        patience -= pause;
    }
}

enum ks_status ks_http_await_text(struct ks_http *http, const char *path, int64_t patience,
                                  struct ks_arena *arena, const char **text)
{
    json_t *reply;
    http->wants_text = true;
    enum ks_status status = ks_http_await(http, path, patience, &reply);
    http->wants_text = false;
    *text = reply ? ks_strdup(arena, json_string_value(reply)) : NULL;
    json_decref(reply);
    return status;
}

enum ks_status ks_http_post(struct ks_http *http, const char *path, const json_t *request,
                            json_t **reply)
{
    http->is_posting = true;
    char *text = json_dumps(request, JSON_COMPACT);
    curl_easy_setopt(http->transfer.curl, CURLOPT_COPYPOSTFIELDS, text);
    free(text);
    return ks_http_get(http, path, reply);
}
