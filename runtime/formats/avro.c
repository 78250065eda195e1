/* Avro's values, in all their cases. */
#include "runtime/abi/avro.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "runtime/abi/logical.h"
#include "runtime/formats/varint.h"

#define INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum {
    MAX_EMPTY_ITEMS = 100000
};

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

COLD static int cut_short(struct ks_record *rec)
{
    return ks_refuse(rec, "the Avro data ends too early");
}

COLD static int bad_number(struct ks_record *rec, const ks_u8 *at, const ks_u8 *end)
{
    return end - at < KS_VARINT_MAX ? cut_short(rec)
                                    : ks_refuse(rec, "a number has more than 64 bits");
}

COLD static int bad_index(struct ks_record *rec, const char *of, int64_t index, int count)
{
    return ks_refuse(rec, "%s index %" PRId64 " is out of range: the schema has %d", of, index,
                     count);
}

COLD static int bad_length(struct ks_record *rec, int64_t length, int64_t left)
{
    if (length < 0)
        return ks_refuse(rec, "its length, %" PRId64 ", is negative", length);
    return ks_refuse(
        rec, "its length is %" PRId64 ", and the Avro data has only %" PRId64 " more byte%s",
        length, left, plural(left));
}

/* Returns the byte after the number, or NULL. */
INLINE const ks_u8 *read_long(const ks_u8 *at, const ks_u8 *end, int64_t *out)
{
    uint64_t number = 0;
    at = ks_varint(at, end, &number);
    *out = ks_unzigzag(number);
    return at;
}

COLD static int bad_branch(const struct ks_avro *in)
{
    int64_t index;
    if (!read_long(in->at, in->end, &index))
        return bad_number(in->rec, in->at, in->end);
    if (index == 0 || index == 1)
        return ks_refuse(in->rec, "its union index takes more than one byte");
    return bad_index(in->rec, "union", index, 2);
}

/* Reads the branch of a union with null, when it is not the value's. */
INLINE int read_null(KS_AVRO_VALUE)
{
    if (unlikely(in->at == in->end || *in->at != (null ^ KS_NULL_FIRST)))
        return bad_branch(in);
    in->at++;
    out->null = KS_NULL;
    return 1;
}

/* Declares `at`, where the value starts, or returns from the caller when there is none. */
#define ENTER_VALUE()                                 \
    const ks_u8 *at = in->at;                         \
    if (null != KS_NOT_NULL) {                        \
        if (unlikely(at == in->end || *at++ != null)) \
            return read_null(in, out, null);          \
    }                                                 \
    out->null = 0

/* Declares `number` and moves `at` past it, or returns from the caller. */
#define READ_LONG(number)                                   \
    int64_t number;                                         \
    const ks_u8 *after = read_long(at, in->end, &(number)); \
    if (unlikely(!after))                                   \
        return bad_number(in->rec, at, in->end);            \
    at = after

int ks_avro_left_over(const struct ks_avro *in)
{
    ptrdiff_t left = in->end - in->at;
    return ks_refuse(
        in->rec, "the Avro data goes on for %td byte%s after the record: another schema wrote it",
        left, plural(left));
}

int ks_avro_boolean(KS_AVRO_VALUE)
{
    ENTER_VALUE();
    if (unlikely(at == in->end))
        return cut_short(in->rec);
    if (unlikely(*at > 1))
        return ks_refuse(in->rec, "the byte %ld is not a boolean", (long)*at);
    out->i = *at;
    in->at = at + 1;
    return 1;
}

INLINE int read_integer(KS_AVRO_VALUE, int bits)
{
    ENTER_VALUE();
    READ_LONG(number);
    if (unlikely(bits < 64 && ks_zigzag(number) >> bits))
        return ks_refuse(in->rec, "%" PRId64 " does not fit in the schema's %d bits", number, bits);
    out->i = number;
    in->at = at;
    return 1;
}

int ks_avro_int(KS_AVRO_VALUE)
{
    return read_integer(in, out, null, 32);
}

int ks_avro_small_int(KS_AVRO_VALUE, int bits)
{
    return read_integer(in, out, null, bits);
}

int ks_avro_long(KS_AVRO_VALUE)
{
    return read_integer(in, out, null, 64);
}

int ks_avro_time(KS_AVRO_VALUE, enum ks_unit unit)
{
    ENTER_VALUE();
    READ_LONG(ticks);
    out->i = ticks;
    in->at = at;
    return ks_check_time(in->rec, ticks, unit);
}

int ks_avro_timestamp(KS_AVRO_VALUE)
{
    ENTER_VALUE();
    READ_LONG(ticks);
    out->i = ticks;
    in->at = at;
    if (unlikely(ticks == KS_INFINITY || ticks <= -KS_INFINITY))
        return ks_logical_timestamp(in->rec, out, out);
    return 1;
}

int ks_avro_float(KS_AVRO_VALUE)
{
    float number;
    ENTER_VALUE();
    if (unlikely((size_t)(in->end - at) < sizeof number))
        return cut_short(in->rec);
    memcpy(&number, at, sizeof number);
    out->f = number;
    in->at = at + sizeof number;
    return 1;
}

