/* Turns cells back into text: JSON for people, or what the server reads. */
#include "runtime/targets/postgres/print.h"

#include <math.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/types.h"

struct cell {
    int wire;
    const ks_u8 *bytes;
    size_t size;
};

enum style {
    AS_JSON,
    AS_SQL
};

static struct cell cell_at(int wire, const ks_u8 *at)
{
    return (struct cell){wire, at + KS_PG_LENGTH_SIZE, (size_t)ks_pg_get32(at)};
}

static int64_t integer_of(struct cell cell)
{
    return cell.size == 2   ? ks_pg_get16(cell.bytes)
           : cell.size == 4 ? ks_pg_get32(cell.bytes)
                            : ks_pg_get64(cell.bytes);
}

static double float_of(struct cell cell)
{
    union {
        int32_t bits;
        float number;
    } narrow = {(int32_t)integer_of(cell)};
    union {
        int64_t bits;
        double number;
    } wide = {integer_of(cell)};
    return cell.size == 4 ? narrow.number : wide.number;
}

static void print_float(struct cell cell, struct ks_buffer *out)
{
    char text[KS_NUMBER_TEXT];
    double number = float_of(cell);
    ks_put(out, text,
           cell.size == 4 ? ks_print_float32(text, (float)number) : ks_print_float64(text, number));
}

static int numeric_group(const ks_u8 *numeric, int power)
{
    long index = ks_pg_get16(numeric + 2) - power;
    bool stored = index >= 0 && index < ks_pg_get16(numeric);
    return stored ? ks_pg_get16(numeric + KS_PG_NUMERIC_HEADER_SIZE + 2 * index) : 0;
}

static void put_group(int group, struct ks_buffer *out)
{
    ks_u8 *digits = ks_buffer_room(out, 4);
    for (int i = 3; i >= 0; i--, group /= 10)
        digits[i] = (ks_u8)('0' + group % 10);
    out->at += 4;
}

static void print_numeric(const ks_u8 *numeric, struct ks_buffer *out)
{
    int weight = ks_pg_get16(numeric + 2), scale = ks_pg_get16(numeric + 6);
    int power = weight > 0 ? weight : 0;

    ks_printf(out, "%s%d", ks_pg_get16(numeric + 4) ? "-" : "", numeric_group(numeric, power));
    while (power > 0)
        put_group(numeric_group(numeric, --power), out);
    if (scale)
        ks_putc(out, '.');
    for (; scale > 0; scale -= 4)
        put_group(numeric_group(numeric, --power), out);
    out->at += scale;
}

static void print_time(int64_t micros, struct ks_buffer *out)
{
    char text[KS_TIME_TEXT];
    ks_put(out, text, ks_print_time(text, micros, KS_MICROS));
}

/* A date or a timestamp. The server has no year 0, and writes BC in place of a sign. */
static void print_instant(struct cell cell, enum style style, struct ks_buffer *out)
{
    bool is_date = cell.wire == KS_PG_DATE;
    int64_t ticks = integer_of(cell), most = is_date ? INT32_MAX : INT64_MAX;
    if (ticks == most || ticks < -most) {
        ks_puts(out, ticks < 0 ? "-infinity" : "infinity");
        return;
    }

    int64_t day = is_date ? 1 : KS_DAY_SECONDS * KS_MICROS;
    int64_t days = ks_floor_div(ticks, day) + KS_PG_EPOCH_DAYS;
    struct ks_civil date = ks_civil_from_days(days);
    char text[KS_TIME_TEXT];

    if (style == AS_JSON)
        ks_put(out, text, ks_print_date(text, days));
    else
        ks_printf(out, "%04ld-%02d-%02d", date.year > 0 ? date.year : 1 - date.year, date.month,
                  date.day);
    if (!is_date) {
        ks_putc(out, style == AS_JSON ? 'T' : ' ');
        print_time(ks_floor_mod(ticks, day), out);
    }
    if (cell.wire == KS_PG_TIMESTAMPTZ)
        ks_puts(out, style == AS_JSON ? "Z" : "+00");
    if (style == AS_SQL && date.year <= 0)
        ks_puts(out, " BC");
}

static void print_bytes(struct cell cell, enum style style, struct ks_buffer *out)
{
    if (style == AS_JSON) {
        ks_base64_encode(out, cell.bytes, cell.size);
    } else {
        ks_puts(out, "\\x");
        ks_hex_encode(out, cell.bytes, cell.size);
    }
}

