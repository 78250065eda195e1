/* Picks a few named fields out of a value, without generated code. A feed has to know where an
 * event belongs long before its turn comes to be decoded, and compiling takes the sink. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"

enum ks_pick_as {
    KS_PICK_TEXT, /* as it is encoded, so JSON's escapes stay */
    KS_PICK_INTEGER,
    KS_PICK_STRUCT,
    KS_PICK_LIST, /* of structs */
};

/* A list of these ends with one that has no name. */
struct ks_pick {
    const char *name;
    size_t name_size;
    enum ks_pick_as as;
    int slot;                      /* of a text or an integer */
    const struct ks_pick *members; /* of the others */
};

#define KS_PICK(text, kind) .name = (text), .name_size = sizeof(text) - 1, .as = KS_PICK_##kind

/* A field that is absent, null or of another type leaves its slot as it was. */
struct ks_picked {
    struct ks_value *slots;
    void (*item)(struct ks_picked *picked); /* called after each item of a list */
};

/* NULL if none of them has that name. */
const struct ks_pick *ks_pick_named(const struct ks_pick *picks, const void *name, size_t size);

/* Those that pick return false for a malformed value. */
bool ks_pick_json(const struct ks_pick *picks, const struct ks_value *body, struct ks_picked *out);

/* How to find the picks in the values of one schema; NULL if that is not well-formed. */
const struct ks_avro_layout *ks_avro_layout(struct ks_arena *arena, const struct ks_schema *schema,
                                            const struct ks_pick *picks);
bool ks_pick_avro(const struct ks_avro_layout *layout, const struct ks_value *body,
                  struct ks_picked *out);

const struct ks_proto_layout *ks_proto_layout(struct ks_arena *arena,
                                              const struct ks_schema *schema,
                                              const struct ks_pick *picks);
bool ks_pick_protobuf(const struct ks_proto_layout *layout, const struct ks_value *body,
                      struct ks_picked *out);
