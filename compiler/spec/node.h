/* A YAML or JSON document as a tree, with positions. Aliases and merge keys are resolved. */
#pragma once

#include "compiler/diag/compilation.h"

enum node_kind {
    NODE_NULL,
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAP,
};

struct node_pair {
    struct node *key, *value;
};

struct node {
    enum node_kind kind;
    struct span span;
    const struct node *key; /* that it was written under, if any */

    /* A scalar, as written: numbers keep every digit. It may hold NULs. */
    const char *text;
    size_t size;
    bool quoted;

    KS_LIST(struct node *) items;
    KS_LIST(struct node_pair) pairs;
};

/* Each returns NULL after a diagnostic. */
struct node *node_from_yaml(struct compilation *c, const struct source *source);
struct node *node_from_json(struct compilation *c, struct span text);
struct node *node_from_json_with_repeats(struct compilation *c, struct span text); /* of keys */

/* NULL when `map` is not a map or has no such key. */
struct node *node_get(const struct node *map, const char *key);

/* The place of bytes [start, end) of a scalar's text, through quotes, escapes and folded lines. */
struct span node_span_within(const struct node *scalar, size_t start, size_t end);

/* The same for many spans of one scalar: where in the source one starts or ends, for each offset in
 * the text up to its size. NULL when it has no source. */
struct node_place {
    size_t as_start, as_end;
};
const struct node_place *node_places(struct compilation *c, const struct node *scalar);
struct span node_span_between(const struct node *scalar, struct node_place start,
                              struct node_place end);

/* Bytes [start, end) as a scalar of their own, without the spaces around them. */
struct node *node_slice(struct compilation *c, const struct node *scalar, size_t start, size_t end);

/* Where to point at a mapping or list as a whole: at its key, if it has one. */
struct span node_label(const struct node *node);

/* For messages: "a list". */
const char *node_describe(const struct node *node);

/* In any order of keys. `b` may be NULL, which equals nothing. */
bool node_equals(const struct node *a, const struct node *b,
                 bool (*same_scalar)(const struct node *a, const struct node *b));
