/* The tables to verify, their writes, and how their rows are compared.
 *
 * A table's key here is the columns that every write which makes a row names it by, and that none
 * changes. For plain inserts that is all of them, unless a unique key will do. All writes to one
 * row therefore have one hash, but for the wide ones: those that find their rows by other columns,
 * as the delete of a parent's children does. wide.c sees to those. */
#include <strings.h>
#include <sys/param.h>

#include "runtime/base/letters.h"
#include "runtime/verify/verification.h"

struct ks_verified_table *ks_verified_table(struct ks_verification *v, const char *schema,
                                            const char *name, const struct ks_live_table *live)
{
    struct ks_buffer key = {0};
    const char *found_in = live ? live->schema : schema;
    ks_printf(&key, "%d%s%c%s", !live, found_in ? found_in : "", 0, live ? live->name : name);
    struct ks_verified_table *table =
        ks_map_get(&v->tables_by_name, key.start, ks_buffer_size(&key));
    if (!table && !v->is_settled) {
        struct ks_arena *arena = &v->arena;
        table = ks_new(arena, struct ks_verified_table);
        table->schema = schema ? ks_strdup(arena, schema) : NULL;
        table->name = ks_strdup(arena, name);
        table->number = v->tables.count;
        table->follows_keys = true;
        if (live) { /* its names, until the snapshot describes it */
            struct ks_live_table named = {found_in ? ks_strdup(arena, found_in) : NULL,
                                          .name = ks_strdup(arena, live->name)};
            table->live = ks_copy(arena, &named, sizeof named);
        }
        ks_push(arena, &v->tables, table);
        ks_map_put(&v->tables_by_name, arena, key.start, ks_buffer_size(&key), table);
    }
    ks_buffer_free(&key);
    return table;
}

static struct ks_write copy_of(struct ks_arena *arena, const struct ks_write *write)
{
    const struct ks_table *plan = write->table;
    struct ks_column *columns = ks_new_array(arena, struct ks_column, plan->column_count + 1);
    for (int i = 0; i < plan->column_count; i++) {
        const struct ks_column *column = &plan->columns[i];
        columns[i] = (struct ks_column){
            .name = ks_strdup(arena, column->name),
            .wire = column->wire,
            .flags = column->flags,
            .fill = column->fill ? ks_strdup(arena, column->fill) : NULL,
            .former_name = column->former_name ? ks_strdup(arena, column->former_name) : NULL};
    }
    struct ks_table table = {.columns = columns,
                             .column_count = plan->column_count,
                             .inserts = plan->inserts,
                             .is_replica = plan->is_replica,
                             .follows_clock = plan->follows_clock};
    struct ks_write copy = *write;
    copy.table = ks_copy(arena, &table, sizeof table);
    copy.columns = ks_copy(arena, write->columns, (size_t)write->column_count * sizeof(short));
    return copy;
}

/* Code is compiled again and again, mostly with the same writes. */
static void spell(struct ks_buffer *text, uint64_t table, const struct ks_write *write)
{
    ks_printf(text, "%lu %d %d %d %d %d %d %d %d", table, write->op, write->key_count,
              write->newer_by, write->may_miss, write->partial, write->one_of_equals, write->clears,
              write->table->follows_clock);
    for (int cell = 0; cell < write->column_count; cell++)
        ks_printf(text, " %d", write->columns[cell]);
    for (int i = 0; i < write->table->column_count; i++) {
        const struct ks_column *column = &write->table->columns[i];
        ks_printf(text, "%c%s%c%d %d", 0, column->name, 0, column->wire, column->flags);
    }
}

static bool tombstones_delete(const struct ks_stream *stream, const struct ks_table *plan)
{
    bool deletes = false;
    for (const struct ks_write *const *write = stream->writes; *write; write++) {
        if ((*write)->table == plan && ((*write)->op == KS_INSERT || (*write)->op == KS_UPDATE))
            return false;
        deletes |= (*write)->table == plan && (*write)->op == KS_DELETE;
    }
    return deletes;
}

int ks_compared_column(const struct ks_verified_table *table, const char *name)
{
    ks_each(column, &table->columns)
        if (strcmp(column->name, name) == 0)
            return (int)(column - table->columns.items);
    return -1;
}

