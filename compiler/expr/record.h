/* A whole Kafka record as expressions: what transforms rewrite and conditions read. */
#pragma once

#include "compiler/expr/expr.h"

/* A field of a change event that may hold a placeholder instead of its value. */
struct unavailable {
    const struct slot *field;
    const struct expr *condition;
};

struct record {
    const struct expr *key, *value;
    const struct expr *topic; /* a literal when the spec spells it out */
    const struct expr *partition, *offset, *timestamp;
    const struct expr *window_start, *window_end; /* of the key; NULL where it has no such thing */
    const struct expr *name; /* what `route_by` has taken the topic from, or NULL */

    const struct loop *loop; /* the innermost of its route's `for_each`, or NULL */

    /* Changes to the headers, in order: each adds one, or with no value drops all of that name. */
    struct fields header_edits;

    /* Set by a filter: the record goes on only when this is true. */
    const struct expr *keep;

    /* Set by value_to_key: the key that it replaced, which is the one that a tombstone has. */
    const struct expr *own_key;

    /* Set by extract_field: the field, and whether it is not there at all, as opposed to null. */
    struct field absent;

    /* A tombstone, whose value is a constant null, or a change event's delete or truncate. A field
     * that these lack is no reason for a filter or a route to turn them away. */
    bool is_removal;
    bool is_tombstone;
    bool is_truncate;
    bool is_mark;    /* a removal that keeps its row, as `deletes: rewrite` has it */
    bool is_implied; /* a removal that is no delete event, so it has no old row to show */
    bool is_flagged; /* a removal by `delete_when`, which need have no fields but its keys */
    bool is_patch;   /* under `sink.partial`: a field that it lacks is unknown, and not null */

    bool is_keyless; /* a row of a table without a key, which is inserted whatever the mode is */

    /* Of a removal: the row that came with it. Its fields may differ from those of the stored
     * row, except for the `reliable` ones. Unless it `is_whole`, they may even be nulls and zeros
     * that stand for values which the source did not log. */
    const struct slot *unreliable;
    KS_LIST(const struct slot *) reliable;
    bool is_whole;

    KS_LIST(struct unavailable) unavailable;
    KS_LIST(struct unavailable) omitted; /* likewise, with a NULL that may or may not be meant */

    const struct hidden *hidden; /* so far; see compiler/plan/hiding.h */
};
