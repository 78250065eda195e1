/* The documents of a JSON Schema, and where each $ref in them leads. */
#pragma once

#include "compiler/formats/json/json.h"
#include "runtime/base/map.h"

/* Zeroed, with `c` and `where` set, it is ready. */
struct references {
    struct compilation *c;
    struct span where;
    KS_LIST(json_t *) documents;
    struct ks_map targets; /* schemas, by URI with any anchor */
    struct ks_map scopes;  /* where each $ref stands, by the address of its object */
};

/* Loads a schema with all that it refers to. NULL after a diagnostic. */
json_t *references_load(struct references *r, const struct ks_schema *schema);
void references_free(struct references *r);

/* The target of an object's $ref. NULL after a diagnostic. */
json_t *references_follow(struct references *r, const json_t *referrer);
