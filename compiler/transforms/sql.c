/* keep_if, drop_if and sql: the transforms that are written in SQL. */
#include "compiler/transforms/transform.h"

#include "compiler/sql/projection.h"

struct filter {
    const struct sql *condition;
};

static void prepare_filter(struct compilation *c, const struct node *node, void *options)
{
    ((struct filter *)options)->condition = sql_parse(c, node);
}

static struct sql_scope scope_of(const struct rewrite *rewrite)
{
    return (struct sql_scope){rewrite->c, rewrite->record, *rewrite->part};
}

/* Dropping a removal for a field that it lacks would leave its row behind. */
static void filter(const struct rewrite *rewrite, const struct sql *sql, bool keep)
{
    struct compilation *c = rewrite->c;
    struct record *record = rewrite->record;
    struct sql_scope scope = scope_of(rewrite);

    bool is_removal = record->is_removal && rewrite->part == &record->value;
    if (!sql || (is_removal && record->is_tombstone && sql_reads_value_field(sql)))
        return;

    const struct expr *condition = is_removal && !record->is_tombstone
                                       ? sql_removal_condition(c, sql, record, keep)
                                       : sql_lower_condition(&scope, sql);
    if (sql_is_error(condition))
        return;
    record->keep =
        keep ? condition : expr_if(c, condition, expr_boolean(c, false), expr_boolean(c, true));
}

static void keep_if(const struct rewrite *rewrite, const void *options)
{
    filter(rewrite, ((const struct filter *)options)->condition, true);
}

static void drop_if(const struct rewrite *rewrite, const void *options)
{
    filter(rewrite, ((const struct filter *)options)->condition, false);
}

const struct transform_kind keep_if_transform = {
    .name = "keep_if",
    .help = "keeps the records for which a condition is true",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .size = sizeof(struct filter),
    .prepare = prepare_filter,
    .apply = keep_if,
};

const struct transform_kind drop_if_transform = {
    .name = "drop_if",
    .help = "drops the records for which a condition is true",
    .flags = TRANSFORM_ON_TOMBSTONES,
    .size = sizeof(struct filter),
    .prepare = prepare_filter,
    .apply = drop_if,
};

static void prepare_select(struct compilation *c, const struct node *node, void *options)
{
    if (!sql_parse_select(c, node, options))
        *(struct sql_select *)options = (struct sql_select){0};
}

/* `'***' AS ssn` is a mask. */
static void note_masks(const struct rewrite *rewrite, const struct expr *before)
{
    struct compilation *c = rewrite->c;
    if (before->type->kind != TYPE_STRUCT || (*rewrite->part)->kind != EXPR_STRUCT)
        return;
    struct fields fields = expr_members(c, *rewrite->part);
    ks_each(field, &fields) {
        bool is_constant = field->value->kind == EXPR_LITERAL || field->value->kind == EXPR_NULL;
        if (is_constant && type_member_index(before->type, field->name) >= 0)
            ks_push(
                &c->arena, rewrite->concealed,
                {field->name, rewrite->span, expr_field(c, before, field->name), CONCEALED_MASKED});
    }
}

static void apply_select(const struct rewrite *rewrite, const void *options)
{
    const struct sql_select *select = options;
    struct sql_scope scope = scope_of(rewrite);

    filter(rewrite, select->where, true);
    if (!select->columns.count)
        *rewrite->part = expr_error(rewrite->c);
    else if (scope.bare->kind != EXPR_NULL)
        *rewrite->part = sql_project(&scope, select);
    note_masks(rewrite, scope.bare);
    if (select->topic)
        rewrite->record->topic = expr_string(rewrite->c, select->topic);
}

const struct transform_kind sql_transform = {
    .name = "sql",
    .help = "selects, renames and computes fields, and filters records",
    .flags = TRANSFORM_HAS_PART | TRANSFORM_ON_TOMBSTONES,
    .size = sizeof(struct sql_select),
    .prepare = prepare_select,
    .apply = apply_select,
};
