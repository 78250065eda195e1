/* The change is first tried as the UPDATE that the source ran, so that the target's foreign keys do
 * what the source's did. The insert that follows then finds its row in place.
 *
 * That fails where a key lacks the source's ON UPDATE action, and the new key is not known where
 * the two events came apart. The delete then stands, but is refused for as long as it would touch a
 * child. A replica's feed takes it for an early row, and gives it again once later events have
 * pointed the children at the new key.
 *
 * Both statements are spelled by the dialect, as updates of kinds that are made up here. */
#include "runtime/sql/key_change.h"

#include <string.h>

#include "runtime/sql/ddl.h"

size_t ks_sql_next_key_change(const struct ks_sql_schedule *schedule, size_t start, size_t end)
{
    for (; start < end; start++)
        if (schedule->batch->rows.items[start].leaves_key && !schedule->rows[start].refusal &&
            ks_sql_may_be_parent(schedule->rows[start].kind->live))
            break;
    return start;
}

/* No UPDATE can set a column that is always an identity. */
static bool can_set_keys(const struct ks_sql_kind *from, const struct ks_sql_kind *to)
{
    if (from->write->key_count != to->write->key_count)
        return false;
    for (int cell = 0; cell < to->write->key_count; cell++)
        if (from->columns[cell] != to->columns[cell] || to->columns[cell]->identity ||
            ks_cell_column(from->write, cell)->wire != ks_cell_column(to->write, cell)->wire)
            return false;
    return true;
}

/* NULL if the batch does not have it. */
static const struct ks_sql_row *find_insert(const struct ks_sql_schedule *schedule, size_t delete)
{
    const struct ks_sql_kind *kind = schedule->rows[delete].kind;
    for (size_t i = delete + 1; i < schedule->batch->rows.count; i++) {
        const struct ks_batch_row *row = &schedule->batch->rows.items[i];
        if (row->target->live == kind->live && (row->takes_key || row->leaves_key))
            return row->takes_key && can_set_keys(kind, schedule->rows[i].kind) ? &schedule->rows[i]
                                                                                : NULL;
    }
    return NULL;
}

/* Its keys are the delete's, and it sets every cell that the insert has, keys included. */
static struct ks_sql_row update_of(struct ks_arena *arena, const struct ks_sql_row *delete,
                                   const struct ks_sql_row *insert)
{
    const struct ks_sql_kind *kind = insert->kind;
    int keys = kind->write->key_count, width = kind->write->column_count;
    short *columns = ks_new_array(arena, short, keys + width + 1);
    memcpy(columns, kind->write->columns, (size_t)keys * sizeof *columns);
    struct ks_write write = {KS_UPDATE, kind->write->table, columns,      keys,
                             keys,      .newer_by = -1,     .may_miss = 1};

    const ks_u8 *keys_end = ks_sql_row_key(kind->dialect, delete->kind->write, delete->bytes).end;
    ks_u8 *bytes = ks_take(arena, (size_t) delete->size + insert->size);
    ks_u8 *at = mempcpy(bytes, delete->bytes, (size_t)(keys_end - delete->bytes));
    kind->dialect->split(insert->bytes, width, kind->cells);
    for (int i = 0; i < width; i++) {
        struct ks_sql_cell cell = kind->cells[i];
        if (cell.size < KS_SQL_NULL_CELL)
            continue;
        if (i == kind->write->newer_by)
            write.newer_by = write.column_count;
        columns[write.column_count++] = kind->write->columns[i];
        at = mempcpy(at, cell.bytes - sizeof cell.size,
                     sizeof cell.size + (cell.size > 0 ? (size_t)cell.size : 0));
    }
    columns[write.column_count] = -1;
    return (struct ks_sql_row){ks_sql_kind(arena, kind->dialect,
                                           ks_copy(arena, &write, sizeof write), kind->live, NULL,
                                           NULL),
                               bytes, .size = (uint32_t)(at - bytes)};
}

static bool send_row(struct ks_sink *sink, struct ks_sql_row *row)
{
    struct ks_sql_step step = {row->kind, &row, .count = 1};
    sink->driver->send(sink, &step);
    return ks_sql_wait(sink);
}

