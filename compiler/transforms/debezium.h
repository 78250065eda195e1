/* The `debezium` transform. One change event can be a row, a delete or a truncate, so it rewrites
 * no record itself. This takes an event apart, and compiler/plan/changes.c says what follows. */
#pragma once

#include "compiler/transforms/transform.h"

enum deletes {
    DELETES_DELETE,
    DELETES_REWRITE,
    DELETES_DROP
};

enum truncates {
    TRUNCATES_ERROR,
    TRUNCATES_SKIP,
    TRUNCATES_TRUNCATE
};

enum identity {
    IDENTITY_ANY,
    IDENTITY_FULL
};

enum decimals {
    DECIMALS_PRECISE,
    DECIMALS_STRING,
    DECIMALS_DOUBLE
};

enum torn_transactions {
    TORN_STOP,
    TORN_ACCEPT
};

struct debezium {
    struct number documents, decimal_handling_mode;
    struct number deletes, truncates, replica_identity, torn_transactions;
    struct texts add_fields, primary_key, dropped;
    struct pairs renamed;
    struct text placeholder, transactions;
    struct ks_value placeholder_bytes;
};

/* The values of one schema version: whole events, or rows that the source has flattened. */
struct event {
    struct compilation *c;
    const struct debezium *options;
    struct span span;
    struct record record; /* as it came */

    bool is_flat;
    bool is_document;                  /* MongoDB's, whose deletes have only the record's key */
    const struct expr *op;             /* NULL if flattened rows do not say */
    const struct expr *before, *after; /* either may be NULL; a flattened row is its own `after` */

    bool is_whole;      /* the old row has all its values, not just the primary key */
    bool omits_as_null; /* an update may have NULL for a large value that it left unchanged */
};

/* With no `op` and no row yet. */
struct event event_of(struct compilation *c, const struct transform *transform,
                      const struct record *record);

/* Each returns whether the record's value can be one. */
bool event_of_envelope(struct event *event, struct compilation *c,
                       const struct transform *transform, const struct record *record);
bool event_of_flat_row(struct event *event, struct compilation *c,
                       const struct transform *transform, const struct record *record);

/* Has it `op`, `before` and `after`? */
bool debezium_is_envelope(const struct type *type);

/* Conditions. */
const struct expr *event_op_is(const struct event *event, const char *letters);
const struct expr *event_is_delete(const struct event *event);
const struct expr *event_may_be_update(const struct event *event);
const struct expr *event_changes_key(const struct event *event);
const struct expr *event_has_before(const struct event *event);

/* `before` or `after` as a row, with the added fields. */
struct record event_row(const struct event *event, const struct expr *image, bool is_deleted);

/* The same as the delete of that row, or under `deletes: rewrite` as its mark. */
struct record event_removal(const struct event *event, const struct expr *image);

/* It has no row, but routes and filters read the added fields, under their usual names. */
struct record event_truncate(const struct event *event);

/* Is a field of the row part of the source table's primary key? */
enum key_role {
    ROLE_KEY,
    ROLE_UNKNOWN,
    ROLE_OTHER,
};
enum key_role event_role_of(const struct event *event, const struct slot *field);

/* The field of `before` or `after` that holds the slot. NULL for one of the envelope, which in a
 * flattened row is one whose name starts with two underscores. */
const struct slot *event_field_of(const struct event *event, const struct slot *slot);

/* Does this field of the envelope say which table the row is of? Its other fields differ from one
 * event of a row to the next. */
bool debezium_names_table(const char *name);

/* A text that nothing folds, so that conditions on it count as tests of the event. */
const struct expr *debezium_flag(struct compilation *c, const char *name, const char *text);

/* debezium_schemaless.c. For JSON whose `fields` are the row's columns, gives the value members
 * `before` and `after` that have those fields. Returns the condition that a value is an event, and
 * sets *flat to the row that it is otherwise. NULL for any other value. */
const struct expr *debezium_expect_envelope(struct compilation *c, const struct debezium *options,
                                            const struct expr *value, const struct expr **flat);

/* Has the decimals within a type that `fields` gave read as Debezium writes them. */
void debezium_expect_decimals(struct compilation *c, const struct debezium *options,
                              const struct type *type);

/* debezium_placeholder.c. True when the field holds the placeholder as Debezium spells it for that
 * type; NULL for a type that is never stored out of line. */
const struct expr *debezium_is_unavailable(struct compilation *c, struct slot *field,
                                           struct ks_value placeholder);

/* Can the field be stored out of line, while Debezium has no placeholder for its type? */
bool debezium_lacks_placeholder(struct compilation *c, struct slot *field);
