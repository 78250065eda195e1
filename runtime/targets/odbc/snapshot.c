/* Reads rows back. Both sides of a comparison are text, as a driver or row.h spells it. A column's
 * form is its kind, or PADDED. */
#include "runtime/sql/snapshot.h"

#include <ctype.h>
#include <math.h>

#include "runtime/codecs/number.h"
#include "runtime/targets/odbc/link.h"

enum {
    PADDED = -1
};

/* Both databases then show a transaction one moment, and take no locks for what it reads. */
static void begin(struct ks_sink *sink, const struct ks_strings *tables)
{
    (void)tables;
    if (sink->link->dialect->set_up_reading)
        ks_odbc_run(sink, sink->link->dialect->set_up_reading, NULL, 0);
    ks_odbc_commit(sink);
    ks_odbc_run(sink, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", NULL, 0);
}

static void adjust(struct ks_sink *sink, struct ks_reading *reading)
{
    struct ks_odbc_type type;
    ks_odbc_type_parse(&sink->arena, &sink->link->dialect->types, reading->live->type, &type);
    bool is_padded =
        type.base->kind == KS_ODBC_TEXT && !(type.base->traits & (KS_ODBC_SIZED | KS_ODBC_LARGE));
    reading->form = is_padded ? PADDED : (int)type.base->kind;
}

static void put_float(struct ks_buffer *out, int form, const ks_u8 *text, size_t size)
{
    double number;
    if (size > 1 && toupper(text[*text == '-']) == 'I')
        number = *text == '-' ? -INFINITY : INFINITY;
    else if ((form == KS_ODBC_FLOAT32 ? ks_parse_float32 : ks_parse_float64)(text, size, &number))
        number = NAN;
    if (isnan(number) && !(size && toupper(*text) == 'N'))
        ks_image_put_bytes(out, KS_IMAGE_TEXT, text, size);
    else
        ks_image_put_float(out, number);
}

static size_t without_suffix(const ks_u8 *text, size_t size, const char *suffix)
{
    size_t cut = strlen(suffix);
    return size >= cut && memcmp(text + size - cut, suffix, cut) == 0 ? size - cut : size;
}

/* Without what a driver may add: UTC's offset, zeros after the point, and a date's midnight. */
static size_t time_size(const ks_u8 *text, size_t size)
{
    size = without_suffix(text, size, " +00:00");
    while (memchr(text, '.', size) && (text[size - 1] == '0' || text[size - 1] == '.'))
        size--;
    return without_suffix(text, size, " 00:00:00");
}

static void put_image(struct ks_buffer *out, int form, int wire, struct ks_sql_cell cell)
{
    size_t size = (size_t)cell.size;
    (void)wire;
    switch (form) {
    case KS_ODBC_BOOLEAN:
        ks_image_put_kind(out, size && strchr("tT1", *cell.bytes) ? KS_IMAGE_TRUE : KS_IMAGE_FALSE);
        break;
    case KS_ODBC_INTEGER:
    case KS_ODBC_DECIMAL:
        ks_image_put_numeral(out, cell.bytes, size);
        break;
    case KS_ODBC_FLOAT32:
    case KS_ODBC_FLOAT64:
        put_float(out, form, cell.bytes, size);
        break;
    case KS_ODBC_JSON:
        ks_image_put_json(out, cell.bytes, size);
        break;
    case KS_ODBC_DATE ... KS_ODBC_TIMESTAMP:
        ks_image_put_bytes(out, KS_IMAGE_TEXT, cell.bytes, time_size(cell.bytes, size));
        break;
    default:
        while (form == PADDED && size && cell.bytes[size - 1] == ' ')
            size--;
        ks_image_put_bytes(out, form == KS_ODBC_BYTES ? KS_IMAGE_BYTES : KS_IMAGE_TEXT, cell.bytes,
                           size);
    }
}

static void scan_rows(struct ks_sink *sink, const char *query, struct ks_scan *scan)
{
    struct ks_arena arena = {0};
    for (ks_odbc_run(sink, query, NULL, 0); ks_sql_fetch(sink); ks_sql_found(scan)) {
        ks_arena_reset(&arena);
        for (size_t i = 0; i < scan->count; i++) {
            int form = scan->columns[i].form;
            struct ks_value value = ks_odbc_field(sink, (int)i, form == KS_ODBC_BYTES, &arena);
            if (value.null)
                ks_image_put_kind(&scan->row, KS_IMAGE_NULL);
            else
                put_image(&scan->row, form, form,
                          (struct ks_sql_cell){value.p, (int32_t)value.size});
        }
    }
    ks_arena_free(&arena);
}

const struct ks_sql_reader ks_odbc_reader = {begin, adjust, NULL, scan_rows, put_image, NULL};
