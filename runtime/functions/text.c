/* Cutting, searching and joining strings. */
#include "runtime/abi/sql.h"

#include "runtime/codecs/regex.h"
#include "runtime/codecs/utf8.h"
#include "runtime/functions/result.h"

/* So that one record cannot exhaust the memory, or hold up a worker. */
enum {
    MAX_GROWN = 64 << 20,
    MAX_TRIMMED_SET = 1024,
    LIKE_STEPS = 5000000, /* and, for each byte of the text: */
    LIKE_STEPS_A_BYTE = 32,
};

static int refuse_too_long(struct ks_record *rec)
{
    return ks_refuse(rec, "the result is longer than %d MiB", MAX_GROWN >> 20);
}

static int check_both(struct ks_record *rec, const struct ks_value *a, const struct ks_value *b)
{
    return ks_utf8_check(rec, a) && ks_utf8_check(rec, b);
}

static ks_i64 length_of(const struct ks_value *text)
{
    return (ks_i64)ks_utf8_length(text->p, text->size);
}

/* The bytes [from, to). */
static int give_part(struct ks_value *out, const struct ks_value *text, size_t from, size_t to)
{
    return from < to ? ks_give_span(out, text->p + from, to - from) : ks_give_span(out, "", 0);
}

static size_t offset_of(const struct ks_value *text, __int128 character)
{
    if (character >= (__int128)text->size)
        return text->size;
    return character <= 0 ? 0 : ks_utf8_skip(text->p, text->size, (size_t)character);
}

/* The characters [from, to), as far as there are any. */
static int give_characters(KS_UNARY, __int128 from, __int128 to)
{
    return ks_utf8_check(rec, a) && give_part(out, a, offset_of(a, from), offset_of(a, to));
}

/* The offset of the next `wanted`, which is not empty, or else the text's size. */
static size_t find(const struct ks_value *text, size_t from, const struct ks_value *wanted)
{
    const ks_u8 *at = from < text->size
                          ? memmem(text->p + from, text->size - from, wanted->p, wanted->size)
                          : NULL;
    return at ? (size_t)(at - text->p) : text->size;
}

int ks_bytes_length(KS_UNARY)
{
    (void)rec;
    return ks_give_integer(out, (ks_i64)a->size);
}

int ks_text_length(KS_UNARY)
{
    return ks_utf8_check(rec, a) && ks_give_integer(out, length_of(a));
}

int ks_text_substring(KS_TERNARY)
{
    if (c->i < 0)
        return ks_refuse(rec, "a substring cannot have the length %ld", c->i);
    return give_characters(rec, out, a, (__int128)b->i - 1, (__int128)b->i - 1 + c->i);
}

int ks_text_left(KS_BINARY)
{
    return give_characters(rec, out, a, 0, b->i < 0 ? length_of(a) + b->i : b->i);
}

int ks_text_right(KS_BINARY)
{
    return give_characters(rec, out, a, (__int128)(b->i < 0 ? 0 : length_of(a)) - b->i, a->size);
}

static size_t character_end(const struct ks_value *text, size_t at)
{
    return at + ks_utf8_character(text->p + at, text->p + text->size);
}

static size_t character_start(const struct ks_value *text, size_t end)
{
    while ((text->p[--end] & 0xc0) == 0x80)
        continue;
    return end;
}

static bool is_among(const struct ks_value *set, const struct ks_value *text, size_t from,
                     size_t to)
{
    return set->size && memmem(set->p, set->size, text->p + from, to - from);
}

static int trim(KS_BINARY, bool leading, bool trailing)
{
    size_t from = 0, to = a->size;

    if (!check_both(rec, a, b))
        return 0;
    if (b->size > MAX_TRIMMED_SET)
        return ks_refuse(rec, "the characters to trim take more than %d bytes", MAX_TRIMMED_SET);
    while (leading && from < to && is_among(b, a, from, character_end(a, from)))
        from = character_end(a, from);
    while (trailing && from < to && is_among(b, a, character_start(a, to), to))
        to = character_start(a, to);
    return give_part(out, a, from, to);
}

int ks_text_trim(KS_BINARY)
{
    return trim(rec, out, a, b, true, true);
}

int ks_text_ltrim(KS_BINARY)
{
    return trim(rec, out, a, b, true, false);
}

int ks_text_rtrim(KS_BINARY)
{
    return trim(rec, out, a, b, false, true);
}

static void put(struct ks_record *rec, const struct ks_value *text)
{
    ks_put(&rec->text, text->p, text->size);
}

int ks_text_append(KS_BINARY)
{
    return ks_text_join(rec, out, a, &(struct ks_value){.size = 0}, b);
}

