/* Apicurio's framings. An id is in a header, whose name says its type; or it follows a zero byte,
 * in eight bytes or in four. Ids count from 1, so four zeros can only start a long one. */
#include <inttypes.h>
#include <string.h>

#include "runtime/registry/apicurio/apicurio.h"
#include "runtime/registry/signs.h"

enum {
    SHORT_ID = 4,
    LONG_ID = 8,
    LEAST_KEY = 1 << 3,
};

enum sort {
    GLOBAL_IN_HEADER,
    CONTENT_IN_HEADER,
    IN_PREFIX,
};

struct ks_apicurio_id ks_apicurio_id_of(const struct ks_schema_tag *tag)
{
    uint64_t number = 0;
    for (size_t i = 1; i < tag->id_size; i++)
        number = number << 8 | tag->bytes[i];

    /* Version 2's serializers write a long global id, and version 3's a short content id. */
    bool is_content = tag->bytes[0] == CONTENT_IN_HEADER || tag->id_size == 1 + SHORT_ID;
    return (struct ks_apicurio_id){(int64_t)number, is_content ? KS_CONTENT_ID : KS_GLOBAL_ID,
                                   tag->bytes[0] == IN_PREFIX};
}

const char *ks_apicurio_id_text(struct ks_arena *arena, const struct ks_schema_tag *tag)
{
    return ks_format(arena, "%" PRId64, ks_apicurio_id_of(tag).number);
}

/* Version 3 can add Confluent's indexes after a name. Their count is too small for a
 * field's key. */
static void skip_indexes(struct ks_value *body)
{
    struct ks_schema_tag unused = {0};
    if (body->size && body->p[0] < LEAST_KEY)
        ks_tag_take_indexes(&unused, body);
}

static bool take_name(struct ks_schema_tag *tag)
{
    struct ks_value name;
    size_t size = ks_apicurio_name_in(&tag->body, &name);
    if (!size || !ks_tag_set_name(tag, &name))
        return false;
    tag->body = ks_bytes_after(&tag->body, size);
    tag->is_prefix = false; /* what follows the name decides where the body starts */
    skip_indexes(&tag->body);
    return true;
}

/* Version 3 names the message both in a header and before the body. */
static void read_name_header(const struct ks_value *name, struct ks_schema_tag *tag)
{
    struct ks_value again;
    size_t size = ks_apicurio_name_in(&tag->body, &again);
    if (ks_tag_set_name(tag, name) && size && again.size == name->size &&
        memcmp(again.p, name->p, name->size) == 0)
        tag->body = ks_bytes_after(&tag->body, size);
    skip_indexes(&tag->body);
}

static enum ks_status read_headers(const struct ks_lookup *lookup, const struct ks_message *message,
                                   enum ks_framing_header header, struct ks_schema_tag *tag,
                                   struct ks_error *error)
{
    const struct ks_value *id = ks_framing_header(message, lookup->is_key, header);
    if (id->size != LONG_ID)
        return ks_fail(error, KS_REFUSED, "the header %s holds no schema id",
                       ks_framing_headers(lookup->is_key)[header]);
    ks_tag_set_id(tag, header == KS_APICURIO_GLOBAL_ID ? GLOBAL_IN_HEADER : CONTENT_IN_HEADER,
                  id->p, LONG_ID);
    tag->is_prefix = false;

    if (lookup->is_protobuf) {
        const struct ks_value *name =
            ks_framing_header(message, lookup->is_key, KS_APICURIO_MESSAGE);
        if (name)
            read_name_header(name, tag);
        else
            take_name(tag);
        return KS_OK;
    }
    const struct ks_value *encoding =
        ks_framing_header(message, lookup->is_key, KS_APICURIO_ENCODING);
    if (encoding && encoding->size == 4 && memcmp(encoding->p, "JSON", 4) == 0 &&
        strcmp(lookup->format, "avro") == 0)
        return ks_fail(error, KS_REFUSED,
                       "it is in Avro's JSON encoding, which kspec does not read: have its "
                       "producer set apicurio.registry.avro.encoding=BINARY");
    return KS_OK;
}

enum ks_status ks_apicurio_unframe(struct ks_lookup *lookup, const struct ks_message *message,
                                   struct ks_schema_tag *tag, struct ks_error *error)
{
    const struct ks_value *part = lookup->is_key ? &message->key : &message->value;
    tag->body = (struct ks_value){.p = part->p, .size = part->size};
    for (enum ks_framing_header header = KS_APICURIO_CONTENT_ID; header <= KS_APICURIO_GLOBAL_ID;
         header++)
        if (ks_framing_header(message, lookup->is_key, header))
            return read_headers(lookup, message, header, tag, error);

    bool is_long = part->size > SHORT_ID && memcmp(part->p + 1, "\0\0\0", SHORT_ID) == 0;
    size_t size = is_long ? LONG_ID : SHORT_ID;
    if (part->size <= size || part->p[0] != 0)
        return ks_refuse_unframed(lookup, message, error);
    ks_tag_set_id(tag, IN_PREFIX, part->p + 1, size);
    tag->body = ks_bytes_after(part, 1 + size);
    tag->is_prefix = true;

    /* Confluent's serializers can use this registry too, and they write indexes. */
    if (lookup->is_protobuf && !take_name(tag))
        ks_tag_take_indexes(tag, &tag->body);
    return KS_OK;
}
