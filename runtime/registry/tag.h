/* What a key or value says of its schema: an id, and for Protobuf which of the schema's messages
 * it is. A kind of registry fills it in from wherever its framing puts those. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/record.h"
#include "runtime/base/arena.h"

enum {
    KS_MAX_TAG = 384
};

enum ks_selector {
    KS_NO_SELECTOR,
    KS_BY_INDEXES, /* Confluent's: the place in the file, and then in each enclosing message */
    KS_BY_NAME,    /* Apicurio's: the name of a message at the file's top level */
    KS_BY_RANK,    /* Glue's: the place among all of the file's messages, sorted by name */
};

struct ks_schema_tag {
    ks_u8 bytes[KS_MAX_TAG]; /* the id, then the selector; equal bytes mean the same */
    size_t id_size, size;
    enum ks_selector selector;

    struct ks_value body;
    bool is_prefix; /* all that stands before the body is the tag, and nothing else is */
};

/* Begins a tag. `sort` tells a framing's sorts of id apart, and becomes the first of its bytes. */
void ks_tag_set_id(struct ks_schema_tag *tag, ks_u8 sort, const ks_u8 *id, size_t size);

/* Each gives the tag its selector, if the bytes are one. Those that take move `from` past it. */
bool ks_tag_take_indexes(struct ks_schema_tag *tag, struct ks_value *from);
bool ks_tag_take_rank(struct ks_schema_tag *tag, struct ks_value *from);
bool ks_tag_set_name(struct ks_schema_tag *tag, const struct ks_value *name);

/* Its bytes, as the record had them. */
struct ks_value ks_tag_selector(const struct ks_schema_tag *tag);

/* The selector as people spell it: "1.2", "Order" or "3". */
const char *ks_tag_selector_text(struct ks_arena *arena, const struct ks_schema_tag *tag);

/* The indexes, as "1.2", of the message that it selects in a .proto file; NULL if there is none. */
const char *ks_tag_select(struct ks_arena *arena, const struct ks_schema_tag *tag,
                          const char *proto);

static inline struct ks_value ks_bytes_after(const struct ks_value *bytes, size_t size)
{
    return (struct ks_value){.p = bytes->p + size, .size = bytes->size - size};
}
