#include "runtime/source/source.h"

#include <string.h>

size_t ks_message_size(const struct ks_message *message)
{
    size_t size = sizeof *message + ks_part_size(&message->key) + ks_part_size(&message->value);
    ks_each(header, &message->headers)
        size += sizeof *header + strlen(header->name) + ks_part_size(&header->value);
    return size;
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
