/* The C target: every record becomes one struct, the same for all topics, routes and versions. */
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/targets/handler/shape.h"

/* A scalar's letter in a shape, its logical type, and how a handler sees it. */
struct handler_scalar {
    enum ks_shape_kind shape;
    enum type_kind kind;
    enum ks_unit unit;
    const char *c_type, *note;
};

/* NULL for a struct, an array or a map. */
const struct handler_scalar *handler_scalar_of(const struct ks_shape *shape);

/* The text of the shape that holds values of all the types; NULL after a diagnostic. */
const char *handler_shape_for(struct compilation *c, const struct exprs *records, struct span span);

/* The value with just that shape's members and types; expr_error after a diagnostic. */
const struct expr *handler_fit(struct compilation *c, const struct expr *value,
                               const struct ks_shape *shape, const char *path, struct span span);

/* Of a bound plan. */
const char *handler_shape(const struct plan *plan);
const char *handler_header(struct compilation *c, const struct plan *plan);
void handler_describe(struct compilation *c, const struct plan *plan, struct ks_buffer *out);
