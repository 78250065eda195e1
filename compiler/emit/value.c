/* The nodes of the typed tree as C. */
#include "compiler/emit/function.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "compiler/expr/variable.h"
#include "runtime/abi/sql.h"
#include "runtime/base/buffer.h"

static const char *c_integer(struct emitter *e, int64_t number)
{
    if (number == INT64_MIN)
        return "-KS_INFINITY - 1";
    return ks_format(&e->c->arena, "%" PRId64 "%s", number, number == (int)number ? "" : "L");
}

static bool is_held_as_bytes(const struct type *type)
{
    return type->kind == TYPE_STRING || type->kind == TYPE_BYTES || type->kind == TYPE_JSON ||
           type->kind == TYPE_UUID || type->kind == TYPE_DECIMAL;
}

static const char *constant(struct emitter *e, const char *hint, const char *initialiser)
{
    const char *name = ks_map_find(&e->constants, initialiser);
    if (!name) {
        name = c_global(e, hint);
        ks_map_set(&e->constants, &e->c->arena, initialiser, name);
        ks_printf(&e->declarations, "static const struct ks_value %s = %s;\n", name, initialiser);
    }
    return name;
}

static const char *emit_null(struct emitter *e, int null)
{
    if (null == KS_UNCHANGED)
        return constant(e, "unchanged", "{.null = KS_UNCHANGED}");
    if (null == KS_GUARDED)
        return constant(e, "guarded", "{.null = KS_GUARDED}");
    if (null == KS_ABSENT)
        return constant(e, "absent", "{.null = KS_ABSENT}");
    return null ? constant(e, "null", "{.null = KS_NULL}") : constant(e, "present", "{.null = 0}");
}

static const char *emit_literal(struct emitter *e, const struct expr *node)
{
    struct ks_arena *arena = &e->c->arena;
    const struct ks_value *value = &node->literal;
    if (is_held_as_bytes(node->type)) {
        const char *text = c_bytes(e, value->p, value->size);
        return constant(e, ks_format(arena, "text %s", text),
                        ks_format(arena, "{{.p = (const ks_u8 *)%s}, %lu, %d, 0}", text,
                                  value->size, value->scale));
    }
    /* C has no spelling for NaN and the infinities, so they go by their bits. */
    bool as_float = type_is_float(node->type) && isfinite(value->f);
    const char *text = as_float ? ks_format(arena, "%a", value->f) : c_integer(e, value->i);
    return constant(e, ks_format(arena, "number %s", text),
                    ks_format(arena, "{{.%c = %s}, 0, 0, 0}", as_float ? 'f' : 'i', text));
}

const char *emit_temporary(struct emitter *e, const struct expr *value, const char *suffix)
{
    const char *origin = expr_origin(value);
    const char *name = c_local(e, ks_format(&e->c->arena, "%s %s", origin ? origin : "", suffix));
    emit_line(e, "struct ks_value %s;", name);
    return name;
}

static const char *emit_key_slot(struct emitter *e, const struct expr *node)
{
    const char *key = emit_recall(e, &e->key_slot_count);
    if (!key) {
        key = emit_remember(e, &e->key_slot_count, c_local(e, "key"));
        emit_line(e, "struct ks_value %s[%zu];", key, e->key_slot_count);
        emit_step(e, KS_STAGE_READ, "$key", "ks_read_key(rec, %s, %zu)", key, e->key_slot_count);
    }
    return ks_format(&e->c->arena, "%s[%d]", key, node->index);
}

/* A function's own refusal may quote its arguments, so it is replaced where a variable is among
 * them. One that reads nothing of the record would refuse them all. */
static const char *refusal_without_quote(struct emitter *e, const struct expr *call)
{
    struct compilation *c = e->c;
    const char *variable = variable_written(call) ? NULL : variable_within(c, call);
    if (!variable)
        return "";
    const char *place = call->span.source ? variable_place(c, call->span) : "the spec";
    if (expr_origin(call))
        return ks_format(&c->arena, " || ks_refuse(rec, \"%%s\", %s)",
                         c_string(e, ks_format(&c->arena,
                                               "%s cannot compute a value of type %s from it and "
                                               "%s, which is not shown",
                                               place, type_print(c, call->type), variable)));
    const char *wanted = strcmp(call->name, "ks_text_pattern") == 0 ? "regular expression"
                                                                    : type_print(c, call->type);
    return ks_format(&c->arena, " || ks_refuse_variable(rec, %s)",
                     c_string(e, ks_format(&c->arena, "%s: %s does not give a valid %s", place,
                                           variable, wanted)));
}

