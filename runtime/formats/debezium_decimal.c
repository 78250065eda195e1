/* A decimal in a change event that has no schema. The spec's `fields` gives its scale. */
#include "runtime/abi/logical.h"
#include "runtime/abi/sql.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/decimal.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/codecs/number.h"
#include "runtime/formats/json_convert.h"
#include "runtime/functions/result.h"

enum spelling {
    DIGITS = 1,
    BASE64 = 2
};

/* Only as Java writes it: padded, and in as few bytes as hold the number. */
static bool read_unscaled(struct ks_record *rec, const struct ks_value *text, int scale,
                          struct ks_decimal *out)
{
    size_t mark = ks_text_mark(rec);
    bool is_valid =
        text->size && text->size % 4 == 0 && ks_base64_decode(&rec->text, text->p, text->size);
    const ks_u8 *bytes = rec->text.start + mark;
    size_t size = ks_buffer_size(&rec->text) - mark;
    is_valid = is_valid && size && !(size > 1 && bytes[0] == (bytes[1] & 0x80 ? 0xff : 0)) &&
               !ks_decimal_from_bytes(bytes, size, scale, out);
    ks_buffer_truncate(&rec->text, mark);
    return is_valid;
}

static bool find_member(struct ks_record *rec, const struct ks_value *object, const char *name,
                        struct ks_value *out)
{
    *out = (struct ks_value){0};
    return ks_json_find_member(
               rec, out, object,
               &(struct ks_value){.p = (const ks_u8 *)name, .size = strlen(name)}) &&
           !out->null;
}

/* A VariableScaleDecimal. */
static int read_object(struct ks_record *rec, const struct ks_value *object, struct ks_decimal *out)
{
    struct ks_value scale, value, text;
    int64_t places;
    bool is_valid = find_member(rec, object, "scale", &scale) &&
                    find_member(rec, object, "value", &value) &&
                    !ks_parse_integer(scale.p, scale.size, &places) &&
                    places >= -KS_DECIMAL_MAX_SCALE && places <= KS_DECIMAL_MAX_SCALE &&
                    *value.p == '"' && ks_json_string_text(rec, value.p, value.size, &text) &&
                    read_unscaled(rec, &text, (int)places, out);
    return is_valid || ks_refuse(rec, "the object is not a decimal's scale and value");
}

static int read_string(struct ks_record *rec, const struct ks_value *text, int precision, int scale,
                       int spellings, struct ks_decimal *out)
{
    struct ks_decimal unscaled;
    const char *why =
        spellings & DIGITS ? ks_decimal_parse(text->p, text->size, out) : "is not base64";
    bool is_base64 = spellings & BASE64 && read_unscaled(rec, text, scale, &unscaled);
    if (!why && is_base64 && unscaled.count <= precision)
        why = "may be digits or base64; give `debezium` the source's decimal.handling.mode";
    else if (why && is_base64 && !precision)
        why = "is base64, which needs the field's scale, as in decimal(10,2)";
    else if (why && is_base64) {
        *out = unscaled;
        why = NULL;
    }
    return ks_give_parsed(rec, text, why);
}

static int read_any(struct ks_record *rec, const struct ks_value *json, int precision, int scale,
                    int spellings, struct ks_decimal *out)
{
    enum ks_json_kind kind = ks_json_kind_of(*json->p);
    struct ks_value text;
    switch (kind) {
    case KS_JSON_NUMBER:
        return ks_give_parsed(rec, json, ks_decimal_parse(json->p, json->size, out));
    case KS_JSON_STRING:
        return ks_json_string_text(rec, json->p, json->size, &text) &&
               read_string(rec, &text, precision, scale, spellings, out);
    case KS_JSON_OBJECT:
        return read_object(rec, json, out);
    default:
        return ks_refuse(rec, "expected a number, but found %s", ks_json_kind_name(kind));
    }
}

static int read_decimal(KS_REFINE, int precision, int scale, int spellings)
{
    struct ks_decimal number;
    if (ks_json_kind_of(*stored->p) == KS_JSON_NULL) {
        out->null = KS_NULL;
        return 1;
    }
    return read_any(rec, stored, precision, scale, spellings, &number) &&
           (!precision || ks_decimal_fit(rec, &number, precision, scale)) &&
           ks_decimal_store(rec, &number, out);
}

int ks_debezium_decimal(KS_REFINE, int precision, int scale)
{
    return read_decimal(rec, out, stored, precision, scale, DIGITS | BASE64);
}

int ks_debezium_precise_decimal(KS_REFINE, int precision, int scale)
{
    return read_decimal(rec, out, stored, precision, scale, BASE64);
}

int ks_debezium_string_decimal(KS_REFINE, int precision, int scale)
{
    return read_decimal(rec, out, stored, precision, scale, DIGITS);
}
