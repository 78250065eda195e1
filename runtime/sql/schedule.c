/* Rows that might affect each other form a conflict group (see groups.c), and keep their order.
 * Rows of different groups commute, so they can share statements.
 *
 * Each group gets two passes. The first goes backwards, and drops the rows that later ones make
 * pointless. The second goes forwards, and puts each remaining row into the earliest round that it
 * can be in: a new round begins when the kind of row changes, or when a key comes again where it
 * may not. A step is then all the rows of one round and one kind, whatever their group.
 *
 * Where foreign keys tie groups to each other, related.c assigns the rounds instead. */
#include "runtime/sql/schedule.h"

#include <stdlib.h>

#include "runtime/sql/dialect.h"

/* Dropped rows get a round too, before the others, in which they are only validated. */
enum {
    DROPPED,
    FIRST_ROUND
};

/* Rows of a step that is worth round trips of its own. */
enum {
    FEWEST_AMONG_FEW = 256,
    FEWEST_AMONG_MANY = 4096
};

/* What a pass has seen of one conflict group. */
struct pass {
    const struct ks_sql_schedule *schedule;
    int number;
    const struct ks_sql_kind *kind; /* of the last row kept */
    int step;                       /* counts the places where a step has to end */
    const struct ks_ranked *delete; /* that row, if it deletes everything in the group */
    struct ks_sql_key only_key;     /* for kinds whose keys name the group */
};

static const bool *flags_if_any(struct ks_arena *arena, const ks_u8 *flags, int count)
{
    return memchr(flags, true, (size_t)count) ? ks_copy(arena, flags, (size_t)count) : NULL;
}

/* Routes, topics and schema versions that write alike share a kind, and so their statements. */
static struct ks_sql_kind *kind_for(struct ks_sql_schedule *schedule, struct ks_map *kinds,
                                    const struct ks_sql_dialect *dialect,
                                    const struct ks_target *target, const ks_u8 *flags, int count)
{
    struct ks_arena *arena = schedule->arena;
    const struct ks_write *write = target->write;
    struct ks_buffer text = {0};
    ks_printf(&text, "%p %d %d %d %d %d", (const void *)target->live, write->op, write->partial,
              write->key_count, write->newer_by, write->may_miss);
    for (int cell = 0; cell < write->column_count; cell++) {
        const struct ks_column *column = ks_cell_column(write, cell);
        ks_put(&text, column->name, strlen(column->name) + 1);
        ks_put(&text, &column->wire, sizeof column->wire);
    }
    ks_put(&text, flags, 2 * (size_t)count);

    struct ks_sql_kind *kind = ks_map_get(kinds, text.start, ks_buffer_size(&text));
    if (!kind) {
        kind = ks_sql_kind(arena, dialect, write, target->live, flags_if_any(arena, flags, count),
                           flags_if_any(arena, flags + count, count));
        kind->number = (int)schedule->kinds.count;
        ks_push(arena, &schedule->kinds, kind);
        ks_map_put(kinds, arena, text.start, ks_buffer_size(&text), kind);
        schedule->counts_misses |= ks_counts_misses(write);
    }
    ks_buffer_free(&text);
    return kind;
}

/* Kinds by a row's target and flags, by what they write, and the tables that have been seen. */
struct catalogue {
    struct ks_map by_target, by_columns, tables;
};

