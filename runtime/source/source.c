#include "runtime/source/source.h"

#include <string.h>

static size_t value_size(const struct ks_value *value)
{
    return value->null ? 0 : value->size;
}

size_t ks_message_size(const struct ks_message *message)
{
    size_t size = sizeof *message + value_size(&message->key) + value_size(&message->value);
    ks_each(header, &message->headers)
        size += sizeof *header + strlen(header->name) + value_size(&header->value);
    return size;
}

static void own_value(struct ks_arena *arena, struct ks_value *value)
{
    if (!value->null)
        value->p = ks_copy(arena, value->p, value->size);
}

static const char *own_text(struct ks_arena *arena, const char *text)
{
    return text ? ks_strdup(arena, text) : NULL;
}

struct ks_message *ks_message_copy(struct ks_arena *arena, const struct ks_message *message,
                                   const struct ks_message *neighbour)
{
    struct ks_message *copy = ks_copy(arena, message, sizeof *message);
    bool same_topic = neighbour && strcmp(neighbour->topic, message->topic) == 0;
    copy->topic = same_topic ? neighbour->topic : ks_strdup(arena, message->topic);
    copy->bad_field = own_text(arena, message->bad_field);
    copy->bad_cause = own_text(arena, message->bad_cause);
    own_value(arena, &copy->key);
    own_value(arena, &copy->value);

    size_t count = message->headers.count;
    copy->headers.capacity = count;
    copy->headers.items =
        count ? ks_copy(arena, message->headers.items, count * sizeof(struct ks_header)) : NULL;
    ks_each(header, &copy->headers) {
        header->name = ks_strdup(arena, header->name);
        own_value(arena, &header->value);
    }
    return copy;
}

const struct ks_header *ks_message_header(const struct ks_message *message, const void *name,
                                          size_t size)
{
    for (size_t i = message->headers.count; i-- > 0;) {
        const struct ks_header *header = &message->headers.items[i];
        if (strlen(header->name) == size && memcmp(header->name, name, size) == 0)
            return header;
    }
    return NULL;
}
