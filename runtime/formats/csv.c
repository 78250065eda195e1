/* One line of RFC 4180, with the types spelled as ksqlDB's DELIMITED has them. The line is split
 * first and converted afterwards, so that a wrong number of columns is reported as that. */
#include "runtime/abi/csv.h"

#include <string.h>

#include "runtime/abi/cast.h"
#include "runtime/abi/primitive.h"
#include "runtime/abi/transform.h"
#include "runtime/abi/zone.h"
#include "runtime/base/bom.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/number.h"
#include "runtime/formats/guess.h"
#include "runtime/functions/result.h"

/* The days from 1970 to the years 1 and 10000. A date such as 20200327 is beyond them. */
enum {
    FIRST_DAY = -719162,
    LAST_DAY = 2932896
};

/* Each cut returns NULL, or what is wrong. It leaves `in` at the delimiter or the end. */

static const char *cut_plain(struct ks_cursor *in, int delimiter, struct ks_value *out)
{
    const ks_u8 *start = in->at;
    for (; in->at < in->end && *in->at != delimiter; in->at++)
        if (*in->at == '\n' || *in->at == '\r')
            return "has a line break outside quotes, and a record is one line";
    size_t size = (size_t)(in->at - start);
    *out = (struct ks_value){.p = start, .size = size, .null = size ? 0 : KS_NULL};
    return NULL;
}

static void undouble_quotes(struct ks_record *rec, struct ks_value *text)
{
    ks_u8 *plain = ks_scratch(rec, text->size);
    size_t size = 0;
    for (size_t i = 0; i < text->size; i += text->p[i] == '"' ? 2 : 1)
        plain[size++] = text->p[i];
    ks_give_span(text, plain, size);
}

static const char *cut_quoted(struct ks_record *rec, struct ks_cursor *in, int delimiter,
                              struct ks_value *out)
{
    const ks_u8 *start = ++in->at;
    bool has_quotes = false;
    for (;; in->at++, has_quotes = true) {
        const ks_u8 *quote = memchr(in->at, '"', (size_t)(in->end - in->at));
        if (!quote)
            return "lacks its closing quote";
        in->at = quote + 1;
        if (in->at == in->end || *in->at != '"')
            break;
    }
    if (in->at < in->end && *in->at != delimiter)
        return "goes on after its closing quote";
    *out = (struct ks_value){.p = start, .size = (size_t)(in->at - 1 - start)};
    if (has_quotes)
        undouble_quotes(rec, out);
    return NULL;
}

static struct ks_cursor without_margins(const struct ks_value *line)
{
    struct ks_cursor in = {line->p + ks_bom_size(line->p, line->size), line->p + line->size};
    in.end -= in.at < in.end && in.end[-1] == '\n';
    in.end -= in.at < in.end && in.end[-1] == '\r';
    return in;
}

/* Any line is text, so that guess would be no help. */
static const char *other_format(const struct ks_value *line, const struct ks_csv_table *table)
{
    bool is_other = line->size && (!ks_looks_like_text(line) || *line->p == '{' || *line->p == '[');
    return is_other ? ks_guess_format(line, table->is_key) : "";
}

static int refuse_count(struct ks_record *rec, const struct ks_value *line,
                        const struct ks_csv_table *table, size_t count)
{
    static const char *const delimiters[][2] = {
        {"\t", "; it has tabs: set `delimiter: tab`"},
        {";", "; it has semicolons: set `delimiter: \";\"`"},
        {"|", "; it has bars: set `delimiter: \"|\"`"},
    };
    const char *advice = other_format(line, table);
    for (size_t i = 0; i < KS_COUNT(delimiters) && count == 1 && !*advice; i++)
        if (*delimiters[i][0] != table->delimiter && memchr(line->p, *delimiters[i][0], line->size))
            advice = delimiters[i][1];
    return ks_refuse(rec, "it has %zu column%s, and `fields` names %d%s", count,
                     count == 1 ? "" : "s", table->count, advice);
}

static int split(struct ks_record *rec, const struct ks_value *line,
                 const struct ks_csv_table *table, struct ks_value *const *values)
{
    struct ks_cursor in = without_margins(line);
    size_t count = 0;
    for (;; in.at++) {
        struct ks_value unread;
        struct ks_value *out =
            count < (size_t)table->count && values[count] ? values[count] : &unread;
        const char *why = in.at < in.end && *in.at == '"'
                              ? cut_quoted(rec, &in, table->delimiter, out)
                              : cut_plain(&in, table->delimiter, out);
        count++;
        if (why)
            return ks_refuse(rec, "column %zu %s%s", count, why, other_format(line, table));
        if (in.at == in.end)
            return count == (size_t)table->count || refuse_count(rec, line, table, count);
    }
}

static bool is_count(const struct ks_value *text, struct ks_value *out)
{
    *out = (struct ks_value){0};
    return !ks_parse_integer(text->p, text->size, &out->i);
}

#define COMPACT_ADVICE "declare it string, and give timestamp_converter its format"

