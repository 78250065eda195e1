/* Every key of a spec: the one table behind parsing, settings and the manual. */
#include "compiler/spec/spec.h"

#define MIB (INT64_C(1) << 20)
#define MINUTE INT64_C(60000)

#define SERVER .group = TAKES_SERVER
#define SQL .group = TAKES_TABLES
#define SOCKET .group = TAKES_SOCKET
#define TOPICS .group = TAKES_TOPICS
#define ENCODINGS OPTION_CHOICES("avro", "json", "string", "bytes")

enum {
    SETTING = OPTION_RUNTIME,
    VARIABLE = OPTION_RUNTIME | OPTION_VARIABLES,
    CREDENTIAL = VARIABLE | OPTION_EMPTY,
};

static const struct option part_options[] = {
    {OPTION(spec_part, format, TEXT, "how it is encoded, such as avro or json"),
     .flags = SETTING | OPTION_REQUIRED | OPTION_SHORTHAND},
    {OPTION(spec_part, strategy, CHOICE, "how the registry's subjects are named"), .flags = SETTING,
     .fallback = "topic", OPTION_CHOICES("topic", "record", "topic_record")},
    {OPTION(spec_part, subjects, TEXTS, "the registry's subjects, named outright"),
     .flags = VARIABLE | OPTION_COMMAS},
    {OPTION(spec_part, min_version, NUMBER, "the oldest schema version that is checked"),
     .flags = SETTING | OPTION_BY_NAME, .fallback = "1", .min = 1, .max = INT32_MAX},
    {OPTION(spec_part, schema, TEXT, "a schema file, which is checked in place of the registry's"),
     .flags = SETTING},
    {OPTION(spec_part, ids, TEXTS, "the schema ids that the schema file stands for"),
     .flags = VARIABLE | OPTION_COMMAS},
    {OPTION(spec_part, ignore_rules, TEXTS, "the registry's rules that records may do without"),
     .flags = OPTION_COMMAS},
    {OPTION(spec_part, fields, PAIRS, "the types of schemaless JSON, as in {id: int64}")},
    {OPTION(spec_part, message, TEXT, "the Protobuf message, if it is not its file's first"),
     .flags = SETTING},
    {OPTION(spec_part, nanos, CHOICE, "what becomes of a Protobuf Timestamp's last three digits"),
     .fallback = "error", OPTION_CHOICES("error", "truncate", "keep")},
    {0},
};

static const struct option registry_options[] = {
    {OPTION(spec_registry, url, TEXT, "the schema registry's address"),
     .flags = VARIABLE | OPTION_REQUIRED | OPTION_SHORTHAND},
    {OPTION(spec_registry, user, TEXT, "the user for basic authentication"), .flags = CREDENTIAL},
    {OPTION(spec_registry, password, TEXT, "the password for basic authentication"),
     .flags = CREDENTIAL | OPTION_SECRET},
    {OPTION(spec_registry, token, TEXT, "a bearer token"), .flags = CREDENTIAL | OPTION_SECRET},
    {OPTION(spec_registry, ca, TEXT, "a file of trusted certificates"), .flags = CREDENTIAL},
    {OPTION(spec_registry, cert, TEXT, "the client certificate's file"), .flags = CREDENTIAL},
    {OPTION(spec_registry, key, TEXT, "the file of that certificate's key"), .flags = CREDENTIAL},
    {0},
};

static const struct option source_options[] = {
    {OPTION(spec_source, brokers, TEXT, "Kafka's bootstrap servers, as host:port,host:port"),
     .flags = VARIABLE | OPTION_REQUIRED | OPTION_JOINS},
    {OPTION(spec_source, topics, TEXTS, "the topics to read"), .flags = VARIABLE | OPTION_COMMAS},
    {OPTION(spec_source, topics_regex, TEXT, "a pattern for the whole names of the topics to read"),
     .flags = VARIABLE},
    {OPTION(spec_source, group, TEXT, "the consumer group; by default kspec-<name>"),
     .flags = VARIABLE},
    {OPTION(spec_source, start, CHOICE, "where a partition without an offset starts"),
     .flags = SETTING, .fallback = "earliest", OPTION_CHOICES("earliest", "latest")},
    {OPTION(spec_source, compacted, FLAG,
            "whether a record replaces the last of its key; by default the brokers are asked")},
    {OPTION(spec_source, properties, PAIRS, "librdkafka's properties, for TLS, SASL and tuning"),
     .flags = CREDENTIAL},
    {OPTION(spec_source, registry, SECTION, "the schema registry"), .options = registry_options},
    {OPTION(spec_source, key, SECTION, "the format of record keys"), .fallback = "bytes",
     .options = part_options},
    {OPTION(spec_source, value, SECTION, "the format of record values, such as avro or json"),
     .flags = OPTION_REQUIRED, .options = part_options},
    {0},
};

