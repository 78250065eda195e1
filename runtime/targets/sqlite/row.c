/* Reads rows back. */
#include "runtime/targets/sqlite/row.h"

#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/sql/print.h"

static bool is_greater(struct ks_sql_cell a, struct ks_sql_cell b)
{
    return ks_sqlite_word(a) > ks_sqlite_word(b);
}

struct ks_sql_comparison ks_sqlite_comparison(int wire)
{
    if (wire < KS_SQLITE_REAL)
        return (struct ks_sql_comparison){true, .is_greater = is_greater,
                                          .integer = ks_sqlite_word};
    /* Zero has two signs, and a decimal many scales. */
    if (wire == KS_SQLITE_REAL || wire == KS_SQLITE_DECIMAL)
        return (struct ks_sql_comparison){false};
    return (struct ks_sql_comparison){true, .is_text = wire > KS_SQLITE_BLOB};
}

static void print_real(double number, struct ks_buffer *json)
{
    char text[KS_NUMBER_TEXT];
    size_t size = ks_print_float64(text, number);
    if (__builtin_isfinite(number))
        ks_put(json, text, size);
    else
        ks_json_quote(json, text, size);
}

static void print_value(int wire, struct ks_sql_cell cell, struct ks_buffer *json)
{
    const ks_u8 *end = cell.bytes + cell.size;
    if (wire == KS_SQLITE_BOOLEAN) {
        ks_puts(json, ks_sqlite_word(cell) ? "true" : "false");
    } else if (wire < KS_SQLITE_REAL) {
        ks_printf(json, "%ld", ks_sqlite_word(cell));
    } else if (wire == KS_SQLITE_REAL) {
        print_real(ks_sqlite_double(cell), json);
    } else if (wire == KS_SQLITE_BLOB) {
        ks_json_quote_base64(json, cell.bytes, (size_t)cell.size);
    } else if (wire == KS_SQLITE_TIMESTAMP) { /* as every target prints it */
        ks_putc(json, '"');
        for (const ks_u8 *at = cell.bytes; at < end; at++)
            ks_putc(json, *at == ' ' ? 'T' : *at);
        ks_putc(json, '"');
    } else if (wire >= KS_SQLITE_TEXT) {
        ks_json_quote(json, cell.bytes, (size_t)cell.size);
    } else {
        ks_json_put_line(json, cell.bytes, (size_t)cell.size);
    }
}

void ks_sqlite_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                         struct ks_buffer *json)
{
    struct ks_sql_cell cells[write->column_count + 1];
    ks_sql_split(bytes, write->column_count, cells);
    (void)size;
    ks_sql_print_cells(write, cells, print_value, json);
}
