// Prints records as Apache Kafka's serializers write them, and CSV as the library that ksqlDB uses
// does. Each line is a topic, a key and a value; the last two in hexadecimal, or "null".
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.commons.csv.CSVFormat;
import org.apache.kafka.common.serialization.*;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;

public class Serialize {
    static final long HOUR = 3_600_000, NOON = 1_717_243_200_000L; // on 1 June 2024, in UTC

    static void print(String topic, byte[] key, byte[] value) {
        HexFormat hex = HexFormat.of();
        System.out.println(topic + " " + hex.formatHex(key) + " " + (value == null ? null : hex.formatHex(value)));
    }

    static byte[] csv(Object... columns) {
        return new StringSerializer().serialize("", CSVFormat.DEFAULT.format(columns));
    }

    static byte[] hour(String item, long start) {
        var key = new Windowed<>(item, new TimeWindow(start, start + HOUR));
        return new TimeWindowedSerializer<>(new StringSerializer()).serialize("", key);
    }

    static byte[] session(long user, long start, long end) {
        var key = new Windowed<>(user, new SessionWindow(start, end));
        return new SessionWindowedSerializer<>(new LongSerializer()).serialize("", key);
    }

    public static void main(String[] arguments) {
        print("hours", hour("tea", NOON), csv(1, new BigDecimal("3.20")));
        print("hours", hour("tea", NOON + 11 * HOUR), csv(2, null));
        print("hours", hour("jam", NOON), csv(1, new BigDecimal("4.50")));
        print("hours", hour("jam", NOON + HOUR), csv(5, new BigDecimal("22.50")));
        print("hours", hour("tea", NOON), csv(3, new BigDecimal("9.60")));
        print("hours", hour("jam", NOON), null);

        var doubles = new DoubleSerializer();
        print("sessions", session(7, NOON, NOON), doubles.serialize("", 0.1));
        print("sessions", session(7, NOON, NOON), null);
        print("sessions", session(7, NOON, NOON + HOUR), doubles.serialize("", -2.5e300));
        print("sessions", session(8, NOON, NOON), doubles.serialize("", 0.1));

        var id = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
        print("floats", new UUIDSerializer().serialize("", id), new FloatSerializer().serialize("", 1.5f));

        print("lines", new IntegerSerializer().serialize("", 1), csv("", "a,\"b\"\r\n c ", null, 1e-7));
    }
}
