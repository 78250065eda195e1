#include "runtime/registry/signs.h"

#include <string.h>

#include "runtime/formats/guess.h"
#include "runtime/formats/varint.h"
#include "runtime/registry/tag.h"

enum {
    FIRST_STRING = '\n', /* Protobuf's key of field 1, where that has a size */
    SHORT_PREFIX = 5,
};

#define HEADERS(part, protobuf_suffix)                                    \
    {                                                                     \
        [KS_CONFLUENT_ID] = "__" part "_schema_id",                       \
        [KS_APICURIO_CONTENT_ID] = "apicurio." part ".contentId",         \
        [KS_APICURIO_GLOBAL_ID] = "apicurio." part ".globalId",           \
        [KS_APICURIO_ENCODING] = "apicurio." part ".encoding",            \
        [KS_APICURIO_MESSAGE] = "apicurio.protobuf.type" protobuf_suffix, \
        "apicurio." part ".msgType", NULL                                 \
    }

const char *const *ks_framing_headers(bool is_key)
{
    static const char *const of_key[] = HEADERS("key", ".key");
    static const char *const of_value[] = HEADERS("value", "");
    return is_key ? of_key : of_value;
}

const struct ks_value *ks_framing_header(const struct ks_message *message, bool is_key,
                                         enum ks_framing_header header)
{
    const char *name = ks_framing_headers(is_key)[header];
    const struct ks_header *found = ks_message_header(message, name, strlen(name));
    return found && !found->value.null ? &found->value : NULL;
}

size_t ks_apicurio_name_in(const struct ks_value *bytes, struct ks_value *name)
{
    uint64_t size, name_size;
    const ks_u8 *at = ks_varint(bytes->p, bytes->p + bytes->size, &size);
    if (!at || size < 3 || size > (size_t)(bytes->p + bytes->size - at) || *at != FIRST_STRING)
        return 0;
    const ks_u8 *end = at + size, *text = ks_varint(at + 1, end, &name_size);
    if (!text || name_size != (size_t)(end - text))
        return 0;
    *name = (struct ks_value){.p = text, .size = name_size};
    return ks_looks_like_text(name) ? (size_t)(end - bytes->p) : 0;
}

static const char *guess_by_headers(const struct ks_message *message, bool is_key)
{
    if (ks_framing_header(message, is_key, KS_CONFLUENT_ID))
        return "confluent";
    return ks_framing_header(message, is_key, KS_APICURIO_CONTENT_ID) ||
                   ks_framing_header(message, is_key, KS_APICURIO_GLOBAL_ID)
               ? "apicurio"
               : NULL;
}

/* Registries count their ids from 1, and few get to 2^24. */
static bool starts_with_short_id(const struct ks_value *part)
{
    return part->size >= SHORT_PREFIX && memcmp(part->p, "\0\0", 2) == 0 &&
           memcmp(part->p, "\0\0\0\0", SHORT_PREFIX) != 0;
}

const char *ks_framing_guess(const struct ks_message *message, bool is_key)
{
    const struct ks_value *part = is_key ? &message->key : &message->value;
    if (part->null)
        return NULL;
    const char *by_headers = guess_by_headers(message, is_key);
    if (by_headers)
        return by_headers;
    if (ks_looks_like_glue(part))
        return "glue";
    if (ks_looks_like_apicurio(part))
        return "apicurio";
    if (!starts_with_short_id(part))
        return NULL;
    struct ks_value rest = ks_bytes_after(part, SHORT_PREFIX), name;
    return ks_apicurio_name_in(&rest, &name) ? "apicurio" : "confluent";
}

/* No schema has the id 0, with which any small 64-bit integer would start. */
bool ks_may_have_schema_id(const struct ks_message *message, bool is_key)
{
    const struct ks_value *part = is_key ? &message->key : &message->value;
    return ks_framing_guess(message, is_key) ||
           (!part->null && ks_looks_framed(part) && memcmp(part->p, "\0\0\0\0", SHORT_PREFIX) != 0);
}
