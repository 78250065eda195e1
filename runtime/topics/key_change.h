/* Debezium sends a change of a primary key as a delete and an insert. Where a foreign key acts on
 * that delete, the target would lose rows that the source still has. */
#pragma once

#include "runtime/topics/decoder.h"

/* For the record under way, which deletes from the decoder's target. Returns 0, as ks_row does, if
 * the record is bad or has to wait for ks_key_change_provide. */
int ks_key_change_check(struct ks_decoder *decoder);

enum ks_status ks_key_change_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                     struct ks_error *error);
