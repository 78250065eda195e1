/* Reads what the server says about rows that it would not take: which row, which column, and
 * whether the record is at fault or the table. */
#include <stdlib.h>

#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/dml.h"
#include "runtime/targets/postgres/errors.h"

/* The outermost line of the context, as "COPY orders, line 7" or "unnamed portal parameter $2".
 * Its words may be translated. */
static const char *context_of(const PGresult *failure)
{
    const char *context = ks_pg_field(failure, PG_DIAG_CONTEXT);
    const char *line = strrchr(context, '\n');
    return line ? line + 1 : context;
}

static const struct ks_sql_row *suspect(const struct ks_sql_link *link)
{
    if (link->failed.statement)
        return link->failed.row;
    const struct ks_sql_step *step = link->failed.step;
    const char *table = step->kind->live->name;
    const char *after = strstr(context_of(link->result), table);
    if (!after)
        return NULL;
    after += strlen(table);
    size_t line = strtoul(after + strcspn(after, "0123456789"), NULL, 10);
    return line >= 1 && line <= step->count ? step->rows[line - 1] : NULL;
}

/* Is that row certain to fail alone as well? So it is when a COPY names its line for a CHECK or a
 * NOT NULL, which look at nothing but the row. */
static bool suspect_is_certain(const struct ks_sql_link *link, struct ks_arena *arena)
{
    const struct ks_live_table *live = link->failed.step->kind->live;
    if (link->failed.statement || ks_sql_traits(live)->row_triggers ||
        !(ks_pg_state_is(link->result, "23514") || ks_pg_state_is(link->result, "23502")))
        return false;
    const char *start = ks_format(arena, "COPY %s, line ", live->name);
    const char *context = context_of(link->result);
    return strncmp(context, start, strlen(start)) == 0 &&
           strstr(context, live->name) == context + strlen("COPY ");
}

/* The column whose value could not be read as its type, or NULL. */
static const char *unreadable_column(const struct ks_sql_link *link)
{
    const struct ks_pg_statement *statement = link->failed.statement;
    const char *mark = strchr(context_of(link->result), '$');
    size_t number = mark && statement ? strtoul(mark + 1, NULL, 10) : 0;
    if (number < 1 || number > statement->cells.count)
        return NULL;
    return link->failed.step->kind->columns[statement->cells.items[number - 1]]->name;
}

/* The one column of the domain that refused a value, or NULL. */
static const char *domain_column(const struct ks_sql_link *link)
{
    const struct ks_sql_kind *kind = link->failed.step->kind;
    const char *domain = ks_pg_field(link->result, PG_DIAG_DATATYPE_NAME), *found = NULL;
    for (int cell = 0; cell < kind->write->column_count; cell++) {
        if (strcmp(kind->columns[cell]->type, domain) != 0)
            continue;
        if (found)
            return NULL;
        found = kind->columns[cell]->name;
    }
    return found;
}

/* By a record's own value, or by an expression over those. Another partial record may fill it, and
 * a view may call it otherwise. */
static bool is_filled(const struct ks_sql_kind *kind, const char *name)
{
    const struct ks_live_column *column = ks_live_column(kind->live, name);
    return ks_cell_named(kind->write, name) >= 0 || (column && column->generated) ||
           kind->write->partial == KS_NARROWED || ks_pg_table(kind->live)->is_view;
}

/* Would the next record meet the same fate, through no fault of its own? */
static bool table_is_at_fault(const struct ks_sql_link *link)
{
    const PGresult *failure = link->result;
    const char *column = ks_pg_field(failure, PG_DIAG_COLUMN_NAME);
    if (ks_pg_state_is(failure, "23502")) /* NOT NULL, on a column that nothing fills */
        return *column && link->failed.step->kind->write->op != KS_DELETE &&
               !is_filled(link->failed.step->kind, column);
    if (ks_pg_state_is(failure, "23514")) /* a CHECK has a name; a missing partition has none */
        return *ks_pg_field(failure, PG_DIAG_TABLE_NAME) &&
               !*ks_pg_field(failure, PG_DIAG_CONSTRAINT_NAME);
    if (ks_pg_state_is(failure, "42601") || ks_pg_state_is(failure, "XX000"))
        return !unreadable_column(link);
    return ks_pg_state_is(failure, "21000");
}

