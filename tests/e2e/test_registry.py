"""The registry client and the framing of records, against a registry that can misbehave."""

import json
import struct

import pytest

from tests.support.avro import record
from tests.support.kspec import SECRET
from tests.support.producer import Producer
from tests.support.registry import Registry

LOGIN = ("ann@shop", f"{SECRET}:/#?@ ")
TOKEN = f"{SECRET}-token"
URL = "${SCHEMA_REGISTRY_URL}"


ORDER = record("shop.Order", id="long")


def make_spec(kspec, registry=URL, topic="orders", **source):
    source = {"brokers": "${KAFKA_BROKERS}", "topics": topic, "value": "avro", **source}
    return kspec.spec(
        {
            "source": {"registry": registry, **source},
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"},
            "errors": {"action": "skip"},
        }
    )


def check(kspec, server, options=None, env=None, expect=0):
    spec = make_spec(kspec, {"url": URL, **(options or {})})
    return kspec("check", spec, env={"SCHEMA_REGISTRY_URL": server, **(env or {})}, expect=expect)


def framed(schema_id, body=b"\x0e"):
    return struct.pack("!bi", 0, schema_id) + body


def lines(*values):
    return "".join(json.dumps({"value_hex": value.hex()}) + "\n" for value in values)


def dry_run(kspec, *values):
    return kspec("run", make_spec(kspec), "--input", "-", "--dry-run", stdin=lines(*values))


def rows(process):
    return [json.loads(line)["row"] for line in process.stdout.splitlines()]


def requests_under(registry, path):
    return [request for request in registry.requests if request.path.startswith(path)]


def test_basic_login(kspec):
    options = {"user": LOGIN[0], "password": "${PASSWORD}"}
    with Registry(basic=LOGIN) as registry:
        registry.register("orders-value", ORDER)
        check(kspec, registry.url, options, {"PASSWORD": LOGIN[1]})
        registry.requests.clear()
        refused = check(kspec, registry.url, options, {"PASSWORD": SECRET}, expect=3)
    assert f"{registry.url} refused the login" in refused.stderr
    assert len(registry.requests) == 1


def test_login_in_the_url(kspec):
    with Registry(basic=LOGIN) as registry:
        registry.register("orders-value", ORDER)
        good = f"//ann%40shop:{SECRET}%3A%2F%23%3F%40%20@"
        check(kspec, registry.url.replace("//", good) + "/")
        refused = check(kspec, registry.url.replace("//", f"//ann:{SECRET}@"), expect=3)
    assert f"{registry.url} refused the login" in refused.stderr


@pytest.mark.parametrize("password", [f"{SECRET}/x", f"1/{SECRET}", f"1?{SECRET}", f"1#{SECRET}"])
def test_a_password_that_breaks_the_url_is_neither_sent_nor_shown(kspec, registry, password):
    url = registry.url.replace("//", f"//127.0.0.1:{password.replace('1', str(registry.port))}@")
    assert "percent-encode" in check(kspec, url, expect=1).stderr
    assert registry.requests == []


def test_bearer_token_from_a_file(kspec):
    options = {"token": f"${{file:{kspec.write('token', TOKEN + chr(10))}}}"}
    with Registry(token=TOKEN) as registry:
        registry.register("orders-value", ORDER)
        check(kspec, registry.url, options)
        check(kspec, registry.url, {"token": "${TOKEN:-}"}, expect=3)


def test_https(kspec, authority):
    with Registry(authority=authority) as registry:
        registry.register("orders-value", ORDER)
        check(kspec, registry.url, {"ca": str(authority.cert)})
        check(kspec, registry.url, {"ca": "${CA}"}, {"CA": authority.cert.read_text()})
        check(kspec, registry.url, env={"SSL_CERT_FILE": authority.cert})
        assert "source.registry.ca" in check(kspec, registry.url, expect=3).stderr
        assert "PEM" in check(kspec, registry.url, {"ca": "absent.pem"}, expect=1).stderr


def test_files_are_beside_the_spec_whose_folder_no_binary_holds(kspec, authority):
    options = {"url": URL, "ca": "ca.pem", "token": "${file:token}"}
    spec = kspec.write("${deep}/spec.yaml", make_spec(kspec, options).read_text())
    kspec.write("${deep}/ca.pem", authority.cert.read_text())
    kspec.write("${deep}/token", TOKEN)
    with Registry(authority=authority, token=TOKEN) as registry:
        stdin = lines(framed(registry.register("orders-value", ORDER)))
        kspec.env["SCHEMA_REGISTRY_URL"] = registry.url
        assert rows(kspec("run", spec, "--input", "-", "--dry-run", stdin=stdin)) == [{"id": 7}]
        assert "{deep}" not in kspec("build", spec, "--emit", "c", "-o", "-").stdout


