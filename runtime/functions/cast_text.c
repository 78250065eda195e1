/* Casts between strings, bytes, booleans, uuids and JSON. */
#include "runtime/abi/cast.h"

#include <stdio.h>
#include <strings.h>

#include "runtime/base/arena.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/utf8.h"
#include "runtime/functions/result.h"

int ks_boolean_to_string(KS_CAST)
{
    (void)rec;
    return in->i ? ks_give_span(out, "true", 4) : ks_give_span(out, "false", 5);
}

int ks_string_to_boolean(KS_CAST)
{
    static const char *const words[] = {"false", "true", "f", "t", "0", "1"};

    for (size_t i = 0; i < KS_COUNT(words); i++)
        if (strlen(words[i]) == in->size && !strncasecmp(words[i], (const char *)in->p, in->size))
            return ks_give_integer(out, i & 1);
    return ks_give_parsed(rec, in, "is neither true nor false");
}

int ks_uuid_to_string(KS_CAST)
{
    char text[KS_UUID_TEXT];
    ks_print_uuid(text, in->p);
    return ks_give_copy(rec, out, text, sizeof text);
}

int ks_string_to_uuid(KS_CAST)
{
    ks_u8 uuid[KS_UUID_SIZE];
    if (!ks_parse_uuid(in->p, in->size, uuid))
        return ks_give_parsed(rec, in, "is not a uuid");
    return ks_give_copy(rec, out, uuid, sizeof uuid);
}

int ks_uuid_to_bytes(KS_CAST)
{
    (void)rec;
    return ks_give_span(out, in->p, KS_UUID_SIZE);
}

int ks_bytes_to_uuid(KS_CAST)
{
    if (in->size != KS_UUID_SIZE)
        return ks_refuse(rec, "a uuid has 16 bytes, not %lu", in->size);
    return ks_give_span(out, in->p, in->size);
}

int ks_bytes_to_string(KS_CAST)
{
    return ks_utf8_check(rec, in) && ks_give_span(out, in->p, in->size);
}

int ks_bytes_to_base64(KS_CAST)
{
    size_t mark = ks_text_mark(rec);
    ks_base64_encode(&rec->text, in->p, in->size);
    return ks_give_text(rec, out, mark);
}

int ks_bytes_to_hex(KS_CAST)
{
    size_t mark = ks_text_mark(rec);
    ks_hex_encode(&rec->text, in->p, in->size);
    return ks_give_text(rec, out, mark);
}

int ks_base64_to_bytes(KS_CAST)
{
    size_t mark = ks_text_mark(rec);
    if (!ks_base64_decode(&rec->text, in->p, in->size))
        return ks_give_parsed(rec, in, "is not base64");
    return ks_give_text(rec, out, mark);
}

int ks_hex_to_bytes(KS_CAST)
{
    size_t mark = ks_text_mark(rec);
    if (!ks_hex_decode(&rec->text, in->p, in->size))
        return ks_give_parsed(rec, in, "is not hexadecimal");
    return ks_give_text(rec, out, mark);
}

static int refuse_json(struct ks_record *rec, const struct ks_value *text,
                       const struct ks_json_fault *fault)
{
    char why[128];
    snprintf(why, sizeof why, "is not valid JSON at byte %td: %s", fault->at - text->p + 1,
             fault->why);
    return ks_give_parsed(rec, text, why);
}

int ks_string_to_json(KS_CAST)
{
    struct ks_json_fault fault;

    if (!in->size)
        return ks_refuse(rec, "an empty string is not JSON");
    if (!ks_json_validate(in->p, in->size, &fault))
        return refuse_json(rec, in, &fault);
    return ks_give_span(out, in->p, in->size);
}

/* JSON that came from a string keeps its white space, since a json column does. */
static inline struct ks_value trimmed(const struct ks_value *json)
{
    const ks_u8 *end = json->p + json->size, *start = ks_json_skip_space(json->p, end);

    while (end[-1] <= ' ')
        end--;
    return (struct ks_value){.p = start, .size = (size_t)(end - start)};
}

static int unquote(struct ks_record *rec, struct ks_value *out, const struct ks_value *string)
{
    const ks_u8 *inside = string->p + 1;
    size_t size = string->size - 2;
    struct ks_json_fault fault;

    if (!memchr(inside, '\\', size))
        return ks_give_span(out, inside, size);

    ks_u8 *text = ks_scratch(rec, size), *end = ks_json_unescape(inside, size, text, &fault);
    return end ? ks_give_span(out, text, (size_t)(end - text)) : refuse_json(rec, string, &fault);
}

int ks_json_to_string(KS_CAST)
{
    struct ks_value json = trimmed(in);

    if (*json.p == 'n')
        out->null = KS_NULL;
    return *json.p == '"' ? unquote(rec, out, &json) : ks_give_span(out, json.p, json.size);
}

static int text_of_kind(KS_CAST, enum ks_json_kind wanted)
{
    enum ks_json_kind kind = ks_json_kind_of(*trimmed(in).p);

    if (kind != wanted && kind != KS_JSON_NULL)
        return ks_refuse(rec, "expected %s, found %s", ks_json_kind_name(wanted),
                         ks_json_kind_name(kind));
    return ks_json_to_string(rec, out, in);
}

int ks_text_of_json_boolean(KS_CAST)
{
    return text_of_kind(rec, out, in, KS_JSON_BOOLEAN);
}

int ks_text_of_json_number(KS_CAST)
{
    return text_of_kind(rec, out, in, KS_JSON_NUMBER);
}

int ks_text_of_json_string(KS_CAST)
{
    return text_of_kind(rec, out, in, KS_JSON_STRING);
}
