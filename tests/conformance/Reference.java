import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;
import org.apache.kafka.connect.transforms.Transformation;
import org.apache.kafka.connect.transforms.predicates.Predicate;

/** Answers each line {"chain", "record"} with what Kafka Connect makes of that record. */
public final class Reference {
    private static final String PACKAGE = "org.apache.kafka.connect.transforms.";
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final JsonConverter READER = converter(true);
    private static final JsonConverter WRITER = converter(false);
    private static final SimpleHeaderConverter HEADERS = new SimpleHeaderConverter();

    /** The writer shows a null as it is, so that any default in a result is Connect's doing. */
    private static JsonConverter converter(boolean replacesNull) {
        JsonConverter converter = new JsonConverter();
        converter.configure(Map.of("replace.null.with.default", replacesNull), false);
        return converter;
    }

    @SuppressWarnings("unchecked")
    private static <T> T create(String prefix, JsonNode part) throws ReflectiveOperationException {
        Class<?> type = Class.forName(prefix + part.get("type").asText());
        Object made = type.getConstructor().newInstance();
        Map<String, String> config = new HashMap<>();
        part.get("config").properties().forEach(e -> config.put(e.getKey(), e.getValue().asText()));
        ((Configurable) made).configure(config);
        return (T) made;
    }

    /** An envelope arrives as text, so that nothing but JsonConverter reads its numbers. */
    private static SchemaAndValue read(String topic, JsonNode text) {
        byte[] bytes = text.isNull() ? null : text.asText().getBytes(StandardCharsets.UTF_8);
        return READER.toConnectData(topic, bytes);
    }

    private static SinkRecord read(JsonNode given) {
        String topic = given.get("topic").asText();
        SchemaAndValue key = read(topic, given.get("key"));
        SchemaAndValue value = read(topic, given.get("value"));
        Long timestamp = given.get("timestamp").isNull() ? null : given.get("timestamp").asLong();
        SinkRecord record = new SinkRecord(topic, given.get("partition").asInt(), key.schema(),
                key.value(), value.schema(), value.value(), given.get("offset").asLong(), timestamp,
                TimestampType.CREATE_TIME);
        given.get("headers").properties()
                .forEach(e -> record.headers().addString(e.getKey(), e.getValue().asText()));
        return record;
    }

    private static SinkRecord apply(JsonNode step, SinkRecord record)
            throws ReflectiveOperationException {
        JsonNode when = step.get("when");
        if (!when.isNull()) {
            Predicate<SinkRecord> predicate = create(PACKAGE + "predicates.", when);
            if (predicate.test(record) == when.get("negate").asBoolean()) {
                return record;
            }
        }
        Transformation<SinkRecord> transformation = create(PACKAGE, step);
        return transformation.apply(record);
    }

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    private static String write(Schema schema, Object value) {
        return value == null ? null : text(WRITER.fromConnectData("", schema, value));
    }

    private static ObjectNode write(SinkRecord record) {
        ObjectNode out = JSON.createObjectNode()
                .put("topic", record.topic())
                .put("key", write(record.keySchema(), record.key()))
                .put("value", write(record.valueSchema(), record.value()));
        ObjectNode headers = out.putObject("headers");
        for (Header h : record.headers()) {
            byte[] bytes = HEADERS.fromConnectHeader("", h.key(), h.schema(), h.value());
            headers.put(h.key(), text(bytes));
        }
        return out;
    }

    private static ObjectNode answer(JsonNode question) throws ReflectiveOperationException {
        try {
            SinkRecord record = read(question.get("record"));
            for (JsonNode step : question.get("chain")) {
                record = record == null ? null : apply(step, record);
            }
            return record == null ? JSON.createObjectNode().put("dropped", true) : write(record);
        } catch (RuntimeException failure) {
            return JSON.createObjectNode().put("failure", failure.toString());
        }
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            System.out.write(JSON.writeValueAsBytes(answer(JSON.readTree(line))));
            System.out.println();
        }
    }
}
