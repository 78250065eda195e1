"""Random batches against PostgreSQL applying the same records one at a time.

Each scenario has its tables twice: kspec writes the target's, and the model those of a schema
`model` in PostgreSQL, whatever the target is. Afterwards the tables must be equal, and so must the
lists of refused records and the counts of updates that matched nothing.
"""

import json
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

import psycopg
import pytest

from tests.drivers.adapters import Capability
from tests.support import sinks
from tests.support.avro import record
from tests.support.sinks import DEAD_LETTERS, UNCHANGED

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "1")))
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
SEEDED = "; ".join(f"INSERT INTO t (id, part) VALUES ({number}, 0)" for number in range(1, 31))
PARENTS = "; ".join(f"INSERT INTO parent VALUES ({number})" for number in range(1, 9))
TWICE = f"{SEEDED}; {SEEDED}"
LOOSE = f"id bigint, {COLUMNS}"
SKIP_UPDATES = """
    CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
    CREATE TRIGGER skip BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.n = 1) EXECUTE FUNCTION skip()
"""
COORDINATES = """
    connect_topic text, connect_partition int, connect_offset bigint, connect_timestamp timestamptz
"""
BY_TIME = {"coordinates": True, "newer_by": "connect_timestamp"}
GUARDED = {"debezium": True, "guarded": True}
UNMATCHED = "unmatched"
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

# What a scenario needs of its target, by the words in its DDL.
NEEDS = {
    Capability.POSTGRES_TYPES: r"DOMAIN|COLLATION|PARTITION BY|IDENTITY|id (citext|numeric|float8)",
    Capability.CONSTRAINTS: r"UNIQUE|CHECK|FOREIGN KEY|GENERATED",
    Capability.TRIGGERS: r"TRIGGER",
    Capability.POSTGRES_DDL: r"plpgsql|STORED|serial|LIKE|INDEX ON",
}


@dataclass
class Scenario:
    ddl: str
    mode: str = "upsert"
    keys: tuple = ("id",)
    delete_keys: tuple = ()
    newer_by: str | None = None
    coordinates: bool = False  # They give a tombstone a version, its timestamp.
    debezium: bool = False
    guarded: bool = False  # Rows have `points`, whose NULL may mean that it is unchanged.
    topics: tuple = ("t",)
    never_deleted: tuple = ()  # Of the topics.
    id_type: object = "long"
    ids: list = field(default_factory=lambda: [1] * 15 + [2] * 5 + list(range(1, 41)))

    def needs(self):
        needs = [capability for capability, words in NEEDS.items() if re.search(words, self.ddl)]
        is_guarded_by_key = self.mode == "insert" and "PRIMARY KEY" in self.ddl
        return [*needs, Capability.CONSTRAINTS] if is_guarded_by_key else needs


def table(columns=KEYED, more="", **options):
    return Scenario(f"CREATE TABLE t ({columns}); {more}", **options)


