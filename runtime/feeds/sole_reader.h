/* A source's order can be restored only by one who reads all its partitions. Where that is needed,
 * the member that the group gives one certain partition reads them all, and the others stand by.
 * The group thus still notices a dead reader, and the stored offsets still fence a frozen one. */
#pragma once

#include "runtime/offsets/partitions.h"
#include "runtime/source/consumer.h"

/* Zeroed, it is ready. */
struct ks_sole_reader {
    rd_kafka_topic_partition_list_t *granted; /* by the group, whatever is being read */
    struct ks_map unrelated;                  /* tables that were found to refer to none */
};

void ks_sole_reader_close(struct ks_sole_reader *reader);

/* To be called before a rebalance is answered. */
void ks_sole_reader_follow(struct ks_sole_reader *reader, const struct ks_consumer *consumer);

/* Is one needed? So it is for whole transactions, and if change events go to tables of which one
 * refers to another. */
enum ks_status ks_sole_reader_is_needed(struct ks_sole_reader *reader, const struct ks_run *run,
                                        struct ks_sink *sink, struct ks_partitions *now,
                                        bool *is_needed, struct ks_error *error);

/* During KS_ASSIGNING: sets which partitions are owned, and lets go of any others. */
void ks_sole_reader_share(const struct ks_sole_reader *reader, const struct ks_run *run,
                          bool is_needed, struct ks_consumer *consumer, struct ks_partitions *now);
