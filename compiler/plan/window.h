/* The window of a windowed key, as columns. A key's windows are separate rows, so whatever finds a
 * row has to go by the window too. For other keys, each of these changes nothing. */
#pragma once

#include "compiler/plan/lowering.h"

/* $window_start or $window_end; NULL where the key has no such thing. */
const struct expr *window_bound(struct lowering *l, bool is_end);

/* The record's key as a struct that has its window too, for the key columns `names`. A key that is
 * one value stays so, unless just one name is left for it. */
const struct expr *window_key(struct lowering *l, const struct record *record,
                              const struct texts *names);

/* Adds the columns window_start and window_end, where the route names them and no field does. */
void window_add_fields(struct lowering *l, const struct record *record, struct fields *fields);

/* The names that are not columns of the window. */
struct ks_strings window_omit(struct lowering *l, const struct record *record,
                              struct ks_strings names);

/* Does a tombstone have to know of a record, to tell which of its columns is the window? */
bool window_awaits_record(struct lowering *l, const struct record *record);

/* Reports the writes that ignore the window, once every stream is lowered. */
void window_check(struct lowering *l);
