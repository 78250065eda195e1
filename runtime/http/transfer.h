/* What all requests through libcurl have in common. The caller sets the rest of the options. */
#pragma once

#include <curl/curl.h>
#include <stdatomic.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"

struct ks_transfer {
    CURL *curl;
    struct ks_buffer reply;
    size_t longest_reply;
};

/* It must not move. A longer reply ends in CURLE_WRITE_ERROR. A request ends soon after `abandoned`
 * is set, which may be NULL. Of the authorities, only those of CURLOPT_CAINFO are trusted. */
void ks_transfer_open(struct ks_transfer *transfer, size_t longest_reply,
                      const atomic_bool *abandoned);
void ks_transfer_close(struct ks_transfer *transfer);

/* The status of the last reply; 0 when none came. */
long ks_transfer_status(const struct ks_transfer *transfer);

/* Is a request with this status worth repeating? */
static inline bool ks_http_is_outage(long status)
{
    return status == 408 || status == 429 || status >= 500;
}

/* Takes a string of libcurl's, or NULL, into the arena. */
char *ks_curl_keep(struct ks_arena *arena, char *text);

/* NULL if the URL has none. */
char *ks_url_part(struct ks_arena *arena, CURLU *url, CURLUPart part, unsigned flags);
