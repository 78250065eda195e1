#include "runtime/topics/code.h"

#include <string.h>

#include "runtime/base/buffer.h"

static const struct ks_stream *listed_stream(const struct ks_run *run, const char *topic)
{
    for (const struct ks_stream *const *stream = run->host->program->streams; *stream; stream++) {
        int index = (*stream)->topic;
        const char *name = index < 0 ? (*stream)->match : run->topics.names.items[index];
        if (name && strcmp(name, topic) == 0)
            return *stream;
    }
    return NULL;
}

struct ks_code *ks_codes_find(struct ks_codes *codes, const char *topic)
{
    const struct ks_run *run = codes->tables->run;
    struct ks_code *code = ks_map_find(&codes->by_topic, topic);
    if (code || !ks_topics_match(&run->topics, topic))
        return code;
    code = ks_new(&codes->arena, struct ks_code);
    code->owner = codes;
    code->topic = ks_strdup(&codes->arena, topic);
    code->topic_size = strlen(topic);
    code->stream = listed_stream(run, topic);
    code->may_lag = codes->may_lag;
    ks_map_set(&codes->by_topic, &codes->arena, topic, code);
    ks_push(&codes->arena, &codes->all, code);
    return code;
}

void ks_codes_forget(struct ks_codes *codes)
{
    ks_each(code, &codes->all)
        if ((*code)->compiled)
            (*code)->compiled->release((*code)->compiled);
    ks_arena_free(&codes->arena);
    *codes = (struct ks_codes){codes->tables, codes->has_one_key, codes->has_one_value,
                               .may_lag = codes->may_lag};
}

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

static void doubt_tables(const struct ks_code *code)
{
    ks_each(bound, &code->bindings)
        ks_tables_doubt(code->owner->tables, bound->binding.live);
}

const char *ks_code_incompatible(const struct ks_code *code, const struct ks_schema *schema,
                                 bool is_key)
{
    const char *why = schema ? ks_map_find(&code->incompatible[is_key], schema->fingerprint) : NULL;
    if (why)
        doubt_tables(code);
    return why;
}

static void replace(struct ks_codes *codes, struct ks_code *code, const struct ks_stream *stream,
                    struct ks_compiled *compiled)
{
    ks_tables_forget_targets(codes->tables);
    if (code->compiled)
        code->compiled->release(code->compiled);
    code->stream = stream;
    code->compiled = compiled;
    code->key = NULL;
    code->value = NULL;
}

