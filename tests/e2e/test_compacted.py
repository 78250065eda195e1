"""Only in a compacted topic does a record that is filtered out delete its row."""

import pytest

from tests.support.producer import Producer

SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      topics: ${TOPIC}
      properties: {session.timeout.ms: 1500, heartbeat.interval.ms: 100}
      key: string
      value: {format: json, fields: {public: boolean}}
    transforms: [{keep_if: public}]
    sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true,
           mode: upsert, keys: id, keys_from: key}
"""


def send(kspec, producer, topic):
    kspec.env["TOPIC"] = topic
    for key, public in [("a", True), ("b", True), ("a", False)]:
        producer.send(topic, {"public": public}, key=key)
    producer.flush()


@pytest.mark.apache_kafka("a topic's settings")
@pytest.mark.parametrize(("policy", "ids"), [("compact", ["b"]), ("delete", ["a", "b"])])
def test_the_brokers_say_which_it_is(kspec, compile_spec, kafka, producer, db, policy, ids):
    send(kspec, producer, kafka.create_topic(config={"cleanup.policy": policy}))
    compile_spec(kspec.spec(SPEC)).run("--until-end")
    assert db.query("SELECT id FROM t ORDER BY id") == [(each,) for each in ids]


def test_the_spec_says_so_where_the_brokers_do_not(kspec, mock_kafka, db):
    send(kspec, Producer(mock_kafka.brokers), mock_kafka.create_topic())
    stopped = kspec("run", kspec.spec(SPEC, "t"), "--until-end", expect=1)
    assert "set source.compacted" in stopped.stderr

    told = SPEC.replace("key: string", "key: string\n      compacted: true")
    kspec("run", kspec.spec(told, "t"), "--until-end")
    assert db.query("SELECT id FROM t") == [("b",)]


def test_a_filter_of_tombstones_needs_no_answer(kspec, mock_kafka, db):
    """It is what Connect's Filter becomes in an imported spec, and makes no row leave."""
    topic = kspec.env["TOPIC"] = mock_kafka.create_topic()
    values = [{"d": {"public": True}}, {"d": None}, None]
    Producer(mock_kafka.brokers).produce(topic, values, key=lambda _: "a")
    spec = SPEC.replace("{public: boolean}", "{d.public: boolean}")
    spec = spec.replace("{keep_if: public}", "{extract_field: d}, {drop_if: $value IS NULL}")
    kspec("run", kspec.spec(spec), "--until-end")
    assert db.query("SELECT id FROM t") == [("a",)]
