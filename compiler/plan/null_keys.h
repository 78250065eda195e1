/* A NULL in a key matches no row, so its record is bad. But a table can say that it matches another
 * NULL, which is known only once the table is bound. */
#pragma once

#include "compiler/plan/lowering.h"

/* Refuses the record before `step` if one of the write's keys is null. */
const struct step *null_keys_refuse(struct lowering *l, const struct record *record,
                                    struct write *write, const struct step *step);

/* Takes those refusals back for the columns in which the live table has NULL equal NULL. */
void null_keys_bind(struct table *table);