/* As counts, these lie centuries ahead. The usual stand-ins for "never" are not among them. */
static bool is_compact_date(int64_t digits)
{
    int64_t middle = digits / 100 % 100, last = digits % 100;
    bool is_month = last <= 12, is_day = middle >= 1 && middle <= 12 && last <= 31;
    return digits >= 100000 && digits <= 999999 && last && (is_month || is_day);
}

static bool is_compact_timestamp(int64_t digits)
{
    return digits >= 19000101000000 && digits <= 21991231235959;
}

static int as_date(KS_CAST)
{
    if (!is_count(in, out))
        return ks_string_to_date(rec, out, in);
    if (is_compact_date(out->i))
        return ks_give_parsed(rec, in, "is unlikely to count days; " COMPACT_ADVICE);
    return (out->i >= FIRST_DAY && out->i <= LAST_DAY) ||
           ks_give_parsed(rec, in, "is neither a date such as 2020-03-27, nor the days since 1970");
}

static int as_time(KS_CAST)
{
    if (!is_count(in, out))
        return ks_string_to_time(rec, out, in, KS_MICROS);
    if (out->i < 0 || out->i >= KS_DAY_SECONDS * KS_MILLIS)
        return ks_give_parsed(rec, in, "is neither a time such as 23:53:37, nor its milliseconds");
    return ks_give_integer(out, out->i * (KS_MICROS / KS_MILLIS));
}

static int as_timestamp(KS_CAST)
{
    if (!is_count(in, out))
        return ks_string_to_timestamp(rec, out, in, KS_MICROS);
    if (is_compact_timestamp(out->i))
        return ks_give_parsed(rec, in, "is unlikely to count milliseconds; " COMPACT_ADVICE);
    if ((out->i > 0 && out->i < KS_LEAST_LIKELY_MILLIS) || out->i > KS_MOST_LIKELY_MILLIS ||
        out->i < FIRST_DAY * KS_DAY_SECONDS * KS_MILLIS)
        return ks_give_parsed(rec, in,
                              "is unlikely to count milliseconds; declare it int64, and let "
                              "timestamp_converter name its unit");
    return ks_give_integer(out, out->i * (KS_MICROS / KS_MILLIS));
}

static int as_timestamp_text(KS_CAST)
{
    struct ks_value at;
    if (!is_count(in, &at))
        return ks_give_span(out, in->p, in->size);
    return as_timestamp(rec, &at, in) && ks_marked_timestamp_to_string(rec, out, &at, KS_MICROS);
}

static int convert(KS_CAST, const struct ks_csv_column *column)
{
    struct ks_value wide = {0};
    switch (column->as) {
    case KS_CSV_AS_BOOLEAN:
        return ks_string_to_boolean(rec, out, in);
    case KS_CSV_AS_INTEGER:
        if (column->precision == 64)
            return ks_string_to_integer(rec, out, in);
        return ks_string_to_integer(rec, &wide, in) &&
               ks_integer_to_integer(rec, out, &wide, column->precision);
    case KS_CSV_AS_FLOAT:
        return ks_give_parsed(rec, in,
                              column->precision == 32 ? ks_parse_float32(in->p, in->size, &out->f)
                                                      : ks_parse_float64(in->p, in->size, &out->f));
    case KS_CSV_AS_DECIMAL:
        if (!column->precision)
            return ks_string_to_decimal(rec, out, in);
        return ks_string_to_decimal(rec, &wide, in) &&
               ks_decimal_to_decimal(rec, out, &wide, column->precision, column->scale);
    case KS_CSV_AS_BYTES:
        return ks_base64_to_bytes(rec, out, in);
    case KS_CSV_AS_DATE:
        return as_date(rec, out, in);
    case KS_CSV_AS_TIME:
        return as_time(rec, out, in);
    case KS_CSV_AS_TIMESTAMP:
        return as_timestamp(rec, out, in);
    case KS_CSV_AS_TIMESTAMP_TEXT:
        return as_timestamp_text(rec, out, in);
    case KS_CSV_AS_UUID:
        return ks_string_to_uuid(rec, out, in);
    case KS_CSV_AS_JSON:
        return ks_string_to_json(rec, out, in);
    case KS_CSV_AS_STRING:
        break;
    }
    return 1;
}

int ks_csv_read(struct ks_record *rec, const struct ks_value *line,
                const struct ks_csv_table *table, struct ks_value *const *values)
{
    struct ks_value text = line->size ? *line : (struct ks_value){.p = (const ks_u8 *)""};
    if (!ks_primitive_string(rec, &text, table->is_key, &text) || !split(rec, &text, table, values))
        return 0;
    for (int i = 0; i < table->count; i++) {
        const struct ks_csv_column *column = &table->columns[i];
        if (!values[i] || column->as == KS_CSV_AS_STRING)
            continue;
        text = *values[i];
        if (!text.size)
            values[i]->null = KS_NULL;
        else if (!convert(rec, values[i], &text, column))
            return ks_blame(rec, KS_STAGE_READ, column->path);
    }
    return 1;
}
