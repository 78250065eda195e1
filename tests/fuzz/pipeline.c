#include "tests/fuzz/pipeline.h"

#include "compiler/check/spec_read.h"
#include "compiler/formats/format.h"
#include "compiler/generate/program.h"
#include "compiler/sample/expectation.h"
#include "compiler/sample/message.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/registry/registry.h"
#include "tests/fuzz/fuzz.h"

static void add_version(struct compilation *c, const struct spec_part *part, const char *text,
                        struct versions *versions)
{
    const struct format *format = format_find(part->format.value);
    bool has_text = part->schema.value || format->home == SCHEMA_EMBEDDED;
    if (format->home == SCHEMA_EMBEDDED && !*text)
        return;

    /* With no registry to ask, a schema that would come from one is empty, and so refused. */
    struct ks_schema *schema = ks_new(&c->arena, struct ks_schema);
    *schema = (struct ks_schema){.format = format->name, .text = has_text ? text : ""};
    schema->fingerprint = ks_fingerprint(&c->arena, schema);
    if (format->records)
        format->records(c, schema);
    ks_push(&c->arena, versions, {.schema = schema});
}

static bool plan(struct pipeline *p, const struct source *file, const char *value, const char *key)
{
    struct compilation *c = &p->c;
    const struct spec *spec = p->plan.spec = spec_read(c, file);
    if (!spec)
        return false;
    transforms_read(c, spec->transforms);
    tests_read(c, spec);
    if (diag_error_count(c))
        return false;

    const struct texts *topics = &spec->source.topics;
    struct stream *stream = ks_new(&c->arena, struct stream);
    *stream = (struct stream){.topic = topics->count ? 0 : -1,
                              .name = topics->count ? topics->items[0].value : NULL};
    add_version(c, &spec->source.key, key, &stream->keys);
    add_version(c, &spec->source.value, value, &stream->values);
    ks_push(&c->arena, &p->plan.streams, stream);
    return plan_lower(c, &p->plan) && plan_bind(c, &p->plan);
}

bool pipeline_plan(struct pipeline *p, const struct source *spec, const char *value,
                   const char *key)
{
    bool planned = plan(p, spec, value, key);
    REQUIRE(planned == !diag_error_count(&p->c), "%s\n", spec->text);
    return planned;
}

void pipeline_load(struct pipeline *p)
{
    struct ks_error error;
    p->module = backend_jit(emit_program(&p->c, &p->plan), &error);
    REQUIRE(p->module, "%s\n", error.text);
}

bool pipeline_sample(struct pipeline *p, struct ks_cursor *lines, struct ks_message *out)
{
    while (lines->at < lines->end) {
        const ks_u8 *newline = memchr(lines->at, '\n', (size_t)(lines->end - lines->at));
        size_t size = (size_t)((newline ? newline + 1 : lines->end) - lines->at);
        struct compilation c = {0};
        struct source line = {"input.jsonl", ks_strndup(&c.arena, lines->at, size), size};
        lines->at += size;

        *out = message_blank(&p->plan, 0);
        const struct node *node = node_from_json(&c, (struct span){&line, 0, size});
        if (node)
            message_from_node(&c, &p->plan, node, &p->c.arena, out);
        bool is_record = !c.diagnostics.count && !out->bad_cause;
        ks_arena_free(&c.arena);
        if (is_record)
            return true;
    }
    return false;
}

void pipeline_finish(struct pipeline *p)
{
    struct ks_buffer text = {0};
    struct ks_json_fault fault;
    diag_print_as(&p->c, DIAG_AS_JSON, false, &text);
    REQUIRE(ks_json_validate(text.start, ks_buffer_size(&text), &fault), "%s\n",
            ks_buffer_text(&text));
    diag_print(&p->c, false, &text);
    ks_buffer_free(&text);

    if (p->module)
        p->module->unload(p->module);
    ks_arena_free(&p->c.arena);
}
