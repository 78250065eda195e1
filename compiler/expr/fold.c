/* Runs the runtime's pure functions on literals. */
#include "compiler/expr/fold.h"

#include <string.h>

#include "runtime/abi/cast.h"
#include "runtime/abi/sql.h"
#include "runtime/base/buffer.h"

/* Past this it is left to run time: a chain of transforms can double a constant at each step. */
enum {
    LARGEST_ARGUMENT = 256 << 10
};

/* One of the pointers is set, according to what follows the first argument. */
struct pure {
    const char *name;
    int (*plain)(KS_CAST);
    int (*with_number)(KS_CAST, int);
    int (*with_numbers)(KS_CAST, int, int);
    int (*with_unit)(KS_CAST, enum ks_unit);
    int (*with_units)(KS_CAST, enum ks_unit, enum ks_unit);
    int (*binary)(KS_BINARY);
    int (*binary_with_number)(KS_BINARY, int);
    int (*ternary)(KS_TERNARY);
};

#define PURE(signature, function)          \
    {                                      \
#function, .signature = (function) \
    }

static const struct pure functions[] = {
    PURE(with_number, ks_integer_to_integer),
    PURE(with_number, ks_integer_to_float),
    PURE(plain, ks_integer_to_decimal),
    PURE(plain, ks_integer_to_boolean),
    PURE(plain, ks_integer_to_string),
    PURE(plain, ks_decimal_to_int64),
    PURE(with_number, ks_decimal_to_float),
    PURE(with_numbers, ks_decimal_to_decimal),
    PURE(plain, ks_decimal_to_string),
    PURE(plain, ks_string_to_boolean),
    PURE(plain, ks_string_to_integer),
    PURE(with_number, ks_string_to_float),
    PURE(plain, ks_string_to_decimal),
    PURE(plain, ks_string_to_uuid),
    PURE(plain, ks_string_to_json),
    PURE(plain, ks_string_to_date),
    PURE(with_unit, ks_string_to_time),
    PURE(with_unit, ks_string_to_timestamp),
    PURE(with_unit, ks_date_to_timestamp),
    PURE(with_units, ks_time_to_time),
    PURE(with_units, ks_timestamp_to_timestamp),
    PURE(plain, ks_uuid_to_string),
    PURE(plain, ks_not),
    PURE(plain, ks_integer_near_float),
    PURE(plain, ks_decimal_near_float),
    PURE(plain, ks_text_chr),
    PURE(plain, ks_text_lower),
    PURE(plain, ks_text_upper),
    PURE(with_number, ks_integer_sign),
    PURE(with_number, ks_decimal_sign),
    PURE(binary, ks_text_append),
    PURE(binary, ks_text_is_among),
    PURE(binary, ks_text_starts_with),
    PURE(binary, ks_text_ends_with),
    PURE(binary_with_number, ks_compare_integers),
    PURE(binary_with_number, ks_compare_floats),
    PURE(binary_with_number, ks_compare_decimals),
    PURE(binary_with_number, ks_compare_bytes),
    PURE(binary_with_number, ks_integer_arithmetic),
    PURE(binary_with_number, ks_decimal_arithmetic),
    PURE(binary_with_number, ks_text_matches),
    PURE(ternary, ks_text_like),
};

static const struct pure *foldable(const struct expr *call)
{
    if (call->kind != EXPR_CALL)
        return NULL;
    ks_each(arg, &call->args)
        if (((*arg)->kind != EXPR_LITERAL && (*arg)->kind != EXPR_IMMEDIATE) ||
            (*arg)->literal.size > LARGEST_ARGUMENT)
            return NULL;
    for (size_t i = 0; i < KS_COUNT(functions); i++)
        if (strcmp(functions[i].name, call->name) == 0)
            return &functions[i];
    return NULL;
}

static int dispatch(const struct pure *function, const struct exprs *args, struct ks_record *rec,
                    struct ks_value *out)
{
    const struct ks_value *in = &args->items[0]->literal;
    if (function->plain)
        return function->plain(rec, out, in);

    const struct ks_value *next = &args->items[1]->literal;
    const struct ks_value *last = &args->items[args->count - 1]->literal;
    if (function->binary)
        return function->binary(rec, out, in, next);
    if (function->ternary)
        return function->ternary(rec, out, in, next, last);

    int second = (int)next->i, number = (int)last->i;
    if (function->binary_with_number)
        return function->binary_with_number(rec, out, in, next, number);
    if (function->with_number)
        return function->with_number(rec, out, in, number);
    if (function->with_unit)
        return function->with_unit(rec, out, in, number);
    if (function->with_numbers)
        return function->with_numbers(rec, out, in, second, number);
    return function->with_units(rec, out, in, second, number);
}

/* Returns NULL, or the refusal. */
static const char *run(struct compilation *c, const struct pure *function, const struct expr *call,
                       struct ks_value *out)
{
    struct ks_record rec = {.scratch = &c->arena};
    int ok = dispatch(function, &call->args, &rec, out);

    ks_buffer_free(&rec.text);
    return ok ? NULL : ks_strdup(&c->arena, rec.cause);
}

const struct expr *fold_constant(struct compilation *c, const struct expr *value)
{
    const struct pure *function = foldable(value);
    struct ks_value result = {0};

    if (!function || run(c, function, value, &result))
        return value;
    return expr_literal(c, value->type, result);
}

const char *fold_refusal(struct compilation *c, const struct expr *value)
{
    while ((value->kind == EXPR_CALL || value->kind == EXPR_RETYPE) && value->args.count) {
        const struct pure *function = foldable(value);
        if (function)
            return run(c, function, value, &(struct ks_value){0});
        value = value->args.items[0];
    }
    return NULL;
}
