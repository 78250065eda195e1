#include "runtime/topics/items.h"

#include <string.h>

#include "runtime/topics/decoder.h"

void ks_begin_loop(struct ks_record *rec, int depth, const char *path)
{
    rec->loops[depth] = (struct ks_loop){.path = path};
    if (depth + 1 < KS_MAX_LOOPS)
        rec->loops[depth + 1].path = NULL;
}

int ks_is_repeated(struct ks_record *rec, struct ks_value *out, const struct ks_value *key,
                   int route)
{
    struct ks_map *seen = &((struct ks_decoder *)rec)->item_keys;
    if (!seen->count) /* its memory went with the last record */
        *seen = (struct ks_map){0};
    size_t size = sizeof route + key->size;
    ks_u8 *name = ks_scratch(rec, size);
    memcpy(name, &route, sizeof route);
    memcpy(name + sizeof route, key->p, key->size);
    out->i = ks_map_get(seen, name, size) != NULL;
    ks_map_put(seen, rec->scratch, name, size, name);
    return 1;
}

static int loops_under_way(const struct ks_record *rec)
{
    int depth = 0;
    while (depth < KS_MAX_LOOPS && rec->loops[depth].path)
        depth++;
    return depth;
}

/* An inner loop's path starts with the outer's, so the innermost index goes in first. */
const char *ks_items_field(const struct ks_record *rec)
{
    const char *field = rec->field;
    for (int i = loops_under_way(rec); field && i--;)
        field = ks_with_index(rec->scratch, field, rec->loops[i].path, rec->loops[i].index.i);
    return field;
}

uint32_t ks_items_note(const struct ks_record *rec, struct ks_batch *batch)
{
    size_t first = batch->items.count;
    for (int i = 0, depth = loops_under_way(rec); i < depth; i++)
        ks_push(KS_HEAP, &batch->items,
                {rec->loops[i].path, (int32_t)rec->loops[i].index.i, i + 1 == depth});
    return (uint32_t)first + 1;
}

int ks_items_refuse_count(struct ks_record *rec)
{
    ks_refuse(rec, "the record makes more than %d rows", KS_MAX_ROWS);
    return ks_blame(rec, KS_STAGE_TRANSFORM, "$value");
}