int ks_text_join(KS_TERNARY)
{
    if (a->null || c->null) {
        *out = a->null ? *c : *a;
        return 1;
    }
    if (a->size + b->size + c->size > MAX_GROWN)
        return refuse_too_long(rec);

    size_t mark = ks_text_mark(rec);
    put(rec, a);
    put(rec, b);
    put(rec, c);
    return ks_give_text(rec, out, mark);
}

int ks_text_repeat(KS_BINARY)
{
    if ((__int128)b->i * a->size > MAX_GROWN)
        return refuse_too_long(rec);

    size_t mark = ks_text_mark(rec);
    for (ks_i64 i = 0; a->size && i < b->i; i++)
        put(rec, a);
    return ks_give_text(rec, out, mark);
}

static int pad(KS_TERNARY, bool on_left)
{
    if (!check_both(rec, a, c))
        return 0;
    if (b->i <= length_of(a) || !c->size)
        return give_characters(rec, out, a, 0, b->i);
    if (b->i > MAX_GROWN / 4)
        return refuse_too_long(rec);

    size_t mark = ks_text_mark(rec);
    if (!on_left)
        put(rec, a);
    for (ks_i64 missing = b->i - length_of(a), step = length_of(c); missing > 0; missing -= step)
        ks_put(&rec->text, c->p, offset_of(c, missing));
    if (on_left)
        put(rec, a);
    return ks_give_text(rec, out, mark);
}

int ks_text_lpad(KS_TERNARY)
{
    return pad(rec, out, a, b, c, true);
}

int ks_text_rpad(KS_TERNARY)
{
    return pad(rec, out, a, b, c, false);
}

int ks_text_reverse(KS_UNARY)
{
    if (!ks_utf8_check(rec, a))
        return 0;

    size_t mark = ks_text_mark(rec);
    for (size_t end = a->size, start; end; end = start) {
        start = character_start(a, end);
        ks_put(&rec->text, a->p + start, end - start);
    }
    return ks_give_text(rec, out, mark);
}

int ks_text_replace(KS_TERNARY)
{
    if (!b->size)
        return ks_give_span(out, a->p, a->size);

    size_t mark = ks_text_mark(rec);
    for (size_t from = 0, at; from < a->size; from = at + b->size) {
        at = find(a, from, b);
        ks_put(&rec->text, a->p + from, at - from);
        if (at < a->size)
            put(rec, c);
        if (c->size > b->size && ks_buffer_size(&rec->text) - mark > MAX_GROWN)
            return refuse_too_long(rec);
    }
    return ks_give_text(rec, out, mark);
}

int ks_text_pattern(KS_UNARY)
{
    struct ks_regex_fault fault;
    return ks_regex_groups(a, &fault) < 0 ? ks_refuse(rec, "%s", fault.why)
                                          : ks_give_span(out, a->p, a->size);
}

/* PostgreSQL's \1, \& and \\ in PCRE2's spelling. */
static void put_replacement(struct ks_buffer *out, const struct ks_value *text)
{
    for (size_t at = 0; at < text->size; at++) {
        ks_u8 byte = text->p[at], next = at + 1 < text->size ? text->p[at + 1] : 0;
        bool is_group = byte == '\\' && (next == '&' || (next >= '1' && next <= '9'));
        if (is_group)
            ks_printf(out, "${%c}", next == '&' ? '0' : next);
        else if (byte == '$')
            ks_puts(out, "$$");
        else
            ks_putc(out, (char)byte);
        at += is_group || (byte == '\\' && next == '\\');
    }
}

int ks_text_regexp_replace(KS_TERNARY, int every)
{
    struct ks_regex_fault fault;
    struct ks_value replacement;
    size_t mark = ks_text_mark(rec);

    if (!check_both(rec, a, c))
        return 0;
    put_replacement(&rec->text, c);
    ks_give_text(rec, &replacement, mark);
    if (!ks_regex_replace(b, &replacement, a, every, a->size + MAX_GROWN, &rec->text, &fault))
        return ks_refuse(rec, "%s", fault.why);
    return ks_give_text(rec, out, mark);
}

int ks_text_chr(KS_UNARY)
{
    ks_u8 bytes[4];

    if (a->i < 0 || a->i > 0x10ffff || (a->i >= 0xd800 && a->i <= 0xdfff))
        return ks_refuse(rec, "no character has the code %ld", a->i);
    return ks_give_copy(rec, out, bytes, ks_utf8_encode((uint32_t)a->i, bytes));
}

static size_t part_end(const struct ks_value *text, size_t from, const struct ks_value *separator)
{
    return separator->size ? find(text, from, separator) : text->size;
}

