/* Puts the rows of tables that foreign keys relate into rounds.
 *
 * Steps run round by round, and within a round parents' kinds come before their children's. Each
 * row, in the order of the records, takes the first step of its kind that is after:
 *
 * - the earlier rows of its conflict group, unless it can share their step;
 * - the earlier rows that provide a parent which it needs;
 * - the earlier rows that need a parent which it provides. So a child that comes before its parent
 *   stays there, and is refused unless that parent was stored already.
 *
 * Orders with their lines, in any number, thus take two steps. A barrier is a row that may take a
 * parent away. Nobody can tell from the batch which stored children that concerns, or where the
 * cascade ends, so no related row passes one. */
#include "runtime/base/number_map.h"
#include "runtime/sql/dialect.h"

/* A step is known here by the rank of its rows: their round, and below it their kind's order. */
#define ROUND (UINT64_C(1) << 32)

enum end {
    NEEDS,
    PROVIDES
};

/* For one parent, the last steps with a row at each end. */
struct ends {
    uint64_t step[2];
};

/* The same for a parent key: of all rows, and of those that do not show which parent. */
struct key_ends {
    struct ends any, unknown;
};

struct group {
    uint64_t step;
};

struct pass {
    struct ks_sql_schedule *schedule;
    int number;
    uint64_t barrier, last; /* the step of the last barrier, and the last step of all */
    struct ks_number_map groups, parents;
    struct key_ends *keys;
    struct ks_buffer text;
};

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t step_after(uint64_t step, const struct ks_sql_kind *kind)
{
    uint64_t same_round = step / ROUND * ROUND + kind->order;
    return same_round > step ? same_round : same_round + ROUND;
}

/* One end of a foreign key, in the row at hand. */
struct use {
    enum end end;
    struct key_ends *key;
    bool is_known;
    uint64_t parent; /* a hash: two parents that share one only cost a round */
};

/* The row is in kind->cells. Returns how many uses it has added. */
static size_t find_uses(struct pass *pass, const struct ks_sql_kind *kind, enum end end,
                        struct use *uses)
{
    size_t count = 0;
    ks_each(reference, end == NEEDS ? &kind->needs : &kind->provides) {
        if (!reference->key->is_provided)
            continue;
        struct use use = {end, &pass->keys[reference->key->number], reference->cells != NULL, 0};
        if (!use.is_known || ks_sql_hash_parent(&pass->text, kind, reference, &use.parent))
            uses[count++] = use;
    }
    return count;
}

static uint64_t last_at_other_end(const struct pass *pass, const struct use *use)
{
    enum end other = use->end == NEEDS ? PROVIDES : NEEDS;
    if (!use->is_known)
        return use->key->any.step[other];
    const struct ends *parent = ks_number_map_get(&pass->parents, use->parent);
    return later(use->key->unknown.step[other], parent ? parent->step[other] : 0);
}

static void note_use(struct pass *pass, const struct use *use, uint64_t step)
{
    struct ends *ends =
        use->is_known ? ks_number_map_at(&pass->parents, use->parent) : &use->key->unknown;
    ends->step[use->end] = later(ends->step[use->end], step);
    use->key->any.step[use->end] = later(use->key->any.step[use->end], step);
}

/* The first step from `step` on that keeps the order of the row's group. */
static uint64_t join_group(struct pass *pass, struct ks_ranked *entry,
                           const struct ks_sql_kind *kind, uint64_t step)
{
    struct group *group = ks_number_map_at(&pass->groups, entry->rank);
    bool is_same_kind = group->step % ROUND == kind->order;
    bool may_share = is_same_kind && (kind->keys_may_repeat || !kind->keys_name_group);
    step = later(step, may_share ? group->step : step_after(group->step, kind));
    if (!kind->keys_may_repeat && !kind->keys_name_group) {
        struct ks_sql_key *key = pass->schedule->keys[entry->index];
        if (key->pass == pass->number && key->entry->rank == step)
            step += ROUND;
        *key = (struct ks_sql_key){.entry = entry, .pass = pass->number};
    }
    return group->step = step;
}

static uint64_t place_row(struct pass *pass, struct ks_ranked *entry)
{
    const struct ks_sql_row *row = &pass->schedule->rows[entry->index];
    const struct ks_sql_kind *kind = row->kind;
    struct use uses[kind->needs.count + kind->provides.count + 1];
    kind->dialect->split(row->bytes, kind->write->column_count, kind->cells);
    size_t count = find_uses(pass, kind, NEEDS, uses);
    count += find_uses(pass, kind, PROVIDES, uses + count);

    uint64_t after = pass->barrier;
    for (size_t i = 0; i < count; i++)
        after = later(after, last_at_other_end(pass, &uses[i]));
    uint64_t step = step_after(after, kind);
    if (kind->grouped)
        step = join_group(pass, entry, kind, step);
    for (size_t i = 0; i < count; i++)
        note_use(pass, &uses[i], step);
    return step;
}

/* Deletes that follow each other share a step. */
static uint64_t place_barrier(struct pass *pass, const struct ks_sql_kind *kind)
{
    bool follows_its_like = pass->last == pass->barrier && pass->barrier % ROUND == kind->order;
    if (!follows_its_like || kind->method != KS_SQL_DELETE)
        pass->barrier = step_after(pass->last, kind);
    return pass->barrier;
}

void ks_sql_place_related(struct ks_sql_schedule *schedule, struct ks_ranked *entries, size_t count,
                          int first_round)
{
    struct ks_arena arena = {0};
    struct pass pass = {
        .schedule = schedule,
        .number = ++schedule->passes,
        .barrier = (uint64_t)first_round * ROUND,
        .last = (uint64_t)first_round * ROUND,
        .groups.value_size = sizeof(struct group),
        .parents.value_size = sizeof(struct ends),
        .keys = ks_new_array(&arena, struct key_ends, schedule->parent_key_count),
    };
    for (struct ks_ranked *entry = entries; entry < entries + count; entry++) {
        const struct ks_sql_kind *kind = schedule->rows[entry->index].kind;
        entry->rank = kind->is_barrier ? place_barrier(&pass, kind) : place_row(&pass, entry);
        pass.last = later(pass.last, entry->rank);
    }
    ks_number_map_free(&pass.groups);
    ks_number_map_free(&pass.parents);
    ks_buffer_free(&pass.text);
    ks_arena_free(&arena);
}
