#include "runtime/registry/kind.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/base/clock.h"
#include "runtime/formats/guess.h"
#include "runtime/registry/signs.h"

enum {
    PATIENCE_MILLIS = 1600,
    REST_MILLIS = 60000, /* one vain wait a minute, */
    WAITS_IN_A_ROW = 2,  /* and so many at once */
};

const char *ks_format_of_type(const char *type)
{
    static const struct {
        const char *type, *format;
    } formats[] = {{"AVRO", "avro"}, {"PROTOBUF", "protobuf"}, {"JSON", "json_schema"}};
    for (size_t i = 0; type && i < KS_COUNT(formats); i++)
        if (strcmp(type, formats[i].type) == 0)
            return formats[i].format;
    return NULL;
}

static int by_version(const void *a, const void *b)
{
    return (*(const struct ks_schema *const *)a)->version -
           (*(const struct ks_schema *const *)b)->version;
}

void ks_sort_versions(struct ks_schemas *versions, size_t first)
{
    if (versions->count > first)
        qsort((void *)(versions->items + first), versions->count - first,
              sizeof(const struct ks_schema *), by_version);
}

enum ks_status ks_refuse_unframed(const struct ks_lookup *lookup, const struct ks_message *message,
                                  struct ks_error *error)
{
    /* ks_framing_advice will name that one. */
    if (ks_framing_guess(message, lookup->is_key))
        return ks_fail(error, KS_REFUSED, "it has no schema id in the spec's framing");

    const struct ks_value *part = lookup->is_key ? &message->key : &message->value;
    const char *bare =
        lookup->is_key ? "; if no key does, set `framing: none` and a `schema` in source.key"
                       : "; if no value does, set `framing: none` and a `schema` in source.value";
    /* Protobuf can pass for text, but for its first byte. */
    bool is_text = ks_looks_like_text(part) && part->p[0] != '\n';
    return ks_fail(error, KS_REFUSED, "it does not start with a schema id, as %s does%s%s",
                   lookup->format, ks_guess_format(part, lookup->is_key), is_text ? "" : bare);
}

int64_t ks_lookup_patience(const struct ks_lookup *lookup)
{
    int64_t credit = (int64_t)(WAITS_IN_A_ROW - 1) * REST_MILLIS;
    return lookup->waited_until <= ks_now_millis() + credit ? PATIENCE_MILLIS : 0;
}

void ks_lookup_waited(struct ks_lookup *lookup, int64_t patience)
{
    int64_t began = ks_now_millis() - patience;
    if (patience)
        lookup->waited_until = MAX(lookup->waited_until, began) + REST_MILLIS;
}
