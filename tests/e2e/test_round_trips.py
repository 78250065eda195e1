"""What a distant database costs, counted in round trips, and how its connections are named."""

import signal

import pytest

from tests.e2e.numbered import Numbered
from tests.support.delay import DistantDatabase
from tests.support.many_tables import ManyTables

TABLES = 30


@pytest.mark.parametrize("by_regex", [False, True])
def test_tables_are_described_together(kspec, kafka, producer, db, by_regex):
    """At a first start, at a later one, and after they have all changed."""
    many = ManyTables(kafka, producer, db, TABLES)
    spec = kspec.spec(many.spec(workers=1, by_regex=by_regex))
    many.send(1)
    with DistantDatabase(db, 2) as far:
        kspec("run", spec, "--until-end", env={"DATABASE_URL": far.url})
        assert many.rows() == TABLES
        assert far.round_trips < TABLES

    many.send(2)
    with DistantDatabase(db, 2) as far:
        sink = kspec.start("run", spec, env={"DATABASE_URL": far.url})
        sink.wait_until(lambda: many.rows() == 2 * TABLES)
        assert far.round_trips < TABLES

        sink.signal(signal.SIGSTOP)
        for topic in many.topics:
            db.execute(f"CREATE INDEX ON {topic} (note)")
        many.send(3)
        before = far.round_trips
        sink.signal(signal.SIGCONT)
        sink.wait_until(lambda: many.rows() == 3 * TABLES)
        assert far.round_trips - before < TABLES
        sink.stop()


@pytest.mark.parametrize(("query", "expected"), [("", "kspec-orders"), ("mine", "mine")])
def test_a_connection_has_the_pipelines_name(kspec, kafka, registry, producer, db, query, expected):
    numbered = Numbered(kspec, kafka, registry, producer, db, 1)
    numbered.send()
    db.execute("""CREATE TABLE numbers (
        id bigint, note text, author text DEFAULT current_setting('application_name'))""")
    url = db.url + (query and f"&application_name={query}")
    numbered.program(name="orders").run("--until-end", env={"DATABASE_URL": url})
    assert db.value("SELECT author FROM numbers") == expected
