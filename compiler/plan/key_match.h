/* A tombstone finds its row by the record's key alone. That is the right row only if each record's
 * key names the row that it wrote, which these test while the value is there to compare with. */
#pragma once

#include "compiler/expr/record.h"

/* The key as a tombstone has it here: one that value_to_key has made is not its own. */
const struct expr *key_of_tombstone(const struct record *record);

/* Would a delete by `part`, of the key, find a row that holds `value`? False where the part cannot
 * be read as such a value. NULL if their types never convert. */
const struct expr *key_matches(struct compilation *c, const struct expr *part,
                               const struct expr *value);
