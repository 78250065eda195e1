#include "compiler/targets/assign.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/zoning.h"

const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to)
{
    /* A document stays one, even when it is a bare string; an untyped field is unquoted. */
    if (to->kind == TYPE_STRING && value->type->kind == TYPE_JSON && !value->type->open)
        return expr_retype(c, value, to);

    /* A string is JSON text, unless other versions have put other types in its place. */
    if (to->kind == TYPE_JSON &&
        (column->type->kind == TYPE_JSON || column->type->kind == TYPE_UNION))
        return expr_json(c, value);
    return cast_try(c, value, to, column->span);
}

bool assign_is_forced(const struct column *column, const struct expr *value)
{
    return column->from_key && value->type->kind == TYPE_STRING;
}

static bool is_whole_key(const struct column *column)
{
    return column->from_key && column->origin && strcmp(column->origin, "$key") == 0;
}

/* An item for the end of `transforms`. */
static const char *transform_item(struct compilation *c, const struct column *column,
                                  const char *name, const char *options)
{
    return ks_format(&c->arena, column->from_key ? "`{%s: %s, part: key}`" : "`%s: %s`", name,
                     options);
}

static const char *cast_item(struct compilation *c, const struct column *column, const char *type)
{
    return transform_item(
        c, column, "cast",
        is_whole_key(column) ? type : ks_format(&c->arena, "{%s: %s}", column->field, type));
}

static const char *converter_item(struct compilation *c, const struct column *column,
                                  const char *type, const char *more)
{
    const char *field =
        is_whole_key(column) ? "" : ks_format(&c->arena, "field: %s, ", column->field);
    return transform_item(c, column, "timestamp_converter",
                          ks_format(&c->arena, "{%starget_type: %s%s}", field, type, more));
}

static const char *time_hint(struct compilation *c, const struct column *column,
                             const struct type *from, const struct type *to)
{
    /* As a rule these are too small to pass for milliseconds since 1970. */
    const char *unit = to->kind == TYPE_TIME      ? "milliseconds"
                       : from->kind == TYPE_INT64 ? NULL
                       : to->kind == TYPE_DATE    ? "days"
                                                  : "seconds";
    if (!unit || from->kind == TYPE_TIMESTAMP)
        return ks_format(&c->arena, "convert it: %s",
                         converter_item(c, column, type_print(c, to), ""));
    return ks_format(&c->arena, "convert it, if it counts %s: %s", unit,
                     converter_item(c, column, type_print(c, to),
                                    ks_format(&c->arena, ", unix_precision: %s", unit)));
}

/* How a spec can make the value fit, or NULL. */
static const char *conversion_hint(struct compilation *c, const struct column *column,
                                   const struct expr *value, const struct type *to)
{
    const struct type *from = value->type;

    if (from->kind == TYPE_BYTES && is_whole_key(column))
        return "say what the key's bytes are, as in `key: string` under source";
    if (from->kind == TYPE_BYTES && to->kind == TYPE_STRING)
        return ks_format(
            &c->arena, "read it as text: %s; to_base64() and to_hex() spell any bytes",
            transform_item(c, column, "sql",
                           ks_format(&c->arena, "'SELECT *, CAST(\"%s\" AS string) AS \"%s\"'",
                                     column->field, column->field)));
    if (type_is_temporal(from) && type_is_number(to))
        return ks_format(
            &c->arena, "store a number: %s counts in the schema's unit%s",
            cast_item(c, column, "int64"),
            from->kind == TYPE_TIMESTAMP ? ", timestamp_converter to unix in milliseconds" : "");
    if ((type_is_integer(from) || from->kind == TYPE_TIMESTAMP) && type_is_temporal(to))
        return time_hint(c, column, from, to);
    if (cast_try(c, value, to, column->span))
        return ks_format(&c->arena,
                         "convert it: %s; a value that does not fit is then a bad record",
                         cast_item(c, column, type_print(c, to)));
    return NULL;
}

const struct expr *assign_refuse(struct compilation *c, const struct table *table,
                                 const struct column *column, const struct expr *value,
                                 const struct type *to, const char *hint, const char *fitting)
{
    struct ks_strings ways = {0};
    if (!hint && to)
        hint = conversion_hint(c, column, value, to);
    if (hint)
        ks_push(&c->arena, &ways, hint);
    ks_push(&c->arena, &ways,
            column->live
                ? ks_format(&c->arena, "change the column's type to %s", fitting)
                : ks_format(&c->arena, "give the column the type %s under sink.columns", fitting));
    if (!column->from_key)
        ks_push(&c->arena, &ways, "rename or exclude the field with `replace_field`");

    struct diagnostic *error =
        diag_error(c, column->span, DIAG_COLUMN_TYPE, "column \"%s\" of table \"%s\" is %s, %s %s",
                   column->name, table->live ? table->live->name : table->name, column->sql_type,
                   to ? "but its field is" : "which kspec cannot write; its field is",
                   type_print(c, value->type));
    diag_help(c, error, "%s", ks_join(&c->arena, &ways, "\nor "));
    return expr_error(c);
}

const struct expr *assign_zoned(struct compilation *c, const struct table *table,
                                const struct column *column, const struct expr *value,
                                bool has_zone)
{
    if (value->type->kind != TYPE_TIMESTAMP)
        return value;
    if (!has_zone)
        return zoning_to_local(c, value, c->time_zone, table_compares(table, column), column->span);

    const struct expr *instant = zoning_to_instant(c, value, c->time_zone, column->span);
    if (instant)
        return instant;
    return zoning_ask(
        c,
        diag_error(c, column->span, DIAG_ZONE_UNSAID,
                   "column \"%s\" of table \"%s\" is %s, but its field is a local time",
                   column->name, table->live ? table->live->name : table->name, column->sql_type));
}
