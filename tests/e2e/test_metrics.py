"""What an operator sees: metrics, probes, the log of a retry, and rotated secrets."""

import contextlib
import http.client
import socket
import struct

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.e2e.numbered import ID, NOTE, schema
from tests.support.kspec import SECRET
from tests.support.process import LOOPBACK, PATIENCE, unique

ANY_PORT = {"metrics": f"{LOOPBACK}:0"}


class Pages:
    """The listener of a running program."""

    def __init__(self, running):
        self.running = running
        self.port = int(running.wait_for_log(r"/readyz on \S+, port (\d+)")[1])

    def get(self, path, method="GET"):
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def samples(self, name, label=None):
        """{the label's value: the sample's}, or without a label the one sample's value."""
        status, text = self.get("/metrics")
        assert status == 200
        families = text_string_to_metric_families(text)
        found = [s for family in families for s in family.samples if s.name == name]
        if label:
            return {sample.labels[label]: sample.value for sample in found}
        (sample,) = found
        return sample.value

    def wait_for_written(self, count):
        """A row is visible before the program hears that it was committed."""
        self.running.wait_until(
            lambda: self.samples("kspec_records_total", "outcome")["written"] == count,
            f"{count} records written",
        )

    def wait_for_lag(self, expected):
        self.running.wait_until(
            lambda: self.samples("kspec_lag_offsets", "partition") == expected, f"lag {expected}"
        )

    def wait_for_readiness(self, status):
        self.running.wait_until(lambda: self.get("/readyz")[0] == status, f"/readyz {status}")

    def connect(self):
        return socket.create_connection((LOOPBACK, self.port), PATIENCE)


def test_metrics_count_what_happened(numbered, producer, compile_spec):
    numbered.slow_down(0.03)
    spec = numbered.spec(
        transforms=[{"drop_if": "id = 2"}], errors={"action": "skip"}, runtime=ANY_PORT
    )
    running = compile_spec(spec).start()
    pages = Pages(running)
    running.wait_for_log("reading 1 of 1")
    compiled = pages.samples("kspec_compilations_total", "result")["ok"]
    numbered.send(5)
    running.wait_until(lambda: pages.samples("kspec_records_total", "outcome")["written"] == 4)
    numbered.send_garbage(3)
    producer.produce(numbered.topic, [None, None])
    numbered.send(serializer=producer.avro(schema(NOTE, ID)))

    outcomes = {"written": 5, "filtered": 1, "skipped_tombstone": 2, "superseded": 0, "bad": 3}
    outcomes["unmatched"] = 0
    running.wait_until(lambda: pages.samples("kspec_records_total", "outcome") == outcomes)
    errors = pages.samples("kspec_errors_total", "class")
    assert errors == {"outage": 0, "fenced": 0, "table_changed": 0, "bad_record": 3}
    assert pages.samples("kspec_compilations_total", "result") == {"ok": compiled + 1, "failed": 0}
    copy_row = struct.pack("!hiqi", 2, 8, 0, -1)
    assert pages.samples("kspec_written_bytes_total") == 5 * len(copy_row)

    for name in ("kspec_batch_seconds", "kspec_commit_seconds"):
        buckets = pages.samples(f"{name}_bucket", "le")
        assert list(buckets.values()) == sorted(buckets.values())
        assert buckets["+Inf"] == pages.samples(f"{name}_count") >= buckets["0.025"] + 2
    assert (
        pages.samples("kspec_batch_seconds_sum") >= pages.samples("kspec_commit_seconds_sum") > 0.05
    )
    running.stop()


