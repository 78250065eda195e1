/* Chooses which queue's head comes next, so that records leave in the source's order. */
#pragma once

#include "runtime/replica/queues.h"

/* What leaving its queue does to that queue's progress. */
struct ks_passage {
    struct ks_source_position at;
    enum ks_change_kind kind : 8;
    bool is_delete, is_truncate, is_keyless;
    bool is_initial; /* a row of a snapshot that is not incremental */
    bool is_dropped; /* a repeat, or the tombstone of a delete that has been given */
};

struct ks_passage ks_passage_of(const struct ks_change *change, bool is_dropped);
void ks_passage_apply(const struct ks_passage *passage, struct ks_progress *progress);

/* Has this event been there before? */
bool ks_is_repeat(const struct ks_change *event, const struct ks_progress *progress);

struct ks_turn {
    struct ks_queue *queue; /* NULL if none can go yet */
    bool is_dropped;
    bool is_member;          /* of the transaction at hand */
    bool starts_transaction; /* so all earlier ones, and all snapshot rows before it, have gone */
};

/* Zeroed but for the first member, it is ready. */
struct ks_merge {
    struct ks_queues *queues;

    /* The transaction at hand: the one whose END is at the head of its queue. */
    const struct ks_queued *end;
    KS_LIST(struct ks_source_table *) tables; /* its own, in that END's order */
    uint32_t last_number;
    uint32_t total;      /* of its events; 0 once a snapshot row has come between them */
    bool is_uncertain;   /* its counts do not tell all that has to go first, or with it */
    bool is_under_way;   /* some of its events have gone */
    int64_t stuck_since; /* for lack of an event; or 0 */
    int64_t searched_at;

    uint64_t last_transaction;
    bool has_checked_start; /* no snapshot row has gone since a transaction made sure of them all */
    bool has_warned;

    /* When no queue can go. */
    char awaited[400]; /* for a person; empty if there is nothing to wait for */
    bool lacks_event, lacks_topic;
    bool has_held;  /* a snapshot row is at hand, but its topic is held */
    int64_t oldest; /* the source's time of the first change that waits, or 0 */
};

void ks_merge_clear(struct ks_merge *merge);

/* Changes nothing that the next call would not find again. */
enum ks_status ks_merge_choose(struct ks_merge *merge, struct ks_turn *turn,
                               struct ks_error *error);

/* Pops that queue. */
struct ks_passage ks_merge_take(struct ks_merge *merge, const struct ks_turn *turn);
