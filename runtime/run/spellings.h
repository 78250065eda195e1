/* sink.identifiers can give the topics a.b and a-b one table. Under topics_regex, or behind a
 * router, only a running program sees that. Threads may share this. */
#pragma once

#include "runtime/abi/program.h"
#include "runtime/base/settings.h"

struct ks_spellings;

struct ks_spellings *ks_spellings_open(void);
void ks_spellings_close(struct ks_spellings *spellings);

/* Notes a topic that topics_regex matches, whichever copy of the program reads it. */
void ks_spellings_add_topic(struct ks_spellings *spellings, const char *topic);

/* Before rows of `topic` go to the table: fails in `settings` if another topic has that table only
 * because its name is respelled. */
void ks_spellings_check(struct ks_spellings *spellings, struct ks_settings *settings,
                        const struct ks_table *table, const char *topic);
