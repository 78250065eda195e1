/* Whether a table has changed between two descriptions of it. */
#pragma once

#include "runtime/catalogue/catalogue.h"

/* Do its columns take the same values? */
bool ks_same_columns(const struct ks_live_table *a, const struct ks_live_table *b);

/* Would the compiler see no difference? What only the sink reads, such as an index, may differ. */
bool ks_same_table(const struct ks_live_table *a, const struct ks_live_table *b);

/* Either may be NULL. */
bool ks_same_text(const char *a, const char *b);
