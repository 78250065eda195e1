"""librdkafka's in-process cluster, from the copy of the library that confluent-kafka loads.

It starts at once and needs no Java, but keeps only about 5 MB of each partition, cannot look
offsets up by time, only acts out transactions, ignores the settings of topics, and waits for a
session to time out at each rebalance after the first. A second worker causes one, and another
whenever the leader's SyncGroup comes before its own.
"""

import ctypes
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import confluent_kafka
from confluent_kafka import Consumer, TopicPartition

from tests.support.kafka import Brokers
from tests.support.process import PATIENCE

PRODUCER = 0
BROKER_ID = 1
SIGNATURES = {
    "rd_kafka_conf_new": (c_void_p,),
    "rd_kafka_conf_set": (c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_size_t),
    "rd_kafka_new": (c_void_p, c_int, c_void_p, c_char_p, c_size_t),
    "rd_kafka_destroy": (None, c_void_p),
    "rd_kafka_mock_cluster_new": (c_void_p, c_void_p, c_int),
    "rd_kafka_mock_cluster_destroy": (None, c_void_p),
    "rd_kafka_mock_cluster_bootstraps": (c_char_p, c_void_p),
    "rd_kafka_mock_group_initial_rebalance_delay_ms": (None, c_void_p, c_int),
    "rd_kafka_mock_topic_create": (c_int, c_void_p, c_char_p, c_int, c_int),
    "rd_kafka_mock_topic_delete": (c_int, c_void_p, c_char_p),
    "rd_kafka_mock_partition_delete_records": (c_int, c_void_p, c_char_p, c_int, c_int64),
    "rd_kafka_mock_broker_set_down": (c_int, c_void_p, c_int),
    "rd_kafka_mock_broker_set_rtt": (c_int, c_void_p, c_int, c_int),
    "rd_kafka_mock_broker_set_up": (c_int, c_void_p, c_int),
}


def _load():
    [path] = Path(confluent_kafka.__path__[0]).with_suffix(".libs").glob("librdkafka*")
    library = ctypes.CDLL(str(path))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class MockCluster(Brokers):
    """One broker, as a context manager."""

    def __init__(self):
        library = self._library = _load()
        conf = library.rd_kafka_conf_new()
        library.rd_kafka_conf_set(conf, b"log_level", b"3", None, 0)
        library.rd_kafka_conf_set(conf, b"receive.message.max.bytes", b"1000000000", None, 0)
        self._owner = library.rd_kafka_new(PRODUCER, conf, None, 0)
        self._cluster = library.rd_kafka_mock_cluster_new(self._owner, 1)
        library.rd_kafka_mock_group_initial_rebalance_delay_ms(self._cluster, 0)
        super().__init__(library.rd_kafka_mock_cluster_bootstraps(self._cluster).decode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._library.rd_kafka_mock_cluster_destroy(self._cluster)
        self._library.rd_kafka_destroy(self._owner)

    def _create(self, name, partitions, _config):
        if self._library.rd_kafka_mock_topic_create(self._cluster, name.encode(), partitions, 1):
            raise RuntimeError(f"cannot create the topic {name}")

    def create_topics(self, names):
        """Without the wait for their leaders, which takes longer with each topic."""
        for name in names:
            self._create(name, 1, None)

    def _delete(self, name):
        if self._library.rd_kafka_mock_topic_delete(self._cluster, name.encode()):
            raise RuntimeError(f"cannot delete the topic {name}")

    def delete_records(self, topic, before):
        """From the first partition."""
        delete = self._library.rd_kafka_mock_partition_delete_records
        if delete(self._cluster, topic.encode(), 0, before):
            raise RuntimeError(f"cannot delete records from {topic}")

    def committed(self, group):
        """It answers only for the partitions that it is asked about."""
        topics = self.admin.list_topics(timeout=PATIENCE).topics.items()
        places = [TopicPartition(name, each) for name, topic in topics for each in topic.partitions]
        consumer = Consumer({**self._client, "group.id": group})
        found = consumer.committed(places, PATIENCE)
        consumer.close()
        return {(each.topic, each.partition): each.offset for each in found if each.offset >= 0}

    def stop(self):
        """Drops every connection and refuses new ones. The records stay."""
        self._library.rd_kafka_mock_broker_set_down(self._cluster, BROKER_ID)

    def fall_silent(self):
        """Keeps its connections, and holds every answer back for an hour."""
        self._library.rd_kafka_mock_broker_set_rtt(self._cluster, BROKER_ID, 3_600_000)

    def start(self):
        self._library.rd_kafka_mock_broker_set_up(self._cluster, BROKER_ID)
