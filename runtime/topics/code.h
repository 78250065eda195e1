/* Finds a topic's code for a schema, and gets new code when there is none or it misfits a table. */
#pragma once

#include "runtime/topics/cache.h"

/* NULL if the code has no such version. A NULL schema stands for a part's only one. */
const struct ks_key_version *ks_code_key(struct ks_code *code, const struct ks_schema *schema);
const struct ks_value_version *ks_code_value(struct ks_code *code, const struct ks_schema *schema);

/* Has it been compiled for that version? ks_code_value also says no while the code may lag. */
bool ks_code_has_value(const struct ks_code *code, const struct ks_schema *schema);

/* Why the schema cannot be compiled, if that has been found and makes its records bad. The topic's
 * tables are then checked again before the batch is written. */
const char *ks_code_incompatible(struct ks_topic_entry *topic, const struct ks_schema *schema,
                                 bool is_key);

/* The rest may replace the code, so no batch may point at a target. */

/* Brings the code and the existing tables whose names are known into line. */
enum ks_status ks_code_survey(struct ks_topic_entry *topic, struct ks_sink *sink,
                              struct ks_error *error);

/* The same for the table of a row, whose ${topic} is `routed`. It is created if it is `needed`, and
 * may otherwise be absent. */
enum ks_status ks_code_fit(struct ks_topic_entry *topic, struct ks_sink *sink,
                           const struct ks_table *plan, const char *routed, bool needed,
                           bool *absent, struct ks_error *error);

/* Under topics_regex, takes the program's code for another topic, if that suits a topic with these
 * schemas and registered versions of its value. */
bool ks_code_borrow(struct ks_topic_entry *topic, const struct ks_schema *key,
                    const struct ks_schema *value, const struct ks_schemas *registered);

/* Adds a value schema that no record has brought yet, if it fits. */
enum ks_status ks_code_anticipate(struct ks_topic_entry *topic, struct ks_sink *sink,
                                  const struct ks_schema *value, struct ks_error *error);

/* Gets code for a version that it lacks. `key` goes with the value that starts a new stream,
 * which is NULL if that starts with a tombstone. */
enum ks_status ks_code_add_version(struct ks_topic_entry *topic, struct ks_sink *sink,
                                   const struct ks_schema *key, const struct ks_schema *value,
                                   bool is_key, struct ks_error *error);
