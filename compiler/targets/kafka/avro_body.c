/* Emits the code that writes a value as its derived schema describes it. */
#include "compiler/targets/kafka/avro.h"

#include <string.h>

#include "compiler/emit/function.h"
#include "compiler/expr/abridged.h"
#include "runtime/base/buffer.h"

struct writer {
    struct emitter *e;
    bool recursing;    /* within a recursive type's function */
    const char *count; /* of the items of the innermost array or map */
};

static void write_value(struct writer w, const struct expr *value);
static void write_present(struct writer w, const struct expr *value);

static const char *emit_symbols(struct emitter *e, const struct avro *schema)
{
    bool is_new;
    const char *name = emit_helper(e, "symbol names", schema, schema->name, &is_new);
    if (is_new) {
        ks_printf(&e->declarations, "static const char *const %s[] = {", name);
        ks_each(symbol, &schema->symbols)
            ks_printf(&e->declarations, "%s, ", c_string(e, *symbol));
        ks_puts(&e->declarations, "0};\n");
    }
    return ks_format(&e->c->arena, ", %s", name);
}

static void write_form(struct emitter *e, struct avro_form form, bool is_optional)
{
    if (form.named && form.named->kind == AVRO_KIND_ENUM)
        form.arguments = emit_symbols(e, form.named);
    if (form.writer)
        emit_step(e, KS_STAGE_WRITE, expr_origin(form.value), "ks_put_avro_%s(rec, &%s, %s%s)",
                  form.writer, emit_value(e, form.value),
                  is_optional ? "KS_NULL_FIRST" : "KS_NOT_NULL", form.arguments);
}

static void write_fields(struct writer w, const struct expr *value)
{
    struct rests rests = abridged_rests(w.e->c, value, value->span);
    ks_each(rest, &rests)
        if (!rest->is_unwanted)
            emit_step(w.e, KS_STAGE_WRITE, expr_origin(rest->object),
                      "ks_json_no_rest(rec, &%s, %s)", emit_value(w.e, rest->object),
                      emit_left_out(w.e, rest));

    struct fields fields = avro_fields_of(w.e->c, value);
    ks_each(field, &fields)
        write_value(w, field->value);
}

static const char *recursive_function(struct emitter *e, const struct slot *slot)
{
    const struct type *type = type_nullable(e->c, slot->type, false);
    bool is_new;
    const char *name = emit_helper(e, "put avro", type->members, type->name, &is_new);
    if (!is_new)
        return name;

    struct slot *root = slot_root(e->c, slot->decoder, type, type->name ? type->name : slot->path);
    emit_function(e, name, "struct ks_value bytes, int depth");
    emit_step(e, KS_STAGE_READ, root->path, "ks_within_depth(rec, depth)");
    struct aside aside = emit_aside(e);
    write_fields((struct writer){.e = e, .recursing = true}, expr_input(e->c, root));
    emit_line(e, "return 1;");
    emit_read(e, root, "bytes", emit_aside_end(e, aside));
    emit_function_end(e);
    return name;
}

static void write_struct(struct writer w, const struct expr *value)
{
    struct slot *slot = avro_slot_of(value);
    if (!slot || !type_is_recursive(w.e->c, slot->type)) {
        write_fields(w, value);
        return;
    }
    const char *function = recursive_function(w.e, slot);
    slot->wants_bytes = true;
    emit_step(w.e, KS_STAGE_WRITE, slot->path, "%s(rec, %s, %s)", function, emit_slot(w.e, slot),
              w.recursing ? "depth + 1" : "1");
}

static void write_item(struct emitter *e, const struct expr *key, const struct expr *item,
                       void *context)
{
    const struct writer *w = context;
    emit_line(e, "%s++;", w->count);
    if (key && key->type->kind == TYPE_STRING && !key->type->nullable)
        write_form(e, (struct avro_form){.value = key, .writer = "string", .arguments = ""}, false);
    else if (key)
        write_value(*w, key);
    write_value(*w, item);
}

static void write_items(struct writer w, const struct expr *collection)
{
    const char *start = c_local(w.e, "items");
    w.count = c_local(w.e, "written");
    emit_line(w.e, "ks_size %s = ks_put_avro_items_begin(rec);", start);
    emit_line(w.e, "ks_i64 %s = 0;", w.count);
    emit_each(w.e, collection, write_item, &w);
    emit_line(w.e, "ks_put_avro_items_end(rec, %s, %s);", start, w.count);
}

static void write_branches(struct writer w, const struct expr *value)
{
    struct slot *slot = avro_slot_of(value);
    const char *branch = emit_slot(w.e, slot);
    for (int i = 0; i < (int)slot->type->members->count; i++) {
        if (i == 0)
            emit_open(w.e, "if (%s.i == 0)", branch);
        else
            emit_else(w.e, "else if (%s.i == %d)", branch, i);
        emit_line(w.e, "ks_put_avro_branch(rec, %d);", i + value->type->nullable);
        write_present(w, expr_input(w.e->c, slot_member(w.e->c, slot, i)));
    }
    emit_close(w.e);
}

static void write_present(struct writer w, const struct expr *value)
{
    if (type_is_scalar(value->type))
        write_form(w.e, avro_form_of(w.e->c, value), false);
    else if (value->type->kind == TYPE_STRUCT)
        write_struct(w, value);
    else if (value->type->kind == TYPE_UNION)
        write_branches(w, value);
    else
        write_items(w, value);
}

static void write_value(struct writer w, const struct expr *value)
{
    const struct type *type = value->type;
    if (type_is_scalar(type)) {
        write_form(w.e, avro_form_of(w.e->c, value), type->nullable);
    } else if (!type->nullable) {
        write_present(w, value);
    } else {
        emit_open(w.e, "if (%s.null)", emit_value(w.e, value));
        emit_line(w.e, "ks_put_avro_branch(rec, 0);");
        emit_else(w.e, "else");
        if (type->kind != TYPE_UNION)
            emit_line(w.e, "ks_put_avro_branch(rec, 1);");
        write_present(w, value);
        emit_close(w.e);
    }
}

void avro_emit_body(struct emitter *e, const struct expr *value)
{
    if (value->type->kind != TYPE_BYTES) {
        write_value((struct writer){.e = e}, value);
        return;
    }
    /* Where bytes are the whole schema, Confluent's serializers write no length. */
    write_form(e, (struct avro_form){.value = value, .writer = "fixed", .arguments = ""}, false);
}
