#include "compiler/driver/answers.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/variable.h"
#include "runtime/registry/framing.h"
#include "runtime/source/survey.h"

enum {
    SAMPLED_RECORDS = 200
}; /* of each partition */

bool answer_not_locked(struct job *job, struct span span, const char *what)
{
    diag_error(&job->c, span, DIAG_STALE_LOCK, "the lock has no %s", what)->help =
        "run `kspec lock` again, with --target if it holds tables";
    return false;
}

static const struct lock_entry *locked(struct job *job, enum lock_section section, const char *key,
                                       const char *option)
{
    const struct lock_entry *entry = lock_find(&job->lock, section, key);
    if (!entry)
        answer_not_locked(job, spec_span(job->plan.spec, option),
                          ks_format(&job->c.arena, "entry for \"%s\"", key));
    return entry;
}

bool answer_name(struct job *job, const struct text *written, const char *option, bool needed,
                 const char **out)
{
    const struct lock_entry *entry = lock_find(&job->lock, LOCK_NAMES, written->value);
    if (job->offline && entry && entry->names.count) {
        *out = entry->names.items[0];
        return true;
    }
    struct ks_settings settings = job_settings(job);
    *out = ks_setting_expand(&settings, option, written->value, NULL);
    if (settings.status != KS_OK) {
        *out = NULL;
        return !needed || job_ok(job, settings.status);
    }
    struct lock_entry answer = {.key = written->value};
    ks_push(&job->c.arena, &answer.names, *out);
    if (ks_has_variables(written->value))
        lock_put(&job->c, &job->lock, LOCK_NAMES, answer);
    return true;
}

bool answer_matches(struct job *job, struct ks_strings *out)
{
    const struct spec *spec = job->plan.spec;
    struct lock_entry answer = {.key = spec->source.topics_regex.value};
    if (!job->offline) {
        if (!job_ok(job,
                    ks_survey_topics(job->settings, &job->c.arena, &answer.names, &job->error)))
            return false;
        lock_put(&job->c, &job->lock, LOCK_MATCHES, answer);
    }
    const struct lock_entry *entry = locked(job, LOCK_MATCHES, answer.key, "source.topics_regex");
    if (entry)
        *out = entry->names;
    return entry;
}

static struct ks_registry *registry_of(struct job *job)
{
    if (!job->registry)
        job->registry = ks_registry_open(job->settings);
    return job->registry;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool answer_subjects(struct job *job, struct ks_strings *out)
{
    if (job->offline)
        ks_each(entry, &job->lock.sections[LOCK_SUBJECTS])
            ks_push(&job->c.arena, out, entry->key);
    else if (!job_ok(job, ks_registry_subjects(registry_of(job), &job->c.arena, out, &job->error)))
        return false;

    ks_each(proposal, &job->proposals) {
        bool is_new = true;
        ks_each(subject, out)
            is_new &= strcmp(*subject, proposal->subject) != 0;
        if (is_new)
            ks_push(&job->c.arena, out, proposal->subject);
    }
    if (out->count)
        qsort((void *)out->items, out->count, sizeof *out->items, by_text);
    return true;
}

bool answer_versions(struct job *job, const char *subject, int min_version, struct ks_schemas *out)
{
    /* A lock holds every version, so that it stays whole when `min_version` is lowered. */
    struct lock_entry answer = {.key = subject};
    if (!job->offline) {
        if (!job_ok(job,
                    ks_registry_versions(registry_of(job), subject, job->locking ? 1 : min_version,
                                         &job->c.arena, &answer.schemas, &job->error)))
            return false;
        lock_put(&job->c, &job->lock, LOCK_SUBJECTS, answer);
    }
    const struct lock_entry *entry = lock_find(&job->lock, LOCK_SUBJECTS, subject);
    if (entry)
        ks_each(schema, &entry->schemas)
            if ((*schema)->version >= min_version)
                ks_push(&job->c.arena, out, *schema);
    return true;
}

static void add_sample(struct ks_arena *arena, struct ks_schemas *schemas,
                       const struct ks_schema *schema)
{
    ks_each(known, schemas)
        if (strcmp((*known)->fingerprint, schema->fingerprint) == 0)
            return;
    struct ks_schema copy = {.format = ks_strdup(arena, schema->format),
                             .text = ks_strdup(arena, schema->text),
                             .fingerprint = ks_strdup(arena, schema->fingerprint)};
    ks_push(arena, schemas, ks_copy(arena, &copy, sizeof copy));
}

/* A record without a proper envelope has no schema to check; it will be a bad record. */
static bool sample(struct job *job, const char *topic, bool is_key, struct ks_schemas *out)
{
    struct ks_arena *arena = &job->c.arena;
    const struct ks_setting *settings = job->settings;
    struct ks_messages messages = {0};
    if (!job_ok(job, ks_survey_messages(settings, topic, SAMPLED_RECORDS, arena, &messages,
                                        &job->error)))
        return false;

    struct ks_framing *framing = ks_framing_open(settings, is_key, NULL);
    ks_each(message, &messages) {
        struct ks_frame frame;
        struct ks_error ignored;
        if (!(is_key ? message->key : message->value).null &&
            ks_unframe(framing, message, &frame, &ignored) == KS_OK && frame.schema)
            add_sample(arena, out, frame.schema);
    }
    ks_framing_close(framing);
    return true;
}

bool answer_samples(struct job *job, const char *topic, bool is_key, struct ks_schemas *out)
{
    struct lock_entry answer = {
        .key = ks_format(&job->c.arena, "%s-%s", topic, is_key ? "key" : "value")};
    if (!job->offline) {
        if (!sample(job, topic, is_key, &answer.schemas))
            return false;
        lock_put(&job->c, &job->lock, LOCK_SAMPLES, answer);
    }
    const struct lock_entry *entry =
        locked(job, LOCK_SAMPLES, answer.key, is_key ? "source.key" : "source.value");
    if (entry)
        *out = entry->schemas;
    return entry;
}
