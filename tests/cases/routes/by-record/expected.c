/* A kspec pipeline. It is generated: edit the spec instead.
 *
 * Each version of a schema has a function, which decodes the fields that the pipeline reads and
 * writes the target's wire bytes. KS_READ, KS_COMPUTE and KS_WRITE refuse the record, naming the
 * field, when their call fails. A function with a KS_RELAY, which turns fields straight into cells,
 * is followed by one that explains the records that it refuses. */
#include "kspec.h"

static const struct ks_column columns_t[] = {
    {"id", "bigint", 3, KS_COLUMN_ALWAYS | KS_COLUMN_NOT_NULL | KS_COLUMN_RECORD_KEY, 0},
    {"who", "text", 7, KS_COLUMN_ALWAYS, 0},
    {"event", "jsonb", 17, KS_COLUMN_ALWAYS | KS_COLUMN_NOT_NULL, 0},
    {0},
};

static const struct ks_table table_t = {
    .name = "t",
    .columns = columns_t,
    .column_count = 3,
    .deletes = 1,
    .inserts = 1,
    .fixed_topic = 1,
};

static const short columns_of_insert_t[] = {0, 1, 2, -1};
static const struct ks_write insert_t = {
    .op = KS_INSERT,
    .table = &table_t,
    .columns = columns_of_insert_t,
    .column_count = 3,
    .key_count = 0,
    .newer_by = -1,
};

static const short columns_of_delete_t[] = {0, -1};
static const struct ks_write delete_t = {
    .op = KS_DELETE,
    .table = &table_t,
    .columns = columns_of_delete_t,
    .column_count = 1,
    .key_count = 1,
    .newer_by = -1,
};

static const struct ks_value number_1 = {{.i = 1}, 0, 0, 0};
static const struct ks_value text_t = {{.p = (const ks_u8 *)"t"}, 1, 0, 0};

