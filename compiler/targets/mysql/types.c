/* Which values go into which of MySQL's columns. A conversion happens unasked only where its
 * meaning is plain; the encoders then check each value against the column's limits. */
#include "compiler/targets/mysql/mysql.h"

#include "compiler/expr/cast.h"
#include "compiler/schema/kind_set.h"
#include "compiler/targets/assign.h"

/* What each encoder is given, and what it is made from besides JSON. */
static const struct {
    enum type_kind kind;
    unsigned takes;
} rules[] = {
    [KS_MYSQL_INTEGER] = {TYPE_INT64, INTEGERS | KIND(DECIMAL) | KIND(BOOLEAN)},
    [KS_MYSQL_UNSIGNED] = {TYPE_DECIMAL, INTEGERS | KIND(DECIMAL)},
    [KS_MYSQL_FLOAT] = {TYPE_FLOAT32, NUMBERS},
    [KS_MYSQL_DOUBLE] = {TYPE_FLOAT64, NUMBERS},
    [KS_MYSQL_DATE] = {TYPE_DATE, KIND(DATE) | KIND(STRING)},
    [KS_MYSQL_TIME] = {TYPE_TIME, KIND(TIME) | KIND(STRING)},
    [KS_MYSQL_DATETIME] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(STRING)},
    [KS_MYSQL_DECIMAL] = {TYPE_DECIMAL, NUMBERS},
    [KS_MYSQL_TEXT] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_MYSQL_JSON] = {TYPE_JSON, ANYTHING},
    [KS_MYSQL_BYTES] = {TYPE_BYTES, KIND(BYTES) | KIND(UUID)},
};

struct ks_mysql_type mysql_column_type(struct compilation *c, const struct column *column)
{
    struct ks_mysql_type type;
    ks_mysql_type_parse(&c->arena, column->sql_type ? column->sql_type : "", &type);
    return type;
}

static const char *decimal_type(struct compilation *c, const struct type *type)
{
    int scale = type->any_scale || type->scale > MYSQL_MOST_SCALE ? MYSQL_MOST_SCALE : type->scale;
    int whole = type->precision ? type->precision - type->scale : MYSQL_MOST_PRECISION;
    scale = scale < 0 ? 0 : scale;
    int precision = (whole < 0 ? 0 : whole) + scale;
    return ks_format(&c->arena, "decimal(%d,%d)",
                     precision < MYSQL_MOST_PRECISION ? precision : MYSQL_MOST_PRECISION, scale);
}

/* TIMESTAMP ends in 2038, and MySQL's JSON rounds numbers. So that is only for an untyped field,
 * whose "1" and 1 would be the same text. */
const char *mysql_default_type(struct compilation *c, const struct type *type)
{
    static const char *const names[] = {
        [TYPE_BOOLEAN] = "tinyint(1)", [TYPE_INT8] = "tinyint",          [TYPE_INT16] = "smallint",
        [TYPE_INT32] = "int",          [TYPE_INT64] = "bigint",          [TYPE_FLOAT32] = "float",
        [TYPE_FLOAT64] = "double",     [TYPE_BYTES] = "longblob",        [TYPE_DATE] = "date",
        [TYPE_TIME] = "time(6)",       [TYPE_TIMESTAMP] = "datetime(6)", [TYPE_UUID] = "char(36)",
    };
    if (type->kind == TYPE_DECIMAL)
        return decimal_type(c, type);
    if (type->kind == TYPE_JSON && type->open)
        return "json";
    return type->kind < KS_COUNT(names) && names[type->kind] ? names[type->kind] : "longtext";
}

const char *mysql_canonical_type(struct compilation *c, const char *text, struct span span)
{
    struct ks_mysql_type type;
    const char *why = ks_mysql_type_parse(&c->arena, text, &type);
    if (!why)
        return type.name;

    struct ks_strings names = {0};
    for (const struct ks_mysql_base *base = ks_mysql_bases; base->name; base++)
        ks_push(&c->arena, &names, base->name);
    diag_help(
        c,
        diag_error(c, span, DIAG_BAD_SQL_TYPE, "\"%s\" cannot be a column's type: %s", text, why),
        "on %s kspec writes %s", "MySQL", ks_join(&c->arena, &names, ", "));
    return NULL;
}

void mysql_bind(struct compilation *c, struct column *column)
{
    struct ks_mysql_type type = mysql_column_type(c, column);
    bool is_untyped = column->type->kind == TYPE_JSON && column->type->open;
    bool is_document = column->type->kind >= TYPE_JSON && !is_untyped;
    column->wire = is_document && type.wire == KS_MYSQL_TEXT && ks_mysql_is_large(&type)
                       ? KS_MYSQL_JSON
                       : type.wire;
}

/* The server would respell any text of a UUID but the canonical one. */
static const struct expr *as_uuid(struct compilation *c, const struct column *column,
                                  const struct expr *value)
{
    const struct expr *uuid = cast_try(c, value, type_of(TYPE_UUID), column->span);
    return uuid ? cast_try(c, uuid, type_of(TYPE_STRING), column->span) : NULL;
}

/* An untyped field goes into BOOLEAN, which is a number too, as true, false, or a number. */
static const struct expr *as_flag(struct compilation *c, const struct column *column,
                                  const struct expr *value)
{
    return expr_call(c, column->span, type_nullable(c, type_of(TYPE_INT64), true),
                     "ks_mysql_json_to_flag", value);
}

/* NULL when the column cannot take the value. */
static const struct expr *represent(struct compilation *c, const struct column *column,
                                    const struct ks_mysql_type *type, const struct expr *value)
{
    const struct type *from = value->type, *to = type_of(rules[column->wire].kind);

    /* A newer version may have made bytes of a string. */
    if (to->kind == TYPE_BYTES && from->kind == TYPE_STRING && column->type->kind == TYPE_BYTES)
        return expr_retype(c, value, to);
    bool is_taken = (rules[column->wire].takes | KIND(JSON)) >> from->kind & 1;
    if (column->wire == KS_MYSQL_UNKNOWN || !(is_taken || assign_is_forced(column, value)))
        return NULL;
    if (ks_mysql_type_is(type, "uuid"))
        return as_uuid(c, column, value);
    if (column->wire == KS_MYSQL_INTEGER && type->size <= 8 && from->kind == TYPE_JSON)
        return as_flag(c, column, value);
    bool is_whole = type_is_integer(from) || from->kind == TYPE_BOOLEAN;
    if (from->kind == to->kind || (is_whole && column->wire <= KS_MYSQL_UNSIGNED))
        return value;
    return assign_as(c, column, value, to);
}

const struct expr *mysql_convert(struct compilation *c, const struct table *table,
                                 const struct column *column, const struct expr *value)
{
    struct ks_mysql_type type = mysql_column_type(c, column);
    if (value->type->kind == TYPE_ERROR ||
        (value->type->kind == TYPE_NULL && column->wire != KS_MYSQL_UNKNOWN))
        return value;
    const struct expr *converted = represent(c, column, &type, value);
    if (converted)
        return assign_zoned(c, table, column, converted, ks_mysql_type_is(&type, "timestamp"));

    const struct type *to =
        column->wire == KS_MYSQL_UNKNOWN ? NULL : type_of(rules[column->wire].kind);
    return assign_refuse(c, table, column, value, to, NULL, mysql_default_type(c, value->type));
}
