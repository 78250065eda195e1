import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.data.Json;
import io.debezium.time.ZonedTimestamp;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;

/* The routes of specs/json-event-store, which none of Connect's own transforms can express. */
public class OrderRoutes implements Transformation<SinkRecord> {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Schema KEY = keyFields().build();
    private static final Schema ROW = keyFields()
        .field("customer", Schema.OPTIONAL_STRING_SCHEMA)
        .field("at", ZonedTimestamp.schema())
        .field("event", Json.schema())
        .field("connect_topic", Schema.STRING_SCHEMA)
        .field("connect_partition", Schema.INT32_SCHEMA)
        .field("connect_offset", Schema.INT64_SCHEMA)
        .field("connect_timestamp", ZonedTimestamp.schema())
        .build();

    private static SchemaBuilder keyFields() {
        return SchemaBuilder.struct()
            .field("order_id", Schema.INT64_SCHEMA)
            .field("kind", Schema.STRING_SCHEMA);
    }

    @Override
    public SinkRecord apply(SinkRecord record) {
        JsonNode event = parse((String) record.value());
        JsonNode order = event.path("order"), payment = event.path("payment");
        if (order.has("id"))
            return row(record, event, "placed", order.get("id"), order.path("customer").path("id"));
        if (event.path("type").asText().equals("PAID") && payment.has("ref"))
            return row(record, event, "paid", payment.path("order"), payment.path("payer"));
        throw new DataException("no route takes it");
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException error) {
            throw new DataException(error);
        }
    }

    private static SinkRecord row(
        SinkRecord record, JsonNode event, String kind, JsonNode order, JsonNode customer) {
        Struct key = new Struct(KEY).put("order_id", order.asLong()).put("kind", kind);
        Struct row = new Struct(ROW)
            .put("order_id", order.asLong())
            .put("kind", kind)
            .put("customer", customer.textValue())
            .put("at", event.path("at").textValue())
            .put("event", record.value())
            .put("connect_topic", record.topic())
            .put("connect_partition", record.kafkaPartition())
            .put("connect_offset", record.kafkaOffset())
            .put("connect_timestamp", Instant.ofEpochMilli(record.timestamp()).toString());
        return record.newRecord(
            record.topic(), record.kafkaPartition(), KEY, key, ROW, row, record.timestamp());
    }

    @Override
    public ConfigDef config() {
        return new ConfigDef();
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
}
