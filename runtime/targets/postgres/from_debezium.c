/* PostgreSQL's text for the values that Debezium has taken out of their types. */
#include "runtime/targets/postgres/abi.h"

#include "runtime/abi/cast.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/calendar.h"
#include "runtime/codecs/interval.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/functions/result.h"

int ks_pg_duration(KS_PG_TEXT_OF, enum ks_unit unit)
{
    ks_i64 in_micro = unit / KS_MICROS;
    if (in->i % in_micro)
        return ks_refuse(rec, "%ld nanoseconds %s", in->i, ks_finer_than(KS_MICROS));

    size_t mark = ks_text_mark(rec);
    ks_print_interval(&rec->text, &(struct ks_interval){.micros = in->i / in_micro});
    return ks_give_text(rec, out, mark);
}

static bool bit_at(const struct ks_value *bytes, size_t index)
{
    return index / 8 < bytes->size && bytes->p[index / 8] >> index % 8 & 1;
}

int ks_pg_bits(KS_PG_TEXT_OF, int length)
{
    size_t count = (size_t)length;
    for (size_t i = count; i < in->size * 8; i++)
        if (bit_at(in, i))
            return ks_refuse(rec, "it has more bits than the column's %d", length);

    ks_u8 *digits = ks_scratch(rec, count);
    for (size_t i = 0; i < count; i++)
        digits[count - 1 - i] = bit_at(in, i) ? '1' : '0';
    return ks_give_span(out, digits, count);
}

/* Well-known binary begins with its byte order and a type of four bytes. PostGIS's own form has a
 * flag in the type for an SRID, which then follows it. */
enum {
    WKB_HEAD = 5,
    WKB_HAS_SRID = 0x20
};

int ks_pg_geometry(KS_PG_TEXT_OF, const struct ks_value *srid)
{
    if (in->null)
        return ks_refuse(rec, "the geometry has no wkb");
    if (in->size < WKB_HEAD || in->p[0] > 1)
        return ks_refuse(rec, "the geometry's wkb is not well-known binary");

    ks_u8 head[WKB_HEAD + 4];
    size_t head_size = WKB_HEAD;
    bool is_little_endian = in->p[0];
    ks_u8 *flags = &head[is_little_endian ? 4 : 1];

    memcpy(head, in->p, WKB_HEAD);
    if (!srid->null && !(*flags & WKB_HAS_SRID)) {
        *flags |= WKB_HAS_SRID;
        for (int i = 0; i < 4; i++)
            head[head_size++] = (ks_u8)((ks_u64)srid->i >> 8 * (is_little_endian ? i : 3 - i));
    }

    size_t mark = ks_text_mark(rec);
    ks_hex_encode(&rec->text, head, head_size);
    ks_hex_encode(&rec->text, in->p + WKB_HEAD, in->size - WKB_HEAD);
    return ks_give_text(rec, out, mark);
}

/* As JSON, a map is {"1": 0.5} or [[1, 0.5]]: either way indexes and numbers take turns. */
int ks_pg_sparse_vector(KS_PG_TEXT_OF, const struct ks_value *dimensions)
{
    size_t mark = ks_text_mark(rec), separators = 0;

    ks_putc(&rec->text, '{');
    for (size_t i = 0; i < in->size; i++)
        if (in->p[i] == ',' || in->p[i] == ':')
            ks_putc(&rec->text, separators++ % 2 ? ',' : ':');
        else if (!strchr("[]{}\"", in->p[i]))
            ks_putc(&rec->text, (char)in->p[i]);
    ks_printf(&rec->text, "}/%ld", dimensions->i);
    return ks_give_text(rec, out, mark);
}

/* Takes the JSON scalar that follows the punctuation at in->at. */
static int put_hstore_word(struct ks_record *rec, struct ks_cursor *in)
{
    const ks_u8 *start = ks_json_skip_space(in->at + 1, in->end);
    if (*start == '{' || *start == '[')
        return ks_refuse(rec, "an hstore cannot hold an object or an array");

    const ks_u8 *end = ks_json_skip(start, in->end, &(struct ks_json_fault){0});
    struct ks_value word = {0};
    in->at = ks_json_skip_space(end, in->end);
    if (*start == 'n') {
        ks_puts(&rec->text, "NULL");
        return 1;
    }
    if (!ks_json_to_string(rec, &word,
                           &(struct ks_value){.p = start, .size = (size_t)(end - start)}))
        return 0;

    ks_putc(&rec->text, '"');
    for (size_t i = 0; i < word.size; i++) {
        if (word.p[i] == '"' || word.p[i] == '\\')
            ks_putc(&rec->text, '\\');
        ks_putc(&rec->text, (char)word.p[i]);
    }
    ks_putc(&rec->text, '"');
    return 1;
}

int ks_pg_hstore(KS_PG_TEXT_OF)
{
    struct ks_cursor rest = {ks_json_skip_space(in->p, in->p + in->size), in->p + in->size};
    if (*rest.at == '"')
        return ks_json_to_string(rec, out, in);
    if (*rest.at != '{')
        return ks_refuse(rec, "an hstore is made from an object, and this is %s",
                         ks_json_kind_name(ks_json_kind_of(*rest.at)));

    size_t mark = ks_text_mark(rec);
    bool is_empty = *ks_json_skip_space(rest.at + 1, rest.end) == '}';
    while (!is_empty && *rest.at != '}') {
        ks_puts(&rec->text, *rest.at == ':' ? "=>" : *rest.at == ',' ? "," : "");
        if (!put_hstore_word(rec, &rest))
            return 0;
    }
    return ks_give_text(rec, out, mark);
}
