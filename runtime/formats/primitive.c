/* Strings, and big-endian integers. */
#include "runtime/abi/primitive.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "runtime/formats/guess.h"

int ks_primitive_string(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                        struct ks_value *out)
{
    if (bytes->size > 0 && bytes->p[0] == 0 && *ks_guess_format(bytes, is_key))
        return ks_refuse(rec, "it starts with a NUL, as text does not%s",
                         ks_guess_format(bytes, is_key));
    *out = *bytes;
    return 1;
}

static int read_exactly(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                        void *number, size_t size)
{
    if (bytes->size != size)
        return ks_refuse(rec, "it has %zu bytes, and an int%zu has %zu%s", bytes->size, size * 8,
                         size, ks_guess_format(bytes, is_key));
    memcpy(number, bytes->p, size);
    return 1;
}

int ks_primitive_int32(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                       struct ks_value *out)
{
    uint32_t number = 0;
    int good = read_exactly(rec, bytes, is_key, &number, sizeof number);
    *out = (struct ks_value){.i = (int32_t)be32toh(number)};
    return good;
}

int ks_primitive_int64(struct ks_record *rec, const struct ks_value *bytes, int is_key,
                       struct ks_value *out)
{
    uint64_t number = 0;
    int good = read_exactly(rec, bytes, is_key, &number, sizeof number);
    *out = (struct ks_value){.i = (int64_t)be64toh(number)};
    return good;
}