static const struct option indexing_options[] = {
    {OPTION(spec_indexing, distribute, TEXTS, "the columns whose hash chooses a row's partition"),
     .flags = OPTION_COMMAS},
    {OPTION(spec_indexing, partitions, NUMBER, "the number of hash partitions"), .fallback = "10",
     .min = 1, .max = 1024},
    {OPTION(spec_indexing, cluster, TEXTS, "the columns that queries compare for equality"),
     .flags = OPTION_COMMAS},
    {OPTION(spec_indexing, zonemap, TEXTS, "the columns that grow with time, for range queries"),
     .flags = OPTION_COMMAS},
    {0},
};

static const struct option tls_options[] = {
    {OPTION(spec_tls, ca, TEXT, "a file of trusted certificates"), .flags = CREDENTIAL},
    {OPTION(spec_tls, cert, TEXT, "the client certificate's file"), .flags = CREDENTIAL},
    {OPTION(spec_tls, key, TEXT, "the file of that certificate's key"), .flags = CREDENTIAL},
    {0},
};

static const struct option sink_options[] = {
    {OPTION(spec_sink, dialect, TEXT, "the kind of sink, such as postgres"),
     .flags = SETTING | OPTION_REQUIRED},
    {OPTION(spec_sink, url, TEXT, "the server: a libpq URI, an ODBC string, or tile38://host:port"),
     SERVER, .flags = VARIABLE | OPTION_REQUIRED},
    {OPTION(spec_sink, user, TEXT, "the user, in place of the URL's"), SQL, .flags = CREDENTIAL},
    {OPTION(spec_sink, password, TEXT, "the password, in place of the URL's"), SERVER,
     .flags = CREDENTIAL | OPTION_SECRET},
    {OPTION(spec_sink, table, TEXT, "the table's name, as one identifier"), SQL,
     .flags = VARIABLE | OPTION_PER_TOPIC, .fallback = "${topic}"},
    {OPTION(spec_sink, schema, TEXT, "the table's schema; by default the connection's"), SQL,
     .flags = VARIABLE | OPTION_PER_TOPIC},
    {OPTION(spec_sink, identifiers, CHOICE, "how names are respelled for the database"), SQL,
     .flags = SETTING, .fallback = "keep", OPTION_CHOICES("keep", "lower", "upper", "snake_case")},
    {OPTION(spec_sink, mode, CHOICE, "how rows are written"), SQL, .flags = SETTING,
     .fallback = "insert", OPTION_CHOICES("insert", "insert_ignore", "upsert", "update")},
    {OPTION(spec_sink, newer_by, TEXT, "a column; a row in which it is greater is never replaced"),
     SQL, .flags = SETTING},
    {OPTION(spec_sink, keys, TEXTS, "the key columns"), SQL, .flags = SETTING | OPTION_COMMAS},
    {OPTION(spec_sink, keys_from, CHOICE, "where the key columns come from"), SQL, .flags = SETTING,
     .fallback = "value", OPTION_CHOICES("value", "key", "kafka")},
    {OPTION(spec_sink, tombstones, CHOICE, "what a record without a value does"), .flags = SETTING,
     OPTION_CHOICES("skip", "delete", "error")},
    {OPTION(spec_sink, delete_keys, TEXTS, "the columns that a tombstone's key is matched against"),
     SQL, .flags = SETTING | OPTION_COMMAS},
    {OPTION(spec_sink, create, FLAG, "whether a missing table is created"), SQL, .flags = SETTING,
     .fallback = "false"},
    {OPTION(spec_sink, evolve, FLAG, "whether columns are added and NOT NULL is dropped"), SQL,
     .flags = SETTING, .fallback = "false", OPTION_CHOICES("widen")},
    {OPTION(spec_sink, columns, PAIRS, "SQL types in place of the default ones, as in {id: uuid}"),
     SQL},
    {OPTION(spec_sink, payload, TEXT, "a column for the whole value as JSON; true means event"),
     SQL},
    {OPTION(spec_sink, payload_namespaces, FLAG, "whether the payload names each union's branch"),
     SQL, .fallback = "false"},
    {OPTION(spec_sink, allow_missing, FLAG, "whether a route may leave out another's column"), SQL,
     .fallback = "false"},
    {OPTION(spec_sink, empty_as_null, FLAG, "whether empty text and bytes may become NULL"),
     .group = TAKES_EMPTY_AS_NULL, .fallback = "false"},
    {OPTION(spec_sink, indexing, SECTION, "how a new table is partitioned and indexed"), SQL,
     .options = indexing_options},
    {OPTION(spec_sink, coordinates, FLAG,
            "whether rows get topic, partition, offset and timestamp"),
     SQL, .flags = SETTING, .fallback = "false"},
    {OPTION(spec_sink, time_zone, TEXT, "the IANA zone of times that have none")},
    {OPTION(spec_sink, delivery, CHOICE, "whether offsets are stored with the rows"),
     .group = TAKES_DELIVERY, .flags = SETTING, .fallback = "exactly_once",
     OPTION_CHOICES("exactly_once", "at_least_once")},

    {OPTION(spec_sink, handler, TEXT, "the C file whose functions receive each record"),
     .group = TAKES_HANDLER, .flags = OPTION_REQUIRED},

    {OPTION(spec_sink, commands, NODE, "a SET template for each topic"), .group = TAKES_COMMANDS,
     .flags = OPTION_REQUIRED},
    {OPTION(spec_sink, tls, SECTION, "the certificates for a tile38s:// URL"), SOCKET,
     .options = tls_options},
    {OPTION(spec_sink, connect_timeout, DURATION, "how long connecting may take"), SOCKET,
     .flags = VARIABLE, .fallback = "10s", .min = 1, .max = 60 * MINUTE},
    {OPTION(spec_sink, flush_timeout, DURATION, "how long a reply may take"), SOCKET,
     .flags = VARIABLE, .fallback = "30s", .min = 1, .max = 60 * MINUTE},
    {OPTION(spec_sink, keep_alive, FLAG, "whether TCP probes an idle connection"), SOCKET,
     .flags = SETTING, .fallback = "true"},
    {OPTION(spec_sink, no_delay, FLAG, "whether TCP sends small writes at once"), SOCKET,
     .flags = SETTING, .fallback = "true"},

    {OPTION(spec_sink, topic, TEXT, "the topic to write"), TOPICS,
     .flags = VARIABLE | OPTION_PER_TOPIC, .fallback = "${topic}"},
    {OPTION(spec_sink, value, CHOICE, "how values are written"), TOPICS, .flags = OPTION_REQUIRED,
     ENCODINGS},
    {OPTION(spec_sink, key, CHOICE, "how keys are written; by default their bytes are kept"),
     TOPICS, ENCODINGS},
    {OPTION(spec_sink, record, TEXT, "the Avro value's full name; by default the input's"), TOPICS},
    {.name = "register",
     .kind = OPTION_FLAG,
     .offset = offsetof(struct spec_sink, registers),
     .help = "whether a derived schema is registered, or has to be there",
     TOPICS,
     .flags = SETTING,
     .fallback = "true"},
    {OPTION(spec_sink, brokers, TEXT, "the bootstrap servers; by default the source's"), TOPICS,
     .flags = VARIABLE | OPTION_JOINS},
    {OPTION(spec_sink, properties, PAIRS, "librdkafka's properties for the producer"), TOPICS,
     .flags = CREDENTIAL},
    {OPTION(spec_sink, registry, SECTION, "the schema registry; by default the source's"), TOPICS,
     .options = registry_options},
    {0},
};

