/* Writes any value as JSON. Unions are bare, and a map whose keys are not strings is an array
 * of pairs. */
#include "compiler/emit/function.h"

#include <string.h>

#include "compiler/expr/zoning.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/quote.h"

struct writer {
    struct emitter *e;
    struct ks_buffer pending; /* punctuation and names, gathered into one call */
    bool tagged;
    bool recursing; /* within a recursive type's function */
};

static void write_value(struct writer *w, const struct expr *value);
static void write_present(struct writer *w, const struct expr *value);

static void flush(struct writer *w)
{
    size_t size = ks_buffer_size(&w->pending);
    if (size)
        emit_line(w->e, "ks_json_raw(rec, %s, %zu);", c_bytes(w->e, w->pending.start, size), size);
    ks_buffer_free(&w->pending);
}

static void write_scalar(struct writer *w, const struct expr *value)
{
    static const char *const writers[] = {
        [TYPE_BOOLEAN] = "boolean", [TYPE_INT8] = "integer",        [TYPE_INT16] = "integer",
        [TYPE_INT32] = "integer",   [TYPE_INT64] = "integer",       [TYPE_FLOAT32] = "float32",
        [TYPE_FLOAT64] = "float64", [TYPE_DECIMAL] = "decimal",     [TYPE_STRING] = "string",
        [TYPE_BYTES] = "bytes",     [TYPE_DATE] = "date",           [TYPE_TIME] = "time",
        [TYPE_UUID] = "uuid",       [TYPE_TIMESTAMP] = "timestamp", [TYPE_JSON] = "text",
    };
    const struct type *type = value->type;
    bool has_unit = type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP;
    const struct expr *marked = zoning_for_text(w->e->c, value);
    const char *name = emit_value(w->e, marked ? marked : value);
    flush(w);
    emit_step(w->e, KS_STAGE_WRITE, expr_origin(value), "ks_json_%s(rec, &%s%s%s)",
              marked ? "marked_timestamp" : writers[type->kind], name, has_unit ? ", " : "",
              has_unit ? expr_unit(w->e->c, type->unit)->name : "");
}

static void write_name(struct writer *w, const char *name)
{
    ks_json_quote(&w->pending, name, strlen(name));
    ks_putc(&w->pending, ':');
}

/* A value that is not null, in the union's branch of that name. */
static void write_in_branch(struct writer *w, const char *tag, const struct expr *value)
{
    if (w->tagged && tag) {
        ks_putc(&w->pending, '{');
        write_name(w, tag);
    }
    write_present(w, value);
    ks_puts(&w->pending, w->tagged && tag ? "}" : "");
    flush(w);
}

/* Does the path of a hidden field end in this name? */
static bool is_hidden(const struct emitter *e, const char *name)
{
    ks_each(path, &e->hidden) {
        const char *dot = strrchr(*path, '.');
        if (strcmp(*path, name) == 0 || (dot && strcmp(dot + 1, name) == 0))
            return true;
    }
    return false;
}

const char *emit_left_out(struct emitter *e, const struct rest *rest)
{
    const char *name = c_global(e, "declared");
    ks_printf(&e->declarations, "static const struct ks_json_word %s[] = {", name);
    ks_each(word, &rest->left_out)
        ks_printf(&e->declarations, "{%s, %zu, %d}, ", c_string(e, *word), strlen(*word),
                  is_hidden(e, *word));
    ks_puts(&e->declarations, "{0}};\n");
    return name;
}

static void write_rest(struct writer *w, const struct rest *rest)
{
    const char *object = emit_value(w->e, rest->object);
    flush(w);
    emit_step(w->e, KS_STAGE_WRITE, expr_origin(rest->object), "ks_json_rest(rec, &%s, %s, %s)",
              object, emit_left_out(w->e, rest),
              c_string(w->e, ks_json_quoted(&w->e->c->arena, rest->prefix)));
}

static void write_members(struct writer *w, const struct expr *value)
{
    struct fields members = expr_members(w->e->c, value);
    ks_putc(&w->pending, '{');
    ks_each(member, &members) {
        if (member != members.items)
            ks_putc(&w->pending, ',');
        write_name(w, member->name);
        write_value(w, member->value);
    }
    ks_each(rest, &expr_unguarded(value)->rests)
        write_rest(w, rest);
    ks_putc(&w->pending, '}');
}

static void write_item(struct emitter *e, const struct expr *key, const struct expr *item,
                       void *context)
{
    (void)e;
    struct writer *w = context;
    bool as_pair = key && (key->type->kind != TYPE_STRING || key->type->nullable);
    if (key) {
        ks_puts(&w->pending, as_pair ? "[" : "");
        write_value(w, key);
        ks_puts(&w->pending, as_pair ? "," : ":");
    }
    write_value(w, item);
    ks_puts(&w->pending, as_pair ? "]," : ",");
    flush(w);
}