static int avro_value(struct ks_record *rec)
{
    struct ks_value value, order_id, order_customer, order_id_2, payer, via, via_2, via_3;
    struct ks_avro in;
    ks_avro_open(in, rec, rec->value);
    order_id.null = KS_NULL;
    order_customer.null = KS_NULL;
    order_id_2.null = KS_NULL;
    payer.null = KS_NULL;
    via.null = KS_NULL;
    via_2.null = KS_NULL;
    via_3.null = KS_NULL;
    KS_READ(ks_avro_branch(&in, &value, 3, -1), "$value");
    if (value.i == 0) {
        KS_READ(ks_avro_required_long(&in, &order_id), "order.id");
        KS_READ(ks_avro_optional_bytes(&in, &order_customer), "order.customer");
    } else if (value.i == 1) {
        KS_READ(ks_avro_required_long(&in, &order_id_2), "order_id");
        KS_READ(ks_avro_required_bytes(&in, &payer), "payer");
        via_2.null = KS_NULL;
        via_3.null = KS_NULL;
        KS_READ(ks_avro_branch(&in, &via, 3, 0), "via");
        if (via.i == 0) {
            KS_READ(ks_avro_required_bytes(&in, &via_2), "via");
        } else if (via.i == 1) {
            KS_READ(ks_avro_required_long(&in, &via_3), "via");
        }
    } else if (value.i == 2) {
        KS_READ(ks_avro_int(&in, &in.unread, KS_NOT_NULL), "n");
    }
    KS_READ(ks_avro_close(in), "$value");

    struct ks_value value_is_branch;
    value_is_branch.null = 0;
    KS_READ(ks_is_branch(rec, &value_is_branch, &value, 0), "$value");
    if (value_is_branch.i) {
        struct ks_value key[1];
        KS_READ(ks_read_key(rec, key, 1), "$key");
        struct ks_value key_chosen;
        if (key[0].null) {
            key_chosen = number_1;
        } else {
            struct ks_value key_cast_or_null;
            key_cast_or_null.null = key[0].null;
            if (!key_cast_or_null.null) {
                KS_READ(ks_cast_or_null(rec, &key_cast_or_null, &key[0], ks_string_to_integer), "$key");
            }
            struct ks_value key_compare_integers;
            key_compare_integers.null = key_cast_or_null.null;
            if (!key_compare_integers.null) {
                KS_READ(ks_compare_integers(rec, &key_compare_integers, &key_cast_or_null, &order_id, KS_EQUAL), "$key");
            }
            key_chosen = key_compare_integers;
        }
        if (!(!key_chosen.null && key_chosen.i)) {
            ks_refuse(rec, "%s", "it differs from column \"id\", so its tombstone would not delete this row; name the column that it holds in `delete_keys`, or set `tombstones: skip`");
            return ks_blame(rec, KS_STAGE_TRANSFORM, "$key");
        }

        if (!ks_row(rec, &insert_t, &text_t))
            return 0;
        ks_pg_row(rec, 3);
        KS_WRITE(ks_pg_bigint(rec, &order_id), "order.id");
        KS_WRITE(ks_pg_text(rec, &order_customer), "order.customer");
        struct ks_value value_json;
        value_json.null = 0;
        ks_json_begin(rec, &value_json);
        ks_json_raw(rec, "{\"order\":{\"id\":", 15);
        KS_WRITE(ks_json_integer(rec, &order_id), "order.id");
        ks_json_raw(rec, ",\"customer\":", 12);
        KS_WRITE(ks_json_string(rec, &order_customer), "order.customer");
        ks_json_raw(rec, "}}", 2);
        ks_json_end(rec, &value_json);
        KS_WRITE(ks_pg_jsonb(rec, &value_json), "$value");
        return 1;
    }
    struct ks_value value_is_branch_2;
    value_is_branch_2.null = 0;
    KS_READ(ks_is_branch(rec, &value_is_branch_2, &value, 1), "$value");
    if (!(value_is_branch_2.i)) {
        ks_skip(rec, KS_SKIP_FILTERED);
        return 1;
    }
    struct ks_value key_2[1];
    KS_READ(ks_read_key(rec, key_2, 1), "$key");
    struct ks_value key_chosen_2;
    if (key_2[0].null) {
        key_chosen_2 = number_1;
    } else {
        struct ks_value key_cast_or_null_2;
        key_cast_or_null_2.null = key_2[0].null;
        if (!key_cast_or_null_2.null) {
            KS_READ(ks_cast_or_null(rec, &key_cast_or_null_2, &key_2[0], ks_string_to_integer), "$key");
        }
        struct ks_value key_compare_integers_2;
        key_compare_integers_2.null = key_cast_or_null_2.null;
        if (!key_compare_integers_2.null) {
            KS_READ(ks_compare_integers(rec, &key_compare_integers_2, &key_cast_or_null_2, &order_id_2, KS_EQUAL), "$key");
        }
        key_chosen_2 = key_compare_integers_2;
    }
    if (!(!key_chosen_2.null && key_chosen_2.i)) {
        ks_refuse(rec, "%s", "it differs from column \"id\", so its tombstone would not delete this row; name the column that it holds in `delete_keys`, or set `tombstones: skip`");
        return ks_blame(rec, KS_STAGE_TRANSFORM, "$key");
    }

    if (!ks_row(rec, &insert_t, &text_t))
        return 0;
    ks_pg_row(rec, 3);
    KS_WRITE(ks_pg_bigint(rec, &order_id_2), "order_id");
    KS_WRITE(ks_pg_text(rec, &payer), "payer");
    struct ks_value value_json_2;
    value_json_2.null = 0;
    ks_json_begin(rec, &value_json_2);
    ks_json_raw(rec, "{\"order_id\":", 12);
    KS_WRITE(ks_json_integer(rec, &order_id_2), "order_id");
    ks_json_raw(rec, ",\"payer\":", 9);
    KS_WRITE(ks_json_string(rec, &payer), "payer");
    ks_json_raw(rec, ",\"via\":", 7);
    if (via.null) {
        ks_json_raw(rec, "null", 4);
    } else {
        if (via.i == 0) {
            KS_WRITE(ks_json_string(rec, &via_2), "via");
        } else if (via.i == 1) {
            KS_WRITE(ks_json_integer(rec, &via_3), "via");
        }
    }
    ks_json_raw(rec, "}", 1);
    ks_json_end(rec, &value_json_2);
    KS_WRITE(ks_pg_jsonb(rec, &value_json_2), "$value");
    return 1;
}

static int string_key(struct ks_record *rec, struct ks_value *slots)
{
    struct ks_value key;
    KS_READ(ks_primitive_string(rec, &rec->key, 1, &key), "$key");

    slots[0] = key;
    return 1;
}

