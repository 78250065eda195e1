"""The Tile38 sink. tests/support/tile38.py says which server it meets."""

import contextlib
import json
import select
import signal
import socket
import ssl
import threading

import pytest

from tests.support import specs
from tests.support.process import LOOPBACK, free_port
from tests.support.tile38 import PASSWORD, Tile38

ZONES = """
    source: {brokers: "${KAFKA_BROKERS}", topics: zones, key: string, value: json}
    sink:
      dialect: tile38
      url: ${TILE38_URL}
      password: ${TILE38_PASSWORD:-}
      tls: {ca: "${CA:-}"}
      commands: {zones: zones event.id OBJECT event.shape}
"""


@pytest.fixture
def tile38(kspec, tmp_path_factory):
    with Tile38(tmp_path_factory.mktemp("tile38")) as server:
        kspec.env.update(TILE38_URL=server.url, TILE38_PASSWORD=PASSWORD)
        yield server


def fleet(kspec, topic, flush_timeout="30s"):
    text = specs.on_topic("fleet-tracker", "trains", topic).replace("trains: {", f"{topic}: {{")
    text = text.replace("name: fleet-tracker", f"name: {topic}")
    return kspec.spec(text.replace("  commands:", f"  flush_timeout: {flush_timeout}\n  commands:"))


def train(name, lat=52.5, route=66):
    return {"id": name, "route": route, "lat": lat, "lon": 4.5}


def send(producer, topic, trains):
    producer.produce(topic, trains, key=lambda each: each["id"])


def zones(*kinds):
    shapes = [{"type": kind, "coordinates": [1, 2]} for kind in kinds]
    lines = [{"value": {"id": number, "shape": shape}} for number, shape in enumerate(shapes)]
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def test_fleet_tracker(kspec, compile_spec, producer, topic, tile38):
    far = train("far", 10)
    send(
        producer, topic, [train("IC 21", 1, 1), train("IC 21"), far, train("gone"), train("x", 999)]
    )
    producer.produce(topic, [None], key=lambda _: "gone")

    process = compile_spec(fleet(kspec, topic)).run("--until-end")

    shape, fields = tile38("GET", "trains", "IC 21", "WITHFIELDS")
    assert json.loads(shape) == {"type": "Point", "coordinates": [4.5, 52.5]}
    assert fields == ["route", "66"]
    assert tile38("NEARBY", "trains", "IDS", "POINT", 52.5, 4.5, 1000) == [0, ["IC 21"]]
    assert 0 < tile38("TTL", "trains", "far") <= 60
    assert tile38.count("trains") == 2
    assert "field lat: 999 is not a latitude" in process.stderr


def test_a_field_takes_a_value_that_the_server_thinks_equal(kspec, tile38):
    changes = [("aB3x", "Ab3X"), (2**53, 2**53 + 1), (10**16 + 1, 1e16), (7, 8)]
    for value in changes[0]:
        tile38("SET", "plain", 0, "FIELD", "a", value, "POINT", 1, 2)
    assert tile38("GET", "plain", 0, "WITHFIELDS")[1] == ["a", "aB3x"], "the server has changed"

    command = "zones event.id FIELD a event.a FIELD b 5 FIELD c event.a EX 60 POINT 1 2"
    spec = kspec.spec(ZONES.replace("zones event.id OBJECT event.shape", command))
    for values in zip(*changes, strict=True):
        lines = [json.dumps({"value": {"id": id_, "a": a}}) for id_, a in enumerate(values)]
        kspec("run", spec, "--input", "-", stdin="\n".join(lines))
    for number, (_, new) in enumerate(changes):
        fields = ["a", str(new), "b", "5", "c", str(new)]
        assert tile38("GET", "zones", number, "WITHFIELDS")[1] == fields


