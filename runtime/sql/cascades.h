/* Children are deleted whenever their parent is written, and only the spec's own rows come back. */
#pragma once

#include "runtime/sql/session.h"

/* Fails if a record's replacing of children would set off ON DELETE in a table whose rows that
 * record does not replace too. The batch's transaction has begun. */
void ks_sql_check_cascades(struct ks_sink *sink, const struct ks_sql_schedule *schedule);
