/* What generated code exports, all of it constant, and what it asks of the loop that runs it.
 * Every list ends with a null pointer, or with an entry whose first member is one. */
#pragma once

#include "runtime/abi/record.h"

#define KS_ABI_VERSION 1

/* A schema as its source spells it. Ids differ between registries, so there is none here. */
struct ks_schema {
    const char *format;      /* as in a spec: "avro" */
    const char *text;        /* empty for a format without schemas */
    const char *fingerprint; /* of its meaning, references and message included */
    const char *name;        /* of a reference: what the referring schema calls it */
    const char *message;     /* Protobuf's message indexes, as "0" or "1.2" */
    int version;             /* within its subject; 0 when unknown */
    const struct ks_schema *const *references;
    const char *const *rules; /* the names of those that change what a reader gets; or null */
};

enum ks_column_flag {
    KS_COLUMN_KEY = 1,         /* part of the primary key of a table that kspec creates */
    KS_COLUMN_ALWAYS = 2,      /* every insert names it */
    KS_COLUMN_NOT_NULL = 4,    /* every insert names it, and never with NULL */
    KS_COLUMN_PARTITION = 8,   /* it holds the record's partition */
    KS_COLUMN_RECORD_KEY = 16, /* it holds the record's whole key, or a part of it */
    KS_COLUMN_SCALARS = 32,    /* its JSON may be a scalar; set by the targets that mind */
    KS_COLUMN_NO_HISTORY =
        64, /* if it is new, the source's older rows have values that no record shows */
    KS_COLUMN_ADDED =
        128, /* the version before shows that the source added it, and did not rename another */
    KS_COLUMN_NULL_KEY = 256, /* the table's unique keys take two NULLs in it for equal */
    KS_COLUMN_CLOCK = 512,    /* some record's value for it depends on now() */
};

struct ks_column {
    const char *name;
    const char *type; /* as the target's catalogue prints it */
    int wire;         /* how its values are encoded, in the dialect's own numbering */
    int flags;
    const char *base_type; /* what a domain stood for when the code was compiled; else null */
    const char *parts;     /* likewise for a composite or range type */

    /* For `evolve`. Each may be null. */
    const char *fill;        /* what existing rows get if it is added: true, 1.5, ISO 8601, text */
    const char *former_name; /* a column of this name is renamed to it */
    const char *former_type; /* a column of this type is widened to `type` */
    const char *new_label;   /* which its enum needs, */
    const char *next_label;  /* ahead of this one */
};

/* Each list holds indexes into the table's columns, and ends with -1. */
struct ks_indexing {
    const short *distribute, *cluster, *zonemap;
    int partitions;
};

/* Names may hold variables and ${topic}; the loop works them out once for each topic. */
struct ks_table {
    const char *name;
    const char *schema; /* null for the connection's own */
    const struct ks_column *columns;
    int column_count;
    const struct ks_indexing *indexing; /* or null */
    int inserts;                        /* 0 when rows are only ever updated or deleted */
    int deletes;                        /* some record may remove rows */
    int is_replica;                     /* Debezium's events fill it */
    int follows_clock;                  /* now() has a say in which rows it gets */
    int fixed_topic; /* ${topic} is the record's own, so the name is known before any record */

    /* The name as the spec has it, if that has no quotes and could start with a schema's. */
    const char *unquoted;
};

enum ks_op {
    KS_INSERT,
    KS_INSERT_IGNORE,
    KS_UPSERT,
    KS_UPDATE,
    KS_DELETE,
    KS_TRUNCATE,
};

enum ks_partial {
    KS_PARTIAL = 1, /* a KS_UNCHANGED cell keeps its stored value, or in a new row its default */
    KS_NARROWED,    /* the write has only the other cells of such a row */
};

/* One kind of row. Its values are the keys, then the other columns for all but a plain insert,
 * whose columns are in the table's order and whose key_count is 0. */
struct ks_write {
    enum ks_op op;
    const struct ks_table *table;
    const short *columns; /* indexes into the table's */
    int column_count;
    int key_count;
    int newer_by; /* an index into `columns`, or -1. A delete has it after its keys */

    /* The row may have been filtered out so far, or be in another table. An update that misses it
     * is then not counted, and an upsert with a KS_GUARDED value is bad unless it is stored. */
    int may_miss;

    enum ks_partial partial; /* 0 but for `sink.partial` */

    /* A delete from a table without a key. All its cells are keys, NULL matches NULL, and it
     * removes one row, however many are equal. Its record is bad if there is none. */
    int one_of_equals;

    /* A delete of all the rows that one parent's items have made. The record's later rows for this
     * table take their place. */
    int clears;

    /* A truncate within a source's transaction. It deletes, so that readers keep their view. */
    int by_delete;
};

struct ks_key_version {
    const struct ks_schema *schema;
    int (*read)(struct ks_record *rec, struct ks_value *slots);
};

