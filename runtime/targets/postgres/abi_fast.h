/* The usual cases of PostgreSQL's usual cells; see fast.h. */
#pragma once

#include "runtime/abi/fast.h"
#include "runtime/targets/postgres/abi.h"

#ifndef KS_NO_INLINE

KS_INLINE int ks_pg_has_room(const struct ks_record *rec, ks_size size)
{
    return KS_LIKELY(KS_REACHES(rec->out.at, size + 1, rec->out.end));
}

KS_INLINE void ks_pg_put_length(ks_u8 *at, ks_size size)
{
    unsigned length = __builtin_bswap32((unsigned)size);
    __builtin_memcpy(at, &length, 4);
}

KS_INLINE int ks_pg_put_word(struct ks_record *rec, ks_u64 bits)
{
    ks_u8 *at = rec->out.at;
    bits = __builtin_bswap64(bits);
    ks_pg_put_length(at, 8);
    __builtin_memcpy(at + 4, &bits, 8);
    rec->out.at = at + 12;
    return 1;
}

KS_FAST void ks_pg_row(struct ks_record *rec, int cell_count)
{
    rec->roomy =
        KS_LIKELY(!rec->value.null) && KS_LIKELY(rec->value.size >= 32) ? rec->value.size - 31 : 0;
    if (!ks_pg_has_room(rec, 2)) {
        ks_pg_any_row(rec, cell_count);
        return;
    }
    ks_u8 *at = rec->out.at;
    unsigned short count = __builtin_bswap16((unsigned short)cell_count);
    __builtin_memcpy(at, &count, 2);
    rec->out.at = at + 2;
}

KS_FAST int ks_pg_bigint(struct ks_record *rec, const struct ks_value *value)
{
    if (!KS_LIKELY(!value->null) || !ks_pg_has_room(rec, 12))
        return ks_pg_any_word(rec, value);
    return ks_pg_put_word(rec, (ks_u64)value->i);
}

/* A value's `i` and `f` share their bits. */
KS_FAST int ks_pg_double(struct ks_record *rec, const struct ks_value *value)
{
    return ks_pg_bigint(rec, value);
}

KS_FAST int ks_pg_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit)
{
    if (!KS_LIKELY(!value->null) || !ks_pg_has_room(rec, 12))
        return ks_pg_any_timestamp(rec, value, unit);

    /* From 1970, for some thousands of years. */
    ks_u64 ticks = (ks_u64)value->i;
    if (KS_LIKELY(unit == KS_MILLIS && !(ticks >> 48)))
        return ks_pg_put_word(rec, ticks * 1000 - KS_PG_EPOCH_MICROS);
    if (unit == KS_MICROS && !(ticks >> 58))
        return ks_pg_put_word(rec, ticks - KS_PG_EPOCH_MICROS);
    return ks_pg_any_timestamp(rec, value, unit);
}

/* A branch on the size of short text would be mispredicted, and cost more than all the rest. So
 * text with enough of the record after it is copied as 32 bytes, and other text in quarters. */
KS_FAST int ks_pg_text(struct ks_record *rec, const struct ks_value *value)
{
    if (!KS_LIKELY(!value->null) || !ks_pg_has_room(rec, 4 + 32))
        return ks_pg_any_text(rec, value);

    const ks_u8 *text = value->p;
    ks_size size = value->size;
    ks_u8 *at = rec->out.at;
    ks_u64 odd;
    if (KS_LIKELY((ks_size)text - (ks_size)rec->value.p < rec->roomy)) {
        odd = ~(ks_copy_plain(at + 4, text) | ks_copy_plain(at + 20, text + 16) << 16);
        if (KS_LIKELY((ks_size)__builtin_ctzl(odd) >= size))
            odd = 0;
    } else if (KS_LIKELY(size >= 4 && size <= 16)) {
        odd = ks_copy_quarters(at + 4, text, size);
    } else {
        return ks_pg_any_text(rec, value);
    }
    if (!KS_LIKELY(!odd) && !KS_LIKELY(size <= 32 && ks_are_pairs(text, size, odd)))
        return ks_pg_any_text(rec, value);
    ks_pg_put_length(at, size);
    rec->out.at = at + 4 + size;
    return 1;
}

KS_FAST int ks_pg_text_each(struct ks_record *rec, KS_VALUES(const struct ks_value))
{
    return KS_EACH(ks_pg_text, rec);
}

#endif
