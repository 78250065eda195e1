"""`kspec letters`: what it counts, shows, hides and discards."""

import json

import pytest

from tests.e2e.numbered import HASTY, ID, NOTE, Numbered, schema
from tests.e2e.test_bad_records import GUARDED, MEND, TO_TABLE, send_mixed
from tests.e2e.test_replay import to_topic
from tests.support import change_events, sinks
from tests.support.avro import record
from tests.support.process import LOOPBACK, free_port, unique
from tests.support.protobuf import protobuf_serializer

MARKER = "4111x1111"
HIDDEN = "(hidden)"
NOWHERE = f"{LOOPBACK}:{free_port()}"


def listed(program, *flags, **options):
    return json.loads(program.run("letters", "--format", "json", *flags, **options).stdout)


def offsets(program, *flags):
    return [letter["offset"] for letter in listed(program, *flags)["letters"]]


def causes(program, *flags):
    return [(each["count"], each["cause"]) for each in listed(program, *flags)["causes"]]


def spec_of(kspec, value, topic="t", source=(), sink=(), **sections):
    """All such specs share a group, and so their letters."""
    source = {
        "brokers": "${KAFKA_BROKERS}",
        "topics": [topic],
        "group": topic,
        "properties": HASTY,
        "value": value,
        **dict(source),
    }
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", **dict(sink)}
    errors = {**TO_TABLE, "keep": "bytes"}
    return kspec.spec({"source": source, "sink": sink, "errors": errors, **sections})


def json_with(**fields):
    return {"format": "json", "fields": fields}


def hexed(text):
    return {"value_hex": text.encode().hex()}


def test_counts_come_first_and_then_the_records(numbered, compile_spec, producer):
    program = compile_spec(numbered.spec(errors=TO_TABLE, sink={"evolve": True}))
    send_mixed(numbered)
    later = schema(ID, NOTE, {"name": "tags", "type": {"type": "array", "items": "int"}})
    numbered.send(note="rude", tags=[1, 2], serializer=producer.avro(later))
    program.run("--until-end")

    lines = program.run("letters").stdout.splitlines()
    assert lines[0] == f"3 dead letters of group {numbered.group} in table rejected"
    assert lines[3].split()[:2] == ["2", "write"] and '"polite"' in lines[3]
    assert lines[4].split()[:2] == ["1", "value"]
    assert '  value    {"id":2,"note":"rude"}' in lines
    assert '  value    {"id":5,"note":"rude","tags":[1,2]}' in lines
    garbage = listed(program, "--stage", "value")["letters"][0]
    assert "schema id" in garbage.pop("error") and "schema id" in garbage.pop("value_note")
    assert garbage == {
        "topic": numbered.topic,
        "partition": 0,
        "offset": 4,
        "timestamp": 1700000000000,
        "stage": "value",
        "key": "k",
        "value": "garbage",
        "headers": {"trace": "0xff"},
    }


def test_a_frozen_binary_decodes_and_hides_what_it_was_built_for(numbered, kspec, producer, db):
    db.execute(GUARDED + "; ALTER TABLE numbers ADD CHECK (id < 0)")
    cut = [{"sql": "SELECT id, left(note, 2) AS note"}]
    spec = numbered.spec(transforms=cut, errors={**TO_TABLE, "keep": "bytes"})
    frozen = kspec.build(spec, "--frozen")
    numbered.send(note=MARKER)
    numbered.send(note=MARKER, serializer=producer.avro(schema(NOTE, ID)))
    kspec("run", spec, "--until-end")
    known, newer = listed(frozen)["letters"]
    assert known["value"] == {"id": 0, "note": HIDDEN}
    assert newer["value"] == HIDDEN and "frozen" in newer["value_note"]


def test_other_formats_are_decoded(kspec, db, producer, registry, topic):
    db.execute("CREATE TABLE t (id bigint CHECK (id < 0))")
    proto = 'syntax = "proto3"; message Row { int64 id = 1; repeated string tags = 2; }'
    producer.produce(
        topic,
        [{"id": 7, "tags": ["a\u202e\x1b"]}],
        protobuf_serializer(registry, proto, "Row"),
        key=lambda _: {"id": 7},
        key_serializer=producer.avro(record("Key", id="int")),
    )
    source = {"registry": "${SCHEMA_REGISTRY_URL}", "key": "avro"}
    only_id = [{"sql": "SELECT id"}]
    program = kspec.jit(spec_of(kspec, "protobuf", topic, source, transforms=only_id))
    program.run("--until-end")
    (letter,) = listed(program)["letters"]
    assert (letter["key"], letter["value"]) == ({"id": 7}, {"id": 7, "tags": ["a\u202e\x1b"]})
    assert r'["a\u202e\u001b"]' in program.run("letters").stdout


