/* The JSON spellings of each type. */
#include "runtime/formats/json_convert.h"

#include <math.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/map.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/formats/json_unquote.h"
#include "runtime/functions/result.h"

/* A value's text; that of a string without its quotes and escapes. */
struct token {
    struct ks_record *rec;
    const struct ks_json_place *place;
    enum ks_json_kind kind;
    const ks_u8 *text;
    size_t size;
};

/* Takes a parser's verdict. */
static int accept(const struct token *t, const char *why)
{
    return !why || ks_refuse_text(t->rec, t->text, t->size, why);
}

int ks_json_string_text(struct ks_record *rec, const ks_u8 *token, size_t size,
                        struct ks_value *out)
{
    *out = (struct ks_value){.p = token + 1, .size = size - 2};
    if (!memchr(out->p, '\\', out->size))
        return 1;
    struct ks_json_fault fault;
    ks_u8 *text = ks_scratch(rec, size), *end = ks_json_unescape(out->p, out->size, text, &fault);
    if (!end)
        return ks_refuse(rec, "%s", fault.why);
    *out = (struct ks_value){.p = text, .size = (size_t)(end - text)};
    return 1;
}

static int as_text(const struct token *t, struct ks_value *out)
{
    out->p = t->text;
    out->size = t->size;
    return 1;
}

static int as_boolean(const struct token *t, struct ks_value *out)
{
    out->i = *t->text == 't';
    return 1;
}

static int as_integer(const struct token *t, struct ks_value *out)
{
    const char *why = ks_parse_integer(t->text, t->size, &out->i);
    if (why && memchr(t->text, '.', t->size))
        why = ks_format(t->rec->scratch, "%s; to read it, declare the field decimal", why);
    if (!accept(t, why))
        return 0;
    int bits = t->place->precision;
    int64_t most = INT64_MAX >> (64 - bits);
    return (out->i <= most && out->i >= -most - 1) ||
           ks_refuse(t->rec, "%ld is out of range for int%d", out->i, bits);
}

/* JSON has no number for NaN and the infinities, so writers put them in quotes. */
static int as_float(const struct token *t, struct ks_value *out)
{
    const char *why = t->place->precision == 32 ? ks_parse_float32(t->text, t->size, &out->f)
                                                : ks_parse_float64(t->text, t->size, &out->f);
    if (t->kind == KS_JSON_STRING && (why || isfinite(out->f)))
        why = ks_format(t->rec->scratch, "is a string, not a number%s",
                        why ? "" : ks_unquote_advice(t->rec, t->place->path));
    return accept(t, why);
}

/* In quotes too: writers put them there to keep the digits from being read as a float. */
static int as_decimal(const struct token *t, struct ks_value *out)
{
    const struct ks_json_place *place = t->place;
    struct ks_decimal number;
    if (!accept(t, ks_decimal_parse(t->text, t->size, &number)))
        return 0;
    if (place->precision && !ks_decimal_fit(t->rec, &number, place->precision, place->scale))
        return 0;
    return ks_decimal_store(t->rec, &number, out);
}

static int as_bytes(const struct token *t, struct ks_value *out)
{
    size_t mark = ks_text_mark(t->rec);
    bool decoded = ks_base64_decode(&t->rec->text, t->text, t->size);
    ks_give_text(t->rec, out, mark);
    return accept(t, decoded ? NULL : "is not base64");
}

static int as_connect_decimal(const struct token *t, struct ks_value *out)
{
    int scale = t->place->scale;
    if (t->kind == KS_JSON_STRING) {
        out->scale = scale;
        return as_bytes(t, out) && accept(t, out->size ? NULL : "is not a decimal");
    }
    struct ks_decimal number;
    return accept(t, ks_decimal_parse(t->text, t->size, &number)) &&
           ks_decimal_fit(t->rec, &number, 0, scale) && ks_decimal_store(t->rec, &number, out);
}

static int as_date(const struct token *t, struct ks_value *out)
{
    return accept(t, ks_parse_date(t->text, t->size, &out->i));
}

static int as_time(const struct token *t, struct ks_value *out)
{
    return accept(t, ks_parse_time(t->text, t->size, KS_MICROS, &out->i));
}

static int as_timestamp(const struct token *t, struct ks_value *out)
{
    return accept(t, ks_parse_marked_timestamp(t->text, t->size, KS_MICROS, out));
}

static int as_uuid(const struct token *t, struct ks_value *out)
{
    ks_u8 *uuid = ks_scratch(t->rec, KS_UUID_SIZE);
    *out = (struct ks_value){.p = uuid, .size = KS_UUID_SIZE};
    return accept(t, ks_parse_uuid(t->text, t->size, uuid) ? NULL : "is not a uuid");
}

/* Passes a well-formed value, and the white space after it. */
static const ks_u8 *pass_value(const ks_u8 *at, const ks_u8 *end)
{
    struct ks_json_fault fault;
    return ks_json_skip_space(ks_json_skip(at, end, &fault), end);
}