int ks_avro_double(KS_AVRO_VALUE)
{
    ENTER_VALUE();
    if (unlikely((size_t)(in->end - at) < sizeof out->f))
        return cut_short(in->rec);
    memcpy(&out->f, at, sizeof out->f);
    in->at = at + sizeof out->f;
    return 1;
}

INLINE int take(struct ks_avro *in, const ks_u8 *at, size_t size, struct ks_value *out)
{
    out->p = at;
    out->size = size;
    in->at = at + size;
    return 1;
}

int ks_avro_bytes(KS_AVRO_VALUE)
{
    ENTER_VALUE();
    READ_LONG(size);
    if (unlikely((uint64_t)size > (uint64_t)(in->end - at)))
        return bad_length(in->rec, size, in->end - at);
    return take(in, at, (size_t)size, out);
}

int ks_avro_fixed(KS_AVRO_VALUE, ks_size size)
{
    ENTER_VALUE();
    if (unlikely(size > (size_t)(in->end - at)))
        return cut_short(in->rec);
    return take(in, at, size, out);
}

int ks_avro_decimal(KS_AVRO_VALUE, int scale)
{
    return ks_avro_bytes(in, out, null) && (out->null || ks_make_decimal(in->rec, out, scale));
}

int ks_avro_fixed_decimal(KS_AVRO_VALUE, ks_size size, int scale)
{
    return ks_avro_fixed(in, out, null, size) &&
           (out->null || ks_make_decimal(in->rec, out, scale));
}

int ks_avro_enum(KS_AVRO_VALUE, const struct ks_symbol *symbols, int count)
{
    ENTER_VALUE();
    READ_LONG(index);
    if (unlikely(index < 0 || index >= count))
        return bad_index(in->rec, "enum", index, count);
    out->p = (const ks_u8 *)symbols[index].name;
    out->size = symbols[index].size;
    in->at = at;
    return 1;
}

int ks_avro_start(KS_AVRO_VALUE)
{
    ENTER_VALUE();
    out->p = in->at = at;
    return 1;
}

void ks_avro_end(const struct ks_avro *in, struct ks_value *out)
{
    out->size = (size_t)(in->at - out->p);
}

int ks_avro_branch(struct ks_avro *in, struct ks_value *out, int count, int null_index)
{
    const ks_u8 *at = in->at;
    READ_LONG(index);
    if (unlikely(index < 0 || index >= count))
        return bad_index(in->rec, "union", index, count);
    out->null = index == null_index ? KS_NULL : 0;
    out->i = out->null ? -1 : index - (null_index >= 0 && index > null_index);
    in->at = at;
    return 1;
}

/* A negative count is followed by the block's size. The items are read one by one all the same, so
 * that a record is judged alike whether or not its array is used. */
static int read_sized_block(struct ks_avro *in)
{
    const ks_u8 *at = in->at;
    READ_LONG(size);
    in->at = at;
    return (uint64_t)size <= (uint64_t)(in->end - at) || bad_length(in->rec, size, in->end - at);
}

INLINE int read_count(struct ks_avro *in, uint64_t *count)
{
    const ks_u8 *at = in->at;
    READ_LONG(number);
    in->at = at;
    *count = number < 0 ? -(uint64_t)number : (uint64_t)number;
    return number >= 0 || read_sized_block(in);
}

int ks_avro_block(struct ks_avro *in, ks_i64 *count)
{
    uint64_t items = 0;
    if (!read_count(in, &items))
        return 0;
    if (unlikely(items > (uint64_t)(in->end - in->at)))
        return ks_refuse(in->rec,
                         "its count of items is %" PRIu64
                         ", and the Avro data has only %td more byte%s",
                         items, in->end - in->at, plural(in->end - in->at));
    *count = (ks_i64)items;
    return 1;
}

int ks_avro_block_of_empty(struct ks_avro *in, ks_i64 *count)
{
    uint64_t items = 0;
    if (!read_count(in, &items))
        return 0;
    if (items > (uint64_t)(MAX_EMPTY_ITEMS - in->empty_items))
        return ks_refuse(in->rec, "the record has more than %d items that take no bytes",
                         MAX_EMPTY_ITEMS);
    *count = (ks_i64)items;
    in->empty_items += *count;
    return 1;
}

int ks_avro_duration(struct ks_record *rec, struct ks_value *out, const struct ks_value *bytes)
{
    enum {
        ROOM = sizeof "P4294967295M4294967295DT4294967.295S"
    };
    uint32_t parts[3];
    memcpy(parts, bytes->p, sizeof parts);

    uint32_t millis = le32toh(parts[2]);
    char *text = (char *)ks_scratch(rec, ROOM);
    out->size = (size_t)snprintf(text, ROOM, "P%uM%uDT%u.%03uS", le32toh(parts[0]),
                                 le32toh(parts[1]), millis / 1000, millis % 1000);
    out->p = (const ks_u8 *)text;
    return 1;
}

int ks_avro_big_decimal(struct ks_record *rec, struct ks_value *out, const struct ks_value *bytes)
{
    struct ks_avro in;
    struct ks_value unscaled, scale;
    ks_avro_open(in, rec, *bytes);
    return ks_avro_bytes(&in, &unscaled, KS_NOT_NULL) && ks_avro_int(&in, &scale, KS_NOT_NULL) &&
           ks_avro_close(in) && ks_logical_scaled_decimal(rec, out, &scale, &unscaled);
}
