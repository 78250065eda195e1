/* The database is asked, in one query for each kind and constraint, how the rows stand to what is
 * stored. What they do to each other is worked out here, by going through them in order: a parent
 * may arrive before its child, two rows may clash, and a delete may free a value.
 *
 * That takes every row which is not found wanting to be accepted. The engine then writes just
 * those, and believes the verdicts only if the server takes them all. So a refusal that is missed
 * costs time, while a wrong one would lose a record: wherever there is doubt, a row is let through.
 *
 * Rows are numbered from 1 here, so that 0 is "none" and earlier than all. */
#include "runtime/sql/screen.h"

#include "runtime/base/number_map.h"
#include "runtime/catalogue/obstacle.h"
#include "runtime/catalogue/quote.h"
#include "runtime/sql/session.h"

struct table {
    size_t number;
    struct ks_strings keys; /* by which its rows are updated and deleted */
    bool is_followed;       /* every row shows those, so it is known which stored rows it touches */
    bool is_cascaded_to;    /* a barrier may change its rows */
    uint32_t disturbed;     /* the last row that may have changed any of them */
};

/* For each kind. */
struct plan {
    struct table *table;
    const int *key_cells; /* if the table is followed, and has keys */
    KS_LIST(struct ks_sql_row *) rows;
    size_t next; /* of those */
    KS_LIST(struct ks_sql_row_question *) clashes;
    struct ks_sql_row_question **orphans; /* one for each need, or NULL */
    struct ks_sql_row_question *idle;
};

enum effect {
    PERHAPS,
    STORES,  /* the table then has a row with its values */
    REMOVES, /* or none with its key */
    NOTHING,
};

/* The last row that may have changed what is stored under a key. */
struct touch {
    uint32_t row;
    enum effect effect;
};

/* The last row that has stored a unique value. */
struct holder {
    uint64_t key;
    uint64_t row;
};

/* The first row that may have stored a parent. */
struct provider {
    uint64_t row;
};

/* Maps go by hashes. Two keys that share one cast doubt on each other, and values are compared. */
struct screen {
    struct ks_sink *sink;
    struct ks_sql_schedule *schedule;
    struct ks_arena arena;
    struct plan *plans;
    KS_LIST(struct ks_sql_row_question *) questions;

    struct ks_number_map touches, holders, providers;
    bool *unknown_providers; /* by parent key: some row may have stored any parent */
    uint32_t barrier;        /* the last */
    bool has_moved_parents;  /* a barrier has changed values that foreign keys refer to */
    struct ks_buffer text, other_text;
};

/* The row at hand. It is in kind->cells. */
struct visit {
    const struct ks_sql_row *row;
    const struct ks_sql_kind *kind;
    const struct plan *plan;
    uint32_t number;
    size_t position; /* among the rows of its kind */
    bool has_key;
    uint64_t key;
    enum effect effect;
};

static bool is_plain_insert(const struct ks_sql_kind *kind)
{
    return kind->method == KS_SQL_INSERT;
}

static bool has_version(const struct ks_sql_kind *kind)
{
    int cell = kind->write->newer_by;
    return cell >= 0 && !(kind->unchanged && kind->unchanged[cell]);
}

/* Does such a row put its values into one stored row, if it does anything? */
static bool is_predictable(const struct ks_sql_kind *kind)
{
    if (is_plain_insert(kind))
        return !kind->guarded;
    if (kind->write->partial)
        return false;
    for (int cell = 0; cell < kind->write->key_count; cell++)
        if (ks_cell_column(kind->write, cell)->flags & KS_COLUMN_NULL_KEY)
            return false;
    if (has_version(kind) &&
        ks_sql_column_traits(kind->live, kind->columns[kind->write->newer_by])->stamped)
        return false;
    return !ks_sql_removes(kind) && !kind->guarded && kind->write->key_count &&
           ks_keys_are_unique(kind->write, kind->live);
}

static bool always_stores(const struct ks_sql_kind *kind)
{
    return is_plain_insert(kind) || (kind->write->op == KS_UPSERT && !kind->unchanged &&
                                     !kind->write->partial && !has_version(kind));
}

