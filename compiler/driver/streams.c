/* Finds a spec's topics, and every known version of their schemas. */
#include "compiler/driver/job.h"

#include <errno.h>
#include <string.h>

#include "compiler/driver/answers.h"
#include "compiler/driver/files.h"
#include "compiler/driver/records.h"
#include "compiler/driver/schema_file.h"
#include "compiler/formats/format.h"
#include "compiler/spec/encoding.h"

/* The keys or the values of one topic. */
struct search {
    struct job *job;
    struct compilation *c;
    const struct spec_part *part;
    const char *role; /* "key" or "value" */
    struct stream *stream;
    struct versions *found;
    struct ks_strings *records; /* the names of those that its schemas define */
};

static const char *option_path(const struct search *s, const char *option)
{
    return ks_format(&s->c->arena, "source.%s%s", s->role, option);
}

static void add_version(const struct search *s, const struct ks_schema *schema, const char *label)
{
    ks_each(version, s->found)
        if (strcmp(version->schema->fingerprint, schema->fingerprint) == 0)
            return;
    ks_push(&s->c->arena, s->found, {.schema = schema, .label = label});
}

static void add_records(const struct search *s, const struct ks_schema *schema, const char *subject,
                        const char *label)
{
    struct ks_schemas chosen = records_choose(s->job, s->part, schema, subject, s->records);
    ks_each(each, &chosen)
        add_version(s, *each, label);
}

static void check_message(const struct search *s)
{
    const struct text *message = &s->part->message;
    if (message->value && s->records->count && !s->found->count)
        diag_suggest(s->c,
                     diag_error(s->c, message->node->span, DIAG_NO_MESSAGE,
                                "no version of the schema has a message \"%s\"", message->value),
                     message->value, s->records);
}

static void add_text(const struct search *s, const char *text)
{
    struct ks_schema *schema = ks_new(&s->c->arena, struct ks_schema);
    *schema = (struct ks_schema){.format = s->part->format.value, .text = text};
    schema->fingerprint = ks_fingerprint(&s->c->arena, schema);
    add_version(s, schema, NULL);
}

/* protoc takes any bytes in a comment. */
static bool is_text(const struct search *s, const struct source *file)
{
    bool is_proto = strcmp(s->part->format.value, "protobuf") == 0;
    return (is_proto && strlen(file->text) == file->size) || encoding_check(s->c, file);
}

static void add_local_file(const struct search *s)
{
    const char *path = job_path_of(s->job, &s->part->schema);
    const struct source *file = file_read(&s->c->arena, path);
    if (!file)
        diag_help(s->c,
                  diag_error(s->c, s->part->schema.node->span, DIAG_SCHEMA_FILE,
                             "cannot read %s: %s", path, strerror(errno)),
                  "name a UTF-8 file, by its path from the spec's folder");
    else if (is_text(s, file))
        add_records(s, schema_file_resolve(s->job, s->part, file), NULL, NULL);
    check_message(s);
}

/* A record's full name has no hyphen, which tells topic "a" from topic "a-b". */
static bool is_record_of_topic(const char *subject, const char *topic)
{
    size_t size = strlen(topic);
    if (strncmp(subject, topic, size) != 0 || subject[size] != '-')
        return false;
    const char *record = subject + size + 1;
    return !strchr(record, '-') && strcmp(record, "key") != 0 && strcmp(record, "value") != 0;
}

static bool is_routed_record(const struct spec *spec, const char *subject)
{
    ks_each(route, &spec->route_list)
        ks_each(record, &route->record)
            if (!strpbrk(subject, "-:") && type_is_called(subject, record->value))
                return true;
    return false;
}

/* Apicurio's serializers make a record's namespace the group of its artifact: "shop:Order" is the
 * record shop.Order, and "shop:orders-Order" is that record in the topic orders. */
static bool is_subject_of_strategy(const struct search *s, const char *subject)
{
    const char *colon = s->part->framing.value == FRAMING_APICURIO ? strchr(subject, ':') : NULL;
    if (s->part->strategy.value != STRATEGY_RECORD)
        return is_record_of_topic(colon ? colon + 1 : subject, s->stream->name);
    if (colon)
        subject = ks_format(&s->c->arena, "%.*s.%s", (int)(colon - subject), subject, colon + 1);
    return is_routed_record(s->job->plan.spec, subject);
}

