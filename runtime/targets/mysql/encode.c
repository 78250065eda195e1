/* Checks each value against its column, and writes it as row.h describes. */
#include "runtime/targets/mysql/abi.h"

#include <math.h>

#include "runtime/abi/cast.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/mysql/row.h"

/* Days since 1970. */
enum {
    FIRST_DAY = -719162, /* 0001-01-01 */
    LAST_DAY = 2932896,  /* 9999-12-31 */
};

static const char too_fine[] = "has more digits after the point than the column keeps";
static const char no_such_day[] = "is not in the years 1 to 9999";

static int put_word(struct ks_record *rec, int64_t word)
{
    uint64_t bytes = htobe64((uint64_t)word);
    return ks_sql_put_cell(rec, &bytes, sizeof bytes);
}

int ks_mysql_null(struct ks_record *rec, const struct ks_value *value)
{
    return ks_sql_put_null(rec, value);
}

int ks_mysql_integer(struct ks_record *rec, const struct ks_value *value, ks_i64 least, ks_i64 most)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    if (value->i < least || value->i > most)
        return ks_refuse(rec, "%ld is out of the column's range", value->i);
    return put_word(rec, value->i);
}

int ks_mysql_unsigned(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_decimal number;

    if (value->null)
        return ks_mysql_null(rec, value);
    if (!ks_decimal_load(rec, value, &number) || !ks_decimal_fit(rec, &number, 0, 0))
        return 0;
    uint64_t word = 0;
    bool fits = !number.negative;
    for (int i = 0; i < number.count && fits; i++)
        fits = !__builtin_mul_overflow(word, 10, &word) &&
               !__builtin_add_overflow(word, number.digits[i] - '0', &word);
    return fits ? put_word(rec, (int64_t)word)
                : ks_decimal_refuse(rec, &number, "is out of the column's range");
}

int ks_mysql_json_to_flag(struct ks_record *rec, struct ks_value *out, const struct ks_value *json)
{
    struct ks_value text = {0};
    ks_u8 first = *ks_json_skip_space(json->p, json->p + json->size);

    if (first == 't' || first == 'f') {
        *out = (struct ks_value){.i = first == 't'};
        return 1;
    }
    if (!ks_text_of_json_number(rec, &text, json))
        return 0;
    out->null = text.null;
    return text.null || ks_string_to_integer(rec, out, &text);
}

int ks_mysql_decimal(struct ks_record *rec, const struct ks_value *value, int precision, int scale)
{
    struct ks_decimal number;

    if (value->null)
        return ks_mysql_null(rec, value);
    if (!ks_decimal_load(rec, value, &number) || !ks_decimal_fit(rec, &number, precision, scale))
        return 0;
    ks_sql_put_cell(rec, NULL, 0);
    size_t start = ks_buffer_size(&rec->out);
    ks_decimal_print(&number, &rec->out);
    int32_t size = (int32_t)(ks_buffer_size(&rec->out) - start);
    memcpy(rec->out.start + start - sizeof size, &size, sizeof size);
    return 1;
}

int ks_mysql_float(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    return isfinite(value->f)
               ? put_word(rec, value->i)
               : ks_refuse_float(rec, value->f, "is a value that MySQL does not have");
}

int ks_mysql_fixed_float(struct ks_record *rec, const struct ks_value *value, int bits,
                         int precision, int scale)
{
    char text[KS_NUMBER_TEXT];
    struct ks_decimal number;

    if (value->null || !isfinite(value->f))
        return ks_mysql_float(rec, value);
    ks_decimal_parse(text,
                     bits == 32 ? ks_print_float32(text, (float)value->f)
                                : ks_print_float64(text, value->f),
                     &number);
    return ks_decimal_fit(rec, &number, precision, scale) && put_word(rec, value->i);
}

int ks_mysql_blob(struct ks_record *rec, const struct ks_value *value, ks_size size)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    if (value->size > size)
        return ks_refuse(rec, "it has %zu bytes, and the column takes %zu", value->size, size);
    return ks_sql_put_cell(rec, value->p, value->size);
}

int ks_mysql_binary(struct ks_record *rec, const struct ks_value *value, ks_size size)
{
    if (!value->null && value->size < size)
        return ks_refuse(rec, "it has %zu bytes, which BINARY would pad to %zu", value->size, size);
    return ks_mysql_blob(rec, value, size);
}

