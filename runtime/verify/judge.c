/* Goes through the sorted rows a group at a time: all that has one rank, which is nearly always one
 * stored row and the writes to it.
 *
 * The group is equal if its writes leave just the stored rows. A record with a dead letter may have
 * been replayed since, so they are carried out both without those and with them.
 *
 * Where earlier records are gone, the writes are carried out a third time, on seeds: copies of the
 * stored rows. If that changes none, some earlier state leads to the table as it is, and those rows
 * are not judged. If it does, none could, and they differ.
 *
 * A doubt never makes a row equal. It only keeps a difference that it could explain from being
 * reported as one. */
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/verify/outcome.h"

#define DOUBT(name) (1U << KS_DOUBT_##name)
#define LOST_HISTORY (DOUBT(EXPIRED) | DOUBT(COMPACTED) | DOUBT(OTHER_TOPICS) | DOUBT(ONLY_UPDATED))

enum {
    MOST_HELD = 1 << 20 /* bytes of a group, beyond which it is taken in parts */
};

struct entry {
    const struct ks_verified_write *write; /* NULL for a stored row */
    struct ks_origin origin;
    size_t start, size; /* of its images */
    int64_t turn;
};

struct judge {
    struct ks_verification *v;
    struct ks_verified_table *table;
    struct ks_model model;
    int64_t *latest; /* time, by range */

    /* The part of the group that has yet to be carried out. */
    KS_LIST(struct entry) entries;
    struct ks_buffer images;

    struct ks_model_rows stored, made, with_letters, on_seeds;
    struct group {
        int64_t rows, writes, letters;
        uint32_t first_range;
        bool has_several_ranges, has_deletes, has_later, is_in_parts;
    } group;
};

static const ks_u8 **cells_of(struct judge *j, const struct entry *entry)
{
    size_t count = j->table->columns.count;
    const ks_u8 **cells = ks_take(&j->model.arena, (count + 1) * sizeof *cells);
    ks_images_split(j->images.start + entry->start, count, cells);
    return cells;
}

static int compare_turns(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return a->turn != b->turn ? (a->turn > b->turn) - (a->turn < b->turn)
                              : (a->start > b->start) - (a->start < b->start);
}

/* The pipeline orders partitions by time only for these. Of the others, the first read
 * goes first. */
static bool goes_by_time(const struct ks_verified_write *write, bool replaces_children)
{
    const struct ks_write *w = &write->write;
    return ((w->op == KS_UPSERT || w->op == KS_DELETE) && w->newer_by < 0 && !w->one_of_equals) ||
           (w->op == KS_INSERT && replaces_children);
}

/* Merges the partitions by their records' times, each in its own order. */
static void put_in_order(struct judge *j)
{
    bool is_clear = true, only_inserts = true, only_versions = true, replaces_children = false;
    ks_each(entry, &j->entries) {
        j->latest[entry->origin.range] = INT64_MIN;
        replaces_children |= entry->write && entry->write->write.clears;
    }
    ks_each(entry, &j->entries) {
        int64_t *latest = &j->latest[entry->origin.range];
        entry->turn = entry->write ? (*latest = MAX(*latest, entry->origin.time)) : INT64_MIN;
        if (!entry->write)
            continue;
        is_clear &=
            entry->turn == entry->origin.time && goes_by_time(entry->write, replaces_children);
        only_inserts &= entry->write->write.op == KS_INSERT;
        only_versions &= entry->write->write.op == KS_UPSERT && entry->write->version >= 0 &&
                         !entry->write->write.partial;
    }
    qsort(j->entries.items, j->entries.count, sizeof(struct entry), compare_turns);
    for (const struct entry *e = j->entries.items + 1; e < j->entries.items + j->entries.count; e++)
        is_clear &= !e[-1].write || e->turn > e[-1].turn || e->origin.range == e[-1].origin.range;
    if (only_inserts || only_versions)
        return;
    j->model.doubts |= j->group.is_in_parts ? DOUBT(SIZE) : is_clear ? 0 : DOUBT(ORDER);
}

