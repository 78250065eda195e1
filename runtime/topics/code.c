/* A topic's code is one stream: a function for each version of its key and value schemas, which
 * writes rows for particular tables. It starts as the stream that the program was built with.
 *
 * When a record brings another version, or a table is not as planned, the whole stream is compiled
 * again with all that is known by then, and replaces the old one. If that fails, the old one stays.
 * Under topics_regex a new topic may instead borrow the program's stream for another topic with
 * the same schemas, which is all that a frozen binary can do. */
#include "runtime/topics/code.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/topics/compare.h"

static bool is_version(const struct ks_schema *known, const struct ks_schema *wanted)
{
    return !wanted || strcmp(known->fingerprint, wanted->fingerprint) == 0;
}

static const struct ks_key_version *find_key(const struct ks_stream *stream,
                                             const struct ks_schema *schema)
{
    for (const struct ks_key_version *key = stream ? stream->keys : NULL; key && key->schema; key++)
        if (is_version(key->schema, schema))
            return key;
    return NULL;
}

static const struct ks_value_version *find_value(const struct ks_stream *stream,
                                                 const struct ks_schema *schema)
{
    for (const struct ks_value_version *value = stream ? stream->values : NULL;
         value && value->schema; value++)
        if (is_version(value->schema, schema))
            return value;
    return NULL;
}

const struct ks_key_version *ks_code_key(struct ks_code *code, const struct ks_schema *schema)
{
    if (!code->key || code->key_schema != schema) {
        code->key = find_key(code->stream, schema);
        code->key_schema = schema;
    }
    return code->key;
}

const struct ks_value_version *ks_code_value(struct ks_code *code, const struct ks_schema *schema)
{
    if (!code->value || code->value_schema != schema) {
        code->value = code->may_lag ? NULL : find_value(code->stream, schema);
        code->value_schema = schema;
    }
    return code->value;
}

bool ks_code_has_value(const struct ks_code *code, const struct ks_schema *schema)
{
    return find_value(code->stream, schema);
}

/* What was found of a table no longer holds once the worker has evolved it. */
static void update_binding(struct ks_code *code, struct ks_code_binding *bound)
{
    if (bound->evolutions == bound->table->evolutions)
        return;
    bound->evolutions = bound->table->evolutions;
    bound->compiled = false;
    memset(code->incompatible, 0, sizeof code->incompatible);
}

static void recheck_tables(struct ks_topic_entry *topic)
{
    ks_each(bound, &topic->code.bindings) {
        update_binding(&topic->code, bound);
        ks_tables_recheck(&topic->cache->tables, bound->table);
    }
}

const char *ks_code_incompatible(struct ks_topic_entry *topic, const struct ks_schema *schema,
                                 bool is_key)
{
    const struct ks_map *incompatible = &topic->code.incompatible[is_key];
    if (!schema || !ks_map_find(incompatible, schema->fingerprint))
        return NULL;
    recheck_tables(topic);
    return ks_map_find(incompatible, schema->fingerprint);
}

static void replace(struct ks_topic_entry *topic, const struct ks_stream *stream,
                    struct ks_compiled *compiled)
{
    struct ks_code *code = &topic->code;
    ks_tables_drop_targets(&topic->tables);
    if (code->compiled)
        code->compiled->release(code->compiled);
    code->stream = stream;
    code->compiled = compiled;
    topic->tables.has_own_code = compiled != NULL;
    code->key = NULL;
    code->value = NULL;
}

/* Returns the diagnostics if it fails. */
static const char *compile(struct ks_topic_entry *topic, struct ks_request request)
{
    struct ks_code *code = &topic->code;
    struct ks_arena arena = {0};
    struct ks_binding *bindings = ks_new_array(&arena, struct ks_binding, code->bindings.count);
    ks_each(bound, &code->bindings) {
        update_binding(code, bound);
        bindings[request.binding_count++] =
            (struct ks_binding){bound->name, bound->schema, bound->table->live};
    }
    request.bindings = bindings;
    request.stream = code->stream;

    const struct ks_run *run = topic->cache->run;
    struct ks_buffer diagnostics = {0};
    struct ks_compiled *compiled = run->host->specialise(run->host, &request, &diagnostics);
    ks_arena_free(&arena);
    run->metrics->compilations += compiled != NULL;
    run->metrics->failed_compilations += compiled == NULL;
    if (!compiled)
        return ks_buffer_finish(&diagnostics, &topic->arena);
    ks_buffer_free(&diagnostics);
    replace(topic, compiled->stream, compiled);
    ks_each(bound, &code->bindings)
        bound->compiled = true;
    return NULL;
}

