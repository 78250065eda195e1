#include "runtime/targets/postgres/method.h"

#include <string.h>

#include "runtime/catalogue/obstacle.h"
#include "runtime/targets/postgres/liberties.h"
#include "runtime/targets/postgres/sql.h"
#include "runtime/targets/postgres/types.h"

int ks_pg_cell_of(const struct ks_write *write, const char *name)
{
    for (int cell = 0; cell < write->column_count; cell++)
        if (strcmp(ks_pg_column(write, cell)->name, name) == 0)
            return cell;
    return -1;
}

int ks_pg_keys_among(const struct ks_write *write, const struct ks_strings *names)
{
    int count = 0;
    ks_each(name, names) {
        int cell = ks_pg_cell_of(write, *name);
        count += cell >= 0 && cell < write->key_count;
    }
    return count;
}

static bool keys_are_planned_primary_key(const struct ks_write *write)
{
    const struct ks_table *table = write->table;
    for (int i = 0; i < table->column_count; i++) {
        int cell = ks_pg_cell_of(write, table->columns[i].name);
        bool primary = table->columns[i].flags & KS_COLUMN_KEY;
        if (primary != (cell >= 0 && cell < write->key_count))
            return false;
    }
    return true;
}

static bool keys_are_unique(const struct ks_write *write, const struct ks_live_table *live)
{
    return live ? ks_keys_are_unique(write, live) : keys_are_planned_primary_key(write);
}

static bool can_copy(const struct ks_write *write, const struct ks_live_table *live)
{
    for (int cell = 0; cell < write->column_count; cell++)
        if (ks_pg_column(write, cell)->wire & KS_PG_BY_TEXT)
            return false;
    return !live || !live->detail || !ks_pg_traits(live)->rewritten;
}

enum ks_pg_method ks_pg_method(const struct ks_write *write, const struct ks_live_table *live)
{
    switch (write->op) {
    case KS_INSERT:
        return can_copy(write, live) ? KS_PG_COPY : KS_PG_INSERT;
    case KS_INSERT_IGNORE:
        return !write->key_count || keys_are_unique(write, live) ? KS_PG_INSERT_NEW
                                                                 : KS_PG_INSERT_ABSENT;
    case KS_UPSERT:
        return keys_are_unique(write, live) ? KS_PG_UPSERT : KS_PG_UPDATE_OR_INSERT;
    case KS_UPDATE:
        return KS_PG_UPDATE;
    case KS_DELETE:
        return KS_PG_DELETE;
    default:
        return KS_PG_TRUNCATE;
    }
}

/* Known only for a table that was read from the database, and needs no evolving. */
static const char *why_singly(const struct ks_write *write, const struct ks_live_table *live,
                              enum ks_pg_method method)
{
    if (!live || !live->detail)
        return NULL;
    for (int cell = 0; cell < write->column_count; cell++)
        if (!ks_live_column(live, ks_pg_column(write, cell)->name))
            return NULL;
    return ks_pg_liberties(&(struct ks_pg_rows){.write = write, .live = live}, method).singly;
}

const char *ks_pg_explain(struct ks_arena *arena, const struct ks_write *write,
                          const struct ks_live_table *live)
{
    static const char *const formats[] = {
        [KS_PG_COPY] = "binary COPY",
        [KS_PG_INSERT] = "INSERT from arrays",
        [KS_PG_INSERT_NEW] = "INSERT from arrays, ON CONFLICT%s DO NOTHING",
        [KS_PG_INSERT_ABSENT] = "INSERT from arrays where no row has the same%s",
        [KS_PG_UPSERT] = "INSERT from arrays, ON CONFLICT%s DO UPDATE",
        [KS_PG_UPDATE_OR_INSERT] = "UPDATE from arrays, by%s, and INSERT of what it does not match",
        [KS_PG_UPDATE] = "UPDATE from arrays, by%s",
        [KS_PG_DELETE] = "DELETE from arrays, by%s",
        [KS_PG_TRUNCATE] = "TRUNCATE",
    };
    struct ks_strings keys = {0};
    for (int cell = 0; cell < write->key_count; cell++)
        ks_push(arena, &keys, ks_sql_name(arena, ks_pg_column(write, cell)->name));
    const char *by = keys.count ? ks_format(arena, " (%s)", ks_join(arena, &keys, ", ")) : "";
    enum ks_pg_method method = ks_pg_method(write, live);
    const char *line = ks_format(arena, formats[method], by);
    if (write->newer_by >= 0)
        line = ks_format(arena, "%s, unless the stored %s is greater", line,
                         ks_sql_name(arena, ks_pg_column(write, write->newer_by)->name));
    const char *singly = why_singly(write, live, method);
    return singly ? ks_format(arena, "%s; but a row at a time, since %s", line, singly) : line;
}
