/* Checks the positions in GeoJSON. The server checks the rest of its shape. */
#include "runtime/targets/tile38/abi.h"

#include <string.h>

#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/quote.h"

enum {
    DEEPEST = 32
};

/* Within a well-formed array or object: steps to the next item, key or value. */
static bool next_token(struct ks_cursor *cursor, struct ks_value *token)
{
    struct ks_json_fault fault;
    const ks_u8 *at = ks_json_skip_space(cursor->at, cursor->end);
    if (*at == ']' || *at == '}')
        return false;
    at = ks_json_skip_space(at + 1, cursor->end);
    if (*at == ']' || *at == '}')
        return false;
    cursor->at = ks_json_skip(at, cursor->end, &fault);
    *token = (struct ks_value){.p = at, .size = (size_t)(cursor->at - at)};
    return true;
}

static int check_coordinates(struct ks_record *rec, const struct ks_value *array, int depth)
{
    static const enum ks_tile38_range axes[] = {KS_TILE38_LONGITUDE, KS_TILE38_LATITUDE,
                                                KS_TILE38_FINITE};
    if (*array->p != '[' || depth > DEEPEST)
        return ks_refuse_text(rec, array->p, array->size, "is not an array of coordinates");

    struct ks_cursor cursor = {array->p, array->p + array->size};
    struct ks_value item, number = {0};
    for (int axis = 0; next_token(&cursor, &item); axis += axis < 2) {
        bool valid = *item.p == '[' ? check_coordinates(rec, &item, depth + 1)
                                    : ks_tile38_number(rec, &number, &item) &&
                                          ks_tile38_within(rec, &number, &number, axes[axis]);
        if (!valid)
            return 0;
    }
    return 1;
}

static bool is_named(const struct ks_value *key, const char *quoted)
{
    return key->size == strlen(quoted) && memcmp(key->p, quoted, key->size) == 0;
}

/* An object, or an array of them. */
static int check_objects(struct ks_record *rec, const struct ks_value *json, int depth)
{
    if (depth > DEEPEST)
        return ks_refuse(rec, "the GeoJSON is nested more than %d levels deep", DEEPEST);

    struct ks_cursor cursor = {json->p, json->p + json->size};
    struct ks_value key, value;
    while (*json->p == '[' && next_token(&cursor, &value))
        if (!check_objects(rec, &value, depth + 1))
            return 0;
    while (*json->p == '{' && next_token(&cursor, &key) && next_token(&cursor, &value)) {
        bool nests = is_named(&key, "\"geometry\"") || is_named(&key, "\"geometries\"") ||
                     is_named(&key, "\"features\"");
        if (nests && !check_objects(rec, &value, depth + 1))
            return 0;
        if (is_named(&key, "\"coordinates\"") && *value.p != 'n' &&
            !check_coordinates(rec, &value, depth))
            return 0;
    }
    return 1;
}

int ks_tile38_geojson(KS_CAST)
{
    struct ks_json_fault fault;
    const ks_u8 *end = in->p + in->size, *start = ks_json_skip_space(in->p, end);
    *out = (struct ks_value){.p = start, .size = (size_t)(end - start)};
    if (!ks_json_validate(out->p, out->size, &fault) || *start != '{')
        return ks_refuse_text(rec, in->p, in->size, "is not a GeoJSON object");
    return check_objects(rec, out, 0);
}
