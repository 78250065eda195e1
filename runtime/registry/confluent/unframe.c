/* Confluent's framing: a schema's id or GUID, then Protobuf's message indexes. They stand in a
 * header, or else in front of the body. */
#include <endian.h>
#include <string.h>

#include "runtime/codecs/binary.h"
#include "runtime/formats/guess.h"
#include "runtime/registry/confluent/confluent.h"
#include "runtime/registry/signs.h"

enum {
    MAGIC_ID = 0
};

enum ks_status ks_confluent_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                                    struct ks_schema_tag *tag, struct ks_error *error)
{
    const struct ks_value *part = lookup->is_key ? &message->key : &message->value;
    const struct ks_value *header = ks_framing_header(message, lookup->is_key, KS_CONFLUENT_ID);
    const struct ks_value *bytes = header ? header : part;
    if (!ks_looks_framed(bytes))
        return header ? ks_fail(error, KS_REFUSED, "the header %s holds no schema id",
                                ks_framing_headers(lookup->is_key)[KS_CONFLUENT_ID])
                      : ks_refuse_unframed(lookup, message, error);

    ks_u8 magic = bytes->p[0];
    ks_tag_set_id(tag, magic, bytes->p + 1, magic == MAGIC_ID ? sizeof(uint32_t) : KS_UUID_SIZE);
    struct ks_value rest = ks_bytes_after(bytes, tag->id_size);
    if (lookup->is_protobuf)
        ks_tag_take_indexes(tag, &rest);
    tag->is_prefix = !header;
    tag->body = header ? ks_bytes_after(part, 0) : rest;
    return KS_OK;
}

bool ks_confluent_is_guid(const struct ks_schema_tag *tag)
{
    return tag->bytes[0] != MAGIC_ID;
}

const char *ks_confluent_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
{
    if (ks_confluent_is_guid(tag)) {
        char text[KS_UUID_TEXT];
        ks_print_uuid(text, tag->bytes + 1);
        return ks_strndup(arena, text, sizeof text);
    }
    uint32_t id;
    memcpy(&id, tag->bytes + 1, sizeof id);
    return ks_format(arena, "%d", (int32_t)be32toh(id));
}
