"""A pipeline of numbered records, for testing that each is stored exactly once."""

import contextlib

from tests.support.process import unique

ID = {"name": "id", "type": "long"}
NOTE = {"name": "note", "type": ["null", "string"], "default": None}

# So that a test does not wait long for the group to notice a change.
HASTY = {"session.timeout.ms": 1500, "heartbeat.interval.ms": 100}
# Where losing a session to a stalled machine would rightly repeat records.
PATIENT = {**HASTY, "session.timeout.ms": 6000}


def schema(*fields, name="Numbered"):
    return {"type": "record", "name": name, "fields": list(fields)}


SCHEMA = schema(ID, NOTE)


class Numbered:
    """Records {id, note} in a topic of their own, bound for the table `numbers`."""

    def __init__(self, kspec, kafka, registry, producer, db, partitions):
        self.kspec, self.kafka, self.producer, self.db = kspec, kafka, producer, db
        self.partitions = partitions
        self.topic = kafka.create_topic(partitions=partitions)
        self.group = unique("group")
        self.ids = []
        self._serializer = producer.avro(SCHEMA)
        registry.register(f"{self.topic}-value", SCHEMA)

    def spec(self, *, source=(), properties=(), sink=(), **sections):
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics": [self.topic],
            "group": self.group,
            "value": "avro",
            "properties": {**HASTY, **dict(properties)},
            **dict(source),
        }
        sink = {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "table": "numbers",
            "create": True,
            **dict(sink),
        }
        if source["group"]:
            source["properties"] = self.kafka.member_properties(
                source["group"], source["properties"]
            )
        present = {key: value for key, value in source.items() if value is not None}
        return self.kspec.spec({"source": present, "sink": sink, **sections})

    def program(self, **changes):
        return self.kspec.jit(self.spec(**changes))

    def send(self, count=1, *, serializer=None, producer=None, timestamp=0, **fields):
        """Sends the next ids, dealt over the partitions, and returns them."""
        producer = producer or self.producer
        ids = list(range(len(self.ids), len(self.ids) + count))
        for number in ids:
            producer.send(
                self.topic,
                {"id": number, "note": None, **fields},
                serializer or self._serializer,
                partition=number % self.partitions,
                timestamp=timestamp,
            )
        producer.flush()
        self.ids += ids
        return ids

    def send_garbage(self, count=1, **options):
        for _ in range(count):
            self.producer.send(self.topic, b"garbage", partition=0, **options)
        self.producer.flush()

    def stored(self):
        if not self.db.count("numbers"):
            return []
        return [number for (number,) in self.db.query("SELECT id FROM numbers ORDER BY id")]

    def caught_up(self):
        return self.db.count("numbers") >= len(self.ids)

    def offsets(self):
        """The stored offsets, by partition."""
        query = "SELECT next_offset FROM kspec_offsets WHERE group_id = %s ORDER BY partition"
        return [offset for (offset,) in self.db.query(query, [self.group])]

    def slow_down(self, seconds):
        """Creates the table, with a trigger that holds every write open for a while."""
        self.db.execute(f"""
            CREATE TABLE numbers (id bigint NOT NULL, note text);
            CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1), pg_sleep({seconds});
                          RETURN NULL; END';
            CREATE TRIGGER dawdle AFTER INSERT ON numbers EXECUTE FUNCTION dawdle()""")

    @contextlib.contextmanager
    def held_writes(self):
        """After `slow_down`: no write that starts in the block ends in it."""
        with self.db.connect() as gate:
            gate.execute("SELECT pg_advisory_xact_lock(1)")
            yield

    def is_held(self):
        return self.db.value("""SELECT count(*) FROM pg_stat_activity
                                WHERE datname = current_database() AND wait_event = 'advisory'""")
