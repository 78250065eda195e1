/* Checks on values that the server parses, where it is known to cut them without a word. */
#include "runtime/abi/postgres.h"

#include "runtime/codecs/numeral.h"
#include "runtime/functions/result.h"

int ks_pg_within_size(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                      int size)
{
    if (text->size > (size_t)size)
        return ks_refuse(rec, "the text has %lu bytes, and the column takes %d", text->size, size);
    return ks_give_span(out, text->p, text->size);
}

/* Days, hours, weeks or years, whose fractions are kept in smaller units. */
static bool is_larger_unit(const struct ks_value *text, size_t at)
{
    while (at < text->size && text->p[at] == ' ')
        at++;
    return at < text->size && strchr("dhwy", text->p[at] | 0x20);
}

int ks_pg_within_places(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                        int places)
{
    for (size_t at = 0; at < text->size;) {
        if (text->p[at++] != '.')
            continue;

        bool is_cut = false;
        for (size_t first = at; at < text->size && ks_is_digit(text->p[at]); at++)
            is_cut |= at - first >= (size_t)places && text->p[at] != '0';
        if (is_cut && !is_larger_unit(text, at))
            return ks_give_parsed(rec, text,
                                  "has more digits after the point than the column keeps");
    }
    return ks_give_span(out, text->p, text->size);
}