/* Returns the diagnostics if it fails. */
static const char *compile(struct ks_codes *codes, struct ks_code *code, struct ks_request request)
{
    struct ks_arena arena = {0};
    struct ks_binding *bindings = ks_new_array(&arena, struct ks_binding, code->bindings.count);
    ks_each(bound, &code->bindings)
        bindings[request.binding_count++] = bound->binding;
    request.bindings = bindings;
    request.stream = code->stream;

    const struct ks_host *host = codes->tables->run->host;
    struct ks_buffer diagnostics = {0};
    struct ks_compiled *compiled = host->specialise(host, &request, &diagnostics);
    ks_arena_free(&arena);
    struct ks_metrics *metrics = codes->tables->run->metrics;
    metrics->compilations += compiled != NULL;
    metrics->failed_compilations += compiled == NULL;
    if (!compiled)
        return ks_buffer_finish(&diagnostics, &codes->arena);
    ks_buffer_free(&diagnostics);
    replace(codes, code, compiled->stream, compiled);
    ks_each(bound, &code->bindings)
        bound->compiled = true;
    return NULL;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static struct ks_code_binding *bind_table(struct ks_codes *codes, struct ks_code *code,
                                          const struct ks_table *plan,
                                          const struct ks_live_table *live)
{
    struct ks_arena *arena = &codes->arena;
    struct ks_code_binding *found = NULL;
    ks_each(bound, &code->bindings)
        if (same_text(bound->binding.name, plan->name) &&
            same_text(bound->binding.schema, plan->schema))
            found = bound;
    if (!found)
        found = ks_push(arena, &code->bindings,
                        {.binding = {ks_strdup(arena, plan->name),
                                     plan->schema ? ks_strdup(arena, plan->schema) : NULL, NULL}});
    found->compiled &= found->binding.live == live;
    found->binding.live = live;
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

enum ks_status ks_code_fit(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                           const struct ks_table *plan, const char *topic, bool needed,
                           bool *absent, struct ks_error *error)
{
    struct ks_sighting table;
    KS_TRY(ks_tables_look(codes->tables, sink, plan, topic, needed, &table, error));
    *absent = !table.live;
    if (*absent && codes->tables->run->create) /* it will have no unique key but its writes' */
        return admit_writes(code->stream, plan, &(struct ks_live_table){.name = plan->name}, error);
    if (*absent)
        return KS_OK;
    bool tried = bind_table(codes, code, plan, table.live)->compiled;
    if (!table.difference)
        return admit_writes(code->stream, plan, table.live, error);
    if (!codes->tables->run->host->specialise)
        return ks_fail(error, KS_FAULT,
                       "%s; this binary is frozen, so rebuild it with `kspec build --target`",
                       table.difference);
    if (tried)
        return ks_fail(error, KS_FAULT, "%s", table.difference);

    ks_log(KS_DEBUG, "compiling for %s", table.difference);
    const char *diagnostics = compile(codes, code, (struct ks_request){0});
    if (!diagnostics)
        return KS_OK;
    ks_log_lines(KS_ERROR, diagnostics);
    return ks_fail(error, KS_FAULT, "the records of topic %s do not fit table \"%s\"", code->topic,
                   table.live->name);
}

enum ks_status ks_code_survey(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                              struct ks_error *error)
{
    if (code->surveyed || !code->stream || !codes->tables->ops)
        return KS_OK;
    for (size_t i = 0; code->stream->tables[i];) {
        const struct ks_stream *before = code->stream;
        bool absent;
        if (before->tables[i]->fixed_topic)
            KS_TRY(ks_code_fit(codes, code, sink, before->tables[i], code->topic, false, &absent,
                               error));
        i = code->stream == before ? i + 1 : 0;
    }
    code->surveyed = true;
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

static bool take_stream(struct ks_code *code, const struct ks_stream *stream)
{
    replace(code->owner, code, stream, NULL);
    code->surveyed = false;
    return true;
}

bool ks_code_adopt(struct ks_code *code, const struct ks_schema *key, const struct ks_schema *value,
                   const struct ks_schemas *registered)
{
    const struct ks_run *run = code->owner->tables->run;
    const struct ks_stream *const *streams = run->host->program->streams;
    bool is_frozen = !run->host->specialise;
    if (!run->topics.regex || (code->stream && !is_frozen))
        return false;

    for (const struct ks_stream *const *stream = streams; *stream; stream++) {
        const struct ks_key_version *keys = (*stream)->keys;
        bool keys_suit = code->owner->has_one_key || !keys->schema ||
                         (key && is_version(keys->schema, key) && !keys[1].schema);
        if (keys_suit && find_value(*stream, value) &&
            (code->owner->has_one_value || has_no_other(*stream, value, registered)))
            return take_stream(code, *stream);
    }
    for (const struct ks_stream *const *stream = streams; is_frozen && *stream; stream++)
        if (find_value(*stream, value) && (value || is_like_all(*stream, streams)))
            return take_stream(code, *stream);
    return false;
}

/* A frozen program may hold the key's version in the code for another topic. */
static bool adopt_key(struct ks_code *code, const struct ks_schema *key)
{
    const struct ks_run *run = code->owner->tables->run;
    for (const struct ks_stream *const *stream = run->host->program->streams; *stream; stream++)
        if (run->topics.regex && find_key(*stream, key) &&
            (code->value_schema
                 ? find_value(*stream, code->value_schema) != NULL
                 : is_like_all(*stream, (const struct ks_stream *[]){code->stream, NULL})))
            return take_stream(code, *stream);
    return false;
}

enum ks_status ks_code_anticipate(struct ks_code *code, struct ks_sink *sink,
                                  const struct ks_schema *value, struct ks_error *error)
{
    if (!code->owner->tables->run->host->specialise || find_value(code->stream, value))
        return KS_OK;
    KS_TRY(ks_code_survey(code->owner, code, sink, error));
    if (!compile(code->owner, code, (struct ks_request){.value = value}))
        ks_log(KS_INFO, "compiled a new value schema of topic %s", code->topic);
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

enum ks_status ks_code_learn(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                             const struct ks_schema *key, const struct ks_schema *value,
                             bool is_key, struct ks_error *error)
{
    const struct ks_schema *schema = is_key ? key : value;
    const struct ks_run *run = codes->tables->run;
    const char *part = is_key ? "key" : "value";
    if (!run->host->specialise && is_key && adopt_key(code, key))
        return KS_OK;
    if (!run->host->specialise && !schema)
        return ks_fail(
            error, KS_FAULT,
            "no value schema is known for topic %s, and this binary is frozen; rebuild it",
            code->topic);
    if (!run->host->specialise)
        return ks_fail(error, KS_FAULT,
                       "topic %s has a %s schema that is newer than this binary, which is frozen; "
                       "rebuild it",
                       code->topic, part);

    /* With the tables bound, a version that does not fit them fails here, and leaves the code for
     * the other versions as it is. Someone may just have altered them to make room for it. */
    doubt_tables(code);
    KS_TRY(ks_tables_verify(code->owner->tables, sink, error));
    KS_TRY(ks_code_survey(codes, code, sink, error));
    const char *diagnostics = compile(codes, code, (struct ks_request){.key = key, .value = value});
    if (!diagnostics) {
        if (schema)
            ks_log(KS_INFO, "compiled a new %s schema of topic %s", part, code->topic);
        return KS_OK;
    }
    bool is_bad = schema && run->errors.incompatible_is_bad;
    ks_log_lines(is_bad ? KS_WARN : KS_ERROR, diagnostics);
    if (!is_bad)
        return ks_fail(error, KS_FAULT, "a new %s schema of topic %s does not fit the spec", part,
                       code->topic);
    ks_map_set(&code->incompatible[is_key], &codes->arena, schema->fingerprint,
               first_error(&codes->arena, diagnostics));
    return KS_OK;
}