const struct option route_options[] = {
    {OPTION(spec_route, name, TEXT, "the route's name, for messages and ${route}")},
    {OPTION(spec_route, topic, TEXTS, "the topics that it takes"), .flags = OPTION_VARIABLES},
    {OPTION(spec_route, record, TEXTS, "the records that it takes: a full name, or its end")},
    {OPTION(spec_route, when, NODE, "a condition that the record has to meet")},
    {OPTION(spec_route, extract, NODE, "the row's columns, as in {order_id: order.id}")},
    {OPTION(spec_route, drop, FLAG, "whether its records are discarded"), .fallback = "false"},
    {OPTION(spec_route, table, TEXT, "its table, in place of the sink's"), SQL,
     .flags = OPTION_VARIABLES | OPTION_PER_TOPIC},
    {OPTION(spec_route, mode, CHOICE, "how its rows are written, in place of the sink's"), SQL,
     OPTION_CHOICES("insert", "insert_ignore", "upsert", "update")},
    {OPTION(spec_route, keys, TEXTS, "its key columns, in place of the sink's"), SQL,
     .flags = OPTION_COMMAS},
    {OPTION(spec_route, delete_keys, TEXTS, "its delete_keys, in place of the sink's"), SQL,
     .flags = OPTION_COMMAS},
    {0},
};

