#include "compiler/expr/unreliable.h"

#include "compiler/expr/reads.h"

static bool is_unreliable(const struct record *record, const struct expr *leaf)
{
    if (leaf->kind == EXPR_KEY_SLOT)
        return record->is_truncate;
    for (const struct slot *slot = leaf->slot; slot; slot = slot->parent) {
        ks_each(reliable, &record->reliable)
            if (slot == *reliable)
                return false;
        if (slot == record->unreliable)
            return true;
    }
    return false;
}

bool expr_is_unreliable(struct compilation *c, const struct record *record,
                        const struct expr *value)
{
    struct exprs leaves = expr_reads(c, value);
    ks_each(leaf, &leaves)
        if (is_unreliable(record, *leaf))
            return true;
    return false;
}
