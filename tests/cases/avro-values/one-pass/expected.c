/* A kspec pipeline. It is generated: edit the spec instead.
 *
 * Each version of a schema has a function, which decodes the fields that the pipeline reads and
 * writes the target's wire bytes. KS_READ, KS_COMPUTE and KS_WRITE refuse the record, naming the
 * field, when their call fails. A function with a KS_RELAY, which turns fields straight into cells,
 * is followed by one that explains the records that it refuses. */
#include "kspec.h"

static const struct ks_column columns_t[] = {
    {"name", "text", 7, KS_COLUMN_ALWAYS | KS_COLUMN_NOT_NULL, 0},
    {"at", "timestamp with time zone", 14, KS_COLUMN_ALWAYS, 0},
    {"place.hours.day", "date", 11, KS_COLUMN_ALWAYS, 0},
    {"place.hours.open", "boolean", 0, KS_COLUMN_ALWAYS, 0},
    {"place.city", "text", 7, KS_COLUMN_ALWAYS, 0},
    {"price", "numeric", 6, KS_COLUMN_ALWAYS, 0},
    {"ratio", "real", 4, KS_COLUMN_ALWAYS, 0},
    {"score", "double precision", 5, KS_COLUMN_ALWAYS, 0},
    {"total", "bigint", 3, KS_COLUMN_ALWAYS, 0},
    {"count", "integer", 2, KS_COLUMN_ALWAYS | KS_COLUMN_NOT_NULL, 0},
    {"position", "bigint", 3, KS_COLUMN_ALWAYS, 0},
    {0},
};

static const struct ks_table table_t = {
    .name = "t",
    .columns = columns_t,
    .column_count = 11,
    .inserts = 1,
    .fixed_topic = 1,
};

static const short columns_of_insert_t[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -1};
static const struct ks_write insert_t = {
    .op = KS_INSERT,
    .table = &table_t,
    .columns = columns_of_insert_t,
    .column_count = 11,
    .key_count = 0,
    .newer_by = -1,
};

static const struct ks_value text_t = {{.p = (const ks_u8 *)"t"}, 1, 0, 0};

static int visit_value(struct ks_record *rec)
{
    rec->discreet = 1;
    struct ks_value price;
    if (!ks_row(rec, &insert_t, &text_t))
        return 0;
    ks_pg_row(rec, 11);
    struct ks_avro in;
    ks_avro_open(in, rec, rec->value);
    KS_RELAY(in, 5,
        KS_FIELD(TEXT, KS_NOT_NULL) /* name */
        KS_FIELD(MILLIS, KS_NULL_FIRST) /* at */
        KS_RECORD(KS_NULL_SECOND, 3, /* place */
            KS_RECORD(KS_NULL_FIRST, 2, /* place.hours */
                KS_FIELD(DATE, KS_NOT_NULL) /* place.hours.day */
                KS_FIELD(BOOLEAN, KS_NOT_NULL) /* place.hours.open */
            )
            KS_FIELD(TEXT, KS_NULL_SECOND) /* place.city */
        )
    );
    KS_READ(ks_avro_decimal(&in, &price, KS_NULL_FIRST, 2), "price");
    KS_WRITE(ks_pg_numeric(rec, &price), "price");
    KS_READ(ks_avro_optional_bytes(&in, &in.unread), "note");
    KS_RELAY(in, 4,
        KS_FIELD(REAL, KS_NULL_FIRST) /* ratio */
        KS_FIELD(DOUBLE, KS_NULL_FIRST) /* score */
        KS_FIELD(BIGINT, KS_NULL_FIRST) /* total */
        KS_FIELD(INTEGER, KS_NOT_NULL) /* count */
    );
    KS_WRITE(ks_pg_bigint(rec, &rec->offset), "$offset");
    KS_READ(ks_avro_close(in), "$value");
    return 1;
}

