#include "compiler/sql/items.h"

#include "compiler/expr/loop.h"
#include "compiler/sql/function.h"

struct sqls sql_parse_levels(struct compilation *c, const struct node *scalar)
{
    struct sqls levels = {0};
    const struct sql *whole = sql_parse(c, scalar);
    if (!whole)
        return levels;

    struct sql *level = ks_copy(&c->arena, whole, sizeof *whole);
    level->steps = (__typeof__(level->steps)){0};
    ks_push(&c->arena, &levels, level);
    ks_each(step, &whole->steps) {
        if (step->name || step->index) {
            ks_push(&c->arena, &level->steps, *step);
        } else if (step < whole->steps.items + whole->steps.count - 1) { /* a last one is implied */
            level = ks_new(&c->arena, struct sql);
            *level = (struct sql){.kind = SQL_PATH, .span = whole->span, .root = SQL_ITEM};
            ks_push(&c->arena, &levels, level);
        }
    }
    if (levels.count <= KS_MAX_LOOPS)
        return levels;
    diag_help(c,
              diag_error(c, whole->span, DIAG_NO_ITEMS, "`for_each` goes at most %d arrays deep",
                         KS_MAX_LOOPS),
              "stop at an outer array, and keep the inner ones as JSON in a column");
    return (struct sqls){0};
}

bool sql_is_whole_value(const struct sql *sql)
{
    return sql->kind == SQL_PATH && sql->root == SQL_VALUE && !sql->steps.count;
}

static bool reads_item(const struct sql *sql)
{
    bool reads = sql->kind == SQL_PATH && sql->root >= SQL_ITEM;
    ks_each(step, &sql->steps)
        reads |= step->index && reads_item(step->index);
    ks_each(argument, &sql->args)
        reads |= reads_item(*argument);
    return reads;
}

const struct sql *sql_split_condition(struct compilation *c, const struct sql *condition,
                                      struct sqls *of_item)
{
    if (!condition || !reads_item(condition))
        return condition;
    if (condition->function != sql_operator("AND")) {
        ks_push(&c->arena, of_item, condition);
        return NULL;
    }
    struct sql *rest = ks_copy(&c->arena, condition, sizeof *condition);
    rest->args = (__typeof__(rest->args)){0};
    ks_each(term, &condition->args) {
        const struct sql *left = sql_split_condition(c, *term, of_item);
        if (left)
            ks_push(&c->arena, &rest->args, left);
    }
    return rest->args.count > 1 ? rest : rest->args.count ? rest->args.items[0] : NULL;
}

const struct expr *sql_lower_item(const struct sql_scope *scope, const struct sql *path)
{
    struct compilation *c = scope->c;
    const struct loop *loop = scope->record->loop;
    while (loop && path->level && loop->level != path->level)
        loop = loop->outer;
    if (loop)
        return path->root == SQL_ITEM ? loop->item : loop->index;

    if (scope->record->loop)
        diag_help(
            c,
            diag_error(c, path->span, DIAG_NO_LOOP, "`for_each` has no level %d here", path->level),
            "levels count from the outermost, which is $%s1", path->variable);
    else
        diag_help(c,
                  diag_error(c, path->span, DIAG_NO_LOOP,
                             "there is no $%s in a route without `for_each`", path->variable),
                  "add `for_each`; transforms apply to all routes, so use it in that route's "
                  "`extract` or `when`");
    return expr_error(c);
}