def test_client_certificate(kspec, authority):
    identity = authority.issue("sink")
    options = {"ca": str(authority.cert), "cert": str(identity.cert), "key": str(identity.key)}
    with Registry(authority=authority, client_certificates=True) as registry:
        registry.register("orders-value", ORDER)
        check(kspec, registry.url, options)
        check(kspec, registry.url, {"ca": options["ca"]}, expect=3)
        check(kspec, registry.url, {**options, "key": "${KEY}"}, {"KEY": SECRET}, expect=1)


@pytest.mark.parametrize("status", [408, 429, 503])
def test_a_passing_failure_is_retried(kspec, registry, status):
    registry.register("orders-value", ORDER)
    registry.fail(status, times=2)
    check(kspec, registry.url)
    assert [request.status for request in registry.requests] == [status, status, 200, 200, 200]


def test_retries_are_bounded(kspec, registry):
    registry.fail(500)
    assert f"{registry.url} is unavailable" in check(kspec, registry.url, expect=3).stderr
    assert len(registry.requests) == 4


def test_the_next_url_takes_over(kspec, registry):
    registry.register("orders-value", ORDER)
    with Registry() as stopped:
        stopped.stop()
        check(kspec, f"{stopped.url}, " * 4 + registry.url)
        assert "cannot be reached" in check(kspec, stopped.url, expect=3).stderr


def test_a_wrong_path_is_not_a_missing_subject(kspec, registry):
    assert "check source.registry" in check(kspec, f"{registry.url}/api", expect=1).stderr


def test_subjects_are_escaped(kspec, registry):
    subject = "shop/order? 100%#é"
    registry.register(subject, ORDER)
    kspec("check", make_spec(kspec, value={"format": "avro", "subjects": [subject]}))


def test_a_reference_that_two_others_share_is_fetched_once(kspec, registry):
    registry.register("money/v1", record("shop.Money", cents="long"))
    money = [("shop.Money", "money/v1", 1)]
    registry.register("price", record("shop.Price", net="Money"), references=money)
    registry.register("tax", record("shop.Tax", due="Money"), references=money)
    order = record("shop.Order", price="Price", tax="Tax")
    references = [("shop.Price", "price", 1), ("shop.Tax", "tax", 1)]
    schema_id = registry.register("orders-value", order, references=references)

    check(kspec, registry.url)
    assert len(requests_under(registry, "/subjects/money")) == 1
    process = dry_run(kspec, framed(schema_id, b"\x02\x04"))
    assert rows(process) == [{"price": {"net": {"cents": 1}}, "tax": {"due": {"cents": 2}}}]


def test_lists_that_the_server_cuts_short_are_read_whole(kspec, registry):
    registry.default_limit = 2
    for name in "ABCDE":
        registry.register(f"orders-{name}", record(name, id="long"))
    for field in "abcd":
        registry.register("orders-E", record("E", id="long", **{field: "long"}))
    kspec("check", make_spec(kspec, value={"format": "avro", "strategy": "topic_record"}))
    assert requests_under(registry, "/subjects/orders-E/versions/5")


def test_ids_and_references_count_within_a_context(kspec, registry):
    registry.register("money", record("shop.Money", dollars="long"))
    registry.register(":.eu:money", record("shop.Money", cents="long"))
    order, money = record("shop.Order", price="Money"), [("shop.Money", "money", 1)]
    registry.register(":.eu:orders", order, references=money)
    refund = registry.register(":.eu:refunds", {**order, "name": "shop.Refund"}, references=money)

    kspec.env["SUBJECT"] = ":.eu:orders"
    spec = make_spec(kspec, value={"format": "avro", "subjects": ["${SUBJECT}", ":.eu:refunds"]})
    process = kspec("run", spec, "--input", "-", "--dry-run", stdin=lines(framed(refund)))
    assert rows(process) == [{"price": {"cents": 7}}]
    assert not requests_under(registry, "/subjects/money")


