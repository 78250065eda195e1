"""Only the partitions that are written are locked, and each of those is watched for changes."""

import json

import pytest

from tests.support.avro import record

ROW = record("Row", id="long", note="string")
TABLE = """
    CREATE TABLE t (id bigint PRIMARY KEY, note text) PARTITION BY RANGE (id);
    CREATE TABLE old PARTITION OF t FOR VALUES FROM (MINVALUE) TO (0);
    CREATE TABLE middle PARTITION OF t FOR VALUES FROM (0) TO (1000) PARTITION BY RANGE (id);
    CREATE TABLE new PARTITION OF middle DEFAULT"""


class Pipeline:
    def __init__(self, kspec, producer, topic, db, mode):
        self.producer, self.topic, self.db = producer, topic, db
        source = {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}"}
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t", "mode": mode}
        if mode != "insert":
            sink["keys"] = "id"
        spec = kspec.spec({"source": {**source, "topics": topic, "value": "avro"}, "sink": sink})
        self.produce([0])
        self.process = kspec.start("run", spec)
        self.wait_for(1)

    def produce(self, ids):
        """In one batch."""
        rows = [{"id": id_, "note": str(place)} for place, id_ in enumerate(ids)]
        self.producer.produce(self.topic, rows, self.producer.avro(ROW))

    def wait_for(self, count):
        self.process.wait_until(lambda: self.db.count("new") == count)


@pytest.fixture
def start(kspec, producer, topic, db):
    db.execute(TABLE)
    return lambda mode: Pipeline(kspec, producer, topic, db, mode)


@pytest.mark.parametrize("mode", ["insert", "upsert"])
def test_a_locked_partition_holds_up_no_other(start, db, mode):
    with db.connect() as holder:
        holder.execute("LOCK TABLE old")
        pipeline = start(mode)
        pipeline.produce(range(1, 100))
        pipeline.wait_for(100)
    pipeline.process.stop()


@pytest.mark.parametrize("count", [1, 2500])
@pytest.mark.parametrize("mode", ["upsert", "update"])
def test_updates_and_deletes_lock_only_their_keys_partitions(kspec, db, mode, count):
    db.execute(f"""
        CREATE TABLE t (id bigint PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE old PARTITION OF t FOR VALUES FROM (MINVALUE) TO (0);
        CREATE TABLE new PARTITION OF t FOR VALUES FROM (0) TO (MAXVALUE);
        INSERT INTO t SELECT generate_series(0, {2 * count})""")
    spec = kspec.spec(f"""
        source: {{brokers: unused, topics: t, key: int64,
                 value: {{format: json, fields: {{note: string}}}}}}
        sink: {{dialect: postgres, url: "${{DATABASE_URL}}", mode: {mode}, keys: id,
               keys_from: key, tombstones: delete}}""")
    values = [{"note": "x"}] * count + [None] * count
    lines = (json.dumps({"key": key, "value": value}) for key, value in enumerate(values))
    with db.connect() as holder:
        holder.execute("LOCK TABLE old")
        kspec("run", spec, "--input", "-", stdin="\n".join(lines))
    assert db.query("SELECT note, count(*) FROM t GROUP BY 1 ORDER BY 1") == [
        ("x", count),
        (None, 1),
    ]


def test_duplicates_are_looked_for_only_in_their_partitions(kspec, db):
    db.execute(f"{TABLE}; CREATE TABLE later PARTITION OF t DEFAULT")
    db.execute("INSERT INTO t VALUES (5, 'stored'), (1500, 'stored'), (2400, 'stored')")
    spec = kspec.spec("""
        source: {brokers: unused, topics: t, value: {format: json, fields: {id: int64}}}
        sink: {dialect: postgres, url: "${DATABASE_URL}"}
        errors: {action: dead_letter, table: rejected}""")
    lines = "\n".join(json.dumps({"value": {"id": number}}) for number in range(2500))
    with db.connect() as holder:
        holder.execute("LOCK TABLE old")
        kspec("run", spec, "--input", "-", stdin=lines)
    assert db.query('SELECT "offset" FROM rejected ORDER BY 1') == [(5,), (1500,), (2400,)]
    assert db.count("t") == 2500


@pytest.mark.parametrize("count", [1, 100], ids=["INSERT", "COPY"])
def test_a_partition_that_has_become_unlogged_takes_no_rows(start, db, count):
    pipeline = start("insert")
    db.execute("ALTER TABLE new SET UNLOGGED")
    pipeline.produce(range(1, 1 + count))
    assert 'table "new" is unlogged' in pipeline.process.wait(expect=1).stderr
    assert db.count("t") == 1


@pytest.mark.parametrize("partition", ["new", "middle", "added"])
def test_a_partitions_new_trigger_sees_every_record(start, db, partition):
    """Without it, all but the last upsert of a key would be left out."""
    pipeline = start("upsert")
    db.execute(f"""
        CREATE TABLE added PARTITION OF t FOR VALUES FROM (1000) TO (2000);
        CREATE TABLE seen (note text);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN INSERT INTO seen VALUES (NEW.note); RETURN NULL; END';
        CREATE TRIGGER see AFTER INSERT OR UPDATE ON {partition}
            FOR EACH ROW EXECUTE FUNCTION see()""")
    pipeline.produce([1000 if partition == "added" else 1] * 5)
    pipeline.process.wait_until(lambda: db.query("SELECT FROM t WHERE note = '4'"))
    assert db.query("TABLE seen") == [(str(place),) for place in range(5)]
    pipeline.process.stop()
