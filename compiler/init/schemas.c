/* A probe is a spec that reads the topic in one format. Records are unframed by its settings, with
 * the code that a running program uses, so init knows no framing or registry itself. */
#include "compiler/init/schemas.h"

#include <string.h>

#include "compiler/formats/format.h"
#include "runtime/registry/framing.h"

enum {
    TRIED_RECORDS = 5,   /* to find the format; an id that no one knows costs a wait */
    MOST_REFUSED = 50,   /* of the rest, for the same reason */
    MOST_SEARCHED = 300, /* subjects, each of which costs requests */
};

struct probe {
    struct setup *setup;
    struct part_findings *part;
    struct job job;
    struct ks_framing *framing;
    struct ks_schemas seen; /* each once */
    bool is_narrowed;       /* some record is not its .proto file's first message */
};

static struct ks_arena *arena_of(const struct probe *p)
{
    return &p->setup->own.c.arena;
}

static bool succeeds(struct probe *p, enum ks_status status)
{
    return job_ok(&p->setup->own, status);
}

static bool probe_open(struct probe *p, struct setup *setup, struct part_findings *part,
                       struct part_findings tried)
{
    tried.is_key = part->is_key;
    tried.window = part->window;
    struct part_findings other = {.is_key = !part->is_key};
    struct draft *spec =
        part->is_key ? setup_draft(setup, &tried, &other) : setup_draft(setup, &other, &tried);
    *p = (struct probe){.setup = setup, .part = part, .job = setup_probe(setup, spec)};
    if (!setup_read(setup, &p->job))
        return false;
    p->job.registry = ks_registry_open(p->job.settings);
    p->framing = ks_framing_open(p->job.settings, part->is_key, p->job.registry);
    return true;
}

static void probe_close(struct probe *p)
{
    ks_framing_close(p->framing);
    job_free(&p->job);
}

static void add_seen(struct probe *p, const struct ks_schema *schema)
{
    ks_each(known, &p->seen)
        if (strcmp((*known)->fingerprint, schema->fingerprint) == 0)
            return;
    ks_push(&p->job.c.arena, &p->seen, schema);
}

/* Notes the schemas of every `stride`th record. */
static bool read_sample(struct probe *p, const struct ks_messages *sample, size_t stride)
{
    struct ks_schema_cache *cache = ks_new(&p->job.c.arena, struct ks_schema_cache);
    *cache = (struct ks_schema_cache){.topic = p->setup->topic, .arena = &p->job.c.arena};
    if (p->part->framing)
        ks_framing_use_cache(p->framing, cache);
    size_t index = 0, refused = 0;
    ks_each(message, sample) {
        if ((p->part->is_key ? message->key : message->value).null || index++ % stride)
            continue;
        struct ks_frame frame;
        enum ks_status status = ks_unframe(p->framing, message, &frame, &p->setup->own.error);
        if (status == KS_OK && frame.schema)
            add_seen(p, frame.schema);
        else if (status == KS_REFUSED && ++refused == MOST_REFUSED)
            break;
        else if (status != KS_REFUSED && !succeeds(p, status))
            return false;
    }
    return true;
}

static const struct type *type_of_schema(struct probe *p, const struct ks_schema *schema)
{
    const struct spec_source *source = &p->job.plan.spec->source;
    return format_parse(&p->job.c, format_find(schema->format), schema,
                        p->part->is_key ? &source->key : &source->value, (struct span){0});
}

