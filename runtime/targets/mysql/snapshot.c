/* Reads rows back, as text. A column's form is its wire, or UUID. */
#include "runtime/sql/snapshot.h"

#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/number.h"
#include "runtime/targets/mysql/link.h"

enum {
    UUID = -1 /* MariaDB's, which takes several spellings */
};

/* A transaction keeps the metadata lock of any table that it has read. */
static void begin(struct ks_sink *sink, const struct ks_strings *tables)
{
    ks_mysql_execute(sink,
                     "SET wait_timeout = 2147483, net_write_timeout = 2147483"
                     " /*M! , max_statement_time = 0 */ /*!80000 , max_execution_time = 0 */");
    ks_mysql_execute(sink, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    ks_mysql_execute(sink, "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    ks_each(table, tables)
        ks_mysql_execute(sink, ks_format(&sink->arena, "SELECT 1 FROM %s LIMIT 0", *table));
    ks_mysql_wait(sink);
}

/* MariaDB's catalogue counts NULL as a default. */
static void adjust(struct ks_sink *sink, struct ks_reading *reading)
{
    const struct ks_live_column *live = reading->live;
    struct ks_mysql_type type;
    ks_mysql_type_parse(&sink->arena, live->type, &type);
    reading->form = strcmp(live->type, "uuid") == 0 ? UUID : (int)type.wire;
    const char *clause = live->definition ? strstr(live->definition, " DEFAULT ") : NULL;
    if (!live->not_null &&
        (!clause || strncmp(clause, " DEFAULT NULL", strlen(" DEFAULT NULL")) == 0))
        reading->has_default = false;
}

/* The server prints only six digits of a FLOAT, and a BIT as bytes. */
static const char *selection(struct ks_arena *arena, const struct ks_reading *reading,
                             const char *name)
{
    if (reading->form == KS_MYSQL_FLOAT)
        return ks_format(arena, "CAST(%s AS DOUBLE)", name);
    bool is_bits = strncmp(reading->live->type, "bit", strlen("bit")) == 0;
    return is_bits ? ks_format(arena, "CAST(%s AS UNSIGNED)", name) : name;
}

static void put_word(struct ks_buffer *out, int wire, int64_t word)
{
    double number = (struct ks_value){.i = word}.f;
    char digits[KS_NUMBER_TEXT];
    if (wire == KS_MYSQL_UNSIGNED)
        ks_image_put_digits(out, false, digits, ks_print_padded(digits, (uint64_t)word, 1), 0);
    else if (wire == KS_MYSQL_FLOAT || wire == KS_MYSQL_DOUBLE)
        ks_image_put_float(out, wire == KS_MYSQL_FLOAT ? (float)number : number);
    else if (wire == KS_MYSQL_DATETIME)
        ks_image_put_word(out, KS_IMAGE_TIMESTAMP, word - KS_IMAGE_EPOCH);
    else
        ks_image_put_word(out,
                          wire == KS_MYSQL_DATE   ? KS_IMAGE_DATE
                          : wire == KS_MYSQL_TIME ? KS_IMAGE_TIME
                                                  : KS_IMAGE_INTEGER,
                          word);
}

/* Returns false for what kspec never writes, such as a zero date. */
static bool parse_word(int wire, const ks_u8 *text, size_t size, struct ks_value *word)
{
    switch (wire) {
    case KS_MYSQL_INTEGER:
        return !ks_parse_integer(text, size, &word->i);
    case KS_MYSQL_FLOAT:
    case KS_MYSQL_DOUBLE:
        return !ks_parse_float64(text, size, &word->f);
    case KS_MYSQL_DATE:
        return !ks_parse_date(text, size, &word->i);
    case KS_MYSQL_TIME:
        return !ks_parse_time(text, size, KS_MICROS, &word->i);
    case KS_MYSQL_DATETIME:
        return !ks_parse_timestamp(text, size, KS_MICROS, &word->i);
    default:
        return false;
    }
}

static void put_text(struct ks_buffer *out, int form, const ks_u8 *text, size_t size)
{
    struct ks_value word;
    ks_u8 uuid[KS_UUID_SIZE];
    char spelled[KS_UUID_TEXT];
    if (parse_word(form, text, size, &word)) {
        put_word(out, form, word.i);
    } else if (form == KS_MYSQL_DECIMAL || form == KS_MYSQL_UNSIGNED) {
        ks_image_put_numeral(out, text, size);
    } else if (form == KS_MYSQL_JSON) {
        ks_image_put_json(out, text, size);
    } else if (form == UUID && ks_parse_uuid(text, size, uuid)) {
        ks_print_uuid(spelled, uuid);
        ks_image_put_bytes(out, KS_IMAGE_TEXT, spelled, sizeof spelled);
    } else {
        ks_image_put_bytes(out, form == KS_MYSQL_BYTES ? KS_IMAGE_BYTES : KS_IMAGE_TEXT, text,
                           size);
    }
}

static void put_image(struct ks_buffer *out, int form, int wire, struct ks_sql_cell cell)
{
    if (wire <= KS_MYSQL_DATETIME)
        put_word(out, wire, ks_mysql_word(cell));
    else
        put_text(out, form, cell.bytes, (size_t)cell.size);
}

static void scan_rows(struct ks_sink *sink, const char *query, struct ks_scan *scan)
{
    MYSQL *connection = sink->link->connection;
    MYSQL_RES *result = mysql_query(connection, query) ? NULL : mysql_use_result(connection);
    for (MYSQL_ROW row; result && (row = mysql_fetch_row(result)); ks_sql_found(scan)) {
        const unsigned long *sizes = mysql_fetch_lengths(result);
        for (size_t i = 0; i < scan->count; i++)
            if (row[i])
                put_text(&scan->row, scan->columns[i].form, (const ks_u8 *)row[i], sizes[i]);
            else
                ks_image_put_kind(&scan->row, KS_IMAGE_NULL);
    }
    bool failed = !result || mysql_errno(connection);
    if (failed)
        ks_mysql_diagnose(sink, &(struct ks_mysql_request){0});
    mysql_free_result(result);
}

const struct ks_sql_reader ks_mysql_reader = {begin, adjust, selection, scan_rows, put_image, NULL};