bool ks_sql_change_key(struct ks_sink *sink, const struct ks_sql_schedule *schedule, size_t row)
{
    const struct ks_sql_row *insert = find_insert(schedule, row);
    if (!insert || sink->status)
        return false;
    struct ks_arena arena = {0};
    struct ks_sql_row update = update_of(&arena, &schedule->rows[row], insert);
    sink->driver->execute(sink, "SAVEPOINT kspec_key");
    bool is_done = send_row(sink, &update);
    ks_arena_free(&arena);
    if (sink->status == KS_REFUSED && !sink->is_undone) {
        sink->status = KS_OK;
        sink->driver->execute(sink, "ROLLBACK TO SAVEPOINT kspec_key");
    }
    if (sink->dialect->stacks_savepoints)
        sink->driver->execute(sink, "RELEASE SAVEPOINT kspec_key");
    return is_done;
}

static const char *column_list(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                               const struct ks_strings *columns)
{
    struct ks_strings names = {0};
    ks_each(name, columns)
        ks_push(arena, &names, ks_sql_quoted(arena, dialect, *name));
    return ks_join(arena, &names, ", ");
}

/* A condition on the parent's row. One that refers only to itself has nothing to lose. */
static const char *has_child(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                             const struct ks_live_table *child, const struct ks_foreign_key *key)
{
    const char *own = column_list(arena, dialect, &key->columns);
    const char *parent = column_list(arena, dialect, &key->parent_columns);
    return ks_format(arena, "(%s) IN (SELECT %s FROM %s%s)", parent, own,
                     ks_sql_qualified(arena, dialect, child->schema, child->name),
                     strcmp(child->id, key->parent_id) == 0
                         ? ks_format(arena, " WHERE (%s) <> (%s)", own, parent)
                         : "");
}

/* An update that sets nothing only looks its key up. `condition` may be NULL. */
static bool is_stored(struct ks_sink *sink, struct ks_arena *arena, const struct ks_sql_row *delete,
                      const char *condition)
{
    const struct ks_write *own = delete->kind->write;
    struct ks_write write = {KS_UPDATE,      own->table,     own->columns,
                             own->key_count, own->key_count, .newer_by = -1};
    struct ks_sql_row row = {
        ks_sql_kind(arena, sink->dialect, &write, delete->kind->live, NULL, NULL), delete->bytes,
        .size = delete->size};
    row.kind->condition = condition;
    sink->dialect->prepare(arena, row.kind);
    return send_row(sink, &row) && !row.unmatched;
}

/* Where the key cannot be read, as in Oracle or where only a partition has it, any row may have
 * children. */
static bool has_children(struct ks_sink *sink, const struct ks_sql_row *delete,
                         const struct ks_live_table *child)
{
    struct ks_arena arena = {0};
    bool is_known = false, found = false;
    for (size_t i = 0; child && i < child->foreign_keys.count && !found; i++) {
        const struct ks_foreign_key *key = &child->foreign_keys.items[i];
        if (!key->acts_on_delete || strcmp(key->parent_id, delete->kind->live->id) != 0)
            continue;
        is_known = true;
        found = is_stored(sink, &arena, delete, has_child(&arena, sink->dialect, child, key));
    }
    if (!is_known)
        found = is_stored(sink, &arena, delete, NULL);
    ks_arena_free(&arena);
    return found;
}

const char *ks_sql_key_is_held(struct ks_sink *sink, struct ks_sql_cascades *cascades,
                               const struct ks_sql_row *row)
{
    struct ks_sql_referrers *referrers = ks_sql_referrers(sink, cascades, row->kind->live);
    ks_each(child, referrers) {
        if (!child->live && !sink->status)
            child->live = sink->driver->describe(sink, child->schema, child->name, &sink->arena);
        if (!sink->status && has_children(sink, row, child->live))
            return ks_format(&sink->arena,
                             "the source changed this key, and deleting the old one would set off "
                             "ON DELETE in table \"%s\"; give that foreign key the source's ON "
                             "UPDATE action, and if the topic has several partitions, set "
                             "debezium.transactions",
                             child->name);
    }
    return NULL;
}
