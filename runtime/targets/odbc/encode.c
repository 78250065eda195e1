/* Checks each value against its column, and writes it as row.h describes. */
#include "runtime/targets/odbc/abi.h"

#include <math.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/odbc/row.h"

/* Days since 1970. */
enum {
    FIRST_DAY = -719162,         /* 0001-01-01 */
    LAST_DAY = 2932896,          /* 9999-12-31 */
    FIRST_SKIPPED_DAY = -141437, /* 1582-10-05 */
    LAST_SKIPPED_DAY = -141428,
};

/* Oracle's NUMBER runs from 1e-130 to below 1e126: so many digits before the point. */
enum {
    LEAST_MAGNITUDE = -129,
    GREATEST_MAGNITUDE = 126
};

static const char too_fine[] = "has more digits after the point than the column keeps";

static void put_size(struct ks_record *rec, int32_t size)
{
    ks_put(&rec->out, &size, sizeof size);
}

static int put_cell(struct ks_record *rec, const void *bytes, size_t size)
{
    put_size(rec, (int32_t)size);
    ks_put(&rec->out, bytes, size);
    return 1;
}

static int put_word(struct ks_record *rec, const char *word)
{
    return put_cell(rec, word, strlen(word));
}

int ks_odbc_null(struct ks_record *rec, const struct ks_value *value)
{
    int32_t size = value->null == KS_UNCHANGED ? KS_SQL_UNCHANGED_CELL
                   : value->null == KS_GUARDED ? KS_SQL_GUARDED_CELL
                                               : KS_SQL_NULL_CELL;
    rec->partial |= size != KS_SQL_NULL_CELL;
    put_size(rec, size);
    return 1;
}

int ks_odbc_boolean(struct ks_record *rec, const struct ks_value *value)
{
    return value->null ? ks_odbc_null(rec, value) : put_word(rec, value->i ? "true" : "false");
}

