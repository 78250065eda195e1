/* Between local times and instants. None of these is given a null. */
#pragma once

#include "runtime/abi/cast.h"

/* A zone is a table of 64-bit words, which compiler/zone/tzif.c makes, so nothing here reads a
 * file or the environment. Each word but the first starts a span of time: the second at which it
 * starts, above KS_ZONE_OFFSET_BITS bits of its offset from UTC. The first span has no start.
 *
 * The calendar repeats after 400 years, weekdays included, and so does a rule for daylight saving.
 * The first word is a second from which the table covers one such cycle, or KS_INFINITY. */
#define KS_ZONE_OFFSET_BITS 20
#define KS_ZONE_CYCLE_YEARS 400
#define KS_ZONE_CYCLE_SECONDS (146097 * 86400L)

/* Refuses a time that the zone's clocks skip, or show twice. */
KS_API int ks_local_to_instant(KS_CAST, const struct ks_value *zone, enum ks_unit unit);

/* With `distinct`, refuses an instant whose local time is also another's. */
KS_API int ks_instant_to_local(KS_CAST, const struct ks_value *zone, enum ks_unit unit,
                               int distinct);

/* Does the one of those two that suits a marked timestamp, and marks the result. */
KS_API int ks_at_time_zone(KS_CAST, const struct ks_value *zone, const struct ks_value *name,
                           enum ks_unit unit, int distinct);

/* These are for a timestamp that says for itself whether it is local, in its `scale`. */
KS_API int ks_timestamp_mark(KS_CAST, int is_local);
KS_API int ks_timestamp_is_instant(KS_CAST);
KS_API int ks_marked_timestamp_to_string(KS_CAST, enum ks_unit unit); /* an instant has a Z */

#define ks_instant_only(rec, out, in, unit) \
    ((out)->i = (in)->i, !(in)->scale || ks_refuse_local_time(rec, in, unit))
KS_API int ks_refuse_local_time(struct ks_record *rec, const struct ks_value *time,
                                enum ks_unit unit) __attribute__((cold));
