/* Reads what the server says about rows that it would not take: which row, which column, and
 * whether the record is at fault or the table. */
#include <stdlib.h>

#include "runtime/sql/partial.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/results.h"
#include "runtime/targets/postgres/step.h"

/* The outermost line of the context, as "COPY orders, line 7" or "unnamed portal parameter $2".
 * Its words may be translated. */
static const char *context_of(const PGresult *failure)
{
    const char *context = ks_pg_field(failure, PG_DIAG_CONTEXT);
    const char *line = strrchr(context, '\n');
    return line ? line + 1 : context;
}

const struct ks_pg_row *ks_pg_suspect(const struct ks_pg_link *link)
{
    if (link->failed.statement)
        return link->failed.row;
    const struct ks_pg_step *step = link->failed.step;
    const char *table = step->shape->rows.live->name;
    const char *after = strstr(context_of(link->result), table);
    if (!after)
        return NULL;
    after += strlen(table);
    size_t line = strtoul(after + strcspn(after, "0123456789"), NULL, 10);
    return line >= 1 && line <= step->count ? step->rows[line - 1] : NULL;
}

bool ks_pg_suspect_is_certain(struct ks_pg_link *link)
{
    const struct ks_live_table *live = link->failed.step->shape->rows.live;
    if (link->failed.statement || ks_pg_traits(live)->row_triggers ||
        !(ks_pg_state_is(link->result, "23514") || ks_pg_state_is(link->result, "23502")))
        return false;
    const char *start = ks_format(&link->arena, "COPY %s, line ", live->name);
    const char *context = context_of(link->result);
    return strncmp(context, start, strlen(start)) == 0 &&
           strstr(context, live->name) == context + strlen("COPY ");
}

/* The column whose value could not be read as its type, or NULL. */
static const char *unreadable_column(const struct ks_pg_link *link)
{
    const struct ks_pg_statement *statement = link->failed.statement;
    const char *mark = strchr(context_of(link->result), '$');
    size_t number = mark && statement ? strtoul(mark + 1, NULL, 10) : 0;
    if (number < 1 || number > statement->cells.count)
        return NULL;
    return link->failed.step->shape->columns[statement->cells.items[number - 1]]->name;
}

/* The one column of the domain that refused a value, or NULL. */
static const char *domain_column(const struct ks_pg_link *link)
{
    const struct ks_pg_shape *shape = link->failed.step->shape;
    const char *domain = ks_pg_field(link->result, PG_DIAG_DATATYPE_NAME), *found = NULL;
    for (int cell = 0; cell < shape->rows.write->column_count; cell++) {
        if (strcmp(shape->columns[cell]->type, domain) != 0)
            continue;
        if (found)
            return NULL;
        found = shape->columns[cell]->name;
    }
    return found;
}

/* By a record's own value, or by an expression over those. */
static bool is_filled(const struct ks_pg_rows *rows, const char *name)
{
    const struct ks_live_column *column = ks_live_column(rows->live, name);
    return ks_pg_cell_of(rows->write, name) >= 0 || (column && column->generated);
}

/* Would the next record meet the same fate, through no fault of its own? */
static bool table_is_at_fault(const struct ks_pg_link *link)
{
    const PGresult *failure = link->result;
    const char *column = ks_pg_field(failure, PG_DIAG_COLUMN_NAME);
    if (ks_pg_state_is(failure, "23502")) /* NOT NULL, on a column that nothing fills */
        return *column && link->failed.step->shape->rows.write->op != KS_DELETE &&
               !is_filled(&link->failed.step->shape->rows, column);
    if (ks_pg_state_is(failure, "23514")) /* a CHECK has a name; a missing partition has none */
        return *ks_pg_field(failure, PG_DIAG_TABLE_NAME) &&
               !*ks_pg_field(failure, PG_DIAG_CONSTRAINT_NAME);
    if (ks_pg_state_is(failure, "42601") || ks_pg_state_is(failure, "XX000"))
        return !unreadable_column(link);
    return ks_pg_state_is(failure, "21000");
}

static const char *missing_row(struct ks_pg_link *link, const struct ks_pg_shape *shape)
{
    const bool *left_out = shape->rows.unchanged ? shape->rows.unchanged : shape->rows.guarded;
    int cell = 0;
    while (!left_out[cell])
        cell++;
    return ks_format(&link->arena, KS_MISSING_ROW_REFUSAL, shape->columns[cell]->name,
                     shape->rows.live->name);
}

static const char *overwritten_value(struct ks_pg_link *link, const struct ks_pg_shape *shape)
{
    int64_t cell = ks_pg_next_number(&(struct ks_pg_fields){.result = link->result});
    return ks_format(&link->arena, KS_GUARD_REFUSAL, shape->columns[cell]->name,
                     shape->rows.live->name);
}

const char *ks_pg_refusal(struct ks_pg_link *link)
{
    const struct ks_pg_shape *shape = link->failed.step->shape;
    if (!link->result)
        return ks_format(&link->arena,
                         "as a statement's parameters, its row takes more than %d MiB",
                         KS_MAX_WRITTEN_MIB);
    if (PQresultStatus(link->result) != PGRES_FATAL_ERROR)
        return link->failed.statement->finds == KS_PG_MISSING ? missing_row(link, shape)
                                                              : overwritten_value(link, shape);
    if (table_is_at_fault(link)) {
        link->status = KS_FAULT;
        return NULL;
    }
    const char *why = ks_pg_explanation(&link->arena, link->result, link->discreet);
    const char *column = unreadable_column(link);
    column = column ? column : domain_column(link);
    return column ? ks_format(&link->arena, "column \"%s\": %s", column, why) : why;
}
