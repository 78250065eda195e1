/* Chooses the runtime functions that make one type of another. */
#include "compiler/expr/cast.h"

#include "compiler/expr/fold.h"
#include "compiler/expr/written.h"
#include "compiler/expr/zoning.h"

struct cast {
    struct compilation *c;
    struct span span;
    const struct type *to;
};

#define call(cast, type, function, ...) \
    fold_constant((cast)->c, expr_call((cast)->c, (cast)->span, (type), (function), __VA_ARGS__))

static int bits_of(const struct type *type)
{
    static const int bits[TYPE_UNION + 1] = {
        [TYPE_BOOLEAN] = 1, [TYPE_INT8] = 8,     [TYPE_INT16] = 16,   [TYPE_INT32] = 32,
        [TYPE_INT64] = 64,  [TYPE_FLOAT32] = 32, [TYPE_FLOAT64] = 64,
    };
    return bits[type->kind];
}

static const struct expr *width(const struct cast *cast, const struct type *type)
{
    return expr_immediate(cast->c, bits_of(type));
}

static const struct expr *unit(const struct cast *cast, const struct type *type)
{
    return expr_unit(cast->c, type->unit);
}

static const struct expr *as_int64(const struct cast *cast, const struct expr *value)
{
    const struct type *int64 = type_of(TYPE_INT64);

    switch (value->type->kind) {
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return call(cast, int64, "ks_float_to_integer", value);
    case TYPE_DECIMAL:
        return call(cast, int64, "ks_decimal_to_int64", value);
    case TYPE_STRING:
        return call(cast, int64, "ks_string_to_integer", value);
    default:
        return bits_of(value->type) ? value : NULL;
    }
}

static const struct expr *to_integer(const struct cast *cast, const struct expr *value)
{
    value = as_int64(cast, value);
    if (!value || bits_of(value->type) <= bits_of(cast->to))
        return value;
    return call(cast, cast->to, "ks_integer_to_integer", value, width(cast, cast->to));
}

static const struct expr *to_boolean(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind == TYPE_STRING)
        return call(cast, cast->to, "ks_string_to_boolean", value);
    value = as_int64(cast, value);
    return value ? call(cast, cast->to, "ks_integer_to_boolean", value) : NULL;
}

static const struct expr *to_float(const struct cast *cast, const struct expr *value)
{
    const struct expr *bits = width(cast, cast->to);

    switch (value->type->kind) {
    case TYPE_FLOAT32:
        return value;
    case TYPE_FLOAT64:
        return call(cast, cast->to, "ks_float_to_float32", value);
    case TYPE_DECIMAL:
        return call(cast, cast->to, "ks_decimal_to_float", value, bits);
    case TYPE_STRING:
        return call(cast, cast->to, "ks_string_to_float", value, bits);
    default:
        return bits_of(value->type) ? call(cast, cast->to, "ks_integer_to_float", value, bits)
                                    : NULL;
    }
}

static const struct expr *as_decimal(const struct cast *cast, const struct expr *value)
{
    const struct type *decimal = type_of(TYPE_DECIMAL);

    switch (value->type->kind) {
    case TYPE_DECIMAL:
        return value;
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return call(cast, decimal, "ks_float_to_decimal", value, width(cast, value->type));
    case TYPE_STRING:
        return call(cast, decimal, "ks_string_to_decimal", value);
    default:
        return bits_of(value->type) ? call(cast, decimal, "ks_integer_to_decimal", value) : NULL;
    }
}

static const struct expr *to_decimal(const struct cast *cast, const struct expr *value)
{
    value = as_decimal(cast, value);
    if (!value || cast->to->any_scale)
        return value;
    return call(cast, cast->to, "ks_decimal_to_decimal", value,
                expr_immediate(cast->c, cast->to->precision),
                expr_immediate(cast->c, cast->to->scale));
}

