"""Each topic has its own code, tables and schemas, and loses them alone."""

import json
import re
from collections import Counter

from tests.support import change_events
from tests.support.process import unique


def compilations(log):
    return Counter(re.findall(r"compiled a new value schema of topic (\S+)", log))


def evictions(log):
    return re.findall(r"evicting topic (\S+): (.*)", log)


def dry_run(kspec, spec, records, **options):
    arguments = ["--input", "-", "--dry-run", "--log-level", "debug"]
    stdin = "\n".join(map(json.dumps, records))
    return kspec("run", kspec.spec(spec), *arguments, stdin=stdin, **options)


def test_more_than_a_thousand_schemas_are_each_compiled_once(kspec):
    topics = [f"t{number}" for number in range(520)]
    records = [change_events.record(topic, number) for number in range(2) for topic in topics]
    run = dry_run(kspec, change_events.spec("t"), records, timeout=300)
    assert compilations(run.stderr) == dict.fromkeys(topics, 1)
    assert [json.loads(line)["table"] for line in run.stdout.splitlines()] == topics * 2


def numbers(*transforms):
    return {
        "source": {"brokers": "${KAFKA_BROKERS}", "topics_regex": "t.*", "value": "int64"},
        "transforms": [{"hoist_field": {"field": "n"}}, *transforms],
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
        "runtime": {"batch": {"records": 100}},
    }


def test_a_topic_with_too_many_tables_is_evicted_alone(kspec):
    quiet = {"topic": "tquiet", "value": 0, "timestamp": 0}
    days = [{"topic": "tdays", "value": n, "timestamp": n * 86_400_000} for n in range(9000)]
    run = dry_run(kspec, numbers("timestamp_router"), [quiet, *days, quiet])
    assert evictions(run.stderr) == [("tdays", "it has gathered too many schemas or tables")]
    assert [json.loads(line)["row"]["n"] for line in run.stdout.splitlines()] == [
        0,
        *range(9000),
        0,
    ]


def test_a_topic_past_the_limit_is_refused_after_the_others_are_written(kspec):
    records = [{"topic": f"t{n}", "value": n} for n in range(10_001)]
    run = dry_run(kspec, numbers(), records, expect=1)
    assert "a worker reads at most 10000 topics, and topic t10000 is one more" in run.stderr
    assert len(run.stdout.splitlines()) == 10_000


def test_a_changed_table_costs_only_its_own_topic(kspec, kafka, producer, db):
    prefix = unique("many")
    altered, indexed, untouched = topics = [kafka.create_topic(f"{prefix}{n}") for n in range(3)]

    def send(number):
        for topic in topics:
            change_events.send(producer, topic, [number])
        producer.flush()

    def wait_for(count):
        for topic in topics:
            sink.wait_for_log(f'created table "{topic}"')
        sink.wait_until(lambda: all(db.count(topic) == count for topic in topics))

    send(1)
    sink = kspec.start("run", kspec.spec(change_events.spec(prefix)), "--log-level", "debug")
    wait_for(1)
    db.execute(f'ALTER TABLE "{altered}" ALTER id TYPE bigint')
    db.execute(f'ALTER TABLE "{indexed}" ADD CHECK (id > 0)')
    send(2)
    wait_for(2)
    assert evictions(sink.stop().stderr) == [(altered, "its table has changed")]
    for topic in (altered, indexed, untouched):
        assert db.query(f'SELECT id FROM "{topic}" ORDER BY id') == [(1,), (2,)]
