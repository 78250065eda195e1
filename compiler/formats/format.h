/* A format of keys and values. Adding one takes a row in format.c and touches no target. */
#pragma once

#include "compiler/schema/type.h"
#include "compiler/spec/spec.h"

enum schema_home {
    SCHEMA_NONE,     /* the format is its own schema */
    SCHEMA_OPTIONAL, /* a local file or `fields` may type it */
    SCHEMA_REGISTRY, /* or a local file in its place */
    SCHEMA_EMBEDDED, /* in each record */
};

struct format_records {
    struct format_record {
        const char *name;
        const char *message; /* as in struct ks_schema */
    } * items;
    size_t count, capacity;
};

struct format {
    const char *name;
    enum schema_home home;

    /* The type of the records that a schema describes; TYPE_ERROR after a diagnostic at `where`. */
    const struct type *(*parse)(struct compilation *c, const struct ks_schema *schema,
                                const struct spec_part *part, struct span where);

    const struct decoder *decoder; /* see compiler/emit/decoder.h */

    /* Encodes plain JSON as a body of that type, without framing, for `--input` and tests.
     * Returns NULL, or why it cannot, with *field set to the path at fault. */
    const char *(*encode)(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field);

    /* Optional: reports the options that it needs, or cannot use. */
    void (*check_options)(struct compilation *c, const struct spec_part *part);

    /* Optional: gives the older type, at any depth, each field that it lacks and for which the
     * later one has a default that is not dubious. */
    void (*add_defaults)(struct compilation *c, const struct type *older, const struct type *later);

    /* Optional: the paths of the files that a schema's text imports. */
    struct ks_strings (*imports)(struct compilation *c, const char *text);

    /* Optional: all the records that a schema defines; none when it is not valid. */
    struct format_records (*records)(struct compilation *c, const struct ks_schema *schema);
};

/* NULL when there is none. */
const struct format *format_find(const char *name);
struct ks_strings format_names(struct compilation *c);

/* The format's `parse`, and then the limits that hold for all formats. */
const struct type *format_parse(struct compilation *c, const struct format *format,
                                const struct ks_schema *schema, const struct spec_part *part,
                                struct span where);
