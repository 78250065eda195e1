/* A spec, read and checked as far as it can be without schemas. Variables are unresolved. */
#pragma once

#include "compiler/spec/option.h"
#include "runtime/abi/program.h"

enum strategy {
    STRATEGY_TOPIC,
    STRATEGY_RECORD,
    STRATEGY_TOPIC_RECORD,
    STRATEGY_BARE_TOPIC
};

enum nanos {
    NANOS_ERROR,
    NANOS_TRUNCATE,
    NANOS_KEEP
};

enum framing {
    FRAMING_CONFLUENT,
    FRAMING_APICURIO,
    FRAMING_GLUE,
    FRAMING_NONE
};

/* source.key or source.value */
struct spec_part {
    struct text format; /* in lower case, and known to format_find */
    struct number strategy;
    struct texts subjects;
    struct number min_version;
    struct text schema;
    struct texts ids, ignore_rules;
    struct pairs fields;
    struct text message;
    struct number nanos;
    struct number framing;
    struct number window; /* an enum ks_window_kind */
    struct text delimiter;
    struct texts unquote;
};

struct spec_aws {
    struct text region, profile, role_arn, session_name, external_id;
};

struct spec_oauth {
    struct text url, client_id, client_secret, scope, ca;
};

struct spec_registry {
    struct text url, user, password, token, ca, cert, key;
    struct spec_oauth oauth;
    struct text cluster, pool;
    struct text group;
    struct number id_type;
};

struct spec_glue {
    struct text registry, url;
    struct spec_aws aws;
};

struct spec_source {
    struct text brokers;
    struct texts topics;
    struct text topics_regex;
    struct text group;
    struct number start;
    struct number compacted;
    struct pairs properties;
    struct spec_aws aws;
    struct spec_registry registry;
    struct spec_glue glue;
    struct spec_part key, value;
};

enum keys_from {
    KEYS_FROM_VALUE,
    KEYS_FROM_KEY,
    KEYS_FROM_KAFKA,
    KEYS_FROM_ALL
};
enum tombstones {
    TOMBSTONES_SKIP,
    TOMBSTONES_DELETE,
    TOMBSTONES_ERROR
};

enum {
    EVOLVE_WIDEN = 2 /* after false and true */
};

enum delivery {
    DELIVERY_EXACTLY_ONCE,
    DELIVERY_AT_LEAST_ONCE,
};

enum login {
    LOGIN_PASSWORD,
    LOGIN_AWS_IAM,
};

enum encoding {
    ENCODING_AVRO,
    ENCODING_JSON,
    ENCODING_STRING,
    ENCODING_BYTES,
};

struct spec_indexing {
    struct texts distribute, cluster, zonemap;
    struct number partitions;
};

struct spec_tls {
    struct text ca, cert, key;
};

struct spec_route_by {
    const struct node *name; /* NULL without `route_by` */
    struct texts one_of;
    struct text pattern;
};

enum mark {
    MARK_BOOLEAN,
    MARK_TIMESTAMP
};

struct spec_soft_delete {
    struct text column; /* NULL without `soft_delete` */
    struct number type;
};

struct spec_sink {
    struct text dialect; /* in lower case */
    struct text url, user, password;
    struct number login;
    struct spec_aws aws;
    struct text table, schema;
    struct number identifiers;
    struct number mode; /* an enum ks_op */
    struct text newer_by;
    struct texts keys;
    struct number keys_from;
    struct number tombstones;
    struct texts delete_keys;
    const struct node *delete_when;
    struct spec_soft_delete soft_delete;
    struct number partial;
    struct spec_route_by route_by;
    struct number create, evolve;
    struct pairs columns;
    struct text payload; /* the column's name, or NULL */
    struct number payload_namespaces;
    struct number coordinates;
    struct number allow_missing;
    struct number empty_as_null, strip_nul;
    struct spec_indexing indexing;
    struct number delivery;
    struct text time_zone;

    struct text handler;

    const struct node *commands;
    struct spec_tls tls;
    struct number connect_timeout, flush_timeout, keep_alive, no_delay;

    struct text topic, brokers, record;
    struct pairs properties;
    struct spec_registry registry;
    struct number key, value; /* each an enum encoding */
    struct number registers;
};

/* What it leaves unsaid is the sink's, with ${route} filled in. */
struct spec_route {
    const struct node *node;
    struct text name;
    struct texts topic, record;
    const struct node *when, *for_each, *extract;
    struct number drop, continues;

    struct text table, schema;
    struct number mode;
    struct texts keys, delete_keys;
    const struct node *delete_when;
    struct spec_route_by route_by;
    struct number own_tombstones;
    enum tombstones tombstones; /* those, or the sink's, or the default for its mode */
    bool replaces_children;     /* its items take the place of the rows with their delete_keys */
};

enum action {
    ACTION_STOP,
    ACTION_SKIP,
    ACTION_DEAD_LETTER
};

enum keep {
    KEEP_BYTES,
    KEEP_COORDINATES
};

struct spec_errors {
    struct number action;
    struct text table, topic;
    struct number keep;
    struct number max_consecutive;
    struct number incompatible_schema;
};

struct spec_batch {
    struct number records, bytes, linger;
};

struct spec_runtime {
    struct number workers, memory, connections;
    struct spec_batch batch;
    struct text metrics;
};

struct spec {
    const struct source *file;
    const struct node *root;

    struct number version;
    struct texts extends, replaces;
    struct text name;
    struct spec_source source;
    const struct node *routes;
    KS_LIST(struct spec_route) route_list; /* without `routes`, one that takes all */
    const struct node *transforms;         /* for compiler/transforms */
    struct spec_sink sink;
    struct spec_errors errors;
    struct spec_runtime runtime;
    const struct node *tests;
    struct texts untranslated;

    const struct target *target;       /* the one that sink.dialect names */
    const struct ks_setting *settings; /* see runtime/base/settings.h */
};

extern const struct option route_options[], spec_options[];

/* Fills in route_list. */
void spec_read_routes(struct compilation *c, struct spec *spec);

/* Is its first transform `debezium`? */
bool spec_has_changes(const struct spec *spec);

/* The place of an option, as "sink.mode"; of its nearest section when it was left out. */
struct span spec_span(const struct spec *spec, const char *path);

/* The place of a route's option: its own, or the sink's that it inherits. */
struct span spec_route_span(const struct spec *spec, const struct spec_route *route,
                            const char *option);

/* Reports an error at the option that `path` names. */
void spec_refuse(struct compilation *c, const struct spec *spec, const char *path,
                 enum diag_code code, const char *message, const char *help);

/* Can a topic have this name? The second reports one that none can. */
bool spec_is_topic(const char *name);
void spec_check_topic(struct compilation *c, struct text topic);

/* Reports each password or token that is written out, which a binary would then hold. */
void spec_refuse_secrets(struct compilation *c, const struct spec *spec);

/* Do its keys or its values have that framing? */
bool spec_has_framing(const struct spec *spec, enum framing framing);

/* Does the source name the registry that its framing calls for? */
bool spec_names_registry(const struct spec *spec);
