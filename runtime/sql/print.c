#include "runtime/sql/print.h"

#include <string.h>

#include "runtime/codecs/quote.h"

void ks_sql_print_cells(const struct ks_write *write, const struct ks_sql_cell *cells,
                        ks_sql_value_printer *print_value, struct ks_buffer *json)
{
    const char *separator = "";
    ks_putc(json, '{');
    for (int i = 0; i < write->column_count; i++) {
        const struct ks_column *column = ks_cell_column(write, i);
        if (cells[i].size == KS_SQL_UNCHANGED_CELL)
            continue;
        ks_puts(json, separator);
        ks_json_quote(json, column->name, strlen(column->name));
        ks_putc(json, ':');
        if (cells[i].size < 0)
            ks_puts(json, "null");
        else
            print_value(column->wire, cells[i], json);
        separator = ",";
    }
    ks_putc(json, '}');
}
