"""Random batches against PostgreSQL applying the same records one at a time.

Each scenario has its tables twice: kspec writes those in `public`, the model those in `model`.
Afterwards the tables must be equal, and so must the lists of refused records.
"""

import os
import random
from dataclasses import dataclass, field

import psycopg
import pytest

from tests.support import sinks
from tests.support.avro import record
from tests.support.sinks import DEAD_LETTERS, UNCHANGED

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "1")))
RECORDS = 400
FIELDS = {"id": "long", "part": "long", "email": "string?", "n": "long?", "note": "string?"}
COLUMNS = "part bigint, email text, n bigint, note text"
KEYED = f"id bigint PRIMARY KEY, {COLUMNS}"
AUDIT = """
    CREATE TABLE audit (position bigint, what text);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF NEW.n = 7 THEN RAISE EXCEPTION 'seven'; END IF;
        INSERT INTO audit SELECT count(*), concat(TG_TABLE_NAME, TG_OP, OLD, NEW) FROM audit;
        RETURN NULL;
    END $$;
    CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION audit()
"""
SEEDED = "INSERT INTO t (id, part) SELECT i, 0 FROM generate_series(1, 30) AS i"
CASELESS = "provider = icu, locale = 'und-u-ks-level2', deterministic = false"
SPELLINGS = ["a", "A", "b", "B", "cd", "Cd", "cD"]
# Rows are sorted by eight bytes of their keys, which cannot tell these apart.
WIDE_IDS = [high + low for high in (-(2**63), -256, 0, 2**32, 2**63 - 4) for low in range(4)]
TEXT_IDS = ["", "\1", "a", "a\1", "b"] + [
    stem * size + end for stem in "ab" for size in (7, 8, 253, 254, 255) for end in ("", "a", "b")
]
DECIMAL = record("Decimal", scale="int", value="bytes") | {
    "connect.name": "io.debezium.data.VariableScaleDecimal"
}


@dataclass
class Scenario:
    ddl: str
    mode: str = "upsert"
    keys: tuple = ("id",)
    delete_keys: tuple = ()
    newer_by: str | None = None
    replaces: bool = False  # No unique constraint is on the keys.
    debezium: bool = False
    topics: tuple = ("t",)
    never_deleted: tuple = ()  # Of the topics.
    id_type: object = "long"
    ids: list = field(default_factory=lambda: [1] * 15 + [2] * 5 + list(range(1, 41)))


def table(columns=KEYED, more="", **options):
    return Scenario(f"CREATE TABLE t ({columns}); {more}", **options)


