/* Strings, big-endian numbers, and uuids as text. */
#include "runtime/abi/primitive.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "runtime/codecs/binary.h"
#include "runtime/codecs/quote.h"
#include "runtime/formats/guess.h"
#include "runtime/formats/window.h"

int ks_primitive_string(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                        struct ks_value *out)
{
    if (bytes->size > 0 && bytes->p[0] == 0 && *ks_guess_format(bytes, is_key))
        return ks_refuse(rec, "it starts with a NUL, as text does not%s",
                         ks_guess_format(bytes, is_key));
    if (is_key && ks_window_guess(bytes))
        return ks_refuse(rec, "it holds a NUL, as text does not");
    *out = *bytes;
    return 1;
}

static int read_exactly(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                        const char *kind, void *number, size_t size)
{
    if (bytes->size != size)
        return ks_refuse(rec, "it has %zu bytes, and %s%zu has %zu%s", bytes->size, kind, size * 8,
                         size, ks_guess_format(bytes, is_key));
    memcpy(number, bytes->p, size);
    return 1;
}

int ks_primitive_int32(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                       struct ks_value *out)
{
    uint32_t number = 0;
    int good = read_exactly(rec, bytes, is_key, "an int", &number, sizeof number);
    *out = (struct ks_value){.i = (int32_t)be32toh(number)};
    return good;
}

int ks_primitive_int64(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                       struct ks_value *out)
{
    uint64_t number = 0;
    int good = read_exactly(rec, bytes, is_key, "an int", &number, sizeof number);
    *out = (struct ks_value){.i = (int64_t)be64toh(number)};
    return good;
}

int ks_primitive_float32(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                         struct ks_value *out)
{
    uint32_t bits = 0;
    float number;
    int good = read_exactly(rec, bytes, is_key, "a float", &bits, sizeof bits);
    bits = be32toh(bits);
    memcpy(&number, &bits, sizeof number);
    *out = (struct ks_value){.f = number};
    return good;
}

int ks_primitive_float64(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                         struct ks_value *out)
{
    uint64_t bits = 0;
    int good = read_exactly(rec, bytes, is_key, "a float", &bits, sizeof bits);
    *out = (struct ks_value){.i = (int64_t)be64toh(bits)}; /* and so `f` */
    return good;
}

int ks_primitive_uuid(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                      struct ks_value *out)
{
    ks_u8 *uuid = ks_scratch(rec, KS_UUID_SIZE);
    *out = (struct ks_value){.p = uuid, .size = KS_UUID_SIZE};
    if (ks_parse_uuid(bytes->p, bytes->size, uuid))
        return 1;
    if (bytes->size == KS_UUID_SIZE && !ks_looks_like_text(bytes))
        return ks_refuse(rec,
                         "it is not the text of a uuid; for its 16 bytes, set source.%s to bytes, "
                         "and add the transform `%s`",
                         is_key ? "key" : "value",
                         is_key ? "{cast: uuid, part: key}" : "cast: uuid");
    return ks_refuse(rec, "it is not the text of a uuid%s", ks_guess_format(bytes, is_key));
}
