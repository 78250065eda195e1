/* Reads rows back. */
#include "runtime/targets/odbc/row.h"

#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"
#include "runtime/sql/print.h"

void ks_odbc_split(const ks_u8 *row, int count, struct ks_sql_cell *cells)
{
    for (struct ks_sql_cell *cell = cells; cell < cells + count; cell++) {
        memcpy(&cell->size, row, sizeof cell->size);
        cell->bytes = row + sizeof cell->size;
        row = cell->bytes + (cell->size > 0 ? cell->size : 0);
    }
}

/* The database may ignore blanks at the end of text, and the sign of a zero. Where it does not, two
 * keys are only kept apart for nothing: no row of these dialects is dropped for another. */
static void put_canonical(struct ks_buffer *out, struct ks_sql_cell cell)
{
    size_t size = (size_t)cell.size;
    while (size && cell.bytes[size - 1] == ' ')
        size--;
    size_t sign = size == 2 && memcmp(cell.bytes, "-0", 2) == 0;
    ks_put(out, cell.bytes + sign, size - sign);
}

struct ks_sql_comparison ks_odbc_comparison(int wire)
{
    return (struct ks_sql_comparison){wire != KS_ODBC_JSON, .put_canonical = put_canonical};
}

static void print_float(struct ks_sql_cell cell, struct ks_buffer *json)
{
    const char *text = (const char *)cell.bytes;
    ks_u8 last = cell.bytes[cell.size - 1];
    if (ks_is_digit(last))
        ks_put(json, text, (size_t)cell.size);
    else
        ks_printf(json, "\"%.*s%s\"", cell.size, text, last == 'f' ? "inity" : "");
}

static void print_value(int kind, struct ks_sql_cell cell, struct ks_buffer *json)
{
    const int date = sizeof "2020-03-27" - 1;
    const char *text = (const char *)cell.bytes;
    switch (kind) {
    case KS_ODBC_FLOAT32:
    case KS_ODBC_FLOAT64:
        print_float(cell, json);
        break;
    case KS_ODBC_BYTES:
        ks_json_quote_base64(json, text, (size_t)cell.size);
        break;
    case KS_ODBC_TIMESTAMP:
        ks_printf(json, "\"%.*sT%.*s\"", date, text, cell.size - date - 1, text + date + 1);
        break;
    case KS_ODBC_TEXT:
    case KS_ODBC_DATE:
    case KS_ODBC_TIME:
        ks_json_quote(json, text, (size_t)cell.size);
        break;
    default:
        ks_json_put_line(json, cell.bytes, (size_t)cell.size);
    }
}

void ks_odbc_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json)
{
    struct ks_sql_cell cells[write->column_count + 1];
    ks_odbc_split(bytes, write->column_count, cells);
    (void)size;
    ks_sql_print_cells(write, cells, print_value, json);
}
