/* The changes to a value that depend on the server or the live table, so that no encoder can know
 * of them. Strict mode lets them pass without a word. */
#pragma once

#include "runtime/targets/mysql/dialect.h"

/* The first row of the step that the server would change, and why; or NULL. */
const struct ks_sql_row *ks_mysql_find_change(struct ks_arena *arena,
                                              const struct ks_sql_step *step, const char **why);
