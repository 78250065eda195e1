/* Which values go into which columns of Oracle and Netezza. A conversion happens unasked only where
 * its meaning is plain; the encoders then check each value against the column's limits. */
#include "compiler/targets/odbc/odbc.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/schema/kind_set.h"
#include "compiler/targets/assign.h"

/* What each encoder is given, and what it is made from besides JSON. */
static const struct {
    enum type_kind kind;
    unsigned takes;
} rules[] = {
    [KS_ODBC_BOOLEAN] = {TYPE_BOOLEAN, KIND(BOOLEAN)},
    [KS_ODBC_INTEGER] = {TYPE_INT64, INTEGERS | KIND(DECIMAL)},
    [KS_ODBC_DECIMAL] = {TYPE_DECIMAL, NUMBERS | KIND(BOOLEAN)},
    [KS_ODBC_FLOAT32] = {TYPE_FLOAT32, NUMBERS},
    [KS_ODBC_FLOAT64] = {TYPE_FLOAT64, NUMBERS},
    [KS_ODBC_TEXT] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_ODBC_BYTES] = {TYPE_BYTES, KIND(BYTES) | KIND(UUID)},
    [KS_ODBC_JSON] = {TYPE_JSON, ANYTHING},
    [KS_ODBC_DATE] = {TYPE_DATE, KIND(DATE) | KIND(STRING)},
    [KS_ODBC_TIME] = {TYPE_TIME, KIND(TIME) | KIND(STRING)},
    [KS_ODBC_TIMESTAMP] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(STRING)},
};

struct ks_odbc_type odbc_column_type(struct compilation *c, const struct odbc_target *target,
                                     const struct column *column)
{
    struct ks_odbc_type type;
    ks_odbc_type_parse(&c->arena, &target->dialect->types, column->sql_type ? column->sql_type : "",
                       &type);
    return type;
}

const char *odbc_canonical_type(struct compilation *c, const struct odbc_target *target,
                                const char *text, struct span span)
{
    struct ks_odbc_type type;
    const char *why = ks_odbc_type_parse(&c->arena, &target->dialect->types, text, &type);
    if (!why)
        return type.name;

    struct ks_strings names = {0};
    for (const struct ks_odbc_base *base = target->dialect->types.bases; base->name; base++)
        ks_push(&c->arena, &names, base->name);
    diag_help(
        c,
        diag_error(c, span, DIAG_BAD_SQL_TYPE, "\"%s\" cannot be a column's type: %s", text, why),
        "on %s kspec writes %s", target->dialect->product, ks_join(&c->arena, &names, ", "));
    return NULL;
}

struct capacity odbc_capacity(struct compilation *c, const struct odbc_target *target,
                              const char *sql_type)
{
    struct ks_odbc_type type;
    ks_odbc_type_parse(&c->arena, &target->dialect->types, sql_type, &type);
    switch (type.base->kind) {
    case KS_ODBC_INTEGER:
        return (struct capacity){CAPACITY_INTEGER, .bits = type.size};
    case KS_ODBC_DECIMAL:
        return (struct capacity){CAPACITY_DECIMAL, .precision = type.floating ? 0 : type.size,
                                 .scale = type.scale};
    case KS_ODBC_FLOAT32:
        return (struct capacity){CAPACITY_FLOAT, .bits = 32};
    case KS_ODBC_FLOAT64:
        return (struct capacity){CAPACITY_FLOAT, .bits = 64};
    case KS_ODBC_TEXT:
        return (struct capacity){CAPACITY_TEXT,
                                 .length = type.base->traits & KS_ODBC_LARGE ? 0 : type.size};
    case KS_ODBC_TIMESTAMP:
        return (struct capacity){CAPACITY_CLOCK, .scale = type.size};
    default:
        return (struct capacity){0};
    }
}

void odbc_bind(struct compilation *c, const struct odbc_target *target, struct column *column)
{
    const struct ks_odbc_base *base = odbc_column_type(c, target, column).base;
    const struct type *type = column->type;
    bool is_document = type->kind >= TYPE_JSON;
    bool holds_documents =
        base->kind == KS_ODBC_BYTES || (base->traits & KS_ODBC_LARGE && !type->open);

    column->wire = base->kind;
    if (is_document && holds_documents)
        column->wire = KS_ODBC_JSON;
    else if (base->traits & KS_ODBC_CLOCKED && type->kind != TYPE_DATE)
        column->wire = KS_ODBC_TIMESTAMP;
}

/* NULL when the column cannot take the value. */
static const struct expr *represent(struct compilation *c, const struct column *column,
                                    const struct ks_odbc_type *type, const struct expr *value)
{
    const struct type *from = value->type, *to = type_of(rules[column->wire].kind);

    /* A newer version may have made bytes of a string. */
    if (to->kind == TYPE_BYTES && from->kind == TYPE_STRING && column->type->kind == TYPE_BYTES)
        return expr_retype(c, value, to);
    bool is_taken = (rules[column->wire].takes | KIND(JSON)) >> from->kind & 1;
    if (column->wire == KS_ODBC_UNKNOWN || !(is_taken || assign_is_forced(column, value)))
        return NULL;
    if (from->kind == TYPE_BOOLEAN && to->kind == TYPE_DECIMAL)
        return cast_try(c, value, type_of(TYPE_INT8), column->span);

    bool has_units = to->kind == TYPE_DECIMAL && type->scale >= 0 && type->scale < type->size;
    if (from->kind == to->kind || (type_is_integer(from) && (type_is_integer(to) || has_units)))
        return value;
    return assign_as(c, column, value, to);
}

const struct expr *odbc_convert(struct compilation *c, const struct odbc_target *target,
                                const struct table *table, const struct column *column,
                                const struct expr *value)
{
    struct ks_odbc_type type = odbc_column_type(c, target, column);
    if (value->type->kind == TYPE_ERROR ||
        (value->type->kind == TYPE_NULL && column->wire != KS_ODBC_UNKNOWN))
        return value;
    const struct expr *converted = represent(c, column, &type, value);
    if (converted)
        return assign_zoned(c, table, column, converted, strstr(type.base->name, "TIME ZONE"));

    const struct type *to =
        column->wire == KS_ODBC_UNKNOWN ? NULL : type_of(rules[column->wire].kind);
    return assign_refuse(c, table, column, value, to, NULL, target->default_type(c, value->type));
}

void odbc_check_keys(struct compilation *c, const struct odbc_target *target,
                     const struct plan *plan, const struct table *table)
{
    ks_each(entry, &table->writes) {
        const struct write *write = *entry;
        if (write->op == KS_INSERT_IGNORE && !write->key_count)
            diag_help(c,
                      diag_error(c, spec_span(plan->spec, "sink.mode"), DIAG_TABLE_LIMIT,
                                 "on %s, insert_ignore has to be told the keys",
                                 target->dialect->product),
                      "set `keys`");
        for (size_t i = 0; i < write->cells.count; i++) {
            const struct column *column = write->cells.items[i].column;
            bool compared = i < write->key_count || (int)i == write->newer_by;
            if (compared && odbc_column_type(c, target, column).base->traits & KS_ODBC_LARGE)
                diag_help(c,
                          diag_error(c, column->span, DIAG_TABLE_LIMIT,
                                     "rows cannot be compared by column \"%s\", which is %s",
                                     column->name, column->sql_type),
                          "give it a type with a length under sink.columns");
        }
    }
}
