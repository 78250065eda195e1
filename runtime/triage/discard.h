/* Takes chosen letters out of those that wait for a replay. */
#pragma once

#include "runtime/triage/waiting.h"

/* Zeroed but for `waiting`, it is ready. */
struct ks_discard {
    struct ks_waiting *waiting;
    KS_LIST(const struct ks_message *) rows; /* of a table: those to delete */
    struct ks_sifting *partitions;           /* of a topic */
    struct ks_arena arena;
};

/* To be told of every letter that a visit meets. */
void ks_discard_note(struct ks_discard *discard, const struct ks_letter *letter, bool is_chosen);

enum ks_status ks_discard_finish(struct ks_discard *discard, struct ks_error *error);
