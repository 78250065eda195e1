/* An id counts within a context, so a look-up names the topic's subject, and the registry finds the
 * context that has it. */
#include "runtime/registry/confluent/confluent.h"

#include <string.h>

#include "runtime/base/try.h"

struct question {
    const struct ks_setting *settings;
    const char *id;
    bool is_guid;
    struct ks_strings subjects;
    struct ks_arena *arena;
    struct ks_error *error;
};

/* Asks under each subject, or with `by_context` under its context alone. */
static enum ks_status ask(const struct question *q, bool by_context, int64_t patience,
                          const struct ks_schema **out)
{
    const char *finder = NULL, *previous = NULL;
    *out = NULL;
    ks_each(each, &q->subjects) {
        const char *subject = by_context ? ks_confluent_context(q->arena, *each) : *each;
        const struct ks_schema *found = NULL;
        if (!previous || strcmp(previous, subject) != 0)
            KS_TRY(ks_confluent_fetch(q->settings, q->id, q->is_guid, subject,
                                      patience / (int64_t)q->subjects.count, q->arena, &found,
                                      q->error));
        previous = subject;
        if (found && *out && strcmp(found->fingerprint, (*out)->fingerprint) != 0)
            return ks_fail(q->error, KS_REFUSED,
                           "schema id %s is one schema in %s and another in %s: give each "
                           "context a spec of its own",
                           q->id, finder, *each);
        if (found) {
            *out = found;
            finder = *each;
        }
    }
    return KS_OK;
}

/* Subjects that all name one context need one request between them. */
static bool share_a_context(const struct question *q)
{
    const char *first = ks_confluent_context(q->arena, q->subjects.items[0]);
    ks_each(subject, &q->subjects)
        if (strcmp(ks_confluent_context(q->arena, *subject), first) != 0)
            return false;
    return *first;
}

enum ks_status ks_confluent_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                                   struct ks_strings subjects, struct ks_arena *arena,
                                   const struct ks_schema **out, struct ks_error *error)
{
    struct question q = {lookup->settings, ks_confluent_id_text(arena, tag),
                         ks_confluent_is_guid(tag), .arena = arena, .error = error};
    if (!q.is_guid)
        q.subjects = subjects;
    bool by_context = !q.subjects.count || share_a_context(&q);
    if (!q.subjects.count)
        ks_push(arena, &q.subjects, "");

    KS_TRY(ask(&q, by_context, 0, out));
    if (*out)
        return KS_OK;

    int64_t patience = ks_lookup_patience(lookup);
    KS_TRY(ask(&q, by_context, patience, out));

    /* A topic that was copied or renamed carries the ids of another subject. */
    if (!*out && !by_context)
        KS_TRY(ask(&q, true, 0, out));
    if (!*out)
        ks_lookup_waited(lookup, patience);
    return KS_OK;
}
