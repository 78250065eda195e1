/* Which values go into which of PostgreSQL's columns. A conversion happens unasked only where its
 * meaning is plain; the encoders then check each value against the column's limits. */
#include "compiler/targets/postgres/postgres.h"

#include "compiler/expr/cast.h"
#include "compiler/schema/kind_set.h"
#include "compiler/targets/assign.h"
#include "compiler/targets/postgres/by_text.h"
#include "compiler/targets/postgres/composite.h"

/* What each encoder is given, and what it is made from besides JSON. */
static const struct {
    enum type_kind kind;
    unsigned takes;
} rules[] = {
    [KS_PG_BOOLEAN] = {TYPE_BOOLEAN, KIND(BOOLEAN)},
    [KS_PG_INT2] = {TYPE_INT16, INTEGERS | KIND(DECIMAL)},
    [KS_PG_INT4] = {TYPE_INT32, INTEGERS | KIND(DECIMAL)},
    [KS_PG_INT8] = {TYPE_INT64, INTEGERS | KIND(DECIMAL)},
    [KS_PG_FLOAT4] = {TYPE_FLOAT32, NUMBERS},
    [KS_PG_FLOAT8] = {TYPE_FLOAT64, NUMBERS},
    [KS_PG_NUMERIC] = {TYPE_DECIMAL, NUMBERS},
    [KS_PG_TEXT] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_PG_VARCHAR] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_PG_BPCHAR] = {TYPE_STRING, ANYTHING & ~KIND(BYTES)},
    [KS_PG_BYTEA] = {TYPE_BYTES, KIND(BYTES) | KIND(UUID)},
    [KS_PG_DATE] = {TYPE_DATE, KIND(DATE) | KIND(STRING)},
    [KS_PG_TIME] = {TYPE_TIME, KIND(TIME) | KIND(STRING)},
    [KS_PG_TIMESTAMP] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(STRING)},
    [KS_PG_TIMESTAMPTZ] = {TYPE_TIMESTAMP, KIND(TIMESTAMP) | KIND(DATE) | KIND(STRING)},
    [KS_PG_UUID] = {TYPE_UUID, KIND(UUID) | KIND(STRING)},
    [KS_PG_JSON] = {TYPE_JSON, ANYTHING},
    [KS_PG_JSONB] = {TYPE_JSON, ANYTHING},
    [KS_PG_ENUM] = {TYPE_STRING, KIND(STRING)},
};

/* -1 for a type that becomes jsonb. */
static int default_wire(const struct type *type)
{
    static const int wires[] = {
        [TYPE_ERROR] = KS_PG_TEXT,          [TYPE_NULL] = KS_PG_TEXT,
        [TYPE_BOOLEAN] = KS_PG_BOOLEAN,     [TYPE_INT8] = KS_PG_INT2,
        [TYPE_INT16] = KS_PG_INT2,          [TYPE_INT32] = KS_PG_INT4,
        [TYPE_INT64] = KS_PG_INT8,          [TYPE_FLOAT32] = KS_PG_FLOAT4,
        [TYPE_FLOAT64] = KS_PG_FLOAT8,      [TYPE_DECIMAL] = KS_PG_NUMERIC,
        [TYPE_STRING] = KS_PG_TEXT,         [TYPE_BYTES] = KS_PG_BYTEA,
        [TYPE_DATE] = KS_PG_DATE,           [TYPE_TIME] = KS_PG_TIME,
        [TYPE_TIMESTAMP] = KS_PG_TIMESTAMP, [TYPE_UUID] = KS_PG_UUID,
    };
    if (type->says_instant)
        return KS_PG_TIMESTAMPTZ;
    return type->kind < KS_COUNT(wires) ? wires[type->kind] : -1;
}

const char *postgres_default_type(struct compilation *c, const struct type *type)
{
    bool is_array = type->kind == TYPE_ARRAY;
    const char *native = debezium_default_type(is_array ? type->item : type);
    int wire = default_wire(is_array ? type->item : type);

    if (native)
        return is_array ? ks_format(&c->arena, "%s[]", native) : native;
    return ks_pg_wire_type(wire < 0 ? KS_PG_JSONB : is_array ? wire | KS_PG_ARRAY : wire);
}

