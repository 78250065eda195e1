/* Rows, arrays and the cells of fixed size. */
#include "runtime/targets/postgres/abi.h"

#include <stdio.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/types.h"

/* The server's calendar, counted from 2000: from 4714 BC to before 5874898 for a date, and to
 * before 294277 for a timestamp. */
#define FIRST_DAY (-2451545L)
#define END_DAY 2145031949L
#define FIRST_MICRO (FIRST_DAY * KS_DAY_SECONDS * KS_MICROS)
#define END_MICRO 9223371331200000000L

static const char out_of_range[] = "is out of PostgreSQL's range";

/* A cell of up to eight bytes, which are the low ones of `bits`. */
static inline int put_cell(struct ks_record *rec, int size, uint64_t bits)
{
    ks_u8 *at = ks_pg_put32(ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + sizeof bits), size);
    ks_pg_put64(at, (int64_t)(bits << (64 - 8 * size)));
    rec->out.at = at + size;
    return 1;
}

void ks_pg_any_row(struct ks_record *rec, int cell_count)
{
    rec->out.at = ks_pg_put16(ks_buffer_room(&rec->out, 2), cell_count);
}

int ks_pg_null(struct ks_record *rec, const struct ks_value *value)
{
    int length = KS_SQL_NULL_CELL;

    if (value->null == KS_UNCHANGED || value->null == KS_GUARDED) {
        length = value->null == KS_GUARDED ? KS_SQL_GUARDED_CELL : KS_SQL_UNCHANGED_CELL;
        rec->partial = 1;
    }
    rec->out.at = ks_pg_put32(ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE), length);
    return 1;
}

int ks_pg_boolean(struct ks_record *rec, const struct ks_value *value)
{
    return value->null ? ks_pg_null(rec, value) : put_cell(rec, 1, value->i != 0);
}

int ks_pg_smallint(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);
    if (value->i != (int16_t)value->i)
        return ks_refuse(rec, "%ld is out of range for smallint", value->i);
    return put_cell(rec, 2, (uint64_t)value->i);
}

int ks_pg_integer(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);
    if (value->i != (int32_t)value->i)
        return ks_refuse(rec, "%ld is out of range for integer", value->i);
    return put_cell(rec, 4, (uint64_t)value->i);
}

int ks_pg_any_word(struct ks_record *rec, const struct ks_value *value)
{
    return value->null ? ks_pg_null(rec, value) : put_cell(rec, 8, (uint64_t)value->i);
}

int ks_pg_real(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);

    float number = (float)value->f;
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return put_cell(rec, 4, bits);
}

int ks_pg_uuid(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);

    ks_u8 *at = ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + KS_UUID_SIZE);
    rec->out.at = mempcpy(ks_pg_put32(at, KS_UUID_SIZE), value->p, KS_UUID_SIZE);
    return 1;
}

int ks_pg_date(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_pg_null(rec, value);
    if (value->i >= FIRST_DAY + KS_PG_EPOCH_DAYS && value->i < END_DAY + KS_PG_EPOCH_DAYS)
        return put_cell(rec, 4, (uint64_t)(value->i - KS_PG_EPOCH_DAYS));
    if (ks_is_infinite(value->i))
        return put_cell(rec, 4, (uint64_t)(value->i < 0 ? INT32_MIN : INT32_MAX));
    return ks_refuse_date(rec, value->i, out_of_range);
}

int ks_pg_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    int64_t micros;

    if (value->null)
        return ks_pg_null(rec, value);
    const char *why = value->i < 0 || value->i > KS_DAY_SECONDS * unit
                          ? "is not a time of day"
                          : ks_change_unit(value->i, unit, KS_MICROS, &micros);
    return why ? ks_refuse_time(rec, value->i, unit, why) : put_cell(rec, 8, (uint64_t)micros);
}

int ks_pg_any_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    if (value->null)
        return ks_pg_null(rec, value);

    int64_t ticks = value->i;
    if (ks_is_infinite(ticks))
        return put_cell(rec, 8, (uint64_t)(ticks < 0 ? INT64_MIN : INT64_MAX));
    if (unit == KS_NANOS) {
        if (ticks % 1000)
            return ks_refuse_timestamp(rec, ticks, unit, ks_finer_than(KS_MICROS));
        ticks /= 1000;
    }

    int64_t factor = unit == KS_MILLIS ? 1000 : unit == KS_SECONDS ? KS_MICROS : 1;
    __int128 micros = (__int128)ticks * factor - (__int128)KS_PG_EPOCH_MICROS;
    if (micros < (__int128)FIRST_MICRO || micros >= END_MICRO)
        return ks_refuse_timestamp(rec, value->i, unit, out_of_range);
    return put_cell(rec, 8, (uint64_t)micros);
}

int ks_pg_check_fraction(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                         int digits)
{
    int64_t step = unit;
    for (int i = 0; i < digits && step > 1; i++)
        step /= 10;
    if (value->null || value->i % step == 0 || ks_is_infinite(value->i))
        return 1;

    char time[KS_TIME_TEXT];
    size_t size = ks_print_time(time, ks_floor_mod(value->i, KS_DAY_SECONDS * unit), unit);
    return ks_refuse(rec, "%.*s would be rounded: the column has precision %d", (int)size, time,
                     digits);
}

ks_size ks_pg_array_begin(struct ks_record *rec, int element_oid)
{
    ks_u8 *at = ks_buffer_room(&rec->out, KS_PG_LENGTH_SIZE + KS_PG_ARRAY_HEADER_SIZE);

    ks_pg_put32(at + KS_PG_LENGTH_SIZE + 8, element_oid);
    rec->out.at += KS_PG_LENGTH_SIZE + KS_PG_ARRAY_HEADER_SIZE;
    return (ks_size)(at - rec->out.start);
}

int ks_pg_array_end(struct ks_record *rec, ks_size start)
{
    ks_u8 *cell = rec->out.start + start, *header = cell + KS_PG_LENGTH_SIZE;
    int64_t count = 0;
    bool has_null = false;

    if (rec->out.at - header > KS_PG_MAX_CELL)
        return ks_refuse(rec, "the array is larger than the 1 GB that PostgreSQL takes");
    for (const ks_u8 *at = header + KS_PG_ARRAY_HEADER_SIZE; at < rec->out.at; count++) {
        if (ks_pg_get32(at) == KS_SQL_UNCHANGED_CELL)
            return ks_refuse(rec, "the source left an element of the array out as unchanged");
        has_null |= ks_pg_get32(at) == KS_SQL_NULL_CELL;
        at = ks_pg_next_cell(at);
    }

    ks_pg_put32(ks_pg_put32(header, count > 0), has_null);
    ks_pg_put32(ks_pg_put32(header + KS_PG_EMPTY_ARRAY_SIZE, count), 1);
    if (!count)
        rec->out.at = header + KS_PG_EMPTY_ARRAY_SIZE;
    ks_pg_put32(cell, rec->out.at - header);
    return 1;
}