static void carry_out(struct judge *j)
{
    bool has_seeds = j->table->doubts & LOST_HISTORY;
    if (j->group.has_several_ranges)
        put_in_order(j);
    ks_each(entry, &j->entries) {
        const ks_u8 **cells = cells_of(j, entry);
        if (!entry->write) {
            ks_model_add(&j->model, &j->stored, (struct ks_model_row){cells, .count = 1});
            if (has_seeds)
                ks_model_add(&j->model, &j->on_seeds,
                             (struct ks_model_row){cells_of(j, entry), 1, .is_seed = true});
            continue;
        }
        if (j->table->has_letters)
            ks_model_write(&j->model, &j->with_letters, entry->write, cells, &entry->origin);
        if (entry->origin.is_letter)
            continue;
        ks_model_write(&j->model, &j->made, entry->write, cells, &entry->origin);
        if (has_seeds)
            ks_model_write(&j->model, &j->on_seeds, entry->write, cells, &entry->origin);
    }
}

/* Afterwards the rows point at nothing of the entries. */
static void carry_out_part(struct judge *j)
{
    struct ks_model_rows *all[] = {&j->stored, &j->made, &j->with_letters, &j->on_seeds};
    struct ks_arena kept = {0};
    size_t count = j->table->columns.count;
    j->group.is_in_parts = true;
    carry_out(j);
    for (size_t i = 0; i < KS_COUNT(all); i++)
        ks_each(row, all[i]) {
            row->cells = ks_copy(&kept, (void *)row->cells, (count + 1) * sizeof *row->cells);
            for (const ks_u8 **cell = row->cells; cell < row->cells + count; cell++)
                *cell = ks_copy(&kept, *cell, ks_image_size(*cell));
        }
    ks_arena_free(&j->model.arena);
    j->model.arena = kept;
    j->entries.count = 0;
    ks_buffer_truncate(&j->images, 0);
}

static void take(struct judge *j, const struct ks_sorted *item, const ks_u8 *bytes)
{
    struct group *group = &j->group;
    struct entry entry = {.size = item->size};
    if (item->sequence) {
        memcpy(&entry.origin, bytes, sizeof entry.origin);
        bytes += sizeof entry.origin;
        entry.size -= sizeof entry.origin;
        entry.write = j->v->writes.items[entry.origin.write];
        group->has_later |= entry.origin.is_later;
        if (entry.origin.is_later)
            return;
        if (!group->writes++)
            group->first_range = entry.origin.range;
        group->has_several_ranges |= group->first_range != entry.origin.range;
        group->has_deletes |= entry.write->write.op == KS_DELETE;
        group->letters += entry.origin.is_letter;
    }
    group->rows += !entry.write;
    if (j->entries.count > 1 &&
        ks_buffer_size(&j->images) + j->entries.count * sizeof entry > MOST_HELD)
        carry_out_part(j);
    entry.start = ks_buffer_size(&j->images);
    j->images.at = mempcpy(ks_buffer_room(&j->images, entry.size), bytes, entry.size);
    ks_push(KS_HEAP, &j->entries, entry);
}

static bool cell_fits(const ks_u8 *expected, const ks_u8 *stored)
{
    return *expected == KS_IMAGE_ABSENT || ks_images_equal(expected, stored);
}

static bool fits(const struct judge *j, const struct ks_model_row *expected,
                 const struct ks_model_row *stored)
{
    for (size_t i = 0; i < j->table->columns.count; i++)
        if (!cell_fits(expected->cells[i], stored->cells[i]))
            return false;
    return true;
}

/* Rows that fit more go later: those with defaults, and then seeds. */
static int looseness(const struct judge *j, const struct ks_model_row *row)
{
    bool has_default = false;
    for (size_t i = 0; i < j->table->columns.count; i++)
        has_default |= *row->cells[i] == KS_IMAGE_ABSENT;
    return row->is_seed ? 2 : has_default;
}

