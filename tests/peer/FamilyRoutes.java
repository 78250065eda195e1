import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;

/* Sends an order to one table and its lines to another. Connect's own predicates see no fields. */
public class FamilyRoutes implements Transformation<SinkRecord> {
    private static final Schema ORDER = SchemaBuilder.struct()
        .field("order_id", Schema.INT64_SCHEMA)
        .field("customer", Schema.OPTIONAL_STRING_SCHEMA)
        .build();
    private static final Schema LINE = SchemaBuilder.struct()
        .field("order_id", Schema.INT64_SCHEMA)
        .field("line", Schema.INT32_SCHEMA)
        .field("item", Schema.OPTIONAL_STRING_SCHEMA)
        .field("cost", Schema.OPTIONAL_FLOAT64_SCHEMA)
        .build();

    @Override
    public SinkRecord apply(SinkRecord record) {
        Struct value = (Struct) record.value();
        boolean isOrder = value.getInt32("line") == 0;
        Struct row = new Struct(isOrder ? ORDER : LINE);
        for (Field field : row.schema().fields())
            row.put(field, value.get(field.name()));
        return record.newRecord(isOrder ? "landed_orders" : "landed", record.kafkaPartition(), null,
            null, row.schema(), row, record.timestamp());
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
