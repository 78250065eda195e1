/* Where local times and instants meet. Only a zone turns one into the other, and without
 * sink.time_zone there is none: an instant then keeps its time in UTC, and a record's local time
 * that has to be an instant is an error, or a bad record where only the value can tell.
 *
 * A timestamp that the spec itself spells without an offset is in sink.time_zone too, and otherwise
 * takes the zoning of what it meets. */
#pragma once

#include "compiler/expr/expr.h"
#include "compiler/zone/tzif.h"

/* Each of these two is given a timestamp. `zone` may be NULL; the first then returns NULL for one
 * that is always local. With `distinct`, no two instants may become the same local time. */
const struct expr *zoning_to_instant(struct compilation *c, const struct expr *at,
                                     const struct zone *zone, struct span span);
const struct expr *zoning_to_local(struct compilation *c, const struct expr *at,
                                   const struct zone *zone, bool distinct, struct span span);

/* AT TIME ZONE: an instant becomes the zone's local time, and a local time the instant. */
const struct expr *zoning_convert(struct compilation *c, const struct expr *at,
                                  const struct zone *zone, struct span span);

/* Adds the way out to an error about a local time, and returns expr_error. */
const struct expr *zoning_ask(struct compilation *c, struct diagnostic *error);

/* For what counts from 1970 UTC, or prints an offset. Without sink.time_zone a local time counts
 * as it stands, as it does in PostgreSQL and in Kafka Connect. Other values are left alone. */
const struct expr *zoning_for_epoch(struct compilation *c, const struct expr *value,
                                    struct span span);

/* Text without an offset is in sink.time_zone, so unless that is UTC an instant's text needs its Z.
 * Returns the value for the printers that write one, or NULL where the plain ones will do. */
const struct expr *zoning_for_text(struct compilation *c, const struct expr *value);

/* Makes two timestamps of one unit comparable. */
void zoning_align(struct compilation *c, const struct expr **a, const struct expr **b,
                  struct span span);

/* Gives two timestamps one zoning, so that one value can be either of them. */
void zoning_unify(struct compilation *c, const struct expr **a, const struct expr **b);

/* The value with the zoning of `type`, which is its own or ZONING_EITHER. */
const struct expr *zoning_widen(struct compilation *c, const struct expr *value,
                                const struct type *type);

/* A timestamp that a cast to `to` has made, with the zoning that suits it if it is a constant. */
const struct expr *zoning_of_constant(struct compilation *c, const struct expr *at,
                                      const struct type *to);