@pytest.mark.apache_kafka("transactions")
def test_a_kafka_sinks_letters(kspec, kafka, producer, topic):
    """Its offsets are the group's. A line that does not fit is shown as the text that it is."""
    producer.produce(topic, ["x,a", "2,b", "y,c"])
    source = {"brokers": "${KAFKA_BROKERS}", "topics": [topic], "properties": HASTY}
    source["value"] = {"format": "csv", "fields": {"id": "int64", "name": "string"}}
    sink = {"dialect": "kafka", "topic": kafka.create_topic(), "value": "json"}
    errors = to_topic(unique("letters"))
    program = kspec.jit(kspec.spec({"source": source, "sink": sink, "errors": errors}))
    program.run("--until-end")
    program.run("letters", "--offset", 2, "--discard", 1)
    (letter,) = listed(program)["letters"]
    assert (letter["value"], letter["value_note"]) == ("x,a", "it does not fit its schema")
    assert "1 record: 0 written, 1 bad" in program.run("replay").stderr


def test_a_change_event_hides_a_field_in_both_images_and_its_key(kspec, producer, topic, db):
    key, event = change_events.event(topic, 4111)
    event["payload"] |= {"before": event["payload"]["after"], "op": "u"}
    producer.produce(topic, [event], key=lambda _: key)
    db.execute(f'CREATE TABLE "{topic}" (id text PRIMARY KEY, name text CHECK (false))')
    hashed = "SELECT *, md5(CAST(id AS string)) AS id"
    spec = change_events.spec(topic) | {"errors": {**TO_TABLE, "keep": "coordinates"}}
    spec["transforms"] += [{"sql": hashed}, {"sql": hashed, "part": "key"}]
    program = kspec.jit(kspec.spec(spec))
    program.run("--until-end")
    (letter,) = listed(program)["letters"]
    row = {"id": HIDDEN, "name": "row 4111"}
    assert letter["key"] == {"id": HIDDEN}
    assert letter["value"] == {"before": row, "after": row, "op": "u"}


def test_causes_leave_values_out_and_filters_choose(kspec, db):
    db.execute("""CREATE TABLE t (id bigint PRIMARY KEY, n smallint, day date);
                  INSERT INTO t VALUES (1), (2)""")
    spec = spec_of(kspec, json_with(id="int64", n="int16", day="date"))
    values = [{"id": 1}, {"id": 2}, {"id": 3, "day": "soon"}, {"id": 4, "day": 'a "b" 5'}]
    values += [{"id": 5, "n": 40000 + number} for number in range(250)]
    lines = [
        {"value": value, "timestamp": 1700000000000 + number} for number, value in enumerate(values)
    ]
    sinks.feed(kspec, spec, [*lines, {"value_hex": "00ff", "partition": 3}])
    program = kspec.jit(spec)

    found = causes(program)
    assert [count for count, _ in found] == [250, 2, 2, 1]
    assert found[0][1] == "field n: _ is out of range for int16"
    assert found[1][1].endswith('"t_pkey": Key (id)=_ already exists. (SQLSTATE 23505)')
    assert found[2][1].startswith("field day: _ is not a date")
    assert listed(program, "--partition", 3)["letters"][0]["value_hex"] == "00ff"
    assert offsets(program, "--cause", "T_PKEY") == offsets(program, "--stage", "Write") == [0, 1]
    assert len(offsets(program, "--cause", found[0][1])) == 250
    assert offsets(program, "--topic", "t", "--offset", 3, "--offset=9") == [3, 9]
    assert offsets(program, "--from", 1700000000002, "--to", 1700000000004) == [2, 3]
    few = listed(program, "--limit", 1)
    assert (len(few["letters"]), few["count"], few["total"]) == (1, 255, 255)
    assert program.run("letters").stdout.endswith("and 245 more; --limit 255 shows all\n")
    assert program.run("letters", "--topic", "other").stdout.startswith("0 of 255 dead letters")