static const char *why_refused(struct ks_sink *sink)
{
    const struct ks_sql_link *link = sink->link;
    const struct ks_sql_kind *kind = link->failed.step->kind;
    struct ks_arena *arena = &sink->arena;
    if (!link->result)
        return ks_format(arena, "as a statement's parameters, its row takes more than %d MiB",
                         KS_MAX_WRITTEN_MIB);
    if (PQresultStatus(link->result) != PGRES_FATAL_ERROR)
        return link->failed.statement->finds == KS_PG_MISSING
                   ? ks_sql_missing_row(arena, kind)
                   : ks_sql_guard_refusal(arena, kind,
                                          (int)strtol(PQgetvalue(link->result, 0, 0), NULL, 10));
    if (table_is_at_fault(link))
        return NULL;
    const char *why = ks_pg_explanation(arena, link->result, sink->discreet);
    const char *column = unreadable_column(link);
    column = column ? column : domain_column(link);
    return column ? ks_format(arena, "column \"%s\": %s", column, why) : why;
}

/* Does a CHECK see each row as it is sent, whatever the table holds by then? */
static bool checks_see_only_the_row(const struct ks_sql_kind *kind)
{
    const struct ks_pg_table *table = ks_pg_table(kind->live);
    return !ks_pg_joins(kind) && !table->traits.row_triggers && !table->rewritten &&
           !table->traits.checks_read;
}

struct ks_sql_refusal ks_pg_blame(struct ks_sink *sink)
{
    const struct ks_sql_link *link = sink->link;
    struct ks_sql_refusal refusal = {.why = why_refused(sink),
                                     .row = suspect(link),
                                     .is_certain = suspect_is_certain(link, &sink->arena),
                                     .is_duplicate = ks_pg_state_is(link->result, "23505"),
                                     .by_foreign_key = ks_pg_state_is(link->result, "23503")};
    if (ks_pg_state_is(link->result, "23514") && checks_see_only_the_row(link->failed.step->kind))
        refusal.check = ks_strdup(&sink->arena, ks_pg_field(link->result, PG_DIAG_CONSTRAINT_NAME));
    return refusal;
}

/* It can ask only if the rows bring every column that the check reads, in binary. */
bool ks_pg_precheck(struct ks_sink *sink, const char *check, const struct ks_sql_step *rows)
{
    struct ks_arena *arena = &sink->arena;
    const struct ks_sql_kind *kind = rows->kind;
    ks_pg_query(sink,
                "SELECT pg_get_expr(conbin, conrelid), attname FROM pg_constraint JOIN pg_attribute"
                " ON attrelid = conrelid AND attnum = ANY (conkey) WHERE conrelid = %" PRId64
                " AND conname = %s",
                ks_pg_table(kind->live)->oid, ks_pg_literal(arena, check));
    const char *expression = NULL;
    struct ks_strings columns = {0};
    KS_LIST(int) cells = {0};
    while (ks_sql_fetch(sink)) {
        expression = ks_sql_next_text(sink, arena);
        const char *name = ks_sql_next_text(sink, arena);
        int cell = ks_cell_named(kind->write, name);
        if (cell < 0 || ks_sql_cell_varies(kind->write, cell) ||
            ks_pg_travels_as_text(ks_cell_column(kind->write, cell)->wire))
            return false;
        ks_push(arena, &cells, cell);
        ks_push(arena, &columns,
                ks_format(arena, "unnest($%zu::%s[]) AS %s", cells.count,
                          ks_pg_column(kind, cell)->bare, ks_sql_name(arena, name)));
    }
    if (!cells.count)
        return false;

    struct ks_pg_argument arguments[cells.count];
    ks_pg_gather(arguments, cells.items, (int)cells.count, rows->rows, rows->count);
    const char *sql =
        ks_format(arena,
                  "SELECT kspec_row FROM (SELECT generate_series(0, %zu) AS kspec_row, %s) AS u"
                  " WHERE NOT (%s) ORDER BY 1",
                  rows->count - 1, ks_join(arena, &columns, ", "), expression);
    ks_pg_send_arguments(sink, (struct ks_pg_command){.sql = sql}, arguments, (int)cells.count,
                         false);
    ks_pg_wait(sink);
    return true;
}