/* It goes by the row's target, and for a partial row by which cells are unchanged or guarded. */
static struct ks_sql_kind *kind_of(struct ks_sql_schedule *schedule, struct catalogue *seen,
                                   const struct ks_sql_dialect *dialect,
                                   const struct ks_batch_row *row, const ks_u8 *bytes)
{
    const struct ks_target *target = row->target;
    int count = row->partial && !target->write->partial ? target->write->column_count : 0;
    struct ks_sql_cell cells[count + 1];
    if (count)
        dialect->split(bytes, count, cells);
    ks_u8 name[sizeof target + 2 * (size_t)count], *flags = name + sizeof target;
    memcpy(name, (const void *)&target, sizeof target);
    for (int cell = 0; cell < count; cell++) {
        flags[cell] = cells[cell].size == KS_SQL_UNCHANGED_CELL;
        flags[count + cell] = cells[cell].size == KS_SQL_GUARDED_CELL;
    }
    struct ks_sql_kind *kind = ks_map_get(&seen->by_target, name, sizeof name);
    if (kind)
        return kind;

    kind = kind_for(schedule, &seen->by_columns, dialect, target, flags, count);
    ks_map_put(&seen->by_target, schedule->arena, name, sizeof name, kind);
    uintptr_t table = (uintptr_t)target->live;
    if (!ks_map_get(&seen->tables, &table, sizeof table)) {
        ks_map_put(&seen->tables, schedule->arena, &table, sizeof table, target->live);
        ks_push(schedule->arena, &schedule->tables, target->live);
    }
    return kind;
}

/* As a batch of plain inserts is. It then needs no pass at all, and keeps the batch's order. */
static bool is_one_step(const struct ks_sql_schedule *schedule)
{
    return schedule->kinds.count == 1 && schedule->kinds.items[0]->keys_may_repeat &&
           !schedule->kinds.items[0]->provides.count;
}

/* A record counts as unmatched only once, so each of its updates has to show its own fate. */
static void keep_several_updates(struct ks_sql_schedule *schedule)
{
    const struct ks_batch_row *last = NULL;
    ks_each(row, &schedule->batch->rows) {
        if (!ks_counts_misses(row->target->write))
            continue;
        schedule->updates_several |= last && last->record == row->record;
        last = row;
    }
    ks_each(kind, &schedule->kinds)
        (*kind)->may_drop &= !schedule->updates_several || !ks_counts_misses((*kind)->write);
}

struct ks_sql_schedule ks_sql_schedule(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                       const struct ks_batch *batch)
{
    size_t count = batch->rows.count;
    struct ks_sql_schedule schedule = {
        .arena = arena,
        .batch = batch,
        .rows = ks_take(arena, count * sizeof(struct ks_sql_row)),
        .order = (struct ks_sql_row **)ks_take(arena, count * sizeof(struct ks_sql_row *)),
    };
    struct catalogue seen = {0};
    struct ks_sql_kind *kind = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct ks_batch_row *row = &batch->rows.items[i];
        const ks_u8 *bytes = batch->bytes + row->start;
        if (!i || row->target != row[-1].target || row->partial || row[-1].partial)
            kind = kind_of(&schedule, &seen, dialect, row, bytes);
        schedule.rows[i] = (struct ks_sql_row){.kind = kind, .bytes = bytes, .size = row->size};
    }
    if (schedule.counts_misses)
        keep_several_updates(&schedule);
    ks_sql_find_references(&schedule);
    if (count && !is_one_step(&schedule))
        ks_sql_find_groups(&schedule, count);
    return schedule;
}

static const struct ks_sql_kind *kind_at(const struct ks_sql_schedule *schedule,
                                         const struct ks_ranked *entry)
{
    return schedule->kinds.items[entry->note & ~KS_SQL_DROPPABLE];
}

/* The entries have been sorted by group. This replaces the rank, so that the next sort is
 * by step. */
static void set_round(struct ks_ranked *entry, int round)
{
    entry->rank = (uint64_t)round << 32 | (entry->note & ~KS_SQL_DROPPABLE);
}

static bool is_dropped(const struct ks_ranked *entry)
{
    return entry->rank >> 32 == DROPPED;
}

/* NULL when a key may come twice in a step. */
static struct ks_sql_key *key_at(struct pass *pass, const struct ks_ranked *entry,
                                 const struct ks_sql_kind *kind)
{
    if (kind->keys_may_repeat)
        return NULL;
    if (kind->keys_name_group)
        return &pass->only_key;
    struct ks_sql_key *key = pass->schedule->keys[entry->index];
    if (key->pass != pass->number)
        *key = (struct ks_sql_key){.pass = pass->number};
    return key;
}

