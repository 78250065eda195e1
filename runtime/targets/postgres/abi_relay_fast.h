/* The usual cases of relayed fields; see abi_relay.h and runtime/abi/fast.h. */
#pragma once

#include "runtime/targets/postgres/abi_fast.h"
#include "runtime/targets/postgres/abi_relay.h"

#ifndef KS_NO_INLINE

/* The most that a usual cell writes: its length and two vectors. */
#define KS_RELAY_CELL 36

/* What stays in registers during a run. There is always room at `to` for all its usual cells. */
struct ks_relay {
    const ks_u8 *at, *end;
    ks_u8 *to;
    struct ks_avro *in;
    ks_size room;
};

KS_INLINE void ks_relay_load(struct ks_relay *r)
{
    struct ks_record *rec = r->in->rec;
    if (!ks_pg_has_room(rec, r->room))
        ks_buffer_grow(&rec->out, r->room);
    r->to = rec->out.at;
    r->at = r->in->at;
}

KS_INLINE struct ks_relay ks_relay_start(struct ks_avro *in, int cells)
{
    struct ks_relay r = {.end = in->end, .in = in, .room = (ks_size)cells * KS_RELAY_CELL};
    ks_relay_load(&r);
    return r;
}

KS_INLINE void ks_relay_store(const struct ks_relay *r)
{
    r->in->at = r->at;
    r->in->rec->out.at = r->to;
}

/* Each function from here to ks_relay_try moves on and returns 1, or stays and returns 0. `at` is
 * where the value starts, after any union's index. */

KS_INLINE int ks_relay_move(struct ks_relay *r, const ks_u8 *after, ks_size size)
{
    ks_pg_put_length(r->to, size);
    r->to += 4 + size;
    r->at = after;
    return 1;
}

/* A cell of the low `size` bytes of `bits`. */
KS_INLINE int ks_relay_bits(struct ks_relay *r, const ks_u8 *after, ks_size size, ks_u64 bits)
{
    bits = __builtin_bswap64(bits << (64 - 8 * size));
    __builtin_memcpy(r->to + 4, &bits, size);
    return ks_relay_move(r, after, size);
}

KS_INLINE int ks_relay_float(struct ks_relay *r, const ks_u8 *at, ks_size size)
{
    ks_u64 bits = 0;
    __builtin_memcpy(&bits, at, size);
    return ks_relay_bits(r, at + size, size, bits);
}

/* As ks_short_varint, where fewer than eight bytes are left. */
KS_INLINE const ks_u8 *ks_last_varint(const ks_u8 *at, const ks_u8 *end, ks_u64 *out)
{
    *out = 0;
    for (unsigned shift = 0; at < end; shift += 7) {
        *out |= (ks_u64)(*at & 0x7f) << shift;
        if (*at++ < 0x80)
            return at;
    }
    return 0;
}

/* Eight bytes hold 56 bits. The tests leave only dates and times that are in range. */
KS_INLINE int ks_relay_number(struct ks_relay *r, const ks_u8 *at, enum ks_relay_kind kind,
                              ks_u64 zigzag)
{
    ks_u64 number = (zigzag >> 1) ^ -(zigzag & 1);
    switch (kind) {
    case KS_RELAY_INTEGER:
        return KS_LIKELY(!(zigzag >> 32)) && ks_relay_bits(r, at, 4, number);
    case KS_RELAY_DATE:
        return KS_LIKELY(!(zigzag >> 22)) && ks_relay_bits(r, at, 4, number - KS_PG_EPOCH_DAYS);
    case KS_RELAY_MILLIS: /* from 1970 on, which zigzag doubles */
        return KS_LIKELY(!(zigzag >> 49 | (zigzag & 1))) &&
               ks_relay_bits(r, at, 8, zigzag * 500 - KS_PG_EPOCH_MICROS);
    case KS_RELAY_LIKELY_MILLIS: /* from 2^33 to 2^47: April 1970 to the year 6429 */
        return KS_LIKELY((zigzag >> 34) - 1 < (1 << 14) - 1) && KS_LIKELY(!(zigzag & 1)) &&
               ks_relay_bits(r, at, 8, zigzag * 500 - KS_PG_EPOCH_MICROS);
    case KS_RELAY_MICROS:
        return ks_relay_bits(r, at, 8, number - KS_PG_EPOCH_MICROS);
    default:
        return ks_relay_bits(r, at, 8, number);
    }
}

KS_INLINE int ks_relay_characters(const ks_u8 *text, ks_size size, ks_u64 odd)
{
    return KS_LIKELY(ks_are_pairs(text, size, odd)) || ks_pg_are_characters(text, size, odd);
}

/* A length below 64 is one even byte. The record has 32 bytes after it. */
KS_INLINE int ks_relay_text(struct ks_relay *r, const ks_u8 *at)
{
    ks_size length = *at++, size = length >> 1;
    if (!KS_LIKELY(!(length & 0x81)))
        return 0;
    ks_u64 plain = ks_copy_plain(r->to + 4, at) | ks_copy_plain(r->to + 20, at + 16) << 16;

    /* The carry runs up to the first byte that is not plain. */
    if (!KS_LIKELY((plain ^ (plain + 1)) >> size & 1) &&
        !KS_LIKELY(size <= 32 && ks_relay_characters(at, size, ~plain)))
        return 0;
    return ks_relay_move(r, at + size, size);
}

