/* Three-valued logic, comparisons, and the expressions that choose between values. */
#include "compiler/sql/function.h"

#include "compiler/expr/lookup.h"
#include "compiler/expr/zoning.h"
#include "runtime/abi/sql.h"

static bool is_constant(const struct expr *value)
{
    return value->kind == EXPR_LITERAL || value->kind == EXPR_NULL;
}

static const struct expr *negation(const struct sql_call *call, const struct expr *value)
{
    return sql_run(call, type_of(TYPE_BOOLEAN), "ks_not", value);
}

/* OR when `decisive` is true, AND when it is false. `b` is computed only if `a` leaves it open. */
static const struct expr *junction(const struct sql_call *call, bool decisive, const struct expr *a,
                                   const struct expr *b)
{
    struct compilation *c = call->c;
    const struct expr *decided = expr_boolean(c, decisive);

    if (sql_is_error(a) || sql_is_error(b))
        return expr_error(c);
    if (b->kind == EXPR_LITERAL)
        return expr_is_true(b) == decisive ? b : a;
    if (is_constant(a) && b->kind == EXPR_NULL)
        return junction(call, decisive, b, a->kind == EXPR_NULL ? expr_boolean(c, !decisive) : a);
    if (!a->type->nullable)
        return decisive ? expr_if(c, a, decided, b) : expr_if(c, a, b, decided);

    const struct expr *both =
        expr_call_on_null(c, call->span, a->type, decisive ? "ks_or" : "ks_and", a, b);
    return expr_if(c, decisive ? a : negation(call, a), decided, both);
}

const struct expr *sql_lower_negation(const struct sql_call *call)
{
    return negation(call, call->args[0]);
}

const struct expr *sql_lower_junction(const struct sql_call *call)
{
    return junction(call, call->function->variant, call->args[0], call->args[1]);
}

const struct expr *sql_lower_is_null(const struct sql_call *call)
{
    return expr_is_null(call->c, call->args[0]);
}

const struct expr *sql_lower_is_truth(const struct sql_call *call)
{
    const struct expr *test =
        call->function->variant ? call->args[0] : negation(call, call->args[0]);
    return expr_if(call->c, test, expr_boolean(call->c, true), expr_boolean(call->c, false));
}

static bool is_untyped(const struct expr *value)
{
    return value->type->kind == TYPE_JSON || value->type->kind == TYPE_UNION;
}

/* A value without a settled type, as one that compares with `other`. */
static const struct expr *adapt(const struct sql_call *call, const struct expr *value,
                                const struct expr *other)
{
    const struct type *type = other->type;

    if (!sql_is_pliable(value) || is_untyped(other) || !type_is_scalar(type))
        return value;
    if (type_is_number(type))
        type = type_of(type_is_float(type) && !is_untyped(value) ? TYPE_FLOAT64 : TYPE_DECIMAL);
    else if (type->unit && type->unit < KS_MICROS)
        type = type_of(type->kind);
    return sql_cast(call->c, value, type, call->span);
}

/* Brings both to one representation, and names the function that compares it; NULL if none does. */
static const char *align(const struct sql_call *call, const struct expr **a, const struct expr **b)
{
    static const char *const comparers[TYPE_UNION + 1] = {
        [TYPE_BOOLEAN] = "ks_compare_integers",   [TYPE_INT64] = "ks_compare_integers",
        [TYPE_FLOAT64] = "ks_compare_floats",     [TYPE_DECIMAL] = "ks_compare_decimals",
        [TYPE_STRING] = "ks_compare_bytes",       [TYPE_BYTES] = "ks_compare_bytes",
        [TYPE_DATE] = "ks_compare_integers",      [TYPE_TIME] = "ks_compare_integers",
        [TYPE_TIMESTAMP] = "ks_compare_integers", [TYPE_UUID] = "ks_compare_uuids",
    };
    struct compilation *c = call->c;

    if (is_untyped(*a) && is_untyped(*b)) {
        *a = expr_json(c, *a);
        *b = expr_json(c, *b);
        return "ks_compare_json";
    }
    if (type_is_number((*a)->type) && type_is_number((*b)->type))
        return comparers[sql_align_numbers(c, a, b, call->span)];

    const struct type *type = type_join(c, (*a)->type, (*b)->type);
    if (!type || !comparers[type->kind])
        return NULL;

    /* Without a zone a day is UTC's, as it is to date(). */
    bool by_zone = c->time_zone || (*a)->type->kind == (*b)->type->kind;
    *a = sql_cast(c, *a, type, call->span);
    *b = sql_cast(c, *b, type, call->span);
    if (type->kind == TYPE_TIMESTAMP && by_zone)
        zoning_align(c, a, b, call->span);
    return comparers[type->kind];
}

