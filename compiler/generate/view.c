/* A view writes the whole of a key or value as JSON, before any transform. It hides nothing itself,
 * but lists the places that the spec hides, for runtime/triage/redact.c.
 *
 * Only a lowered plan knows those places, and a dead letter's schema may be the very one that does
 * not fit the spec. Such a record is hidden as a whole, unless the spec is sure to hide nothing. */
#include "compiler/generate/view.h"

#include "compiler/emit/function.h"
#include "compiler/formats/format.h"
#include "compiler/generate/descriptor.h"
#include "compiler/schema/extent.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"
#include "runtime/formats/shown.h"

extern const char template_view_c[];

struct view {
    struct emitter e;
    const struct spec *spec;
    struct ks_strings versions[2]; /* their entries: for values, then keys */
    struct ks_map fingerprints[2];
    struct ks_strings secrets, quotable;
};

/* NULL for a schema that is not valid, or too large to be written out. That is no one's mistake. */
static struct slot *root_slot(struct compilation *c, const struct spec_part *part,
                              const struct ks_schema *schema, const char *path)
{
    const struct format *format = format_find(part->format.value);
    size_t diagnostics = c->diagnostics.count;
    const struct type *type = format_parse(c, format, schema, part, (struct span){0});
    bool is_usable =
        type->kind != TYPE_ERROR && extent_check(c, type, EXTENT_OF_ALL, (struct span){0}, path);
    c->diagnostics.count = diagnostics;
    return is_usable ? slot_root(c, format->decoder, type, path) : NULL;
}

static void add_version(struct view *v, const struct ks_schema *schema, bool is_key)
{
    struct emitter *e = &v->e;
    struct ks_arena *arena = &e->c->arena;
    if (!schema || ks_shown_as(schema->format) != KS_SHOWN_BY_VIEW ||
        ks_map_find(&v->fingerprints[is_key], schema->fingerprint))
        return;
    ks_map_set(&v->fingerprints[is_key], arena, schema->fingerprint, schema);
    struct slot *root = root_slot(e->c, is_key ? &v->spec->source.key : &v->spec->source.value,
                                  schema, is_key ? "$key" : "$value");
    if (!root)
        return;

    const char *name = c_global(e, is_key ? "show key" : "show value");
    emit_function(e, name, is_key ? "struct ks_value *slots" : "");
    struct aside aside = emit_aside(e);
    emit_line(e, "%s = %s;", is_key ? "slots[0]" : "rec->value",
              emit_value(e, expr_json(e->c, expr_input(e->c, root))));
    emit_line(e, "return 1;");
    emit_read(e, root, is_key ? "rec->key" : "rec->value", emit_aside_end(e, aside));
    emit_function_end(e);

    /* It is found by its fingerprint, so its text need not be there twice. */
    struct ks_schema label = {schema->format, "", .fingerprint = schema->fingerprint};
    ks_push(
        arena, &v->versions[is_key],
        ks_format(arena, "{&%s, %s}", emit_schema(e, ks_copy(arena, &label, sizeof label)), name));
}

static const char *emit_array(struct emitter *e, const char *type, const char *hint,
                              struct ks_strings items, const char *end)
{
    const char *name = c_global(e, hint);
    ks_printf(&e->streams, "static const %s %s[] = {\n", type, name);
    ks_each(item, &items)
        ks_printf(&e->streams, "    %s,\n", *item);
    ks_printf(&e->streams, "    %s,\n};\n\n", end);
    return name;
}

static const char *emit_texts(struct emitter *e, const char *hint, struct ks_strings texts)
{
    struct ks_strings quoted = {0};
    ks_each(text, &texts)
        ks_push(&e->c->arena, &quoted, c_string(e, *text));
    return emit_array(e, "char *const", hint, quoted, "0");
}

static const char *finish(struct view *v)
{
    struct emitter *e = &v->e;
    struct ks_arena *arena = &e->c->arena;
    const char *keys = emit_array(e, "struct ks_key_version", "shown keys", v->versions[1], "{0}");
    const char *values =
        emit_array(e, "struct ks_value_version", "shown values", v->versions[0], "{0}");
    const char *quotable = emit_texts(e, "quotable fields", v->quotable);
    const char *secrets = emit_texts(e, "hidden places", v->secrets);
    ks_printf(&e->streams,
              "static const struct ks_stream view = {\n"
              "    .keys = %s,\n    .values = %s,\n    .quotable = %s,\n    .secrets = %s,\n};\n",
              keys, values, quotable, secrets);
    return ks_format(arena, "%s%s%s", ks_buffer_finish(&e->declarations, arena),
                     ks_buffer_finish(&e->definitions, arena),
                     ks_buffer_finish(&e->streams, arena));
}

/* Secrets. */

static bool has_every_schema(const struct plan *plan)
{
    ks_each(stream, &plan->streams)
        if (!(*stream)->values.count)
            return false;
    return plan->streams.count > 0;
}

/* Might the spec hide a field of a schema that it has not been lowered for? `known` is lowered, or
 * NULL. A hash or a cut would have shown in one of its streams, unless more topics can come. */
static bool may_hide(struct compilation *c, const struct spec *spec, const struct plan *known)
{
    bool computes = false;
    ks_each(route, &spec->route_list)
        computes |= route->extract != NULL;
    size_t diagnostics = c->diagnostics.count;
    struct transforms transforms = transforms_read(c, spec->transforms);
    c->diagnostics.count = diagnostics;
    ks_each(transform, &transforms) {
        if (transform->kind->hides && transform->kind->hides(transform->options)->count)
            return true;
        computes |= transform->kind == &sql_transform;
    }
    return computes && (!known || !has_every_schema(known) || known->secrets.count ||
                        !spec->source.topics.count);
}

static void hide_as_planned(struct view *v, const struct plan *plan)
{
    v->secrets = plan->secrets;
    v->quotable = plan->quotable;
}

static void hide_all(struct view *v)
{
    static const char *parts[] = {"$key", "$value", "$headers"};
    v->secrets = (struct ks_strings){parts, KS_COUNT(parts), KS_COUNT(parts)};
}

static bool try_to_lower(struct compilation *c, struct plan *plan)
{
    bool is_lowered = plan_lower(c, plan);
    c->diagnostics.count = 0;
    return is_lowered;
}

const char *emit_view_of_plan(struct compilation *c, const struct plan *plan)
{
    struct view v = {.e.c = c, .spec = plan->spec};
    if (has_every_schema(plan))
        hide_as_planned(&v, plan);
    else if (may_hide(c, plan->spec, NULL))
        hide_all(&v);
    ks_each(stream, &plan->streams) {
        ks_each(version, &(*stream)->keys)
            add_version(&v, version->schema, true);
        ks_each(version, &(*stream)->values)
            add_version(&v, version->schema, false);
    }
    return finish(&v);
}

const char *emit_view_program(struct compilation *c, struct plan *own, struct plan *all,
                              const struct ks_schema *key, const struct ks_schema *value)
{
    struct view v = {.e.c = c, .spec = own->spec};
    if (has_every_schema(own) && try_to_lower(c, own))
        hide_as_planned(&v, own);
    else if (may_hide(c, own->spec, try_to_lower(c, all) ? all : NULL))
        hide_all(&v);
    add_version(&v, key, true);
    add_version(&v, value, false);
    const struct hole holes[] = {{"view", finish(&v)}, {"stream_list", "&view,"}, {0}};
    return emit_template(c, template_view_c, holes);
}
