#include "compiler/driver/references.h"

#include <string.h>

#include "compiler/transforms/debezium.h"

/* NULL if the spec does not write it. */
static const struct table *parent_of(const struct plan *plan, const struct ks_foreign_key *key)
{
    ks_each(table, &plan->tables)
        if ((*table)->live && (*table)->live->id && !strcmp((*table)->live->id, key->parent_id))
            return *table;
    return NULL;
}

/* By keys that cannot be deferred. */
static bool leads_to(struct job *job, const struct table *from, const struct table *to,
                     struct ks_map *seen)
{
    if (!from || ks_map_find(seen, from->live->id))
        return false;
    ks_map_set(seen, &job->c.arena, from->live->id, from);
    if (from->live == to->live)
        return true;
    ks_each(key, &from->live->foreign_keys)
        if (!key->deferrable && leads_to(job, parent_of(&job->plan, key), to, seen))
            return true;
    return false;
}

/* Do the events tell their place in a log by these two? Schemaless JSON may, for all that anyone
 * can tell. */
static bool source_has(const struct type *value, const char *first, const char *second)
{
    if (value->kind != TYPE_STRUCT || value->open)
        return true;
    int index = debezium_is_envelope(value) ? type_member_index(value, "source") : -1;
    const struct type *source = index < 0 ? NULL : value->members->items[index].type;
    return source && source->kind == TYPE_STRUCT && type_member_index(source, first) >= 0 &&
           type_member_index(source, second) >= 0;
}

static bool finds_rows_by_values(const struct table *table)
{
    ks_each(write, &table->writes)
        if ((*write)->one_of_equals)
            return true;
    return false;
}

static struct diagnostic *warn(struct job *job, const struct table *table,
                               const struct ks_foreign_key *key, const char *why)
{
    return diag_warning(&job->c, spec_span(job->plan.spec, "sink.table"), DIAG_EARLY_ROWS,
                        "foreign key \"%s\" of table \"%s\" %s", key->name, table->live->name, why);
}

static void check_key(struct job *job, const struct table *table, const struct ks_foreign_key *key)
{
    struct compilation *c = &job->c;
    const struct table *parent = parent_of(&job->plan, key);
    const struct versions *values = &table->stream->values;
    const struct type *value = values->count ? values->items[values->count - 1].type : NULL;
    bool is_from_wal = !value || source_has(value, "sequence", "lsn");
    if (!parent)
        diag_help(c, warn(job, table, key, "refers to a table that this spec does not write"),
                  "a row that comes before its parent is then a bad record: add the topic of "
                  "table \"%s\", or drop the key",
                  key->parent_table);
    else if (job->plan.spec->sink.delivery.value != DELIVERY_EXACTLY_ONCE)
        warn(job, table, key, "may refuse a row that is only early")->help =
            "such a row can wait only if offsets are stored with the rows: remove `delivery`";
    else if (!is_from_wal && !source_has(value, "file", "pos"))
        warn(job, table, key, "needs the source's order, which these records do not tell")->help =
            "send whole events from PostgreSQL, MySQL or MariaDB, or drop the key";
    else if ((key->acts_on_delete || key->acts_on_update) && is_from_wal &&
             finds_rows_by_values(table))
        warn(job, table, key, "changes rows without a key before their own events can find them")
            ->help = "make it DEFERRABLE INITIALLY DEFERRED, without an action, or drop it: "
                     "PostgreSQL's events bring the cascade";
    else if (parent->live != table->live && !key->deferrable &&
             leads_to(job, parent, table, &(struct ks_map){0}))
        warn(job, table, key, "is part of a circle, so a snapshot's rows may fit in no order")
            ->help = "make one key of the circle DEFERRABLE INITIALLY DEFERRED, or drop it";
}

void references_check(struct job *job)
{
    if (!spec_has_changes(job->plan.spec))
        return;
    ks_each(table, &job->plan.tables)
        if ((*table)->live)
            ks_each(key, &(*table)->live->foreign_keys)
                check_key(job, *table, key);
}
