/* Names as standard SQL quotes them. Every name gets into a statement through here, so it stays a
 * name. */
#pragma once

#include "runtime/base/arena.h"

const char *ks_sql_name(struct ks_arena *arena, const char *name);

/* A NULL schema is the connection's own. */
const char *ks_sql_table(struct ks_arena *arena, const char *schema, const char *name);

/* `text` between two of the first of the `special` characters, with each of them doubled. */
const char *ks_sql_quote(struct ks_arena *arena, const char *text, const char *special);
