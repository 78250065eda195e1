/* Runs records through generated code, and serves that code's calls back into the runtime. */
#pragma once

#include "runtime/registry/framing.h"
#include "runtime/run/pending.h"
#include "runtime/topics/code.h"
#include "runtime/topics/deletes.h"
#include "runtime/topics/key_change.h"

/* What has to be done, with no batch under way, before a record can be decoded. */
enum ks_need {
    KS_NEED_NOTHING,
    KS_NEED_KEY_CODE,
    KS_NEED_VALUE_CODE,
    KS_NEED_TABLE,
    KS_NEED_ROOM, /* in a column, for a value */
    KS_NEED_EVICTION,
};

struct ks_absent_table {
    const struct ks_table *plan;
    uint64_t topic;  /* a hash of the routed one */
    bool drops_rows; /* all of them, and not only deletes; for a run that only reads */
};

struct ks_decoder {
    struct ks_record rec; /* first: it is all that generated code hands back */
    struct ks_arena scratch;
    struct ks_registry *registry;
    struct ks_framing *keys, *values;
    struct ks_topic_cache cache;
    struct ks_deletes deletes;
    struct ks_key_change key_change;

    uint64_t batches;  /* that it has begun */
    bool needs_survey; /* under topics_regex, of the topics that it has been assigned */

    /* The record under way. */
    struct ks_pending *pending;
    struct ks_entry *entry;
    struct ks_message message;
    struct ks_topic_entry *topic;
    struct ks_batch_row *row;
    size_t row_count;
    struct ks_map item_keys; /* in `scratch`; see ks_is_repeated */
    bool in_key;
    enum ks_status failure;
    struct ks_error *error;
    bool truncates;
    struct ks_truncate_trial *trial; /* while it is tried as another topic's */

    /* Of the last row. */
    struct ks_target *target;
    struct ks_buffer target_topic;

    enum ks_need need;
    const struct ks_schema *needed_key, *needed_value;
    const struct ks_write *needed_write;
    struct ks_column needed_column;

    /* Tables that records delete from, and that were found not to exist since the last commit.
     * Another owner of their partitions may create them. */
    KS_LIST(struct ks_absent_table) absent;
};

/* It must not move afterwards. */
void ks_decoder_open(struct ks_decoder *decoder, const struct ks_run *run);
void ks_decoder_close(struct ks_decoder *decoder);

/* Finds what is wrong with the registry or the tables before any record does. */
enum ks_status ks_decoder_start(struct ks_decoder *decoder, struct ks_sink *sink,
                                struct ks_error *error);

/* Decodes the batch's first entry that is not decoded yet. That stays so after a failure, which
 * includes a bad record that stops the program, and when `need` is set. */
enum ks_status ks_decode(struct ks_decoder *decoder, struct ks_pending *pending,
                         struct ks_error *error);

/* Meets the need. No batch may hold rows. */
enum ks_status ks_decoder_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                  struct ks_error *error);

/* Ends the life of what it has found out for the sake of one transaction. */
static inline void ks_decoder_committed(struct ks_decoder *decoder)
{
    decoder->cache.tables.transaction++;
    decoder->absent.count = 0;
}

/* To be called whenever the worker's partitions may have changed. No batch may hold rows. */
void ks_decoder_assigned(struct ks_decoder *decoder, const struct ks_partitions *partitions);
