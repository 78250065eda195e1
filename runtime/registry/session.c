#include "runtime/registry/session.h"

#include <string.h>

#include "runtime/base/try.h"

enum {
    MAX_REFERENCES = 1000,
    MAX_REFERENCE_DEPTH = 50,
    MAX_REFERENCE_MIB = 32,
};

static enum ks_status fetch_referred(struct ks_session *s, const struct ks_reference *reference,
                                     struct ks_schema *out)
{
    if (++s->references > MAX_REFERENCES || s->depth == MAX_REFERENCE_DEPTH ||
        s->reference_bytes > (size_t)MAX_REFERENCE_MIB << 20)
        return ks_http_fail(s->http, KS_FAULT,
                            "has a schema whose references pass the limits: %d schemas, %d "
                            "levels, %d MiB",
                            MAX_REFERENCES, MAX_REFERENCE_DEPTH, MAX_REFERENCE_MIB);
    s->depth++;
    enum ks_status status = reference->fetch(s, reference, out);
    s->depth--;
    if (out->text)
        s->reference_bytes += strlen(out->text);
    return status;
}

enum ks_status ks_session_follow(struct ks_session *s, const struct ks_reference *reference,
                                 const struct ks_schema **out)
{
    const char *which =
        ks_format(s->arena, "version %s of %s", reference->version, reference->subject);
    struct ks_schema *schema = ks_map_find(&s->referred, which);
    if (!schema) {
        schema = ks_new(s->arena, struct ks_schema);
        ks_map_set(&s->referred, s->arena, which, schema);
        KS_TRY(fetch_referred(s, reference, schema));
    }
    if (!schema->fingerprint)
        return ks_http_fail(s->http, KS_FAULT, "has a schema that refers to %s, %s", which,
                            schema->text ? "which refers back to it" : "which does not exist");

    struct ks_schema *named = ks_copy(s->arena, schema, sizeof *schema);
    named->name = ks_strdup(s->arena, reference->name);
    *out = named;
    return KS_OK;
}

void ks_session_next_schema(struct ks_session *s)
{
    s->references = s->reference_bytes = 0;
}

enum ks_status ks_session_malformed(struct ks_session *s, const char *path)
{
    return ks_http_fail(s->http, KS_FAULT, "gave an answer to %s that is not the API's", path);
}
