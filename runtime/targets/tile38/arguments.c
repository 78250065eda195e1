/* Checks the arguments of SET, other than GeoJSON. */
#include "runtime/targets/tile38/abi.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/quote.h"
#include "runtime/codecs/utf8.h"

enum {
    LONGEST_GEOHASH = 12
};

int ks_tile38_number(KS_CAST)
{
    const char *why = ks_parse_float64(in->p, in->size, &out->f);
    return !why || ks_refuse_text(rec, in->p, in->size, why);
}

int ks_tile38_within(KS_CAST, enum ks_tile38_range range)
{
    /* The server counts the time of expiry in 64 bits of nanoseconds since 1970. */
    static const struct {
        double least, most;
        const char *why;
    } ranges[] = {
        [KS_TILE38_FINITE] = {-HUGE_VAL, HUGE_VAL, "is not a finite number"},
        [KS_TILE38_LATITUDE] = {-90, 90, "is not a latitude, from -90 to 90"},
        [KS_TILE38_LONGITUDE] = {-180, 180, "is not a longitude, from -180 to 180"},
        [KS_TILE38_LIFETIME] = {1e-9, 4e9, "is not a lifetime, above 0 and up to 4e9 seconds"},
    };
    out->f = in->f;
    return (isfinite(in->f) && in->f >= ranges[range].least && in->f <= ranges[range].most) ||
           ks_refuse_float(rec, in->f, ranges[range].why);
}

int ks_tile38_not_below(KS_CAST, const struct ks_value *least)
{
    out->f = in->f;
    return in->f >= least->f ||
           ks_refuse_float(rec, in->f, "is the bounds' maximum, but below their minimum");
}

static bool is_one_of(const struct ks_value *text, const char *const *words,
                      int (*compare)(const char *, const char *, size_t))
{
    for (; *words; words++)
        if (strlen(*words) == text->size && compare(*words, (const char *)text->p, text->size) == 0)
            return true;
    return false;
}

int ks_tile38_name(KS_CAST)
{
    *out = *in;
    return in->size ? ks_utf8_check(rec, in) : ks_refuse(rec, "it is empty, and a name cannot be");
}

int ks_tile38_field_name(KS_CAST)
{
    if (is_one_of(in, (const char *const[]){"z", "lat", "lon", NULL}, strncmp))
        return ks_refuse_text(rec, in->p, in->size, "is a field name that Tile38 keeps for itself");
    return ks_tile38_name(rec, out, in);
}

static bool is_plain_edge(ks_u8 byte)
{
    return byte > ' ' && byte < 0x80;
}

/* The server trims a value and types it by its looks, unless it is a JSON string. Text that starts
 * with a letter, and is no JSON, is safe without the quotes. */
int ks_tile38_field_text(KS_CAST)
{
    static const char *const floats[] = {"nan",      "inf",       "+inf",      "-inf",
                                         "infinity", "+infinity", "-infinity", NULL};
    if (!ks_utf8_check(rec, in))
        return 0;
    if (is_one_of(in, floats, strncasecmp))
        return ks_refuse_text(rec, in->p, in->size, "is text that Tile38 would store as a number");

    struct ks_json_fault fault;
    ks_u8 first = in->size ? in->p[0] | 0x20 : 0;
    *out = *in;
    if (first >= 'a' && first <= 'z' && is_plain_edge(in->p[in->size - 1]) &&
        !ks_json_validate(in->p, in->size, &fault))
        return 1;

    struct ks_buffer quoted = {0};
    ks_json_quote(&quoted, in->p, in->size);
    out->size = ks_buffer_size(&quoted);
    out->p = (const ks_u8 *)ks_buffer_finish(&quoted, rec->scratch);
    return 1;
}

int ks_tile38_field_json(KS_CAST)
{
    *out = *in;
    struct ks_value text = {0};
    return *in->p != '"' ||
           (ks_json_to_string(rec, &text, in) && ks_tile38_field_text(rec, out, &text));
}

int ks_tile38_geohash(KS_CAST)
{
    static const char digits[] = "0123456789bcdefghjkmnpqrstuvwxyz";
    bool valid = in->size > 0 && in->size <= LONGEST_GEOHASH;
    for (size_t i = 0; valid && i < in->size; i++)
        valid = memchr(digits, in->p[i], sizeof digits - 1);
    *out = *in;
    return valid ||
           ks_refuse_text(rec, in->p, in->size,
                          "is not a geohash: 1 to 12 digits and small letters but a, i, l and o");
}
