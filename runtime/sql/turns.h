/* Keeps the workers of a pipeline from deadlocking, where their rows cannot be sorted.
 *
 * The pipeline has one lock in the database, its *turn*. A transaction that gets it at once waits
 * for rows as long as it must, and so a lone worker always does. Any other is impatient: it gives
 * way as soon as it is kept waiting, and begins again once it has the turn. No cycle can last,
 * since at most one of its members is patient. Workers that do not share rows never notice. */
#pragma once

#include "runtime/sql/schedule.h"

struct ks_sink;

enum ks_sql_turn {
    KS_SQL_TRY_TURN,   /* if another has it: be impatient, and set `is_impatient` */
    KS_SQL_AWAIT_TURN, /* either way, it is held until the transaction ends */
    KS_SQL_BE_PATIENT, /* again, once the rows are written */
};

struct ks_sql_turns {
    bool are_needed;   /* some batch has locked rows in no fixed order */
    bool is_impatient; /* this transaction is */
    int awaited;       /* how many more transactions wait for the turn without trying, */
    int penalty;       /* out of how many since the last time that one gave way */
};

/* Early in a batch's transaction, before it locks any table. */
void ks_sql_take_turn(struct ks_sink *sink, const struct ks_sql_schedule *schedule);

/* After a failure: was it only impatience? If so, the next transaction waits for the turn. */
bool ks_sql_gave_way(struct ks_sink *sink);

/* When the rows are written. What follows them cannot be begun again. */
void ks_sql_end_impatience(struct ks_sink *sink);
