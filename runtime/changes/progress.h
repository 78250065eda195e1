/* Positions in a source database's log, and how far a partition's events have got in it.
 *
 * A connector that restarts sends its last events again. They are told from new ones by their
 * position, so each partition's progress is stored with its offset. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/record.h"

struct ks_source_position {
    uint32_t log; /* a hash, never 0, of what `order` counts in: a server, or a domain of GTIDs */
    uint32_t number; /* in its transaction, from 1; 0 where the connector does not count */
    uint64_t order;  /* rises with each commit; no event's is above that of its transaction's end */
    uint64_t place;  /* in the log, where rows may share it; an END has its transaction here */
    int64_t millis;  /* the source's time */
};

/* Between different logs, only the time can tell. */
static inline bool ks_is_before(const struct ks_source_position *a,
                                const struct ks_source_position *b)
{
    if (a->log != b->log)
        return a->millis < b->millis;
    if (a->order != b->order)
        return a->order < b->order;
    return a->number != b->number ? a->number < b->number : a->place < b->place;
}

enum {
    KS_RECENT_LOGS = 4
};

/* Zeroed, it has got nowhere. */
struct ks_progress {
    /* The furthest position in each log, with the latest time. The log used last comes first. */
    struct ks_source_position logs[KS_RECENT_LOGS];

    uint64_t truncated; /* the order of the last truncate */
    bool awaits_tombstone;

    /* Events without a key are counted at each place, in the latest log's `number`. Once an earlier
     * event has come again, so many of those are still to come. */
    uint32_t due_again;

    /* If reading began in the middle of the partition: the offset in the transaction topic from
     * which on no transaction has events before that. */
    int64_t whole_from;
};

/* Has it been there? An event that is later in time than any so far never has, whatever its
 * position: the source has been restored or replaced, and its log has begun again. */
bool ks_progress_covers(const struct ks_progress *progress, const struct ks_source_position *at);

/* Has it seen the end of the transaction that this event is in? */
bool ks_progress_has_ended(const struct ks_progress *progress, const struct ks_source_position *at);

void ks_progress_advance(struct ks_progress *progress, const struct ks_source_position *at);

/* Takes on what the other has, where that is further. */
void ks_progress_join(struct ks_progress *progress, const struct ks_progress *other);

/* The text is a stored format. It holds only for that offset, so moving the offset voids it, and
 * parsing then returns false. */
void ks_progress_print(struct ks_buffer *text, const struct ks_progress *progress, int64_t offset);
bool ks_progress_parse(const char *text, int64_t offset, struct ks_progress *out);