static bool name_subjects(const struct search *s, struct ks_strings *out)
{
    ks_each(written, &s->part->subjects)
        if (!answer_name(s->job, written, option_path(s, ".subjects"), true,
                         ks_push(&s->c->arena, out, NULL)))
            return false;
    if (out->count)
        return true;
    if (s->part->strategy.value == STRATEGY_TOPIC) {
        ks_push(&s->c->arena, out, ks_format(&s->c->arena, "%s-%s", s->stream->name, s->role));
        return true;
    }
    if (s->part->strategy.value == STRATEGY_BARE_TOPIC) {
        ks_push(&s->c->arena, out, s->stream->name);
        return true;
    }
    struct ks_strings all = {0};
    if (!answer_subjects(s->job, &all))
        return false;
    ks_each(subject, &all)
        if (is_subject_of_strategy(s, *subject))
            ks_push(&s->c->arena, out, *subject);
    return true;
}

/* The group of an artifact of that name in Apicurio, or NULL. */
static const char *group_that_has(const struct search *s, const struct ks_strings *all,
                                  const char *subject)
{
    ks_each(other, all) {
        const char *colon = strchr(*other, ':');
        if (s->part->framing.value == FRAMING_APICURIO && colon && strcmp(colon + 1, subject) == 0)
            return ks_strndup(&s->c->arena, *other, (size_t)(colon - *other));
    }
    return NULL;
}

static bool report_no_schema(const struct search *s, const char *subject)
{
    struct ks_strings all = {0};
    if (!answer_subjects(s->job, &all))
        return false;
    const struct spec *spec = s->job->plan.spec;
    bool by_topic = !s->part->subjects.count && s->stream->topic >= 0;
    struct span span = by_topic ? spec->source.topics.items[s->stream->topic].node->span
                                : spec_span(spec, option_path(s, ".subjects"));

    const char *closest = diag_closest(subject, &all);
    if (closest && strcmp(closest, subject) == 0) {
        diag_help(s->c,
                  diag_error(s->c, spec_span(spec, option_path(s, ".min_version")), DIAG_NO_SCHEMA,
                             "subject \"%s\" has no version that new", subject),
                  "lower `min_version`");
        return true;
    }
    if (s->job->offline)
        return answer_not_locked(s->job, span, ks_format(&s->c->arena, "subject \"%s\"", subject));
    struct diagnostic *error =
        diag_error(s->c, span, DIAG_NO_SCHEMA, "the registry has no subject \"%s\"", subject);
    const char *group = group_that_has(s, &all, subject);
    if (group)
        diag_help(s->c, error, "it is in another group: set `group: %s` in source.registry", group);
    else if (closest)
        diag_help(s->c, error, "it has \"%s\"", closest);
    else
        diag_help(s->c, error,
                  "register the %s's schema, or set its `strategy`, `subjects` or a `schema` file",
                  s->role);
    return true;
}

/* A proposal is taken to refer to what the latest version does. */
static bool add_proposals(const struct search *s, const char *subject,
                          const struct ks_schemas *registered)
{
    const struct ks_schema *latest =
        registered->count ? registered->items[registered->count - 1] : NULL;
    bool any = false;
    ks_each(proposal, &s->job->proposals) {
        if (strcmp(proposal->subject, subject) != 0)
            continue;
        struct ks_schema *schema = ks_new(&s->c->arena, struct ks_schema);
        *schema = (struct ks_schema){.format = s->part->format.value,
                                     .text = proposal->file->text,
                                     .version = latest ? latest->version + 1 : 1,
                                     .references = latest ? latest->references : NULL};
        schema->fingerprint = ks_fingerprint(&s->c->arena, schema);
        add_records(s, schema, subject,
                    ks_format(&s->c->arena, "%s, as the next version of %s", proposal->file->path,
                              subject));
        any = proposal->read = true;
    }
    return any;
}

/* Debezium registers no key for a table that has none. */
static bool may_be_keyless(const struct search *s, const char *subject)
{
    const struct spec *spec = s->job->plan.spec;
    return s->part == &spec->source.key && !s->part->subjects.count &&
           (spec->sink.keys_from.value == KEYS_FROM_KEY || spec->source.topics.count != 1) &&
           spec_has_changes(spec) && option_number_for(s->part->min_version, subject) == 1 &&
           lock_find(&s->job->lock, LOCK_SUBJECTS, subject);
}

static bool add_subject(const struct search *s, const char *subject)
{
    struct ks_schemas schemas = {0};
    if (!answer_versions(s->job, subject, (int)option_number_for(s->part->min_version, subject),
                         &schemas))
        return false;

    ks_each(entry, &schemas) {
        const struct ks_schema *schema = *entry;
        const char *label = ks_format(&s->c->arena, "version %d of %s", schema->version, subject);
        if (strcmp(schema->format, s->part->format.value) == 0)
            add_records(s, schema, subject, label);
        else
            diag_help(s->c,
                      diag_error(s->c, spec_span(s->job->plan.spec, option_path(s, "")),
                                 DIAG_WRONG_FORMAT, "%s is %s, not %s", label, schema->format,
                                 s->part->format.value),
                      "set `%s: %s`; if that version is gone from the topic, set `min_version`",
                      s->role, schema->format);
    }
    return add_proposals(s, subject, &schemas) || schemas.count || may_be_keyless(s, subject) ||
           report_no_schema(s, subject);
}

