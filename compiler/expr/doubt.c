#include "compiler/expr/doubt.h"

#include "runtime/base/map.h"

static bool reads_doubtful(struct compilation *c, const struct record *record,
                           const struct expr *value, struct ks_map *seen)
{
    if (!value || ks_map_get(seen, (const void *)&value, sizeof(void *)))
        return false;
    ks_map_put(seen, &c->arena, (const void *)&value, sizeof(void *), value);

    if (value->kind == EXPR_KEY_SLOT)
        return record->is_truncate;
    for (const struct slot *slot = value->slot; slot; slot = slot->parent)
        if (slot == record->doubtful)
            return true;
    ks_each(argument, &value->args)
        if (reads_doubtful(c, record, *argument, seen))
            return true;
    return reads_doubtful(c, record, value->presence, seen);
}

bool expr_is_doubtful(struct compilation *c, const struct record *record, const struct expr *value)
{
    return reads_doubtful(c, record, value, &(struct ks_map){0});
}
