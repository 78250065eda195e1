#include "runtime/registry/tag.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/formats/proto_lexer.h"
#include "runtime/formats/proto_messages.h"
#include "runtime/formats/varint.h"

enum {
    MAX_INDEXES = 32
};

struct indexes {
    int64_t items[MAX_INDEXES], count;
};

void ks_tag_set_id(struct ks_schema_tag *tag, ks_u8 sort, const ks_u8 *id, size_t size)
{
    tag->bytes[0] = sort;
    memcpy(tag->bytes + 1, id, size);
    tag->size = tag->id_size = 1 + size;
    tag->selector = KS_NO_SELECTOR;
}

static bool set_selector(struct ks_schema_tag *tag, enum ks_selector selector, const ks_u8 *bytes,
                         size_t size)
{
    if (size >= KS_MAX_TAG - tag->id_size)
        return false;
    tag->selector = selector;
    tag->bytes[tag->id_size] = (ks_u8)selector;
    memcpy(tag->bytes + tag->id_size + 1, bytes, size);
    tag->size = tag->id_size + 1 + size;
    return true;
}

struct ks_value ks_tag_selector(const struct ks_schema_tag *tag)
{
    return ks_bytes_after(&(struct ks_value){.p = tag->bytes, .size = tag->size}, tag->id_size + 1);
}

static bool take(struct ks_schema_tag *tag, enum ks_selector selector, struct ks_value *from,
                 const ks_u8 *end)
{
    if (!end || !set_selector(tag, selector, from->p, (size_t)(end - from->p)))
        return false;
    *from = ks_bytes_after(from, (size_t)(end - from->p));
    return true;
}

/* A count, then that many indexes; a count of 0 stands for the first message. Returns their end. */
static const ks_u8 *read_indexes(const struct ks_value *from, struct indexes *out)
{
    uint64_t number;
    const ks_u8 *end = from->p + from->size, *at = ks_varint(from->p, end, &number);
    if (!at || number % 2 || number / 2 > MAX_INDEXES)
        return NULL;

    out->count = ks_unzigzag(number);
    for (int64_t i = 0; i < out->count; i++) {
        at = ks_varint(at, end, &number);
        if (!at || number % 2 || number / 2 > INT32_MAX)
            return NULL;
        out->items[i] = ks_unzigzag(number);
    }
    return at;
}

bool ks_tag_take_indexes(struct ks_schema_tag *tag, struct ks_value *from)
{
    struct indexes unused;
    return take(tag, KS_BY_INDEXES, from, read_indexes(from, &unused));
}

bool ks_tag_take_rank(struct ks_schema_tag *tag, struct ks_value *from)
{
    uint64_t unused;
    return take(tag, KS_BY_RANK, from, ks_varint(from->p, from->p + from->size, &unused));
}

bool ks_tag_set_name(struct ks_schema_tag *tag, const struct ks_value *name)
{
    for (size_t i = 0; i < name->size; i++)
        if (!isalnum(name->p[i]) && name->p[i] != '_')
            return false;
    return name->size && set_selector(tag, KS_BY_NAME, name->p, name->size);
}

static struct indexes indexes_of(const struct ks_schema_tag *tag)
{
    struct ks_value bytes = ks_tag_selector(tag);
    struct indexes indexes = {0};
    read_indexes(&bytes, &indexes);
    return indexes;
}

static uint64_t rank_of(const struct ks_schema_tag *tag)
{
    struct ks_value bytes = ks_tag_selector(tag);
    uint64_t rank = 0;
    ks_varint(bytes.p, bytes.p + bytes.size, &rank);
    return rank;
}

const char *ks_tag_selector_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
{
    if (tag->selector == KS_BY_NAME)
        return ks_strndup(arena, ks_tag_selector(tag).p, ks_tag_selector(tag).size);
    if (tag->selector == KS_BY_RANK)
        return ks_format(arena, "%llu", (unsigned long long)rank_of(tag));

    struct indexes indexes = indexes_of(tag);
    struct ks_buffer text = {0};
    ks_printf(&text, "%d", (int)indexes.items[0]);
    for (int64_t i = 1; i < indexes.count; i++)
        ks_printf(&text, ".%d", (int)indexes.items[i]);
    return ks_buffer_finish(&text, arena);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct ks_proto_message *)a)->name,
                  ((const struct ks_proto_message *)b)->name);
}

static const char *select_among(struct ks_proto_messages messages, const struct ks_schema_tag *tag,
                                const char *name)
{
    if (tag->selector == KS_BY_NAME) {
        ks_each(message, &messages)
            if (strcmp(message->name, name) == 0)
                return message->indexes;
        return NULL;
    }
    if (rank_of(tag) >= messages.count)
        return NULL;
    qsort(messages.items, messages.count, sizeof *messages.items, by_name);
    return messages.items[rank_of(tag)].indexes;
}

const char *ks_tag_select(struct ks_arena *arena, const struct ks_schema_tag *tag,
                          const char *proto)
{
    const char *text = ks_tag_selector_text(arena, tag);
    if (tag->selector == KS_BY_INDEXES) {
        struct indexes indexes = indexes_of(tag);
        bool is_first = strcmp(text, "0") == 0;
        return !is_first && ks_proto_lacks_message(proto, indexes.items, indexes.count) ? NULL
                                                                                        : text;
    }
    struct ks_arena scratch = {0};
    const char *found = select_among(ks_proto_messages(&scratch, proto), tag, text);
    found = found ? ks_strdup(arena, found) : NULL;
    ks_arena_free(&scratch);
    return found;
}
