"""Starting, stopping and watching a pipeline."""

import json
import os
import pty
import re
import select
import signal
import socket
import subprocess
from datetime import date, timedelta

import pytest

from tests.support.process import LOOPBACK, PATIENCE, free_port, tethered


@pytest.mark.apache_kafka("commits while a group rebalances")
def test_until_end_writes_everything_and_a_restart_only_what_is_new(spread, compile_spec, kafka):
    program = compile_spec(spread.spec(runtime={"workers": 2}))
    spread.send(1000)
    assert "1000 records: 1000 written" in program.run("--until-end").stderr
    spread.send(4)
    assert "4 records: 4 written" in program.run("--until-end").stderr
    assert "0 records" in program.run("--until-end").stderr

    assert spread.stored() == spread.ids
    assert spread.offsets() == [251] * 4
    assert kafka.committed(spread.group) == {(spread.topic, i): 251 for i in range(4)}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_lets_the_write_in_progress_commit(numbered, stop):
    numbered.slow_down(0.3)
    running = numbered.program().start()
    with numbered.held_writes():
        numbered.send(1)
        running.wait_until(numbered.is_held)
        running.signal(stop)
    assert "1 record: 1 written" in running.wait().stderr
    assert (numbered.stored(), numbered.offsets()) == ([0], [1])


def test_a_signal_ends_a_start_that_waits_for_the_registry(kspec):
    with socket.create_server((LOOPBACK, 0)) as silent:
        silent.settimeout(PATIENCE)
        registry = "http://{}:{}".format(*silent.getsockname())
        source = {"brokers": f"{LOOPBACK}:{free_port()}", "registry": registry}
        sink = {"dialect": "sqlite", "url": "a.db"}
        spec = {"source": {**source, "topics": "a", "value": "avro"}, "sink": sink}
        starting = kspec.start("run", kspec.spec(spec))
        with silent.accept()[0]:
            starting.stop()


def test_limit_stops_after_so_many_records(numbered):
    numbered.send(10)
    program = numbered.program()
    program.run("--limit", "3")
    program.run("--limit=4")
    assert (numbered.stored(), numbered.offsets()) == (numbered.ids[:7], [7])


def test_start_latest_is_stored_before_any_record_arrives(numbered):
    numbered.send(5)
    program = numbered.program(source={"start": "latest"})
    program.run("--until-end")
    later = numbered.send(2)
    program.run("--until-end")
    assert numbered.stored() == later


def test_a_dry_run_prints_rows_and_changes_nothing(spread, kafka):
    spread.send(6, note="é")
    nowhere = {"DATABASE_URL": None}
    output = spread.program().run("--dry-run", "--until-end", env=nowhere).stdout
    lines = sorted(map(json.loads, output.splitlines()), key=lambda line: line["row"]["id"])
    assert lines == [
        {"op": "insert", "table": "numbers", "row": {"id": i, "note": "é"}} for i in spread.ids
    ]
    groups = kafka.admin.list_consumer_groups().result(PATIENCE).valid
    assert spread.group not in [group.group_id for group in groups]


def test_a_terminal_shows_progress(numbered, kspec):
    numbered.send(7)
    ours, theirs = pty.openpty()
    command = tethered([kspec.tool, "run", numbered.spec()])
    child = subprocess.Popen(command, stderr=theirs, env={**os.environ, **kspec.env})
    screen = b""
    try:
        while not re.search(rb"7 records: 7 written; \d+ records/s", screen):
            assert select.select([ours], [], [], PATIENCE)[0], screen
            screen += os.read(ours, 4096)
    finally:
        child.terminate()
        assert child.wait(PATIENCE) == 0
        os.close(ours)
        os.close(theirs)


def test_rows_from_a_slow_pipe_are_not_held_back(kspec):
    spec = kspec.spec("""
        source: {brokers: "${BROKERS}", topics: words, value: string}
        transforms: [hoist_field: {field: word}]
        sink: {dialect: postgres, url: "${DATABASE_URL}"}
    """)
    command = tethered([kspec.tool, "run", spec, "--input", "-", "--dry-run"])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for word in ("one", "two"):
            os.write(child.stdin.fileno(), b'{"topic": "words", "value": "%s"}\n' % word.encode())
            assert select.select([child.stdout], [], [], PATIENCE)[0]
            assert json.loads(child.stdout.readline())["row"] == {"word": word}
    assert child.returncode == 0