static int visit_explain(struct ks_record *rec)
{
    rec->discreet = 1;
    struct ks_value name, at, place_hours_day, place_hours_open, place_city, price, ratio, score;
    struct ks_value total, count;
    struct ks_avro in;
    ks_avro_open(in, rec, rec->value);
    KS_READ(ks_avro_required_bytes(&in, &name), "name");
    KS_READ(ks_avro_timestamp(&in, &at, KS_NULL_FIRST), "at");
    KS_READ(ks_avro_start(&in, &in.unread, KS_NULL_SECOND), "place");
    if (!in.unread.null) {
        KS_READ(ks_avro_optional_start(&in, &in.unread), "place.hours");
        if (!in.unread.null) {
            KS_READ(ks_avro_int(&in, &place_hours_day, KS_NOT_NULL), "place.hours.day");
            KS_READ(ks_avro_boolean(&in, &place_hours_open, KS_NOT_NULL), "place.hours.open");
        } else {
            place_hours_day.null = KS_NULL;
            place_hours_open.null = KS_NULL;
        }
        KS_READ(ks_avro_bytes(&in, &place_city, KS_NULL_SECOND), "place.city");
    } else {
        place_hours_day.null = KS_NULL;
        place_hours_open.null = KS_NULL;
        place_city.null = KS_NULL;
    }
    KS_READ(ks_avro_decimal(&in, &price, KS_NULL_FIRST, 2), "price");
    KS_READ(ks_avro_optional_bytes(&in, &in.unread), "note");
    KS_READ(ks_avro_float(&in, &ratio, KS_NULL_FIRST), "ratio");
    KS_READ(ks_avro_optional_double(&in, &score), "score");
    KS_READ(ks_avro_optional_long(&in, &total), "total");
    KS_READ(ks_avro_int(&in, &count, KS_NOT_NULL), "count");
    KS_READ(ks_avro_close(in), "$value");

    if (!ks_row(rec, &insert_t, &text_t))
        return 0;
    ks_pg_row(rec, 11);
    KS_WRITE(ks_pg_text(rec, &name), "name");
    KS_WRITE(ks_pg_timestamp(rec, &at, KS_MILLIS), "at");
    KS_WRITE(ks_pg_date(rec, &place_hours_day), "place.hours.day");
    KS_WRITE(ks_pg_boolean(rec, &place_hours_open), "place.hours.open");
    KS_WRITE(ks_pg_text(rec, &place_city), "place.city");
    KS_WRITE(ks_pg_numeric(rec, &price), "price");
    KS_WRITE(ks_pg_real(rec, &ratio), "ratio");
    KS_WRITE(ks_pg_double(rec, &score), "score");
    KS_WRITE(ks_pg_bigint(rec, &total), "total");
    KS_WRITE(ks_pg_integer(rec, &count), "count");
    KS_WRITE(ks_pg_bigint(rec, &rec->offset), "$offset");
    return 1;
}

static int bytes_key(struct ks_record *rec, struct ks_value *slots)
{
    struct ks_value key;
    key = rec->key;

    slots[0] = key;
    return 1;
}

static int tombstone(struct ks_record *rec)
{
    rec->discreet = 1;
    ks_skip(rec, KS_SKIP_TOMBSTONE);
    return 1;
}

static const struct ks_schema schema_avro = {
    .format = "avro",
    .text =
        "{\n"
        "  \"type\": \"record\",\n"
        "  \"name\": \"Visit\",\n"
        "  \"fields\": [\n"
        "    {\"name\": \"name\", \"type\": \"string\"},\n"
        "    {\"name\": \"at\", \"type\": [\"null\", {\"type\": \"long\", \"logicalType\": \"tim"
        "estamp-millis\"}]},\n"
        "    {\"name\": \"place\", \"type\": [{\"type\": \"record\", \"name\": \"Place\", \"fiel"
        "ds\": [\n"
        "      {\"name\": \"hours\", \"type\": [\"null\", {\"type\": \"record\", \"name\": \"Hou"
        "rs\", \"fields\": [\n"
        "        {\"name\": \"day\", \"type\": {\"type\": \"int\", \"logicalType\": \"date\"}},"
        "\n"
        "        {\"name\": \"open\", \"type\": \"boolean\"}\n"
        "      ]}]},\n"
        "      {\"name\": \"city\", \"type\": [\"string\", \"null\"]}\n"
        "    ]}, \"null\"]},\n"
        "    {\"name\": \"price\", \"type\": [\"null\", {\"type\": \"bytes\", \"logicalType\": "
        "\"decimal\", \"precision\": 6, \"scale\": 2}]},\n"
        "    {\"name\": \"note\", \"type\": [\"null\", \"string\"]},\n"
        "    {\"name\": \"ratio\", \"type\": [\"null\", \"float\"]},\n"
        "    {\"name\": \"score\", \"type\": [\"null\", \"double\"]},\n"
        "    {\"name\": \"total\", \"type\": [\"null\", \"long\"]},\n"
        "    {\"name\": \"count\", \"type\": \"int\"}\n"
        "  ]\n"
        "}\n",
    .fingerprint = "2db7f17c45121b823614374977c9d3c172636dc6aee8eead7685979a3feb0d12",
};