/* The pass's last row with this key, if it would share a step with one of this kind. */
static struct ks_ranked *duplicate_of(const struct pass *pass, const struct ks_sql_key *key,
                                      const struct ks_sql_kind *kind)
{
    return key && pass->kind == kind && key->step == pass->step ? key->entry : NULL;
}

static void keep(struct pass *pass, struct ks_ranked *entry, struct ks_sql_key *key,
                 const struct ks_sql_kind *kind)
{
    pass->kind = kind;
    if (key)
        *key = (struct ks_sql_key){entry, pass->step, pass->number};
}

static struct ks_sql_cell version_of(const struct ks_sql_row *row)
{
    const struct ks_sql_kind *kind = row->kind;
    kind->dialect->split(row->bytes, kind->write->newer_by + 1, kind->cells);
    return kind->cells[kind->write->newer_by];
}

/* Does a delete that follows remove whatever this row would leave? A row whose fate depends on what
 * is stored still has to meet that. Under newer_by, a stored row that is newer than the delete is
 * newer than an older row too, so both leave it alone. */
static bool is_deleted_later(const struct pass *pass, const struct ks_ranked *entry,
                             const struct ks_sql_kind *kind)
{
    if (!pass->delete || kind->unchanged || kind->guarded || ks_counts_misses(kind->write))
        return false;
    if (pass->kind->write->newer_by < 0)
        return true;
    const struct ks_sql_row *rows = pass->schedule->rows;
    struct ks_sql_cell deleted = version_of(&rows[pass->delete->index]);
    return deleted.size < 0 || (kind->write->op != KS_DELETE && ks_sql_versions_compare(kind) &&
                                !ks_sql_is_newer(kind, version_of(&rows[entry->index]), deleted));
}

/* Has the later of two rows every cell that the earlier has? */
static bool covers(const struct ks_write *write, const struct ks_sql_cell *earlier,
                   const struct ks_sql_cell *later)
{
    for (int cell = write->key_count; write->partial && cell < write->column_count; cell++)
        if (later[cell].size == KS_SQL_UNCHANGED_CELL && earlier[cell].size != later[cell].size)
            return false;
    return true;
}

/* Of two rows with equal keys, the one that leaves no trace once both are written; or NULL. */
static struct ks_ranked *loser_of(const struct pass *pass, struct ks_ranked *earlier,
                                  struct ks_ranked *later, const struct ks_sql_kind *kind)
{
    const struct ks_write *write = kind->write;
    if (kind->last_wins)
        return earlier;
    if (write->op == KS_INSERT_IGNORE)
        return later;
    struct ks_sql_cell *a = kind->cells, *b = a + write->column_count;
    kind->dialect->split(pass->schedule->rows[earlier->index].bytes, write->column_count, a);
    kind->dialect->split(pass->schedule->rows[later->index].bytes, write->column_count, b);
    /* The table keeps the first spelling of a key: 1.0 stays when 1.00 updates it. */
    for (int cell = 0; cell < write->key_count; cell++)
        if (a[cell].size != b[cell].size ||
            (a[cell].size > 0 && memcmp(a[cell].bytes, b[cell].bytes, (size_t)a[cell].size) != 0))
            return NULL;
    if (!covers(write, a, b))
        return NULL;
    if (write->newer_by < 0)
        return earlier;
    if (!ks_sql_versions_compare(kind))
        return NULL;
    return ks_sql_is_newer(kind, a[write->newer_by], b[write->newer_by]) ? later : earlier;
}

static bool deletes_group(const struct ks_sql_kind *kind)
{
    return kind->method == KS_SQL_DELETE && kind->keys_name_group && !kind->write->one_of_equals;
}

/* Where other tables may refer to a row, its delete has to be sent, to be refused or to cascade.
 * But the batch writes none of those tables. So once it has stored the row and deleted it, no child
 * is left, and later deletes are as droppable as those of any table. */