def test_no_shape_of_a_bad_record_shows_a_hidden_field(kspec, db):
    """The letters are stored before the spec hides anything, so their errors quote values too."""
    db.execute("""CREATE TABLE t (id bigint, card text UNIQUE, born date, home jsonb);
                  CREATE FUNCTION nag() RETURNS trigger LANGUAGE plpgsql
                      AS 'BEGIN RAISE ''no x% here'', NEW.card; END';
                  CREATE TRIGGER nag BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 1)
                      EXECUTE FUNCTION nag()""")
    db.execute("INSERT INTO t (card) VALUES (%s)", [MARKER])
    value = json_with(id="int16", card="string", born="date", **{"home.street": "string"})
    whole = {"id": "x", "card": MARKER}
    values = [
        {"id": 70000, "card": MARKER, "home": {"street": MARKER, "city": "Oslo"}},
        {"id": 1, "card": MARKER},
        {"id": 2, "card": MARKER},
        {"id": 3, "born": MARKER},
        {"id": 4, "home": MARKER},
        {"id": 5, "home": [MARKER]},
        {"id": "x", "CARD": {"number": MARKER}, "home.street": MARKER},
        {"id": "x", "payload": whole, "text": json.dumps(whole), "cut": json.dumps(whole)[:-1]},
        [whole, MARKER],
        json.dumps(whole),
        MARKER,
    ]
    changed_keys = {
        "__debezium.oldkey": f"Struct{{card={MARKER}}}",
        "__debezium.newkey": json.dumps(whole),
    }
    lines = [hexed(json.dumps(each)) for each in values]
    lines += [
        hexed(json.dumps(whole)[:-1]),
        hexed('{"id": "x", "c\\u0061rd": "' + MARKER + '"}'),
        hexed(f"\0{MARKER}"),
        hexed(""),
        {"value": whole, "headers": changed_keys},
        {"value": whole, "key_hex": MARKER.encode().hex(), "headers": {"Card": MARKER, "via": "a"}},
    ]
    plain = kspec.jit(spec_of(kspec, value))
    assert f"{len(lines)} bad" in sinks.feed(kspec, plain.command[-1], lines).stderr
    assert sum(MARKER in letter["error"] for letter in listed(plain)["letters"]) == 3

    hiding = [
        {"sql": "SELECT *, hmac_sha256('${UNSET}', card) AS card"},
        {"mask_field": "born"},
        {"replace_field": {"exclude": "home.street"}},
    ]
    program = kspec.jit(spec_of(kspec, value, transforms=hiding))
    for flags in (["--limit", 100], ["--format", "json"]):
        process = program.run("letters", "--log-level", "debug", *flags)
        printed = process.stdout + process.stderr
        assert MARKER not in printed and MARKER.encode().hex() not in printed
    letters = listed(program)["letters"]
    assert letters[0]["error"] == "field id: 70000 is out of range for int16"
    home = {"street": HIDDEN, "city": "Oslo"}
    assert letters[0]["value"] == {"id": 70000, "card": HIDDEN, "home": home}
    assert '"t_card_key" (SQLSTATE 23505)' in letters[2]["error"]
    assert letters[-2]["headers"] == dict.fromkeys(changed_keys, HIDDEN)
    assert letters[-1]["headers"] == {"Card": HIDDEN, "via": "a"}
    assert offsets(program, "--cause", MARKER) == []


def test_a_later_schema_shows_no_hidden_field(numbered, kspec, producer, db):
    """One renames the field, and the other does not fit the spec."""
    db.execute(GUARDED + "; ALTER TABLE numbers ADD CHECK (id < 0)")
    errors = {**TO_TABLE, "keep": "coordinates", "incompatible_schema": "bad_record"}
    excluded = [{"replace_field": {"exclude": "note"}}]
    spec = numbered.spec(transforms=excluded, errors=errors)
    built = kspec.build(spec)
    renamed = schema(ID, NOTE | {"name": "remark", "aliases": ["note"]})
    numbered.send(remark=MARKER, serializer=producer.avro(renamed))
    numbered.send(NOTE=MARKER, serializer=producer.avro(schema(ID, NOTE | {"name": "NOTE"})))
    built.run("--until-end")
    for program in (built, kspec.jit(spec)):
        letters = listed(program)["letters"]
        assert [letter["value"] for letter in letters] == [{"id": 0, "remark": HIDDEN}, HIDDEN]
        assert '"NOTE"' in letters[1]["error"]


def test_a_schema_that_does_not_fit_is_decoded_if_nothing_is_hidden(numbered, kspec, producer):
    errors = {**TO_TABLE, "incompatible_schema": "bad_record"}
    spec = numbered.spec(transforms=[{"sql": "SELECT id + 1 AS id"}], errors=errors)
    running = kspec.start("run", spec)
    running.wait_for_log("reading 1 of 1")
    numbered.send(id="one", serializer=producer.avro(schema(ID | {"type": "string"})))
    running.wait_for_log("dead letter for")
    kspec("check", spec, expect=1)
    (letter,) = listed(kspec.jit(spec))["letters"]
    assert "does not fit the spec" in letter["error"] and letter["value"] == {"id": "one"}


