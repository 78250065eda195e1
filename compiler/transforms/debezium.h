/* The `debezium` transform. One change event can be a row, a delete or a truncate, so instead of
 * rewriting the record it lists what the record may turn out to be. */
#pragma once

#include "compiler/transforms/transform.h"

struct change {
    const struct expr *condition; /* the first that holds applies; the last has none */
    struct record record;
    bool dropped;
    const char *field, *refusal;
};

struct changes {
    struct change *items;
    size_t count, capacity;
};

/* None for a value that is not a change event. */
struct changes debezium_changes(struct compilation *c, const struct transform *transform,
                                const struct record *record);

/* True when the field holds `placeholder` as Debezium spells it for that type; NULL for a type
 * that is never stored out of line. */
const struct expr *debezium_is_unavailable(struct compilation *c, struct slot *field,
                                           const char *placeholder);

/* Can the field be stored out of line, while Debezium has no placeholder for its type? */
bool debezium_lacks_placeholder(struct compilation *c, struct slot *field);