static int column_of(const struct ks_verified_write *write, int cell)
{
    const struct ks_column *planned = ks_cell_column(&write->write, cell);
    const struct ks_live_column *live = ks_column_counterpart(planned, write->table->live);
    return ks_compared_column(write->table, live ? live->name : planned->name);
}

/* Empty unless the write fills all of them. */
static struct ks_columns filled_among(struct ks_arena *arena, const struct ks_verified_write *write,
                                      const struct ks_strings *names)
{
    struct ks_columns columns = {0};
    ks_each(name, names) {
        int column = ks_compared_column(write->table, *name);
        if (column < 0 || write->layout.cells[column] < 0)
            return (struct ks_columns){0};
        ks_push(arena, &columns, column);
    }
    return columns;
}

/* Without keys, insert_ignore goes by every unique constraint. */
static void take_unique_key(struct ks_arena *arena, struct ks_verified_write *write)
{
    const struct ks_live_table *live = write->table->live;
    ks_each(names, &live->unique_keys)
        if (!write->keys.count)
            write->keys = filled_among(arena, write, names);
    if (!write->keys.count || live->unique_keys.count > 1 ||
        ks_live_quirk(live, "other-unique", NULL))
        write->table->doubts |= 1U << KS_DOUBT_UNIQUE;
}

static void lay_out(struct ks_arena *arena, struct ks_verified_write *write)
{
    struct ks_verified_table *table = write->table;
    const struct ks_write *w = &write->write;
    int *cells = ks_new_array(arena, int, table->columns.count + 1);
    memset(cells, -1, table->columns.count * sizeof *cells);
    for (int cell = 0; cell < w->column_count; cell++) {
        int column = column_of(write, cell);
        if (column >= 0)
            cells[column] = cell;
        if (column >= 0 && cell < w->key_count)
            ks_push(arena, &write->keys, column);
        else if (cell < w->key_count && !w->one_of_equals)
            table->doubts |= 1U << KS_DOUBT_CLOCK;
    }
    write->layout = (struct ks_row_layout){w, table->readings.items, cells, table->columns.count};
    write->version = w->newer_by < 0 ? -1 : column_of(write, w->newer_by);
    write->wide_key = -1;
    if (w->op == KS_INSERT_IGNORE && !w->key_count)
        take_unique_key(arena, write);
    table->depends_on_history |=
        w->newer_by >= 0 || w->partial || w->op == KS_INSERT_IGNORE || w->op == KS_UPDATE;
}

static bool has_all(const struct ks_columns *columns, const struct ks_columns *wanted)
{
    ks_each(column, wanted)
        if (!ks_columns_have(columns, *column))
            return false;
    return true;
}

/* One that comes after the tables are settled is too late for a wide key of its own. */
static void find_wide_key(struct ks_verification *v, struct ks_verified_write *write)
{
    struct ks_verified_table *table = write->table;
    if (ks_makes_rows(&write->write) || write->write.op == KS_TRUNCATE ||
        has_all(&write->keys, &table->key))
        return;
    ks_each(wide, &table->wide_keys)
        if (wide->count == write->keys.count && has_all(wide, &write->keys))
            write->wide_key = (int)(wide - table->wide_keys.items);
    if (write->wide_key < 0 && !v->is_settled) {
        write->wide_key = (int)table->wide_keys.count;
        ks_push(&v->arena, &table->wide_keys, write->keys);
    }
}

const struct ks_verified_write *ks_verified_write(struct ks_verification *v,
                                                  struct ks_verified_table *table,
                                                  const struct ks_stream *stream,
                                                  const struct ks_write *write)
{
    struct ks_arena *arena = &v->arena;
    struct ks_buffer text = {0};
    spell(&text, table->number, write);
    struct ks_verified_write *copy =
        ks_map_get(&v->writes_by_text, text.start, ks_buffer_size(&text));
    if (!copy) {
        copy = ks_new(arena, struct ks_verified_write);
        *copy = (struct ks_verified_write){table, copy_of(arena, write),
                                           .number = (uint32_t)v->writes.count};
        ks_push(arena, &v->writes, copy);
        ks_push(arena, &table->writes, copy);
        ks_map_put(&v->writes_by_text, arena, text.start, ks_buffer_size(&text), copy);
        table->follows_keys &= tombstones_delete(stream, write->table);
        for (const char *const *field = stream->quotable; field && *field; field++)
            ks_push(arena, &table->quotable, ks_strdup(arena, *field));
        if (v->is_settled) {
            lay_out(arena, copy);
            find_wide_key(v, copy);
        }
    }
    ks_buffer_free(&text);
    return copy;
}

