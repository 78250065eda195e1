/* Just enough of an HTTP server for scrapers and probes: GET and HEAD, one for each connection.
 * It has a thread of its own, which never waits for any one client. */
#pragma once

#include "runtime/abi/record.h"
#include "runtime/base/address.h"
#include "runtime/base/status.h"

enum ks_http_code {
    KS_HTTP_OK,
    KS_HTTP_BAD_REQUEST,
    KS_HTTP_NOT_FOUND,
    KS_HTTP_BAD_METHOD,
    KS_HTTP_UNAVAILABLE,
};

/* `write` appends the page at `path`, on the server's thread. */
struct ks_pages {
    enum ks_http_code (*write)(void *context, const char *path, struct ks_buffer *body);
    void *context;
};

struct ks_server;

/* Port 0 is replaced by the one that the system chose. */
enum ks_status ks_server_start(struct ks_address *address, struct ks_pages pages,
                               struct ks_server **server, struct ks_error *error);
void ks_server_stop(struct ks_server *server);
