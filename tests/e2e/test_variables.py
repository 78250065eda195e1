"""Variables and keys in expressions: what a binary, a lock and a log hold of them."""

import hashlib
import hmac
import itertools
import json

import pytest

from tests.support.avro import record
from tests.support.kspec import SECRET
from tests.support.sinks import feed, values, write_spec

KEY = f"key-{SECRET}"
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: ${TOPIC}
      value: avro
    transforms:
      - keep_if: region = '${REGION}'
      - sql: SELECT id, hmac_sha256('${file:key}', email) AS email FROM t
    sink: {dialect: postgres, url: "${DATABASE_URL}", table: users, create: true}
"""
KEYED = """
    source: {brokers: "${KAFKA_BROKERS}", topics: t, value: {format: json, fields: {email: string}}}
    routes:
      - extract:
          email: hmac_sha256(%s, email)
    sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
    tests:
      - given: {value: {email: ann}}
        expect: {row: {email: "%s"}}
"""


def signed(text, key=KEY):
    return hmac.new(key.encode(), text.encode(), hashlib.sha256).hexdigest()


def test_resolved_once_at_the_start_and_stored_nowhere(kspec, compile_spec, producer, topic, db):
    def produce(schema, *ids):
        users = [{"id": id_, "email": "ann", "region": "eu" if id_ else "us"} for id_ in ids]
        producer.produce(topic, users, producer.avro(schema))

    produce(record("User", id="long", email="string", region="string"), 0, 1)
    kspec.write("key", KEY + "\n")
    kspec.env["REGION"] = "us"
    spec = kspec.spec(SPEC)
    kspec("lock", spec)
    program = compile_spec(spec)
    assert KEY.encode() not in program.path.read_bytes() + spec.with_suffix(".lock").read_bytes()

    running = program.start("--log-level", "debug", env={"REGION": "eu"})
    running.wait_until(lambda: db.count("users") == 1)
    # Code for a later schema is compiled while it runs, and sees the values of the start too.
    kspec.write("key", "another")
    produce(record("User", region="string", email="string", id="long"), 0, 2)
    running.wait_until(lambda: db.count("users") == 2)
    running.stop()
    assert db.query("TABLE users ORDER BY id") == [(1, signed("ann")), (2, signed("ann"))]
    kspec("offsets", spec, env={"REGION": None})


@pytest.mark.parametrize(
    "key",
    [f"'{KEY}'", f"'${{KEY:-{KEY}}}'", f"from_base64('{SECRET}')", f"'{KEY}' || email"],
)
def test_build_refuses_a_key_that_is_written_out(kspec, key):
    spec = kspec.spec(KEYED % (key, ""))
    kspec("check", spec)
    stderr = kspec("build", spec, "--emit", "c", "-o", "-", expect=1).stderr
    assert "error[K0022]: hmac_sha256() spells out its key" in stderr
    assert "***" in stderr


@pytest.mark.parametrize(("value", "code"), [(KEY, 1), ("${KEY}", 0)])
def test_build_follows_a_key_through_a_field(kspec, value, code):
    transforms = [
        {"insert_field": {"static_field": "k", "static_value": value}},
        {"sql": "SELECT hmac_sha256(k, email) AS email FROM t"},
    ]
    spec = write_spec(kspec, {"email": "string"}, transforms=transforms)
    built = kspec("build", spec, "--emit", "c", "-o", "-", expect=code)
    assert ("error[K0022]" in built.stderr) == bool(code)


@pytest.mark.parametrize(
    ("key", "meant"), [("'${KEY}'", KEY), ("'${KEY}' || ':a'", KEY + ":a"), ("email", "ann")]
)
def test_build_takes_any_other_key(kspec, db, key, meant):
    spec = kspec.spec(KEYED % (key, signed("ann", meant)))
    kspec.env["KEY"] = KEY
    assert KEY not in kspec("build", spec, "--emit", "c", "-o", "-").stdout
    kspec("test", spec)
    feed(kspec, spec, values([{"email": "ann"}]))
    assert db.query("TABLE t") == [(signed("ann", meant),)]


def test_in_a_specs_own_test_an_unset_variable_stands_for_its_name(kspec):
    tested = kspec("test", kspec.spec(KEYED % ("'${KEY}'", signed("ann", "KEY"))))
    assert "1 passed" in tested.stdout


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
def test_regexp_replace_agrees_with_postgresql(kspec, db, compiler):
    texts = ["", "abc", "aBbC größer", "a-b-c" * 50]
    patterns = ["b", "x*", "b*", "(a)(x)?", "^.", "[a-c]$", r"\s+", "ö"]
    replacements = ["", "$1 ${0}", r"<\&|\1|\2|\9>", "\\", r"\\1\n", "é" * 99]
    rows = [
        {"s": s, "p": p, "r": r} for s, p, r in itertools.product(texts, patterns, replacements)
    ]
    calls = [f"regexp_replace(s, p, r{flags})" for flags in ("", ", 'g'", ", 'gi'")]
    select = ", ".join(f"{call} AS c{i}" for i, call in enumerate(calls))
    spec = write_spec(
        kspec,
        {"s": "string", "p": "string", "r": "string"},
        sink={"create": True},
        transforms=[{"sql": f"SELECT *, {select} FROM t"}],
    )
    lines = "".join(json.dumps({"value": row}) + "\n" for row in rows)
    kspec("run", spec, "--input", "-", "--compiler", compiler, stdin=lines)
    assert db.count("t") == len(rows)
    assert db.query(f"SELECT * FROM t WHERE (c0, c1, c2) <> ({', '.join(calls)})") == []
