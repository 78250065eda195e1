/* What the parts of the importer share. Comments in the spec start with "Assumed:" where the config
 * does not say, and with "Differs:" where kspec will not do what Connect did. */
#pragma once

#include "compiler/connect/config.h"
#include "compiler/connect/draft.h"

enum letter_case {
    CASE_KEEP,
    CASE_LOWER,
    CASE_UPPER,
};

struct variable {
    const char *name;
    const char *meaning;
};

/* Those of all the specs of one import. */
struct variable_names {
    struct ks_map by_identity, by_name;
};

struct importer {
    struct compilation *c;
    struct ks_arena *arena;
    struct config config, worker;
    struct draft *root, *untranslated, *source, *routes, *transforms, *sink, *errors, *runtime;

    struct variable_names *variable_names;
    const char *scope;                    /* see variables_scope */
    KS_LIST(struct variable *) variables; /* those that have no default */
    struct ks_strings needless;           /* options that kspec does without */
    struct ks_strings ignored;            /* those that nothing in Connect read */
    const char *id;                       /* what a managed connector goes by, for its name */

    struct ks_strings subscribed; /* the topics, when they are listed */

    /* The topics as the routers so far have renamed them. Empty when only a record can tell. */
    struct ks_strings topics;

    /* The fields of the value that the sink reads, when it names them one by one. */
    struct ks_strings paths;

    const char *value_format; /* avro or json, when the connector brings its own converter */
    bool always_deletes;      /* the sink has no delete.enabled */
    bool reads_key;           /* the record's own is needed */
    bool replaces_key;        /* some transform so far does */
    bool edits_value;         /* some transform so far does */
    bool renames_fields;      /* likewise; or it adds or drops some */
    bool routes_topics;       /* likewise */
    bool adds_headers;        /* by unwrapping, which kspec's does not */
    bool has_documents;       /* the change events are MongoDB's */
    bool unwraps;             /* the spec starts with `debezium` */
    bool skips_tombstones;    /* although it marks deleted rows */
    bool parses_times;        /* some transform makes a timestamp of text without a zone */
    bool needs_schema;        /* the sink makes a column of each field */
    bool skips_bad_data;      /* by an option of the connector's own */
};

/* Fills in the draft. Returns false when the connector is of no known class. */
bool import_connector(struct importer *im);

bool import_is_source(struct config config);

/* Takes those of the options that are there, and lists them as having no use in kspec. The names
 * end with NULL; one that ends with a dot stands for all under it. */
void import_needless(struct importer *im, struct config config, const char *const *names);

/* Takes all that are left, but for those names, and lists them as ignored by Connect. */
void import_ignored(struct importer *im, struct config config, const char *const *except);

/* Notes that the key is read at this point in the transforms, or after them all. */
void import_reads_key(struct importer *im);

const char *import_fold(struct importer *im, const char *name, enum letter_case letters);

/* source.c, converters.c, consumer.c, login.c */
void import_topics(struct importer *im);
void import_converters(struct importer *im);
void import_consumer(struct importer *im);
void import_login(struct importer *im);
void import_errors(struct importer *im);

/* Where an option of the consumer counts: among the connector's overrides, or else the worker's. */
struct config import_consumer_config(struct importer *im, const char *name);

/* Sets one of source.properties. */
void import_property(struct importer *im, const char *name, const char *value);

/* transforms.c. import_step appends a transform, and returns its options. */
void import_transforms(struct importer *im);
struct draft *import_step(struct importer *im, const char *name);

/* debezium.c: its two transforms that unwrap, and the unwrapping that its sink does itself. */
void import_unwrap(struct importer *im, struct config options);
void import_unwrap_documents(struct importer *im, struct config options);
void import_change_events(struct importer *im);

/* The sinks: jdbc.c, aiven.c, cloud.c, event_store.c, tile38.c */
void import_confluent_sink(struct importer *im);
void import_debezium_sink(struct importer *im);
void import_aiven_sink(struct importer *im);
void cloud_expand_postgres(struct importer *im);
void cloud_expand_mysql(struct importer *im);
void import_event_store_sink(struct importer *im);
void import_tile38_sink(struct importer *im);
