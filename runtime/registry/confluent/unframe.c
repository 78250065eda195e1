/* Confluent's framing: a schema's id or GUID, then Protobuf's message indexes. They stand in a
 * header, or else in front of the body. */
#include <endian.h>
#include <string.h>

#include "runtime/codecs/binary.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/varint.h"
#include "runtime/registry/confluent/confluent.h"

enum {
    MAGIC_ID = 0,
    ID_END = 1 + 4,
    GUID_END = 1 + KS_UUID_SIZE,
};

/* A count, then that many indexes; a count of 0 stands for the first message. */
static bool read_indexes(struct ks_schema_tag *tag, const ks_u8 *end)
{
    uint64_t number;
    const ks_u8 *at = ks_varint(tag->p + tag->id_size, end, &number);
    if (!at || number % 2 || number / 2 > KS_MAX_INDEXES)
        return false;

    tag->index_count = ks_unzigzag(number);
    for (int64_t i = 0; i < tag->index_count; i++) {
        at = ks_varint(at, end, &number);
        if (!at || number % 2 || number / 2 > INT32_MAX)
            return false;
        tag->indexes[i] = ks_unzigzag(number);
    }
    tag->size = (size_t)(at - tag->p);
    return true;
}

static const struct ks_value *last_header(const struct ks_message *message, const char *name)
{
    const struct ks_header *header = ks_message_header(message, name, strlen(name));
    return header && !header->value.null ? &header->value : NULL;
}

static enum ks_status refuse_unframed(const struct ks_lookup *lookup, const struct ks_value *part,
                                      struct ks_error *error)
{
    const char *bare =
        lookup->is_key ? "; if no key does, set `framing: none` and a `schema` in source.key"
                       : "; if no value does, set `framing: none` and a `schema` in source.value";
    /* Protobuf can pass for text, but for its first byte. */
    bool is_text = ks_looks_like_text(part) && part->p[0] != '\n';
    return ks_fail(error, KS_REFUSED, "it does not start with a schema id, as %s does%s%s",
                   lookup->format, ks_guess_format(part, lookup->is_key), is_text ? "" : bare);
}

enum ks_status ks_confluent_unframe(const struct ks_lookup *lookup,
                                    const struct ks_message *message, struct ks_schema_tag *tag,
                                    struct ks_error *error)
{
    const char *name = lookup->is_key ? "__key_schema_id" : "__value_schema_id";
    const struct ks_value *part = lookup->is_key ? &message->key : &message->value;
    const struct ks_value *header = last_header(message, name), *bytes = header ? header : part;
    if (!ks_looks_framed(bytes))
        return header ? ks_fail(error, KS_REFUSED, "the header %s holds no schema id", name)
                      : refuse_unframed(lookup, part, error);

    tag->p = bytes->p;
    tag->size = tag->id_size = bytes->p[0] == MAGIC_ID ? ID_END : GUID_END;
    tag->is_prefix = !header;
    tag->index_count = 0;
    tag->lacks_indexes = lookup->has_indexes && !read_indexes(tag, bytes->p + bytes->size);
    return KS_OK;
}

bool ks_confluent_is_guid(const struct ks_schema_tag *tag)
{
    return tag->id_size == GUID_END;
}

const char *ks_confluent_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
{
    if (ks_confluent_is_guid(tag)) {
        char text[KS_UUID_TEXT];
        ks_print_uuid(text, tag->p + 1);
        return ks_strndup(arena, text, sizeof text);
    }
    uint32_t id;
    memcpy(&id, tag->p + 1, sizeof id);
    return ks_format(arena, "%d", (int32_t)be32toh(id));
}
