#include "compiler/driver/records.h"

#include <string.h>

#include "compiler/formats/format.h"

/* Of several that end so, the shortest: "Order" is shop.Order sooner than shop.Cart.Order. */
static const struct format_record *find_called(const struct format_records *records,
                                               const char *name)
{
    const struct format_record *best = NULL;
    ks_each(record, records)
        if (type_is_called(record->name, name) &&
            (!best || strlen(record->name) < strlen(best->name)))
            best = record;
    return best;
}

static bool is_routed(const struct spec *spec, const char *name)
{
    ks_each(route, &spec->route_list)
        ks_each(wanted, &route->record)
            if (type_is_called(name, wanted->value))
                return true;
    return false;
}

static bool is_subject_of(const char *subject, const char *name)
{
    const char *hyphen = subject ? strrchr(subject, '-') : NULL;
    return subject && strcmp(hyphen ? hyphen + 1 : subject, name) == 0;
}

static const struct ks_schema *narrowed(struct ks_arena *arena, const struct ks_schema *schema,
                                        const struct format_record *record)
{
    struct ks_schema *copy = ks_copy(arena, schema, sizeof *schema);
    copy->message = record->message;
    copy->fingerprint = ks_fingerprint(arena, copy);
    return copy;
}

/* Without framing nothing names a record's message, and most bytes decode as any message. */
static void require_one_message(struct compilation *c, const struct spec_part *part,
                                const struct format_records *records)
{
    struct ks_strings names = {0};
    ks_each(record, records)
        if (!record->message || !strchr(record->message, '.'))
            ks_push(&c->arena, &names, record->name);
    if (names.count > 1)
        diag_help(c,
                  diag_error(c, part->framing.node->span, DIAG_MISSING_OPTION,
                             "without framing, a record does not say which message it is"),
                  "name it as `message`, one of: %s", ks_join(&c->arena, &names, ", "));
}

struct ks_schemas records_choose(struct job *job, const struct spec_part *part,
                                 const struct ks_schema *schema, const char *subject,
                                 struct ks_strings *names)
{
    const struct spec *spec = job->plan.spec;
    const struct format *format = format_find(schema->format);
    struct ks_arena *arena = &job->c.arena;
    struct format_records records = {0};
    struct ks_schemas chosen = {0};

    if (format->records)
        records = format->records(&job->c, schema);
    const char *message = part->message.value;
    const struct format_record *named = message ? find_called(&records, message) : NULL;
    bool is_framed = part->framing.value != FRAMING_NONE;
    if (!is_framed && !message)
        require_one_message(&job->c, part, &records);

    ks_each(record, &records) {
        ks_push(arena, names, record->name);
        if (message
                ? record == named
                : is_subject_of(subject, record->name) ||
                      (is_framed && part == &spec->source.value && is_routed(spec, record->name)))
            ks_push(arena, &chosen, narrowed(arena, schema, record));
    }
    if (!records.count || (!message && !chosen.count))
        ks_push(arena, &chosen, schema);
    return chosen;
}
