#include "runtime/verify/outcome.h"

enum {
    MOST_ROWS = 1000 /* different ones under one hash; each write looks at all of them */
};

static const ks_u8 null_image[] = {KS_IMAGE_NULL}, default_image[] = {KS_IMAGE_ABSENT};

struct writing {
    struct ks_model *model;
    struct ks_model_rows *rows;
    const struct ks_verified_write *write;
    const ks_u8 *const *cells;
    const struct ks_origin *origin;
};

static bool are_same(const struct ks_model *model, const ks_u8 *const *a, const ks_u8 *const *b)
{
    for (size_t i = 0; i < model->table->columns.count; i++)
        if (!ks_images_equal(a[i], b[i]))
            return false;
    return true;
}

void ks_model_add(struct ks_model *model, struct ks_model_rows *rows, struct ks_model_row row)
{
    ks_each(other, rows)
        if (other->is_seed == row.is_seed && are_same(model, other->cells, row.cells)) {
            other->count += row.count;
            other->origin = row.origin;
            return;
        }
    if (rows->count < MOST_ROWS)
        ks_push(KS_HEAP, rows, row);
    else
        model->doubts |= 1U << KS_DOUBT_SIZE;
}

static bool fold_alike(struct ks_model *model, const ks_u8 *a, const ks_u8 *b)
{
    ks_buffer_truncate(&model->folded, 0);
    ks_image_fold(&model->folded, a);
    size_t first = ks_buffer_size(&model->folded);
    ks_image_fold(&model->folded, b);
    return ks_images_equal(model->folded.start, model->folded.start + first);
}

/* A table without a key is searched a second time, as if its latest columns were not there yet. */
static bool has_keys(const struct writing *w, const struct ks_model_row *row, bool is_lenient)
{
    const struct ks_verified_table *table = w->model->table;
    bool is_exact = true;
    ks_each(key, &w->write->keys) {
        const ks_u8 *stored = row->cells[*key], *given = w->cells[*key];
        int flags = table->columns.items[*key].flags;
        if (ks_images_equal(stored, given)) {
            if (*given == KS_IMAGE_NULL && !w->write->write.one_of_equals &&
                !(flags & KS_COLUMN_NULL_KEY))
                return false;
        } else if (table->readings.items[*key].folds && fold_alike(w->model, stored, given)) {
            is_exact = false;
        } else if (!is_lenient || ks_image_has_value(stored) ||
                   !(*stored == KS_IMAGE_ABSENT || flags & KS_COLUMN_NO_HISTORY)) {
            return false;
        }
    }
    w->model->doubts |= (unsigned)!is_exact << KS_DOUBT_COLLATION;
    return is_exact;
}

/* NULL is the oldest version; but to a delete it is none at all. Of two that are equal the one read
 * last wins, and between partitions nothing tells which that was. */
static bool may_replace(const struct writing *w, const struct ks_model_row *row)
{
    int column = w->write->version;
    if (column < 0 || *w->cells[column] == KS_IMAGE_UNCHANGED)
        return true;
    const ks_u8 *stored = row->cells[column], *given = w->cells[column];
    bool has_stored = ks_image_has_value(stored), is_sure = *stored != KS_IMAGE_ABSENT;
    int order = has_stored && ks_image_has_value(given) ? ks_image_compare(given, stored, &is_sure)
                                                        : ks_image_has_value(given) - has_stored;
    if (!is_sure || (!order && !row->is_seed && row->origin.range != w->origin->range))
        w->model->doubts |= 1U << KS_DOUBT_ORDER;
    return order >= 0 || (w->write->write.op == KS_DELETE && !ks_image_has_value(given));
}

static bool has_image(const struct writing *w, enum ks_image_kind kind)
{
    for (size_t i = 0; i < w->write->layout.count; i++)
        if (*w->cells[i] == kind)
            return true;
    return false;
}

static void insert(const struct writing *w)
{
    const struct ks_verified_table *table = w->model->table;
    const struct ks_write *write = &w->write->write;
    if (w->origin->takes_key &&
        (has_image(w, KS_IMAGE_UNCHANGED) || has_image(w, KS_IMAGE_GUARDED)))
        w->model->doubts |=
            1U << KS_DOUBT_KEY_CHANGE; /* the old key's row may have lent the value */
    if ((!write->partial && has_image(w, KS_IMAGE_UNCHANGED)) ||
        (write->may_miss && has_image(w, KS_IMAGE_GUARDED)))
        return; /* the record is bad */
    const ks_u8 **cells = ks_new_array(&w->model->arena, const ks_u8 *, table->columns.count + 1);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct ks_reading *reading = &table->readings.items[i];
        bool is_lacked = *w->cells[i] <= KS_IMAGE_UNCHANGED;
        if (*w->cells[i] == KS_IMAGE_UNCHANGED && reading->live &&
            ks_column_required(reading->live))
            return;
        cells[i] = ks_image_has_value(w->cells[i])     ? w->cells[i]
                   : is_lacked && reading->has_default ? default_image
                                                       : null_image;
    }
    ks_model_add(w->model, w->rows, (struct ks_model_row){cells, 1, .origin = *w->origin});
}

/* No update can set an identity column. */
static void update(const struct writing *w, struct ks_model_row *row)
{
    const struct ks_verified_table *table = w->model->table;
    for (size_t i = 0; i < table->columns.count; i++)
        if (*w->cells[i] == KS_IMAGE_GUARDED && ks_image_has_value(row->cells[i]))
            return; /* the record is bad */
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct ks_live_column *live = table->readings.items[i].live;
        if (*w->cells[i] > KS_IMAGE_UNCHANGED && !(live && live->identity))
            row->cells[i] = ks_image_has_value(w->cells[i]) ? w->cells[i] : null_image;
    }
    row->origin = *w->origin;
}

static void remove_row(struct ks_model_rows *rows, size_t index)
{
    rows->items[index] = rows->items[--rows->count];
}

/* A seed may or may not have been there, so it stays. */
static bool delete_one(const struct writing *w, bool is_lenient)
{
    for (size_t i = 0; i < w->rows->count; i++) {
        struct ks_model_row *row = &w->rows->items[i];
        if (row->is_seed || !has_keys(w, row, is_lenient))
            continue;
        if (!--row->count)
            remove_row(w->rows, i);
        return true;
    }
    return false;
}

void ks_model_write(struct ks_model *model, struct ks_model_rows *rows,
                    const struct ks_verified_write *write, const ks_u8 *const *cells,
                    const struct ks_origin *origin)
{
    const struct writing w = {model, rows, write, cells, origin};
    enum ks_op op = write->write.op;
    if (write->write.one_of_equals) {
        if (!delete_one(&w, false))
            delete_one(&w, true);
        return;
    }
    bool has_match = false;
    for (size_t i = write->keys.count ? rows->count : 0; i-- > 0;) {
        if (!has_keys(&w, &rows->items[i], false))
            continue;
        has_match = true;
        if (op == KS_INSERT_IGNORE || !may_replace(&w, &rows->items[i]))
            continue;
        if (op == KS_DELETE)
            remove_row(rows, i);
        else
            update(&w, &rows->items[i]);
    }
    if (!has_match && ks_makes_rows(&write->write))
        insert(&w);
}
