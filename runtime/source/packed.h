/* A copy of a message that takes little room, since a batch keeps tens of thousands. */
#pragma once

#include "runtime/source/source.h"

struct ks_packed {
    const struct ks_message *rest; /* all that is not below; neighbours share it when they can */
    int64_t offset, timestamp;
    int64_t key_size, value_size; /* -1 for null */
    ks_u8 bytes[];                /* the key, then the value */
};

/* Copies all but the schemas. `neighbour` is NULL, or an earlier copy in the same arena. */
const struct ks_packed *ks_pack(struct ks_arena *arena, const struct ks_message *message,
                                const struct ks_packed *neighbour);

/* The result points into the copy. */
static inline void ks_unpack(const struct ks_packed *packed, struct ks_message *out)
{
    size_t key_size = packed->key_size < 0 ? 0 : (size_t)packed->key_size;
    size_t value_size = packed->value_size < 0 ? 0 : (size_t)packed->value_size;
    *out = *packed->rest;
    out->offset = packed->offset;
    out->timestamp.i = packed->timestamp;
    out->key = (struct ks_value){
        .p = packed->bytes, .size = key_size, .null = packed->key_size < 0 ? KS_NULL : 0};
    out->value = (struct ks_value){.p = packed->bytes + key_size,
                                   .size = value_size,
                                   .null = packed->value_size < 0 ? KS_NULL : 0};
}

static inline const struct ks_message *ks_unpacked(struct ks_arena *arena,
                                                   const struct ks_packed *packed)
{
    struct ks_message *message = ks_new(arena, struct ks_message);
    ks_unpack(packed, message);
    return message;
}
