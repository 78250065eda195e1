/* Decides which batches go into a load, and remembers what is needed to commit it. See load.c. */
#pragma once

#include "runtime/run/pending.h"
#include "runtime/sink/sink.h"

/* Zeroed, it is ready. */
struct ks_load {
    /* While one is open: where its batches have taken each partition, as entries
     * without records. */
    struct ks_pending steps;
    int64_t outcomes[KS_OUTCOMES];
    size_t records, bytes;
    int64_t opened, extended;

    const struct ks_target *target; /* that the last such batch went to, if it suits a load */
    double plain_rate;              /* that batch's bytes a millisecond */
    int64_t paused_until;
};

static inline bool ks_load_is_open(const struct ks_load *load)
{
    return load->steps.entries.count;
}

/* A batch of a backlog has been written in the ordinary way, in `millis`. No write is under way. */
void ks_load_consider(struct ks_load *load, const struct ks_run *run, struct ks_sink *sink,
                      const struct ks_pending *pending, int64_t millis);

/* Any batch with a bad record has been written. */
void ks_load_pause(struct ks_load *load);

/* Can the decoded entries join the open load, or else begin one? */
bool ks_load_takes(const struct ks_load *load, const struct ks_pending *pending);

/* The sink has taken them. It began to at `submitted`. */
void ks_load_add(struct ks_load *load, const struct ks_pending *pending, int64_t submitted);

/* Milliseconds until the open load should be committed, if nothing more comes. */
int64_t ks_load_hold(const struct ks_load *load);

/* After the attempt to commit it, or any other failure. Counts its records if they are written. */
void ks_load_end(struct ks_load *load, struct ks_run *run, bool is_written);