static bool may_clash(const struct ks_sql_kind *kind, const struct ks_strings *columns)
{
    return kind->dialect->enforces_keys &&
           (is_plain_insert(kind) ||
            ks_keys_among(kind->write, columns) < (size_t)kind->write->key_count);
}

bool ks_sql_can_screen(const struct ks_sink *sink, const struct ks_sql_schedule *schedule)
{
    bool has_constraint = false;
    ks_each(item, &schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        if (ks_sql_traits(kind->live)->watched)
            return false;
        if (!is_predictable(kind))
            continue;
        has_constraint |= kind->needs.count > 0;
        ks_each(columns, &kind->live->unique_keys)
            has_constraint |= may_clash(kind, columns);
    }
    return has_constraint && sink->driver->ask;
}

static struct table *table_of(struct screen *s, struct ks_map *tables,
                              const struct ks_live_table *live)
{
    const char *name = ks_sql_table(&s->arena, live->schema, live->name);
    struct table *table = ks_map_find(tables, name);
    if (table)
        return table;
    table = ks_new(&s->arena, struct table);
    *table = (struct table){.number = tables->count,
                            .is_followed = true,
                            .is_cascaded_to = ks_sql_traits(live)->refers && !live->id};
    ks_each(key, &live->foreign_keys)
        table->is_cascaded_to |= key->acts_on_delete || key->acts_on_update;
    ks_map_set(tables, &s->arena, name, table);
    return table;
}

static void find_tables(struct screen *s)
{
    struct ks_map tables = {0};
    ks_each(item, &s->schedule->kinds) {
        const struct ks_sql_kind *kind = *item;
        struct table *table = s->plans[kind->number].table = table_of(s, &tables, kind->live);
        size_t keys = is_plain_insert(kind) ? 0 : (size_t)kind->write->key_count;
        if (!table->keys.count)
            for (size_t cell = 0; cell < keys; cell++)
                ks_push(&s->arena, &table->keys, kind->columns[cell]->name);
        else if (keys)
            table->is_followed &=
                keys == table->keys.count && ks_keys_among(kind->write, &table->keys) == keys;
    }
    ks_each(item, &s->schedule->kinds) {
        struct plan *plan = &s->plans[(*item)->number];
        if (!plan->table->keys.count || (*item)->method == KS_SQL_TRUNCATE)
            continue;
        plan->key_cells = ks_sql_comparable_cells(&s->arena, *item, &plan->table->keys);
        plan->table->is_followed &= plan->key_cells != NULL;
    }
    ks_each(kind, &s->schedule->kinds)
        if (!s->plans[(*kind)->number].table->is_followed)
            s->plans[(*kind)->number].key_cells = NULL;
}

static struct ks_sql_row_question *pose(struct screen *s, const struct ks_sql_kind *kind,
                                        struct ks_sql_row_question question)
{
    const struct plan *plan = &s->plans[kind->number];
    question.kind = kind;
    question.rows = plan->rows.items;
    question.count = plan->rows.count;
    question.found = ks_new_array(&s->arena, bool, question.count);
    if (question.holder_cells)
        question.holders = ks_new_array(&s->arena, struct ks_sql_cell *, question.count);
    return *ks_push(&s->arena, &s->questions, ks_copy(&s->arena, &question, sizeof question));
}

/* No update changes a column that is always an identity. */
static bool are_stored(const struct ks_sql_kind *kind, const int *cells, size_t count)
{
    for (size_t i = 0; cells && i < count && !is_plain_insert(kind); i++)
        if (cells[i] >= kind->write->key_count && kind->columns[cells[i]]->identity)
            return false;
    return cells != NULL;
}

