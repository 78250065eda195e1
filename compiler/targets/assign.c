#include "compiler/targets/assign.h"

#include "compiler/expr/cast.h"
#include "compiler/zone/zoning.h"

const struct expr *assign_as(struct compilation *c, const struct column *column,
                             const struct expr *value, const struct type *to)
{
    /* A document stays one, even when it is a bare string; an untyped field is unquoted. */
    if (to->kind == TYPE_STRING && value->type->kind == TYPE_JSON && !value->type->open)
        return expr_retype(c, value, to);

    /* A string is JSON text, unless other versions have put other types in its place. */
    if (to->kind == TYPE_JSON &&
        (column->type->kind == TYPE_JSON || column->type->kind == TYPE_UNION))
        return expr_json(c, value);
    return cast_try(c, value, to, column->span);
}

/* Is it a key, or the column of `newer_by`? */
static bool is_compared(const struct table *table, const struct column *column)
{
    ks_each(entry, &table->writes) {
        const struct write *write = *entry;
        for (size_t i = 0; i < write->cells.count; i++)
            if (write->cells.items[i].column == column &&
                (i < write->key_count || (int)i == write->newer_by))
                return true;
    }
    return false;
}

const struct expr *assign_zoned(struct compilation *c, const struct table *table,
                                const struct column *column, const struct expr *value,
                                bool has_zone)
{
    if (value->type->kind != TYPE_TIMESTAMP)
        return value;
    if (!has_zone)
        return zoning_to_local(c, value, c->time_zone, is_compared(table, column), column->span);

    const struct expr *instant = zoning_to_instant(c, value, c->time_zone, column->span);
    if (instant)
        return instant;
    return zoning_ask(
        c,
        diag_error(c, column->span, DIAG_ZONE_UNSAID,
                   "column \"%s\" of table \"%s\" is %s, but its field is a local time",
                   column->name, table->live ? table->live->name : table->name, column->sql_type));
}
