/* The dead letters that wait for a replay, in the spec's table or topic. */
#pragma once

#include "runtime/offsets/partitions.h"
#include "runtime/source/consumer.h"

struct ks_letter {
    /* As much of the record as the letter holds, with the stage in kspec's words. Its
     * `letter_error` is as it was stored, and so may quote a hidden field. */
    const struct ks_message *record;
    bool is_from_kspec;

    /* From a topic: the letter itself. `record` is NULL if it only repeats an earlier one. */
    const struct ks_message *message;
};

struct ks_waiting {
    struct ks_run *run;
    struct ks_sink *sink; /* connected if it has the letters or their offsets */

    /* Of a topic. The letters of each partition lie from position.offset to log_end. */
    struct ks_consumer consumer; /* never joins the group */
    struct ks_partitions partitions;
};

/* It must not move, and has to be closed even after a failure. */
enum ks_status ks_waiting_open(struct ks_waiting *waiting, struct ks_run *run,
                               struct ks_error *error);
void ks_waiting_close(struct ks_waiting *waiting);

typedef enum ks_status ks_letter_visitor(void *context, const struct ks_letter *letter,
                                         struct ks_error *error);

/* Visits them in the order of a replay. From a topic, each call meets the same ones. */
enum ks_status ks_waiting_visit(struct ks_waiting *waiting, ks_letter_visitor *visit, void *context,
                                struct ks_error *error);