static bool add_registered(const struct search *s)
{
    struct ks_strings subjects = {0};
    if (!name_subjects(s, &subjects))
        return false;
    if (!subjects.count)
        return report_no_schema(s, ks_format(&s->c->arena, "%s-<record>", s->stream->name));
    ks_each(subject, &subjects)
        if (!add_subject(s, *subject))
            return false;
    check_message(s);
    return true;
}

static bool add_sampled(const struct search *s, bool is_key)
{
    struct ks_schemas schemas = {0};
    if (!answer_samples(s->job, s->stream->name, is_key, &schemas))
        return false;
    ks_each(schema, &schemas)
        add_version(s, *schema, ks_format(&s->c->arena, "a schema in topic %s", s->stream->name));
    return true;
}

/* Do a part's schemas have to be asked for, by the topic's name? */
static bool is_remote(const struct job *job, const struct spec_part *part)
{
    enum schema_home home = format_find(part->format.value)->home;
    if (part->schema.value || job->input_schema)
        return false;
    return home == SCHEMA_REGISTRY || (home == SCHEMA_EMBEDDED && !job->has_input);
}

static bool find_versions(struct job *job, struct stream *stream, bool is_key)
{
    const struct spec_source *source = &job->plan.spec->source;
    struct search s = {.job = job,
                       .c = &job->c,
                       .part = is_key ? &source->key : &source->value,
                       .role = is_key ? "key" : "value",
                       .stream = stream,
                       .records = ks_new(&job->c.arena, struct ks_strings),
                       .found = is_key ? &stream->keys : &stream->values};
    enum schema_home home = format_find(s.part->format.value)->home;
    if (is_remote(job, s.part))
        return home == SCHEMA_REGISTRY ? add_registered(&s) : add_sampled(&s, is_key);

    if (s.part->schema.value)
        add_local_file(&s);
    else if (home == SCHEMA_NONE || home == SCHEMA_OPTIONAL)
        add_text(&s, "");
    if (job->input_schema && !is_key)
        add_version(&s, job->input_schema, "the input file's schema");
    return true;
}

static bool add_stream(struct job *job, int topic, const char *name)
{
    struct stream *stream = ks_new(&job->c.arena, struct stream);
    *stream = (struct stream){.topic = topic, .name = name};
    ks_push(&job->c.arena, &job->plan.streams, stream);
    return find_versions(job, stream, true) && find_versions(job, stream, false);
}

static bool add_listed_topics(struct job *job, bool needs_names)
{
    const struct texts *topics = &job->plan.spec->source.topics;
    for (size_t i = 0; i < topics->count; i++) {
        const char *name;
        if (!answer_name(job, &topics->items[i], "source.topics", needs_names, &name) ||
            !add_stream(job, (int)i, name))
            return false;
    }
    return true;
}

static bool add_matching_topics(struct job *job)
{
    struct ks_strings names = {0};
    if (!answer_matches(job, &names))
        return false;
    if (!names.count)
        diag_help(&job->c,
                  diag_error(&job->c, spec_span(job->plan.spec, "source.topics_regex"),
                             DIAG_NO_SCHEMA, "no topic matches, so there is nothing to check"),
                  "the pattern has to match a topic's whole name");
    ks_each(name, &names)
        if (!add_stream(job, -1, *name))
            return false;
    return true;
}

static void check_min_versions(struct job *job, const struct spec_part *part)
{
    if (!part->min_version.node || !is_remote(job, part))
        return;
    ks_each(pair, &part->min_version.node->pairs)
        if (!lock_find(&job->lock, LOCK_SUBJECTS, pair->key->text))
            diag_warning(&job->c, pair->key->span, DIAG_OPTION_UNUSED,
                         "the spec reads no subject \"%s\"", pair->key->text)
                ->help = "name the subject as the registry does, such as orders-value";
}

bool job_find_streams(struct job *job)
{
    const struct spec_source *source = &job->plan.spec->source;
    bool needs_names =
        job->with_target || is_remote(job, &source->key) || is_remote(job, &source->value);
    bool found = source->topics.count ? add_listed_topics(job, needs_names)
                 : needs_names        ? add_matching_topics(job)
                                      : add_stream(job, -1, NULL);
    if (!found || diag_error_count(&job->c))
        return false;
    check_min_versions(job, &source->key);
    check_min_versions(job, &source->value);
    return true;
}
