/* Writes a record's values as JSON. */
#include "runtime/abi/json_write.h"

#include <math.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

void ks_json_begin(struct ks_record *rec, struct ks_value *out)
{
    out->size = ks_buffer_size(&rec->text);
}

void ks_json_end(struct ks_record *rec, struct ks_value *out)
{
    ks_u8 *start = rec->text.start + out->size;
    size_t size = (size_t)(rec->text.at - start);

    *out = (struct ks_value){.p = memcpy(ks_scratch(rec, size), start, size), .size = size};
    rec->text.at = start;
}

void ks_json_raw(struct ks_record *rec, const char *text, ks_size size)
{
    rec->text.at = mempcpy(ks_buffer_room(&rec->text, size), text, size);
}

void ks_json_close(struct ks_record *rec, int bracket)
{
    rec->text.at -= rec->text.at[-1] == ',';
    ks_putc(&rec->text, bracket);
}

int ks_json_null(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null == KS_UNCHANGED)
        return ks_refuse(rec, "the source left this value out as unchanged, and JSON needs it");
    ks_json_raw(rec, "null", 4);
    return 1;
}

static char *room(struct ks_record *rec, size_t size)
{
    return (char *)ks_buffer_room(&rec->text, size);
}

static int advance(struct ks_record *rec, size_t size)
{
    rec->text.at += size;
    return 1;
}

/* Where a printer can write a string that needs no escapes. */
static char *open_string(struct ks_record *rec)
{
    char *at = room(rec, KS_TIME_TEXT + 2);
    *at = '"';
    return at + 1;
}

static int close_string(struct ks_record *rec, size_t size)
{
    rec->text.at[size + 1] = '"';
    return advance(rec, size + 2);
}

int ks_json_boolean(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    ks_puts(&rec->text, value->i ? "true" : "false");
    return 1;
}

int ks_json_integer(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    return advance(rec, ks_print_integer(room(rec, KS_NUMBER_TEXT), value->i));
}

int ks_json_float32(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null || !isfinite(value->f))
        return ks_json_float64(rec, value);
    return advance(rec, ks_print_float32(room(rec, KS_NUMBER_TEXT), (float)value->f));
}

int ks_json_float64(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    if (!isfinite(value->f))
        return close_string(rec, ks_print_float64(open_string(rec), value->f));
    return advance(rec, ks_print_float64(room(rec, KS_NUMBER_TEXT), value->f));
}

int ks_json_decimal(struct ks_record *rec, const struct ks_value *value)
{
    struct ks_decimal number;

    if (value->null)
        return ks_json_null(rec, value);
    if (!ks_decimal_load(rec, value, &number))
        return 0;
    ks_decimal_print(&number, &rec->text);
    return 1;
}

int ks_json_string(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    return ks_json_quote(&rec->text, value->p, value->size) || ks_utf8_check(rec, value);
}

int ks_json_bytes(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    ks_putc(&rec->text, '"');
    ks_base64_encode(&rec->text, value->p, value->size);
    ks_putc(&rec->text, '"');
    return 1;
}

int ks_json_date(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    return close_string(rec, ks_print_date(open_string(rec), value->i));
}

int ks_json_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    if (value->null)
        return ks_json_null(rec, value);
    return close_string(rec, ks_print_time(open_string(rec), value->i, unit));
}

int ks_json_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    if (value->null)
        return ks_json_null(rec, value);
    return close_string(rec, ks_print_timestamp(open_string(rec), value->i, unit));
}

int ks_json_marked_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    if (value->null)
        return ks_json_null(rec, value);
    return close_string(rec, ks_print_marked_timestamp(open_string(rec), value, unit));
}

int ks_json_uuid(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    ks_print_uuid(open_string(rec), value->p);
    return close_string(rec, KS_UUID_TEXT);
}

int ks_json_text(struct ks_record *rec, const struct ks_value *value)
{
    if (value->null)
        return ks_json_null(rec, value);
    ks_json_raw(rec, (const char *)value->p, value->size);
    return 1;
}
