/* Conditions on a removal. A tombstone has no fields. A change event's envelope can be trusted, but
 * not its row: unless the source logs whole rows, all but the primary key are nulls or zeros. */
#include "compiler/sql/function.h"
#include "runtime/base/map.h"

struct judge {
    struct compilation *c;
    const struct record *record;
    bool lenient;
};

static bool is_doubtful(const struct judge *j, const struct expr *value, struct ks_map *seen)
{
    if (!value || ks_map_get(seen, (const void *)&value, sizeof(void *)))
        return false;
    ks_map_put(seen, &j->c->arena, (const void *)&value, sizeof(void *), value);

    if (value->kind == EXPR_KEY_SLOT)
        return j->record->is_truncate;
    for (const struct slot *slot = value->slot; slot; slot = slot->parent)
        if (slot == j->record->doubtful)
            return true;
    ks_each(argument, &value->args)
        if (is_doubtful(j, *argument, seen))
            return true;
    return is_doubtful(j, value->presence, seen);
}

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
    if (is_constant ? sql_reads_value_field(sql) : is_doubtful(j, value, &(struct ks_map){0}))
        return expr_boolean(c, j->lenient);
    if (is_constant)
        return expr_boolean(c, value->kind == EXPR_LITERAL && expr_is_true(value) == truth);
    return truth ? value : expr_call(c, sql->span, type_of(TYPE_BOOLEAN), "ks_not", value);
}

const struct expr *sql_removal_condition(struct compilation *c, const struct sql *sql,
                                         const struct record *record, bool lenient)
{
    return is(&(struct judge){c, record, lenient}, sql, true);
}
