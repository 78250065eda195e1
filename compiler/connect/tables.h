/* Which table a topic's records went to, said with a schema, a table and routers. */
#pragma once

#include "compiler/connect/importer.h"

/* Follows a RegexRouter in im->topics. */
void tables_rename_topics(struct importer *im, const char *regex, const char *replacement);

/* Confluent's rule: the topic goes into the format, and then dots part schema from table. */
void tables_split_at_dots(struct importer *im, const char *option);

/* Debezium's: the topic's dots become underscores, and only the format's part schema from table. */
void tables_join_at_dots(struct importer *im, const char *option);