static const struct expr *to_string(const struct cast *cast, const struct expr *value)
{
    static const char *const printers[TYPE_UNION + 1] = {
        [TYPE_BOOLEAN] = "ks_boolean_to_string", [TYPE_INT8] = "ks_integer_to_string",
        [TYPE_INT16] = "ks_integer_to_string",   [TYPE_INT32] = "ks_integer_to_string",
        [TYPE_INT64] = "ks_integer_to_string",   [TYPE_DECIMAL] = "ks_decimal_to_string",
        [TYPE_BYTES] = "ks_bytes_to_string",     [TYPE_DATE] = "ks_date_to_string",
        [TYPE_UUID] = "ks_uuid_to_string",
    };
    const struct type *from = value->type;

    const struct expr *cut = written_cut(cast->c, value, cast->span);
    if (cut)
        return written_restore(cast->c, value, to_string(cast, cut), cast->span);
    if (printers[from->kind])
        return call(cast, cast->to, printers[from->kind], value);
    if (type_is_float(from))
        return call(cast, cast->to, "ks_float_to_string", value, width(cast, from));
    if (from->kind == TYPE_TIME)
        return call(cast, cast->to, "ks_time_to_string", value, unit(cast, from));

    const struct expr *marked = zoning_for_text(cast->c, value);
    if (marked)
        return call(cast, cast->to, "ks_marked_timestamp_to_string", marked, unit(cast, from));
    if (from->kind == TYPE_TIMESTAMP)
        return call(cast, cast->to, "ks_timestamp_to_string", value, unit(cast, from));
    return expr_json(cast->c, value);
}

static const struct expr *to_bytes(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind == TYPE_UUID)
        return call(cast, cast->to, "ks_uuid_to_bytes", value);
    return value->type->kind == TYPE_STRING ? value : NULL;
}

static const struct expr *to_uuid(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind == TYPE_STRING)
        return call(cast, cast->to, "ks_string_to_uuid", value);
    return value->type->kind == TYPE_BYTES ? call(cast, cast->to, "ks_bytes_to_uuid", value) : NULL;
}

static const struct expr *to_date(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind == TYPE_STRING)
        return call(cast, cast->to, "ks_string_to_date", value);
    if (value->type->kind == TYPE_TIMESTAMP)
        return call(cast, cast->to, "ks_timestamp_to_date", value, unit(cast, value->type));
    return NULL;
}

static const struct expr *to_time(const struct cast *cast, const struct expr *value)
{
    const struct expr *to = unit(cast, cast->to);

    if (value->type->kind == TYPE_STRING)
        return call(cast, cast->to, "ks_string_to_time", value, to);
    if (value->type->kind == TYPE_TIME)
        return call(cast, cast->to, "ks_time_to_time", value, unit(cast, value->type), to);
    return NULL;
}

/* The zoning is the value's, whatever that of cast->to. */
static const struct expr *to_timestamp(const struct cast *cast, const struct expr *value)
{
    struct compilation *c = cast->c;
    const struct type *from = value->type;
    const struct expr *to = unit(cast, cast->to);

    if (from->kind == TYPE_STRING)
        value = call(cast, type_timestamp(c, cast->to->unit, ZONING_EITHER),
                     "ks_string_to_timestamp", value, to);
    else if (from->kind == TYPE_DATE)
        value = call(cast, type_timestamp(c, cast->to->unit, ZONING_LOCAL), "ks_date_to_timestamp",
                     value, to);
    else if (from->kind == TYPE_TIMESTAMP)
        value = call(cast, type_timestamp_like(c, from, cast->to->unit),
                     "ks_timestamp_to_timestamp", value, unit(cast, from), to);
    else
        return NULL;
    return zoning_of_constant(c, value, cast->to);
}

static const struct expr *to_json(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind == TYPE_STRING)
        return call(cast, cast->to, "ks_string_to_json", value);
    return expr_json(cast->c, value);
}

static const struct expr *to_collection(const struct cast *cast, const struct expr *value)
{
    if (value->type->kind != cast->to->kind)
        return NULL;

    const struct expr *item =
        cast_try(cast->c, expr_item(cast->c, value), cast->to->item, cast->span);
    return item ? expr_each(cast->c, value, item) : NULL;
}

/* Each gives a value with the wanted representation, or NULL. None is given JSON. */
static const struct expr *(*const converters[TYPE_UNION + 1])(const struct cast *,
                                                              const struct expr *) = {
    [TYPE_BOOLEAN] = to_boolean,     [TYPE_INT8] = to_integer,    [TYPE_INT16] = to_integer,
    [TYPE_INT32] = to_integer,       [TYPE_INT64] = to_integer,   [TYPE_FLOAT32] = to_float,
    [TYPE_FLOAT64] = to_float,       [TYPE_DECIMAL] = to_decimal, [TYPE_STRING] = to_string,
    [TYPE_BYTES] = to_bytes,         [TYPE_DATE] = to_date,       [TYPE_TIME] = to_time,
    [TYPE_TIMESTAMP] = to_timestamp, [TYPE_UUID] = to_uuid,       [TYPE_JSON] = to_json,
    [TYPE_ARRAY] = to_collection,    [TYPE_MAP] = to_collection,
};

