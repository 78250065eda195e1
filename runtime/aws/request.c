#include "runtime/aws/request.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "runtime/aws/profile.h"
#include "runtime/base/authorities.h"
#include "runtime/base/clock.h"
#include "runtime/base/jitter.h"
#include "runtime/http/transfer.h"

enum {
    MAX_REPLY = 8 << 20,
    MAX_CODE = 64,
    REQUEST_MILLIS = 8000,
    LOCAL_CONNECT_MILLIS = 1000,
    LOCAL_REQUEST_MILLIS = 3000,
    ATTEMPTS = 3,
    FIRST_PAUSE = 200,
};

/* These come with the status 400. The last is STS's for an identity provider's outage. */
static const char *const passing_exceptions[] = {
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
    "RequestLimitExceeded",
    "InternalServiceException",
    "OperationTimeoutException",
    "IDPCommunicationError",
};

static char *part_of(CURLU *url, CURLUPart part, struct ks_arena *arena)
{
    return ks_url_part(arena, url, part, CURLU_NO_DEFAULT_PORT);
}

enum ks_status ks_aws_url_parse(const char *text, const char *owner, struct ks_arena *arena,
                                struct ks_aws_url *url, struct ks_error *error)
{
    CURLU *parts = curl_url();
    const char *scheme = curl_url_set(parts, CURLUPART_URL, text, CURLU_DISALLOW_USER)
                             ? ""
                             : part_of(parts, CURLUPART_SCHEME, arena);
    const char *port = part_of(parts, CURLUPART_PORT, arena);
    *url = (struct ks_aws_url){
        .text = part_of(parts, CURLUPART_URL, arena),
        .name = part_of(parts, CURLUPART_HOST, arena),
        .path = part_of(parts, CURLUPART_PATH, arena),
        .is_plain = strcmp(scheme, "http") == 0,
    };
    curl_url_cleanup(parts);
    if (!url->is_plain && strcmp(scheme, "https") != 0)
        return ks_fail(error, KS_FAULT, "the address of %s is not a URL such as https://HOST:PORT",
                       owner);
    url->host = port ? ks_format(arena, "%s:%s", url->name, port) : url->name;
    if (strcmp(url->path, "/") == 0 && !strchr(url->text, '?'))
        url->text = ks_format(arena, "%s://%s", scheme, url->host);
    return KS_OK;
}

const char *ks_aws_element(const char *xml, const char *name, struct ks_arena *arena)
{
    const char *tag = ks_format(arena, "<%s>", name), *start = strstr(xml, tag);
    if (!start)
        return NULL;
    start += strlen(tag);
    start += strspn(start, " \t\r\n");
    return ks_strndup(arena, start, strcspn(start, "< \t\r\n"));
}

const char *ks_aws_exception(const struct ks_aws_request *request, struct ks_arena *arena)
{
    json_t *reply = json_loads(request->reply, 0, NULL);
    const char *type = json_string_value(json_object_get(reply, "__type"));
    const char *code = type ? type : ks_aws_element(request->reply, "Code", arena);
    code = !code ? "" : strchr(code, '#') ? strchr(code, '#') + 1 : code;
    size_t size = 0;
    while (isalpha((unsigned char)code[size]))
        size++;
    code =
        size <= MAX_CODE && (!code[size] || code[size] == ':') ? ks_strndup(arena, code, size) : "";
    json_decref(reply);
    return code;
}

const char *ks_aws_outcome(const struct ks_aws_request *request, struct ks_arena *arena)
{
    const char *code = ks_aws_exception(request, arena);
    return ks_format(arena, "HTTP %ld%s%s", request->status, *code ? ", " : "", code);
}

static CURLcode exchange(const struct ks_aws_login *login, struct ks_aws_request *request,
                         struct ks_arena *arena)
{
    struct curl_slist *headers = NULL;
    ks_each(header, &request->headers)
        headers = curl_slist_append(headers, *header);
    const char *bundle = ks_aws_variable("AWS_CA_BUNDLE");

    struct ks_transfer transfer;
    ks_transfer_open(&transfer, MAX_REPLY, login->abandoned);
    CURL *curl = transfer.curl;
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (request->body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle ? bundle : ks_http_authorities());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                     (long)(request->is_local ? LOCAL_REQUEST_MILLIS : REQUEST_MILLIS));
    if (request->is_local)
        curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)LOCAL_CONNECT_MILLIS);
    /* Without TLS, a proxy would read the tokens and the keys. */
    if (request->is_local || strncmp(request->url, "https:", strlen("https:")) != 0)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");

    CURLcode code = curl_easy_perform(curl);
    long sent = 0;
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    request->was_ignored = code == CURLE_OPERATION_TIMEDOUT && sent;
    request->status = code ? 0 : ks_transfer_status(&transfer);
    request->reply = ks_strdup(arena, ks_buffer_text(&transfer.reply));
    ks_transfer_close(&transfer);
    curl_slist_free_all(headers);
    return code;
}

static bool is_outage(const struct ks_aws_request *request, struct ks_arena *arena)
{
    const char *code = request->status == 200 ? "" : ks_aws_exception(request, arena);
    for (size_t i = 0; i < KS_COUNT(passing_exceptions); i++)
        if (strcmp(code, passing_exceptions[i]) == 0)
            return true;
    return ks_http_is_outage(request->status);
}

static enum ks_status send_once(const struct ks_aws_login *login, struct ks_aws_request *request,
                                struct ks_arena *arena, struct ks_error *error)
{
    CURLcode code = exchange(login, request, arena);
    switch (code) {
    case CURLE_OK:
        return is_outage(request, arena) ? ks_fail(error, KS_OUTAGE, "%s is unavailable (%s)",
                                                   request->server, ks_aws_outcome(request, arena))
                                         : KS_OK;
    case CURLE_SSL_CACERT_BADFILE:
        return ks_fail(error, KS_FAULT,
                       "AWS_CA_BUNDLE or SSL_CERT_FILE is not a readable PEM file of certificates");
    case CURLE_PEER_FAILED_VERIFICATION:
        return ks_fail(error, KS_DENIED,
                       "%s is not trusted; AWS_CA_BUNDLE names the authority to trust",
                       request->server);
    case CURLE_WRITE_ERROR:
        return ks_fail(error, KS_FAULT, "%s sent a reply that is too long", request->server);
    default:
        return ks_fail(error, KS_OUTAGE, "%s cannot be reached: %s", request->server,
                       curl_easy_strerror(code));
    }
}

enum ks_status ks_aws_send(const struct ks_aws_login *login, struct ks_aws_request *request,
                           struct ks_arena *arena, struct ks_error *error)
{
    /* A token from a file could otherwise add headers of its own. */
    ks_each(header, &request->headers)
        if (strpbrk(*header, "\r\n"))
            return ks_fail(error, KS_FAULT, "the key or token for %s has several lines",
                           request->server);

    /* An attempt that has waited out its time is not repeated here. */
    int64_t start = ks_now_millis();
    enum ks_status status = send_once(login, request, arena, error);
    for (int retry = 0; status == KS_OUTAGE && retry < ATTEMPTS - 1; retry++) {
        if (ks_now_millis() - start >= LOCAL_REQUEST_MILLIS || ks_aws_is_abandoned(login))
            break;
        ks_pause_about(FIRST_PAUSE << retry);
        status = send_once(login, request, arena, error);
    }
    return status;
}
