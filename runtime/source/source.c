#include "runtime/source/source.h"

#include <string.h>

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
