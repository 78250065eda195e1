#include "runtime/targets/mysql/values.h"

#include <mysql.h>

#include "runtime/codecs/calendar.h"

/* Room for any value but the bytes of a string. */
enum {
    SHORT_VALUE = KS_TIME_TEXT + 16
};

static size_t bytes_in(struct ks_sql_cell cell)
{
    return cell.size > 0 ? (size_t)cell.size : 0;
}

/* Doubles quotes and backslashes. No other byte of UTF-8 can be taken for either. */
static ks_u8 *put_string(ks_u8 *at, struct ks_sql_cell cell)
{
    *at++ = '\'';
    for (const ks_u8 *in = cell.bytes, *end = in + cell.size; in < end; in++) {
        at[0] = at[1] = *in;
        at += 1 + (*in == '\'' || *in == '\\');
    }
    *at++ = '\'';
    return at;
}

/* Without an exponent it would be a decimal. A FLOAT equals only the double that it stands for. */
static ks_u8 *put_double(ks_u8 *at, struct ks_sql_cell cell)
{
    size_t size = ks_mysql_print_word((char *)at, KS_MYSQL_DOUBLE, cell);
    return memchr(at, 'e', size) ? at + size : mempcpy(at + size, "e0", 2);
}

static ks_u8 *put_literal(ks_u8 *at, enum ks_mysql_wire wire, struct ks_sql_cell cell)
{
    if (cell.size < 0)
        return mempcpy(at, "NULL", strlen("NULL"));
    switch (wire) {
    case KS_MYSQL_INTEGER:
    case KS_MYSQL_UNSIGNED:
        return at + ks_mysql_print_word((char *)at, wire, cell);
    case KS_MYSQL_FLOAT:
    case KS_MYSQL_DOUBLE:
        return put_double(at, cell);
    case KS_MYSQL_DATE:
    case KS_MYSQL_TIME:
    case KS_MYSQL_DATETIME:
        *at++ = '\'';
        at += ks_mysql_print_word((char *)at, wire, cell);
        *at++ = '\'';
        return at;
    case KS_MYSQL_DECIMAL:
        return mempcpy(at, cell.bytes, (size_t)cell.size);
    case KS_MYSQL_BYTES:
        return put_string(mempcpy(at, "_binary", strlen("_binary")), cell);
    default:
        return put_string(at, cell);
    }
}

void ks_mysql_put_literals(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                           const struct ks_sql_cell *cells)
{
    ks_each(piece, &statement->pieces) {
        size_t size = piece->cell < 0 ? 0 : bytes_in(cells[piece->cell]);
        ks_u8 *at = ks_buffer_room(out, piece->size + SHORT_VALUE + 2 * size);
        at = mempcpy(at, piece->text, piece->size);
        out->at = piece->cell < 0 ? at : put_literal(at, piece->wire, cells[piece->cell]);
    }
}

/* A cell comes at most twice, and each of its bytes at most twice in a literal. */
size_t ks_mysql_literals_size(const struct ks_mysql_statement *statement, size_t row_size)
{
    size_t size = 4 * row_size;
    ks_each(piece, &statement->pieces)
        size += piece->size + SHORT_VALUE;
    return size;
}

static ks_u8 *put_little_endian(ks_u8 *at, uint64_t number, size_t size)
{
    number = htole64(number);
    return mempcpy(at, &number, size);
}

static ks_u8 *put_types(ks_u8 *at, const struct ks_mysql_statement *statement)
{
    enum {
        IS_UNSIGNED = 0x8000
    };
    static const uint16_t types[] = {
        [KS_MYSQL_INTEGER] = MYSQL_TYPE_LONGLONG,
        [KS_MYSQL_UNSIGNED] = MYSQL_TYPE_LONGLONG | IS_UNSIGNED,
        [KS_MYSQL_FLOAT] = MYSQL_TYPE_DOUBLE,
        [KS_MYSQL_DOUBLE] = MYSQL_TYPE_DOUBLE,
        [KS_MYSQL_DATE] = MYSQL_TYPE_DATE,
        [KS_MYSQL_TIME] = MYSQL_TYPE_TIME,
        [KS_MYSQL_DATETIME] = MYSQL_TYPE_DATETIME,
        [KS_MYSQL_DECIMAL] = MYSQL_TYPE_NEWDECIMAL,
        [KS_MYSQL_TEXT] = MYSQL_TYPE_STRING,
        [KS_MYSQL_JSON] = MYSQL_TYPE_STRING,
        [KS_MYSQL_BYTES] = MYSQL_TYPE_BLOB,
    };
    ks_each(piece, &statement->pieces)
        if (piece->cell >= 0)
            at = put_little_endian(at, types[piece->wire], 2);
    return at;
}