static const struct expr *spell_orders(struct compilation *c, int orders)
{
    static const char *const names[] = {
        [KS_LESS] = "KS_LESS",
        [KS_EQUAL] = "KS_EQUAL",
        [KS_GREATER] = "KS_GREATER",
        [KS_LESS | KS_EQUAL] = "KS_LESS | KS_EQUAL",
        [KS_LESS | KS_GREATER] = "KS_LESS | KS_GREATER",
        [KS_GREATER | KS_EQUAL] = "KS_GREATER | KS_EQUAL",
    };
    return expr_spelled(c, orders, names[orders]);
}

static const struct expr *compare(const struct sql_call *call, const struct expr *a, int orders,
                                  const struct expr *b)
{
    struct compilation *c = call->c;

    if (a->type->kind == TYPE_NULL || b->type->kind == TYPE_NULL)
        return expr_null(c, type_of(TYPE_BOOLEAN));
    a = adapt(call, a, b);
    b = adapt(call, b, a);
    if (sql_is_error(a) || sql_is_error(b))
        return expr_error(c);

    const char *comparer = align(call, &a, &b);
    if (comparer)
        return sql_run(call, type_of(TYPE_BOOLEAN), comparer, a, b, spell_orders(c, orders));

    bool are_scalars = type_is_scalar(a->type) && type_is_scalar(b->type);
    return sql_mistake(c, call->span,
                       are_scalars ? "CAST one to the other's type; a string goes in single quotes"
                                   : "compare their fields or items",
                       "cannot compare %s with %s", type_print(c, a->type), type_print(c, b->type));
}

/* SQL allows a comparison with a written NULL, but it is never what was meant. */
static void refuse_null(const struct sql_call *call, const struct sql *operand, const char *help)
{
    if (operand->kind == SQL_LITERAL && operand->literal->type->kind == TYPE_NULL)
        diag_error(call->c, call->span, DIAG_COMPARED_WITH_NULL,
                   "a comparison with NULL is never true")
            ->help = help;
}

/* Other dialects write strings so, and `op = "D"` would be NULL for every record. */
static void suspect_strings(const struct sql_call *call)
{
    const struct sql *const *operands = call->sql->args.items;
    for (size_t i = 1; operands[0]->kind != SQL_LITERAL && i < call->sql->args.count; i++)
        if (operands[i]->is_like_string)
            lookup_suspect(call->c, operands[i]->steps.items->name, operands[i]->steps.items->span,
                           "double quotes make a name", "put a string in single quotes");
}

const struct expr *sql_lower_comparison(const struct sql_call *call)
{
    suspect_strings(call);
    ks_each(operand, &call->sql->args)
        refuse_null(call, *operand, "write IS NULL or IS NOT NULL");
    return compare(call, call->args[0], call->function->variant, call->args[1]);
}

const struct expr *sql_lower_is_distinct(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct expr *a = call->args[0], *b = call->args[1];
    suspect_strings(call);
    const struct expr *differ = compare(call, a, KS_LESS | KS_GREATER, b);
    const struct expr *one_is_null =
        compare(call, expr_is_null(c, a), KS_LESS | KS_GREATER, expr_is_null(c, b));

    return expr_if(c, expr_is_null(c, differ), one_is_null, expr_present(c, differ));
}

/* In halves, so that a long list makes no deep tree. */
static const struct expr *equals_any(const struct sql_call *call, const struct expr **items,
                                     size_t count)
{
    if (count == 1)
        return compare(call, call->args[0], KS_EQUAL, items[0]);

    const struct expr *first = equals_any(call, items, count / 2);
    return junction(call, true, first, equals_any(call, items + count / 2, count - count / 2));
}

