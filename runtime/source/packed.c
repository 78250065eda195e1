#include "runtime/source/packed.h"

#include <string.h>

static bool has_own_rest(const struct ks_message *message)
{
    return message->headers.count || message->bad_cause || message->letter;
}

static bool can_share(const struct ks_message *a, const struct ks_message *b)
{
    return !has_own_rest(a) && !has_own_rest(b) && a->partition == b->partition &&
           a->timestamp.null == b->timestamp.null && a->key_schema == b->key_schema &&
           a->value_schema == b->value_schema;
}

static const char *own_text(struct ks_arena *arena, const char *text)
{
    return text ? ks_strdup(arena, text) : NULL;
}

static const struct ks_message *copy_rest(struct ks_arena *arena, const struct ks_message *message,
                                          const struct ks_message *neighbour)
{
    bool same_topic = neighbour && strcmp(neighbour->topic, message->topic) == 0;
    if (same_topic && can_share(neighbour, message))
        return neighbour;

    struct ks_message *copy = ks_copy(arena, message, sizeof *message);
    copy->topic = same_topic ? neighbour->topic : ks_strdup(arena, message->topic);
    copy->bad_field = own_text(arena, message->bad_field);
    copy->bad_cause = own_text(arena, message->bad_cause);
    size_t count = message->headers.count;
    copy->headers.capacity = count;
    copy->headers.items =
        count ? ks_copy(arena, message->headers.items, count * sizeof(struct ks_header)) : NULL;
    ks_each(header, &copy->headers) {
        header->name = ks_strdup(arena, header->name);
        if (!header->value.null)
            header->value.p = ks_copy(arena, header->value.p, header->value.size);
    }
    return copy;
}

const struct ks_packed *ks_pack(struct ks_arena *arena, const struct ks_message *message,
                                const struct ks_packed *neighbour)
{
    const struct ks_value *key = &message->key, *value = &message->value;
    size_t key_size = ks_part_size(key), value_size = ks_part_size(value);
    struct ks_packed *packed = ks_take(arena, sizeof *packed + key_size + value_size);
    *packed = (struct ks_packed){
        .rest = copy_rest(arena, message, neighbour ? neighbour->rest : NULL),
        .offset = message->offset,
        .timestamp = message->timestamp.i,
        .key_size = key->null ? -1 : (int64_t)key_size,
        .value_size = value->null ? -1 : (int64_t)value_size,
    };
    if (key_size)
        memcpy(packed->bytes, key->p, key_size);
    if (value_size)
        memcpy(packed->bytes + key_size, value->p, value_size);
    return packed;
}
