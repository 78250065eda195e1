/* The notes of a pipeline's offsets, without a look at the partitions that the run reads. In a
 * replay those are not the pipeline's. */
#pragma once

#include "runtime/offsets/partitions.h"

/* Of each partition, only the topic and the note count. Free them even after a failure. */
enum ks_status ks_recall(struct ks_partitions *out, const struct ks_run *run, struct ks_sink *sink,
                         struct ks_error *error);

/* Has the run take each topic's first schema ids from these notes. */
void ks_first_ids_take(const struct ks_run *run, const struct ks_partitions *partitions);

/* Both, if the run is a replay, and the spec has a `schema` file. */
enum ks_status ks_recall_first_ids(const struct ks_run *run, struct ks_sink *sink,
                                   struct ks_error *error);
