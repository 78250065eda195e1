"""Many topics, each with a table of its own that is there already."""

from tests.support.avro import record
from tests.support.process import unique

ROW = record("Row", id="long")


class ManyTables:
    def __init__(self, kafka, producer, db, count):
        self._producer, self._db = producer, db
        self._prefix = unique("many")
        self.topics = kafka.create_topics([f"{self._prefix}_{number}" for number in range(count)])
        for topic in self.topics:
            db.execute(f"CREATE TABLE {topic} (id bigint PRIMARY KEY, note text DEFAULT '')")

    def spec(self, workers, by_regex=False):
        topics = {"topics_regex": f"{self._prefix}_.*"} if by_regex else {"topics": self.topics}
        source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}"}
        return {
            "source": {**source, **topics, "value": "avro"},
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
            "runtime": {"workers": workers},
        }

    def send(self, number):
        """A record to each topic."""
        serializer = self._producer.avro(ROW)
        for topic in self.topics:
            self._producer.send(topic, {"id": number}, serializer, partition=0)
        self._producer.flush()

    def rows(self):
        return self._db.value(
            f"SELECT count(*) FROM (TABLE {' UNION ALL TABLE '.join(self.topics)}) t"
        )
