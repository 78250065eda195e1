#include "runtime/sink/batch.h"

#include <string.h>

const char *ks_with_index(struct ks_arena *arena, const char *field, const char *items,
                          int64_t index)
{
    size_t size = strlen(items);
    if (strncmp(field, items, size) != 0)
        return field;
    return ks_format(arena, "%.*s%ld%s", (int)size - 1, field, index, field + size - 1);
}

/* An inner loop's path starts with the outer's, so the innermost index goes in first. */
static const char *name_of(struct ks_arena *arena, const struct ks_item *item)
{
    const char *name = item->is_innermost ? item->path : name_of(arena, item + 1);
    return ks_with_index(arena, name, item->path, item->index);
}

bool ks_batch_refuse_row(struct ks_batch *batch, size_t row, const char *cause)
{
    const struct ks_batch_row *refused = &batch->rows.items[row];
    struct ks_arena arena = {0};
    if (refused->item)
        cause = ks_format(&arena, "field %s: %s",
                          name_of(&arena, &batch->items.items[refused->item - 1]), cause);
    bool goes_on = batch->refused(batch, refused->record, cause);
    ks_arena_free(&arena);
    return goes_on;
}