SCENARIOS = {
    "plain": table(),
    "defaults": table(f"{KEYED}, extra text DEFAULT 'new'", f"{SEEDED}; UPDATE t SET extra = ''"),
    "not null": table(KEYED.replace("n bigint", "n bigint NOT NULL")),
    "check": table(f"{KEYED}, CHECK (n <> 7)"),
    "generated": table(f"{KEYED}, share bigint GENERATED ALWAYS AS (100 / (n - 7)) STORED"),
    "domain and enum": Scenario(f"""
        CREATE DOMAIN small AS bigint CHECK (VALUE < 9);
        CREATE TYPE letter AS ENUM ('a', 'b', 'c', 'd', 'e', 'f', 'g');
        CREATE TABLE t ({KEYED.replace("n bigint", "n small").replace("note text", "note letter")})
    """),
    "second unique": table(f"{KEYED}, UNIQUE (email)"),
    "deferrable unique": table(f"{KEYED}, UNIQUE (email) DEFERRABLE INITIALLY DEFERRED"),
    "unique expression": table(more="CREATE UNIQUE INDEX ON t (lower(email))"),
    "unique within part": table(
        f"id bigint, {COLUMNS}, PRIMARY KEY (part, id), UNIQUE (part, email)", keys=("part", "id")
    ),
    "own parent": table(f"{KEYED}, FOREIGN KEY (n) REFERENCES t"),
    "unique, check and foreign key": Scenario(
        f"""CREATE TABLE t ({KEYED}, UNIQUE (email), CHECK (n <> 7));
            CREATE TABLE child ({KEYED}, FOREIGN KEY (n) REFERENCES t INITIALLY DEFERRED);
            CREATE TABLE apart ({KEYED})""",
        topics=("t", "child", "apart"),
    ),
    "parent at rest": Scenario(f"""
        CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent SELECT generate_series(1, 8);
        CREATE TABLE t ({KEYED}, FOREIGN KEY (n) REFERENCES parent (id))
    """),
    "referenced email": Scenario(
        f"""CREATE TABLE t ({KEYED}, UNIQUE (email));
            CREATE TABLE child ({KEYED}, FOREIGN KEY (email) REFERENCES t (email))""",
        topics=("t", "t", "t", "t", "child"),
    ),
    "trigger": table(more=f"CREATE TABLE u ({KEYED}); {AUDIT}", topics=("t", "u")),
    "partitioned": Scenario(f"""
        CREATE TABLE t ({KEYED}) PARTITION BY RANGE (id);
        CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (9);
        CREATE TABLE t_high PARTITION OF t DEFAULT;
        CREATE UNIQUE INDEX ON t_low (email)
    """),
    "newer_by": table(newer_by="n"),
    "newer_by text": table(newer_by="note"),
    "replace": table(f"id bigint, {COLUMNS}", replaces=True),
    "replace, newer_by": table(f"id bigint, {COLUMNS}", replaces=True, newer_by="n"),
    "replace, unique": table(f"id bigint, {COLUMNS}, UNIQUE (email)", replaces=True),
    "update": table(more=SEEDED, mode="update", newer_by="n"),
    "update, unique": table(f"{KEYED}, UNIQUE (email)", SEEDED, mode="update"),
    "update, trigger": table(more=f"{SEEDED}; {AUDIT}", mode="update"),
    "insert": table(mode="insert"),
    "insert_ignore": table(f"{KEYED}, UNIQUE (email)", mode="insert_ignore"),
    "insert_ignore, no constraint": table(f"id bigint, {COLUMNS}", mode="insert_ignore"),
    "series": table(f"id bigint, {COLUMNS}", mode="insert", keys=(), delete_keys=("id",)),
    "series of upserts": table(
        f"id bigint, {COLUMNS}, PRIMARY KEY (id, part)", keys=("id", "part"), delete_keys=("id",)
    ),
    "unchanged values": table(debezium=True),
    "unchanged values, unique": table(f"{KEYED}, UNIQUE (email)", debezium=True, newer_by="n"),
    "wide keys": table(ids=WIDE_IDS),
    "wide pairs": table(
        f"id bigint, {COLUMNS}, PRIMARY KEY (id, part)", keys=("id", "part"), ids=WIDE_IDS
    ),
    "wide keys, two tables": table(
        more=f"CREATE TABLE u ({KEYED})", topics=("t", "u"), ids=WIDE_IDS
    ),
    "text keys": table(KEYED.replace("bigint", "text", 1), id_type="string", ids=TEXT_IDS),
    "text pairs with a prefix": table(
        f"id text, {COLUMNS}, PRIMARY KEY (id, part)",
        keys=("id", "part"),
        id_type="string",
        ids=[f"urn:example:customer:{text}" for text in TEXT_IDS],
    ),
    "series beside plain inserts": Scenario(
        f"CREATE TABLE t (id text, {COLUMNS}); CREATE TABLE log (LIKE t)",
        mode="insert",
        keys=(),
        delete_keys=("id",),
        topics=("t", "t", "log"),
        never_deleted=("log",),
        id_type="string",
        ids=TEXT_IDS,
    ),
    "float keys": table(
        KEYED.replace("bigint", "float8", 1), id_type="double", ids=[0.0, -0.0, 1.5, -1.5]
    ),
    "numeric keys": table(
        KEYED.replace("bigint", "numeric", 1),
        id_type=DECIMAL,
        ids=["1", "1.0", "1.00000", "0", "0.0", "10000", "10000.0", "-1", "0.5", "0.50"],
    ),
    "citext keys": table(KEYED.replace("bigint", "citext", 1), id_type="string", ids=SPELLINGS),
    "caseless keys": Scenario(
        f"""CREATE COLLATION caseless ({CASELESS});
            CREATE TABLE t (id text COLLATE caseless, {COLUMNS})""",
        replaces=True,
        id_type="string",
        ids=SPELLINGS,
    ),
}


def random_records(scenario, chance):
    """(topic, kind, row) triples, with hot keys and few enough other values to clash."""

    def maybe(choices):
        return None if chance.random() < 0.05 else chance.choice(choices)

    for _ in range(RECORDS):
        row = {
            "id": chance.choice(scenario.ids),
            "part": chance.randrange(3),
            "email": maybe([f"{name}{number}" for name in "eE" for number in range(25)]),
            "n": maybe([*range(1, 7)] * 4 + [7, 8, 9]),
            "note": maybe("abcdefg" * 3 + "h"),
        }
        kind = "delete" if chance.random() < 0.12 else "write"
        if scenario.debezium and kind == "write":
            row |= {name: UNCHANGED for name in ("email", "note") if chance.random() < 0.2}
            kind = "truncate" if chance.random() < 0.005 else kind
        topic = chance.choice(scenario.topics)
        yield topic, "write" if topic in scenario.never_deleted else kind, row


