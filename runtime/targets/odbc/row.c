/* Reads rows back. */
#include "runtime/targets/odbc/row.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/numeral.h"
#include "runtime/codecs/quote.h"

struct ks_odbc_cell ks_odbc_next_cell(const ks_u8 **at)
{
    struct ks_odbc_cell cell = {.bytes = *at + sizeof cell.size};
    memcpy(&cell.size, *at, sizeof cell.size);
    *at = cell.bytes + (cell.size > 0 ? cell.size : 0);
    return cell;
}

struct ks_odbc_cell ks_odbc_text_cell(const char *text)
{
    return (struct ks_odbc_cell){(const ks_u8 *)text,
                                 text ? (int32_t)strlen(text) : KS_ODBC_NULL_CELL};
}

static void print_float(struct ks_odbc_cell cell, struct ks_buffer *json)
{
    const char *text = (const char *)cell.bytes;
    ks_u8 last = cell.bytes[cell.size - 1];
    if (ks_is_digit(last))
        ks_put(json, text, (size_t)cell.size);
    else
        ks_printf(json, "\"%.*s%s\"", cell.size, text, last == 'f' ? "inity" : "");
}

static void print_value(enum ks_odbc_kind kind, struct ks_odbc_cell cell, struct ks_buffer *json)
{
    const int date = sizeof "2020-03-27" - 1;
    const char *text = (const char *)cell.bytes;
    switch (kind) {
    case KS_ODBC_FLOAT32:
    case KS_ODBC_FLOAT64:
        print_float(cell, json);
        break;
    case KS_ODBC_BYTES:
        ks_putc(json, '"');
        ks_base64_encode(json, text, (size_t)cell.size);
        ks_putc(json, '"');
        break;
    case KS_ODBC_TIMESTAMP:
        ks_printf(json, "\"%.*sT%.*s\"", date, text, cell.size - date - 1, text + date + 1);
        break;
    case KS_ODBC_TEXT:
    case KS_ODBC_DATE:
    case KS_ODBC_TIME:
        ks_json_quote(json, text, (size_t)cell.size);
        break;
    default: /* In JSON a line break is only ever white space, and a row takes one line. */
        for (int32_t i = 0; i < cell.size; i++)
            ks_putc(json, text[i] == '\n' || text[i] == '\r' ? ' ' : text[i]);
    }
}

void ks_odbc_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                       struct ks_buffer *json)
{
    const char *separator = "";
    (void)size;

    ks_putc(json, '{');
    for (int i = 0; i < write->column_count; i++) {
        const struct ks_column *column = ks_odbc_column(write, i);
        struct ks_odbc_cell cell = ks_odbc_next_cell(&bytes);
        if (cell.size == KS_ODBC_UNCHANGED_CELL)
            continue;
        ks_puts(json, separator);
        ks_json_quote(json, column->name, strlen(column->name));
        ks_putc(json, ':');
        if (cell.size < 0)
            ks_puts(json, "null");
        else
            print_value(column->wire, cell, json);
        separator = ",";
    }
    ks_putc(json, '}');
}
