"""The fleet tracker, against the same commands, already encoded, piped to the same server."""

import contextlib
import json
import tempfile
import threading

from tests.bench.measure import Figure, interleave, run_measured, timed
from tests.support import resp, specs
from tests.support.kafka import shared_kafka
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import unique
from tests.support.producer import Producer
from tests.support.tile38 import PASSWORD, REAL_SERVER, Tile38

TRAINS, POSITIONS = 10_000, 400_000
ROUNDS = 5


def positions():
    for number in range(POSITIONS):
        lat, lon = 50.001 + number % 997 / 200, 3.001 + number % 991 / 200
        yield {"id": f"t{number % TRAINS}", "route": 1 + number % 89, "lat": lat, "lon": lon}


def command(each):
    words = "SET trains {id} FIELD route {route} EX 60 POINT {lat} {lon}".format(**each)
    return resp.encode(words.split())


def pipe(server, commands):
    link, replies = server.connect()
    with link, replies:
        threading.Thread(target=link.sendall, args=(commands,)).start()
        assert replies.read(POSITIONS * len(b"+OK\r\n")) == b"+OK\r\n" * POSITIONS


def compare(kspec, binary, server):
    def measured(write):
        server("DROP", "trains")
        seconds = write()
        assert server.count("trains") == TRAINS
        results.add(str(server("GET", "trains", "t7", "WITHFIELDS")))
        return seconds

    def drain():
        return run_measured(kspec, [binary, "--until-end", "--group", unique("bench")])[0]

    commands, results = b"".join(map(command, positions())), set()
    contenders = {
        "kspec": lambda: measured(drain),
        "pipe": lambda: measured(lambda: timed(pipe, server, commands)),
    }
    seconds = interleave(contenders, ROUNDS)
    assert len(results) == 1, "the two leave different objects"
    detail = " against ".join(f"{POSITIONS / each / 1000:.0f}k" for each in seconds.values())
    share = seconds["pipe"] / seconds["kspec"]
    return [Figure("Tile38 / piped commands", share, at_least=0.9, detail=f"{detail} SET/s")]


def run():
    if not REAL_SERVER:
        print("  not measured: set KSPEC_TEST_TILE38 to a tile38-server")
        return []
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        kafka, server = enter(shared_kafka()), enter(Tile38(enter(tempfile.TemporaryDirectory())))
        topic = kafka.create_topic(partitions=1)
        stack.callback(kafka.delete_topic, topic)
        Producer(kafka.brokers).produce(topic, map(json.dumps, positions()))
        env = {
            "KAFKA_BROKERS": kafka.brokers,
            "TILE38_URL": server.url,
            "TILE38_PASSWORD": PASSWORD,
        }
        kspec = enter(Kspec(enter(tempfile.TemporaryDirectory()), env, RELEASE))
        text = specs.on_topic("fleet-tracker", "trains", topic).replace("trains: {", f"{topic}: {{")
        return compare(kspec, kspec.build(kspec.spec(text)).path, server)
