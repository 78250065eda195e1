/* The usual cases of Protobuf's usual fields; see fast.h. */
#pragma once

#include "runtime/abi/fast.h"
#include "runtime/abi/protobuf.h"

#ifndef KS_NO_INLINE

/* The usual field has a tag of one byte, and a number or a length of one byte. */
KS_FAST int ks_proto_next(struct ks_proto *in)
{
    const ks_u8 *at = in->at, *after;
    if (at == in->end)
        return 0;
    unsigned tag = *at;
    if (!KS_LIKELY(tag >= 8 && tag < 0x80) || !KS_LIKELY(KS_REACHES(at, 2, in->end)))
        return ks_proto_next_any(in);

    ks_u64 bits = at[1];
    if (KS_LIKELY((tag & 7) == KS_WIRE_SIZED && bits < 0x80 && KS_REACHES(at, 2 + bits, in->end))) {
        in->p = at + 2;
        after = at + 2 + bits;
    } else if ((tag & 7) == KS_WIRE_VARINT && bits < 0x80) {
        after = at + 2;
    } else if ((tag & 7) == KS_WIRE_FIXED64 && KS_REACHES(at, 9, in->end)) {
        __builtin_memcpy(&bits, at + 1, 8);
        after = at + 9;
    } else if ((tag & 7) != KS_WIRE_VARINT || !KS_REACHES(at, 9, in->end) ||
               !(after = ks_short_varint(at + 1, &bits))) {
        return ks_proto_next_any(in);
    }
    in->at = after;
    in->number = (int)(tag >> 3);
    in->bits = bits;
    in->wire = tag & 7;
    in->tag = at;
    return 1;
}

#endif