int ks_odbc_integer(struct ks_record *rec, const struct ks_value *value, int bits)
{
    char text[KS_NUMBER_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    int64_t most = INT64_MAX >> (64 - bits);
    if (value->i > most || value->i < -most - 1)
        return ks_refuse(rec, "%ld is out of range for a column of %d bits", value->i, bits);
    return put_cell(rec, text, ks_print_integer(text, value->i));
}

int ks_odbc_whole(struct ks_record *rec, const struct ks_value *value, int digits)
{
    char text[KS_NUMBER_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    size_t size = ks_print_integer(text, value->i);
    if ((int)size - (value->i < 0) > digits)
        return ks_refuse(rec, "%ld is out of range: the column takes %d digits", value->i, digits);
    return put_cell(rec, text, size);
}

static int put_decimal(struct ks_record *rec, struct ks_decimal *number)
{
    put_size(rec, 0);
    size_t start = ks_buffer_size(&rec->out);
    ks_decimal_trim(number, 0);
    ks_decimal_print(number, &rec->out);
    int32_t size = (int32_t)(ks_buffer_size(&rec->out) - start);
    memcpy(rec->out.start + start - sizeof size, &size, sizeof size);
    return 1;
}

int ks_odbc_fixed(struct ks_record *rec, const struct ks_value *value, int precision, int scale)
{
    struct ks_decimal number;

    if (value->null)
        return ks_odbc_null(rec, value);
    return ks_decimal_load(rec, value, &number) && ks_decimal_fit(rec, &number, precision, scale) &&
           put_decimal(rec, &number);
}

int ks_odbc_floating(struct ks_record *rec, const struct ks_value *value, int digits)
{
    struct ks_decimal number;

    if (value->null)
        return ks_odbc_null(rec, value);
    if (!ks_decimal_load(rec, value, &number))
        return 0;
    int significant = number.count, magnitude = number.count - number.scale;
    while (significant && number.digits[significant - 1] == '0')
        significant--;
    if (significant > digits)
        return ks_decimal_refuse(rec, &number, "has more significant digits than the column keeps");
    if (significant && (magnitude < LEAST_MAGNITUDE || magnitude > GREATEST_MAGNITUDE))
        return ks_decimal_refuse(rec, &number, "is out of the column's range");
    return put_decimal(rec, &number);
}

int ks_odbc_float(struct ks_record *rec, const struct ks_value *value, int bits, int rules)
{
    char text[KS_NUMBER_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    double number = value->f;
    size_t size =
        bits == 32 ? ks_print_float32(text, (float)number) : ks_print_float64(text, number);
    bool normal = number == 0 || (bits == 32 ? isnormal((float)number) : isnormal(number));
    if (rules & KS_ODBC_NORMAL && !normal)
        return ks_refuse(rec, "%.*s is out of the column's range", (int)size, text);
    return isinf(number) ? put_word(rec, number < 0 ? "-Inf" : "Inf") : put_cell(rec, text, size);
}

static int refuse_empty(struct ks_record *rec)
{
    return ks_refuse(rec, "it is empty, which Oracle would store as NULL; sink.empty_as_null "
                          "accepts that, except in a key");
}

int ks_odbc_null_if_empty(struct ks_record *rec, struct ks_value *out, const struct ks_value *value)
{
    (void)rec;
    *out = *value;
    out->null = value->size ? 0 : KS_NULL;
    return 1;
}

int ks_odbc_bytes(struct ks_record *rec, const struct ks_value *value, int size, int rules)
{
    if (value->null)
        return ks_odbc_null(rec, value);
    if (rules & KS_ODBC_NOT_EMPTY && !value->size)
        return refuse_empty(rec);
    if (value->size > (size_t)size)
        return ks_refuse(rec, "it has %lu bytes, and the column takes %d", value->size, size);
    return put_cell(rec, value->p, value->size);
}

/* Latin-9 is Latin-1 with eight characters exchanged. */
static bool is_latin9(uint32_t character)
{
    static const uint32_t removed[] = {0xa4, 0xa6, 0xa8, 0xb4, 0xb8, 0xbc, 0xbd, 0xbe};
    static const uint32_t added[] = {0x20ac, 0x160, 0x161, 0x17d, 0x17e, 0x152, 0x153, 0x178};
    for (size_t i = 0; character >= 0x80 && i < sizeof added / sizeof *added; i++)
        if (character == removed[i] || character == added[i])
            return character == added[i];
    return character <= 0xff;
}

static int check_characters(struct ks_record *rec, const struct ks_value *text, int length,
                            int rules)
{
    size_t count = 0;
    for (const ks_u8 *at = text->p, *end = at + text->size; at < end;) {
        size_t size = ks_utf8_character(at, end);
        if (rules & KS_ODBC_LATIN9 && !is_latin9(ks_utf8_decode(at, size)))
            return ks_refuse(rec, "U+%04X is not in Latin-9, so it needs an NVARCHAR column",
                             ks_utf8_decode(at, size));
        count += rules & KS_ODBC_IN_UTF16 && size == 4 ? 2 : 1;
        at += size;
    }
    return count <= (size_t)length ||
           ks_refuse(rec, "the text has %zu %s, and the column takes %d", count,
                     rules & KS_ODBC_IN_UTF16 ? "UTF-16 units" : "characters", length);
}

int ks_odbc_text(struct ks_record *rec, const struct ks_value *value, int length, int rules)
{
    if (value->null || !value->size)
        return ks_odbc_bytes(rec, value, length, rules);
    if (!ks_utf8_check(rec, value))
        return 0;
    const ks_u8 *nul = memchr(value->p, 0, value->size);
    if (nul)
        return ks_refuse(rec,
                         "byte %td of the text is a NUL, where a driver may cut it" KS_NUL_ADVICE,
                         nul - value->p + 1);
    if (rules & KS_ODBC_IN_BYTES)
        return ks_odbc_bytes(rec, value, length, rules);
    bool surely_fits = value->size <= (size_t)length && !(rules & KS_ODBC_LATIN9);
    return (surely_fits || check_characters(rec, value, length, rules)) &&
           put_cell(rec, value->p, value->size);
}

/* NULL, or why the column has no such day. */
static const char *check_day(int64_t day, int rules)
{
    if (day < FIRST_DAY || day > LAST_DAY)
        return "is not in the years 1 to 9999";
    if (rules & KS_ODBC_JULIAN && day >= FIRST_SKIPPED_DAY && day <= LAST_SKIPPED_DAY)
        return "is in the ten days that Oracle's calendar skips";
    return NULL;
}

static bool is_finer(int64_t ticks, enum ks_unit unit, int digits)
{
    int64_t step = unit;
    for (int i = 0; i < digits && step > 1; i++)
        step /= 10;
    return ticks % step;
}

int ks_odbc_date(struct ks_record *rec, const struct ks_value *value, int rules)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    const char *why = check_day(value->i, rules);
    return why ? ks_refuse_date(rec, value->i, why)
               : put_cell(rec, text, ks_print_date(text, value->i));
}

int ks_odbc_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit, int digits)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    if (value->i < 0 || value->i >= KS_DAY_SECONDS * unit)
        return ks_refuse_time(rec, value->i, unit, "is not a time of day");
    if (is_finer(value->i, unit, digits))
        return ks_refuse_time(rec, value->i, unit, too_fine);
    return put_cell(rec, text, ks_print_time(text, value->i, unit));
}

int ks_odbc_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                      int digits, int rules)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_odbc_null(rec, value);
    int64_t day =
        ks_is_infinite(value->i) ? value->i : ks_floor_div(value->i, KS_DAY_SECONDS * unit);
    const char *why = check_day(day, rules);
    if (why || is_finer(value->i, unit, digits))
        return ks_refuse_timestamp(rec, value->i, unit, why ? why : too_fine);
    size_t size = ks_print_timestamp(text, value->i, unit);
    text[sizeof "2020-03-27" - 1] = ' ';
    return put_cell(rec, text, size);
}
