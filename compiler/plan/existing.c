#include "compiler/plan/existing.h"

#include <string.h>
#include <strings.h>

#include "compiler/plan/lowering.h"
#include "compiler/sql/sql.h"
#include "runtime/catalogue/obstacle.h"

struct checker {
    struct compilation *c;
    const struct spec_sink *sink;
    const struct table *table;
    const struct ks_table *described;
    struct span span;
    bool evolve;
};

static bool is_extracted(const struct table *table)
{
    ks_each(write, &table->writes)
        if ((*write)->route->spec->extract)
            return true;
    return false;
}

/* `replace_field` reaches only the value's fields. */
static const char *way_to_omit(const struct checker *k, const struct column *column)
{
    const char *field = column->field, *payload = k->sink->payload.value;
    if (payload && strcmp(field, payload) == 0)
        return "remove `payload`";
    if (k->sink->coordinates.value && strncmp(field, "connect_", strlen("connect_")) == 0)
        return "remove `coordinates`";
    if (column->from_key)
        return "list the key's other fields in `keys`";
    if (is_extracted(k->table))
        return "take it out of `extract`";
    const char *quote = strpbrk(field, "[]{},:#&*!|>%@`") ? "'" : "";
    return ks_format(&k->c->arena, "leave the field out: `- replace_field: {exclude: [%s%s%s]}`",
                     quote, field, quote);
}

static void check_planned(const struct checker *k, const struct column *column)
{
    const struct ks_live_table *live = k->table->live;
    if (column->live && column->live->generated)
        diag_help(k->c,
                  diag_error(k->c, k->span, DIAG_COLUMN_GENERATED,
                             "column \"%s\" of table \"%s\" is generated, so it cannot be written",
                             column->name, live->name),
                  "%s", way_to_omit(k, column));
    if (column->live)
        return;

    const struct ks_live_column *lookalike = ks_column_twin(k->described, live, column->name);
    if (k->evolve && !lookalike)
        return;
    struct diagnostic *error =
        diag_error(k->c, k->span, DIAG_COLUMN_MISSING, "table \"%s\" has no column \"%s\"",
                   live->name, column->name);
    if (ks_live_quirk(live, "view", NULL) && !lookalike)
        diag_help(k->c, error, "add it to the view, or %s", way_to_omit(k, column));
    else if (column->former_name)
        diag_help(k->c, error, "set `evolve: true`, or rename column \"%s\" to it",
                  column->former_name);
    else if (lookalike)
        diag_help(k->c, error,
                  "it has \"%s\": set `identifiers`, or rename the field with `replace_field`",
                  lookalike->name);
    else
        diag_help(k->c, error, "set `evolve: true`, add the column, or %s", way_to_omit(k, column));
}

static void check_live(const struct checker *k, const struct ks_live_column *live)
{
    const struct column *column = ks_map_find(&k->table->column_names, live->name);
    ks_each(planned, &k->table->columns)
        if ((*planned)->former_name && strcmp((*planned)->former_name, live->name) == 0)
            column = *planned;
    if (!ks_column_required(live) || (column && column->flags & KS_COLUMN_ALWAYS))
        return;
    if (column && k->evolve && ks_column_loosens(&k->described->columns[column->index], live))
        return;
    ks_each(planned, &k->table->columns) /* check_planned has explained a lookalike */
        if (!(*planned)->live && strcasecmp((*planned)->name, live->name) == 0)
            return;
    const char *field = sql_spell_name(k->c, column ? column->field : live->name);
    const char *value = column ? ks_format(&k->c->arena, "COALESCE(%s, ...)", field) : "...";
    diag_help(k->c,
              diag_error(k->c, k->span, DIAG_COLUMN_UNFILLED,
                         "column \"%s\" of table \"%s\" is NOT NULL without a default, and %s",
                         live->name, k->table->live->name,
                         column ? "some versions do not fill it" : "no record fills it"),
              "give it a default, drop its NOT NULL%s, or fill it: `- sql: SELECT *, %s AS %s`",
              column ? " (`evolve: true` does)" : "", value, field);
}

void existing_check(struct compilation *c, const struct plan *plan, const struct table *table)
{
    struct checker k = {.c = c,
                        .sink = &plan->spec->sink,
                        .table = table,
                        .described = plan_describe(c, table),
                        .span = spec_span(plan->spec, "sink.table"),
                        .evolve = plan->spec->sink.evolve.value &&
                                  !ks_live_quirk(table->live, "view", NULL)};
    ks_each(column, &table->columns)
        check_planned(&k, *column);
    if (table->inserts)
        ks_each(live, &table->live->columns)
            check_live(&k, live);
}

static void report_obstacle(struct compilation *c, const struct plan *plan,
                            const struct write *write, struct ks_obstacle obstacle)
{
    static const struct {
        enum diag_code code;
        const char *option;
    } kinds[] = {
        [KS_PARTIAL_KEY] = {DIAG_PARTIAL_KEY, "keys"},
        [KS_NOTHING_CLASHES] = {DIAG_NOTHING_IGNORED, "mode"},
        [KS_ROW_SECURITY] = {DIAG_ROW_SECURITY, "table"},
        [KS_RULE] = {DIAG_RULE, "table"},
        [KS_VIEW] = {DIAG_VIEW, "table"},
        [KS_DISTRIBUTION] = {DIAG_INDEXING, "keys"},
    };
    struct span span = spec_route_span(plan->spec, write->route->spec, kinds[obstacle.kind].option);
    diag_error(c, span, kinds[obstacle.kind].code, "%s", obstacle.why)->help = obstacle.help;
}

void existing_check_writes(struct compilation *c, const struct plan *plan,
                           const struct table *table)
{
    /* A table that kspec creates has no quirks, and no unique key but that of its writes. A plan
     * that is shipped may yet meet one that exists, and its program looks when it starts. */
    const struct ks_live_table created = {.name = table->name};
    const struct ks_live_table *live = table->live;
    if (!live && plan->spec->sink.create.value && plan->names_topics)
        live = &created;
    if (!live || diag_error_count(c))
        return;
    ks_each(write, &table->writes) {
        struct ks_obstacle obstacle =
            ks_find_obstacle(&c->arena, plan_describe_write(c, *write), live);
        if (obstacle.kind) {
            report_obstacle(c, plan, *write, obstacle);
            return;
        }
    }
}