/* Without quotes. */
static void print_scalar(struct cell cell, enum style style, struct ks_buffer *out)
{
    char uuid[KS_UUID_TEXT];

    switch (cell.wire) {
    case KS_PG_BOOLEAN:
        ks_puts(out, *cell.bytes ? "true" : "false");
        break;
    case KS_PG_INT2:
    case KS_PG_INT4:
    case KS_PG_INT8:
        ks_printf(out, "%ld", integer_of(cell));
        break;
    case KS_PG_FLOAT4:
    case KS_PG_FLOAT8:
        print_float(cell, out);
        break;
    case KS_PG_NUMERIC:
        print_numeric(cell.bytes, out);
        break;
    case KS_PG_BYTEA:
        print_bytes(cell, style, out);
        break;
    case KS_PG_TIME:
        print_time(integer_of(cell), out);
        break;
    case KS_PG_DATE:
    case KS_PG_TIMESTAMP:
    case KS_PG_TIMESTAMPTZ:
        print_instant(cell, style, out);
        break;
    case KS_PG_UUID:
        ks_print_uuid(uuid, cell.bytes);
        ks_put(out, uuid, sizeof uuid);
        break;
    case KS_PG_JSONB:
        ks_put(out, cell.bytes + 1, cell.size - 1);
        break;
    default:
        ks_put(out, cell.bytes, cell.size);
    }
}

static void put_without_space(const char *json, struct ks_buffer *out)
{
    for (bool in_string = false; *json; json++) {
        if (in_string || (ks_u8)*json > ' ')
            ks_putc(out, *json);
        if (*json == '\\')
            ks_putc(out, *++json);
        else if (*json == '"')
            in_string = !in_string;
    }
}

static void put_element(const char *text, struct ks_buffer *out)
{
    ks_putc(out, '"');
    while (*text) {
        size_t plain = strcspn(text, "\"\\");
        ks_put(out, text, plain);
        text += plain;
        if (*text) {
            ks_putc(out, '\\');
            ks_putc(out, *text++);
        }
    }
    ks_putc(out, '"');
}

static bool is_json_already(struct cell cell)
{
    if (cell.wire == KS_PG_FLOAT4 || cell.wire == KS_PG_FLOAT8)
        return isfinite(float_of(cell));
    return cell.wire <= KS_PG_NUMERIC || cell.wire == KS_PG_JSON || cell.wire == KS_PG_JSONB;
}

/* As it stands inside a JSON document, or inside an array literal. */
static void print_nested(struct cell cell, enum style style, struct ks_buffer *out)
{
    struct ks_buffer text = {0};

    print_scalar(cell, style, &text);
    const char *printed = ks_buffer_text(&text);
    if (style == AS_SQL)
        put_element(printed, out);
    else if (is_json_already(cell))
        put_without_space(printed, out);
    else
        ks_json_quote(out, printed, ks_buffer_size(&text));
    ks_buffer_free(&text);
}

static void print_array(struct cell array, enum style style, struct ks_buffer *out)
{
    ks_putc(out, style == AS_JSON ? '[' : '{');
    for (size_t done = KS_PG_ARRAY_HEADER_SIZE; done < array.size && !ks_buffer_is_overlong(out);) {
        const ks_u8 *at = array.bytes + done;
        if (done > KS_PG_ARRAY_HEADER_SIZE)
            ks_putc(out, ',');
        if (ks_pg_get32(at) < 0)
            ks_puts(out, style == AS_JSON ? "null" : "NULL");
        else
            print_nested(cell_at(array.wire & KS_PG_ELEMENT, at), style, out);
        done = (size_t)(ks_pg_next_cell(at) - array.bytes);
    }
    ks_putc(out, style == AS_JSON ? ']' : '}');
}

void ks_pg_cell_text(int wire, const ks_u8 *bytes, size_t size, struct ks_buffer *out)
{
    if (wire & KS_PG_ARRAY)
        print_array((struct cell){wire, bytes, size}, AS_SQL, out);
    else
        print_scalar((struct cell){wire & KS_PG_ELEMENT, bytes, size}, AS_SQL, out);
}

static void print_member(const struct ks_column *column, const ks_u8 *at, struct ks_buffer *json)
{
    ks_json_quote(json, column->name, strlen(column->name));
    ks_putc(json, ':');
    if (ks_pg_get32(at) < 0)
        ks_puts(json, "null");
    else if (column->wire & KS_PG_ARRAY)
        print_array(cell_at(column->wire, at), AS_JSON, json);
    else
        print_nested(cell_at(column->wire & KS_PG_ELEMENT, at), AS_JSON, json);
}

void ks_pg_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                     struct ks_buffer *json)
{
    const char *separator = "";
    size_t done = sizeof(int16_t);

    ks_putc(json, '{');
    for (int i = 0; done < size; i++) {
        const ks_u8 *at = bytes + done;
        if (ks_pg_get32(at) != KS_SQL_UNCHANGED_CELL) {
            ks_puts(json, separator);
            print_member(&write->table->columns[write->columns[i]], at, json);
            separator = ",";
        }
        done = (size_t)(ks_pg_next_cell(at) - bytes);
    }
    ks_putc(json, '}');
}
