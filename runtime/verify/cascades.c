/* A foreign key may remove or change a row when the pipeline deletes its parent or changes its key,
 * and no record says so. Each such parent sets a bit, by its hash. A row that differs is in doubt
 * if its parent's bit is set, or if the parent may have gone without a delete that names it. */
#include "runtime/verify/verification.h"

enum {
    BITS = 1 << 24
};

static struct ks_verified_table *parent_of(const struct ks_verification *v,
                                           const struct ks_foreign_key *key)
{
    ks_each(table, &v->tables)
        if ((*table)->live && (*table)->live->id && strcmp((*table)->live->id, key->parent_id) == 0)
            return *table;
    return NULL;
}

/* Returns whether all of them are compared. */
static bool find_columns(struct ks_arena *arena, const struct ks_verified_table *table,
                         const struct ks_strings *names, struct ks_columns *out)
{
    ks_each(name, names) {
        int column = ks_compared_column(table, *name);
        if (column >= 0)
            ks_push(arena, out, column);
    }
    return out->count == names->count;
}

static bool deletes_name(const struct ks_verified_table *parent, const struct ks_columns *columns)
{
    ks_each(write, &parent->writes)
        ks_each(column, columns)
            if ((*write)->write.op == KS_TRUNCATE ||
                ((*write)->write.op == KS_DELETE && !ks_columns_have(&(*write)->keys, *column)))
                return false;
    return true;
}

static bool acts(const struct ks_verification *v, const struct ks_foreign_key *key)
{
    return key->acts_on_delete || (key->acts_on_update && v->has_key_changes);
}

static bool is_cascaded_to(const struct ks_verification *v, const struct ks_verified_table *table)
{
    ks_each(key, &table->live->foreign_keys)
        if (acts(v, key) && parent_of(v, key))
            return true;
    return false;
}

static void add_path(struct ks_verification *v, struct ks_verified_table *child,
                     struct ks_verified_table *parent, const struct ks_foreign_key *key)
{
    struct ks_cascade_path near = {.seed = parent->number,
                                   .acts_on_update = key->acts_on_update && v->has_key_changes},
                           far = near;
    bool are_compared = find_columns(&v->arena, child, &key->columns, &near.columns);
    are_compared &= find_columns(&v->arena, parent, &key->parent_columns, &far.columns);
    near.is_untraced =
        !are_compared || !deletes_name(parent, &far.columns) || is_cascaded_to(v, parent);
    ks_push(&v->arena, &child->cascades, near);
    ks_push(&v->arena, &parent->referrers, far);
    if (!v->deleted_parents)
        v->deleted_parents = ks_alloc(&v->arena, BITS / 8);
}

void ks_cascades_settle(struct ks_verification *v)
{
    ks_each(child, &v->tables) {
        if (!(*child)->live)
            continue;
        ks_each(key, &(*child)->live->foreign_keys) {
            struct ks_verified_table *parent = acts(v, key) ? parent_of(v, key) : NULL;
            if (parent)
                add_path(v, *child, parent, key);
        }
    }
}

static uint64_t bit_of(struct ks_verification *v, const struct ks_verified_table *table,
                       const struct ks_cascade_path *path, const ks_u8 *const *cells)
{
    return (ks_hash_columns(v, table, &path->columns, cells) + path->seed) % BITS;
}

void ks_cascades_note(struct ks_verification *v, const struct ks_verified_table *parent,
                      const ks_u8 *const *cells)
{
    ks_each(path, &parent->referrers) {
        uint64_t bit = bit_of(v, parent, path, cells);
        v->deleted_parents[bit / 8] |= 1U << bit % 8;
    }
}

bool ks_cascade_reaches(struct ks_verification *v, const struct ks_verified_table *table,
                        const ks_u8 *const *cells, enum ks_difference difference, int column)
{
    ks_each(path, &table->cascades) {
        uint64_t bit = bit_of(v, table, path, cells);
        if ((difference != KS_EXTRA || path->acts_on_update) &&
            (column < 0 || ks_columns_have(&path->columns, column)) &&
            (path->is_untraced || v->deleted_parents[bit / 8] & 1U << bit % 8))
            return true;
    }
    return false;
}
