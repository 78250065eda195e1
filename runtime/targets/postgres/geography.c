/* The text of a geography, as WKT or hexadecimal WKB. PostGIS moves a point that is off the globe
 * on to it, with only a notice: longitude 190 becomes -170, and latitude 100 becomes 80. */
#include "runtime/targets/postgres/abi.h"

#include <ctype.h>
#include <math.h>

#include "runtime/codecs/binary.h"
#include "runtime/codecs/number.h"
#include "runtime/functions/result.h"

/* `axis` counts a point's coordinates from 0. NaN stands for an empty point. */
static int check_coordinate(struct ks_record *rec, size_t axis, double degrees)
{
    int most = axis ? 90 : 180;
    if (axis > 1 || !(fabs(degrees) > most))
        return 1;
    char text[KS_NUMBER_TEXT];
    return ks_refuse_text(rec, text, ks_print_float64(text, degrees),
                          axis ? "is no latitude, from -90 to 90; the longitude comes first"
                               : "is no longitude, from -180 to 180");
}

static bool ends_word(ks_u8 byte)
{
    return isspace(byte) || byte == '(' || byte == ')' || byte == ',';
}

static int check_wkt(struct ks_record *rec, struct ks_cursor in)
{
    for (size_t axis = 0; in.at < in.end;) {
        const ks_u8 *word = in.at;
        while (in.at < in.end && !ends_word(*in.at))
            in.at++;
        struct ks_value text = {.p = word, .size = (size_t)(in.at - word)};
        double number;
        if (!text.size)
            axis = isspace(*in.at++) ? axis : 0;
        else if (isalpha(*word))
            axis++;
        else if (!ks_give_parsed(rec, &text, ks_parse_float64(text.p, text.size, &number)) ||
                 !check_coordinate(rec, axis++, number))
            return 0;
    }
    return 1;
}

struct wkb {
    struct ks_record *rec;
    struct ks_cursor in;
    bool is_little_endian;
    size_t axes;
};

/* PostGIS has flags for what ISO says with the thousands of a type. */
#define WKB_HAS_Z 0x80000000U
#define WKB_HAS_M 0x40000000U
#define WKB_HAS_SRID 0x20000000U
#define WKB_TYPE 0x0fffffffU

enum {
    WKB_POINT = 1,
    WKB_LINE_STRING,
    WKB_POLYGON,
    WKB_LAST_COLLECTION = 7,
};

static int take_bits(struct wkb *wkb, size_t size, uint64_t *out)
{
    *out = 0;
    if ((size_t)(wkb->in.end - wkb->in.at) < size)
        return ks_refuse(wkb->rec, "the geography's well-known binary is cut short");
    for (size_t i = 0; i < size; i++)
        *out = *out << 8 | wkb->in.at[wkb->is_little_endian ? size - 1 - i : i];
    wkb->in.at += size;
    return 1;
}

static int check_points(struct wkb *wkb, uint64_t count)
{
    for (uint64_t i = 0, bits; i < count * wkb->axes; i++) {
        double number;
        if (!take_bits(wkb, sizeof number, &bits))
            return 0;
        memcpy(&number, &bits, sizeof number);
        if (!check_coordinate(wkb->rec, i % wkb->axes, number))
            return 0;
    }
    return 1;
}

static int check_lines(struct wkb *wkb, uint64_t count)
{
    for (uint64_t points; count > 0; count--)
        if (!take_bits(wkb, 4, &points) || !check_points(wkb, points))
            return 0;
    return 1;
}

/* A collection's members follow its count, each as a shape of its own. */
static int check_shape(struct wkb *wkb)
{
    uint64_t type, number;
    wkb->is_little_endian = *wkb->in.at++;
    if (!take_bits(wkb, 4, &type) || (type & WKB_HAS_SRID && !take_bits(wkb, 4, &number)))
        return 0;

    uint64_t shape = (type & WKB_TYPE) % 1000, thousands = (type & WKB_TYPE) / 1000;
    wkb->axes = 2 + (type & WKB_HAS_Z || thousands & 1) + (type & WKB_HAS_M || thousands & 2);
    if (shape < WKB_POINT || shape > WKB_LAST_COLLECTION)
        return ks_refuse(wkb->rec, "a geography cannot be a shape of type %lu", shape);
    if (shape == WKB_POINT)
        return check_points(wkb, 1);
    if (shape == WKB_LINE_STRING)
        return check_lines(wkb, 1);
    return take_bits(wkb, 4, &number) && (shape != WKB_POLYGON || check_lines(wkb, number));
}

static int check_wkb(struct ks_record *rec, struct ks_cursor hex)
{
    struct ks_value bytes;
    size_t mark = ks_text_mark(rec);
    bool is_hex = ks_hex_decode(&rec->text, hex.at, (size_t)(hex.end - hex.at));
    ks_give_text(rec, &bytes, mark);
    if (!is_hex)
        return ks_refuse(rec, "the geography's well-known binary is not hexadecimal");

    struct wkb wkb = {rec, .in = {bytes.p, bytes.p + bytes.size}};
    while (wkb.in.at < wkb.in.end)
        if (!check_shape(&wkb))
            return 0;
    return 1;
}

int ks_pg_on_the_globe(KS_PG_TEXT_OF)
{
    struct ks_cursor shape = {in->p, in->p + in->size};
    const ks_u8 *srid_end = memchr(in->p, ';', in->size);
    if (srid_end)
        shape.at = srid_end + 1;
    bool is_wkb = shape.at < shape.end && *shape.at == '0';
    return (is_wkb ? check_wkb(rec, shape) : check_wkt(rec, shape)) &&
           ks_give_span(out, in->p, in->size);
}
