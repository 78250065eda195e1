/* The cells that are a value's own bytes: text, bytea and jsonb. */
#include "runtime/abi/postgres.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_token.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/dialects/postgres/cell.h"

/* Each of these copies a block, and returns 0 when all its bytes are 1 to 127. */
static inline uint64_t copy_word(ks_u8 *to, const ks_u8 *from, size_t size)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = ones;

    memcpy(&word, from, size);
    memcpy(to, &word, size);
    return (word | (word - ones)) & ones * 0x80;
}

static inline uint64_t copy_16(ks_u8 *to, const ks_u8 *from)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)from);
    _mm_storeu_si128((__m128i *)to, bytes);
    return (uint64_t)_mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8(1)));
#else
    return copy_word(to, from, 8) | copy_word(to + 8, from + 8, 8);
#endif
}

/* Copies the text, and says whether it is all ASCII without a NUL. Blocks overlap rather than
 * reach past either end. */
static inline bool copy_ascii(ks_u8 *to, const ks_u8 *from, size_t size)
{
    if (size > 16) {
        uint64_t odd = copy_16(to + size - 16, from + size - 16);
        for (size_t done = 0; done < size - 16; done += 16)
            odd |= copy_16(to + done, from + done);
        return !odd;
    }
    if (size >= 4) {
        /* Four blocks cover any size from 4 to 16, with no branch to mispredict. */
        size_t last = size - 4, step = size >> 3 << 2;
        return !(copy_word(to, from, 4) | copy_word(to + step, from + step, 4) |
                 copy_word(to + last - step, from + last - step, 4) |
                 copy_word(to + last, from + last, 4));
    }
    return !size || !(copy_word(to, from, 1) | copy_word(to + size / 2, from + size / 2, 1) |
                      copy_word(to + size - 1, from + size - 1, 1));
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
        return ks_refuse(rec, "byte %td of the text is a NUL, which PostgreSQL cannot store",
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

/* All but the usual case leaves through a tail call, so this needs no stack frame. */
int ks_pg_text(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);

    const ks_u8 *text = value->p;
    size_t size = value->size;
    ks_u8 *at = rec->out.at;
    if (size > KS_PG_MAX_CELL || (size_t)(rec->out.end - at) <= KS_PG_LENGTH_SIZE + size)
        return put_text_slowly(rec, value);

    rec->out.at = at + KS_PG_LENGTH_SIZE + size;
    return copy_ascii(ks_pg_put32(at, (int64_t)size), text, size) ? 1 : check_text(rec, value);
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
static bool fits_numeric(const struct ks_numeral *number)
{
    enum {
        MOST_BEFORE_POINT = 131072,
        MOST_AFTER_POINT = 16383
    };
    return number->scale <= MOST_AFTER_POINT &&
           (int64_t)number->count - number->scale <= MOST_BEFORE_POINT;
}

static int check_numbers(struct ks_record *rec, const ks_u8 *at, const ks_u8 *end)
{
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

int ks_pg_jsonb(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_json_fault fault;

    if (value->null)
        return ks_pg_null(rec, value);
    if (!ks_json_escapes_are_text(value->p, value->size, &fault))
        return ks_refuse(rec, "jsonb cannot hold this text: %s", fault.why);
    if (!check_size(rec, value->size) || !check_numbers(rec, value->p, value->p + value->size))
        return 0;

    ks_u8 *at = ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + 1 + value->size);
    at = ks_pg_put32(at, (int64_t)value->size + 1);
    *at++ = KS_PG_JSONB_VERSION;
    rec->out.at = mempcpy(at, value->p, value->size);
    return 1;
}