/* JSON of the right kind is parsed as its text would be. Bytes are base64 there. */
static const struct expr *from_json(const struct cast *cast, const struct expr *value)
{
    const struct type *to = cast->to;
    const char *reader = to->kind == TYPE_STRING    ? "ks_json_to_string"
                         : to->kind == TYPE_BOOLEAN ? "ks_text_of_json_boolean"
                         : type_is_number(to)       ? "ks_text_of_json_number"
                                                    : "ks_text_of_json_string";

    if (!type_is_scalar(to))
        return NULL;
    value = call(cast, type_nullable(cast->c, type_of(TYPE_STRING), true), reader, value);
    if (to->kind == TYPE_BYTES)
        return call(cast, to, "ks_base64_to_bytes", value);
    return cast_try(cast->c, value, to, cast->span);
}

/* JSON spells these kinds as strings, and so would lose which branch a string came from. */
static bool needs_branches(const struct type *to)
{
    return to->kind == TYPE_BYTES || to->kind == TYPE_UUID || to->kind == TYPE_TIMESTAMP;
}

/* Each branch that has a cast of its own takes it. The others go by their JSON. */
static const struct expr *from_union(const struct cast *cast, const struct expr *value)
{
    struct compilation *c = cast->c;
    const struct expr *result = from_json(cast, expr_json(c, value));
    struct slot *slot = expr_unguarded(value)->slot;
    if (!slot || !needs_branches(cast->to))
        return result;

    for (int i = 0; i < (int)slot->type->members->count; i++) {
        const struct expr *branch = expr_input(c, slot_member(c, slot, i));
        const struct expr *own = cast_try(c, branch, cast->to, cast->span);
        if (own)
            result = expr_if(c,
                             expr_call_on_null(c, cast->span, type_of(TYPE_BOOLEAN), "ks_is_branch",
                                               value, expr_immediate(c, i)),
                             own, result);
    }
    return result;
}

const struct expr *cast_try(struct compilation *c, const struct expr *value, const struct type *to,
                            struct span span)
{
    const struct cast cast = {c, span, type_nullable(c, to, false)};

    if (value->type->kind == TYPE_ERROR || to->kind == TYPE_ERROR)
        return expr_error(c);
    if (type_equal(value->type, to))
        return value;
    if (value->type->kind == TYPE_NULL)
        return expr_null(c, to);
    if (value->type->kind == TYPE_UNION && type_is_scalar(to) && to->kind != TYPE_JSON)
        return from_union(&cast, value);
    if (value->type->kind == TYPE_JSON)
        return to->kind == TYPE_JSON ? value : from_json(&cast, value);

    value = converters[to->kind] ? converters[to->kind](&cast, value) : NULL;
    if (!value || !type_is_scalar(to) || type_equal(value->type, to))
        return value;
    return expr_retype(c, value, cast.to);
}

static const char *remedy(const struct type *from, const struct type *to)
{
    if (type_is_number(from) && type_is_temporal(to))
        return "a number does not say its unit: use the timestamp_converter transform, or "
               "from_epoch_millis() and its kin";
    if (type_is_temporal(from) && type_is_number(to))
        return "say which unit to count in: use the timestamp_converter transform with "
               "`target_type: unix`, or epoch_millis() and its kin";
    if (from->kind == TYPE_JSON)
        return "declare the field's type under source.value.fields";
    if (!type_is_scalar(from))
        return "cast one of its fields, or the whole of it to json or string";
    return "any value can be cast to string or json";
}

const struct expr *cast_to(struct compilation *c, const struct expr *value, const struct type *to,
                           struct span span)
{
    const struct expr *result = cast_try(c, value, to, span);

    /* A duration that is cast to int64 is a plain number from then on, also to a target. */
    if (result == value && value->type->name && (to->kind == TYPE_INT64 || to->kind == TYPE_STRING))
        return expr_retype(c, value, to);
    if (result)
        return result;

    const char *origin = expr_origin(value);
    struct diagnostic *error =
        diag_error(c, span, DIAG_NO_CAST, "cannot cast %s%s to %s",
                   origin ? ks_format(&c->arena, "\"%s\" from ", origin) : "",
                   type_print(c, value->type), type_print(c, to));
    diag_help(c, error, "%s", remedy(value->type, to));
    return expr_error(c);
}