/* Where the spec hides a field, the table may still have it from before it did. So only a column
 * that bears the name of a harmless field is shown. */
static bool is_shown(const struct ks_verification *v, const struct ks_verified_table *table,
                     const char *name, int flags)
{
    ks_each(field, &table->quotable) {
        bool is_of_key = flags & KS_COLUMN_RECORD_KEY && strncmp(*field, "$key", 4) == 0;
        const char *own =
            is_of_key || strncmp(*field, "after.", 6) == 0 ? strchr(*field, '.') : *field;
        if (!own || ks_same_letters(own, strlen(own), name, strlen(name)))
            return true;
    }
    return table->has_had_value && !v->is_discreet;
}

static bool is_ignored(const struct ks_verification *v, const struct ks_verified_table *table,
                       const char *name, bool *was_used)
{
    const struct ks_strings *ignored = &v->run->options.verify.ignored;
    size_t size = strlen(table->name);
    bool found = false;
    for (size_t i = 0; i < ignored->count; i++) {
        const char *given = ignored->items[i];
        bool is_qualified = strncasecmp(given, table->name, size) == 0 && given[size] == '.';
        if (!strcasecmp(given, name) || (is_qualified && !strcasecmp(given + size + 1, name)))
            found = was_used[i] = true;
    }
    return found;
}

static void add_column(struct ks_verification *v, struct ks_verified_table *table, const char *name,
                       int flags, struct ks_reading reading)
{
    ks_push(&v->arena, &table->columns, {name, flags, .is_shown = is_shown(v, table, name, flags)});
    ks_push(&v->arena, &table->readings, reading);
}

/* Returns whether any write's plan has the column. */
static bool find_flags(const struct ks_verified_table *table, const struct ks_live_column *live,
                       int *flags)
{
    bool is_planned = false;
    ks_each(write, &table->writes) {
        const struct ks_table *plan = (*write)->write.table;
        for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
            if (strcmp(c->name, live->name) == 0 ||
                (c->former_name && ks_column_counterpart(c, table->live) == live)) {
                is_planned = true;
                *flags |= c->flags;
            }
    }
    return is_planned;
}

/* Without writes, the primary key is read only to name the rows. */
static void choose_stored_columns(struct ks_verification *v, struct ks_verified_table *table,
                                  bool *was_used)
{
    ks_each(live, &table->live->columns) {
        int flags = 0;
        bool is_filled = table->writes.count ? find_flags(table, live, &flags) : live->primary;
        struct ks_reading reading = v->ops->reading(v->snapshot, table->live, live);
        bool ignored = is_ignored(v, table, live->name, was_used);
        if (is_filled && !ignored && !(flags & KS_COLUMN_CLOCK) && !reading.is_stamped)
            add_column(v, table, live->name, flags, reading);
        else if (table->writes.count)
            ks_push(&v->arena, &table->omitted,
                    {live->name, !is_filled           ? KS_OMITS_UNFILLED
                                 : ignored            ? KS_OMITS_IGNORED
                                 : reading.is_stamped ? KS_OMITS_STAMPED
                                                      : KS_OMITS_CLOCK});
    }
    table->stored_count = table->columns.count;
}

/* `evolve` adds a column only for the first record that has it. Until then it counts as NULL, or
 * as whatever its `fill` will be. */
static void add_lacked_columns(struct ks_verification *v, struct ks_verified_table *table)
{
    ks_each(write, &table->writes) {
        const struct ks_table *plan = (*write)->write.table;
        for (const struct ks_column *c = plan->columns; c < plan->columns + plan->column_count; c++)
            if (!c->fill && !(c->flags & KS_COLUMN_CLOCK) &&
                !ks_column_counterpart(c, table->live) && ks_compared_column(table, c->name) < 0)
                add_column(v, table, c->name, c->flags, (struct ks_reading){0});
    }
}