static struct ks_code_binding *bind_table(struct ks_topic_entry *topic, const struct ks_table *plan,
                                          struct ks_known_table *table)
{
    struct ks_arena *arena = &topic->arena;
    struct ks_code_binding *found = NULL;
    ks_each(bound, &topic->code.bindings)
        if (ks_same_text(bound->name, plan->name) && ks_same_text(bound->schema, plan->schema))
            found = bound;
    if (!found)
        found = ks_push(arena, &topic->code.bindings,
                        {.name = ks_strdup(arena, plan->name),
                         .schema = plan->schema ? ks_strdup(arena, plan->schema) : NULL});
    if (found->table != table)
        *found =
            (struct ks_code_binding){found->name, found->schema, table, table->evolutions, false};
    update_binding(&topic->code, found);
    return found;
}

/* All of them at once: the first delete may be weeks away. */
static enum ks_status admit_writes(const struct ks_stream *stream, const struct ks_table *plan,
                                   const struct ks_live_table *live, struct ks_error *error)
{
    for (const struct ks_write *const *write = stream->writes; *write; write++)
        if ((*write)->table == plan)
            KS_TRY(ks_tables_admit(*write, live, error));
    return KS_OK;
}

enum ks_status ks_code_fit(struct ks_topic_entry *topic, struct ks_sink *sink,
                           const struct ks_table *plan, const char *routed, bool needed,
                           bool *absent, struct ks_error *error)
{
    const struct ks_stream *stream = topic->code.stream;
    struct ks_prepared_table found;
    KS_TRY(ks_tables_prepare(&topic->cache->tables, &topic->tables, sink, plan, routed, needed,
                             &found, error));
    *absent = !found.table;
    if (*absent && topic->cache->run->create) /* it will have no unique key but its writes' */
        return admit_writes(stream, plan, &(struct ks_live_table){.name = plan->name}, error);
    if (*absent)
        return KS_OK;
    bool tried = bind_table(topic, plan, found.table)->compiled;
    if (!found.difference)
        return admit_writes(stream, plan, found.table->live, error);
    if (!topic->cache->run->host->specialise)
        return ks_fail(error, KS_FAULT,
                       "%s; this binary is frozen, so rebuild it with `kspec build --target`",
                       found.difference);
    if (tried)
        return ks_fail(error, KS_FAULT, "%s", found.difference);

    ks_log(KS_DEBUG, "compiling for %s", found.difference);
    const char *diagnostics = compile(topic, (struct ks_request){0});
    if (!diagnostics)
        return KS_OK;
    ks_log_lines(KS_ERROR, diagnostics);
    return ks_fail(error, KS_FAULT, "the records of topic %s do not fit table \"%s\"", topic->name,
                   found.table->live->name);
}

enum ks_status ks_code_survey(struct ks_topic_entry *topic, struct ks_sink *sink,
                              struct ks_error *error)
{
    if (topic->code.surveyed || !topic->code.stream || !topic->cache->tables.ops)
        return KS_OK;
    for (size_t i = 0; topic->code.stream->tables[i];) {
        const struct ks_stream *before = topic->code.stream;
        bool absent;
        if (before->tables[i]->fixed_topic)
            KS_TRY(ks_code_fit(topic, sink, before->tables[i], topic->name, false, &absent, error));
        i = topic->code.stream == before ? i + 1 : 0;
    }
    topic->code.surveyed = true;
    return KS_OK;
}

static bool is_among(const struct ks_schema *schema, const struct ks_schemas *schemas)
{
    ks_each(other, schemas)
        if (is_version(schema, *other))
            return true;
    return false;
}

/* Code for any other version would bring that one's columns and defaults. */
static bool has_no_other(const struct ks_stream *stream, const struct ks_schema *value,
                         const struct ks_schemas *registered)
{
    for (const struct ks_value_version *own = stream->values; own->schema; own++)
        if (!(value && is_version(own->schema, value)) && !is_among(own->schema, registered))
            return false;
    return true;
}

/* Then whatever value the program can read at all is one of this stream's. */
static bool is_like_all(const struct ks_stream *stream, const struct ks_stream *const *all)
{
    for (; *all; all++)
        for (const struct ks_value_version *own = stream->values; own->schema; own++)
            if (!find_value(*all, own->schema))
                return false;
    return true;
}

static bool take_stream(struct ks_topic_entry *topic, const struct ks_stream *stream)
{
    replace(topic, stream, NULL);
    topic->code.surveyed = false;
    return true;
}

