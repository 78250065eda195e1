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

struct importer {
    struct compilation *c;
    struct ks_arena *arena;
    struct config config, worker;
    struct draft *root, *untranslated, *source, *routes, *transforms, *sink, *errors, *runtime;

    KS_LIST(struct variable) variables; /* those that have no default */
    struct ks_strings needless;         /* options that kspec does without */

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
    bool unwraps;             /* the spec starts with `debezium` */
    bool skips_tombstones;    /* although it marks deleted rows */
    bool parses_times;        /* some transform makes a timestamp of text without a zone */
    bool needs_schema;        /* the sink makes a column of each field */
    bool skips_bad_data;      /* by an option of the connector's own */
};

/* Takes those of the options that are there, and lists them as having no use in kspec. The names
 * end with NULL; one that ends with a dot stands for all under it. */
void import_needless(struct importer *im, struct config config, const char *const *names);

/* Notes that the key is read at this point in the transforms, or after them all. */
void import_reads_key(struct importer *im);

const char *import_fold(struct importer *im, const char *name, enum letter_case letters);

/* source.c, converters.c, consumer.c, login.c */
void import_topics(struct importer *im, const char *name);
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

/* debezium.c: ExtractNewRecordState, and the unwrapping that Debezium's sink does itself. */
void import_unwrap(struct importer *im, struct config options);
void import_change_events(struct importer *im);

/* The sinks: jdbc.c, event_store.c, tile38.c */
void import_confluent_sink(struct importer *im);
void import_debezium_sink(struct importer *im);
void import_event_store_sink(struct importer *im);
void import_tile38_sink(struct importer *im);