/* The spec reads every key of a map, so none may be repeated. */
static int as_map(const struct token *t, struct ks_value *out)
{
    struct ks_map seen = {0};
    struct ks_json_fault fault;
    struct ks_cursor in = {t->text, t->text + t->size};
    while (ks_json_more(&in)) {
        const ks_u8 *name_end = ks_json_skip(in.at, in.end, &fault);
        struct ks_value name;
        if (!ks_json_string_text(t->rec, in.at, (size_t)(name_end - in.at), &name))
            return 0;
        if (ks_map_get(&seen, name.p, name.size))
            return ks_refuse_text(t->rec, name.p, name.size, "is the key of two entries");
        ks_map_put(&seen, t->rec->scratch, name.p, name.size, in.at);
        in.at = pass_value(ks_json_skip_space(name_end, in.end) + 1, in.end);
    }
    return as_text(t, out);
}

static int as_pairs(const struct token *t, struct ks_value *out)
{
    struct ks_cursor in = {t->text, t->text + t->size};
    while (ks_json_more(&in)) {
        int count = 0;
        if (*in.at == '[')
            for (; ks_json_more(&in); count++)
                in.at = pass_value(in.at, in.end);
        if (count != 2)
            return ks_refuse(t->rec, "an entry of the map is not a [key, value] pair");
    }
    return as_text(t, out);
}

enum {
    BOOLEAN = 1 << KS_JSON_BOOLEAN,
    NUMBER = 1 << KS_JSON_NUMBER,
    STRING = 1 << KS_JSON_STRING,
    ARRAY = 1 << KS_JSON_ARRAY,
    OBJECT = 1 << KS_JSON_OBJECT,
};

static const struct spelling {
    int kinds;
    int (*convert)(const struct token *t, struct ks_value *out);
    const char *expected;
} spellings[] = {
    [KS_JSON_AS_BOOLEAN] = {BOOLEAN, as_boolean, "true or false"},
    [KS_JSON_AS_INTEGER] = {NUMBER, as_integer, "an integer"},
    [KS_JSON_AS_FLOAT] = {NUMBER | STRING, as_float, "a number"},
    [KS_JSON_AS_DECIMAL] = {NUMBER | STRING, as_decimal, "a number"},
    [KS_JSON_AS_CONNECT_DECIMAL] = {NUMBER | STRING, as_connect_decimal, "a number or base64"},
    [KS_JSON_AS_STRING] = {STRING, as_text, "a string"},
    [KS_JSON_AS_BYTES] = {STRING, as_bytes, "a string in base64"},
    [KS_JSON_AS_DATE] = {STRING, as_date, "a date such as \"2020-03-27\""},
    [KS_JSON_AS_TIME] = {STRING, as_time, "a time such as \"23:53:37\""},
    [KS_JSON_AS_TIMESTAMP] = {STRING, as_timestamp, "a timestamp such as \"2020-03-27T23:53:37Z\""},
    [KS_JSON_AS_UUID] = {STRING, as_uuid, "a uuid"},
    [KS_JSON_AS_ARRAY] = {ARRAY, as_text, "an array"},
    [KS_JSON_AS_MAP] = {OBJECT, as_map, "an object"},
    [KS_JSON_AS_PAIRS] = {ARRAY, as_pairs, "an array of [key, value] pairs"},
    [KS_JSON_AS_STRUCT] = {OBJECT, as_text, "an object"},
};

static const char *advice_on_kind(const struct token *t)
{
    enum ks_json_as as = t->place->as;
    if (t->kind == KS_JSON_NUMBER && as >= KS_JSON_AS_DATE && as < KS_JSON_AS_UUID)
        return memchr(t->text, '.', t->size)
                   ? "; declare it decimal, and let timestamp_converter name its unit"
                   : "; declare it int64, and let timestamp_converter name its unit";
    ks_u8 first = t->kind == KS_JSON_STRING ? ks_quoted_json_start(t->text, t->size) : 0;
    bool holds_it = first && spellings[as].kinds & 1 << ks_json_kind_of(first);
    return holds_it ? ks_unquote_advice(t->rec, t->place->path) : "";
}

static int refuse_kind(const struct token *t)
{
    return ks_refuse(t->rec, "expected %s, but found %s%s", spellings[t->place->as].expected,
                     ks_json_kind_name(t->kind), advice_on_kind(t));
}

int ks_json_convert(struct ks_record *rec, const struct ks_json_place *place,
                    struct ks_value *value)
{
    struct token t = {rec, place, ks_json_kind_of(*value->p), value->p, value->size};
    if (!(spellings[place->as].kinds & 1 << t.kind))
        return refuse_kind(&t);
    if (t.kind == KS_JSON_STRING) {
        if (!ks_json_string_text(rec, t.text, t.size, value))
            return 0;
        t.text = value->p;
        t.size = value->size;
    }
    return spellings[place->as].convert(&t, value);
}
