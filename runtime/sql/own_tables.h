/* Where a SQL sink keeps kspec's own tables. */
#pragma once

#include "runtime/base/settings.h"

/* The sink's schema, unless that varies by topic. NULL stands for the connection's. */
const char *ks_own_tables_schema(const char *sink_schema);

/* Sets *schema, to NULL for the connection's, and *letters_table, to NULL when there is none. */
enum ks_status ks_own_tables_read(struct ks_settings *settings, const char **schema,
                                  const char **letters_table);
