/* The text of a composite value: (1,"a ""quoted"" word",), whose last field is NULL. */
#include "runtime/targets/postgres/abi.h"

#include <ctype.h>

#include "runtime/codecs/calendar.h"
#include "runtime/codecs/utf8.h"
#include "runtime/functions/result.h"

static const char too_fine[] = "is finer than its field keeps";

static struct ks_cursor trimmed(const struct ks_value *text)
{
    struct ks_cursor in = {text->p, text->p + text->size};
    while (in.at < in.end && isspace(*in.at))
        in.at++;
    while (in.at < in.end && isspace(in.end[-1]))
        in.end--;
    return in;
}

/* Moves to the comma or bracket that ends a field, or else returns false. Appends its text to
 * `out`, unless that is NULL. */
static bool take_field(struct ks_cursor *in, struct ks_buffer *out)
{
    for (bool quoted = false; in->at < in->end; in->at++) {
        ks_u8 byte = *in->at;
        bool has_next = in->at + 1 < in->end;
        if (!quoted && (byte == ',' || byte == ')'))
            return true;
        if (has_next && (byte == '\\' || (quoted && byte == '"' && in->at[1] == '"'))) {
            byte = *++in->at;
        } else if (byte == '"') {
            quoted = !quoted;
            continue;
        }
        if (out)
            ks_putc(out, byte);
    }
    return false;
}

int ks_pg_record_field(KS_PG_TEXT_OF, int place, int count)
{
    struct ks_cursor rest = trimmed(in);
    size_t mark = ks_text_mark(rec);
    bool ok = true;

    for (int i = 0; ok && i <= place; i++) {
        ok = rest.at < rest.end && *rest.at++ == (i ? ',' : '(');
        const ks_u8 *start = rest.at;
        ok = ok && take_field(&rest, i == place ? &rec->text : NULL);
        out->null = rest.at == start ? KS_NULL : 0;
    }
    ks_give_text(rec, out, mark);
    if (ok && (place + 1 < count || (*rest.at == ')' && rest.at + 1 == rest.end)))
        return 1;
    return ks_give_parsed(rec, in, "does not have its type's fields, in brackets and with commas");
}

int ks_pg_record_append(KS_PG_TEXT_OF, const struct ks_value *field, int place, int count)
{
    size_t mark = ks_text_mark(rec);
    ks_put(&rec->text, in->p, in->size);
    ks_putc(&rec->text, place ? ',' : '(');
    if (!field->null) {
        ks_putc(&rec->text, '"');
        for (size_t i = 0; i < field->size; i++) {
            if (field->p[i] == '"' || field->p[i] == '\\')
                ks_putc(&rec->text, '\\');
            ks_putc(&rec->text, field->p[i]);
        }
        ks_putc(&rec->text, '"');
    }
    if (place + 1 == count)
        ks_putc(&rec->text, ')');
    return ks_give_text(rec, out, mark);
}

int ks_pg_within_length(KS_PG_TEXT_OF, int length)
{
    size_t count = ks_utf8_length(in->p, in->size);
    if (count > (size_t)length)
        return ks_refuse(rec, "a text in it has %zu characters, and its field takes %d", count,
                         length);
    return ks_give_span(out, in->p, in->size);
}

int ks_pg_time_text(KS_PG_TEXT_OF, ks_i64 step)
{
    char text[KS_TIME_TEXT];
    if (in->i % step)
        return ks_refuse_time(rec, in->i, KS_MICROS, too_fine);
    return ks_give_copy(rec, out, text, ks_print_time(text, in->i, KS_MICROS));
}

int ks_pg_timestamp_text(KS_PG_TEXT_OF, ks_i64 step, int is_instant)
{
    char text[KS_TIME_TEXT];
    struct ks_value at = {.i = in->i, .scale = !is_instant};
    if (!ks_is_infinite(at.i) && at.i % step)
        return ks_refuse_timestamp(rec, at.i, KS_MICROS, too_fine);
    return ks_give_copy(rec, out, text, ks_print_marked_timestamp(text, &at, KS_MICROS));
}
