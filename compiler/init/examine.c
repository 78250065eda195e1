#include "compiler/init/examine.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/init/bytes.h"
#include "compiler/init/schemas.h"
#include "runtime/source/survey.h"

#define LOGIN_HELP \
    "if it needs TLS or a login, put `source.properties` in a file, and name that with --extends"

static void add_help(struct setup *setup, const char *help)
{
    struct job *job = &setup->own;
    ks_fail(&job->error, job->status, "%s\nhelp: %s", ks_strdup(&job->c.arena, job->error.text),
            help);
}

static void suggest_topic(struct setup *setup, const struct ks_setting *settings)
{
    struct ks_arena *arena = &setup->own.c.arena;
    struct ks_properties any = {0};
    ks_push(arena, &any, {"source.topics_regex", ".*"});
    for (; settings->path; settings++)
        if (strcmp(settings->path, "source.topics") != 0)
            ks_push(arena, &any, *settings);
    ks_push(arena, &any, {0});

    struct ks_strings names = {0};
    ks_survey_topics(any.items, arena, &names, &(struct ks_error){0});
    const char *closest = diag_closest(setup->topic, &names);
    if (closest && strcmp(closest, setup->topic) != 0)
        add_help(setup, ks_format(arena, "did you mean \"%s\"?", closest));
}

static bool take_sample(struct setup *setup, int most, struct ks_topic_sample *sample)
{
    struct job *own = &setup->own;
    struct job job = setup_probe(setup, setup_draft(setup, &(struct part_findings){.is_key = true},
                                                    &(struct part_findings){0}));
    bool ok = setup_read(setup, &job);
    if (ok && !job_ok(own, ks_survey_sample(job.settings, setup->topic, most, &own->c.arena, sample,
                                            &own->error))) {
        ok = false;
        if (own->status == KS_FAULT)
            suggest_topic(setup, job.settings);
        else if (!setup_inherited(setup, "source.properties"))
            add_help(setup, LOGIN_HELP);
    }
    job_free(&job);
    return ok;
}

/* Apicurio's four-byte ids look like Confluent's, so there the registry's address decides. */
static const char *framing_in_use(const struct setup *setup, const char *seen)
{
    const struct node *url = setup_inherited(setup, "source.registry.url");
    const struct node *named = setup_inherited(setup, "source.value.framing");
    url = url ? url : setup_inherited(setup, "source.registry");
    const char *address = url ? url->text : NULL;
    if (!address || strstr(address, "${SCHEMA_REGISTRY_URL"))
        address = getenv("SCHEMA_REGISTRY_URL");
    bool is_apicurio = (address && strstr(address, "/apis/registry/")) ||
                       (named && named->text && strcasecmp(named->text, "apicurio") == 0);
    return is_apicurio && strcmp(seen, "confluent") == 0 ? "apicurio" : seen;
}

static bool refuse_framed(struct setup *setup, const struct part_findings *part, const char *why)
{
    return job_ok(&setup->own,
                  ks_fail(&setup->own.error, KS_FAULT, "the %ss of %s carry schema ids, but %s",
                          part->is_key ? "key" : "value", setup->topic, why));
}

static bool examine_framed(struct setup *setup, const struct ks_messages *sample,
                           const char *framing, struct part_findings *part)
{
    /* A large 64-bit number starts as a schema id does, which may well be that of another topic. */
    bool may_be_numbers = bytes_may_be_numbers(sample, part);
    if (!setup_has_registry(setup, framing))
        return may_be_numbers || refuse_framed(setup, part, "SCHEMA_REGISTRY_URL is not set");
    if (may_be_numbers && part->is_key)
        return schemas_of_subject(setup, framing, part);
    if (!schemas_of_framed(setup, sample, framing, part))
        return false;
    if (part->format || may_be_numbers || part->is_key)
        return true;
    refuse_framed(setup, part, ks_strdup(&setup->own.c.arena, setup->own.error.text));
    add_help(setup, "give the registry that the topic's producers use; one with options goes in a "
                    "file for --extends");
    return false;
}

static bool examine_part(struct setup *setup, const struct ks_messages *sample,
                         struct part_findings *part)
{
    const char *framing = bytes_framing(sample, part);
    if (framing && !examine_framed(setup, sample, framing_in_use(setup, framing), part))
        return false;
    if (part->format)
        return true;
    bytes_recognise(&setup->own.c.arena, sample, part);
    return !part->format || strcmp(part->format, "connect_json") != 0 ||
           schemas_of_envelopes(setup, sample, part);
}

static bool examine_empty(struct setup *setup, struct findings *findings)
{
    const char *framing =
        setup_inherited(setup, "source.glue") ? "glue" : framing_in_use(setup, "confluent");
    bool asks = setup_has_registry(setup, framing);
    if (asks && !schemas_of_subject(setup, framing, &findings->value))
        return false;
    if (findings->value.format)
        return findings->key.format || schemas_of_subject(setup, framing, &findings->key);
    return job_ok(&setup->own,
                  ks_fail(&setup->own.error, KS_FAULT,
                          "topic %s %s, so nothing tells its format\nhelp: run this again once a "
                          "record has been produced, or the subject %s-value registered",
                          setup->topic, findings->records ? "has only tombstones" : "is empty",
                          setup->topic));
}

bool examine_topic(struct setup *setup, int most, struct ks_messages *sample,
                   struct findings *findings)
{
    struct ks_topic_sample taken = {0};
    if (!take_sample(setup, most, &taken))
        return false;
    *sample = taken.messages;
    *findings = (struct findings){.topic = setup->topic,
                                  .records = sample->count,
                                  .is_whole = taken.is_whole,
                                  .cleanup = taken.cleanup,
                                  .key = {.is_key = true, .window = bytes_window(sample)}};
    ks_each(message, sample)
        findings->tombstones += message->value.null != 0;

    if (!examine_part(setup, sample, &findings->value) ||
        !examine_part(setup, sample, &findings->key) ||
        (!findings->value.format && !examine_empty(setup, findings)))
        return false;
    if (findings->value.changes == CHANGES_FLATTENED && !findings->key.format)
        findings->value.changes = CHANGES_NONE; /* nothing says which row an update means */
    findings->value_repeats_key = bytes_value_repeats_key(sample, findings);
    return true;
}