int ks_text_split_part(KS_TERNARY)
{
    ks_i64 wanted = c->i;
    size_t from = 0;

    if (!wanted)
        return ks_refuse(rec, "parts are counted from 1, or from -1 at the end");
    if (wanted < 0) {
        wanted += 2;
        for (size_t at = part_end(a, 0, b); at < a->size; at = part_end(a, at + b->size, b))
            wanted++;
    }
    for (; wanted > 1 && from < a->size; wanted--)
        from = part_end(a, from, b) + b->size + !b->size;
    return give_part(out, a, from, wanted == 1 ? part_end(a, from, b) : from);
}

int ks_text_strpos(KS_BINARY)
{
    size_t at = b->size ? find(a, 0, b) : 0;
    bool found = !b->size || at < a->size;

    return check_both(rec, a, b) &&
           ks_give_integer(out, found ? (ks_i64)ks_utf8_length(a->p, at) + 1 : 0);
}

int ks_text_position(KS_BINARY)
{
    return ks_text_strpos(rec, out, b, a);
}

static bool holds_at(const struct ks_value *text, size_t at, const struct ks_value *wanted)
{
    return wanted->size <= text->size &&
           (!wanted->size || !memcmp(text->p + at, wanted->p, wanted->size));
}

int ks_text_starts_with(KS_BINARY)
{
    (void)rec;
    return ks_give_integer(out, holds_at(a, 0, b));
}

int ks_text_ends_with(KS_BINARY)
{
    (void)rec;
    return ks_give_integer(out, holds_at(a, a->size - b->size, b));
}

int ks_text_matches(KS_BINARY, int whole)
{
    struct ks_regex_fault fault;
    enum ks_match match = ks_regex_match(b, a, whole, &fault);

    return match == KS_MATCH_FAILED ? ks_refuse(rec, "%s", fault.why)
                                    : ks_give_integer(out, match == KS_MATCH);
}

/* One element of a LIKE pattern: a wildcard, or else the character [start, end). */
struct element {
    int wildcard;
    size_t start, end;
};

static struct element element_at(const struct ks_value *pattern, size_t at,
                                 const struct ks_value *escape)
{
    size_t end = character_end(pattern, at);

    if (end - at == escape->size && holds_at(pattern, at, escape))
        return (struct element){0, end, end < pattern->size ? character_end(pattern, end) : end};
    return (struct element){pattern->p[at] == '%' || pattern->p[at] == '_' ? pattern->p[at] : 0, at,
                            end};
}

static bool ends_in_escape(const struct ks_value *pattern, const struct ks_value *escape)
{
    struct element element = {0};

    while (element.end < pattern->size)
        element = element_at(pattern, element.end, escape);
    return pattern->size && element.start == element.end;
}

static bool fits(struct element element, const struct ks_value *pattern,
                 const struct ks_value *text, size_t at)
{
    size_t size = element.end - element.start;
    return at < text->size &&
           (element.wildcard ||
            (size <= text->size - at && !memcmp(text->p + at, pattern->p + element.start, size)));
}

/* After a mismatch only the latest % needs to take more, so there is no recursion. */
static enum ks_match is_like(const struct ks_value *text, const struct ks_value *pattern,
                             const struct ks_value *escape)
{
    size_t at = 0, next = 0, retry_at = 0, retry_next = 0;
    size_t steps_left = LIKE_STEPS + LIKE_STEPS_A_BYTE * text->size;

    while (at < text->size || next < pattern->size) {
        if (!steps_left--)
            return KS_MATCH_FAILED;
        struct element element =
            next < pattern->size ? element_at(pattern, next, escape) : (struct element){0};
        if (element.wildcard == '%') {
            retry_at = at;
            retry_next = next = element.end;
        } else if (element.end && fits(element, pattern, text, at)) {
            at = character_end(text, at);
            next = element.end;
        } else if (retry_next && retry_at < text->size) {
            retry_at = at = character_end(text, retry_at);
            next = retry_next;
        } else {
            return KS_NO_MATCH;
        }
    }
    return KS_MATCH;
}

int ks_text_like(KS_TERNARY)
{
    if (!check_both(rec, a, b))
        return 0;
    if (length_of(c) > 1)
        return ks_give_parsed(rec, c, "is not one character, so it cannot be LIKE's escape");
    if (ends_in_escape(b, c))
        return ks_give_parsed(rec, b, "ends with its escape character");
    enum ks_match match = is_like(a, b, c);
    return match == KS_MATCH_FAILED
               ? ks_refuse(rec, "the pattern takes too many steps on this text")
               : ks_give_integer(out, match == KS_MATCH);
}
