/* The cells that are a value's own bytes: text, bytea and jsonb. */
#include "runtime/targets/postgres/abi.h"

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_token.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/postgres/abi_relay.h"
#include "runtime/targets/postgres/cell.h"

enum {
    VECTOR = sizeof(ks_vector),
    ALL_PLAIN = 0xffff
};

/* Copies the text, and says whether it is all ASCII without a NUL. Blocks overlap rather than
 * reach past either end. */
static inline bool copy_ascii(ks_u8 *to, const ks_u8 *from, size_t size)
{
    if (size > VECTOR) {
        uint64_t plain = ks_copy_plain(to + size - VECTOR, from + size - VECTOR);
        for (size_t done = 0; done < size - VECTOR; done += VECTOR)
            plain &= ks_copy_plain(to + done, from + done);
        return plain == ALL_PLAIN;
    }
    return size >= 4 ? !ks_copy_quarters(to, from, size) : ks_copy_few(to, from, size);
}

static int check_size(struct ks_record *rec, size_t size)
{
    return size <= KS_PG_MAX_CELL ||
           ks_refuse(rec, "it is larger than the 1 GB that PostgreSQL takes");
}

static __attribute__((noinline)) int check_text(struct ks_record *rec, const struct ks_value *value)
{
    const ks_u8 *nul = memchr(value->p, 0, value->size);

    if (nul)
        return ks_refuse(
            rec, "byte %td of the text is a NUL, which PostgreSQL cannot store" KS_NUL_ADVICE,
            nul - value->p + 1);
    return ks_utf8_check(rec, value);
}

int ks_pg_bytea(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);
    if (!check_size(rec, value->size))
        return 0;
    rec->out.at = ks_pg_put32(ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE), (int64_t)value->size);
    ks_put(&rec->out, value->p, value->size);
    return 1;
}

static __attribute__((noinline)) int put_text_slowly(struct ks_record *rec,
                                                     const struct ks_value *value)
{
    return ks_pg_bytea(rec, value) && (!value->size || check_text(rec, value));
}

/* Most characters of two and three bytes need no call. */
static inline size_t character_size(const ks_u8 *at, const ks_u8 *end)
{
    if (*at >= 0xc2 && *at < 0xe0 && end - at >= 2 && (at[1] & 0xc0) == 0x80)
        return 2;
    if (*at > 0xe0 && *at < 0xed && end - at >= 3 && (at[1] & 0xc0) == 0x80 &&
        (at[2] & 0xc0) == 0x80)
        return 3;
    return *at ? ks_utf8_character(at, end) : 0;
}

int ks_pg_are_characters(const ks_u8 *text, ks_size size, ks_u64 odd)
{
    for (odd &= ~(~0UL << size); odd;) {
        size_t start = (size_t)__builtin_ctzl(odd),
               length = character_size(text + start, text + size);
        if (!length)
            return 0;
        odd &= ~0UL << (start + length);
    }
    return 1;
}

/* Looks only at the bytes that are not plain. Two vectors can be read from anywhere in the copy. */
static __attribute__((noinline)) int check_copy(struct ks_record *rec, const struct ks_value *value)
{
    const ks_u8 *end = rec->out.at, *at = end - value->size;
    while (at < end) {
        uint64_t plain = ks_plain_bytes(*(const ks_vector *)at) |
                         ks_plain_bytes(*(const ks_vector *)(at + VECTOR)) << VECTOR;
        at += __builtin_ctzl(~plain);
        for (size_t size; at < end && (signed char)*at <= 0; at += size)
            if (!(size = character_size(at, end)))
                return check_text(rec, value);
    }
    return 1;
}

/* All but the usual case leaves through a tail call, so this needs no stack frame. */
int ks_pg_any_text(struct ks_record *rec, const struct ks_value *value)
{
    if (!KS_LIKELY(!value->null))
        return ks_pg_null(rec, value);

    const ks_u8 *text = value->p;
    size_t size = value->size;
    ks_u8 *at = rec->out.at;
    if (!KS_LIKELY(size <= KS_PG_MAX_CELL &&
                   (size_t)(rec->out.end - at) > KS_PG_LENGTH_SIZE + size + 2UL * VECTOR))
        return put_text_slowly(rec, value);

    rec->out.at = at + KS_PG_LENGTH_SIZE + size;
    return KS_LIKELY(copy_ascii(ks_pg_put32(at, (int64_t)size), text, size))
               ? 1
               : check_copy(rec, value);
}

