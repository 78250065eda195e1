#include "compiler/cli/survey.h"

#include "runtime/registry/framing.h"
#include "runtime/source/survey.h"

enum {
    SAMPLED_RECORDS = 200
}; /* of each partition */

bool survey_topics(struct job *job, struct ks_strings *out)
{
    return job_ok(job, ks_survey_topics(job->plan.spec->settings, &job->c.arena, out, &job->error));
}

static const struct ks_schema *kept(struct ks_arena *arena, const struct ks_schema *schema)
{
    struct ks_schema copy = {.format = ks_strdup(arena, schema->format),
                             .text = ks_strdup(arena, schema->text),
                             .fingerprint = ks_strdup(arena, schema->fingerprint)};
    return ks_copy(arena, &copy, sizeof copy);
}

bool survey_schemas(struct job *job, const char *topic, bool is_key, struct ks_schemas *out)
{
    struct ks_arena *arena = &job->c.arena;
    const struct ks_setting *settings = job->plan.spec->settings;
    struct ks_messages messages = {0};
    if (!job_ok(job, ks_survey_messages(settings, topic, SAMPLED_RECORDS, arena, &messages,
                                        &job->error)))
        return false;

    /* A record without a proper envelope has no schema to check; it will be a bad record. */
    struct ks_framing *framing = ks_framing_open(settings, is_key, NULL);
    const struct ks_schema *last = NULL;
    ks_each(message, &messages) {
        struct ks_frame frame;
        struct ks_error ignored;
        if ((is_key ? message->key : message->value).null ||
            ks_unframe(framing, message, &frame, &ignored) != KS_OK || !frame.schema ||
            frame.schema == last)
            continue;
        last = frame.schema;
        ks_push(arena, out, kept(arena, last));
    }
    ks_framing_close(framing);
    return true;
}
