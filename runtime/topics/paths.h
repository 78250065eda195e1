/* Nothing in a JSON record says that a name in the spec is misspelt: the member is just absent. So
 * a topic's first records are searched for each such path, and one that none has is reported. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/map.h"

/* For one topic. Zeroed, it is ready. */
struct ks_paths {
    bool is_done;
    int records;
    int64_t since;
    struct ks_map by_text;
    KS_LIST(struct ks_path_state *) all;
};

/* Looks for the paths in rec->value, which is well-formed. Reports once it has seen enough. */
void ks_paths_watch(struct ks_paths *paths, struct ks_arena *arena, const struct ks_path *list,
                    struct ks_record *rec);

/* No more records will come. */
void ks_paths_finish(struct ks_paths *paths, const char *topic);