/* Copies from 16 to 32 bytes, and says whether all are plain. */
KS_INLINE int ks_copy_halves(ks_u8 *to, const ks_u8 *from, ks_size size)
{
    return (ks_copy_plain(to, from) & ks_copy_plain(to + size - 16, from + size - 16)) == 0xffff;
}

/* Within 32 bytes of the record's end, only the text's own bytes are read. */
KS_INLINE int ks_relay_last_text(struct ks_relay *r, const ks_u8 *at)
{
    ks_size length = *at++, size = length >> 1;
    if (!KS_LIKELY(!(length & 1)) || !KS_LIKELY(KS_REACHES(at, size, r->end)))
        return 0;
    if (KS_LIKELY(size >= 4 && size <= 16)) {
        ks_u64 odd = ks_copy_quarters(r->to + 4, at, size);
        if (!KS_LIKELY(!odd) && !KS_LIKELY(ks_relay_characters(at, size, odd)))
            return 0;
    } else if (!KS_LIKELY(size < 4 ? ks_copy_few(r->to + 4, at, size)
                                   : ks_copy_halves(r->to + 4, at, size))) {
        return 0;
    }
    return ks_relay_move(r, at + size, size);
}

/* The other branch of the union whose value has the index `tag`. */
KS_INLINE int ks_relay_null(struct ks_relay *r, ks_u8 tag, int cells)
{
    if (!KS_LIKELY(r->at != r->end && *r->at == (tag ^ KS_NULL_FIRST)))
        return 0;
    __builtin_memset(r->to, 0xff, 4 * (ks_size)cells);
    r->to += 4 * (ks_size)cells;
    r->at++;
    return 1;
}

KS_INLINE int ks_relay_enter(struct ks_relay *r, ks_u8 tag)
{
    if (!KS_LIKELY(r->at != r->end) || !KS_LIKELY(*r->at == tag))
        return 0;
    r->at++;
    return 1;
}

/* Is there a value, with `size` bytes of the record from its start? */
KS_INLINE int ks_relay_sees(const struct ks_relay *r, int in_union, ks_u8 tag, ks_size size)
{
    return KS_LIKELY(KS_REACHES(r->at, in_union + size, r->end)) &&
           (!in_union || KS_LIKELY(*r->at == tag));
}

KS_INLINE int ks_relay_try(struct ks_relay *r, enum ks_relay_kind kind, int in_union, ks_u8 tag)
{
    const ks_u8 *at = r->at + in_union;
    if (kind == KS_RELAY_TEXT) {
        if (ks_relay_sees(r, in_union, tag, 1 + 32))
            return ks_relay_text(r, at);
        if (ks_relay_sees(r, in_union, tag, 1))
            return ks_relay_last_text(r, at);
    } else if (kind == KS_RELAY_BOOLEAN) {
        if (ks_relay_sees(r, in_union, tag, 1))
            return KS_LIKELY(*at <= 1) && ks_relay_bits(r, at + 1, 1, *at);
    } else if (kind == KS_RELAY_REAL || kind == KS_RELAY_DOUBLE) {
        ks_size size = kind == KS_RELAY_REAL ? 4 : 8;
        if (ks_relay_sees(r, in_union, tag, size))
            return ks_relay_float(r, at, size);
    } else {
        ks_u64 zigzag;
        if (ks_relay_sees(r, in_union, tag, 8))
            at = ks_short_varint(at, &zigzag);
        else
            at = ks_relay_sees(r, in_union, tag, 1) ? ks_last_varint(at, r->end, &zigzag) : 0;
        if (KS_LIKELY(at))
            return ks_relay_number(r, at, kind, zigzag);
    }
    return in_union && ks_relay_null(r, tag, 1);
}

KS_INLINE int ks_relay_slowly(struct ks_relay *r, enum ks_relay_kind kind, enum ks_avro_null null)
{
    ks_relay_store(r);
    if (!ks_relay_any(r->in, kind, null))
        return 0;
    ks_relay_load(r);
    return 1;
}

#define KS_RELAY(in, cells, ...)                               \
    do {                                                       \
        struct ks_relay relay_ = ks_relay_start(&(in), cells); \
        __VA_ARGS__ ks_relay_store(&relay_);                   \
    } while (0)

#define KS_FIELD(kind, null)                                                                 \
    if (!KS_LIKELY(                                                                          \
            ks_relay_try(&relay_, KS_RELAY_##kind, (null) != KS_NOT_NULL, (ks_u8)(null))) && \
        !ks_relay_slowly(&relay_, KS_RELAY_##kind, null))                                    \
        return 0;

#define KS_RECORD(null, cells, ...)                    \
    if (ks_relay_enter(&relay_, null)) {               \
        __VA_ARGS__                                    \
    } else if (!ks_relay_null(&relay_, null, cells)) { \
        return 0;                                      \
    }

#endif