/* Returns whether that leaves nothing but seeds. */
static bool match(struct judge *j, struct ks_model_rows *rows)
{
    int64_t left = 0;
    ks_each(stored, &j->stored)
        left += stored->unmatched = stored->count;
    ks_each(row, rows)
        row->unmatched = row->count;
    for (int pass = 0; pass <= 2; pass++)
        ks_each(row, rows) {
            if (looseness(j, row) != pass)
                continue;
            ks_each(stored, &j->stored) {
                int64_t pairs = MIN(row->unmatched, stored->unmatched);
                if (pairs && fits(j, row, stored)) {
                    row->unmatched -= pairs;
                    stored->unmatched -= pairs;
                    left -= pairs;
                }
            }
            left += row->is_seed ? 0 : row->unmatched;
        }
    return !left;
}

static enum ks_doubt first_of(unsigned doubts)
{
    return (enum ks_doubt)__builtin_ctz(doubts);
}

/* Where rows are only ever updated, a seed that the updates leave as it is says all there is. */
static void count_matches(struct judge *j, const struct ks_model_rows *rows, unsigned lost)
{
    struct ks_verified_table *table = j->table;
    ks_each(row, rows) {
        int64_t pairs = row->count - row->unmatched;
        bool is_updated = j->group.writes && table->doubts & DOUBT(ONLY_UPDATED);
        if (row->is_seed && !is_updated)
            table->unjudged[first_of(lost)] += pairs;
        else
            table->equal += pairs;
        for (size_t i = 0; pairs && i < table->columns.count; i++)
            table->columns.items[i].has_default |= *row->cells[i] == KS_IMAGE_ABSENT;
    }
}

/* Could the group's writes have made it, in some order? */
static bool is_made_of_writes(struct judge *j, const struct ks_model_row *stored)
{
    size_t count = j->table->columns.count;
    bool *is_written = ks_new_array(&j->model.arena, bool, count + 1);
    ks_each(entry, &j->entries) {
        const ks_u8 *image = j->images.start + entry->start;
        for (size_t i = 0; entry->write && i < count; i++, image += ks_image_size(image))
            is_written[i] |= ks_images_equal(image, stored->cells[i]) ||
                             (*image <= KS_IMAGE_GUARDED && ks_makes_rows(&entry->write->write));
    }
    return j->group.is_in_parts || !memchr(is_written, false, count);
}

static bool is_of_cascade(struct judge *j, const struct ks_model_row *expected,
                          const struct ks_model_row *stored)
{
    if (!expected)
        return stored && ks_cascade_reaches(j->v, j->table, stored->cells, KS_EXTRA, -1);
    if (!stored)
        return ks_cascade_reaches(j->v, j->table, expected->cells, KS_MISSING, -1);
    for (size_t i = 0; i < j->table->columns.count; i++)
        if (!cell_fits(expected->cells[i], stored->cells[i]) &&
            !ks_cascade_reaches(j->v, j->table, expected->cells, KS_CHANGED, (int)i))
            return false;
    return true;
}

/* The doubts that could explain a difference. One of the rows may be NULL. */
static unsigned excuses(struct judge *j, const struct ks_model_row *expected,
                        const struct ks_model_row *stored, unsigned lost)
{
    unsigned doubts = j->model.doubts | (j->table->doubts & ~LOST_HISTORY);
    if (j->group.letters > 1 || (j->group.letters && lost))
        doubts |= DOUBT(LETTERS);
    unsigned fitting = DOUBT(CLOCK);
    if (!stored)
        fitting |= DOUBT(COLLATION) | DOUBT(UNIQUE) |
                   (j->group.has_deletes ? DOUBT(ORDER) | DOUBT(LETTERS) : 0);
    else if (doubts && is_made_of_writes(j, stored))
        fitting |=
            DOUBT(COLLATION) | DOUBT(UNIQUE) | DOUBT(ORDER) | DOUBT(LETTERS) | DOUBT(KEY_CHANGE);
    doubts &= fitting;
    if (is_of_cascade(j, expected, stored))
        doubts |= DOUBT(CASCADE);
    return doubts | (j->group.has_later || j->v->lacks_later_records ? DOUBT(COMPACTED) : 0);
}

