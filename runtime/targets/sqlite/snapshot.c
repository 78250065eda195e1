/* Reads rows back. A value's image follows from how it is stored, so a column's form only says
 * whether its texts are decimals. */
#include "runtime/sql/snapshot.h"

#include "runtime/codecs/number.h"
#include "runtime/targets/sqlite/link.h"

/* The first read fixes the moment. */
static void begin(struct ks_sink *sink, const struct ks_strings *tables)
{
    (void)tables;
    if (!ks_sqlite_find_file(sink))
        ks_sql_fail(sink, KS_FAULT, "there is no such file");
    ks_sqlite_execute(sink, "BEGIN");
}

static void adjust(struct ks_sink *sink, struct ks_reading *reading)
{
    (void)sink;
    const char *type = reading->live->type;
    bool is_decimal = strncmp(type, "DEC", 3) == 0 || strncmp(type, "NUM", 3) == 0;
    reading->form = is_decimal ? KS_SQLITE_DECIMAL : KS_SQLITE_TEXT;
}

static void put_text(struct ks_buffer *out, int form, const void *text, size_t size)
{
    if (form == KS_SQLITE_DECIMAL)
        ks_image_put_numeral(out, text, size);
    else
        ks_image_put_bytes(out, KS_IMAGE_TEXT, text, size);
}

static void put_number(struct ks_buffer *out, struct ks_sql_cell cell)
{
    int64_t whole;
    double real = 0;
    if (!ks_parse_integer(cell.bytes, (size_t)cell.size, &whole)) {
        ks_image_put_word(out, KS_IMAGE_INTEGER, whole);
        return;
    }
    ks_parse_float64(cell.bytes, (size_t)cell.size, &real);
    ks_image_put_float(out, real);
}

static void put_image(struct ks_buffer *out, int form, int wire, struct ks_sql_cell cell)
{
    if (wire < KS_SQLITE_REAL)
        ks_image_put_word(out, KS_IMAGE_INTEGER, ks_sqlite_word(cell));
    else if (wire == KS_SQLITE_REAL)
        ks_image_put_float(out, ks_sqlite_double(cell));
    else if (wire == KS_SQLITE_NUMBER)
        put_number(out, cell);
    else if (wire == KS_SQLITE_BLOB)
        ks_image_put_bytes(out, KS_IMAGE_BYTES, cell.bytes, (size_t)cell.size);
    else
        put_text(out, form, cell.bytes, (size_t)cell.size);
}

static void put_stored(struct ks_buffer *out, int form, sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        ks_image_put_word(out, KS_IMAGE_INTEGER, sqlite3_value_int64(value));
        break;
    case SQLITE_FLOAT:
        ks_image_put_float(out, sqlite3_value_double(value));
        break;
    case SQLITE_TEXT:
        put_text(out, form, sqlite3_value_blob(value), (size_t)sqlite3_value_bytes(value));
        break;
    case SQLITE_BLOB:
        ks_image_put_bytes(out, KS_IMAGE_BYTES, sqlite3_value_blob(value),
                           (size_t)sqlite3_value_bytes(value));
        break;
    default:
        ks_image_put_kind(out, KS_IMAGE_NULL);
    }
}

static void scan_rows(struct ks_sink *sink, const char *query, struct ks_scan *scan)
{
    for (ks_sqlite_run(sink, query, NULL, 0); ks_sql_fetch(sink); ks_sql_found(scan))
        for (size_t i = 0; i < scan->count; i++)
            put_stored(&scan->row, scan->columns[i].form,
                       sqlite3_column_value(sink->link->query, (int)i));
}

const struct ks_sql_reader ks_sqlite_reader = {begin, adjust, NULL, scan_rows, put_image, NULL};