const struct expr *sql_lower_in(const struct sql_call *call)
{
    const struct expr *search = sql_search_set(call);

    suspect_strings(call);
    ks_each(operand, &call->sql->args)
        refuse_null(call, *operand,
                    "take it out of the list, and add a test with IS NULL or IS NOT NULL");
    if (search)
        return search;
    if (call->count - 1 > SQL_MAX_HEIGHT)
        return sql_mistake(call->c, call->span,
                           "a longer list has to be all strings or all integers, like the value "
                           "before it; CAST that",
                           "this list has more than %d items", SQL_MAX_HEIGHT);
    return equals_any(call, call->args + 1, call->count - 1);
}

const struct expr *sql_lower_between(const struct sql_call *call)
{
    const struct expr *above = compare(call, call->args[0], KS_GREATER | KS_EQUAL, call->args[1]);
    return junction(call, false, above,
                    compare(call, call->args[0], KS_LESS | KS_EQUAL, call->args[2]));
}

/* The first of the unified results whose condition holds, or else the one after them. */
static const struct expr *choose(const struct sql_call *call, const struct expr **conditions,
                                 const struct expr **results, size_t count)
{
    const struct expr *chosen = results[count];

    if (count > SQL_MAX_HEIGHT)
        return sql_mistake(call->c, call->span, "split it into several transforms",
                           "this chooses among more than %d values", SQL_MAX_HEIGHT);
    while (chosen && count--)
        chosen = sql_is_error(conditions[count])
                     ? conditions[count]
                     : expr_if(call->c, conditions[count], results[count], chosen);
    if (chosen)
        return chosen;
    return sql_mistake(call->c, call->span, "CAST each of them to json",
                       "cannot choose between two arrays, maps or unions");
}

const struct expr *sql_lower_case(const struct sql_call *call)
{
    struct compilation *c = call->c;
    const struct expr *subject = call->function->variant ? call->args[0] : NULL;
    const struct sql *const *parts = call->sql->args.items + (subject != NULL);
    size_t part_count = call->count - (subject != NULL), count = part_count / 2;
    const struct expr **conditions = ks_new_array(&c->arena, const struct expr *, count);
    const struct expr **results = ks_new_array(&c->arena, const struct expr *, count + 1);

    for (size_t i = 0; i < count; i++) {
        if (subject)
            refuse_null(call, parts[2 * i], "write CASE WHEN x IS NULL THEN ...");
        conditions[i] = subject
                            ? compare(call, subject, KS_EQUAL, sql_lower(call->scope, parts[2 * i]))
                            : sql_lower_condition(call->scope, parts[2 * i]);
        results[i] = sql_lower(call->scope, parts[2 * i + 1]);
    }
    results[count] = part_count % 2 ? sql_lower(call->scope, parts[part_count - 1])
                                    : expr_null(c, type_of(TYPE_NULL));
    return sql_unify(c, results, count + 1, call->span) ? choose(call, conditions, results, count)
                                                        : expr_error(c);
}

const struct expr *sql_lower_coalesce(const struct sql_call *call)
{
    struct compilation *c = call->c;
    size_t count = call->count - 1;
    const struct expr **conditions = ks_new_array(&c->arena, const struct expr *, call->count);

    if (!sql_unify(c, call->args, call->count, call->span))
        return expr_error(c);
    for (size_t i = 0; i < count; i++) {
        conditions[i] = negation(call, expr_is_null(c, call->args[i]));
        call->args[i] = expr_present(c, call->args[i]);
    }
    return choose(call, conditions, call->args, count);
}

const struct expr *sql_lower_nullif(const struct sql_call *call)
{
    const struct expr *equal = compare(call, call->args[0], KS_EQUAL, call->args[1]);
    const struct expr *results[] = {expr_null(call->c, call->args[0]->type), call->args[0]};
    return choose(call, &equal, results, 1);
}

/* Nulls are passed over. */
static const struct expr *extreme_of(const struct sql_call *call, const struct expr **values,
                                     size_t count)
{
    if (count == 1)
        return values[0];

    const struct expr *a = extreme_of(call, values, count / 2);
    const struct expr *b = extreme_of(call, values + count / 2, count - count / 2);
    const struct expr *conditions[] = {expr_is_null(call->c, a),
                                       compare(call, b, call->function->variant, a)};
    return choose(call, conditions, (const struct expr *[]){b, b, a}, 2);
}

const struct expr *sql_lower_extreme(const struct sql_call *call)
{
    if (!sql_unify(call->c, call->args, call->count, call->span))
        return expr_error(call->c);
    return extreme_of(call, call->args, call->count);
}
