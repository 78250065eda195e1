/* One call's conversation with a registry over HTTP, in which each schema that others refer to is
 * read once, and within limits. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/registry/http.h"

/* Zeroed but for the first two members, it is ready. */
struct ks_session {
    struct ks_http *http;
    struct ks_arena *arena;
    struct ks_map referred;             /* one that is still being read has no fingerprint */
    size_t references, reference_bytes; /* fetched for the current schema */
    int depth;
};

struct ks_reference {
    const char *name; /* what the referring schema calls it */
    const char *subject, *version;

    /* Leaves *out without text when the registry has no such version. */
    enum ks_status (*fetch)(struct ks_session *s, const struct ks_reference *reference,
                            struct ks_schema *out);
    const void *context; /* for `fetch` */
};

enum ks_status ks_session_follow(struct ks_session *s, const struct ks_reference *reference,
                                 const struct ks_schema **out);

/* The limits start afresh, for a schema that is not a reference. */
void ks_session_next_schema(struct ks_session *s);

enum ks_status ks_session_malformed(struct ks_session *s, const char *path);

/* NULL unless the member is a string. */
static inline const char *ks_text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
