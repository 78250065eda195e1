// Runs any Kafka serializer: a line of JSON in for each record, and a line out with its bytes.
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;

public class Serialize {
    static final ObjectMapper JSON = new ObjectMapper();
    static final HexFormat HEX = HexFormat.of();

    static Object avro(JsonNode given) throws Exception {
        Schema schema = new Schema.Parser().parse(given.get("schema").toString());
        var decoder = DecoderFactory.get().jsonDecoder(schema, given.get("value").toString());
        return new GenericDatumReader<>(schema).read(null, decoder);
    }

    // The files come in order, and the last has the message.
    static Object protobuf(JsonNode given) throws Exception {
        Map<String, FileDescriptor> files = new HashMap<>();
        FileDescriptor last = null;
        byte[] set = HEX.parseHex(given.get("files").asText());
        for (var file : FileDescriptorSet.parseFrom(set).getFileList()) {
            var imports = file.getDependencyList().stream().map(files::get);
            last = FileDescriptor.buildFrom(file, imports.toArray(FileDescriptor[]::new));
            files.put(file.getName(), last);
        }
        Descriptor type = null;
        for (String name : given.get("message").asText().split("\\."))
            type = type == null ? last.findMessageTypeByName(name) : type.findNestedTypeByName(name);
        return DynamicMessage.parseFrom(type, HEX.parseHex(given.get("value").asText()));
    }

    // Glue's serializer wants the schema with each value.
    static Object json(JsonNode given) throws Exception {
        if (!given.has("schema"))
            return given.get("value");
        String wrapper = "com.amazonaws.services.schemaregistry.serializers.json.JsonDataWithSchema";
        Object builder = Class.forName(wrapper).getMethod("builder", String.class, String.class)
            .invoke(null, given.get("schema").toString(), given.get("value").toString());
        return builder.getClass().getMethod("build").invoke(builder);
    }

    @SuppressWarnings("unchecked")
    static JsonNode answer(JsonNode given) throws Exception {
        Object value = switch (given.get("format").asText()) {
            case "avro" -> avro(given);
            case "protobuf" -> protobuf(given);
            default -> json(given);
        };
        var serializer = (Serializer<Object>) Class.forName(given.get("serializer").asText())
            .getConstructor().newInstance();
        serializer.configure(JSON.convertValue(given.get("config"), Map.class),
                             given.get("is_key").asBoolean());
        var headers = new RecordHeaders();
        byte[] bytes = serializer.serialize(given.get("topic").asText(), headers, value);

        var answer = JSON.createObjectNode().put("bytes", HEX.formatHex(bytes));
        var written = answer.putObject("headers");
        headers.forEach(header -> written.put(header.key(), HEX.formatHex(header.value())));
        return answer;
    }

    public static void main(String[] arguments) throws Exception {
        var out = System.out;
        System.setOut(System.err);
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try {
            for (String line; (line = in.readLine()) != null;)
                out.println(answer(JSON.readTree(line)));
        } catch (Exception failure) {
            failure.printStackTrace();
        }
        System.exit(0); // Some of the clients leave threads behind.
    }
}
