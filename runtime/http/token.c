#include "runtime/http/token.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/authorities.h"
#include "runtime/http/transfer.h"

enum {
    MAX_REPLY = 1 << 20,
    REQUEST_SECONDS = 8,
    /* expires_in is optional. */
    ASSUMED_SECONDS = 60,
    MAX_SECONDS = 24 * 60 * 60,
};

/* RFC 6749's reasons for a refusal. No other word of a reply is shown: it may echo the secret. */
static const char *const reasons[] = {
    "invalid_client", "invalid_grant",       "invalid_request",
    "invalid_scope",  "unauthorized_client", "unsupported_grant_type",
};

static const char *form(CURL *curl, const char *scope, struct ks_arena *arena)
{
    if (!scope)
        return "grant_type=client_credentials";
    return ks_format(arena, "grant_type=client_credentials&scope=%s",
                     ks_curl_keep(arena, curl_easy_escape(curl, scope, 0)));
}

static enum ks_status transfer_failed(const struct ks_token_names *names, CURLcode code,
                                      struct ks_error *error)
{
    switch (code) {
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return ks_fail(error, KS_FAULT, "%s is not an HTTP URL", names->url);
    case CURLE_SSL_CACERT_BADFILE:
        return ks_fail(error, KS_FAULT, "%s is not a readable PEM file of certificates", names->ca);
    case CURLE_PEER_FAILED_VERIFICATION:
        return ks_fail(error, KS_DENIED,
                       "the token endpoint is not trusted; %s names the authority to trust",
                       names->ca);
    case CURLE_WRITE_ERROR:
        return ks_fail(error, KS_FAULT, "the token endpoint's reply is too long to be a token");
    default:
        return ks_fail(error, KS_OUTAGE, "the token endpoint cannot be reached: %s",
                       curl_easy_strerror(code));
    }
}

static const char *reason_in(const json_t *reply)
{
    const char *given = json_string_value(json_object_get(reply, "error"));
    for (size_t i = 0; given && i < KS_COUNT(reasons); i++)
        if (strcmp(given, reasons[i]) == 0)
            return reasons[i];
    return "no known reason";
}

/* Some servers send the number as a string. */
static int64_t lifetime_in(const json_t *reply)
{
    const json_t *given = json_object_get(reply, "expires_in");
    double seconds =
        json_is_string(given) ? strtod(json_string_value(given), NULL) : json_number_value(given);
    if (!(seconds >= 1))
        seconds = ASSUMED_SECONDS;
    return (int64_t)(1000 * (seconds < MAX_SECONDS ? seconds : MAX_SECONDS));
}

static enum ks_status read_reply(const struct ks_token_names *names, long status,
                                 const json_t *reply, struct ks_arena *arena,
                                 struct ks_token *token, struct ks_error *error)
{
    if (status == 400 || status == 401 || status == 403)
        return ks_fail(error, KS_DENIED,
                       "the token endpoint refused the login (HTTP %ld, %s): check %s", status,
                       reason_in(reply), names->login);
    if (ks_http_is_outage(status))
        return ks_fail(error, KS_OUTAGE, "the token endpoint is unavailable (HTTP %ld)", status);

    const char *text = json_string_value(json_object_get(reply, "access_token"));
    if (status != 200 || !text || !*text)
        return ks_fail(error, KS_FAULT,
                       "the token endpoint's reply holds no access_token (HTTP %ld): check %s",
                       status, names->url);
    *token = (struct ks_token){ks_strdup(arena, text), lifetime_in(reply)};
    return KS_OK;
}

enum ks_status ks_token_fetch(const struct ks_token_request *request, struct ks_arena *arena,
                              struct ks_token *token, struct ks_error *error)
{
    struct ks_transfer transfer;
    ks_transfer_open(&transfer, MAX_REPLY, request->abandoned);
    struct curl_slist *headers = curl_slist_append(NULL, "Accept: application/json");
    CURL *curl = transfer.curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    /* Without a scheme, libcurl would send the secret in the clear. */
    curl_easy_setopt(curl, CURLOPT_DEFAULT_PROTOCOL, "https");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERNAME, request->client);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, request->secret);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, form(curl, request->scope, arena));
    curl_easy_setopt(curl, CURLOPT_CAINFO, request->ca ? request->ca : ks_http_authorities());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REQUEST_SECONDS);

    const struct ks_token_names *names = request->names;
    CURLcode code = curl_easy_perform(curl);
    long http_status = ks_transfer_status(&transfer);
    json_t *reply = json_loads(ks_buffer_text(&transfer.reply), 0, NULL);
    enum ks_status status = code ? transfer_failed(names, code, error)
                                 : read_reply(names, http_status, reply, arena, token, error);

    json_decref(reply);
    ks_transfer_close(&transfer);
    curl_slist_free_all(headers);
    return status;
}
