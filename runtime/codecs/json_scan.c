/* The validating scanner, and strings' escapes. */
#include "runtime/codecs/json_scan.h"

#include "runtime/base/bom.h"
#include "runtime/codecs/json_token.h"
#include "runtime/codecs/utf8.h"

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
};

const ks_u8 ks_json_short_escapes[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

enum ks_json_kind ks_json_kind_of(ks_u8 first)
{
    switch (first) {
    case 'n':
        return KS_JSON_NULL;
    case 't':
    case 'f':
        return KS_JSON_BOOLEAN;
    case '"':
        return KS_JSON_STRING;
    case '[':
        return KS_JSON_ARRAY;
    case '{':
        return KS_JSON_OBJECT;
    default:
        return KS_JSON_NUMBER;
    }
}

const char *ks_json_kind_name(enum ks_json_kind kind)
{
    static const char *const names[] = {
        [KS_JSON_NULL] = "null",       [KS_JSON_BOOLEAN] = "a boolean",
        [KS_JSON_NUMBER] = "a number", [KS_JSON_STRING] = "a string",
        [KS_JSON_ARRAY] = "an array",  [KS_JSON_OBJECT] = "an object",
    };
    return names[kind];
}

const ks_u8 *ks_json_skip_preamble(const ks_u8 *at, const ks_u8 *end)
{
    return ks_json_skip_space(at + ks_bom_size(at, (size_t)(end - at)), end);
}

const ks_u8 *ks_json_string_rest(const ks_u8 *at, const ks_u8 *end, bool *has_escapes,
                                 struct ks_json_fault *fault)
{
    while (at < end) {
        if (*at >= 0x80) {
            size_t size = ks_utf8_character(at, end);
            if (!size)
                return ks_json_fail(fault, at, "a string is not valid UTF-8");
            at += size;
        } else if (*at == '"') {
            return at + 1;
        } else if (*at == '\\') {
            size_t size = ks_json_escape_size(at, end);
            if (!size)
                return ks_json_fail(fault, at, "a backslash starts no valid escape");
            *has_escapes = true;
            at += size;
        } else if (*at < ' ') {
            return ks_json_fail(fault, at, "a string holds a raw line break or control character");
        } else {
            at = ks_json_plain_run(at, end);
        }
    }
    return ks_json_fail(fault, at, "a string has no closing quote");
}

/* The arrays and objects that are open, by the bracket that will close each. */
struct nesting {
    int depth;
    ks_u8 closers[KS_MAX_DEPTH];
};

/* After a value: closes whatever ends there, and passes the comma before the next, if any. */
KS_JSON_INLINE const ks_u8 *leave_value(struct nesting *open, const ks_u8 *at, const ks_u8 *end,
                                        struct ks_json_fault *fault)
{
    for (; open->depth > 0; open->depth--, at++) {
        ks_u8 closer = open->closers[open->depth - 1];
        ks_u8 next = ks_json_next(&at, end);
        if (next == ',')
            return ks_json_skip_space(at + 1, end);
        if (next != closer)
            return ks_json_fail(fault, at,
                                closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    }
    return at;
}

const ks_u8 *ks_json_skip_within(const ks_u8 *at, const ks_u8 *end, int depth,
                                 struct ks_json_fault *fault)
{
    struct nesting open;
    open.depth = 0;
    bool has_escapes;
    const ks_u8 *name_end;

    do {
        ks_u8 first = ks_json_next(&at, end);
        if (first == '{' || first == '[') {
            if (depth + open.depth >= KS_MAX_DEPTH)
                return ks_json_fail(fault, at, "arrays and objects are nested too deeply");
            ks_u8 closer = open.closers[open.depth++] = first == '{' ? '}' : ']';
            at = ks_json_skip_space(at + 1, end);
            if (ks_json_peek(at, end) == closer)
                at = leave_value(&open, at, end, fault);
        } else if ((at = ks_json_scalar_end(at, end, &has_escapes, fault))) {
            at = leave_value(&open, at, end, fault);
        }
        if (at && open.depth > 0 && open.closers[open.depth - 1] == '}')
            at = ks_json_name_end(at, end, &name_end, &has_escapes, fault);
    } while (at && open.depth > 0);
    return at;
}

bool ks_json_validate(const ks_u8 *text, size_t size, struct ks_json_fault *fault)
{
    const ks_u8 *end = text + size, *at = ks_json_skip(text, end, fault);
    if (at && (at = ks_json_skip_space(at, end)) < end)
        at = ks_json_fail(fault, at, "there is more after the value");
    return at != NULL;
}

/* The number in a well-formed \uXXXX. */
static uint32_t code_unit(const ks_u8 *escape)
{
    uint32_t unit = 0;
    for (int i = 2; i < KS_JSON_LONG_ESCAPE; i++)
        unit = unit << 4 | ((escape[i] & 0xfU) + (escape[i] > '9' ? 9 : 0));
    return unit;
}

static bool is_surrogate(uint32_t unit, uint32_t half)
{
    return (unit & 0xfc00) == half;
}

/* Reads a well-formed escape, or the pair of them that makes one character. */
static const ks_u8 *read_escape(const ks_u8 *at, const ks_u8 *end, uint32_t *character,
                                struct ks_json_fault *fault)
{
    if (at[1] != 'u') {
        *character = ks_json_short_escapes[at[1]];
        return at + 2;
    }
    const ks_u8 *next = at + KS_JSON_LONG_ESCAPE;
    uint32_t unit = *character = code_unit(at);
    if (!is_surrogate(unit, HIGH_SURROGATE) && !is_surrogate(unit, LOW_SURROGATE))
        return next;
    if (!is_surrogate(unit, HIGH_SURROGATE) || end - next < KS_JSON_LONG_ESCAPE ||
        memcmp(next, "\\u", 2) != 0 || !is_surrogate(code_unit(next), LOW_SURROGATE))
        return ks_json_fail(fault, at, "a string holds half a surrogate pair");
    *character = 0x10000 + ((unit - HIGH_SURROGATE) << 10) + (code_unit(next) - LOW_SURROGATE);
    return next + KS_JSON_LONG_ESCAPE;
}

ks_u8 *ks_json_unescape(const ks_u8 *text, size_t size, ks_u8 *out, struct ks_json_fault *fault)
{
    const ks_u8 *end = text + size, *escape;
    while ((escape = memchr(text, '\\', (size_t)(end - text)))) {
        out = mempcpy(out, text, (size_t)(escape - text));
        uint32_t character;
        if (!(text = read_escape(escape, end, &character, fault)))
            return NULL;
        out += ks_utf8_encode(character, out);
    }
    return mempcpy(out, text, (size_t)(end - text));
}

bool ks_json_escapes_are_text(const ks_u8 *text, size_t size, struct ks_json_fault *fault)
{
    const ks_u8 *end = text + size, *escape;
    while (text && (escape = memchr(text, '\\', (size_t)(end - text)))) {
        uint32_t character;
        text = read_escape(escape, end, &character, fault);
        if (text && character == 0)
            text = ks_json_fail(fault, escape, "a string holds a NUL character");
    }
    return text != NULL;
}
