/* Conditions on a removal. A tombstone has no fields. A change event's envelope can be trusted, and
 * so can its primary key. The stored row may have had anything in the other fields. */
#include "compiler/expr/unreliable.h"
#include "compiler/sql/function.h"

struct judge {
    struct compilation *c;
    const struct record *record;
    bool lenient;
};

/* True when the condition is `truth`: a null one is neither. */
static const struct expr *is(const struct judge *j, const struct sql *sql, bool truth)
{
    struct compilation *c = j->c;
    if (sql->function == sql_operator("NOT"))
        return is(j, sql->args.items[0], !truth);
    if (sql->function == sql_operator("AND") || sql->function == sql_operator("OR")) {
        const struct expr *a = is(j, sql->args.items[0], truth);
        const struct expr *b = is(j, sql->args.items[1], truth);
        bool needs_both = truth == (sql->function == sql_operator("AND"));
        const struct expr *decided = expr_boolean(c, !needs_both);
        return needs_both ? expr_if(c, a, b, decided) : expr_if(c, a, decided, b);
    }

    /* A field that this version lacks may have been there when the row was written. */
    const struct expr *value = sql_condition(c, sql, j->record);
    bool is_constant = value->kind == EXPR_NULL || value->kind == EXPR_LITERAL;
    if (is_constant ? sql_reads_value_field(sql) : expr_is_unreliable(c, j->record, value))
        return expr_boolean(c, j->lenient);
    if (is_constant)
        return expr_boolean(c, value->kind == EXPR_LITERAL && expr_is_true(value) == truth);
    const struct expr *known =
        truth ? value : expr_call(c, sql->span, type_of(TYPE_BOOLEAN), "ks_not", value);
    if (!j->record->is_flagged)
        return known;
    return expr_if(c, expr_is_null(c, value), expr_boolean(c, j->lenient), known);
}

const struct expr *sql_removal_condition(struct compilation *c, const struct sql *sql,
                                         const struct record *record, bool lenient)
{
    return is(&(struct judge){c, record, lenient}, sql, true);
}
