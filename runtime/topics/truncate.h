/* Whether a source table's truncate can be followed. It is one record without a key, so it is in
 * order only with the rows of its own partition, and it speaks only for the rows of its
 * own topic. */
#pragma once

#include "runtime/topics/decoder.h"

/* For the record just decoded by `version`, whose rows are truncates. KS_REFUSED, with the cause in
 * `error`, makes it a bad record. It asks the brokers, which a truncate is rare enough for. */
enum ks_status ks_truncate_check(struct ks_decoder *decoder, const struct ks_value_version *version,
                                 struct ks_error *error);

/* Takes the place of ks_row while that check tries the record as another topic's. */
void ks_truncate_try_row(struct ks_truncate_trial *trial, const struct ks_write *write,
                         const struct ks_value *topic);