def test_offsets_and_replay_work_beside_a_schema_that_does_not_fit(numbered, kspec, producer, db):
    db.execute(GUARDED)
    numbered.send(note="rude")
    counted = [{"sql": "SELECT id + 0 AS id, note"}]
    program = numbered.program(transforms=counted, errors=TO_TABLE)
    program.run("--until-end")
    numbered.send(id="one", serializer=producer.avro(schema(ID | {"type": "string"}, NOTE)))
    program.run("--until-end", expect=1)

    program.run("offsets", "--reset", "latest")
    assert sum(numbered.offsets()) == 2
    db.execute(MEND)
    program.run("replay")
    assert numbered.stored() == [0]

    misspelt = [*counted, {"mask_field": "noet"}]
    spec = numbered.spec(transforms=misspelt, errors={**TO_TABLE, "keep": "bytes"})
    assert '"noet"' in kspec("replay", spec, expect=1).stderr


@pytest.mark.apache_kafka("deleting records")
@pytest.mark.parametrize("place", ["table", "topic"])
def test_coordinates_are_read_from_kafka_while_it_has_them(numbered, kafka, db, place):
    db.execute(GUARDED)
    numbered.send(2, note="rude")
    errors = {"action": "dead_letter", place: unique("letters"), "keep": "coordinates"}
    program = numbered.program(errors=errors)
    program.run("--until-end")
    kafka.delete_records(numbered.topic, 1)
    gone, kept = listed(program)["letters"]
    assert (gone["note"], "value" in gone) == ("Kafka no longer has the record", False)
    assert (kept["stage"], kept["value"]) == ("write", {"id": 1, "note": "rude"})
    if place == "table":
        assert listed(program, "--limit", 0, env={"KAFKA_BROKERS": NOWHERE})["count"] == 2


def test_coordinates_that_go_back_in_one_partition_are_all_read(numbered, db):
    """Each letter needs a seek, which starts the partition again just after stopping it."""
    db.execute(GUARDED)
    numbered.send(12, note="rude")
    program = numbered.program(errors={**TO_TABLE, "keep": "coordinates"})
    program.run("--until-end")
    db.execute("""UPDATE rejected SET ("offset", "timestamp") =
                  (SELECT "offset", "timestamp" FROM rejected r WHERE r.id = 13 - rejected.id)""")
    assert [letter["value"]["id"] for letter in listed(program)["letters"]] == numbered.ids[::-1]


@pytest.mark.apache_kafka("creating topics")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
def test_letters_are_discarded_from_a_topic(numbered, kafka, producer, db, delivery):
    db.execute(GUARDED)
    numbered.send(6, note="rude")
    letters = unique("letters")
    program = numbered.program(errors=to_topic(letters), sink={"delivery": delivery})
    program.run("--until-end")
    repeated = kafka.consume(letters)[3]
    producer.send_bytes(letters, repeated.value(), headers=repeated.headers())
    others = dict(repeated.headers()) | {"__connect.errors.connector.name": "another"}
    producer.send_bytes(letters, repeated.value(), headers=others)
    producer.flush()

    assert "none was discarded" in program.run("letters", "--discard", 1, expect=1).stderr
    program.run("letters", "--offset", 3, "--discard", 1)
    assert offsets(program) == [0, 1, 2, 4, 5]
    end = kafka.end_offset(letters)
    program.run("letters", "--offset", 0, "--offset", 1, "--discard", 2)
    assert (offsets(program), kafka.end_offset(letters)) == ([2, 4, 5], end)

    db.execute(MEND)
    program.run("replay")
    assert (numbered.stored(), offsets(program)) == ([2, 4, 5], [])


@pytest.mark.apache_kafka("creating topics")
def test_connects_letters_in_several_partitions(numbered, kafka, producer, db):
    letters = kafka.create_topic(partitions=3)
    for number in range(4):
        context = {
            "topic": numbered.topic,
            "partition": "0",
            "offset": str(number),
            "stage": "VALUE_CONVERTER",
            "exception.message": f"Cannot take {MARKER}",
        }
        headers = {f"__connect.errors.{name}": text for name, text in context.items()}
        producer.send(letters, {"id": number}, headers=headers, partition=number % 2)
    producer.flush()
    program = numbered.program(errors=to_topic(letters), transforms=[{"mask_field": "note"}])
    assert causes(program, "--stage", "value") == [(4, f"Kafka Connect refused it: {HIDDEN}")]
    program.run("letters", "--offset", 2, "--discard", 1)
    assert offsets(program) == [0, 1, 3]
    assert MARKER not in program.run("letters").stdout


