"""CPU time at ten times the size, over ten times the CPU time: 1 is linear, and 10 quadratic."""

import json
import os
import subprocess
import tempfile

from tests.bench.measure import Figure
from tests.support import sized
from tests.support.kspec import RELEASE, Kspec
from tests.support.process import tethered
from tests.support.sized import KAFKA_AVRO, KAFKA_JSON, Load, array, items, names, record

ROUNDS = 3
AT_MOST = 2  # Caches alone make large inputs somewhat slower.
COPIES = 100


def connect(count):
    envelope = {"schema": sized.wide_connect(count), "payload": {}}
    return Load("connect_json", body=json.dumps(envelope).encode(), sink=KAFKA_JSON)


def enums(count):
    symbols = "".join(f"{name} = {number};" for number, name in enumerate(names(count, "S")))
    fields = "".join(f"E {name} = {n + 1};" for n, name in enumerate(names(count)))
    schema = f'syntax = "proto3"; message M {{{fields}}} enum E {{{symbols}}}'
    return Load("protobuf", schema, sink=KAFKA_JSON)


def projection(count):
    columns = ", ".join(f"upper({name}) AS {name}" for name in names(count))
    return Load("avro", sized.wide_avro(count), sql=[f"SELECT {columns}"], sink=KAFKA_JSON)


def spec_tests(count):
    test = "- {{name: {}, given: *given, expect: []}}\n"
    first = "tests:\n- {name: first, given: &given [{value: a}], expect: []}\n"
    return Load("string", more_yaml=first + "".join(map(test.format, names(count))))


def avro_items(count):
    schema = record("Top", all=array(record("Item", id="long", name="string")))
    return Load("avro", schema, items(count, b"\x0e\x04ab"), COPIES)


def json_items(count):
    body = json.dumps({"f0": "a", "rest": [{"id": 7, "name": "a\nb"}] * count}).encode()
    return Load("json", sized.wide_json(1), body, COPIES, sink=KAFKA_JSON)


def proto_items(count):
    return Load("protobuf", sized.wide_proto(3), b"\x0a\x00" * count, COPIES)


def empty_items(count):
    return Load("avro", record("Top", all=array("null")), items(count), COPIES)


def matching(expression):
    return lambda count: sized.computed(expression, "some words " * (count // 11), copies=COPIES)


# Each with its usual size, which is generous, so that the time can be measured.
LOADS = {
    "Avro schema, fields": (1000, lambda n: Load("avro", sized.wide_avro(n), sink=KAFKA_AVRO)),
    "Avro schema, names alike": (
        1000,
        lambda n: Load("avro", sized.wide_avro(n, "long_" * 10), sink=KAFKA_JSON),
    ),
    "Protobuf schema, fields": (1000, lambda n: Load("protobuf", sized.wide_proto(n))),
    "Protobuf schema, enums": (1000, enums),
    "JSON Schema, fields": (1000, lambda n: Load("json", sized.wide_json(n), sink=KAFKA_AVRO)),
    "Connect schema, fields": (1000, connect),
    "Spec, aliases": (1000, spec_tests),
    "Spec, computed columns": (400, projection),
    "Avro record, items": (1000, avro_items),
    "Avro record, items of no bytes": (10_000, empty_items),
    "Protobuf record, items": (1000, proto_items),
    "JSON record, items": (200, json_items),
    "Regular expression, bytes": (10_000, matching("regexp_like(f0, '[a-z]+ [0-9]')")),
    "LIKE, bytes": (10_000, matching("f0 LIKE '%words_x%'")),
}


def cpu_seconds(kspec, load):
    """The least of several runs."""
    command = tethered([RELEASE, *load.arguments(kspec)])
    times = []
    for _ in range(ROUNDS):
        child = subprocess.Popen(command, cwd=kspec.folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0, command
        times.append(usage.ru_utime + usage.ru_stime)
    return min(times)


def run():
    with tempfile.TemporaryDirectory() as folder, Kspec(folder, tool=RELEASE) as kspec:
        for name, (usual, make) in LOADS.items():
            # What any size costs would otherwise flatter the ratio.
            fixed, small, large = (cpu_seconds(kspec, make(n)) for n in (1, usual, 10 * usual))
            small, large = small - fixed, large - fixed
            detail = (
                f"{small * 1000:.0f} ms for {usual:,}, {large * 1000:.0f} ms for {10 * usual:,}"
            )
            yield Figure(name, large / (10 * small), at_most=AT_MOST, detail=detail)
