/* A record's own schema is not all that its row depends on: an old Avro record takes the defaults
 * of the newest version, and a tombstone has no schema at all. So the registry is asked for the
 * versions that are newer than the code. */
#include "runtime/topics/versions.h"

#include <string.h>

static int newest_number(const struct ks_stream *stream)
{
    int number = 0;
    for (const struct ks_value_version *value = stream ? stream->values : NULL;
         value && value->schema; value++)
        if (value->schema->version > number)
            number = value->schema->version;
    return number;
}

/* The same schema as its subject has it, which tells how old it is. */
static const struct ks_schema *numbered(const struct ks_schemas *versions,
                                        const struct ks_schema *schema)
{
    ks_each(version, versions)
        if (strcmp((*version)->fingerprint, schema->fingerprint) == 0)
            return *version;
    return schema;
}

static enum ks_status provide(struct ks_topic_entry *topic, const struct ks_schemas *newer,
                              struct ks_sink *sink, const struct ks_schema *key,
                              const struct ks_schema *seen, struct ks_error *error)
{
    const struct ks_schema *newest = newer->count ? newer->items[newer->count - 1] : NULL;
    if (ks_code_incompatible(topic, newest, false))
        newest = NULL;
    const struct ks_schema *wanted = seen ? numbered(newer, seen) : newest;

    if (!ks_code_has_value(&topic->code, wanted) && !ks_code_borrow(topic, key, wanted, newer))
        KS_TRY(ks_code_add_version(topic, sink, key, wanted, false, error));
    if (topic->code.stream && newest && strcmp(newest->format, "avro") == 0)
        KS_TRY(ks_code_anticipate(topic, sink, newest, error));
    topic->code.may_lag = false;
    return KS_OK;
}

void ks_versions_confirm(struct ks_topic_entry *topic, struct ks_framing *registry,
                         const struct ks_schema *seen)
{
    if (!registry || !seen || !ks_code_has_value(&topic->code, seen))
        return;
    struct ks_arena arena = {0};
    struct ks_schemas newer = {0};
    struct ks_error comes_again;
    enum ks_status status = KS_OK;
    if (strcmp(seen->format, "avro") == 0)
        status = ks_framing_versions(registry, topic->name, newest_number(topic->code.stream) + 1,
                                     &arena, &newer, &comes_again);
    topic->code.may_lag = status == KS_OUTAGE || (status == KS_OK && newer.count);
    ks_arena_free(&arena);
}

enum ks_status ks_versions_provide(struct ks_topic_entry *topic, struct ks_framing *registry,
                                   struct ks_sink *sink, const struct ks_schema *key,
                                   const struct ks_schema *seen, struct ks_error *error)
{
    struct ks_arena arena = {0};
    struct ks_schemas newer = {0};
    enum ks_status status = KS_OK;
    if (registry && (!topic->code.stream || (seen && strcmp(seen->format, "avro") == 0)))
        status = ks_framing_versions(registry, topic->name, newest_number(topic->code.stream) + 1,
                                     &arena, &newer, error);

    /* A login may be allowed to read schemas by their ids alone. */
    if (status != KS_OUTAGE)
        status = provide(topic, status ? &(struct ks_schemas){0} : &newer, sink, key, seen, error);
    ks_arena_free(&arena);
    return status;
}