static void write_items(struct writer *w, const struct expr *collection)
{
    const char *brackets = type_is_string_map(collection->type) ? "{}" : "[]";
    ks_putc(&w->pending, brackets[0]);
    flush(w);
    emit_each(w->e, collection, write_item, w);
    emit_line(w->e, "ks_json_close(rec, '%c');", brackets[1]);
}

static void write_branch(struct writer *w, struct slot *slot)
{
    const char *branch = emit_slot(w->e, slot);
    flush(w);
    for (int i = 0; i < (int)slot->type->members->count; i++) {
        if (i == 0)
            emit_open(w->e, "if (%s.i == 0)", branch);
        else
            emit_else(w->e, "else if (%s.i == %d)", branch, i);
        struct slot *member = slot_member(w->e->c, slot, i);
        write_in_branch(w, member->name, expr_input(w->e->c, member));
    }
    emit_close(w->e);
}

static const char *emit_bytes_of(struct emitter *e, struct slot *slot)
{
    slot->wants_bytes = true;
    return emit_slot(e, slot);
}

static const char *recursive_function(const struct writer *outer, const struct slot *slot)
{
    struct emitter *e = outer->e;
    const struct type *type = type_nullable(e->c, slot->type, false);
    bool is_new;
    const char *name =
        emit_helper(e, outer->tagged ? "tagged_json" : "json", type->members, type->name, &is_new);
    if (!is_new)
        return name;

    struct slot *root = slot_root(e->c, slot->decoder, type, type->name ? type->name : slot->path);
    struct writer w = {.e = e, .tagged = outer->tagged, .recursing = true};
    emit_function(e, name, "struct ks_value bytes, int depth");
    emit_step(e, KS_STAGE_READ, root->path, "ks_within_depth(rec, depth)");
    struct aside aside = emit_aside(e);
    write_members(&w, expr_input(e->c, root));
    flush(&w);
    emit_line(e, "return 1;");
    emit_read(e, root, "bytes", emit_aside_end(e, aside));
    emit_function_end(e);
    return name;
}

static void write_struct(struct writer *w, const struct expr *value)
{
    struct slot *slot = expr_unguarded(value)->slot;
    if (slot && slot->type->verbatim) {
        flush(w);
        emit_step(w->e, KS_STAGE_WRITE, slot->path, "ks_json_text(rec, &%s)",
                  emit_bytes_of(w->e, slot));
    } else if (slot && type_is_recursive(w->e->c, slot->type)) {
        const char *function = recursive_function(w, slot);
        flush(w);
        emit_step(w->e, KS_STAGE_WRITE, slot->path, "%s(rec, %s, %s)", function,
                  emit_bytes_of(w->e, slot), w->recursing ? "depth + 1" : "1");
    } else {
        write_members(w, value);
    }
}

static void write_present(struct writer *w, const struct expr *value)
{
    const struct expr *bare = expr_unguarded(value);
    if (type_is_scalar(value->type))
        write_scalar(w, value);
    else if (bare->kind == EXPR_ELEMENT)
        write_scalar(w, expr_json(w->e->c, bare));
    else if (value->type->kind == TYPE_STRUCT)
        write_struct(w, value);
    else if (value->type->kind != TYPE_UNION)
        write_items(w, value);
    else if (bare->kind == EXPR_IF)
        write_present(w, bare->args.items[1]);
    else if (bare->slot)
        write_branch(w, bare->slot);
}

static void write_value(struct writer *w, const struct expr *value)
{
    if (value->kind == EXPR_NULL) {
        ks_puts(&w->pending, "null");
        return;
    }
    bool has_tag = w->tagged && value->type->tag;
    if (!value->type->nullable || (type_is_scalar(value->type) && !has_tag)) {
        write_present(w, value);
        return;
    }
    const char *name = emit_value(w->e, value);
    flush(w);
    emit_open(w->e, "if (%s.null)", name);
    ks_puts(&w->pending, "null");
    flush(w);
    emit_else(w->e, "else");
    write_in_branch(w, value->type->tag, value);
    emit_close(w->e);
}

const char *emit_json(struct emitter *e, const struct expr *json)
{
    const struct expr *value = json->args.items[0];
    if (value->kind == EXPR_INPUT && value->type->verbatim)
        return emit_bytes_of(e, value->slot);

    const char *source = value->type->nullable ? emit_value(e, value) : NULL;
    const char *result = emit_temporary(e, json, "json");
    emit_line(e, "%s.null = %s%s;", result, source ? source : "0", source ? ".null" : "");
    if (source)
        emit_open(e, "if (!%s.null)", result);

    struct writer w = {.e = e, .tagged = json->tagged};
    emit_line(e, "ks_json_begin(rec, &%s);", result);
    write_present(&w, value);
    flush(&w);
    emit_line(e, "ks_json_end(rec, &%s);", result);
    if (source)
        emit_close(e);
    return result;
}
