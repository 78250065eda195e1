#include "compiler/expr/doubt.h"

#include "compiler/expr/reads.h"

static bool is_in_doubt(const struct record *record, const struct expr *leaf)
{
    if (leaf->kind == EXPR_KEY_SLOT)
        return record->is_truncate;
    for (const struct slot *slot = leaf->slot; slot; slot = slot->parent) {
        ks_each(certain, &record->certain)
            if (slot == *certain)
                return false;
        if (slot == record->doubtful)
            return true;
    }
    return false;
}

bool expr_is_doubtful(struct compilation *c, const struct record *record, const struct expr *value)
{
    struct exprs leaves = expr_reads(c, value);
    ks_each(leaf, &leaves)
        if (is_in_doubt(record, *leaf))
            return true;
    return false;
}