def test_through_an_outage_it_is_alive_and_not_ready_and_says_so_once(spread, postgres):
    # So small that the consumer stops fetching, and learns of no new record.
    prefetch = {"queued.min.messages": 1}
    running = spread.program(properties=prefetch, runtime=ANY_PORT).start()
    pages = Pages(running)
    spread.send(4)
    pages.wait_for_written(4)
    assert pages.get("/readyz") == (200, "ready\n")

    postgres.stop()
    try:
        spread.send(4)
        running.wait_until(lambda: pages.samples("kspec_errors_total", "class")["outage"] >= 4)
        spread.send(9)
        pages.wait_for_lag({"0": 4, "1": 3, "2": 3, "3": 3})
        assert pages.get("/readyz") == (503, "waiting out an outage\n")
        assert pages.samples("kspec_ready") == 0
        assert pages.get("/healthz") == (200, "alive\n")
    finally:
        postgres.start()
    pages.wait_for_readiness(200)
    pages.wait_for_lag(dict.fromkeys("0123", 0))

    log = running.stop().stderr
    assert spread.stored() == spread.ids
    assert log.count("warn:") == log.count("retrying") == log.count("writing again") == 1


def test_an_idle_pipeline_reconnects_with_a_rotated_password(numbered, kspec, postgres, db):
    role = unique("role").replace("-", "_")
    postgres.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'old-{SECRET}'")
    db.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
    secret = kspec.write("password", f"old-{SECRET}\n")
    running = numbered.program(
        sink={"user": role, "password": f"${{file:{secret}}}"},
        properties={"topic.metadata.refresh.interval.ms": 200},
        runtime=ANY_PORT,
    ).start()
    pages = Pages(running)
    running.wait_for_log("reading 1 of 1")

    postgres.execute(f"ALTER ROLE {role} PASSWORD 'new-{SECRET}'")
    secret.write_text(f"new-{SECRET}\n")
    postgres.execute(
        f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '{role}'"
    )
    running.wait_for_log("writing again")
    pages.wait_for_readiness(200)
    numbered.send(3)
    pages.wait_for_written(3)
    running.stop()


def test_slow_and_rude_clients_hold_up_nobody(numbered):
    running = numbered.program(runtime=ANY_PORT).start()
    pages = Pages(running)

    def status_of(*pieces):
        with pages.connect() as client:
            for piece in pieces:
                client.sendall(piece)
                assert pages.get("/healthz")[0] == 200
            return int(client.makefile("rb").read().split()[1])

    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(pages.connect()).sendall(b"GET /metr")
        with pages.connect() as resetting:
            resetting.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            resetting.sendall(b"GET /metrics HTTP/1.1\r\n\r\n")

        assert status_of(b"GET /hea", b"lthz?verbose HTTP/1.1\r", b"\n\r", b"\n") == 200
        assert status_of(b"GET /healthz HTTP/1.0\n\n") == 200
        assert status_of(b"GET\r\n\r\n") == 400
        assert status_of(b"GET /metrics HTTP/1.1\r\nCookie: " + b"x" * 50_000) == 400
        assert pages.get("/metrics", "POST")[0] == 405
        assert pages.get("/metrics", "HEAD") == (200, "")
        assert pages.get("/")[0] == 404
        running.stop()


@pytest.mark.apache_kafka("looking offsets up by time")
def test_a_taken_port_stops_the_pipeline_but_not_what_runs_beside_it(numbered):
    numbered.send(2)
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        program = numbered.program(runtime={"metrics": f"{LOOPBACK}:{port}"})
        log = program.run(expect=1).stderr
        assert f"cannot listen on {LOOPBACK}, port {port}: Address already in use" in log
        assert len(program.run("--dry-run", "--until-end").stdout.splitlines()) == 2
        program.run("--group", unique("backfill"), "--from", "2020-01-01")
    assert numbered.stored() == numbered.ids


@pytest.mark.parametrize("address", ["9464", "localhost:65536", "http://localhost:9464"])
def test_what_is_no_address_is_refused(numbered, kspec, address):
    checked = kspec("check", numbered.spec(runtime={"metrics": address}), expect=1)
    started = numbered.program(runtime={"metrics": "${AT}"}).run(env={"AT": address}, expect=1)
    assert "write HOST:PORT" in checked.stderr
    assert "write HOST:PORT" in started.stderr