static int tombstone(struct ks_record *rec)
{
    struct ks_value key[1];
    KS_READ(ks_read_key(rec, key, 1), "$key");
    if (key[0].null) {
        ks_refuse(rec, "%s", "key column \"id\" is NULL");
        return ks_blame(rec, KS_STAGE_TRANSFORM, "$key");
    }

    if (!ks_row(rec, &delete_t, &text_t))
        return 0;
    ks_pg_row(rec, 1);
    /* spec.yaml:8: {name: placed, record: Placed, extract: {id: order.id, who: order.customer}} */
    struct ks_value key_string_to_integer;
    key_string_to_integer.null = key[0].null;
    if (!key_string_to_integer.null) {
        KS_COMPUTE(ks_string_to_integer(rec, &key_string_to_integer, &key[0]), "$key");
    }
    KS_WRITE(ks_pg_bigint(rec, &key_string_to_integer), "$key");
    return 1;
}

static const struct ks_schema schema_avro = {
    .format = "avro",
    .text =
        "[\n"
        "  {\n"
        "    \"type\": \"record\",\n"
        "    \"name\": \"Placed\",\n"
        "    \"namespace\": \"shop\",\n"
        "    \"fields\": [\n"
        "      {\n"
        "        \"name\": \"order\",\n"
        "        \"type\": {\n"
        "          \"type\": \"record\",\n"
        "          \"name\": \"Order\",\n"
        "          \"fields\": [\n"
        "            {\"name\": \"id\", \"type\": \"long\"},\n"
        "            {\"name\": \"customer\", \"type\": [\"null\", \"string\"], \"default\": "
        "null}\n"
        "          ]\n"
        "        }\n"
        "      }\n"
        "    ]\n"
        "  },\n"
        "  {\n"
        "    \"type\": \"record\",\n"
        "    \"name\": \"Paid\",\n"
        "    \"namespace\": \"shop\",\n"
        "    \"fields\": [\n"
        "      {\"name\": \"order_id\", \"type\": \"long\"},\n"
        "      {\"name\": \"payer\", \"type\": \"string\"},\n"
        "      {\"name\": \"via\", \"type\": [\"null\", \"string\", \"long\"]}\n"
        "    ]\n"
        "  },\n"
        "  {\n"
        "    \"type\": \"record\",\n"
        "    \"name\": \"Ping\",\n"
        "    \"namespace\": \"shop\",\n"
        "    \"fields\": [{\"name\": \"n\", \"type\": \"int\"}]\n"
        "  }\n"
        "]\n",
    .fingerprint = "4e8a5f33959d3671eaf26648b8d1ad5b93d349066e9c08edb8b0527b6f9f2775",
};

static const struct ks_schema schema_string = {
    .format = "string",
    .text =
        "",
    .fingerprint = "984e20764cc2d4ef8bf6632a93a3c78e2ad267e5fb52795b3551bd95bee8d667",
};

static const struct ks_key_version key_versions[] = {
    {&schema_string, string_key},
    {0},
};

static const struct ks_value_version value_versions[] = {
    {&schema_avro, avro_value, 0, 0},
    {0},
};

static const struct ks_table *const tables[] = {
    &table_t,
    0,
};

static const struct ks_write *const writes[] = {
    &insert_t,
    &delete_t,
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
    {"source.key.format", "string"},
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
    {"sink.tombstones", "delete"},
    {"sink.delete_keys", "id"},
    {"sink.create", "true"},
    {"sink.evolve", "false"},
    {"sink.coordinates", "false"},
    {"sink.delivery", "exactly_once"},
    {"errors.action", "stop"},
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
     "# A union of records is routed by name. A tombstone deletes the whole se"
     "ries, and a later event stays.\n"
     "source:\n"
     "  brokers: ${KAFKA_BROKERS}\n"
     "  topics: [t]\n"
     "  key: string\n"
     "  value: {format: avro, schema: value.avsc}\n"
     "routes:\n"
     "  - {name: placed, record: Placed, extract: {id: order.id, who: order.cu"
     "stomer}}\n"
     "  - {name: paid, record: shop.Paid, extract: {id: order_id, who: payer}}"
     "\n"
     "  - {record: Ping, drop: true}\n"
     "sink:\n"
     "  dialect: postgres\n"
     "  url: ${DATABASE_URL}\n"
     "  payload: true\n"
     "  tombstones: delete\n"
     "  delete_keys: [id]\n"
     "  create: true\n"},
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