def input_line(scenario, topic, kind, row):
    if scenario.debezium:
        op = {"write": "u", "delete": "d", "truncate": "t"}[kind]
        images = {"before": row if op == "d" else None, "after": row if op == "u" else None}
        return {"topic": topic, "value": {**images, "op": op}}
    key = {name: row[name] for name in scenario.delete_keys or scenario.keys}
    return {"topic": topic, "key": key, "value": row if kind == "write" else None}


def matching(names):
    return " AND ".join(f"{name} = %({name})s" for name in names)


def apply_one(model, scenario, topic, kind, row):
    """Writes a record in the plainest way there is. Returns False if it must be refused."""
    if kind == "truncate":
        return model.execute(f"TRUNCATE {topic}")
    if kind == "delete":
        keys = scenario.delete_keys or scenario.keys
        return model.execute(f"DELETE FROM {topic} WHERE {matching(keys)}", row)

    insert = f"INSERT INTO {topic} ({', '.join(row)}) VALUES (%({')s, %('.join(row)})s)"
    if scenario.mode == "insert":
        return model.execute(insert, row)
    same_key = matching(scenario.keys)
    stored = model.execute(
        f"SELECT {scenario.newer_by or 'NULL'} FROM {topic} WHERE {same_key}", row
    )
    versions = [version for (version,) in stored]
    if not versions:
        return UNCHANGED not in row.values() and (
            scenario.mode == "update" or model.execute(insert, row)
        )
    incoming = row.get(scenario.newer_by)
    outdated = any(v is not None and (incoming is None or v > incoming) for v in versions)
    if outdated or scenario.mode == "insert_ignore":
        return True
    if scenario.replaces:
        model.execute(f"DELETE FROM {topic} WHERE {same_key}", row)
        return model.execute(insert, row)
    changed = [name for name in row if name not in scenario.keys and row[name] != UNCHANGED]
    assignments = matching(changed).replace(" AND ", ", ")
    return model.execute(f"UPDATE {topic} SET {assignments} WHERE {same_key}", row)


def apply_singly(db, scenario, records):
    """Returns the numbers of the records that were refused."""
    refusals = (psycopg.IntegrityError, psycopg.DataError, psycopg.errors.RaiseException)
    refused = []
    with db.connect(autocommit=True, options="-c search_path=model,public") as model:
        model.execute(scenario.ddl)
        for number, each in enumerate(records):
            try:
                with model.transaction():
                    accepted = apply_one(model, scenario, *each)
            except refusals:
                accepted = False
            if not accepted:
                refused.append(number)
    return refused


def contents(db, schema):
    names = db.query("SELECT tablename FROM pg_tables WHERE schemaname = 'model'")
    return {
        name: sorted(db.query(f"SELECT stored::text FROM {schema}.{name} AS stored"))
        for (name,) in names
    }


def spec_for(kspec, scenario, batch_size):
    options = ("mode", "keys", "delete_keys", "newer_by")
    sink = {name: value for name in options if (value := getattr(scenario, name))}
    return sinks.write_spec(
        kspec,
        FIELDS | {"id": scenario.id_type},
        sink=sink if scenario.debezium else sink | {"tombstones": "delete"},
        topics=sorted(set(scenario.topics)),
        key=None if scenario.debezium else scenario.delete_keys or scenario.keys,
        debezium=scenario.debezium,
        errors=DEAD_LETTERS,
        runtime={"batch": {"records": batch_size, "linger": "60s"}},  # No clock ends one.
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SCENARIOS)
def test_a_batch_equals_its_records_one_by_one(kspec, db, name, seed):
    scenario, chance = SCENARIOS[name], random.Random(f"{name} {seed}")
    records = list(random_records(scenario, chance))
    db.execute(f"CREATE EXTENSION citext; CREATE SCHEMA model; {scenario.ddl}")
    refused = apply_singly(db, scenario, records)

    spec = spec_for(kspec, scenario, chance.choice([7, 30, 100, RECORDS]))
    sinks.feed(kspec, spec, [input_line(scenario, *each) for each in records])

    assert sinks.rejected(db) == refused
    assert contents(db, "public") == contents(db, "model")
