/* Asks the registry which schema an id stands for, for the keys or the values of a spec. */
#pragma once

#include "runtime/registry/registry.h"

/* Zeroed but for the first three members, it is ready. */
struct ks_lookup {
    struct ks_registry *registry;
    const struct ks_setting *settings;
    const char *part; /* "key" or "value" */

    int64_t waited_until; /* when the time spent on ids that do not exist is paid off */
};

/* The subjects that hold a topic's schemas; none where only its records could tell. */
enum ks_status ks_lookup_subjects(const struct ks_lookup *lookup, const char *topic,
                                  struct ks_arena *arena, struct ks_strings *out,
                                  struct ks_error *error);

/* Sets *out to NULL when there is no such schema. KS_REFUSED when the id has several. */
enum ks_status ks_lookup_id(struct ks_lookup *lookup, const char *topic, const char *id,
                            bool is_guid, struct ks_arena *arena, const struct ks_schema **out,
                            struct ks_error *error);
