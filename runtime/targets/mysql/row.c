/* Reads rows back. */
#include "runtime/targets/mysql/row.h"

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/sql/print.h"

static bool is_greater(struct ks_sql_cell a, struct ks_sql_cell b)
{
    return ks_mysql_word(a) > ks_mysql_word(b);
}

struct ks_sql_comparison ks_mysql_comparison(int wire)
{
    switch (wire) {
    case KS_MYSQL_INTEGER:
        return (struct ks_sql_comparison){true, .is_greater = is_greater, .integer = ks_mysql_word};
    case KS_MYSQL_UNSIGNED: /* a foreign key joins it only to its like */
        return (struct ks_sql_comparison){true, .integer = ks_mysql_word};
    case KS_MYSQL_DATE:
    case KS_MYSQL_TIME:
    case KS_MYSQL_DATETIME:
        return (struct ks_sql_comparison){true, .is_greater = is_greater};
    case KS_MYSQL_DECIMAL:
    case KS_MYSQL_TEXT:
    case KS_MYSQL_BYTES:
        return (struct ks_sql_comparison){true, .is_text = wire == KS_MYSQL_TEXT};
    default: /* zero has two signs, and a document many spellings */
        return (struct ks_sql_comparison){false};
    }
}

size_t ks_mysql_print_word(char *out, enum ks_mysql_wire wire, struct ks_sql_cell cell)
{
    int64_t word = ks_mysql_word(cell);
    switch (wire) {
    case KS_MYSQL_UNSIGNED:
        return ks_print_padded(out, (uint64_t)word, 1);
    case KS_MYSQL_FLOAT:
        return ks_print_float32(out, (float)ks_mysql_double(cell));
    case KS_MYSQL_DOUBLE:
        return ks_print_float64(out, ks_mysql_double(cell));
    case KS_MYSQL_DATE:
        return ks_print_date(out, word);
    case KS_MYSQL_TIME:
        return ks_print_time(out, word, KS_MICROS);
    case KS_MYSQL_DATETIME:
        return ks_print_timestamp(out, word, KS_MICROS);
    default:
        return ks_print_integer(out, word);
    }
}

static void print_value(int wire, struct ks_sql_cell cell, struct ks_buffer *json)
{
    char text[KS_TIME_TEXT];
    if (wire < KS_MYSQL_DATE) {
        ks_put(json, text, ks_mysql_print_word(text, wire, cell));
    } else if (wire <= KS_MYSQL_DATETIME) {
        ks_json_quote(json, text, ks_mysql_print_word(text, wire, cell));
    } else if (wire == KS_MYSQL_TEXT) {
        ks_json_quote(json, cell.bytes, (size_t)cell.size);
    } else if (wire == KS_MYSQL_BYTES) {
        ks_json_quote_base64(json, cell.bytes, (size_t)cell.size);
    } else {
        ks_json_put_line(json, cell.bytes, (size_t)cell.size);
    }
}

void ks_mysql_print_row(const struct ks_write *write, const ks_u8 *bytes, size_t size,
                        struct ks_buffer *json)
{
    struct ks_sql_cell cells[write->column_count + 1];
    ks_sql_split(bytes, write->column_count, cells);
    (void)size;
    ks_sql_print_cells(write, cells, print_value, json);
}
