"""A steady stream of numbered records, and what a topic turns out to hold."""

import contextlib
import io
import itertools
import threading
from typing import NamedTuple

import fastavro

from tests.e2e.numbered import ID, NOTE, schema
from tests.support.process import PATIENCE, unique
from tests.support.producer import Producer

GARBAGE = b"garbage "
GARBAGE_EVERY = 61  # Their dead letters show a repeated batch even where an upsert hides it.
TOMBSTONE_EVERY = 7
# A key comes three times and then never again, so a stale write stays in the table for good.
KEY_DISTANCE, KEY_USES = 300, 3
PREFIX = 5  # The bytes of the registry's framing.
LANE_SIZE = 10**9


def version(number):
    """The versions have the same bytes, but each needs the registry and code of its own."""
    return schema(ID, NOTE, {"name": "size", "type": "int", "default": number})


LAYOUT = fastavro.parse_schema(version(0))


class Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    key: bytes | None  # None for a gap: an aborted record, or a transaction's marker.
    value: bytes | None

    @property
    def is_garbage(self):
        return self.value is not None and self.value.startswith(GARBAGE)

    @property
    def fields(self):
        return tuple(fastavro.schemaless_reader(io.BytesIO(self.value[PREFIX:]), LAYOUT).values())


class Versions:
    """The schema that the feeds write with."""

    def __init__(self, registry, topics):
        self._registry, self._topics = registry, topics
        self._numbers = itertools.count()
        self.register_next()

    def register_next(self):
        new = version(next(self._numbers))
        [id_] = {self._registry.register(f"{topic}-value", new) for topic in self._topics}
        self.prefix = b"\0" + id_.to_bytes(PREFIX - 1, "big")


class Feed:
    """Creates a topic, and once started sends a chunk to its next partition at every tick.

    A lane is a partition of one feed. Its number starts the ids and keys of its records.
    """

    CHUNK = 64
    _lanes = itertools.count(1)

    def __init__(self, kafka, versions, topic, partitions, tick):
        self.topic = kafka.create_topic(topic, partitions)
        self.sent = {next(self._lanes): 0 for _ in range(partitions)}
        self.places = {lane: (topic, partition) for partition, lane in enumerate(self.sent)}
        self._kafka, self._versions, self._tick = kafka, versions, tick
        properties = {"enable.idempotence": True, "reconnect.backoff.max.ms": 200, "log_level": 0}
        self._producer = Producer(kafka.brokers, properties=properties)
        self._turns = itertools.cycle(self.sent)
        self._gaps = []  # Offsets, in the first partition.
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._trickle, daemon=True)

    @property
    def total(self):
        return sum(self.sent.values())

    def start(self):
        self._thread.start()

    def stop(self):
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def flush(self):
        self._producer.flush()

    def finish(self):
        """A last chunk for each lane, since an idle worker takes 30 s to notice a failover."""
        self.stop()
        self.send(self.CHUNK * len(self.sent))
        self.flush()

    def _trickle(self):
        while not self._stopping.wait(self._tick):
            self.send(self.CHUNK)

    def send(self, count):
        """Queues at least `count` records, without waiting for the broker."""
        with self._lock:
            for lane in itertools.islice(self._turns, -(-count // self.CHUNK)):
                for offset in range(self.sent[lane], self.sent[lane] + self.CHUNK):
                    self._send_one(lane, offset)
                self.sent[lane] += self.CHUNK
            self._producer.kafka.poll(0)

    def _send_one(self, lane, offset):
        slot = offset // (KEY_DISTANCE * KEY_USES) * KEY_DISTANCE + offset % KEY_DISTANCE
        key = (lane * LANE_SIZE + slot).to_bytes(8, "big")
        topic, partition = self.places[lane]
        self._producer.send_bytes(topic, self._value(lane, offset), key=key, partition=partition)

    def _value(self, lane, offset):
        number = lane * LANE_SIZE + offset
        if offset % GARBAGE_EVERY == 1:
            return GARBAGE + b"%d" % number
        if offset % TOMBSTONE_EVERY == 3:
            return None
        fields = {"id": number, "note": f"note {number}" if offset % 5 else None, "size": offset}
        body = io.BytesIO()
        fastavro.schemaless_writer(body, LAYOUT, fields)
        return self._versions.prefix + body.getvalue()

    @contextlib.contextmanager
    def open_transaction(self):
        """In the first partition. It holds one record, and is aborted in the end."""
        properties = {"transactional.id": unique("writer"), "log_level": 0}
        writer = Producer(self._kafka.brokers, properties=properties)
        writer.kafka.init_transactions(PATIENCE)
        writer.kafka.begin_transaction()
        with self._gap():
            writer.send_bytes(self.topic, GARBAGE + b"aborted", partition=0)
            writer.flush()
        yield
        with self._gap():
            writer.kafka.abort_transaction(PATIENCE)
            self._kafka.consume_settled(self.topic)

    @contextlib.contextmanager
    def _gap(self):
        """Leaves the first partition's next offset to someone else."""
        lane = next(iter(self.sent))
        with self._lock:
            self.flush()
            yield
            self._gaps.append(self.sent[lane])
            self.sent[lane] += 1

    def read_back(self):
        """The records of each lane, as the broker has them."""
        lane_at = {place: lane for lane, place in self.places.items()}
        lanes = {lane: [] for lane in self.sent}
        for message in self._kafka.consume(self.topic):
            place = self.topic, message.partition()
            record = Record(*place, message.offset(), message.key(), message.value())
            lanes[lane_at[place]].append(record)
        for offset in self._gaps:
            lanes[lane_at[self.topic, 0]].insert(offset, Record(self.topic, 0, offset, None, None))
        counts = {lane: len(records) for lane, records in lanes.items()}
        assert counts == self.sent, f"{self.topic} holds {counts}, but {self.sent} were sent"
        return lanes