@pytest.mark.apache_kafka("commits from outside a group that has members")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
def test_nothing_is_discarded_beside_a_replay(kspec, kafka, registry, producer, db, delivery):
    numbered = Numbered(kspec, kafka, registry, producer, db, partitions=1)
    numbered.slow_down(0)
    db.execute("ALTER TABLE numbers ADD CONSTRAINT polite CHECK (note <> 'rude')")
    numbered.send(2, note="rude")
    letters = unique("letters")
    program = numbered.program(errors=to_topic(letters), sink={"delivery": delivery})
    program.run("--until-end")
    db.execute(MEND)
    with numbered.held_writes():
        replay = program.start("replay")
        replay.wait_until(numbered.is_held, "a held write")
        refused = program.run("letters", "--offset", 1, "--discard", 1, expect=1)
    assert "a replay is at work" in refused.stderr
    replay.wait()
    assert (numbered.stored(), kafka.end_offset(letters)) == ([0, 1], 2)


@pytest.mark.apache_kafka("creating topics")
def test_a_replay_waits_for_a_discard(kspec, kafka, registry, producer, db):
    numbered = Numbered(kspec, kafka, registry, producer, db, partitions=1)
    db.execute(GUARDED)
    numbered.send(3, note="rude")
    program = numbered.program(errors=to_topic(unique("letters")))
    program.run("--until-end")
    db.execute(f"""{MEND};
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
        CREATE TRIGGER dawdle AFTER UPDATE ON kspec_offsets FOR EACH ROW
            WHEN (new.next_offset > old.next_offset) EXECUTE FUNCTION dawdle()""")

    def members():
        (group,) = kafka.admin.describe_consumer_groups([f"{numbered.group}-replay"]).values()
        return len(group.result().members)

    with numbered.held_writes():
        discard = program.start("letters", "--offset", 1, "--discard", 1)
        discard.wait_until(numbered.is_held, "a held discard")
        replay = program.start("replay")
        replay.wait_until(lambda: members() == 2, "the replay to queue behind the discard")
    discard.wait()
    replay.wait()
    program.run("replay")
    assert numbered.stored() == [0, 2]


@pytest.mark.apache_kafka("creating topics")
def test_nothing_to_list_and_nothing_is_created(numbered, kafka, db):
    letters = unique("letters")
    for errors in (TO_TABLE, to_topic(letters)):
        program = numbered.program(errors=errors)
        assert program.run("letters", "--discard", 0).stdout.startswith("0 dead letters of ")
        assert listed(program) == {"letters": [], "causes": [], "count": 0, "total": 0}
    assert offsets(numbered.program(errors=to_topic(kafka.create_topic()))) == []
    assert db.value("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == 0
    assert letters not in kafka.admin.list_topics().topics
    assert "not dead_letter" in numbered.program().run("letters", expect=1).stderr


def test_unreachable_services(numbered, registry):
    numbered.db.execute(GUARDED)
    numbered.send(note="rude")
    program = numbered.program(errors={**TO_TABLE, "keep": "coordinates"})
    program.run("--until-end")
    in_topic = numbered.program(errors=to_topic("letters"))
    for each, variable, address, name in [
        (program, "DATABASE_URL", f"postgresql://{NOWHERE}/none", "PostgreSQL"),
        (program, "KAFKA_BROKERS", NOWHERE, "Kafka"),
        (in_topic, "KAFKA_BROKERS", NOWHERE, "Kafka"),
    ]:
        process = each.run("letters", "--discard", 1, env={variable: address}, expect=3)
        assert name in process.stderr and not process.stdout
    registry.fail(503, path="/schemas/ids")
    assert "registry" in program.run("letters", "--discard", 1, expect=3).stderr
    assert numbered.db.count("rejected") == 1


@pytest.mark.parametrize(
    "flags",
    ["--discard", "--discard all", "--stage sink", "--format yaml", "--force", "--cause="],
)
def test_wrong_usage(kspec, flags):
    assert "error:" in kspec("letters", spec_of(kspec, "string"), *flags.split(), expect=2).stderr
