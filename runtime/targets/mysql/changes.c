#include "runtime/targets/mysql/changes.h"

#include <stdlib.h>

#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/numeral.h"

/* So many digits, and such a power of ten, are exact in a double. */
enum {
    EXACT_DIGITS = 15,
    EXACT_POWER = 22
};

static bool fits_64_bits(const struct ks_numeral *number, size_t size)
{
    const char *limit = number->negative ? "9223372036854775808" : "18446744073709551615";
    bool is_integer = size == number->count + number->negative && !number->scale;
    return is_integer &&
           (number->count < strlen(limit) ||
            (number->count == strlen(limit) && memcmp(number->first, limit, number->count) <= 0));
}

static bool survives_double(const char *text, size_t size)
{
    struct ks_decimal given, kept;
    char shortest[KS_NUMBER_TEXT];
    double nearest;
    return !ks_decimal_parse(text, size, &given) && !ks_parse_float64(text, size, &nearest) &&
           !ks_decimal_parse(shortest, ks_print_float64(shortest, nearest), &kept) &&
           ks_decimal_compare(&given, &kept) == 0;
}

/* MySQL keeps a number as an integer of 64 bits, or else as a double. MySQL 8 does not even find
 * the nearest one, unless a single exact multiplication or division gives it. */
static bool keeps_numbers(struct ks_sql_cell document, bool parses_exactly)
{
    const char *at = (const char *)document.bytes, *end = at + document.size;
    for (bool in_string = false; at < end;) {
        struct ks_numeral number;
        const char *next = !in_string && (*at == '-' || ks_is_digit(*at))
                               ? ks_numeral_scan(at, end, &number)
                               : NULL;
        if (!next) {
            in_string ^= *at == '"';
            at += *at == '\\' ? 2 : 1;
            continue;
        }
        size_t size = (size_t)(next - at);
        bool is_short = number.count <= EXACT_DIGITS && labs(number.scale) <= EXACT_POWER;
        if (!is_short && !fits_64_bits(&number, size) &&
            !(parses_exactly && survives_double(at, size)))
            return false;
        at = next;
    }
    return true;
}

static const char *change_to(const struct ks_sql_kind *kind, int cell)
{
    const struct ks_mysql_column *column = ks_mysql_cell_column(kind, cell);
    int32_t size = kind->cells[cell].size;
    if (column->replaces_null && size < 0 && size != KS_SQL_UNCHANGED_CELL)
        return "it is NOT NULL, and the server would put a value of its own for this NULL";
    if (column->parses_json && size > 0 &&
        !keeps_numbers(kind->cells[cell], ks_mysql_table(kind->live)->parses_doubles_exactly))
        return "MySQL's JSON may round a number in this document; a longtext keeps every digit";
    return NULL;
}

const struct ks_sql_row *ks_mysql_find_change(struct ks_arena *arena,
                                              const struct ks_sql_step *step, const char **why)
{
    const struct ks_sql_kind *kind = step->kind;
    int width = kind->method == KS_SQL_DELETE ? 0 : kind->write->column_count;
    while (width && !ks_mysql_cell_column(kind, width - 1)->replaces_null &&
           !ks_mysql_cell_column(kind, width - 1)->parses_json)
        width--;
    for (size_t i = 0; width && i < step->count; i++) {
        ks_sql_split(step->rows[i]->bytes, width, kind->cells);
        for (int cell = 0; cell < width; cell++) {
            const char *change = change_to(kind, cell);
            if (!change)
                continue;
            *why = ks_format(arena, "column \"%s\": %s", kind->columns[cell]->name, change);
            return step->rows[i];
        }
    }
    return NULL;
}