static bool contains(const struct ks_strings *list, const char *text)
{
    ks_each(item, list)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

static void add_once(struct ks_arena *arena, struct ks_strings *list, const char *text)
{
    if (!contains(list, text))
        ks_push(arena, list, ks_strdup(arena, text));
}

static enum changes changes_in(const struct type *type)
{
    int after = type_member_index(type, "after");
    if (after < 0 || type_member_index(type, "op") < 0)
        return type_member_index(type, "__deleted") < 0 ? CHANGES_NONE : CHANGES_FLATTENED;
    if (type->members->items[after].type->kind == TYPE_STRUCT)
        return type_member_index(type, "before") < 0 ? CHANGES_NONE : CHANGES_ROWS;
    int source = type_member_index(type, "source");
    return source >= 0 && type->members->items[source].type->kind == TYPE_STRUCT ? CHANGES_DOCUMENTS
                                                                                 : CHANGES_NONE;
}

static void describe(struct probe *p)
{
    struct part_findings *part = p->part;
    ks_each(schema, &p->seen) {
        const struct type *type = type_of_schema(p, *schema);
        if (type->kind != TYPE_STRUCT)
            continue;
        part->changes = part->changes ? part->changes : changes_in(type);
        int after = part->changes == CHANGES_ROWS ? type_member_index(type, "after") : -1;
        if (after >= 0 && type->members->items[after].type->kind == TYPE_STRUCT)
            type = type->members->items[after].type;
        if (part->changes != CHANGES_DOCUMENTS)
            ks_each(member, type->members)
                add_once(arena_of(p), &part->members, member->name);
    }
}

/* The version of the subject that is this schema, whichever of its messages is meant; or 0. */
static bool find_version(struct probe *p, const char *subject, const struct ks_schema *schema,
                         struct ks_map *asked, int *version)
{
    struct ks_arena *arena = &p->job.c.arena;
    struct ks_schemas *versions = ks_map_find(asked, subject);
    if (!versions) {
        versions = ks_new(arena, struct ks_schemas);
        ks_map_set(asked, arena, subject, versions);
        if (!succeeds(p, ks_registry_versions(p->job.registry, subject, 1, arena, versions,
                                              &p->setup->own.error)))
            return false;
    }
    struct ks_schema whole = *schema;
    whole.message = NULL;
    const char *fingerprint = ks_fingerprint(arena, &whole);
    *version = 0;
    ks_each(each, versions)
        if (!*version && strcmp((*each)->fingerprint, fingerprint) == 0)
            *version = (*each)->version;
    return true;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static const char *own_subject(const struct probe *p)
{
    return ks_format(arena_of(p), "%s-%s", p->setup->topic, p->part->is_key ? "key" : "value");
}

/* The likeliest first: those of each strategy, then those that a mirror or a context would give. */
static struct ks_strings likely_subjects(struct probe *p, const struct ks_strings *all,
                                         const char *record)
{
    struct ks_arena *arena = &p->job.c.arena;
    const char *own = own_subject(p), *topic = p->setup->topic;
    struct ks_strings likely = {0};
    const char *const named[] = {own, ks_format(arena, "%s-%s", topic, record), record, topic};
    for (size_t i = 0; i < KS_COUNT(named); i++)
        if (contains(all, named[i]))
            ks_push(arena, &likely, named[i]);
    ks_each(subject, all)
        if (ends_with(own, *subject) || ends_with(*subject, own))
            ks_push(arena, &likely, *subject);
    ks_each(subject, all)
        if (likely.count < MOST_SEARCHED)
            ks_push(arena, &likely, *subject);
    return likely;
}

static const char *record_of(struct probe *p, const struct ks_schema *schema)
{
    const struct type *type = type_of_schema(p, schema);
    return type->kind == TYPE_STRUCT && type->name ? type->name : "";
}

/* Adds the subject that holds a schema, if any does: a version that was deleted is in none. */
static bool add_holder(struct probe *p, const struct ks_schema *schema,
                       const struct ks_strings *all, struct ks_map *asked)
{
    struct part_findings *part = p->part;
    struct ks_strings likely = likely_subjects(p, all, record_of(p, schema));
    ks_each(subject, &likely) {
        int version;
        if (!find_version(p, *subject, schema, asked, &version))
            return false;
        if (!version)
            continue;
        add_once(arena_of(p), &part->subjects, *subject);
        if (!part->oldest_version || version < part->oldest_version)
            part->oldest_version = version;
        break;
    }
    return true;
}

/* The record's name in a subject <topic>-<record>; or NULL. */
static const char *record_in(const struct probe *p, const char *subject)
{
    size_t size = strlen(p->setup->topic);
    if (strncmp(subject, p->setup->topic, size) != 0 || subject[size] != '-')
        return NULL;
    const char *record = subject + size + 1;
    return strchr(record, '-') || !strcmp(record, "key") || !strcmp(record, "value") ? NULL
                                                                                     : record;
}

static void choose_strategy(struct probe *p, const struct ks_strings *all)
{
    struct part_findings *part = p->part;
    bool by_topic_and_record = true;
    ks_each(subject, &part->subjects)
        by_topic_and_record &= record_in(p, *subject) != NULL;

    const char *only = part->subjects.count == 1 ? part->subjects.items[0] : "";
    bool is_glue = strcmp(part->framing, "glue") == 0; /* whose default is bare_topic */
    if (!part->subjects.count || strcmp(only, own_subject(p)) == 0) {
        part->strategy = is_glue && *only ? "topic" : NULL;
        part->subjects.count = 0;
    } else if (strcmp(only, p->setup->topic) == 0) {
        part->strategy = is_glue && !part->is_key ? NULL : "bare_topic";
        part->subjects.count = 0;
    } else if (by_topic_and_record && !part->is_key) {
        /* That strategy takes them all, so each needs a route, whether it was sampled or not. */
        part->subjects.count = 0;
        part->strategy = "topic_record";
        ks_each(subject, all)
            if (record_in(p, *subject))
                add_once(arena_of(p), &part->records, record_in(p, *subject));
        return;
    }
    /* A record that has only changed its name stays in its subject, and in its table. */
    if (part->subjects.count > 1 || p->is_narrowed)
        ks_each(schema, &p->seen)
            add_once(arena_of(p), &part->records, record_of(p, *schema));
}

static bool find_subjects(struct probe *p, const struct ks_strings *all)
{
    struct ks_map asked = {0};
    ks_each(schema, &p->seen) {
        p->is_narrowed |= (*schema)->message != NULL;
        if (!add_holder(p, *schema, all, &asked))
            return false;
    }
    choose_strategy(p, all);
    return true;
}

static size_t count_parts(const struct ks_messages *sample, bool is_key)
{
    size_t count = 0;
    ks_each(message, sample)
        count += !(is_key ? message->key : message->value).null;
    return count;
}

/* An id is looked up under the topic's subject, with a wait if it is not there. Where there is no
 * such subject, the strategy that is tried is one that names none. */
static bool list_subjects(struct setup *setup, struct part_findings *part,
                          struct part_findings *tried, struct ks_strings *all)
{
    struct probe p;
    bool ok =
        probe_open(&p, setup, part, *tried) &&
        succeeds(&p, ks_registry_subjects(p.job.registry, arena_of(&p), all, &setup->own.error));
    const char *own = own_subject(&p), *in_context = ks_format(arena_of(&p), ":%s", own);
    tried->strategy = "topic_record";
    ks_each(subject, all)
        if (strcmp(*subject, own) == 0 || ends_with(*subject, in_context))
            tried->strategy = NULL;
    probe_close(&p);
    return ok;
}

bool schemas_of_framed(struct setup *setup, const struct ks_messages *sample, const char *framing,
                       struct part_findings *part)
{
    static const char *const formats[] = {"avro", "protobuf", "json_schema"};
    size_t stride = count_parts(sample, part->is_key) / TRIED_RECORDS + 1;
    struct part_findings tried = {.format = formats[0], .framing = framing};
    struct ks_strings all = {0};
    bool ok = list_subjects(setup, part, &tried, &all);
    part->framing = framing;
    for (size_t i = 0; i < KS_COUNT(formats) && ok && !part->format; i++) {
        struct probe p;
        tried.format = formats[i];
        ok = probe_open(&p, setup, part, tried) && read_sample(&p, sample, stride);
        if (ok && p.seen.count) {
            part->format = formats[i];
            ok = read_sample(&p, sample, 1) && find_subjects(&p, &all);
            describe(&p);
        }
        probe_close(&p);
    }
    part->framing = part->format ? framing : NULL;
    return ok;
}

bool schemas_of_subject(struct setup *setup, const char *framing, struct part_findings *part)
{
    struct probe p;
    bool is_bare = !part->is_key && strcmp(framing, "glue") == 0;
    bool ok =
        probe_open(&p, setup, part, (struct part_findings){.format = "avro", .framing = framing}) &&
        succeeds(&p, ks_registry_versions(p.job.registry, is_bare ? setup->topic : own_subject(&p),
                                          1, &p.job.c.arena, &p.seen, &setup->own.error));
    if (ok && p.seen.count) {
        part->format = format_find(p.seen.items[p.seen.count - 1]->format)->name;
        part->framing = framing;
        describe(&p);
    }
    probe_close(&p);
    return ok;
}

bool schemas_of_envelopes(struct setup *setup, const struct ks_messages *sample,
                          struct part_findings *part)
{
    struct probe p;
    bool ok = probe_open(&p, setup, part, (struct part_findings){.format = part->format}) &&
              read_sample(&p, sample, 1);
    if (ok)
        describe(&p);
    probe_close(&p);
    return ok;
}