void ks_mysql_start_array(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                          uint32_t statement_id)
{
    enum {
        TYPES_FOLLOW = 128
    };
    ks_u8 *at = ks_buffer_room(out, SHORT_VALUE + 2 * statement->pieces.count);
    at = put_little_endian(put_little_endian(at, statement_id, 4), TYPES_FOLLOW, 2);
    out->at = put_types(at, statement);
}

static ks_u8 *put_day(ks_u8 *at, int64_t days)
{
    struct ks_civil date = ks_civil_from_days(days);
    at = put_little_endian(at, (uint64_t)date.year, 2);
    *at++ = (ks_u8)date.month;
    *at++ = (ks_u8)date.day;
    return at;
}

static ks_u8 *put_clock(ks_u8 *at, int64_t micros)
{
    int64_t seconds = micros / KS_MICROS;
    *at++ = (ks_u8)(seconds / 3600);
    *at++ = (ks_u8)(seconds / 60 % 60);
    *at++ = (ks_u8)(seconds % 60);
    return put_little_endian(at, (uint64_t)(micros % KS_MICROS), 4);
}

/* A date or a time starts with its size in a byte, as does a string of up to 250. */
static ks_u8 *put_parameter(ks_u8 *at, enum ks_mysql_wire wire, struct ks_sql_cell cell)
{
    const int64_t day = KS_DAY_SECONDS * KS_MICROS;
    if (wire > KS_MYSQL_DATETIME) {
        size_t size = (size_t)cell.size;
        *at++ = (ks_u8)(size <= 250 ? size : 0xfe);
        return mempcpy(size <= 250 ? at : put_little_endian(at, size, 8), cell.bytes, size);
    }
    int64_t word = ks_mysql_word(cell);
    switch (wire) {
    case KS_MYSQL_DATE:
        *at++ = 4;
        return put_day(at, word);
    case KS_MYSQL_TIME: /* no sign, and no whole days */
        *at++ = 12;
        return put_clock(put_little_endian(at, 0, 5), word);
    case KS_MYSQL_DATETIME:
        *at++ = 11;
        return put_clock(put_day(at, ks_floor_div(word, day)), ks_floor_mod(word, day));
    default:
        return put_little_endian(at, (uint64_t)word, 8);
    }
}

void ks_mysql_put_parameters(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                             const struct ks_sql_cell *cells)
{
    ks_each(piece, &statement->pieces) {
        if (piece->cell < 0)
            break;
        struct ks_sql_cell cell = cells[piece->cell];
        ks_u8 *at = ks_buffer_room(out, SHORT_VALUE + bytes_in(cell));
        *at++ = cell.size < 0 ? STMT_INDICATOR_NULL : STMT_INDICATOR_NONE;
        out->at = cell.size < 0 ? at : put_parameter(at, piece->wire, cell);
    }
}

/* The statement's number, no cursor, one run; a bit for each NULL; that types follow; the types;
 * and the other values. */
void ks_mysql_put_execution(struct ks_buffer *out, const struct ks_mysql_statement *statement,
                            uint32_t statement_id, struct ks_sql_row *const *rows, size_t count)
{
    const struct ks_sql_kind *kind = rows[0]->kind;
    int width = kind->write->column_count;
    size_t map_size = (count * (size_t)width + 7) / 8, size = SHORT_VALUE + map_size;
    for (size_t i = 0; i < count; i++)
        size += ks_mysql_execution_size(rows[i]);

    ks_u8 *at = put_little_endian(ks_buffer_room(out, size), statement_id, 5);
    ks_u8 *nulls = memset(put_little_endian(at, 1, 4), 0, map_size);
    at = put_little_endian(nulls + map_size, true, 1);
    for (size_t i = 0; i < count; i++)
        at = put_types(at, statement);
    for (size_t i = 0, bit = 0; i < count; i++) {
        ks_sql_split(rows[i]->bytes, width, kind->cells);
        for (int cell = 0; cell < width; cell++, bit++)
            if (kind->cells[cell].size < 0)
                nulls[bit / 8] |= 1U << bit % 8;
            else
                at = put_parameter(at, statement->pieces.items[cell].wire, kind->cells[cell]);
    }
    out->at = at;
}
