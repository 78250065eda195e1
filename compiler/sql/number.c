/* Arithmetic, which is done in int64, in exact decimals or in float64. */
#include "compiler/sql/function.h"

#include "runtime/abi/sql.h"

/* The runtime's function for numbers of that type. */
static const char *function_for(struct compilation *c, const struct type *type, const char *job)
{
    const char *family = type_is_integer(type) ? "integer"
                         : type_is_float(type) ? "float"
                                               : "decimal";
    return ks_format(&c->arena, "ks_%s_%s", family, job);
}

static const struct type *widened(const struct type *type)
{
    return type_of(type_is_integer(type) ? TYPE_INT64
                   : type_is_float(type) ? TYPE_FLOAT64
                                         : TYPE_DECIMAL);
}

static const struct expr *spell_operator(struct compilation *c, int symbol)
{
    return expr_spelled(c, symbol, ks_format(&c->arena, "'%c'", symbol));
}

/* A date plus or minus days, or the days between two dates; NULL for anything else. */
static const struct expr *count_days(const struct sql_call *call, const struct expr *a,
                                     const struct expr *b)
{
    int symbol = call->function->variant;
    bool moves = type_is_integer(b->type) || b->type->kind == TYPE_NULL;

    if (symbol == '+' && b->type->kind == TYPE_DATE && type_is_integer(a->type))
        return count_days(call, b, a);
    if (a->type->kind != TYPE_DATE)
        return NULL;
    if (moves && (symbol == '+' || symbol == '-'))
        return sql_run(call, type_of(TYPE_DATE), "ks_date_move", a, b,
                       spell_operator(call->c, symbol));
    if (b->type->kind == TYPE_DATE && symbol == '-')
        return sql_run(call, type_of(TYPE_INT64), "ks_date_difference", a, b);
    return NULL;
}

static const struct expr *operand(const struct sql_call *call, const struct expr *value,
                                  size_t index)
{
    struct span span = call->sql->args.items[index]->span;

    if (value->type->kind == TYPE_TIMESTAMP)
        return sql_mistake(call->c, span,
                           "add an INTERVAL '1 day', or compute with epoch_millis(...)",
                           "%s needs a number here, not a timestamp", sql_call_name(call));
    return sql_argument(call, 'N', value, span);
}

const struct expr *sql_lower_arithmetic(const struct sql_call *call)
{
    struct compilation *c = call->c;
    int symbol = call->function->variant;
    const struct sql *right = call->sql->args.items[1];

    if (right->kind == SQL_INTERVAL && (symbol == '+' || symbol == '-'))
        return sql_shift_time(call);

    const struct expr *a = call->args[0], *b = sql_lower(call->scope, right);
    const struct expr *days = count_days(call, a, b);
    if (days)
        return days;

    /* Where this version lacks a field, its type in the others decides the result's. */
    if (a->type->kind == TYPE_NULL)
        return sql_is_error(b) ? b : a;
    a = operand(call, a, 0);
    b = sql_is_error(a) ? a : operand(call, b, 1);
    if (sql_is_error(b))
        return b;

    const struct type *type = type_of(sql_align_numbers(c, &a, &b, call->span));
    return sql_run(call, type, function_for(c, type, "arithmetic"), a, b,
                   spell_operator(c, symbol));
}

const struct expr *sql_lower_sign(const struct sql_call *call)
{
    const struct expr *value = call->args[0];
    int symbol = call->function->variant;

    if (symbol == '+')
        return value;
    return sql_run(call, widened(value->type), function_for(call->c, value->type, "sign"), value,
                   spell_operator(call->c, symbol));
}

const struct expr *sql_lower_rounding(const struct sql_call *call)
{
    static const char *const ways[] = {
        [KS_ROUND] = "KS_ROUND",
        [KS_TRUNC] = "KS_TRUNC",
        [KS_FLOOR] = "KS_FLOOR",
        [KS_CEIL] = "KS_CEIL",
    };
    const struct expr *value = call->args[0];
    int way = call->function->variant;

    /* A float32 is rounded as the decimal that it prints as, not as a float64 would print it. */
    const char *name = value->type->kind == TYPE_FLOAT32
                           ? "ks_float32_round"
                           : function_for(call->c, value->type, "round");
    return sql_run(call, widened(value->type), name, value, call->args[1],
                   expr_spelled(call->c, way, ways[way]));
}