static bool stays_with_row(const struct ks_verified_table *table, int column, enum ks_op first_op)
{
    ks_each(each, &table->writes) {
        const struct ks_verified_write *write = *each;
        const struct ks_write *w = &write->write;
        bool is_key = ks_columns_have(&write->keys, column);
        bool is_filled = write->layout.cells[column] >= 0;
        if (w->op == KS_TRUNCATE)
            continue;
        if (ks_makes_rows(w) && !write->keys.count) {
            if (!is_filled && table->readings.items[column].has_default)
                return false;
        } else if (ks_makes_rows(w) || w->one_of_equals || w->op == first_op) {
            if (!is_key)
                return false;
        } else if (w->op == KS_UPDATE && is_filled && !is_key) {
            return false;
        }
        if (w->one_of_equals && table->columns.items[column].flags & KS_COLUMN_NO_HISTORY)
            return false;
    }
    return true;
}

static bool can_name_rows(const struct ks_verified_table *table, const struct ks_strings *names)
{
    ks_each(name, names) {
        int column = ks_compared_column(table, *name);
        if (!ks_columns_have(&table->key, column) || !table->readings.items[column].live->not_null)
            return false;
    }
    return names->count < table->key.count;
}

static void choose_key(struct ks_arena *arena, struct ks_verified_table *table)
{
    enum ks_op first_op =
        KS_TRUNCATE; /* where none makes rows, updates or else deletes name them */
    ks_each(write, &table->writes)
        first_op = MIN(first_op, (*write)->write.op);
    for (int column = 0; column < (int)table->stored_count; column++)
        if (stays_with_row(table, column, first_op))
            ks_push(arena, &table->key, column);
    ks_each(names, &table->live->unique_keys) {
        if (!can_name_rows(table, names))
            continue;
        table->key.count = 0;
        ks_each(name, names)
            ks_push(arena, &table->key, ks_compared_column(table, *name));
    }
}

static void note_doubts(struct ks_verified_table *table)
{
    bool inserts = !table->writes.count, is_replica = false;
    ks_each(write, &table->writes) {
        const struct ks_table *plan = (*write)->write.table;
        inserts |= plan->inserts;
        is_replica |= plan->is_replica;
        table->doubts |= (unsigned)(plan->follows_clock != 0) << KS_DOUBT_CLOCK;
    }
    table->doubts |= (unsigned)!inserts << KS_DOUBT_ONLY_UPDATED;
    table->follows_keys &= table->writes.count > 0;
    ks_each(column, &table->key)
        table->follows_keys &=
            is_replica || table->columns.items[*column].flags & KS_COLUMN_RECORD_KEY;
}

static enum ks_status check_ignored(const struct ks_verified_table *table, struct ks_error *error)
{
    ks_each(column, &table->omitted)
        ks_each(write, &table->writes) {
            int cell = ks_cell_named(&(*write)->write, column->name);
            if (column->why == KS_OMITS_IGNORED && cell >= 0 && !(*write)->write.one_of_equals &&
                (cell < (*write)->write.key_count || cell == (*write)->write.newer_by))
                return ks_fail(error, KS_FAULT,
                               "--ignore: column \"%s\" says which row of table \"%s\" a record "
                               "writes, so it has to be compared",
                               column->name, table->name);
        }
    return KS_OK;
}

enum ks_status ks_tables_settle(struct ks_verification *v, struct ks_error *error)
{
    const struct ks_strings *ignored = &v->run->options.verify.ignored;
    bool *was_used = ks_new_array(&v->arena, bool, ignored->count + 1);
    ks_each(each, &v->tables) {
        struct ks_verified_table *table = *each;
        if (!table->live)
            continue;
        choose_stored_columns(v, table, was_used);
        KS_TRY(check_ignored(table, error));
        add_lacked_columns(v, table);
        ks_each(write, &table->writes)
            lay_out(&v->arena, *write);
        choose_key(&v->arena, table);
        ks_each(write, &table->writes)
            find_wide_key(v, *write);
        note_doubts(table);
    }
    v->is_settled = true;
    for (size_t i = 0; i < ignored->count; i++)
        if (!was_used[i])
            return ks_fail(error, KS_FAULT,
                           "--ignore: no table of the pipeline has a column \"%s\"",
                           ignored->items[i]);
    return KS_OK;
}