static void pose_questions(struct screen *s, const struct ks_sql_kind *kind)
{
    struct plan *plan = &s->plans[kind->number];
    size_t posed = s->questions.count;
    plan->orphans = ks_new_array(&s->arena, struct ks_sql_row_question *, kind->needs.count);
    if (!plan->rows.count || !is_predictable(kind) || (!always_stores(kind) && !plan->key_cells))
        return;
    ks_each(columns, &kind->live->unique_keys) {
        const int *cells = ks_sql_comparable_cells(&s->arena, kind, columns);
        if (may_clash(kind, columns) && are_stored(kind, cells, columns->count) &&
            (is_plain_insert(kind) || plan->key_cells))
            ks_push(
                &s->arena, &plan->clashes,
                pose(s, kind,
                     (struct ks_sql_row_question){KS_SQL_CLASHES, .columns = columns,
                                                  .cells = cells, .holder_cells = plan->key_cells,
                                                  .holder_width = plan->table->keys.count}));
    }
    ks_each(need, &kind->needs) {
        const struct ks_foreign_key *key = need->foreign_key;
        if (are_stored(kind, need->cells, key->columns.count) &&
            !(key->deferrable && s->sink->defers))
            plan->orphans[need - kind->needs.items] =
                pose(s, kind,
                     (struct ks_sql_row_question){KS_SQL_ORPHANS, .foreign_key = key,
                                                  .columns = &key->columns, .cells = need->cells});
    }
    if (!always_stores(kind) && s->questions.count > posed)
        plan->idle = pose(s, kind, (struct ks_sql_row_question){.subject = KS_SQL_IDLE});
}

static const struct ks_sql_row *row_numbered(const struct screen *s, uint64_t number)
{
    return &s->schedule->rows[number - 1];
}

/* A record's first rows count as written until a later one is refused. */
static bool stands(const struct screen *s, uint64_t number)
{
    return number && !row_numbered(s, number)->refusal;
}

static uint32_t last_disturbance(const struct screen *s, const struct table *table)
{
    return table->is_cascaded_to && s->barrier > table->disturbed ? s->barrier : table->disturbed;
}

static bool hash_key(struct screen *s, const struct visit *v, const struct ks_sql_cell *row,
                     uint64_t *hash)
{
    const struct table *table = v->plan->table;
    return ks_sql_hash_cells(&s->text, table->number, v->kind, row, v->plan->key_cells,
                             table->keys.count, hash);
}

static struct touch last_touch(const struct screen *s, uint64_t key)
{
    const struct touch *touch = ks_number_map_get(&s->touches, key);
    return touch ? *touch : (struct touch){0};
}

/* Takes another row apart, beside the one at hand. */
static const struct ks_sql_cell *cells_of(const struct ks_sql_row *row)
{
    const struct ks_sql_kind *kind = row->kind;
    struct ks_sql_cell *cells = kind->cells + kind->write->column_count;
    kind->dialect->split(row->bytes, kind->write->column_count, cells);
    return cells;
}

/* Of a row whose key an earlier one has stored. */
static enum effect effect_after(const struct visit *v, const struct ks_sql_row *earlier)
{
    const struct ks_sql_kind *kind = v->kind;
    if (kind->write->op == KS_INSERT_IGNORE)
        return NOTHING;
    if (!has_version(kind))
        return STORES;
    if (earlier->kind != kind || !ks_sql_versions_compare(kind))
        return PERHAPS;
    int cell = kind->write->newer_by;
    return ks_sql_is_newer(kind, cells_of(earlier)[cell], kind->cells[cell]) ? NOTHING : STORES;
}

static enum effect effect_of(const struct screen *s, const struct visit *v)
{
    const struct ks_sql_kind *kind = v->kind;
    if (kind->method == KS_SQL_DELETE)
        return has_version(kind) ? PERHAPS : REMOVES;
    if (!is_predictable(kind))
        return PERHAPS;
    if (always_stores(kind))
        return STORES;
    if (!v->has_key || !v->plan->idle || !v->plan->idle->is_answered)
        return PERHAPS;

    struct touch last = last_touch(s, v->key);
    if (last_disturbance(s, v->plan->table) > last.row)
        return PERHAPS;
    if (!last.row)
        return v->plan->idle->found[v->position] ? NOTHING : STORES;
    if (!stands(s, last.row) || last.effect == PERHAPS)
        return PERHAPS;
    if (last.effect == REMOVES)
        return ks_sql_inserts(kind) ? STORES : NOTHING;
    return effect_after(v, row_numbered(s, last.row));
}