SCENARIOS = {
    "plain": table(),
    "defaults": table(
        f"{KEYED}, extra text DEFAULT 'new'", f"{SEEDED}; UPDATE t SET extra = 'old'"
    ),
    "not null": table(KEYED.replace("n bigint", "n bigint NOT NULL")),
    "check": table(f"{KEYED}, CHECK (n <> 7)"),
    "generated": table(f"{KEYED}, share bigint GENERATED ALWAYS AS (n * (n - 7) / (n - 7)) STORED"),
    "domain and enum": Scenario(f"""
        CREATE DOMAIN small AS bigint CHECK (VALUE < 9);
        CREATE TYPE letter AS ENUM ('a', 'b', 'c', 'd', 'e', 'f', 'g');
        CREATE TABLE t ({KEYED.replace("n bigint", "n small").replace("note text", "note letter")})
    """),
    "second unique": table(f"{KEYED}, UNIQUE (email)"),
    "second unique, newer_by": table(f"{KEYED}, UNIQUE (email)", newer_by="n"),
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
        CREATE TABLE parent (id int PRIMARY KEY); {PARENTS};
        CREATE TABLE t ({KEYED}, FOREIGN KEY (n) REFERENCES parent (id))
    """),
    **{
        f"children at rest, {action}": Scenario(f"""
            CREATE TABLE t ({KEYED}); CREATE TABLE parent (id int PRIMARY KEY); {PARENTS};
            INSERT INTO t (id) SELECT id FROM parent;
            CREATE TABLE child ({KEYED}, FOREIGN KEY (n) REFERENCES t (id) ON DELETE {action});
            INSERT INTO child (id, n) SELECT id, id FROM parent WHERE id < 4
        """)
        for action in ("CASCADE", "RESTRICT")
    },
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
    "deletes with versions": table(f"{KEYED}, {COORDINATES}", **BY_TIME),
    "deletes with versions, of series": table(
        f"id bigint, {COLUMNS}, {COORDINATES}", keys=("id", "part"), delete_keys=("id",), **BY_TIME
    ),
    "deletes with versions, of updates": table(
        f"{KEYED}, {COORDINATES}", SEEDED, mode="update", **BY_TIME
    ),
    "identity": table(KEYED.replace("part bigint", "part bigint GENERATED ALWAYS AS IDENTITY")),
    "no constraint": table(
        f"{LOOSE}, extra text DEFAULT 'new'", f"{TWICE}; UPDATE t SET extra = 'old'"
    ),
    "no constraint, newer_by": table(LOOSE, TWICE, newer_by="n"),
    "no constraint, unique": table(f"{LOOSE}, UNIQUE (email)"),
    "no constraint, sequence": table(f"{LOOSE}, arrival serial PRIMARY KEY", newer_by="n"),
    "no constraint, trigger": table(LOOSE, AUDIT),
    "no constraint, idle updates": table(LOOSE, SKIP_UPDATES),
    "no constraint, partitioned": Scenario(f"""
        CREATE TABLE t ({LOOSE}) PARTITION BY LIST (part);
        CREATE TABLE t_0 PARTITION OF t FOR VALUES IN (0); CREATE TABLE t_1 PARTITION OF t DEFAULT
    """),
    "update, no constraint": table(LOOSE, TWICE, mode="update"),
    "update, check": table(f"{KEYED}, CHECK (n <> 7)", SEEDED, mode="update"),
    "update, idle updates": table(more=f"{SEEDED}; {SKIP_UPDATES}", mode="update"),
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
    "guarded nulls": table(f"{KEYED}, points float8[]", **GUARDED),
    "guarded nulls, no constraint": table(f"{LOOSE}, points float8[]", newer_by="n", **GUARDED),
    "guarded nulls, updates": table(f"{KEYED}, points float8[]", SEEDED, mode="update", **GUARDED),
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
        id_type="string",
        ids=SPELLINGS,
    ),
}


def random_records(scenario, chance, ids, count):
    """(topic, kind, row) triples, with hot keys and few enough other values to clash."""

    def maybe(choices):
        return None if chance.random() < 0.05 else chance.choice(choices)

    for number in range(count):
        row = {
            "id": chance.choice(ids),
            "part": chance.randrange(3),
            "email": maybe([f"{name}{number}" for name in "eE" for number in range(25)]),
            "n": maybe([*range(1, 7)] * 4 + [7, 8, 9]),
            "note": maybe("abcdefg" * 3 + "h"),
        }
        if scenario.guarded:
            row["points"] = chance.choice([None, None, None, [0.5]])
        kind = "delete" if chance.random() < 0.12 else "write"
        if scenario.debezium and kind == "write":
            row |= {name: UNCHANGED for name in ("email", "note") if chance.random() < 0.2}
            kind = "truncate" if chance.random() < 0.005 else kind
        topic = chance.choice(scenario.topics)
        if scenario.coordinates:
            at = datetime.fromtimestamp(number // 10 + chance.randrange(9), UTC)
            row |= {"connect_topic": topic, "connect_partition": 0, "connect_offset": number}
            row |= {"connect_timestamp": at}
        yield topic, "write" if topic in scenario.never_deleted else kind, row


def input_line(scenario, topic, kind, row):
    if scenario.debezium:
        op = {"write": "u", "delete": "d", "truncate": "t"}[kind]
        images = {"before": row if op == "d" else None, "after": row if op == "u" else None}
        return {"topic": topic, "value": {**images, "op": op}}
    key = {name: row[name] for name in scenario.delete_keys or scenario.keys}
    value = {name: row[name] for name in FIELDS} if kind == "write" else None
    line = {"topic": topic, "key": key, "value": value}
    if scenario.coordinates:
        line["timestamp"] = int(row["connect_timestamp"].timestamp()) * 1000
    return line


def matching(names):
    return " AND ".join(f"{name} = %({name})s" for name in names)


def not_newer(scenario):
    name = scenario.newer_by
    return f"({name} IS NULL OR {name} <= %({name})s)" if name else "true"


def apply_one(model, scenario, topic, kind, row):
    """Writes a record in the plainest way there is. Returns False if it must be refused."""
    if kind == "truncate":
        return model.execute(f"TRUNCATE {topic}")
    if kind == "delete":
        same_key = matching(scenario.delete_keys or scenario.keys)
        old_enough = not_newer(scenario) if scenario.coordinates else "true"
        return model.execute(f"DELETE FROM {topic} WHERE {same_key} AND {old_enough}", row)

    values = f"OVERRIDING SYSTEM VALUE VALUES (%({')s, %('.join(row)})s)"
    insert = f"INSERT INTO {topic} ({', '.join(row)}) {values}"
    if scenario.mode == "insert":
        return model.execute(insert, row)
    same_key = matching(scenario.keys)
    if not model.execute(f"SELECT 1 FROM {topic} WHERE {same_key}", row).fetchone():
        if scenario.mode == "update":
            return UNMATCHED
        return UNCHANGED not in row.values() and model.execute(insert, row)
    if scenario.mode == "insert_ignore":
        return True
    replaced = f"{same_key} AND {not_newer(scenario)}"
    if scenario.guarded and row["points"] is None:
        lost = f"SELECT 1 FROM {topic} WHERE {replaced} AND points IS NOT NULL"
        if model.execute(lost, row).fetchone():
            return False
    fixed = [*scenario.keys, *(["part"] if "IDENTITY" in scenario.ddl else [])]
    changed = [name for name in row if name not in fixed and row[name] != UNCHANGED]
    assignments = matching(changed).replace(" AND ", ", ")
    return model.execute(f"UPDATE {topic} SET {assignments} WHERE {replaced}", row)


def apply_singly(db, scenario, records):
    """Returns the numbers of the records that were refused, and how many were unmatched."""
    refusals = (psycopg.IntegrityError, psycopg.DataError, psycopg.errors.RaiseException)
    refused, unmatched = [], 0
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
            unmatched += accepted is UNMATCHED
    return refused, unmatched


def plain(value):
    """The same for a value as any database returns it, unless it is another value."""
    if isinstance(value, bytes) or (isinstance(value, str) and value.startswith("[")):
        value = json.loads(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return tuple(value) if isinstance(value, list) else value


def assert_same_tables(db, target):
    is_postgres = Capability.POSTGRES_TYPES not in target.lacks
    # PostgreSQL can show more: as text, 1.0 differs from 1.00 and -0 from 0.
    query = "SELECT stored::TEXT FROM {} AS stored" if is_postgres else "SELECT * FROM {}"
    for (name,) in db.query("SELECT tablename FROM pg_tables WHERE schemaname = 'model'"):
        both = target.query(query.format(name)), db.query(query.format(f"model.{name}"))
        stored, expected = (Counter(tuple(map(plain, row)) for row in rows) for rows in both)
        assert stored == expected, name


def spec_for(target, scenario, batch_size):
    options = ("mode", "keys", "delete_keys", "newer_by", "coordinates")
    sink = {name: value for name in options if (value := getattr(scenario, name))}
    sink["dialect"] = target.dialect
    return sinks.write_spec(
        target.kspec,
        FIELDS | {"id": scenario.id_type} | ({"points": sinks.DOUBLES} if scenario.guarded else {}),
        sink=sink if scenario.debezium else sink | {"tombstones": "delete"},
        topics=sorted(set(scenario.topics)),
        key=None if scenario.debezium else scenario.delete_keys or scenario.keys,
        debezium=scenario.debezium,
        errors=DEAD_LETTERS,
        runtime={"batch": {"records": batch_size, "linger": "60s"}},  # No clock ends one.
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.needs(*s.needs())) for name, s in SCENARIOS.items()],
)
def test_a_batch_equals_its_records_one_by_one(kspec, target, name, seed):
    scenario, chance = SCENARIOS[name], random.Random(f"{name} {seed}")
    ids = [id_ for id_ in scenario.ids if id_ != "" or Capability.EMPTY_TEXT not in target.lacks]
    records = list(random_records(scenario, chance, ids, target.model_records))
    db = target.db
    db.execute("CREATE SCHEMA model" + "; CREATE EXTENSION citext" * ("citext" in scenario.ddl))
    target.execute(scenario.ddl)
    refused, unmatched = apply_singly(db, scenario, records)

    spec = spec_for(target, scenario, chance.choice([7, 30, 100, len(records)]))
    process = sinks.feed(kspec, spec, [input_line(scenario, *each) for each in records])

    assert target.rejected() == refused
    assert sinks.unmatched(process) == unmatched
    assert_same_tables(db, target)
