/* Logic and comparisons. */
#include "runtime/abi/sql.h"

#include <endian.h>
#include <math.h>

#include "runtime/abi/cast.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/functions/order.h"
#include "runtime/functions/result.h"

int ks_not(KS_UNARY)
{
    (void)rec;
    return ks_give_integer(out, !a->i);
}

static int junction(struct ks_value *out, const struct ks_value *a, const struct ks_value *b,
                    bool decisive)
{
    bool is_decided = !b->null && b->i == decisive;

    out->null = is_decided ? 0 : (a->null | b->null) & KS_NULL;
    return ks_give_integer(out, is_decided == decisive);
}

int ks_and(KS_BINARY)
{
    (void)rec;
    return junction(out, a, b, false);
}

int ks_or(KS_BINARY)
{
    (void)rec;
    return junction(out, a, b, true);
}

int ks_is_there(KS_UNARY)
{
    (void)rec;
    return ks_give_integer(out, a->null != KS_ABSENT);
}

#define DIFFERENCE(a, b) (((a) > (b)) - ((a) < (b)))

static int give_order(struct ks_value *out, int difference, int orders)
{
    int order = difference < 0 ? KS_LESS : difference > 0 ? KS_GREATER : KS_EQUAL;
    return ks_give_integer(out, (order & orders) != 0);
}

int ks_compare_integers(KS_BINARY, int orders)
{
    (void)rec;
    return give_order(out, DIFFERENCE(a->i, b->i), orders);
}

int ks_compare_floats(KS_BINARY, int orders)
{
    (void)rec;
    if (isunordered(a->f, b->f))
        return give_order(out, !!isnan(a->f) - !!isnan(b->f), orders);
    return give_order(out, DIFFERENCE(a->f, b->f), orders);
}

int ks_compare_decimals(KS_BINARY, int orders)
{
    struct ks_decimal left, right;
    return ks_decimal_load(rec, a, &left) && ks_decimal_load(rec, b, &right) &&
           give_order(out, ks_decimal_compare(&left, &right), orders);
}

int ks_compare_bytes(KS_BINARY, int orders)
{
    (void)rec;
    return give_order(out, ks_bytes_order(a, b), orders);
}

int ks_compare_uuids(KS_BINARY, int orders)
{
    (void)rec;
    return give_order(out, memcmp(a->p, b->p, KS_UUID_SIZE), orders);
}

static size_t set_word(const struct ks_value *set, size_t index)
{
    uint32_t word;
    memcpy(&word, set->p + index * sizeof word, sizeof word);
    return le32toh(word);
}

int ks_text_is_among(KS_BINARY)
{
    size_t low = 0, high = set_word(b, 0);

    (void)rec;
    while (low < high) {
        size_t middle = (low + high) / 2, start = set_word(b, middle + 1);
        struct ks_value item = {.p = b->p + start, .size = set_word(b, middle + 2) - start};
        int difference = ks_bytes_order(a, &item);
        if (!difference)
            break;
        if (difference < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return ks_give_integer(out, low < high);
}

int ks_integer_is_among(KS_BINARY)
{
    uint64_t bytes = htole64((uint64_t)a->i);
    return ks_text_is_among(rec, out,
                            &(struct ks_value){.p = (ks_u8 *)&bytes, .size = sizeof bytes}, b);
}

static enum ks_json_kind kind_of(const struct ks_value *json)
{
    return ks_json_kind_of(*ks_json_skip_space(json->p, json->p + json->size));
}

/* "false" sorts before "true", so booleans compare as their text. */
int ks_compare_json(KS_BINARY, int orders)
{
    enum ks_json_kind kind = kind_of(a);
    struct ks_value left = {0}, right = {0}, x = {0}, y = {0};

    if (kind != kind_of(b) || kind == KS_JSON_ARRAY || kind == KS_JSON_OBJECT)
        return ks_refuse(rec, "cannot compare %s with %s", ks_json_kind_name(kind),
                         ks_json_kind_name(kind_of(b)));
    if (!ks_json_to_string(rec, &left, a) || !ks_json_to_string(rec, &right, b))
        return 0;
    if (kind != KS_JSON_NUMBER)
        return ks_compare_bytes(rec, out, &left, &right, orders);
    return ks_string_to_decimal(rec, &x, &left) && ks_string_to_decimal(rec, &y, &right) &&
           ks_compare_decimals(rec, out, &x, &y, orders);
}