def test_references_have_a_limit(kspec, registry):
    references = []
    for level in range(60):
        registry.register(f"level{level}", record(f"R{level}"), references=references)
        references = [(f"R{level}", f"level{level}", 1)]
    registry.register("orders-value", ORDER, references=references)
    assert "50 levels" in check(kspec, registry.url, expect=1).stderr


def test_an_unknown_id_is_a_bad_record_and_a_known_one_is_asked_for_once(kspec, registry):
    known = registry.register("orders-value", ORDER)
    process = dry_run(kspec, *[framed(999), framed(known)] * 3)
    assert rows(process) == [{"id": 7}] * 3
    assert process.stderr.count("no schema with id 999") == 3
    assert len(requests_under(registry, f"/schemas/ids/{known}")) == 1


def test_garbage_ids_are_waited_for_only_twice(kspec, registry):
    registry.register("orders-value", ORDER)
    process = dry_run(kspec, *map(framed, range(900, 920)))
    assert process.stderr.count("no schema with id") == 20
    asked = [len(requests_under(registry, f"/schemas/ids/{id_}")) for id_ in range(900, 920)]
    assert asked == [7] * 2 + [3] * 18


def replay(compile_spec, spec, producer, topic, *values):
    for value in values:
        producer.send_bytes(topic, value)
    producer.flush()
    return compile_spec(spec).run("--dry-run", "--until-end")


def test_a_lagging_registry_is_asked_again(kspec, compile_spec, registry, producer, topic):
    known = registry.register(f"{topic}-value", ORDER)
    registry.fail(40403, times=3, path=f"/schemas/ids/{known}")
    process = replay(compile_spec, make_spec(kspec, topic=topic), producer, topic, framed(known))
    assert rows(process) == [{"id": 7}]


def test_an_id_is_asked_for_at_every_url(kspec, registry):
    registry.register("orders-value", ORDER)
    with Registry(first_id=5) as leader, Registry() as stopped:
        stopped.stop()
        new = leader.register("orders-value", record("shop.Order", id="long", size="long"))
        kspec.env["SCHEMA_REGISTRY_URL"] = f"{registry.url},{stopped.url},{leader.url}"
        assert rows(dry_run(kspec, framed(new, b"\x02\x04"))) == [{"id": 1, "size": 2}]


def test_one_id_in_two_contexts(kspec, compile_spec, registry, kafka, producer, topic):
    other = kafka.create_topic()
    ab, ba = record("Row", a="long", b="long"), record("Row", b="long", a="long")
    registry.register(f"{topic}-value", ab, id=7)
    registry.register(f":.eu:{other}-value", ba, id=7)
    subjects = [f"{topic}-value", f":.eu:{other}-value"]
    spec = make_spec(kspec, topic=[topic, other], value={"format": "avro", "subjects": subjects})
    producer.send_bytes(other, framed(7, b"\x04\x02"))
    process = replay(compile_spec, spec, producer, topic, framed(7, b"\x02\x04"))
    assert rows(process) == [{"a": 1, "b": 2}] * 2


def test_the_registry_finds_the_context_of_the_topics_subject(kspec, registry):
    registry.register("orders-value", ORDER)
    registry.register("refunds-value", record("shop.Refund", cents="long"), id=7)
    registry.register(":.eu:orders-value", record("shop.Order", id="long", size="long"), id=7)
    assert rows(dry_run(kspec, framed(7, b"\x02\x04"))) == [{"id": 1, "size": 2}]


def test_an_id_that_two_listed_contexts_have_is_not_guessed(kspec, registry):
    registry.register(":.eu:a", ORDER, id=7)
    registry.register(":.us:b", record("shop.Refund", id="long"), id=7)
    spec = make_spec(kspec, value={"format": "avro", "subjects": [":.eu:a", ":.us:b"]})
    process = kspec("run", spec, "--input", "-", "--dry-run", stdin=lines(framed(7)))
    assert "is one schema in :.eu:a and another in :.us:b" in process.stderr
    assert rows(process) == []


def test_a_copied_topic_has_the_ids_of_another_subject(kspec, registry):
    registry.register("orders-value", record("shop.Order", id="int"))
    assert rows(dry_run(kspec, framed(registry.register("original", ORDER)))) == [{"id": 7}]


