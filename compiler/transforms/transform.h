/* A transform rewrites the typed tree at compile time, once for each version of each schema.
 * Adding one takes a file and a row in kinds.def. */
#pragma once

#include "compiler/expr/record.h"
#include "compiler/spec/option.h"

/* Fields that a transform has masked or dropped, as they were. */
struct concealments {
    struct concealed {
        const char *name;
        struct span span;
        const struct expr *value;
        enum {
            CONCEALED_MASKED,
            CONCEALED_EXCLUDED,
            CONCEALED_UNLISTED, /* by `include` */
        } how;
    } * items;
    size_t count, capacity;
};

/* One application of a transform. `when` is the caller's business. */
struct rewrite {
    struct compilation *c;
    struct span span; /* of the transform's name */
    struct record *record;
    const struct expr **part; /* &record->value, or &record->key under `part: key` */
    struct concealments *concealed;
};

enum transform_flag {
    TRANSFORM_HAS_PART = 1,      /* takes `part` */
    TRANSFORM_ON_TOMBSTONES = 2, /* runs on them too; those with `part: key` always do */
};

struct transform_kind {
    const char *name;
    const char *help;
    unsigned flags;
    const struct option *options;
    size_t size; /* of the struct that `options` fills */

    /* Optional; runs once, after `options`, or in its place when there is no table. Checks what
     * needs no schema, and keeps what it parses. */
    void (*prepare)(struct compilation *c, const struct node *node, void *options);

    /* Leaves the record as it is, pointer for pointer, when there is nothing to do. */
    void (*apply)(const struct rewrite *rewrite, const void *options);

    /* Optional: the fields that it masks or excludes. */
    const struct texts *(*hides)(const void *options);
};

struct transform {
    const struct transform_kind *kind;
    const void *options;
    struct span span;
    bool on_key;
    bool on_new_key;        /* one that value_to_key has made, which a tombstone does not have */
    const struct sql *when; /* see compiler/sql/sql.h; NULL for always */
};

struct transforms {
    struct transform *items;
    size_t count, capacity;
};

#define KIND(name) extern const struct transform_kind name##_transform;
#include "compiler/transforms/kinds.def"
#undef KIND

/* What may stand beside the name of a transform. */
extern const struct option transform_modifiers[];

/* Ends with NULL. */
extern const struct transform_kind *const transform_kinds[];

/* Reads a spec's `transforms`, which may be NULL. */
struct transforms transforms_read(struct compilation *c, const struct node *list);

/* Where replace_field renames or includes a name in both the key and the value, one of the two is
 * enough to have it. Runs before lookup_report. */
void replace_field_share_names(struct compilation *c, const struct transforms *transforms);