bool ks_code_borrow(struct ks_topic_entry *topic, const struct ks_schema *key,
                    const struct ks_schema *value, const struct ks_schemas *registered)
{
    const struct ks_run *run = topic->cache->run;
    const struct ks_stream *const *streams = run->host->program->streams;
    bool is_frozen = !run->host->specialise;
    if (!run->topics.regex || (topic->code.stream && !is_frozen))
        return false;

    for (const struct ks_stream *const *stream = streams; *stream; stream++) {
        const struct ks_key_version *keys = (*stream)->keys;
        bool keys_suit = topic->cache->has_one_key || !keys->schema ||
                         (key && is_version(keys->schema, key) && !keys[1].schema);
        if (keys_suit && find_value(*stream, value) &&
            (topic->cache->has_one_value || has_no_other(*stream, value, registered)))
            return take_stream(topic, *stream);
    }
    for (const struct ks_stream *const *stream = streams; is_frozen && *stream; stream++)
        if (find_value(*stream, value) && (value || is_like_all(*stream, streams)))
            return take_stream(topic, *stream);
    return false;
}

/* A frozen program may hold the key's version in the code for another topic. */
static bool borrow_key(struct ks_topic_entry *topic, const struct ks_schema *key)
{
    const struct ks_run *run = topic->cache->run;
    for (const struct ks_stream *const *stream = run->host->program->streams; *stream; stream++)
        if (run->topics.regex && find_key(*stream, key) &&
            (topic->code.value_schema
                 ? find_value(*stream, topic->code.value_schema) != NULL
                 : is_like_all(*stream, (const struct ks_stream *[]){topic->code.stream, NULL})))
            return take_stream(topic, *stream);
    return false;
}

enum ks_status ks_code_anticipate(struct ks_topic_entry *topic, struct ks_sink *sink,
                                  const struct ks_schema *value, struct ks_error *error)
{
    if (!topic->cache->run->host->specialise || find_value(topic->code.stream, value))
        return KS_OK;
    KS_TRY(ks_code_survey(topic, sink, error));
    if (!compile(topic, (struct ks_request){.value = value}))
        ks_log(KS_INFO, "compiled a new value schema of topic %s", topic->name);
    return KS_OK;
}

/* A dead letter has room for one line of the diagnostics. */
static const char *first_error(struct ks_arena *arena, const char *diagnostics)
{
    const char *line = strstr(diagnostics, "error[");
    line = line ? line : diagnostics;
    return ks_format(arena, "its schema does not fit the spec: %.*s", (int)strcspn(line, "\n"),
                     line);
}

enum ks_status ks_code_add_version(struct ks_topic_entry *topic, struct ks_sink *sink,
                                   const struct ks_schema *key, const struct ks_schema *value,
                                   bool is_key, struct ks_error *error)
{
    const struct ks_schema *schema = is_key ? key : value;
    const struct ks_run *run = topic->cache->run;
    const char *part = is_key ? "key" : "value";
    if (!run->host->specialise && is_key && borrow_key(topic, key))
        return KS_OK;
    if (!run->host->specialise && !schema)
        return ks_fail(
            error, KS_FAULT,
            "no value schema is known for topic %s, and this binary is frozen; rebuild it",
            topic->name);
    if (!run->host->specialise)
        return ks_fail(error, KS_FAULT,
                       "topic %s has a %s schema that is newer than this binary, which is frozen; "
                       "rebuild it",
                       topic->name, part);

    /* With the tables bound, a version that does not fit them fails here, and leaves the code for
     * the other versions as it is. Someone may just have altered them to make room for it. */
    recheck_tables(topic);
    KS_TRY(ks_tables_check(&topic->cache->tables, sink, error));
    KS_TRY(ks_code_survey(topic, sink, error));
    const char *diagnostics = compile(topic, (struct ks_request){.key = key, .value = value});
    if (!diagnostics) {
        if (schema)
            ks_log(KS_INFO, "compiled a new %s schema of topic %s", part, topic->name);
        return KS_OK;
    }
    bool is_bad = schema && run->errors.incompatible_is_bad;
    ks_log_lines(is_bad ? KS_WARN : KS_ERROR, diagnostics);
    if (!is_bad)
        return ks_fail(error, KS_FAULT, "a new %s schema of topic %s does not fit the spec", part,
                       topic->name);
    ks_map_set(&topic->code.incompatible[is_key], &topic->arena, schema->fingerprint,
               first_error(&topic->arena, diagnostics));
    return KS_OK;
}