/* A member of JSON records that the spec reads, and that no schema vouches for. */
struct ks_path {
    const char *path; /* for messages */
    const char *name;
    int parent;   /* the index of an earlier one, or -1 at the top */
    int declared; /* in `fields` */
};

/* With `explain`, `run` writes its row while it reads, and so may stop at a consequence of what is
 * wrong with a record. What it did is then undone, and `explain`, which reads first, decides. */
struct ks_value_version {
    const struct ks_schema *schema;
    int (*run)(struct ks_record *rec);
    int (*explain)(struct ks_record *rec); /* or null */
    const struct ks_path *paths;           /* or null */
};

enum ks_routing_op {
    KS_ROUTING_TOPIC = 1, /* the record's own */
    KS_ROUTING_TEXT,      /* `text`, which is * for what varies from record to record */
    KS_ROUTING_JOIN,      /* `first`, then `second` */
    KS_ROUTING_EITHER,    /* `first` or `second` */
    KS_ROUTING_REROUTE,   /* `first`, with `replacement` if it matches the pattern `text` */
};

/* One step of what the routers make of a topic's name. The last is the result. */
struct ks_routing {
    enum ks_routing_op op;
    int first, second; /* indexes of earlier steps */
    const char *text, *replacement;
};

/* Where records can go: a table or topic, named as in struct ks_table; a key; or a handler. */
struct ks_output {
    const char *name, *schema;
    const struct ks_routing *routing; /* or null */
};

/* The code for one topic. Versions are oldest first.
 *
 * A *view* is a stream without tables, which shows records to a person. Its key versions put the
 * key's JSON in slot 0, and its value versions replace rec->value by its JSON. */
struct ks_stream {
    int topic;         /* its index in source.topics, or -1 under topics_regex */
    const char *match; /* under topics_regex, the topic that it was compiled for; or null */
    const struct ks_key_version *keys;
    const struct ks_value_version *values;
    int (*tombstone)(struct ks_record *rec);
    const struct ks_table *const *tables;
    const struct ks_write *const *writes; /* to those tables */
    const struct ks_output *outputs;
    const char *const *quotable; /* the fields that even a discreet record may quote; or null */
    const char *const *secrets;  /* of a view: the hidden places, as "$value.home.street" */
};

/* An option that the runtime reads, with its variables unresolved: {"sink.url", "${DB}"}.
 * A list repeats its path. */
struct ks_setting {
    const char *path;
    const char *text;
};

struct ks_file {
    const char *path;
    const char *text;
};

/* The one symbol that generated code exports, under the name `kspec_program`. */
struct ks_program {
    int abi_version;
    int size;
    const char *name;
    const struct ks_setting *settings;
    const struct ks_stream *const *streams;
    const struct ks_file *files;        /* the spec and its zones, for schemas that come later */
    const struct ks_setting *variables; /* of expressions, each under its place; or null */
};

/* Decodes the key into `count` slots. A null key makes all of them null. */
KS_API int ks_read_key(struct ks_record *rec, struct ks_value *slots, int count);

/* The record's last header of that name, as bytes; KS_ABSENT without one. */
KS_API int ks_read_header(struct ks_record *rec, struct ks_value *out, const struct ks_value *name);

/* Starts a row, which runs to the next one or to the function's return. `topic` is the record's
 * after any router. Returns 0 when the table has to be looked at first: the function then
 * returns too, and is run again, or replaced by one compiled for that table. */
KS_API int ks_row(struct ks_record *rec, const struct ks_write *write,
                  const struct ks_value *topic);

/* Each gives the text as it is, if that column of the row under way can hold it. If not, it returns
 * as ks_row does, and the column is widened: to the type `wider`, or by a label, which `order`
 * places among the others, if it is in that list of labels and commas. */
KS_API int ks_need_length(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                          int column, int length, const struct ks_value *wider);
KS_API int ks_need_label(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                         int column, const struct ks_value *order);

/* Sets rec->loops[depth] to its first item, and ends any loop within it. */
KS_API void ks_begin_loop(struct ks_record *rec, int depth, const char *path);

/* Gives whether the record has shown this key to that route before. */
KS_API int ks_is_repeated(struct ks_record *rec, struct ks_value *out, const struct ks_value *key,
                          int route);

enum ks_skip {
    KS_SKIP_FILTERED,
    KS_SKIP_TOMBSTONE,
};

/* Counts a record that makes no row, and returns 1. */
KS_API int ks_skip(struct ks_record *rec, enum ks_skip why);

/* Notes that the record's key does not name what it writes, so that the topic's tombstones cannot
 * be trusted; and gives whether that has been noted. */
KS_API void ks_note_keys_differ(struct ks_record *rec);
KS_API int ks_keys_differ(struct ks_record *rec, struct ks_value *out);

/* Gives whether the record's topic is compacted. Returns 0 if that cannot be found out. */
KS_API int ks_topic_is_compacted(struct ks_record *rec, struct ks_value *out);
