/* Which table a topic's records went to, said with a schema, a table and routers. */
#pragma once

#include "compiler/connect/importer.h"

/* Follows a RegexRouter in im->topics. */
void tables_rename_topics(struct importer *im, const char *regex, const char *replacement);

/* Confluent's rule: the topic goes into the format, and then dots part schema from table. */
void tables_split_at_dots(struct importer *im, const char *option);

/* Debezium's: the topic's dots become underscores, and only the format's part schema from table. */
void tables_join_at_dots(struct importer *im, const char *option);

/* Aiven's table.name.normalize: whatever is not a letter or digit becomes an underscore. */
void tables_normalise(struct importer *im, const char *option);

/* A route from each topic to its [schema.]table, as that option has them. */
void tables_route(struct importer *im, const char *option, struct ks_strings topics,
                  struct ks_strings tables);
