/* The usual cases of Avro's usual values; see fast.h. */
#pragma once

#include "runtime/abi/avro.h"
#include "runtime/abi/fast.h"

#ifndef KS_NO_INLINE

/* Each of these reads the value at `at`, or returns 0 and changes nothing. KS_AVRO_FAST, below, has
 * made sure of the bytes that it needs first. */

KS_INLINE int ks_avro_try_long(struct ks_avro *in, const ks_u8 *at, struct ks_value *out)
{
    ks_u64 number;
    at = ks_short_varint(at, &number);
    if (!at)
        return 0;
    out->i = (ks_i64)((number >> 1) ^ -(number & 1));
    in->at = at;
    return 1;
}

KS_INLINE int ks_avro_try_double(struct ks_avro *in, const ks_u8 *at, struct ks_value *out)
{
    __builtin_memcpy(&out->i, at, 8);
    in->at = at + 8;
    return 1;
}

/* A length below 64 is one even byte. */
KS_INLINE int ks_avro_try_bytes(struct ks_avro *in, const ks_u8 *at, struct ks_value *out)
{
    ks_size length = *at++, size = length >> 1;
    if (!KS_LIKELY(!(length & 0x81)) || !KS_LIKELY(KS_REACHES(at, size, in->end)))
        return 0;
    out->p = at;
    in->at = at + size;
    out->size = size;
    return 1;
}

#define KS_AVRO_FAST(kind, needed)                                                \
    KS_FAST int ks_avro_required_##kind(struct ks_avro *in, struct ks_value *out) \
    {                                                                             \
        if (!KS_LIKELY(KS_REACHES(in->at, needed, in->end)) ||                    \
            !KS_LIKELY(ks_avro_try_##kind(in, in->at, out)))                      \
            return ks_avro_##kind(in, out, KS_NOT_NULL);                          \
        out->null = 0;                                                            \
        return 1;                                                                 \
    }                                                                             \
                                                                                  \
    KS_FAST int ks_avro_optional_##kind(struct ks_avro *in, struct ks_value *out) \
    {                                                                             \
        if (!KS_LIKELY(KS_REACHES(in->at, 1 + (needed), in->end)))                \
            return ks_avro_##kind(in, out, KS_NULL_FIRST);                        \
        if (KS_LIKELY(*in->at == KS_NULL_FIRST) &&                                \
            KS_LIKELY(ks_avro_try_##kind(in, in->at + 1, out))) {                 \
            out->null = 0;                                                        \
            return 1;                                                             \
        }                                                                         \
        if (*in->at != 0)                                                         \
            return ks_avro_##kind(in, out, KS_NULL_FIRST);                        \
        in->at++;                                                                 \
        out->null = KS_NULL;                                                      \
        return 1;                                                                 \
    }

KS_AVRO_FAST(long, 8)
KS_AVRO_FAST(double, 8)
KS_AVRO_FAST(bytes, 1)

KS_FAST int ks_avro_required_bytes_each(struct ks_avro *in, KS_VALUES(struct ks_value))
{
    return KS_EACH(ks_avro_required_bytes, in);
}

KS_FAST int ks_avro_optional_bytes_each(struct ks_avro *in, KS_VALUES(struct ks_value))
{
    return KS_EACH(ks_avro_optional_bytes, in);
}

#endif