static void settle(struct judge *j, struct ks_model_row *expected, struct ks_model_row *stored,
                   unsigned lost)
{
    int64_t count =
        MIN(expected ? expected->unmatched : INT64_MAX, stored ? stored->unmatched : INT64_MAX);
    if (!count)
        return;
    unsigned doubts = excuses(j, expected, stored, lost);
    if (doubts)
        j->table->unjudged[first_of(doubts)] += count;
    else
        ks_report_row(j->v, j->table, expected ? expected->cells : NULL,
                      stored ? stored->cells : NULL, count, expected ? &expected->origin : NULL);
    if (expected)
        expected->unmatched -= count;
    if (stored)
        stored->unmatched -= count;
}

static bool have_one_key(const struct judge *j, const struct ks_model_row *a,
                         const struct ks_model_row *b)
{
    ks_each(column, &j->table->key)
        if (!ks_images_equal(a->cells[*column], b->cells[*column]))
            return false;
    return j->table->key.count;
}

static void settle_rest(struct judge *j, struct ks_model_rows *rows, unsigned lost)
{
    ks_each(row, rows) {
        ks_each(stored, &j->stored)
            if (have_one_key(j, row, stored))
                settle(j, row, stored, lost);
        if (!row->is_seed)
            settle(j, row, NULL, lost);
    }
    ks_each(stored, &j->stored)
        settle(j, NULL, stored, lost);
}

/* Compaction leaves each key's last record. So it cannot explain a row without any, if that row
 * would have gone with its key's tombstone. */
static unsigned lost_history(const struct judge *j)
{
    unsigned lost = j->table->doubts & LOST_HISTORY;
    bool has_records = j->group.writes || j->group.has_later;
    return j->table->follows_keys && !has_records ? lost & ~DOUBT(COMPACTED) : lost;
}

static bool is_one_equal_row(const struct judge *j)
{
    const struct entry *stored = j->entries.items, *made = stored + 1;
    return j->entries.count == 2 && !j->group.is_in_parts && !stored->write && made->write &&
           !(j->table->doubts & DOUBT(SIZE)) && ks_makes_rows(&made->write->write) &&
           stored->size == made->size &&
           memcmp(j->images.start, j->images.start + made->start, made->size) == 0;
}

static void judge_writes(struct judge *j)
{
    carry_out(j);
    unsigned lost = lost_history(j);
    if ((j->model.doubts | j->table->doubts) & DOUBT(SIZE)) { /* not all was kept, or in order */
        j->table->unjudged[KS_DOUBT_SIZE] += MAX(j->group.rows, 1);
        return;
    }
    struct ks_model_rows *rows = &j->made;
    if (!match(j, rows)) {
        bool was_replayed = j->group.letters && match(j, &j->with_letters);
        rows = was_replayed ? &j->with_letters : lost ? &j->on_seeds : &j->made;
        match(j, rows);
    }
    count_matches(j, rows, lost);
    settle_rest(j, rows, lost);
}

static void end_group(struct judge *j)
{
    if (is_one_equal_row(j)) {
        j->table->equal++;
    } else if (j->entries.count) {
        judge_writes(j);
        ks_arena_reset(&j->model.arena);
    }
    j->entries.count = j->stored.count = j->made.count = 0;
    j->with_letters.count = j->on_seeds.count = 0;
    j->images.at = j->images.start;
    j->model.doubts = 0;
    j->group = (struct group){0};
}

void ks_judge_rows(struct ks_verification *v)
{
    struct judge j = {v, .latest = ks_new_array(&v->arena, int64_t, v->ranges.count)};
    uint64_t rank = UINT64_MAX;
    const ks_u8 *bytes;
    ks_report_stage(v, "comparing rows", v->rows.count);
    ks_sorter_rewind(&v->rows);
    for (const struct ks_sorted *item; (item = ks_sorter_next(&v->rows, &bytes));) {
        if (item->rank != rank) {
            end_group(&j);
            rank = item->rank;
            j.model.table = j.table = v->tables.items[rank >> KS_HASH_BITS];
        }
        take(&j, item, bytes);
        ks_report_step(v);
    }
    end_group(&j);
    free(j.entries.items);
    free(j.stored.items);
    free(j.made.items);
    free(j.with_letters.items);
    free(j.on_seeds.items);
    ks_buffer_free(&j.images);
    ks_buffer_free(&j.model.folded);
    ks_arena_free(&j.model.arena);
}