static const struct ks_schema schema_bytes = {
    .format = "bytes",
    .text =
        "",
    .fingerprint = "1eea023e3f691002c102582f45782f85d0f228115d18c8814a64aef87f807753",
};

static const struct ks_key_version key_versions[] = {
    {&schema_bytes, bytes_key},
    {0},
};

static const struct ks_value_version value_versions[] = {
    {&schema_avro, visit_value, visit_explain, 0},
    {0},
};

static const struct ks_table *const tables[] = {
    &table_t,
    0,
};

static const char *const quotable_fields[] = {
    "name",
    "at",
    "place.hours.day",
    "place.hours.open",
    "place.city",
    "price",
    "ratio",
    "score",
    "total",
    "count",
    "$offset",
    0,
};

static const struct ks_write *const writes[] = {
    &insert_t,
    0,
};

static const struct ks_output outputs[] = {
    {"t", 0, 0},
    {0},
};

static const struct ks_stream stream = {
    .topic = 0,
    .keys = key_versions,
    .values = value_versions,
    .tombstone = tombstone,
    .tables = tables,
    .writes = writes,
    .outputs = outputs,
    .quotable = quotable_fields,
};

static const struct ks_stream *const streams[] = {
    &stream,
    0,
};

/* Variables are resolved when the program starts. */
static const struct ks_setting settings[] = {
    {"source.brokers", "${KAFKA_BROKERS}"},
    {"source.topics", "t"},
    {"source.group", "kspec-spec"},
    {"source.start", "earliest"},
    {"source.registry.id_type", "auto"},
    {"source.key.format", "bytes"},
    {"source.key.framing", "confluent"},
    {"source.key.window", "none"},
    {"source.key.strategy", "topic"},
    {"source.key.min_version", "1"},
    {"source.value.format", "avro"},
    {"source.value.framing", "confluent"},
    {"source.value.window", "none"},
    {"source.value.strategy", "topic"},
    {"source.value.min_version", "1"},
    {"source.value.schema", "value.avsc"},
    {"sink.dialect", "postgres"},
    {"sink.url", "${DATABASE_URL}"},
    {"sink.login", "password"},
    {"sink.table", "${topic}"},
    {"sink.identifiers", "keep"},
    {"sink.mode", "insert"},
    {"sink.keys_from", "value"},
    {"sink.tombstones", "skip"},
    {"sink.create", "true"},
    {"sink.evolve", "false"},
    {"sink.coordinates", "false"},
    {"sink.delivery", "exactly_once"},
    {"errors.action", "skip"},
    {"errors.keep", "bytes"},
    {"errors.max_consecutive", "1000"},
    {"errors.incompatible_schema", "stop"},
    {"runtime.workers", "1"},
    {"runtime.connections", "4"},
    {"runtime.batch.records", "40000"},
    {":name", "spec"},
    {":default group", "true"},
    {0},
};

static const struct ks_file files[] = {
    {"spec.yaml",
     "# Runs of relayed fields, between a decimal, a field that is dropped and"
     " a column that is added.\n"
     "# The fifth record has bad text and is cut short too; as without a relay"
     ", the second is reported.\n"
     "source:\n"
     "  brokers: ${KAFKA_BROKERS}\n"
     "  topics: [t]\n"
     "  value: {format: avro, schema: value.avsc}\n"
     "transforms:\n"
     "  - flatten\n"
     "  - replace_field: {exclude: [note]}\n"
     "  - insert_field: {offset_field: position}\n"
     "sink:\n"
     "  dialect: postgres\n"
     "  url: ${DATABASE_URL}\n"
     "  create: true\n"
     "errors: {action: skip}\n"},
    {0},
};

const struct ks_program kspec_program = {
    .abi_version = KS_ABI_VERSION,
    .size = sizeof(struct ks_program),
    .name = "spec",
    .settings = settings,
    .streams = streams,
    .files = files,
};