static const struct option errors_options[] = {
    {OPTION(spec_errors, action, CHOICE, "what a bad record does"),
     .flags = SETTING | OPTION_SHORTHAND, .fallback = "stop",
     OPTION_CHOICES("stop", "skip", "dead_letter")},
    {OPTION(spec_errors, table, TEXT, "the table for dead letters"), .flags = VARIABLE},
    {OPTION(spec_errors, topic, TEXT, "the topic for dead letters"), .flags = VARIABLE},
    {OPTION(spec_errors, keep, CHOICE, "whether a dead letter holds the record, or only its place"),
     .flags = SETTING, .fallback = "bytes", OPTION_CHOICES("bytes", "coordinates")},
    {OPTION(spec_errors, max_consecutive, NUMBER, "how many bad records in a row stop the program"),
     .flags = SETTING, .fallback = "1000", .min = 1, .max = INT32_MAX},
    {OPTION(spec_errors, incompatible_schema, CHOICE, "what a schema that fails the checks does"),
     .flags = SETTING, .fallback = "stop", OPTION_CHOICES("stop", "bad_record")},
    {0},
};

static const struct option batch_options[] = {
    {OPTION(spec_batch, records, NUMBER, "the most records in a batch"), .flags = VARIABLE,
     .fallback = "40000", .min = 1, .max = 10000000},
    {OPTION(spec_batch, bytes, SIZE, "the size at which a batch is full"), .flags = VARIABLE,
     .min = 1, .max = 512 * MIB},
    {OPTION(spec_batch, linger, DURATION, "how long a batch waits to fill"), .flags = VARIABLE,
     .min = 0, .max = 60 * MINUTE},
    {0},
};

static const struct option runtime_options[] = {
    {OPTION(spec_runtime, workers, NUMBER, "the number of consumers, each with a connection"),
     .flags = VARIABLE, .fallback = "1", .min = 1, .max = 256},
    {OPTION(spec_runtime, memory, SIZE, "the most memory for the whole process; by default 128MB"),
     .flags = VARIABLE, .min = 32000000, .max = MIB * MIB},
    {OPTION(spec_runtime, batch, SECTION, "when a batch is written"), .options = batch_options},
    {OPTION(spec_runtime, metrics, TEXT, "the host:port of /metrics, /healthz and /readyz"),
     .flags = VARIABLE},
    {0},
};

const struct option spec_options[] = {
    {OPTION(spec, version, NUMBER, "the version of the spec language"), .fallback = "1", .min = 1,
     .max = 1},
    {OPTION(spec, name, TEXT, "the pipeline's name; by default the file's stem")},
    {OPTION(spec, source, SECTION, "the topics to read, and their format"),
     .flags = OPTION_REQUIRED, .options = source_options},
    {OPTION(spec, routes, NODE, "which records go where; the first that holds takes a record")},
    {OPTION(spec, transforms, NODE, "what happens to each record, in order")},
    {OPTION(spec, sink, SECTION, "where rows go"), .flags = OPTION_REQUIRED,
     .options = sink_options},
    {OPTION(spec, errors, SECTION, "what happens to bad records"), .options = errors_options},
    {OPTION(spec, runtime, SECTION, "workers, batches and metrics"), .options = runtime_options},
    {OPTION(spec, tests, NODE, "records, and the writes that `kspec test` expects of them")},
    {OPTION(spec, untranslated, TEXTS, "what `kspec import` left out; each item is an error"),
     .flags = OPTION_PATTERN},
    {0},
};
