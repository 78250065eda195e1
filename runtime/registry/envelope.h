/* The framing of connect_json, where each record carries its schema. */
#pragma once

#include "runtime/base/map.h"
#include "runtime/base/status.h"
#include "runtime/registry/frame.h"
#include "runtime/registry/registry.h"

enum {
    KS_RECENT_ENVELOPES = 8
};

/* Zeroed, it is empty and ready. */
struct ks_envelopes {
    /* What stood around the payload in the latest records that differed there, newest first. */
    struct ks_wrapping {
        struct ks_buffer text;
        size_t before; /* how much of it is in front of the payload */
        const struct ks_schema *schema;
    } recent[KS_RECENT_ENVELOPES];

    struct ks_map schemas; /* by their text */
    struct ks_arena arena;
};

/* As ks_unframe. The payload is left for its decoder to check. */
enum ks_status ks_unwrap(struct ks_envelopes *envelopes, const struct ks_value *part, bool is_key,
                         struct ks_frame *out, struct ks_error *error);

/* Leaves it empty and ready. */
void ks_envelopes_free(struct ks_envelopes *envelopes);
