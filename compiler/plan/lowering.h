/* What the files of plan_lower share. */
#pragma once

#include <string.h>

#include "compiler/expr/record.h"
#include "compiler/plan/target.h"
#include "compiler/sql/items.h"
#include "compiler/transforms/transform.h"

struct extract {
    const char *name;
    const struct sql *sql;
    struct span span;
};

struct route {
    const struct spec_route *spec;
    const char *label;
    const struct sql *when; /* as far as it is about the record */
    struct sqls item_tests; /* the rest of it */
    struct sqls for_each;   /* one for each level */
    KS_LIST(struct extract) extracts;
    const struct sql *delete_when, *route_by;
    bool taken, writes; /* for any schema so far */
};

struct routes {
    struct route *items;
    size_t count, capacity;
};

/* The furthest that any record has got with a transform. */
enum reach {
    REACH_NONE,
    REACH_WHEN_FAILS,
    REACH_RUNS,
    REACH_FILTERS_ALL,
    REACH_PASSES_FILTER,
};

/* The way from one schema's record to its steps. */
struct lowering {
    struct compilation *c;
    struct plan *plan;
    struct routes routes;
    struct ks_strings record_names; /* all that have come to the routes */
    struct transforms transforms;
    bool *had_effect;  /* for each transform, on any schema so far */
    enum reach *reach; /* the same */
    struct hiding *hiding;
    struct ks_map spellings; /* of each table that is named after a topic, before `identifiers` */

    struct stream *stream;
    const struct expr *key;
    struct deletion *deletion;     /* what its change events have shown of deletes, or NULL */
    bool has_documents;            /* they are MongoDB's */
    bool is_keyless;               /* they are of a table without a key */
    const struct version *version; /* NULL for the tombstone function */
    const struct route *route;
    const struct expr *decoded; /* the value before the route's `extract`, if it has one */
    int forks;
    struct ks_map depths; /* of the nodes that transforms have made */
};

/* arrival.c: takes a record as it comes, and as `debezium` unwraps it, to the routes. */
const struct step *lower_value(struct lowering *l, const struct expr *value);
const struct step *lower_tombstone(struct lowering *l);

/* route.c and route_check.c */
struct routes routes_read(struct compilation *c, const struct spec *spec);
const struct step *lower_routes(struct lowering *l, struct record record);
void routes_check(struct lowering *l);

/* Does the route take the record, if that gets so far? */
const struct expr *route_holds(struct lowering *l, const struct route *route,
                               const struct record *record);

/* What one route does with a record. */
struct taking {
    const struct step *clear; /* deletes what `rows` replaces; NULL for nothing */
    const struct step *rows;
};
struct taking route_take(struct lowering *l, struct route *route, struct record record);

/* The steps of the current route's row for the record, or for its item: `extract`, and on. */
const struct step *lower_extract(struct lowering *l, struct record record);

/* Do routes that delete by different columns choose by an unreliable field of the removal? */
bool routes_need_old_row(struct lowering *l, const struct record *removal);

/* Is the record's topic this one? One with variables is spelled as in source.topics. */
const struct expr *lower_topic_is(struct lowering *l, const struct text *wanted,
                                  const struct expr *topic);

/* chain.c: applies the transforms. */
const struct step *lower_transforms(struct lowering *l, struct record record);

/* idle.c: reports the transforms that do nothing, once every stream is lowered. */
void idle_check(struct lowering *l);

/* key.c: gives each of the stream's key versions its slots, and returns the key as they hold it. */
const struct expr *lower_key(struct lowering *l);

/* What a key that is untyped JSON has for one name: the member, or if the name is the
 * `only` one, also a key that is no object. */
const struct expr *key_json_part(struct compilation *c, const struct expr *key, const char *name,
                                 bool only);

/* row.c: the write that a transformed record ends in. */
const struct step *lower_row(struct lowering *l, const struct record *record);

/* The step for a record that is not written: a tombstone that is skipped or refused, or one that
 * has met an error. NULL for any other. */
const struct step *lower_unwritten(struct lowering *l, const struct record *record);

/* Is it a removal that the route carries out? */
bool lower_removes(const struct route *route, const struct record *record);

/* A write without cells, to the route's table. */
struct write *write_new(struct lowering *l, enum ks_op op, const struct expr *topic);

/* table.c: each makes what it does not find. */
struct table *table_for(struct lowering *l, const struct expr *topic);
void report_column_clash(struct lowering *l, const char *first, const char *second); /* fields */
struct column *table_column(struct lowering *l, struct table *table, const char *field);

/* A field's column name: after `identifiers`, and cut as the database would. */
const char *column_name(struct compilation *c, const struct plan *plan, const char *field);

/* step.c */
const struct step *step_if(struct compilation *c, struct span span, const struct expr *condition,
                           const struct step *then, const struct step *otherwise);
const struct step *step_write(struct compilation *c, struct write *write);
const struct step *step_all(struct compilation *c, struct steps steps);
const struct step *step_each(struct compilation *c, const struct loop *loop,
                             const struct step *body);
const struct step *step_skip(struct compilation *c, enum ks_skip why);
const struct step *step_note(struct compilation *c);
const struct step *step_refuse(struct compilation *c, const char *field, const char *cause);
