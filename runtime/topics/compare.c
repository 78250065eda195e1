#include "runtime/topics/compare.h"

#include <string.h>

bool ks_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool ks_same_columns(const struct ks_live_table *a, const struct ks_live_table *b)
{
    ks_each(column, &a->columns) {
        const struct ks_live_column *other = ks_live_column(b, column->name);
        if (!other || strcmp(column->type, other->type) != 0 ||
            ks_column_required(column) != ks_column_required(other) ||
            column->not_null != other->not_null)
            return false;
    }
    return a->columns.count == b->columns.count;
}

static bool same_column(const struct ks_live_column *a, const struct ks_live_column *b)
{
    return ks_same_text(a->name, b->name) && ks_same_text(a->type, b->type) &&
           ks_same_text(a->base_type, b->base_type) && ks_same_text(a->parts, b->parts) &&
           a->is_enum == b->is_enum && a->not_null == b->not_null &&
           a->has_default == b->has_default && a->identity == b->identity &&
           a->generated == b->generated && a->primary == b->primary;
}

static bool same_names(const struct ks_strings *a, const struct ks_strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = ks_same_text(a->items[i], b->items[i]);
    return same;
}

bool ks_same_table(const struct ks_live_table *a, const struct ks_live_table *b)
{
    bool same = a->columns.count == b->columns.count &&
                a->unique_keys.count == b->unique_keys.count && a->quirks.count == b->quirks.count;
    for (size_t i = 0; same && i < a->columns.count; i++)
        same = same_column(&a->columns.items[i], &b->columns.items[i]);
    for (size_t i = 0; same && i < a->unique_keys.count; i++)
        same = same_names(&a->unique_keys.items[i], &b->unique_keys.items[i]);
    for (size_t i = 0; same && i < a->quirks.count; i++)
        same = ks_same_text(a->quirks.items[i].kind, b->quirks.items[i].kind) &&
               ks_same_text(a->quirks.items[i].name, b->quirks.items[i].name);
    return same;
}