def test_more_tables_than_the_caches_hold(kspec):
    spec = kspec.spec("""
        source: {brokers: "${BROKERS}", topics: days, value: int64}
        transforms: [hoist_field: {field: day}, timestamp_router]
        sink: {dialect: postgres, url: "${DATABASE_URL}"}
        runtime: {batch: {records: 500}}
    """)
    days = [*range(10_000), 0]
    lines = (json.dumps({"topic": "days", "value": n, "timestamp": n * 86_400_000}) for n in days)
    output = kspec("run", spec, "--input", "-", "--dry-run", stdin="\n".join(lines)).stdout
    rows = [(line["table"], line["row"]["day"]) for line in map(json.loads, output.splitlines())]
    assert rows == [(f"days-{date(1970, 1, 1) + timedelta(n):%Y%m%d}", n) for n in days]


def test_a_json_log_is_nothing_but_json(numbered):
    numbered.send(2)
    log = numbered.program().run("--until-end", "--log-format", "json").stderr
    last = [json.loads(line) for line in log.splitlines()][-1]
    assert last["level"] == "info"
    assert last["message"].startswith("2 records: 2 written")


def test_a_service_that_cannot_be_reached_at_the_start_is_named(numbered, kspec):
    program = kspec.build(numbered.spec())
    closed = f"{LOOPBACK}:{free_port()}"
    for variable, address, name in [
        ("KAFKA_BROKERS", closed, "Kafka"),
        ("SCHEMA_REGISTRY_URL", f"http://user:s3cret@{closed}", "registry"),
        ("DATABASE_URL", f"postgresql://user:s3cret@{closed}/db", "PostgreSQL"),
    ]:
        message = program.run(env={variable: address}, expect=3).stderr
        assert name.lower() in message.lower()
        assert closed.split(":")[1] in message


@pytest.mark.apache_kafka("TLS and SASL")
def test_a_refused_login_is_named(numbered, kafka, db):
    wrong = db.server.url(db.name, "kspec", "wrong-s3cret")
    assert "PostgreSQL" in numbered.program().run(env={"DATABASE_URL": wrong}, expect=3).stderr

    properties = {**kafka.secure_properties, "sasl.password": "${PASSWORD}"}
    program = numbered.program(source={"brokers": kafka.secure_brokers}, properties=properties)
    assert "refused the login" in program.run(env={"PASSWORD": "wrong-s3cret"}, expect=3).stderr


def test_what_is_missing_is_named(numbered, kafka):
    numbered.send(1)
    message = numbered.program(sink={"create": False}).run("--until-end", expect=1).stderr
    assert 'table "numbers" does not exist' in message

    too_long = numbered.program(sink={"table": "${PREFIX}${topic}"})
    assert "keeps only 63" in too_long.run(env={"PREFIX": "x" * 60}, expect=1).stderr

    unsafe = numbered.program(properties={"enable.auto.commit": "true"})
    assert "enable.auto.commit" in unsafe.run(expect=1).stderr

    kafka.delete_topic(numbered.topic)
    assert f"has no topic {numbered.topic}" in numbered.program().run(expect=1).stderr


def test_wrong_usage(numbered, kspec):
    program = kspec.build(numbered.spec())
    for arguments, complaint in [
        (["--untilend"], 'unknown argument "--untilend"'),
        (["--limit"], "--limit needs a value"),
        (["--limit", "-1"], "is not a whole number"),
        (["--from", "2024-03-27"], "need --group"),
        (["--group", "g", "--from", "1711497600"], "is not a time"),
        (["--group", "g", "--from", "2024-03-27", "--to", "2024-03-26"], "later than --from"),
        (["--reset", "earliest"], "run does not take --reset"),
        (["offsets", "--set", "orders=5"], "TOPIC:PARTITION=OFFSET"),
    ]:
        assert complaint in program.run(*arguments, expect=2).stderr
    assert "--until-end" in program.run("--help").stdout
    assert "--reset" in program.run("offsets", "--help").stdout
    assert "kspec" in program.run("--version").stdout
