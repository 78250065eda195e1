/* The walk over parsed SQL, and the conversions that happen unasked. */
#include "compiler/sql/typing.h"

#include "compiler/expr/cast.h"
#include "compiler/expr/variable.h"
#include "compiler/sql/function.h"

const struct expr *sql_mistake(struct compilation *c, struct span span, const char *help,
                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = ks_vformat(&c->arena, format, arguments);
    va_end(arguments);

    diag_help(c, diag_error(c, span, DIAG_EXPRESSION_TYPE, "%s", message), "%s", help);
    return expr_error(c);
}

bool sql_is_pliable(const struct expr *value)
{
    enum type_kind kind = value->type->kind;
    return kind == TYPE_JSON || kind == TYPE_UNION || kind == TYPE_NULL ||
           (kind == TYPE_STRING && value->kind == EXPR_LITERAL) || variable_written(value);
}

const struct expr *sql_cast(struct compilation *c, const struct expr *value, const struct type *to,
                            struct span span)
{
    const struct expr *result = cast_to(c, value, to, span);
    const char *refusal = value->kind == EXPR_LITERAL ? fold_refusal(c, result) : NULL;

    if (!refusal)
        return result;
    return sql_mistake(c, span, ks_format(&c->arena, "%s is needed here", type_print(c, to)), "%s",
                       refusal);
}

const struct expr *sql_near_float(struct compilation *c, const struct expr *number,
                                  struct span span)
{
    const struct type *to = type_of(TYPE_FLOAT64);

    if (type_is_float(number->type) || sql_is_error(number))
        return number;
    const char *name =
        type_is_integer(number->type) ? "ks_integer_near_float" : "ks_decimal_near_float";
    return fold_constant(c, expr_call(c, span, to, name, number));
}

enum type_kind sql_align_numbers(struct compilation *c, const struct expr **a,
                                 const struct expr **b, struct span span)
{
    if (type_is_integer((*a)->type) && type_is_integer((*b)->type))
        return TYPE_INT64;

    bool as_float = type_is_float((*a)->type) || type_is_float((*b)->type);
    *a = as_float ? sql_near_float(c, *a, span) : cast_to(c, *a, type_of(TYPE_DECIMAL), span);
    *b = as_float ? sql_near_float(c, *b, span) : cast_to(c, *b, type_of(TYPE_DECIMAL), span);
    return as_float ? TYPE_FLOAT64 : TYPE_DECIMAL;
}

/* Does the value need no say in the common type? */
static bool adapts_to(struct compilation *c, const struct expr *value, const struct type *type)
{
    bool is_float_constant =
        value->kind == EXPR_LITERAL && type_is_number(value->type) && type_is_float(type);
    if (!is_float_constant)
        return sql_is_pliable(value) && type_is_scalar(type) && type->kind != TYPE_JSON;
    return cast_try(c, value, type, value->span)->kind == EXPR_LITERAL;
}

/* In the order in which they get a say in the common type. */
enum firmness {
    TYPED,
    CONSTANT,
    STRING_CONSTANT,
    UNTYPED
};

static enum firmness firmness_of(const struct expr *value)
{
    if (value->kind == EXPR_LITERAL || variable_written(value))
        return sql_is_pliable(value) ? STRING_CONSTANT : CONSTANT;
    return sql_is_pliable(value) ? UNTYPED : TYPED;
}

static const struct type *common_type(struct compilation *c, const struct expr **values,
                                      size_t count, struct span span)
{
    const struct type *type = type_of(TYPE_NULL);

    for (enum firmness pass = TYPED; pass <= UNTYPED; pass++) {
        for (size_t i = 0; i < count; i++) {
            const struct expr *value = values[i];
            if (firmness_of(value) != pass ||
                (type->kind != TYPE_NULL && adapts_to(c, value, type)))
                continue;

            const struct type *joined = type_join(c, type, value->type);
            if (!joined)
                return sql_mistake(c, span, "CAST one of them", "this can be either %s or %s",
                                   type_print(c, type), type_print(c, value->type))
                    ->type;
            type = joined;
        }
    }
    return type;
}

static bool has_untyped(const struct expr **values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i]->type->kind == TYPE_JSON || values[i]->type->kind == TYPE_UNION)
            return true;
    return false;
}

bool sql_unify(struct compilation *c, const struct expr **values, size_t count, struct span span)
{
    const struct type *type = common_type(c, values, count, span);
    bool ok = type->kind != TYPE_ERROR;

    /* COALESCE(price, 0) is no reason to refuse a price of 1.5. */
    if (type_is_integer(type) && has_untyped(values, count))
        type = type_of(TYPE_DECIMAL);
    for (size_t i = 0; ok && i < count; i++) {
        bool is_json = type->kind == TYPE_JSON;
        values[i] = is_json ? expr_json(c, values[i]) : sql_cast(c, values[i], type, span);
        ok = !sql_is_error(values[i]);
    }
    return ok;
}

const struct expr *sql_lower(const struct sql_scope *scope, const struct sql *sql)
{
    struct compilation *c = scope->c;

    switch (sql->kind) {
    case SQL_LITERAL:
        return sql->literal;
    case SQL_PATH: {
        const struct expr *value = sql_lower_path(scope, sql);
        struct ks_value none = {.null = scope->record->is_patch ? KS_ABSENT : KS_NULL};
        return value ? value : expr_literal(c, type_of(TYPE_NULL), none);
    }
    case SQL_CALL:
        return sql_lower_call(scope, sql);
    case SQL_CAST:
        return sql_cast(c, sql_lower(scope, sql->args.items[0]), sql->type, sql->span);
    case SQL_INTERVAL:
        break;
    }
    return sql_mistake(c, sql->span, "write it after a date or timestamp: at + INTERVAL '1 day'",
                       "an interval is not a value of its own");
}

const struct expr *sql_lower_condition(const struct sql_scope *scope, const struct sql *sql)
{
    struct compilation *c = scope->c;
    const struct expr *value = sql_lower(scope, sql);

    if (value->type->kind == TYPE_BOOLEAN || sql_is_error(value) || sql_is_pliable(value))
        return sql_cast(c, value, type_of(TYPE_BOOLEAN), sql->span);
    return sql_mistake(c, sql->span, "compare it with something, or test it with IS NOT NULL",
                       "a condition is true or false, but this is %s", type_print(c, value->type));
}

const struct expr *sql_value(struct compilation *c, const struct sql *sql,
                             const struct record *record)
{
    return sql_lower(&(struct sql_scope){c, record, record->value}, sql);
}

const struct expr *sql_condition(struct compilation *c, const struct sql *sql,
                                 const struct record *record)
{
    return sql_lower_condition(&(struct sql_scope){c, record, record->value}, sql);
}