/* Leaves the values in s->text. */
static bool hash_values(struct screen *s, const struct visit *v,
                        const struct ks_sql_row_question *question, uint64_t *hash)
{
    return question->is_answered &&
           ks_sql_hash_cells(&s->text, (uintptr_t)question->columns, v->kind, v->kind->cells,
                             question->cells, question->columns->count, hash);
}

static bool has_same_values(struct screen *s, const struct ks_sql_row *row,
                            const struct ks_strings *columns)
{
    uint64_t hash;
    ks_each(question, &s->plans[row->kind->number].clashes)
        if ((*question)->columns == columns)
            return ks_sql_hash_cells(&s->other_text, (uintptr_t)columns, row->kind, cells_of(row),
                                     (*question)->cells, columns->count, &hash) &&
                   ks_buffer_size(&s->text) == ks_buffer_size(&s->other_text) &&
                   memcmp(s->text.start, s->other_text.start, ks_buffer_size(&s->text)) == 0;
    return false;
}

static bool clashes_with_earlier(struct screen *s, const struct visit *v,
                                 const struct ks_sql_row_question *question)
{
    uint64_t hash;
    const struct holder *holder =
        hash_values(s, v, question, &hash) ? ks_number_map_get(&s->holders, hash) : NULL;
    if (!holder || !stands(s, holder->row) || last_disturbance(s, v->plan->table) > holder->row)
        return false;
    if (v->plan->key_cells && last_touch(s, holder->key).row != holder->row)
        return false;
    if (!is_plain_insert(v->kind) && (!v->has_key || v->key == holder->key))
        return false;
    return has_same_values(s, row_numbered(s, holder->row), question->columns);
}

static bool clashes_with_stored(struct screen *s, const struct visit *v,
                                const struct ks_sql_row_question *question)
{
    if (!question->is_answered || !question->found[v->position] ||
        last_disturbance(s, v->plan->table))
        return false;
    if (!question->holder_cells)
        return true;
    struct ks_sql_cell *holder = v->kind->cells + v->kind->write->column_count;
    for (size_t i = 0; i < question->holder_width; i++)
        holder[question->holder_cells[i]] = question->holders[v->position][i];
    uint64_t key;
    return hash_key(s, v, holder, &key) && !last_touch(s, key).row;
}

/* No earlier row can have given the stored one this parent, since it would have been
 * refused too. */
static bool is_orphan(struct screen *s, const struct visit *v, const struct ks_sql_reference *need,
                      const struct ks_sql_row_question *question)
{
    uint64_t hash;
    if (!question || !question->is_answered || !question->found[v->position] ||
        s->has_moved_parents || s->unknown_providers[need->key->number] ||
        !ks_sql_hash_parent(&s->text, v->kind, need, &hash))
        return false;
    const struct provider *provider = ks_number_map_get(&s->providers, hash);
    return !provider || !stands(s, provider->row);
}

/* The constraint that refuses the row, in the order that servers check them; or NULL. */
static const struct ks_sql_row_question *judge(struct screen *s, const struct visit *v)
{
    ks_each(question, &v->plan->clashes)
        if (clashes_with_stored(s, v, *question) || clashes_with_earlier(s, v, *question))
            return *question;
    for (size_t i = 0; i < v->kind->needs.count; i++)
        if (is_orphan(s, v, &v->kind->needs.items[i], v->plan->orphans[i]))
            return v->plan->orphans[i];
    return NULL;
}

/* Comes before the row is judged, as it may be its own parent. */
static void note_parents(struct screen *s, const struct visit *v)
{
    s->has_moved_parents |= v->kind->is_barrier && !ks_sql_removes(v->kind);
    ks_each(provision, &v->kind->provides) {
        uint64_t hash;
        s->unknown_providers[provision->key->number] |= !provision->cells;
        if (!provision->cells || !ks_sql_hash_parent(&s->text, v->kind, provision, &hash))
            continue;
        struct provider *provider = ks_number_map_at(&s->providers, hash);
        if (!stands(s, provider->row))
            provider->row = v->number;
    }
}