int ks_pg_varchar(struct ks_record *rec, const struct ks_value *value, int length)
{
    if (!ks_pg_text(rec, value))
        return 0;
    if (value->null || value->size <= (size_t)length)
        return 1;

    size_t count = ks_utf8_length(value->p, value->size);
    return count <= (size_t)length ||
           ks_refuse(rec, "the text has %zu characters, and the column takes %d", count, length);
}

/* jsonb keeps its numbers as numerics. */
enum {
    MOST_BEFORE_POINT = 131072,
    MOST_AFTER_POINT = 16383,
    MOST_SHORT_EXPONENT = 999,
};

static ks_vector digits_at(const ks_u8 *at)
{
    ks_vector bytes = *(const ks_vector *)at;
    return (bytes >= '0') & (bytes <= '9');
}

/* Whether or not it has a sign, a long exponent has digits two to four places after its letter. */
static ks_vector long_exponents_at(const ks_u8 *at)
{
    return ((*(const ks_vector *)at | 0x20) == 'e') & digits_at(at + 2) & digits_at(at + 3) &
           digits_at(at + 4);
}

/* An exponent's letter follows a digit, as an escape's letter follows a backslash. */
static ks_vector doubts_at(const ks_u8 *at)
{
    return (*(const ks_vector *)at == '\\') |
           (digits_at(at) & ((*(const ks_vector *)(at + 1) | 0x20) == 'e'));
}

/* Most documents have neither, and jsonb is sure to take those. */
static bool is_plain_json(const ks_u8 *text, size_t size)
{
    const size_t reach = VECTOR + 1;
    if (size < reach || size > MOST_AFTER_POINT)
        return false;
    ks_vector found = doubts_at(text + size - reach);
    for (size_t i = 0; i < size - reach; i += VECTOR)
        found |= doubts_at(text + i);
    return !ks_plain_bytes(found & 1);
}

/* Spares most others a second parse. */
static bool numbers_surely_fit(const ks_u8 *text, size_t size)
{
    const size_t reach = VECTOR + 4;
    if (size < reach || size > MOST_AFTER_POINT - MOST_SHORT_EXPONENT)
        return false;
    ks_vector found = long_exponents_at(text + size - reach);
    for (size_t i = 0; i < size - reach; i += VECTOR)
        found |= long_exponents_at(text + i);
    return !ks_plain_bytes(found & 1);
}

static bool fits_numeric(const struct ks_numeral *number)
{
    return number->scale <= MOST_AFTER_POINT &&
           (int64_t)number->count - number->scale <= MOST_BEFORE_POINT;
}

static int check_numbers(struct ks_record *rec, const ks_u8 *at, const ks_u8 *end)
{
    if (numbers_surely_fit(at, (size_t)(end - at)))
        return 1;
    while (at && at < end) {
        struct ks_json_fault fault;
        struct ks_numeral number;
        const ks_u8 *start = at;
        bool has_escapes;

        if (*at == '"') {
            at = ks_json_string_end(at, end, &has_escapes, &fault);
        } else if (ks_is_digit(*at)) {
            at = (const ks_u8 *)ks_numeral_scan((const char *)at, (const char *)end, &number);
            if (!fits_numeric(&number))
                return ks_refuse_text(rec, start, (size_t)(at - start),
                                      "is a number that jsonb cannot hold");
        } else {
            at++;
        }
    }
    return 1;
}

static int check_jsonb(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_json_fault fault;

    if (!ks_json_escapes_are_text(value->p, value->size, &fault))
        return ks_refuse(rec, "jsonb cannot hold this text: %s%s", fault.why,
                         strstr(fault.why, "NUL") ? KS_NUL_ADVICE : "");
    return check_size(rec, value->size) && check_numbers(rec, value->p, value->p + value->size);
}

int ks_pg_jsonb(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);
    if (!is_plain_json(value->p, value->size) && !check_jsonb(rec, value))
        return 0;

    ks_u8 *at = ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + 1 + value->size);
    at = ks_pg_put32(at, (int64_t)value->size + 1);
    *at++ = KS_PG_JSONB_VERSION;
    rec->out.at = mempcpy(at, value->p, value->size);
    return 1;
}