static void mark_childless_deletes(const struct ks_sql_schedule *schedule, struct ks_ranked *first,
                                   struct ks_ranked *end)
{
    bool is_stored = false, is_childless = false;
    for (struct ks_ranked *entry = first; entry < end; entry++) {
        const struct ks_sql_kind *kind = kind_at(schedule, entry);
        bool deletes = deletes_group(kind) && kind->write->newer_by < 0;
        if (deletes && is_childless)
            entry->note |= KS_SQL_DROPPABLE;
        is_childless |= deletes && is_stored;
        is_stored = kind->may_drop && ks_sql_inserts(kind) && kind->keys_name_group;
    }
}

static void drop_pointless_rows(struct ks_sql_schedule *schedule, struct ks_ranked *first,
                                struct ks_ranked *end)
{
    struct pass pass = {.schedule = schedule, .number = schedule->passes};
    for (struct ks_ranked *entry = end; entry-- > first;) {
        const struct ks_sql_kind *kind = kind_at(schedule, entry);
        struct ks_sql_key *key = key_at(&pass, entry, kind);
        struct ks_ranked *later = duplicate_of(&pass, key, kind), *loser = NULL;
        bool may_drop = kind->may_drop || entry->note & KS_SQL_DROPPABLE;
        if (may_drop && is_deleted_later(&pass, entry, kind))
            loser = entry;
        else if (kind->may_drop && later)
            loser = loser_of(&pass, entry, later, kind);

        set_round(entry, FIRST_ROUND);
        if (loser && loser->note & KS_SQL_DROPPABLE) {
            set_round(loser, DROPPED);
            if (ks_counts_misses(kind->write))
                schedule->rows[(loser == later ? entry : later)->index].replaces +=
                    schedule->rows[loser->index].replaces + 1;
        }
        if (is_dropped(entry))
            continue;
        pass.step += pass.kind != kind;
        pass.delete = may_drop && deletes_group(kind) ? entry : NULL;
        keep(&pass, entry, key, kind);
    }
}

static void assign_rounds(const struct ks_sql_schedule *schedule, struct ks_ranked *first,
                          struct ks_ranked *end)
{
    struct pass pass = {.schedule = schedule, .number = schedule->passes + 1};
    for (struct ks_ranked *entry = first; entry < end; entry++) {
        if (is_dropped(entry))
            continue;
        const struct ks_sql_kind *kind = kind_at(schedule, entry);
        struct ks_sql_key *key = key_at(&pass, entry, kind);
        pass.step += (pass.kind && pass.kind != kind) || duplicate_of(&pass, key, kind);
        keep(&pass, entry, key, kind);
        set_round(entry, FIRST_ROUND + pass.step);
    }
}

/* Gives each entry its round, and returns how many are left to be sent. */
static size_t schedule_groups(struct ks_sql_schedule *schedule, struct ks_ranked *entries,
                              size_t count)
{
    ks_sort_by_rank(entries, count);
    schedule->passes += 2;
    bool keeps_deletes = false; /* a deferred key may leave children behind */
    ks_each(kind, &schedule->kinds)
        keeps_deletes |= deletes_group(*kind) && !(*kind)->may_drop && !schedule->batch->defers;
    size_t left = 0;
    for (struct ks_ranked *first = entries, *end = entries; first < entries + count;) {
        while (end < entries + count && end->rank == first->rank)
            end++;
        if (end - first == 1) {
            set_round(first, FIRST_ROUND);
        } else {
            if (keeps_deletes)
                mark_childless_deletes(schedule, first, end);
            drop_pointless_rows(schedule, first, end);
            assign_rounds(schedule, first, end);
        }
        for (; first < end; first++)
            if (!is_dropped(first) || kind_at(schedule, first)->needs_validation)
                entries[left++] = *first;
    }
    return left;
}

/* What decides the rounds of a kind's rows. */
enum placement {
    BY_GROUP,
    BY_FOREIGN_KEYS,
    ALL_AT_ONCE,
};