int ks_mysql_text(struct ks_record *rec, const struct ks_value *value, ks_size size)
{
    return (value->null || ks_utf8_check(rec, value)) && ks_mysql_blob(rec, value, size);
}

int ks_mysql_varchar(struct ks_record *rec, const struct ks_value *value, ks_size length)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    if (!ks_utf8_check(rec, value))
        return 0;
    size_t count = value->size > length ? ks_utf8_length(value->p, value->size) : 0;
    if (count > length)
        return ks_refuse(rec, "the text has %zu characters, and the column takes %zu", count,
                         length);
    return ks_sql_put_cell(rec, value->p, value->size);
}

int ks_mysql_char(struct ks_record *rec, const struct ks_value *value, ks_size length)
{
    if (!value->null && value->size && value->p[value->size - 1] == ' ')
        return ks_refuse_text(rec, value->p, value->size, "ends with a space, which CHAR drops");
    return ks_mysql_varchar(rec, value, length);
}

/* The server would take a member in any letter case, and a number for the member in that place. */
int ks_mysql_enum(struct ks_record *rec, const struct ks_value *value, const char *members,
                  int count)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    for (size_t size; count--; members += size + 1)
        if ((size = strlen(members)) == value->size && (!size || !memcmp(members, value->p, size)))
            return ks_sql_put_cell(rec, members, size);
    return ks_refuse_text(rec, value->p, value->size, "is no member of the column's ENUM");
}

/* It would also sort the members, and drop those that repeat. */
int ks_mysql_set(struct ks_record *rec, const struct ks_value *value, const char *members,
                 int count)
{
    if (value->null || !value->size)
        return ks_mysql_blob(rec, value, 0);
    const ks_u8 *at = value->p, *end = at + value->size;
    for (size_t size; count--; members += size + 1) {
        size = strlen(members);
        if (size > (size_t)(end - at) || memcmp(members, at, size) != 0)
            continue;
        if (at + size == end)
            return ks_sql_put_cell(rec, value->p, value->size);
        at += at[size] == ',' ? size + 1 : 0;
    }
    return ks_refuse_text(rec, value->p, value->size,
                          "does not list members of the column's SET in their order");
}

int ks_mysql_date(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    if (value->i < FIRST_DAY || value->i > LAST_DAY)
        return ks_refuse_date(rec, value->i, no_such_day);
    return put_word(rec, value->i);
}

/* False if the column would lose a digit. The ticks are within the years 1 to 9999. */
static bool put_micros(struct ks_record *rec, int64_t ticks, enum ks_unit unit, int digits)
{
    static const int steps[] = {1000000, 100000, 10000, 1000, 100, 10, 1};
    int64_t micros = unit == KS_NANOS ? ticks / 1000 : ticks * (KS_MICROS / unit);
    return !(unit == KS_NANOS && ticks % 1000) && !(micros % steps[digits]) &&
           put_word(rec, micros);
}

int ks_mysql_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                  int digits)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    if (value->i < 0 || value->i > KS_DAY_SECONDS * unit)
        return ks_refuse_time(rec, value->i, unit, "is not a time of day");
    return put_micros(rec, value->i, unit, digits) || ks_refuse_time(rec, value->i, unit, too_fine);
}

int ks_mysql_datetime(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                      int digits)
{
    if (value->null)
        return ks_mysql_null(rec, value);
    int64_t day = ks_floor_div(value->i, KS_DAY_SECONDS * unit);
    if (ks_is_infinite(value->i) || day < FIRST_DAY || day > LAST_DAY)
        return ks_refuse_timestamp(rec, value->i, unit, no_such_day);
    return put_micros(rec, value->i, unit, digits) ||
           ks_refuse_timestamp(rec, value->i, unit, too_fine);
}

/* Where TIMESTAMP ends, in 2038 or in 2106, only the server knows. */
int ks_mysql_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit,
                       int digits)
{
    if (!value->null && value->i < unit)
        return ks_refuse_timestamp(rec, value->i, unit,
                                   "is before 1970-01-01T00:00:01, where TIMESTAMP starts");
    return ks_mysql_datetime(rec, value, unit, digits);
}
