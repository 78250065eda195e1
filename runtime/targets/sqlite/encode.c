/* Checks each value against its column, and writes it as row.h describes. */
#include "runtime/targets/sqlite/abi.h"

#include <ctype.h>
#include <float.h>
#include <math.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"
#include "runtime/targets/sqlite/row.h"

/* Days since 1970. Other years would not sort as text. */
enum {
    FIRST_DAY = -719528, /* 0000-01-01 */
    LAST_DAY = 2932896,  /* 9999-12-31 */
};

static const char no_such_day[] = "is not in the years 0 to 9999";

int ks_sqlite_null(struct ks_record *rec, const struct ks_value *value)
{
    return ks_sql_put_null(rec, value);
}

static int put_word(struct ks_record *rec, int64_t word)
{
    uint64_t bytes = htobe64((uint64_t)word);
    return ks_sql_put_cell(rec, &bytes, sizeof bytes);
}

int ks_sqlite_integer(struct ks_record *rec, const struct ks_value *value)
{
    return value->null ? ks_sql_put_null(rec, value) : put_word(rec, value->i);
}

int ks_sqlite_real(struct ks_record *rec, const struct ks_value *value, int is_numeric)
{
    if (value->null)
        return ks_sql_put_null(rec, value);
    if (isnan(value->f))
        return ks_refuse(rec, "SQLite would store NaN as NULL");
    if (is_numeric && value->f == 0 && signbit(value->f))
        return ks_refuse(rec, "SQLite would store -0 as 0, unless the column's type is ANY");
    return put_word(rec, value->i);
}

int ks_sqlite_blob(struct ks_record *rec, const struct ks_value *value)
{
    return value->null ? ks_sql_put_null(rec, value) : ks_sql_put_cell(rec, value->p, value->size);
}

static const ks_u8 *skip_all(const ks_u8 *at, const ks_u8 *end, int (*is_such)(int))
{
    while (at < end && is_such(*at))
        at++;
    return at;
}

static const ks_u8 *skip_one(const ks_u8 *at, const ks_u8 *end, const char *choices)
{
    return at + (at < end && strchr(choices, *at));
}

/* As a numeric affinity sees it: " 007 ", "+.5" and "1e3" are numbers too. */
static bool looks_like_number(const ks_u8 *at, const ks_u8 *end)
{
    const ks_u8 *start = skip_one(skip_all(at, end, isspace), end, "+-");
    const ks_u8 *point = skip_all(start, end, isdigit), *fraction = skip_one(point, end, ".");
    at = skip_all(fraction, end, isdigit);
    if (point == start && at == fraction)
        return false;
    if (skip_one(at, end, "eE") > at) {
        const ks_u8 *exponent = skip_one(at + 1, end, "+-");
        at = skip_all(exponent, end, isdigit);
        if (at == exponent)
            return false;
    }
    return skip_all(at, end, isspace) == end;
}

int ks_sqlite_text(struct ks_record *rec, const struct ks_value *value, int is_numeric)
{
    if (value->null || !value->size)
        return ks_sqlite_blob(rec, value);
    if (!ks_utf8_check(rec, value))
        return 0;
    if (memchr(value->p, 0, value->size))
        return ks_refuse(rec, "the text has a NUL, where SQLite's functions would take it to end");
    if (is_numeric && looks_like_number(value->p, value->p + value->size))
        return ks_refuse_text(rec, value->p, value->size,
                              "would become a number, unless the column's type is TEXT");
    return ks_sql_put_cell(rec, value->p, value->size);
}

static int put_decimal(struct ks_record *rec, const struct ks_decimal *number)
{
    ks_sql_put_cell(rec, NULL, 0);
    size_t start = ks_buffer_size(&rec->out);
    ks_decimal_print(number, &rec->out);
    int32_t size = (int32_t)(ks_buffer_size(&rec->out) - start);
    memcpy(rec->out.start + start - sizeof size, &size, sizeof size);
    return 1;
}

static bool load_trimmed(struct ks_record *rec, const struct ks_value *value,
                         struct ks_decimal *number)
{
    if (!ks_decimal_load(rec, value, number))
        return false;
    ks_decimal_trim(number, 0);
    return true;
}

int ks_sqlite_decimal(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_decimal number;

    if (value->null)
        return ks_sql_put_null(rec, value);
    return ks_decimal_load(rec, value, &number) && put_decimal(rec, &number);
}

int ks_sqlite_decimal_key(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_decimal number;

    if (value->null)
        return ks_sql_put_null(rec, value);
    return load_trimmed(rec, value, &number) && put_decimal(rec, &number);
}

/* SQLite prints a double with as many digits as any decimal keeps in one. */
int ks_sqlite_number(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_decimal number;
    int64_t whole;

    if (value->null)
        return ks_sql_put_null(rec, value);
    if (!load_trimmed(rec, value, &number))
        return 0;
    bool is_short = number.count <= DBL_DIG && number.scale > 0 && number.scale < -DBL_MIN_10_EXP;
    if (is_short || ks_decimal_to_integer(&number, &whole))
        return put_decimal(rec, &number);
    return ks_decimal_refuse(rec, &number,
                             "would lose digits, unless the column's type is DECIMAL TEXT");
}

int ks_sqlite_date(struct ks_record *rec, const struct ks_value *value)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_sql_put_null(rec, value);
    if ((value->i < FIRST_DAY || value->i > LAST_DAY) && !ks_is_infinite(value->i))
        return ks_refuse_date(rec, value->i, no_such_day);
    return ks_sql_put_cell(rec, text, ks_print_date(text, value->i));
}

int ks_sqlite_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_sql_put_null(rec, value);
    if (value->i < 0 || value->i > KS_DAY_SECONDS * unit)
        return ks_refuse_time(rec, value->i, unit, "is not a time of day");
    return ks_sql_put_cell(rec, text, ks_print_time(text, value->i, unit));
}

/* With a space, so that it compares with what datetime() and CURRENT_TIMESTAMP give. */
int ks_sqlite_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    char text[KS_TIME_TEXT];

    if (value->null)
        return ks_sql_put_null(rec, value);
    size_t size = ks_print_timestamp(text, value->i, unit);
    if (!ks_is_infinite(value->i)) {
        int64_t day = ks_floor_div(value->i, KS_DAY_SECONDS * unit);
        if (day < FIRST_DAY || day > LAST_DAY)
            return ks_refuse_timestamp(rec, value->i, unit, no_such_day);
        text[strlen("2020-03-27")] = ' ';
    }
    return ks_sql_put_cell(rec, text, size);
}

int ks_sqlite_millis(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    int64_t millis;

    if (value->null)
        return ks_sql_put_null(rec, value);
    const char *why = ks_is_infinite(value->i) ? "is no count of milliseconds"
                                               : ks_change_unit(value->i, unit, KS_MILLIS, &millis);
    return why ? ks_refuse_timestamp(rec, value->i, unit, why) : put_word(rec, millis);
}