static void note_changes(struct screen *s, const struct visit *v)
{
    const struct ks_sql_kind *kind = v->kind;
    if (kind->is_barrier)
        s->barrier = v->number;
    if (v->has_key)
        *(struct touch *)ks_number_map_at(&s->touches, v->key) =
            (struct touch){v->number, v->effect};
    else if (!v->plan->key_cells && !is_plain_insert(kind) && kind->method != KS_SQL_INSERT_NEW)
        v->plan->table->disturbed = v->number;

    uint64_t hash;
    ks_each(question, &v->plan->clashes)
        if (v->effect == STORES && hash_values(s, v, *question, &hash))
            *(struct holder *)ks_number_map_at(&s->holders, hash) =
                (struct holder){v->key, v->number};
}

/* Returns the question whose constraint refuses the row, or NULL. */
static const struct ks_sql_row_question *visit(struct screen *s, size_t index, size_t position)
{
    const struct ks_sql_row *row = &s->schedule->rows[index];
    const struct ks_sql_kind *kind = row->kind;
    struct visit v = {row, kind, &s->plans[kind->number], (uint32_t)index + 1,
                      .position = position};
    kind->dialect->split(row->bytes, kind->write->column_count, kind->cells);
    v.has_key = v.plan->key_cells && hash_key(s, &v, kind->cells, &v.key);
    v.effect = effect_of(s, &v);
    if (v.effect == NOTHING)
        return NULL;
    note_parents(s, &v);
    const struct ks_sql_row_question *broken = v.effect == STORES ? judge(s, &v) : NULL;
    if (!broken)
        note_changes(s, &v);
    return broken;
}

static void screen_record(struct screen *s, size_t start, size_t end)
{
    struct ks_sql_row *rows = s->schedule->rows;
    const struct ks_sql_row_question *broken = NULL;
    const char *why = NULL;
    for (size_t i = start; i < end; i++) {
        size_t position = s->plans[rows[i].kind->number].next++;
        if (!broken && (broken = visit(s, i, position))) {
            why = s->sink->driver->word_refusal(s->sink, broken, &rows[i]);
            rows[i].is_culprit = true;
        }
    }
    for (size_t i = start; i < end && broken; i++) {
        rows[i].refusal = why;
        rows[i].is_screened = true;
        rows[i].by_foreign_key = broken->subject == KS_SQL_ORPHANS;
    }
}

bool ks_sql_screen(struct ks_sink *sink, struct ks_sql_schedule *schedule,
                   const struct ks_batch *batch, size_t start, size_t end)
{
    struct screen s = {
        .sink = sink,
        .schedule = schedule,
        .touches.value_size = sizeof(struct touch),
        .holders.value_size = sizeof(struct holder),
        .providers.value_size = sizeof(struct provider),
    };
    s.plans = ks_new_array(&s.arena, struct plan, schedule->kinds.count);
    s.unknown_providers = ks_new_array(&s.arena, bool, schedule->parent_key_count);
    for (struct ks_sql_row *row = schedule->rows + start; row < schedule->rows + end; row++)
        if (!row->refusal)
            ks_push(&s.arena, &s.plans[row->kind->number].rows, row);
    find_tables(&s);
    ks_each(kind, &schedule->kinds)
        pose_questions(&s, *kind);

    bool is_asked =
        s.questions.count && sink->driver->ask(sink, s.questions.items, s.questions.count);
    for (size_t row = start, next; row < end && is_asked && !sink->status; row = next) {
        next = ks_batch_record_end(batch, row);
        if (!schedule->rows[row].refusal)
            screen_record(&s, row, next);
    }
    ks_number_map_free(&s.touches);
    ks_number_map_free(&s.holders);
    ks_number_map_free(&s.providers);
    ks_buffer_free(&s.text);
    ks_buffer_free(&s.other_text);
    ks_arena_free(&s.arena);
    return !is_asked || !sink->status;
}