ENCRYPT = {"name": "encryptPII", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": "ENCRYPT"}
MIGRATE = {"name": "upgrade", "kind": "TRANSFORM", "mode": "UPGRADE", "type": "JSONATA"}


@pytest.mark.parametrize(
    ("phase", "rule"),
    [("domainRules", ENCRYPT), ("encodingRules", ENCRYPT), ("migrationRules", MIGRATE)],
)
def test_a_rule_is_an_error_until_the_spec_ignores_it(kspec, registry, phase, rule):
    stdin = lines(framed(registry.register("orders-value", ORDER, ruleSet={phase: [rule]})))
    assert f"ignore_rules: [{rule['name']}]" in kspec("check", make_spec(kspec), expect=1).stderr

    spec = make_spec(kspec, value={"format": "avro", "ignore_rules": [rule["name"]]})
    assert rows(kspec("run", spec, "--input", "-", "--dry-run", stdin=stdin)) == [{"id": 7}]
    kspec("lock", spec)
    spec.write_text(make_spec(kspec).read_text())
    assert "error[K0110]" in kspec("check", spec, "--offline", expect=1).stderr


def test_a_rule_that_changes_nothing_for_a_reader_is_no_error(kspec, registry):
    rules = [{**ENCRYPT, **each} for each in ({"disabled": True}, {"mode": "WRITE"})]
    rules.append({"name": "check", "kind": "CONDITION", "mode": "WRITEREAD", "type": "CEL"})
    known = registry.register("orders-value", ORDER, ruleSet={"domainRules": rules})
    assert rows(dry_run(kspec, framed(known))) == [{"id": 7}]


def test_a_rule_that_comes_later_stops_the_program(kspec, compile_spec, registry, producer, topic):
    plain = registry.register(f"{topic}-value", ORDER)
    running = compile_spec(make_spec(kspec, topic=topic)).start("--dry-run")
    producer.produce(topic, [framed(plain)])
    running.wait_until(lambda: running.stdout)
    encrypted = registry.register(f"{topic}-value", ORDER, ruleSet={"domainRules": [ENCRYPT]})
    producer.produce(topic, [framed(encrypted)])
    assert "error[K0110]" in running.wait(1).stderr
    assert rows(running) == [{"id": 7}]


def test_a_schema_of_another_format_names_the_setting(kspec, registry):
    registry.register("orders-value", ORDER)
    other = registry.register("other", "message A {}", "PROTOBUF")
    assert "set source.value to protobuf" in dry_run(kspec, framed(other, b"\0")).stderr


def test_a_failing_registry_delays_a_record_and_does_not_lose_it(kspec, registry, producer, topic):
    producer.produce(topic, [{"id": 7}], producer.avro(ORDER))
    path = f"/schemas/ids/{registry.register(f'{topic}-value', ORDER)}"
    registry.fail(503, path=path)
    process = kspec.start("run", make_spec(kspec, topic=topic), "--dry-run", "--until-end")
    process.wait_until(lambda: len(requests_under(registry, path)) > 4)
    assert process.stdout == ""
    registry.recover()
    assert rows(process.wait()) == [{"id": 7}]


def test_both_framings_of_keys_and_values_over_https(kspec, compile_spec, kafka, topic, authority):
    key_schema = record("shop.Key", shop="string")
    with Registry(authority=authority, basic=("ann", SECRET)) as registry:
        producer = Producer(kafka.brokers, registry)
        # Without a prefix, five zero fields look like one.
        schema = record("shop.Zeros", **dict.fromkeys("abcde", "long"), id="long")
        for number, framing in enumerate(["prefix", "header", "prefix", "header"]):
            producer.send(
                topic,
                {**dict.fromkeys("abcde", 0), "id": number},
                producer.avro(schema, framing=framing),
                key={"shop": framing},
                key_serializer=producer.avro(key_schema, framing=framing),
            )
        producer.flush()
        kspec.env |= {"SCHEMA_REGISTRY_URL": registry.url, "PASSWORD": SECRET}
        spec = kspec.spec(f"""
            source:
              brokers: ${{KAFKA_BROKERS}}
              topics: ${{TOPIC}}
              registry: {{url: "{URL}", user: ann, password: "${{PASSWORD}}", ca: {authority.cert}}}
              key: avro
              value: avro
            sink: {{dialect: postgres, url: "${{DATABASE_URL}}", mode: upsert, keys_from: key}}
        """)
        process = compile_spec(spec).run("--dry-run", "--until-end")
    found = [(row["shop"], row["id"]) for row in rows(process)]
    assert found == [("prefix", 0), ("header", 1), ("prefix", 2), ("header", 3)]
