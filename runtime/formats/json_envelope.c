/* Takes Connect's envelope apart. Like Connect, it wants those two members and no other. */
#include "runtime/formats/json_envelope.h"

#include "runtime/codecs/json_token.h"

enum {
    LONGEST_NAME = 7 * 6 /* "payload", with every letter escaped */
};

static bool is_named(const ks_u8 *token, const ks_u8 *token_end, const char *wanted)
{
    struct ks_json_fault fault;
    ks_u8 name[LONGEST_NAME];
    size_t size = (size_t)(token_end - token) - 2;
    const ks_u8 *end = size <= sizeof name ? ks_json_unescape(token + 1, size, name, &fault) : NULL;
    return end && (size_t)(end - name) == strlen(wanted) && !memcmp(name, wanted, strlen(wanted));
}

/* Reads `before`, then one of the two members. Returns NULL when something else is there. */
static const ks_u8 *read_member(const ks_u8 *at, const ks_u8 *end, ks_u8 before,
                                struct ks_json_envelope *out, struct ks_json_fault *fault)
{
    if (ks_json_peek(at, end) != before)
        return NULL;
    bool has_escapes;
    const ks_u8 *name = ks_json_skip_space(at + 1, end), *name_end;
    const ks_u8 *value = ks_json_name_end(name, end, &name_end, &has_escapes, fault);
    if (!value || !(at = ks_json_skip(value, end, fault)))
        return NULL;
    value = ks_json_skip_space(value, end);

    struct ks_value *member = is_named(name, name_end, "schema")    ? &out->schema
                              : is_named(name, name_end, "payload") ? &out->payload
                                                                    : NULL;
    if (!member || member->p)
        return NULL;
    *member = (struct ks_value){.p = value, .size = (size_t)(at - value)};
    return ks_json_skip_space(at, end);
}

bool ks_json_envelope_split(const struct ks_value *text, struct ks_json_envelope *out)
{
    struct ks_json_fault fault;
    const ks_u8 *end = text->p + text->size, *at = ks_json_skip_preamble(text->p, end);
    *out = (struct ks_json_envelope){0};
    return (at = read_member(at, end, '{', out, &fault)) &&
           (at = read_member(at, end, ',', out, &fault)) && ks_json_peek(at, end) == '}' &&
           ks_json_skip_space(at + 1, end) == end;
}

bool ks_json_is_null(const struct ks_value *text)
{
    const ks_u8 *end = text->p + text->size, *at = text->p;
    if (ks_json_peek(at, end) == '{')
        return false;
    at = ks_json_skip_preamble(at, end);
    return end - at >= 4 && memcmp(at, "null", 4) == 0 && ks_json_skip_space(at + 4, end) == end;
}
