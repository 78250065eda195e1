/* The code that one worker runs for each topic: the program's own, until a schema or a table that
 * it was not compiled for has it compiled again. */
#pragma once

#include "runtime/registry/registry.h"
#include "runtime/source/topic_policy.h"
#include "runtime/topics/paths.h"
#include "runtime/topics/tables.h"

struct ks_code {
    struct ks_codes *owner;
    const char *topic;
    size_t topic_size;
    const struct ks_stream *stream; /* under topics_regex, NULL until a record shows which */
    struct ks_compiled *compiled;

    /* The versions that the last record used. */
    const struct ks_schema *key_schema, *value_schema;
    const struct ks_key_version *key;
    const struct ks_value_version *value;

    enum ks_cleanup cleanup; /* unknown until generated code asks */
    bool keys_differ;        /* see ks_note_keys_differ */
    bool may_lag;            /* behind the registry, which has yet to be asked for newer versions */
    struct ks_paths paths;
    bool surveyed;
    KS_LIST(struct ks_code_binding) bindings;
    struct ks_map incompatible[2]; /* why, by fingerprint: for values, then keys */
};

struct ks_code_binding {
    struct ks_binding binding;
    bool compiled; /* the code was compiled against just this table */
};

/* Zeroed but for the first four members, it is empty and ready. */
struct ks_codes {
    struct ks_tables *tables;
    bool has_one_key, has_one_value; /* the spec gives the schema, for all topics alike */
    bool may_lag;                    /* as each code starts out */
    struct ks_arena arena;
    struct ks_map by_topic;
    KS_LIST(struct ks_code *) all;
};

/* NULL if the pipeline does not read that topic. */
struct ks_code *ks_codes_find(struct ks_codes *codes, const char *topic);
void ks_codes_forget(struct ks_codes *codes);

/* NULL if the code has no such version. A NULL schema stands for a part's only one. */
const struct ks_key_version *ks_code_key(struct ks_code *code, const struct ks_schema *schema);
const struct ks_value_version *ks_code_value(struct ks_code *code, const struct ks_schema *schema);

/* Has it been compiled for that version? ks_code_value also says no while the code may lag. */
bool ks_code_has_value(const struct ks_code *code, const struct ks_schema *schema);

/* Why the schema cannot be compiled, if that has been found and makes its records bad. The
 * tables are then doubted. */
const char *ks_code_incompatible(const struct ks_code *code, const struct ks_schema *schema,
                                 bool is_key);

/* The rest may replace the code, so no batch may point at a target. */

/* Brings the code and the existing tables whose names are known into line. */
enum ks_status ks_code_survey(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                              struct ks_error *error);

/* The same for the table of a row. It is created if it is `needed`, and may otherwise be absent. */
enum ks_status ks_code_fit(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                           const struct ks_table *plan, const char *topic, bool needed,
                           bool *absent, struct ks_error *error);

/* Under topics_regex, takes the program's code for another topic, if that suits a topic with these
 * schemas and registered versions of its value. */
bool ks_code_adopt(struct ks_code *code, const struct ks_schema *key, const struct ks_schema *value,
                   const struct ks_schemas *registered);

/* Adds a value schema that no record has brought yet, if it fits. */
enum ks_status ks_code_anticipate(struct ks_code *code, struct ks_sink *sink,
                                  const struct ks_schema *value, struct ks_error *error);

/* Gets code for a version that it lacks. `key` goes with the value that starts a new stream,
 * which is NULL if that starts with a tombstone. */
enum ks_status ks_code_learn(struct ks_codes *codes, struct ks_code *code, struct ks_sink *sink,
                             const struct ks_schema *key, const struct ks_schema *value,
                             bool is_key, struct ks_error *error);
