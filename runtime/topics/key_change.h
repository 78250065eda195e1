/* Debezium sends a change of a primary key as a delete and an insert. This marks their rows, so
 * that the sink can treat them as the one update that they were, and keeps them in one batch. */
#pragma once

#include "runtime/run/pending.h"

/* How long the last such delete has waited for its insert. It outlasts a rewind. */
struct ks_key_change {
    int64_t offset;
    int64_t waited, looked_at; /* milliseconds */
};

bool ks_leaves_key(const struct ks_message *message);
bool ks_takes_key(const struct ks_message *message);

/* For the batch's last decoded entry, whose record that is. */
void ks_key_change_note(struct ks_key_change *change, struct ks_pending *pending,
                        const struct ks_message *message);

/* Is the delete at pending->key_change to be kept back, with all that follows it? */
bool ks_key_change_is_awaited(struct ks_key_change *change, const struct ks_pending *pending);
