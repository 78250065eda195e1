"""Topics that only `identifiers` leads to one table, where only a running program sees them."""

import re

from tests.support.process import unique

CLASH = "would both be table"


def make_spec(kspec, transforms=None):
    source = {"brokers": "${KAFKA_BROKERS}", "topics_regex": "${PATTERN}"}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True}
    return kspec.spec(
        {
            "source": {**source, "value": {"format": "json", "fields": {"id": "int32"}}},
            **({"transforms": transforms} if transforms else {}),
            "sink": {**sink, "identifiers": "snake_case"},
        }
    )


def test_a_new_topic_does_not_join_an_idle_one(kspec, compile_spec, kafka, producer, db):
    stem = re.sub("[^a-z0-9]", "", unique("t"))
    kspec.env["PATTERN"] = f"{stem}.b"
    producer.produce(kafka.create_topic(f"{stem}.b"), [{"id": 1}])
    program = compile_spec(make_spec(kspec))
    program.run("--until-end")

    producer.produce(kafka.create_topic(f"{stem}-b"), [{"id": 2}])
    assert CLASH in program.run("--until-end", expect=1).stderr
    assert db.query(f"TABLE {stem}_b") == [(1,)]


def test_routed_topics_are_told_apart(kspec, compile_spec, kafka, producer, db):
    stem = re.sub("[^a-z0-9]", "", unique("t"))
    kspec.env["PATTERN"] = f"{stem}.*"
    for name in ("1-a.b", "2-a-b"):
        producer.produce(kafka.create_topic(stem + name), [{"id": 1}])
    spec = make_spec(kspec, [{"regex_router": {"regex": ".*?-(.*)", "replacement": "$1"}}])
    assert CLASH in compile_spec(spec).run("--until-end", expect=1).stderr
