/* Casts from and to numbers. */
#include "runtime/abi/cast.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>

#include "runtime/codecs/decimal.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/numeral.h"
#include "runtime/functions/result.h"

#define TWO_TO_THE_63 0x1p63

static size_t print_float(char *out, double number, int bits)
{
    return bits == 32 ? ks_print_float32(out, (float)number) : ks_print_float64(out, number);
}

static const char *parse_float(const void *text, size_t size, int bits, double *out)
{
    return bits == 32 ? ks_parse_float32(text, size, out) : ks_parse_float64(text, size, out);
}

static const char *would_round(int bits)
{
    return bits == 32 ? "would be rounded as a float32" : "would be rounded as a float64";
}

/* A finite float stands for the decimal that it prints as. */
static void float_as_decimal(double number, int bits, struct ks_decimal *out)
{
    char text[KS_NUMBER_TEXT];
    ks_decimal_parse(text, print_float(text, number, bits), out);
}

static bool prints_as(double number, int bits, const struct ks_decimal *wanted)
{
    struct ks_decimal printed;
    float_as_decimal(number, bits, &printed);
    return ks_decimal_compare(&printed, wanted) == 0;
}

/* Some producers print a float with more digits than it needs: 0.10000000000000001. */
static bool prints_at_length_as(double number, const struct ks_decimal *wanted)
{
    char text[KS_DECIMAL_MAX_DIGITS + KS_NUMBER_TEXT];
    struct ks_decimal printed;
    int count = wanted->count;

    /* Zeros before the point only hold places: 299324420 is 2.9932442e8. */
    while (wanted->scale <= 0 && count > 1 && wanted->digits[count - 1] == '0')
        count--;
    int size = snprintf(text, sizeof text, "%.*e", count - 1, number);

    return !ks_decimal_parse(text, (size_t)size, &printed) &&
           ks_decimal_compare(&printed, wanted) == 0;
}

/* So few digits survive any float of normal size. */
static bool surely_kept(size_t digits, double number, int bits)
{
    return bits == 32 ? digits <= 6 && isnormal((float)number) : digits <= 15 && isnormal(number);
}

int ks_integer_to_integer(KS_CAST, int bits)
{
    ks_i64 above = in->i >> (bits - 1);
    if (above != 0 && above != -1)
        return ks_refuse(rec, "%ld is out of range for int%d", in->i, bits);
    return ks_give_integer(out, in->i);
}

int ks_integer_to_float(KS_CAST, int bits)
{
    double number = bits == 32 ? (float)in->i : (double)in->i;
    if (number >= TWO_TO_THE_63 || (ks_i64)number != in->i)
        return ks_refuse(rec, "%ld %s", in->i, would_round(bits));
    return ks_give_float(out, number);
}

int ks_integer_to_decimal(KS_CAST)
{
    ks_u64 bytes = htobe64((ks_u64)in->i);
    out->scale = 0;
    return ks_give_copy(rec, out, &bytes, sizeof bytes);
}

int ks_integer_to_boolean(KS_CAST)
{
    if (in->i != 0 && in->i != 1)
        return ks_refuse(rec, "%ld is neither 0 nor 1, so it is not a boolean", in->i);
    return ks_give_integer(out, in->i);
}

int ks_integer_to_string(KS_CAST)
{
    char text[KS_NUMBER_TEXT];
    return ks_give_copy(rec, out, text, ks_print_integer(text, in->i));
}

int ks_float_to_integer(KS_CAST)
{
    if (!(in->f >= -TWO_TO_THE_63 && in->f < TWO_TO_THE_63))
        return ks_refuse_float(rec, in->f, "is out of range for an integer");
    if ((double)(ks_i64)in->f != in->f)
        return ks_refuse_float(rec, in->f, "is not a whole number");
    return ks_give_integer(out, (ks_i64)in->f);
}

/* Either the same number, or one that prints the same: 0.1 stays 0.1. */
int ks_float_to_float32(KS_CAST)
{
    char text[KS_NUMBER_TEXT];
    float narrow = (float)in->f;
    double read_back;

    if (narrow == in->f || isnan(narrow))
        return ks_give_float(out, narrow);
    if (ks_parse_float64(text, ks_print_float32(text, narrow), &read_back) || read_back != in->f)
        return ks_refuse_float(rec, in->f, would_round(32));
    return ks_give_float(out, narrow);
}

int ks_float_to_decimal(KS_CAST, int bits)
{
    struct ks_decimal number;

    if (!isfinite(in->f))
        return ks_refuse_float(rec, in->f, "is not a decimal");
    float_as_decimal(in->f, bits, &number);
    return ks_decimal_store(rec, &number, out);
}

int ks_float_to_string(KS_CAST, int bits)
{
    char text[KS_NUMBER_TEXT];
    return ks_give_copy(rec, out, text, print_float(text, in->f, bits));
}

int ks_decimal_to_int64(KS_CAST)
{
    struct ks_decimal number;

    if (!ks_decimal_load(rec, in, &number))
        return 0;
    if (ks_decimal_to_integer(&number, &out->i))
        return 1;
    ks_decimal_trim(&number, 0);
    return ks_decimal_refuse(
        rec, &number, number.scale > 0 ? "is not a whole number" : "is out of range for int64");
}

int ks_decimal_to_float(KS_CAST, int bits)
{
    struct ks_decimal number;

    if (!ks_decimal_load(rec, in, &number))
        return 0;
    ks_decimal_trim(&number, 0);

    const char *why = ks_decimal_nearest_float(&number, bits, &out->f);
    if (!why && !surely_kept((size_t)number.count, out->f, bits) &&
        !prints_as(out->f, bits, &number))
        why = would_round(bits);
    return !why || ks_decimal_refuse(rec, &number, why);
}

int ks_decimal_to_decimal(KS_CAST, int precision, int scale)
{
    struct ks_decimal number;
    return ks_decimal_load(rec, in, &number) && ks_decimal_fit(rec, &number, precision, scale) &&
           ks_decimal_store(rec, &number, out);
}

int ks_decimal_to_string(KS_CAST)
{
    struct ks_decimal number;
    size_t mark = ks_text_mark(rec);

    if (!ks_decimal_load(rec, in, &number))
        return 0;
    ks_decimal_print(&number, &rec->text);
    return ks_give_text(rec, out, mark);
}

int ks_string_to_integer(KS_CAST)
{
    return ks_give_parsed(rec, in, ks_parse_integer(in->p, in->size, &out->i));
}

static const char *check_float_keeps(const struct ks_value *text, double number, int bits)
{
    struct ks_numeral numeral;
    struct ks_decimal written;

    if (!ks_numeral_read(text->p, text->size, &numeral) || !numeral.count ||
        surely_kept(numeral.count, number, bits))
        return NULL;

    const char *why = ks_decimal_parse(text->p, text->size, &written);
    if (why || prints_as(number, bits, &written) || prints_at_length_as(number, &written))
        return why;
    return would_round(bits);
}

int ks_string_to_float(KS_CAST, int bits)
{
    const char *why = parse_float(in->p, in->size, bits, &out->f);
    return ks_give_parsed(rec, in, why ? why : check_float_keeps(in, out->f, bits));
}

int ks_string_to_decimal(KS_CAST)
{
    struct ks_decimal number;
    const char *why = ks_decimal_parse(in->p, in->size, &number);
    return why ? ks_give_parsed(rec, in, why) : ks_decimal_store(rec, &number, out);
}