static const char *emit_call(struct emitter *e, const struct expr *call)
{
    struct ks_arena *arena = &e->c->arena;
    struct ks_strings arguments = {0}, nulls = {0};
    ks_each(entry, &call->args) {
        const struct expr *argument = *entry;
        if (argument->kind == EXPR_IMMEDIATE) {
            const char *number = argument->name;
            ks_push(arena, &arguments,
                    ks_format(arena, ", %s", number ? number : c_integer(e, argument->literal.i)));
            continue;
        }
        const char *name = emit_value(e, argument);
        ks_push(arena, &arguments, ks_format(arena, ", &%s", name));
        if (argument->type->nullable && !call->takes_null)
            ks_push(arena, &nulls, ks_format(arena, "%s.null", name));
    }

    emit_origin(e, call->span);
    const char *result = emit_temporary(e, call, call->name + strlen("ks_"));
    emit_line(e, "%s.null = %s;", result, nulls.count ? ks_join(arena, &nulls, " | ") : "0");
    if (nulls.count)
        emit_open(e, "if (!%s.null)", result);
    /* A call that the spec did not ask for is a part of decoding. */
    emit_step(e, call->span.source ? KS_STAGE_TRANSFORM : KS_STAGE_READ, expr_origin(call),
              "%s(rec, &%s%s)%s", call->name, result, ks_join(arena, &arguments, ""),
              refusal_without_quote(e, call));
    if (nulls.count)
        emit_close(e);
    return result;
}

const char *emit_condition(struct emitter *e, const struct expr *condition)
{
    struct ks_arena *arena = &e->c->arena;
    if (condition->kind == EXPR_IS_NULL)
        return ks_format(arena, "%s.null", emit_value(e, condition->args.items[0]));
    const char *name = emit_value(e, condition);
    if (condition->type->nullable)
        return ks_format(arena, "!%s.null && %s.i", name, name);
    return ks_format(arena, "%s.i", name);
}

static void emit_assignment(struct emitter *e, const char *to, const struct expr *value)
{
    if (value->kind == EXPR_NULL && value->literal.null == KS_NULL)
        emit_line(e, "%s.null = KS_NULL;", to);
    else
        emit_line(e, "%s = %s;", to, emit_value(e, value));
}

static const char *emit_choice(struct emitter *e, const struct expr *node)
{
    const char *condition = emit_condition(e, node->args.items[0]);
    const char *result = emit_temporary(e, node, "chosen");
    emit_open(e, "if (%s)", condition);
    emit_assignment(e, result, node->args.items[1]);
    emit_else(e, "else");
    emit_assignment(e, result, node->args.items[2]);
    emit_close(e);
    return result;
}

static const char *emit_null_test(struct emitter *e, const struct expr *node)
{
    const char *condition = emit_condition(e, node);
    const char *result = emit_temporary(e, node, "is null");
    emit_line(e, "%s.null = 0;", result);
    emit_line(e, "%s.i = %s != 0;", result, condition);
    return result;
}

struct search {
    const struct expr *index;
    const char *position, *result;
};

static void emit_search_turn(struct emitter *e, const struct expr *key, const struct expr *item,
                             void *context)
{
    const struct search *search = context;
    if (key) {
        const char *compare =
            key->type->kind == TYPE_STRING ? "ks_compare_bytes" : "ks_compare_integers";
        const struct expr *found = expr_call(e->c, (struct span){0}, type_of(TYPE_BOOLEAN), compare,
                                             key, search->index, expr_immediate(e->c, KS_EQUAL));
        emit_open(e, "if (%s)", emit_condition(e, found));
    } else {
        emit_open(e, "if (%s++ == %s.i)", search->position, emit_value(e, search->index));
    }
    emit_assignment(e, search->result, item);
    emit_close(e);
}

static const char *emit_element(struct emitter *e, const struct expr *node)
{
    const char *array = emit_value(e, node->args.items[0]);
    struct search search = {.index = node->args.items[1]};
    const char *index = emit_value(e, search.index);
    search.result = emit_temporary(e, node, "element");
    search.position = c_local(e, "position");
    emit_line(e, "%s.null = KS_ABSENT;", search.result);
    emit_open(e, "if (!%s.null && !%s.null)", array, index);
    if (node->args.items[0]->type->kind == TYPE_ARRAY)
        emit_line(e, "ks_i64 %s = 0;", search.position);
    emit_each(e, node->args.items[0], emit_search_turn, &search);
    emit_close(e);
    return search.result;
}

static const char *once(struct emitter *e, const struct expr *node,
                        const char *(*compute)(struct emitter *e, const struct expr *node))
{
    const char *name = emit_recall(e, node);
    return name ? name : emit_remember(e, node, compute(e, node));
}

const char *emit_value(struct emitter *e, const struct expr *value)
{
    switch (value->kind) {
    case EXPR_NULL:
        return emit_null(e, value->literal.null);
    case EXPR_LITERAL:
    case EXPR_IMMEDIATE:
        return emit_literal(e, value);
    case EXPR_INPUT:
        return emit_slot(e, value->slot);
    case EXPR_METADATA:
        return ks_format(&e->c->arena, "rec->%s", value->name);
    case EXPR_KEY_SLOT:
        return emit_key_slot(e, value);
    case EXPR_RETYPE:
    case EXPR_EACH:
        return emit_value(e, value->args.items[0]);
    case EXPR_STRUCT:
        return value->presence ? emit_value(e, value->presence) : emit_null(e, 0);
    case EXPR_ELEMENT:
        return once(e, value, emit_element);
    case EXPR_CALL:
        return once(e, value, emit_call);
    case EXPR_IF:
        return once(e, value, emit_choice);
    case EXPR_IS_NULL:
        return once(e, value, emit_null_test);
    case EXPR_JSON:
        return once(e, value, emit_json);
    }
    return NULL;
}
