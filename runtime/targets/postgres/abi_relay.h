/* Relays a run of Avro fields into as many PostgreSQL cells, with no values in between:
 *
 *     KS_RELAY(in, 3,
 *         KS_FIELD(BIGINT, KS_NOT_NULL)
 *         KS_RECORD(KS_NULL_FIRST, 2,
 *             KS_FIELD(TEXT, KS_NULL_FIRST)
 *             KS_FIELD(DATE, KS_NULL_FIRST)));
 *
 * The numbers count cells. It accepts what the helpers of avro.h and abi.h accept, and writes
 * the same values. On anything else it returns 0 from the function, and leaves the explanation to
 * the version's `explain`. Where helpers are inlined (abi_relay_fast.h) it is a sequence of
 * statements; elsewhere it is a table and one call. */
#pragma once

#include "runtime/abi/avro.h"
#include "runtime/abi/fast.h"

enum ks_relay_kind {
    KS_RELAY_TEXT,          /* from a string */
    KS_RELAY_BOOLEAN,       /* from a boolean */
    KS_RELAY_INTEGER,       /* from an int */
    KS_RELAY_DATE,          /* from an int */
    KS_RELAY_BIGINT,        /* from a long */
    KS_RELAY_MILLIS,        /* a timestamp, from a long */
    KS_RELAY_MICROS,        /* likewise */
    KS_RELAY_LIKELY_MILLIS, /* likewise, as ks_likely_millis has it */
    KS_RELAY_REAL,          /* from a float */
    KS_RELAY_DOUBLE,        /* from a double */
    KS_RELAY_RECORD,        /* that may be null; its fields follow */
    KS_RELAY_END,
};

struct ks_relay_step {
    ks_u8 action;     /* KS_RELAY_ACTION */
    signed char null; /* enum ks_avro_null */
    short cells;      /* of a record */
};

#define KS_RELAY_ACTION(kind, in_union) (2 * (kind) + (in_union))

KS_API int ks_relay(struct ks_avro *in, const struct ks_relay_step *step, int cells);

/* What abi_relay_fast.h falls back on. */
int ks_relay_any(struct ks_avro *in, enum ks_relay_kind kind, enum ks_avro_null null);

/* As ks_are_pairs, for all the characters that PostgreSQL takes. */
int ks_pg_are_characters(const ks_u8 *text, ks_size size, ks_u64 odd) __attribute__((pure));

#ifdef KS_NO_INLINE

#define KS_RELAY(in, cells, ...)                                                               \
    do {                                                                                       \
        static const struct ks_relay_step steps_[] = {__VA_ARGS__ KS_FIELD(END, KS_NOT_NULL)}; \
        if (!ks_relay(&(in), steps_, cells))                                                   \
            return 0;                                                                          \
    } while (0)
#define KS_FIELD(kind, null) {KS_RELAY_ACTION(KS_RELAY_##kind, (null) != KS_NOT_NULL), null, 1},
#define KS_RECORD(null, cells, ...) {KS_RELAY_ACTION(KS_RELAY_RECORD, 1), null, cells}, __VA_ARGS__

#endif
