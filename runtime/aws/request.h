/* HTTP to one of AWS's addresses. No word of a reply goes into a message, as it may echo
 * a secret. */
#pragma once

#include "runtime/aws/login.h"

struct ks_aws_url {
    const char *text; /* without a closing slash */
    const char *name; /* of the host alone */
    const char *host; /* with any port */
    const char *path;
    bool is_plain; /* without TLS */
};

/* `owner` is whose address it is, for the message. */
enum ks_status ks_aws_url_parse(const char *text, const char *owner, struct ks_arena *arena,
                                struct ks_aws_url *url, struct ks_error *error);

struct ks_aws_request {
    const char *server; /* for messages, as "STS at URL" */
    const char *method, *url;
    struct ks_strings headers;
    const char *body; /* may be NULL */
    bool is_local;    /* it is this machine's own: no proxy, and little patience */

    long status; /* 0 when no reply came */
    const char *reply;
    bool was_ignored; /* the server took the connection, and then said nothing */
};

/* Succeeds with any reply but an outage's: throttling, or a failure of the server's own. After such
 * a one it tries twice more. */
enum ks_status ks_aws_send(const struct ks_aws_login *login, struct ks_aws_request *request,
                           struct ks_arena *arena, struct ks_error *error);

/* The code of the exception in a reply of JSON or XML, such as "AccessDenied"; or "". */
const char *ks_aws_exception(const struct ks_aws_request *request, struct ks_arena *arena);

/* As "HTTP 403, AccessDenied". */
const char *ks_aws_outcome(const struct ks_aws_request *request, struct ks_arena *arena);

/* The text of the first XML element of that name, or NULL. */
const char *ks_aws_element(const char *xml, const char *name, struct ks_arena *arena);
