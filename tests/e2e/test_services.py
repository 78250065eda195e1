"""Topics and logins as real clusters have them."""

import re

import pytest
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from tests.support.kspec import SECRET
from tests.support.pgbouncer import pgbouncer
from tests.support.process import PATIENCE, unique, wait_until
from tests.support.producer import Producer

CODECS = ("gzip", "snappy", "lz4", "zstd")


@pytest.mark.apache_kafka("log files, to show that the codec was used")
def test_every_compression_codec(numbered, kafka, registry, compile_spec):
    log = kafka.folder / "data" / f"{numbered.topic}-0" / f"{0:020}.log"
    wait_until(log.exists, "the partition's log")
    for codec in CODECS:
        before = log.stat().st_size
        producer = Producer(kafka.brokers, registry, {"compression.type": codec})
        numbered.send(20, producer=producer, note=codec * 1000)
        assert log.stat().st_size - before < 20 * 1000, f"{codec} was not used"

    compile_spec(numbered.spec()).run("--until-end")
    assert numbered.stored() == numbered.ids
    notes = numbered.db.query("SELECT note, count(*) FROM numbers GROUP BY 1 ORDER BY min(id)")
    assert notes == [(codec * 1000, 20) for codec in CODECS]


@pytest.mark.apache_kafka("transactions")
def test_an_open_transaction_holds_back_what_follows_it(numbered, kafka, registry):
    before = numbered.send(2)
    writer = Producer(kafka.brokers, registry, {"transactional.id": unique("writer")})
    writer.kafka.init_transactions(PATIENCE)
    writer.kafka.begin_transaction()
    numbered.send(3, producer=writer)
    after = numbered.send(2)

    program = numbered.program()
    program.run("--until-end")
    assert numbered.stored() == before
    running = program.start()
    writer.kafka.abort_transaction(PATIENCE)
    running.wait_until(lambda: numbered.offsets() == [8])
    running.stop()
    assert numbered.stored() == before + after


@pytest.mark.apache_kafka("compaction")
def test_a_stored_offset_that_compaction_has_removed(numbered, kafka, producer):
    eager = {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0", "segment.ms": "1000"}
    numbered.topic = kafka.create_topic(config=eager)
    program = numbered.program(source={"value": {"format": "json", "fields": {"id": "int64"}}})

    def send(keys, first_id, timestamp, producer=producer):
        for number, key in enumerate(keys, first_id):
            producer.send(numbered.topic, {"id": number}, key=key, timestamp=timestamp)
        producer.flush()

    send("ab", 0, timestamp=1000)
    program.run("--until-end")
    send("ccdcd", 2, timestamp=1000)
    # An idempotent producer's last batch stays, even with no record left in it.
    idempotent = {"enable.idempotence": True, "linger.ms": 60_000}
    send("fg", 7, timestamp=1000, producer=Producer(kafka.brokers, None, idempotent))
    send("hfi", 9, timestamp=1000)  # This one loses its end.
    send("gi", 12, timestamp=1000)
    send("e", 14, timestamp=5000)  # A new segment, which lets the cleaner at the first.
    wait_until(lambda: len(kafka.consume(numbered.topic)) == 9, "compaction")
    program.run("--until-end")
    assert numbered.stored() == [0, 1, 5, 6, 9, 10, 12, 13, 14]
    assert numbered.offsets() == [15]


@pytest.mark.apache_kafka("TLS and SASL")
def test_a_rotated_kafka_password_is_used_at_the_next_login(numbered, kafka, kspec):
    user = unique("user")

    def set_password(password):
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096)
        change = UserScramCredentialUpsertion(user, scram, password.encode())
        kafka.admin.alter_user_scram_credentials([change])[user].result(PATIENCE)
        kafka.create_topic()  # The broker learns of changes in their order.
        return kspec.write("password", password)

    login = {
        **kafka.secure_properties,
        "sasl.mechanism": "SCRAM-SHA-256",
        "sasl.username": user,
        "sasl.password": f"${{file:{set_password(f'old-{SECRET}')}}}",
    }
    letters = kafka.create_topic()
    running = numbered.program(
        source={"brokers": kafka.secure_brokers},
        properties={**login, "connections.max.idle.ms": 1000, "debug": "broker,metadata"},
        errors={"action": "dead_letter", "topic": letters},
    ).start("--log-level=debug")
    running.wait_for_log("reading 1 of 1")

    # The consumer's connections are never idle, but the dead letters' are.
    set_password(f"new-{SECRET}")
    numbered.send_garbage()
    seen = running.wait_for_log("dead letter for").end()
    running.wait_until(lambda: re.search("producer.*max idle time", running.stderr[seen:]))
    numbered.send_garbage()
    numbered.send(2)
    running.wait_until(numbered.caught_up)
    assert "logging in again" in running.stop().stderr
    assert len(kafka.consume(letters)) == 2


def test_behind_pgbouncer_in_transaction_mode(spread, kspec, db):
    db.execute("CREATE TABLE numbers (id bigint PRIMARY KEY CHECK (id <> 7), note text)")
    errors = {"action": "dead_letter", "table": "rejected"}
    runtime = {"workers": 2, "batch": {"records": 50}}
    with pgbouncer(db) as url:
        kspec.env["DATABASE_URL"] = url
        spread.send(200)
        spread.program(errors=errors, runtime=runtime).run("--until-end")
        assert spread.stored() == [number for number in spread.ids if number != 7]

        db.execute("ALTER TABLE numbers DROP CONSTRAINT numbers_id_check")
        kspec("replay", spread.spec(errors=errors))
        upsert = {"mode": "upsert", "keys": ["id"], "newer_by": "note"}
        upserts = spread.program(sink=upsert, runtime=runtime)
        spread.send(200)
        upserts.run("--until-end")
        assert spread.stored() == spread.ids

        wrong = {"password": f"wrong-{SECRET}"}
        assert "authentication failed" in spread.program(sink=wrong).run(expect=3).stderr