struct ks_pg_type postgres_column_type(struct compilation *c, const struct column *column)
{
    struct ks_pg_type type;

    ks_pg_type_parse(&c->arena, column->live ? column->live->base_type : column->sql_type, &type);
    if (column->live && column->live->is_enum)
        type.wire = KS_PG_ENUM | (type.wire & KS_PG_ARRAY);
    return type;
}

/* Only the catalogue can tell whether an unknown name is a domain. */
static unsigned kinds_by_text(const struct column *column, const struct ks_pg_type *type)
{
    unsigned known = by_text_kinds(type);
    return known ? known : column->live ? KIND(STRING) : ANYTHING & ~KIND(BYTES);
}

static bool takes(const struct column *column, const struct ks_pg_type *type, enum type_kind kind)
{
    unsigned kinds = type->wire & KS_PG_BY_TEXT ? kinds_by_text(column, type)
                                                : rules[type->wire & KS_PG_ELEMENT].takes;
    return (kinds | KIND(ERROR) | KIND(NULL) | KIND(JSON)) >> kind & 1;
}

static const struct expr *represent(struct compilation *c, const struct column *column,
                                    const struct ks_pg_type *type, const struct expr *value)
{
    const struct type *from = value->type, *to = type_of(rules[type->wire & KS_PG_ELEMENT].kind);

    /* A newer version may have made bytes of a string. */
    if (to->kind == TYPE_BYTES && from->kind == TYPE_STRING && column->type->kind == TYPE_BYTES)
        return expr_retype(c, value, to);
    if (!takes(column, type, from->kind) && !assign_is_forced(column, value))
        return NULL;
    if (from->kind == to->kind || (type_is_integer(from) && type_is_integer(to)))
        return value;
    return assign_as(c, column, value, to);
}

static const struct expr *convert_scalar(struct compilation *c, const struct table *table,
                                         const struct column *column, const struct ks_pg_type *type,
                                         const struct expr *value)
{
    const struct expr *text = debezium_as_text(c, type, value, column->span);

    text = text ? text : represent(c, column, type, value);
    if (!text)
        return NULL;
    if (column->live && column->live->parts)
        return composite_checked(c, column, text);
    if (type->wire & KS_PG_BY_TEXT)
        return by_text_checked(c, type, text, column->span);
    return assign_zoned(c, table, column, text, (type->wire & KS_PG_ELEMENT) == KS_PG_TIMESTAMPTZ);
}

static const struct expr *convert_array(struct compilation *c, const struct table *table,
                                        const struct column *column, const struct ks_pg_type *type,
                                        const struct expr *value)
{
    if (value->type->kind != TYPE_ARRAY)
        return NULL;

    const struct expr *item = convert_scalar(c, table, column, type, expr_item(c, value));
    return item ? expr_each(c, value, item) : NULL;
}

static const struct expr *refuse(struct compilation *c, const struct table *table,
                                 const struct column *column, const struct ks_pg_type *type,
                                 const struct expr *value)
{
    const struct type *to = type_of(rules[type->wire & KS_PG_ELEMENT].kind);
    const char *hint = NULL;

    if (type->wire & KS_PG_ARRAY && value->type->kind == TYPE_JSON)
        hint = "declare it as an array under source.value.fields";
    else if (type->wire & KS_PG_BY_TEXT)
        hint = ks_format(&c->arena, "make it a string that PostgreSQL reads as %s", type->name);
    return assign_refuse(c, table, column, value, type->wire & KS_PG_ARRAY ? type_array(c, to) : to,
                         hint, postgres_default_type(c, value->type));
}

const struct expr *postgres_convert(struct compilation *c, const struct table *table,
                                    const struct column *column, const struct expr *value)
{
    if (value->type->kind == TYPE_ERROR || value->type->kind == TYPE_NULL)
        return value;

    struct ks_pg_type type = postgres_column_type(c, column);
    const struct expr *converted = type.wire & KS_PG_ARRAY
                                       ? convert_array(c, table, column, &type, value)
                                       : convert_scalar(c, table, column, &type, value);
    return converted ? converted : refuse(c, table, column, &type, value);
}
