/* The offsets that consumer groups other than the client's own have committed. */
#pragma once

#include "runtime/source/kafka.h"
#include "runtime/source/offset_note.h"

struct ks_group_offset {
    const char *group, *topic;
    struct ks_noted noted;
};

struct ks_group_offsets {
    struct ks_group_offset *items;
    size_t count, capacity;
};

/* Those with a note of kspec's, in every group that the login may describe. */
enum ks_status ks_groups_read(struct ks_kafka *kafka, struct ks_arena *arena,
                              struct ks_group_offsets *out, struct ks_error *error);
