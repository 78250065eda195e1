#include "compiler/backend/specialise.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "compiler/backend/embedded.h"
#include "compiler/check/spec_read.h"
#include "compiler/formats/format.h"
#include "compiler/generate/program.h"
#include "compiler/generate/view.h"
#include "compiler/spec/bases.h"
#include "compiler/zone/zones.h"
#include "runtime/base/buffer.h"
#include "runtime/base/libraries.h"

struct loaded {
    struct ks_compiled compiled;
    struct module *module;
};

static void release(struct ks_compiled *compiled)
{
    struct loaded *loaded = (struct loaded *)compiled;
    loaded->module->unload(loaded->module);
    free(loaded);
}

static void add_version(struct compilation *c, struct versions *versions,
                        const struct ks_schema *schema, const char *label)
{
    ks_each(version, versions)
        if (strcmp(version->schema->fingerprint, schema->fingerprint) == 0)
            return;
    if (schema->version)
        label = ks_format(&c->arena, "version %d of the schema", schema->version);
    ks_push(&c->arena, versions, {.schema = schema, .label = label});
}

/* A local file, or a format without schemas, is the same for every topic. The file of a format
 * that embeds its schemas is only a sample. */
static bool is_shared_by_topics(const struct spec_part *part)
{
    enum schema_home home = format_find(part->format.value)->home;
    return home == SCHEMA_REGISTRY ? part->schema.value != NULL : home != SCHEMA_EMBEDDED;
}

static struct stream *stream_of(struct compilation *c, const struct spec *spec,
                                const struct ks_program *program, const struct ks_request *request)
{
    struct stream *stream = ks_new(&c->arena, struct stream);
    const struct ks_stream *known = request->stream ? request->stream : program->streams[0];
    stream->topic = request->stream && spec->source.topics.count ? request->stream->topic : -1;

    if (known && (request->stream || is_shared_by_topics(&spec->source.key)))
        for (const struct ks_key_version *key = known->keys; key->schema; key++)
            add_version(c, &stream->keys, key->schema, "an earlier key schema");
    if (known && (request->stream || is_shared_by_topics(&spec->source.value)))
        for (const struct ks_value_version *value = known->values; value->schema; value++)
            add_version(c, &stream->values, value->schema, NULL);
    if (request->key)
        add_version(c, &stream->keys, request->key, "the record's new key schema");
    if (request->value)
        add_version(c, &stream->values, request->value, "the record's new schema");
    return stream;
}

static void bind_tables(struct plan *plan, const struct ks_request *request)
{
    ks_each(table, &plan->tables)
        for (size_t i = 0; i < request->binding_count; i++)
            if (table_is_named(*table, request->bindings[i].name, request->bindings[i].schema))
                (*table)->live = request->bindings[i].live;
}

static const struct source *source_of(struct compilation *c, const char *path, const char *text)
{
    return ks_copy(&c->arena, &(struct source){path, text, strlen(text)}, sizeof(struct source));
}

/* After the spec come its bases and its zones. */
static void add_file(struct compilation *c, const struct ks_file *file)
{
    if (strncmp(file->path, BASE_PREFIX, strlen(BASE_PREFIX)) != 0) {
        zones_add(c, file->path, file->text);
        return;
    }
    const char *name = file->path + strlen(BASE_PREFIX);
    ks_push(&c->arena, &c->bases, {.name = name, .file = source_of(c, name, file->text)});
}

static const char *generate_view(struct compilation *c, struct plan *plan,
                                 const struct ks_program *program, const struct ks_request *request)
{
    struct plan all = {.spec = plan->spec, .partial = true};
    for (const struct ks_stream *const *stream = program->streams; *stream; stream++)
        ks_push(&c->arena, &all.streams,
                stream_of(c, plan->spec, program, &(struct ks_request){.stream = *stream}));
    return emit_view_program(c, plan, &all, request->key, request->value);
}

static const char *generate(struct compilation *c, const struct ks_program *program,
                            const struct ks_request *request)
{
    const struct source *file = source_of(c, program->files->path, program->files->text);
    for (const struct ks_file *other = program->files + 1; other->path; other++)
        add_file(c, other);
    struct plan plan = {.spec = spec_read(c, file), .partial = true};
    if (!plan.spec)
        return NULL;
    struct text own = plan.spec->sink.time_zone;
    c->time_zone = own.value ? zones_find(c, own.value, own.node->span) : NULL;

    ks_push(&c->arena, &plan.streams, stream_of(c, plan.spec, program, request));
    if (request->is_view)
        return generate_view(c, &plan, program, request);
    if (!plan_lower(c, &plan))
        return NULL;
    bind_tables(&plan, request);
    return plan_bind(c, &plan) ? emit_program(c, &plan) : NULL;
}

struct ks_compiled *specialise_with(struct module *(*backend)(const char *code,
                                                              struct ks_error *error),
                                    const struct ks_host *host, const struct ks_request *request,
                                    struct ks_buffer *diagnostics)
{
    struct compilation c = {0};
    struct ks_error error;
    const char *code = generate(&c, host->program, request);
    struct module *module = code ? backend(code, &error) : NULL;
    if (!code)
        diag_print(&c, false, diagnostics);
    else if (!module)
        ks_printf(diagnostics, "%s\n", error.text);
    ks_arena_free(&c.arena);
    if (!module)
        return NULL;

    struct loaded *loaded = ks_resize(NULL, sizeof *loaded);
    *loaded = (struct loaded){{module->program->streams[0], release}, module};
    return &loaded->compiled;
}

struct ks_compiled *specialise_with_jit(const struct ks_host *host,
                                        const struct ks_request *request,
                                        struct ks_buffer *diagnostics)
{
    return specialise_with(backend_jit, host, request, diagnostics);
}

void specialise_print_libraries(void)
{
    ks_print_library("libyaml", yaml_get_version_string());
    ks_print_library("libtcc", embedded_libtcc_version);
}
