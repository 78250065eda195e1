#include "compiler/plan/capacity.h"

#include <sys/param.h>

enum {
    UUID_LENGTH = 36
};

struct capacity capacity_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_INT8 ... TYPE_INT64:
        return (struct capacity){CAPACITY_INTEGER, .bits = 8 << (type->kind - TYPE_INT8)};
    case TYPE_FLOAT32:
    case TYPE_FLOAT64:
        return (struct capacity){CAPACITY_FLOAT, .bits = type->kind == TYPE_FLOAT32 ? 32 : 64};
    case TYPE_DECIMAL:
        return (struct capacity){CAPACITY_DECIMAL,
                                 .precision = type->any_scale ? 0 : type->precision,
                                 .scale = type->scale};
    case TYPE_STRING:
        return (struct capacity){CAPACITY_TEXT, .length = type->length};
    case TYPE_UUID:
        return (struct capacity){CAPACITY_TEXT, .length = UUID_LENGTH};
    case TYPE_TIME:
    case TYPE_TIMESTAMP: {
        struct capacity clock = {.kind = CAPACITY_CLOCK};
        for (int ticks = (int)type->unit; ticks > 1; ticks /= 10)
            clock.scale++;
        return clock;
    }
    case TYPE_ARRAY:
        return capacity_of(type->item);
    default:
        return (struct capacity){0};
    }
}

static bool is_exact(struct capacity a)
{
    return a.kind == CAPACITY_INTEGER || a.kind == CAPACITY_DECIMAL;
}

/* An integer as the narrowest decimal that holds it. A bit is worth 0.301 digits. */
static struct capacity as_decimal(struct capacity a)
{
    if (a.kind != CAPACITY_INTEGER)
        return a;
    return (struct capacity){CAPACITY_DECIMAL,
                             .precision = (a.bits - !a.is_unsigned) * 301 / 1000 + 1};
}

static int whole_digits(struct capacity a)
{
    return as_decimal(a).precision - a.scale;
}

static bool integer_holds(struct capacity column, struct capacity field)
{
    if (field.kind == CAPACITY_INTEGER)
        return (field.is_unsigned || !column.is_unsigned) &&
               column.bits - !column.is_unsigned >= field.bits - !field.is_unsigned;
    return field.kind == CAPACITY_DECIMAL && field.precision && field.scale <= 0 &&
           !column.is_unsigned && whole_digits(field) < whole_digits(column);
}

static bool float_holds(struct capacity column, struct capacity field)
{
    if (field.kind == CAPACITY_FLOAT)
        return column.bits >= field.bits;
    field = as_decimal(field);
    return field.precision && field.precision <= (column.bits == 32 ? 6 : 15);
}

static bool decimal_holds(struct capacity column, struct capacity field)
{
    field = as_decimal(field);
    return !column.precision || (field.precision && field.scale <= column.scale &&
                                 whole_digits(field) <= whole_digits(column));
}

static bool text_holds(struct capacity column, struct capacity field)
{
    if (field.kind == CAPACITY_INTEGER)
        return !column.length || whole_digits(field) < column.length;
    return !column.length || field.kind != CAPACITY_TEXT ||
           (field.length && field.length <= column.length);
}

bool capacity_holds(struct capacity column, struct capacity field)
{
    bool is_number = is_exact(field) || field.kind == CAPACITY_FLOAT;
    switch (column.kind) {
    case CAPACITY_INTEGER:
        return !is_number || integer_holds(column, field);
    case CAPACITY_FLOAT:
        return !is_number || float_holds(column, field);
    case CAPACITY_DECIMAL:
        return !is_number || decimal_holds(column, field);
    case CAPACITY_TEXT:
        return text_holds(column, field);
    case CAPACITY_CLOCK:
        return field.kind != CAPACITY_CLOCK || field.scale <= column.scale;
    default:
        return true;
    }
}

static struct capacity join_exact(struct capacity a, struct capacity b)
{
    if (a.kind == CAPACITY_INTEGER && b.kind == CAPACITY_INTEGER) {
        int bits = MAX(a.bits << a.is_unsigned, b.bits << b.is_unsigned);
        if (bits <= 64)
            return (struct capacity){CAPACITY_INTEGER, .bits = bits};
    }
    if (!as_decimal(a).precision || !as_decimal(b).precision)
        return (struct capacity){.kind = CAPACITY_DECIMAL};
    int scale = MAX(a.scale, b.scale);
    return (struct capacity){CAPACITY_DECIMAL,
                             .precision = MAX(whole_digits(a), whole_digits(b)) + scale,
                             .scale = scale};
}

struct capacity capacity_join(struct capacity column, struct capacity field)
{
    const struct capacity widest_float = {CAPACITY_FLOAT, .bits = 64};
    if (is_exact(column) && is_exact(field))
        return join_exact(column, field);
    if (column.kind == CAPACITY_FLOAT && field.kind == CAPACITY_FLOAT)
        return widest_float;
    if (column.kind != field.kind || (field.kind == CAPACITY_TEXT && !field.length))
        return (struct capacity){0};
    return (struct capacity){column.kind, .scale = MAX(column.scale, field.scale),
                             .length = MAX(column.length, field.length)};
}
