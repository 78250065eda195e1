/* Reads rows back by binary COPY, so that both sides of a comparison are cells of the same kind. A
 * column's form is its wire. */
#include "runtime/sql/snapshot.h"

#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/targets/postgres/cells.h"
#include "runtime/targets/postgres/errors.h"
#include "runtime/targets/postgres/print.h"
#include "runtime/targets/postgres/types.h"

/* The locks come before the snapshot, since TRUNCATE and a rewrite empty a table for older ones. */
static void begin(struct ks_sink *sink, const struct ks_strings *tables)
{
    ks_pg_execute(sink, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    ks_pg_execute(sink, "SET LOCAL statement_timeout = 0");
    ks_pg_execute(sink, "SET LOCAL idle_in_transaction_session_timeout = 0");
    if (tables->count)
        ks_pg_execute(sink, ks_format(&sink->arena, "LOCK TABLE %s IN ACCESS SHARE MODE",
                                      ks_join(&sink->arena, tables, ", ")));
    ks_pg_wait(sink);
}

static void adjust(struct ks_sink *sink, struct ks_reading *reading)
{
    struct ks_pg_type type;
    ks_pg_type_parse(&sink->arena, reading->live->base_type, &type);
    reading->form = reading->live->is_enum ? KS_PG_ENUM | (type.wire & KS_PG_ARRAY) : type.wire;
    reading->is_parsed = reading->form & KS_PG_BY_TEXT;
    reading->folds |= reading->is_parsed; /* as citext does */
}

static const char *selection(struct ks_arena *arena, const struct ks_reading *reading,
                             const char *name)
{
    return reading->is_parsed ? ks_format(arena, "%s::text", name) : name;
}

static void put_numeric(struct ks_buffer *out, struct ks_sql_cell cell)
{
    size_t groups = (size_t)(cell.size - KS_PG_NUMERIC_HEADER_SIZE) / 2;
    int sign = (uint16_t)ks_pg_get16(cell.bytes + 4);
    if (sign & ~KS_PG_NUMERIC_NEGATIVE) {
        ks_image_put_float(out, sign == 0xc000   ? __builtin_nan("")
                                : sign == 0xd000 ? __builtin_inf()
                                                 : -__builtin_inf());
        return;
    }
    char digits[4 * groups + 1];
    for (size_t i = 0; i < groups; i++) {
        int group = ks_pg_get16(cell.bytes + KS_PG_NUMERIC_HEADER_SIZE + 2 * i);
        for (size_t place = 4; place-- > 0; group /= 10)
            digits[4 * i + place] = (char)('0' + group % 10);
    }
    ks_image_put_digits(out, sign, digits, 4 * groups,
                        4 * ((int64_t)groups - 1 - ks_pg_get16(cell.bytes + 2)));
}

static int64_t integer_of(struct ks_sql_cell cell)
{
    return cell.size == sizeof(int64_t)   ? ks_pg_get64(cell.bytes)
           : cell.size == sizeof(int32_t) ? ks_pg_get32(cell.bytes)
                                          : ks_pg_get16(cell.bytes);
}

static double float_of(struct ks_sql_cell cell)
{
    union {
        int32_t bits;
        float number;
    } narrow = {ks_pg_get32(cell.bytes)};
    return cell.size == sizeof narrow ? narrow.number : (struct ks_value){.i = integer_of(cell)}.f;
}

static int64_t day_of(int64_t days)
{
    return days == INT32_MAX   ? KS_INFINITY
           : days == INT32_MIN ? -KS_INFINITY
                               : days + KS_PG_EPOCH_DAYS;
}

static void put_scalar(struct ks_buffer *out, int wire, struct ks_sql_cell cell)
{
    char uuid[KS_UUID_TEXT];
    size_t size = (size_t)cell.size;
    switch (wire) {
    case KS_PG_BOOLEAN:
        ks_image_put_kind(out, *cell.bytes ? KS_IMAGE_TRUE : KS_IMAGE_FALSE);
        break;
    case KS_PG_INT2 ... KS_PG_INT8:
        ks_image_put_word(out, KS_IMAGE_INTEGER, integer_of(cell));
        break;
    case KS_PG_FLOAT4:
    case KS_PG_FLOAT8:
        ks_image_put_float(out, float_of(cell));
        break;
    case KS_PG_NUMERIC:
        put_numeric(out, cell);
        break;
    case KS_PG_DATE:
        ks_image_put_word(out, KS_IMAGE_DATE, day_of(integer_of(cell)));
        break;
    case KS_PG_TIME:
        ks_image_put_word(out, KS_IMAGE_TIME, integer_of(cell));
        break;
    case KS_PG_TIMESTAMP:
    case KS_PG_TIMESTAMPTZ:
        ks_image_put_word(out, KS_IMAGE_TIMESTAMP,
                          integer_of(cell) == INT64_MIN ? -KS_INFINITY : integer_of(cell));
        break;
    case KS_PG_UUID:
        ks_print_uuid(uuid, cell.bytes);
        ks_image_put_bytes(out, KS_IMAGE_TEXT, uuid, sizeof uuid);
        break;
    case KS_PG_JSONB:
        ks_image_put_json(out, cell.bytes + 1, size - 1);
        break;
    default:
        while (wire == KS_PG_BPCHAR && size && cell.bytes[size - 1] == ' ')
            size--;
        ks_image_put_bytes(out, wire == KS_PG_BYTEA ? KS_IMAGE_BYTES : KS_IMAGE_TEXT, cell.bytes,
                           size);
    }
}

/* A document is quoted, or its null would look like the array's own. */
static void put_element(struct ks_buffer *out, const ks_u8 *image)
{
    if (*image == KS_IMAGE_JSON)
        ks_json_quote(out, ks_image_bytes(image).p, ks_image_bytes(image).size);
    else
        ks_image_print(out, image);
}

/* As JSON. kspec writes one dimension from 1, so any other array is text, after its bounds. */
static void put_array(struct ks_buffer *out, int wire, struct ks_sql_cell array)
{
    int32_t dimensions = ks_pg_get32(array.bytes);
    const ks_u8 *at = array.bytes + KS_PG_EMPTY_ARRAY_SIZE, *end = array.bytes + array.size;
    bool is_plain = !dimensions || (dimensions == 1 && ks_pg_get32(at + 4) == 1);
    size_t start = ks_image_begin(out, is_plain ? KS_IMAGE_JSON : KS_IMAGE_TEXT);
    for (; dimensions--; at += 2 * sizeof(int32_t))
        if (!is_plain)
            ks_printf(out, "[%d:%ld]", ks_pg_get32(at + 4),
                      (int64_t)ks_pg_get32(at + 4) + ks_pg_get32(at) - 1);

    struct ks_buffer image = {0};
    ks_putc(out, '[');
    for (; at < end; at = ks_pg_next_cell(at)) {
        ks_buffer_truncate(&image, 0);
        if (ks_pg_get32(at) < 0)
            ks_image_put_kind(&image, KS_IMAGE_NULL);
        else
            put_scalar(&image, wire, (struct ks_sql_cell){at + KS_PG_LENGTH_SIZE, ks_pg_get32(at)});
        put_element(out, image.start);
        if (ks_pg_next_cell(at) < end)
            ks_putc(out, ',');
    }
    ks_putc(out, ']');
    ks_image_end(out, start);
    ks_buffer_free(&image);
}

static void put_image(struct ks_buffer *out, int form, int wire, struct ks_sql_cell cell)
{
    (void)form;
    if (wire & KS_PG_BY_TEXT) {
        size_t start = ks_image_begin(out, KS_IMAGE_TEXT);
        ks_pg_cell_text(wire, cell.bytes, (size_t)cell.size, out);
        ks_image_end(out, start);
    } else if (wire & KS_PG_ARRAY) {
        put_array(out, wire & KS_PG_ELEMENT, cell);
    } else {
        put_scalar(out, wire, cell);
    }
}

static void take_row(struct ks_scan *scan, const ks_u8 *row)
{
    const ks_u8 *at = row + sizeof(int16_t);
    for (size_t i = 0; i < scan->count; i++, at = ks_pg_next_cell(at)) {
        const struct ks_reading *column = &scan->columns[i];
        struct ks_sql_cell cell = {at + KS_PG_LENGTH_SIZE, ks_pg_get32(at)};
        if (cell.size < 0)
            ks_image_put_kind(&scan->row, KS_IMAGE_NULL);
        else
            put_image(&scan->row, column->form, column->is_parsed ? KS_PG_TEXT : column->form,
                      cell);
    }
    ks_sql_found(scan);
}

static void expect(struct ks_sink *sink, PGresult *result, ExecStatusType expected)
{
    if (PQstatus(sink->link->conn) == CONNECTION_BAD || !result)
        ks_sql_fail(sink, KS_OUTAGE, "%s",
                    ks_pg_one_line(&sink->arena, PQerrorMessage(sink->link->conn)));
    else if (PQresultStatus(result) != expected)
        ks_sql_fail(sink, ks_pg_class(result) == KS_OUTAGE ? KS_OUTAGE : KS_FAULT, "%s",
                    ks_pg_explanation(&sink->arena, result, true));
    PQclear(result);
}

/* The server sends a message for each row, with the header in front of the first. */
static void scan_rows(struct ks_sink *sink, const char *query, struct ks_scan *scan)
{
    PGconn *conn = sink->link->conn;
    expect(sink,
           PQexec(conn, ks_format(&sink->arena, "COPY (%s) TO STDOUT (FORMAT binary)", query)),
           PGRES_COPY_OUT);
    if (sink->status)
        return;
    char *message;
    for (size_t header = sizeof ks_pg_copy_header; PQgetCopyData(conn, &message, false) > 0;
         header = 0) {
        const ks_u8 *row = (const ks_u8 *)message + header;
        if (ks_pg_get16(row) >= 0)
            take_row(scan, row);
        PQfreemem(message);
    }
    expect(sink, PQgetResult(conn), PGRES_COMMAND_OK);
    PQclear(PQgetResult(conn));
}

/* An array's cell is a text[], whose commas need not be the type's own delimiter. */
static void query_spellings(struct ks_sink *sink, const struct ks_live_column *column,
                            const char *const *texts, size_t count)
{
    struct ks_pg_argument argument;
    ks_pg_argument_start(&argument, KS_PG_TEXT, count);
    for (size_t i = 0; i < count; i++)
        ks_pg_argument_add(&argument, ks_sql_text_cell(texts[i]));
    const char *type = column->base_type;
    const char *sql = ks_format(&sink->arena, "SELECT %s%s::%s::text",
                                count > 1 ? "unnest($1::text[])" : "$1::text",
                                type[strlen(type) - 1] == ']' ? "::text[]" : "", type);
    ks_pg_send_arguments(sink, (struct ks_pg_command){.sql = sql}, &argument, 1, false);
    ks_pg_wait(sink);
}

const struct ks_sql_reader ks_pg_reader = {begin,     adjust,    selection,
                                           scan_rows, put_image, query_spellings};
