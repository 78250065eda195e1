"""Two copies create one table at once, and only the one that did says so."""

import pytest

from tests.support.odbc import stand_in_string
from tests.support.postgres import DDL_LOCK

WAITING = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = %s"


@pytest.mark.parametrize("dialect", ["postgres", "oracle"])
def test_the_loser_writes_to_the_winners_table(kspec, db, dialect):
    if dialect != "postgres":
        kspec.env["DATABASE_URL"] = stand_in_string(db, dialect)
    value = {"format": "json", "fields": {"id": "int32"}}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": value}
    sink = {"dialect": dialect, "url": "${DATABASE_URL}", "create": True}
    program = kspec.jit(kspec.spec({"source": source, "sink": sink}))
    line = '{"value": {"id": 1}}'
    assert 'created table "t"' in program.run("--input", "-", stdin=line).stderr

    db.execute("ALTER TABLE t RENAME TO model")
    with db.connect() as winner:
        winner.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", DDL_LOCK)
        winner.execute("CREATE TABLE t (LIKE model INCLUDING ALL)")
        loser = program.start("--input", "-", stdin=line)
        loser.wait_until(lambda: db.query(WAITING, [db.name]), "a lock wait")
    assert "created table" not in loser.wait().stderr
    assert db.count("t") == 1