def test_a_restart_does_not_trust_the_tombstone_that_stopped_it(
    kspec, compile_spec, producer, topic, tile38
):
    spec = fleet(kspec, topic)
    program = compile_spec(kspec.spec(spec.read_text().replace("errors: skip", "errors: stop")))
    producer.produce(topic, [train("a"), train("b"), None], key=lambda _: "a")
    for _ in range(2):
        assert "whose key is not event.id" in program.run("--until-end", expect=1).stderr
        assert tile38.count("trains") == 2


def test_outages_lose_nothing(kspec, producer, topic, tile38):
    def wave(number):
        send(producer, topic, [train(f"{number}-{i}") for i in range(3000)])

    def has_recovered():
        """Until then a new failure is part of the last outage, and gets no warning of its own."""
        log = process.stderr
        return log.count("writing again") == log.count("retrying")

    def arrived(waves):
        process.wait_until(lambda: tile38.count("trains") == 3000 * waves, f"{waves} waves")
        process.wait_until(has_recovered)

    wave(0)
    process = kspec.start("run", fleet(kspec, topic, flush_timeout="2s"))
    process.wait_until(lambda: tile38.count("trains") > 0, "the first train")
    tile38.kill()
    wave(1)
    process.wait_for_log("Tile38 at")
    tile38.start()
    arrived(2)

    tile38("READONLY", "yes")
    wave(2)
    process.wait_for_log("read only")
    tile38("READONLY", "no")
    arrived(3)

    tile38.signal(signal.SIGSTOP)
    wave(3)
    process.wait_for_log("no reply within sink.flush_timeout")
    tile38.signal(signal.SIGCONT)
    arrived(4)
    assert "bad record" not in process.stop().stderr


def test_what_the_server_refuses_is_a_bad_record(kspec, tile38):
    records = zones("Point", "Blob", "Point")
    stderr = kspec("run", kspec.spec(ZONES), "--input", "-", stdin=records, expect=1).stderr
    assert "offset 1: Tile38: ERR type 'Blob' is unknown" in stderr
    assert tile38("GET", "zones", 0, "WITHFIELDS")

    kspec("run", kspec.spec(ZONES + "    errors: skip"), "--input", "-", stdin=records)
    assert tile38.count("zones") == 2


@pytest.mark.parametrize(
    ("env", "code", "complaint"),
    [
        ({"TILE38_PASSWORD": "wrong-s3cret"}, 3, "invalid password"),
        ({"TILE38_PASSWORD": ""}, 3, "authentication required"),
        ({"TILE38_URL": "tile38://127.0.0.1:{closed}"}, 3, "Tile38 at 127.0.0.1"),
        ({"TILE38_URL": "tile38://:wrong-s3cret@127.0.0.1:{closed}"}, 1, "goes in sink.password"),
    ],
)
@pytest.mark.usefixtures("tile38")
def test_a_failed_start_is_explained(kspec, env, code, complaint):
    env = {name: value.format(closed=free_port()) for name, value in env.items()}
    process = kspec("run", kspec.spec(ZONES), "--input", "-", env=env, expect=code)
    assert complaint in process.stderr
    assert "s3cret" not in process.stderr


@contextlib.contextmanager
def tls_in_front_of(port, identity):
    """Tile38 has no TLS of its own, so a proxy ends it. This one serves a single connection."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.cert, identity.key)

    def relay():
        with (
            contextlib.suppress(OSError),
            context.wrap_socket(listener.accept()[0], server_side=True) as client,
            socket.create_connection((LOOPBACK, port)) as server,
        ):
            while data := (ready := select.select([client, server], [], [])[0][0]).recv(1 << 20):
                (server if ready is client else client).sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]


def test_tls(kspec, tile38, authority):
    def run(ca, expect):
        with tls_in_front_of(tile38.port, authority.issue("tile38")) as port:
            env = {"TILE38_URL": f"tile38s://{LOOPBACK}:{port}", "CA": ca}
            return kspec("run", spec, "--input", "-", stdin=zones("Point"), env=env, expect=expect)

    spec = kspec.spec(ZONES)
    assert "certificate verify failed" in run("", 3).stderr
    assert tile38.count("zones") == 0
    run(authority.cert, 0)
    assert tile38.count("zones") == 1