static enum placement placement_of(const struct ks_sql_kind *kind)
{
    return kind->is_related ? BY_FOREIGN_KEYS : kind->grouped ? BY_GROUP : ALL_AT_ONCE;
}

static size_t take_entries(const struct ks_sql_schedule *schedule, size_t start, size_t end,
                           enum placement placement, struct ks_ranked *out)
{
    bool is_used = false;
    ks_each(kind, &schedule->kinds)
        is_used |= placement_of(*kind) == placement;
    size_t count = 0;
    for (size_t i = start; i < end && is_used; i++)
        if (placement_of(schedule->rows[i].kind) == placement && !schedule->rows[i].refusal)
            out[count++] = schedule->entries[i];
    return count;
}

/* Many short steps would each stop the pipeline, where one or two for each kind do no harm. */
static void mark_minor_steps(struct ks_sql_schedule *schedule)
{
    size_t count = schedule->steps.count;
    size_t fewest = count > 2 * schedule->kinds.count ? FEWEST_AMONG_MANY : FEWEST_AMONG_FEW;
    ks_each(step, &schedule->steps)
        step->is_minor = count > 1 && step->count < fewest;
}

/* Within a step, groups go in about the order of their index, which then stays in the processor's
 * cache. */
static void make_steps(struct ks_sql_schedule *schedule, size_t start, size_t end)
{
    struct ks_ranked *entries = ks_resize(NULL, (end - start) * sizeof *entries);
    size_t count = take_entries(schedule, start, end, BY_GROUP, entries);
    count = schedule_groups(schedule, entries, count);
    size_t related = take_entries(schedule, start, end, BY_FOREIGN_KEYS, entries + count);
    if (schedule->has_families)
        ks_sql_place_families(schedule, entries + count, related, FIRST_ROUND);
    else if (related)
        ks_sql_place_related(schedule, entries + count, related, FIRST_ROUND);
    count += related;
    for (size_t left = take_entries(schedule, start, end, ALL_AT_ONCE, entries + count); left--;)
        set_round(&entries[count++], FIRST_ROUND);
    ks_sort_by_rank(entries, count);

    struct ks_sql_step *step = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!step || entries[i].rank != entries[i - 1].rank)
            step = ks_push(schedule->arena, &schedule->steps,
                           {.kind = kind_at(schedule, &entries[i]),
                            .rows = &schedule->order[i],
                            .only_validates = is_dropped(&entries[i])});
        step->rows[step->count++] = &schedule->rows[entries[i].index];
    }
    free(entries);
    mark_minor_steps(schedule);
}

static void make_one_step(struct ks_sql_schedule *schedule, size_t start, size_t end)
{
    struct ks_sql_step step = {.kind = schedule->kinds.items[0], .rows = schedule->order};
    for (size_t i = start; i < end; i++)
        if (!schedule->rows[i].refusal)
            step.rows[step.count++] = &schedule->rows[i];
    if (step.count)
        ks_push(schedule->arena, &schedule->steps, step);
}

const struct ks_sql_steps *ks_sql_steps(struct ks_sql_schedule *schedule, size_t start, size_t end)
{
    schedule->steps.count = 0;
    for (size_t i = start; i < end && schedule->counts_misses; i++)
        schedule->rows[i].replaces = schedule->rows[i].unmatched = 0;
    if (is_one_step(schedule))
        make_one_step(schedule, start, end);
    else
        make_steps(schedule, start, end);
    return &schedule->steps;
}

size_t ks_sql_unmatched(const struct ks_sql_schedule *schedule, size_t start, size_t end)
{
    size_t count = 0;
    for (size_t i = start; i < end && schedule->counts_misses; i++) {
        const struct ks_sql_row *row = &schedule->rows[i];
        if (!row->unmatched || row->refusal || !ks_counts_misses(row->kind->write))
            continue;
        count += row->replaces + 1U;
        i = ks_batch_record_end(schedule->batch, i) - 1;
    }
    return count;
}
