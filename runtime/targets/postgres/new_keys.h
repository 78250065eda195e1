/* Upserts of keys that are not stored yet, by COPY. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct ks_sink;
struct ks_sql_step;

/* What a connection has learnt of whether that pays. Zeroed, it is ready. */
struct ks_pg_new_keys {
    bool is_sending;
    int64_t round_trip; /* the shortest seen, in microseconds; 0 until then */
    unsigned steps;     /* since then */
    struct ks_pg_key_habit {
        uint64_t table; /* a hash of its description */
        bool is_unfit;
        bool had_new_keys; /* in its last step */
        int steps_to_skip;
    } habits[16]; /* by that hash; tables that meet in one take turns */
};

/* Sends the step, or returns false and leaves that to the caller. */
bool ks_pg_send_new_keys(struct ks_sink *sink, const struct ks_sql_step *step);
