#include "compiler/plan/evolution.h"

#include <limits.h>
#include <string.h>

#include "compiler/formats/format.h"
#include "compiler/plan/defaults.h"
#include "compiler/plan/lowering.h"

/* A `schema` file comes first, and is what the spec reads records as. A version without a number
 * is one that its subject no longer lists. */
static int recency(const struct spec_part *part, const struct versions *versions,
                   const struct version *version)
{
    return part->schema.value && version == versions->items ? INT_MAX : version->schema->version;
}

void evolution_add_defaults(struct compilation *c, const struct spec_part *part,
                            const struct versions *versions, bool has_changes)
{
    const struct format *format = format_find(part->format.value);
    defaults_judge(versions, has_changes);
    KS_LIST(const struct version *) by_age = {0}; /* newest first, since the first default stays */
    ks_each(version, versions) {
        if (!format->add_defaults)
            continue;
        const struct version **at = ks_push(&c->arena, &by_age, version);
        for (; at > by_age.items &&
               recency(part, versions, at[-1]) <= recency(part, versions, version);
             at--)
            at[0] = at[-1];
        *at = version;
    }
    for (size_t later = 0; later < by_age.count; later++)
        for (size_t older = later + 1; older < by_age.count; older++)
            format->add_defaults(c, by_age.items[older]->type, by_age.items[later]->type);
}

bool evolution_is_default(const struct expr *value)
{
    value = expr_unguarded(value);
    while (!value->slot && value->args.count)
        value = expr_unguarded(value->args.items[0]);
    for (const struct slot *slot = value->slot; slot; slot = slot_container(slot))
        if (slot->name && slot->index >= 0 &&
            slot->parent->type->members->items[slot->index].is_default)
            return true;
    return false;
}

/* Not the update that only marks a row as deleted. */
static bool replaces(const struct write *write)
{
    return (write->op == KS_UPSERT || write->op == KS_UPDATE) && write->version &&
           write->op == (enum ks_op)write->route->spec->mode.value;
}

static bool is_same_record(const struct version *a, const struct version *b)
{
    const char *first = a->type->name, *second = b->type->name;
    return first && second ? strcmp(first, second) == 0 : first == second;
}

/* Other record types and other routes fill their own parts of a row. */
static bool are_versions_of_one_row(const struct write *a, const struct write *b)
{
    return a->version != b->version && a->route == b->route &&
           is_same_record(a->version, b->version);
}

/* Versions without numbers are in the order that records brought them. */
bool evolution_is_older(const struct version *a, const struct version *b)
{
    int first = a->schema->version, second = b->schema->version;
    return first && second && first != second ? first < second : a < b;
}

static bool is_version_of(const struct stream *stream, const struct version *version)
{
    ks_each(own, &stream->values)
        if (own == version)
            return true;
    return false;
}

bool evolution_are_kin(const struct plan *plan, const struct write *a, const struct write *b)
{
    ks_each(stream, &plan->streams)
        if (is_version_of(*stream, a->version))
            return is_version_of(*stream, b->version) && are_versions_of_one_row(a, b);
    return false;
}

static void mark_columns(const struct write *write, bool *marks)
{
    ks_each(cell, &write->cells)
        marks[cell->column->index] = true;
}

const struct version *evolution_neighbour(const struct versions *versions,
                                          const struct version *version, bool newer)
{
    const struct version *found = NULL;
    ks_each(other, versions)
        if (other != version && is_same_record(other, version) &&
            evolution_is_older(version, other) == newer &&
            (!found || evolution_is_older(other, found) == newer))
            found = other;
    return found;
}

/* The columns that other versions of its row fill, and that its own does on no path. */
static bool *lacking_columns(struct compilation *c, const struct plan *plan,
                             const struct table *table, const struct write *write)
{
    bool *own = ks_new_array(&c->arena, bool, table->columns.count);
    bool *others = ks_new_array(&c->arena, bool, table->columns.count);
    ks_each(other, &table->writes) {
        if (!replaces(*other))
            continue;
        if ((*other)->version == write->version && (*other)->route == write->route)
            mark_columns(*other, own);
        else if (evolution_are_kin(plan, write, *other))
            mark_columns(*other, others);
    }
    for (size_t i = 0; i < table->columns.count; i++)
        others[i] &= !own[i];
    return others;
}

static void report_not_null(struct compilation *c, const struct plan *plan,
                            const struct write *write, const struct column *column)
{
    c->at_version = write->version->label;
    diag_help(c,
              diag_error(c, spec_span(plan->spec, "source.value"), DIAG_COLUMN_STALE,
                         "column \"%s\" is NOT NULL, so a record without the field would leave "
                         "another record's value in it",
                         column->name),
              "drop its NOT NULL, or leave the field out: `- replace_field: {exclude: [%s]}`",
              column->field);
    c->at_version = NULL;
}

void evolution_clear_columns(struct compilation *c, const struct plan *plan, struct table *table)
{
    /* All before any, since a cell that is added would count as filled. */
    bool **lacking = ks_new_array(&c->arena, bool *, table->writes.count);
    for (size_t i = 0; i < table->writes.count; i++)
        if (replaces(table->writes.items[i]))
            lacking[i] = lacking_columns(c, plan, table, table->writes.items[i]);

    for (size_t i = 0; i < table->writes.count; i++) {
        struct write *write = table->writes.items[i];
        ks_each(each, &table->columns) {
            struct column *column = *each;
            if (!lacking[i] || !lacking[i][column->index])
                continue;

            /* Without a default, `evolve` drops the NOT NULL, or the table's check reports it. */
            const struct ks_live_column *live = column->live;
            if (live && live->not_null && (live->has_default || !table->inserts))
                report_not_null(c, plan, write, column);
            ks_push(&c->arena, &write->cells,
                    {.column = column, .value = expr_null(c, type_of(TYPE_NULL))});
        }
    }
}
