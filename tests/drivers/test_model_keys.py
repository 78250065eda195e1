"""The model test, on tables that foreign keys relate and unique constraints guard.

Most records here are good, and few take a parent away, so that batches are sorted by table and
screened, where those of test_model.py mostly fail and are split.
"""

import random
from dataclasses import dataclass

import pytest

from tests.drivers.adapters import Capability
from tests.drivers.test_model import (
    AUDIT,
    COLUMNS,
    KEYED,
    LOOSE,
    SEEDS,
    Scenario,
    apply_singly,
    assert_same_tables,
    input_line,
    spec_for,
)
from tests.support import sinks
from tests.support.sinks import UNCHANGED

RECORDS = 300
IDS = 60
STORED = "; ".join(
    f"INSERT INTO {{0}} (id, part, email) VALUES ({number}, 0, 'e{number}')"
    for number in range(1, IDS, 2)
)
STAMP = """
    CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.at := now(); RETURN NEW; END';
    CREATE TRIGGER stamp BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION stamp();
    CREATE TRIGGER stamp BEFORE UPDATE ON child FOR EACH ROW EXECUTE FUNCTION stamp()
"""


@dataclass
class Family(Scenario):
    deletes: float = 0.02
    keys_repeat: bool = True


def family(parent=KEYED, child=KEYED, key="(n) REFERENCES t (id)", more="", **options):
    ddl = f"""CREATE TABLE t ({parent}); {STORED.format("t")};
              CREATE TABLE child ({child}, FOREIGN KEY {key}); {more}"""
    return Family(ddl, **{"topics": ("t", "child", "child")} | options)


def unique(columns=KEYED, more="", **options):
    ddl = f"CREATE TABLE t ({columns}, UNIQUE (email)); {STORED.format('t')}; {more}"
    return Family(ddl, **options)


GRANDCHILD = f"""CREATE TABLE grandchild ({KEYED}, UNIQUE (email),
                 FOREIGN KEY (n) REFERENCES child (id) ON DELETE CASCADE)"""
CASCADE = "(n) REFERENCES t (id) ON DELETE CASCADE"
THREE = ("t", "child", "grandchild")
RIVALS = f"{KEYED}, UNIQUE (email)"

SCENARIOS = {
    "upserts": family(),
    "upserts, no deletes": family(deletes=0),
    "inserts": family(mode="insert", deletes=0),
    "inserts and deletes": family(mode="insert"),
    "inserts of children without a key": family(child=LOOSE, mode="insert"),
    "insert_ignore": family(RIVALS, RIVALS, mode="insert_ignore"),
    "updates": family(child=RIVALS, more=STORED.format("child"), mode="update"),
    "newer_by": family(RIVALS, RIVALS, newer_by="part"),
    "unchanged values": family(RIVALS, RIVALS, debezium=True),
    "refused parents": family(f"{RIVALS}, CHECK (n <> 7)", deletes=0),
    "cascades": family(child=RIVALS, key=CASCADE, more=GRANDCHILD, topics=THREE),
    "cascades, newer_by": family(child=RIVALS, key=CASCADE, newer_by="part"),
    "a cascade through a table at rest": family(
        key=CASCADE,
        more=f"INSERT INTO child (id, part, n) SELECT id, 0, id FROM t; {GRANDCHILD}",
        topics=("t", "grandchild", "grandchild"),
        deletes=0.1,
    ),
    "set null": family(key="(n) REFERENCES t (id) ON DELETE SET NULL"),
    "deferred": family(key="(n) REFERENCES t (id) DEFERRABLE INITIALLY DEFERRED"),
    "narrower child": family(child=KEYED.replace("n bigint", "n integer")),
    "numeric parent": family(KEYED.replace("id bigint", "id numeric")),
    "two columns": family(
        f"id bigint, {COLUMNS}, PRIMARY KEY (id, part)",
        f"id bigint, {COLUMNS}, PRIMARY KEY (id, part)",
        "(n, part) REFERENCES t (id, part)",
        keys=("id", "part"),
        delete_keys=("id",),
    ),
    "by email": family(RIVALS, key="(email) REFERENCES t (email) ON UPDATE CASCADE"),
    "inserts by email": family(RIVALS, key="(email) REFERENCES t (email)", mode="insert"),
    "stored orphans": Family(
        f"""CREATE TABLE t ({KEYED}); CREATE TABLE child ({KEYED}); {STORED.format("t")};
            INSERT INTO child (id, n) SELECT id, id FROM generate_series(1, {IDS}) AS id;
            ALTER TABLE child ADD FOREIGN KEY (n) REFERENCES t NOT VALID""",
        topics=("child",),
        keys_repeat=False,  # The server does check an orphan that a transaction updates twice.
    ),
    "a parent from a default": family(
        child=f"{KEYED}, up bigint DEFAULT 2", key="(up) REFERENCES t (id)", deletes=0
    ),
    "each other's parents": family(more="ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES child (id)"),
    "own parent": unique(f"{KEYED}, FOREIGN KEY (n) REFERENCES t (id)"),
    "own parent, inserts": unique(
        f"{KEYED}, FOREIGN KEY (n) REFERENCES t (id)", mode="insert", deletes=0
    ),
    "own parent, beside a trigger": unique(
        f"{KEYED}, FOREIGN KEY (n) REFERENCES t (id)",
        f"CREATE TABLE u ({KEYED}); {AUDIT.replace('ON t FOR', 'ON u FOR')}",
        topics=("t",) * 9 + ("u",),
    ),
    "partitioned": Family(
        f"""CREATE TABLE t ({KEYED}) PARTITION BY RANGE (id);
            CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (0) TO (30);
            CREATE TABLE t_high PARTITION OF t DEFAULT; {STORED.format("t")};
            CREATE TABLE child ({KEYED}, FOREIGN KEY (n) REFERENCES t) PARTITION BY RANGE (id);
            CREATE TABLE child_all PARTITION OF child DEFAULT""",
        topics=("t", "child", "child"),
    ),
    "stamps": family(f"{RIVALS}, at timestamptz", f"{KEYED}, at timestamptz", more=STAMP),
    "unique": unique(deletes=0.1),
    "unique, inserts": unique(mode="insert", deletes=0.1),
    "unique, series": unique(LOOSE, mode="insert", keys=(), delete_keys=("id",), deletes=0.1),
    "unique, newer_by": unique(newer_by="n", deletes=0.1),
    "unique, newer_by text": unique(newer_by="note"),
    "unique, updates": unique(mode="update", newer_by="n"),
    "unique, deletes of series": unique(
        f"id bigint, {COLUMNS}, PRIMARY KEY (id, part)", keys=("id", "part"), delete_keys=("id",)
    ),
}


def random_records(scenario, chance):
    ids = range(1, IDS)
    for number in chance.choices(ids, k=RECORDS) if scenario.keys_repeat else ids:
        row = {
            "id": number,
            "part": chance.randrange(3),
            "email": f"e{number if chance.random() < 0.7 else chance.randrange(2 * IDS)}",
            "n": chance.choice([None, number, chance.randrange(1, IDS), chance.randrange(1, IDS)]),
            "note": chance.choice("abc"),
        }
        kind = "delete" if chance.random() < scenario.deletes else "write"
        if scenario.debezium and kind == "write" and chance.random() < 0.1:
            row["email"] = UNCHANGED
        yield chance.choice(scenario.topics), kind, row


def needs(scenario):
    is_postgres = any(word in scenario.ddl for word in ("DEFERRABLE", "NOT VALID"))
    return [*scenario.needs(), *[Capability.POSTGRES_DDL] * is_postgres]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.needs(*needs(s))) for name, s in SCENARIOS.items()],
)
def test_a_batch_with_keys_equals_its_records_one_by_one(kspec, target, name, seed):
    scenario, chance = SCENARIOS[name], random.Random(f"{name} {seed}")
    records = list(random_records(scenario, chance))
    db = target.db
    db.execute("CREATE SCHEMA model")
    target.execute(scenario.ddl)
    refused, unmatched = apply_singly(db, scenario, records)

    spec = spec_for(target, scenario, chance.choice([30, 100, RECORDS]))
    process = sinks.feed(kspec, spec, [input_line(scenario, *each) for each in records])

    if STAMP in scenario.ddl:  # The times differ, but not which rows have one.
        for table in ("t", "child", "model.t", "model.child"):
            db.execute(f"ALTER TABLE {table} ALTER at TYPE bool USING at IS NULL")
    assert target.rejected() == refused
    assert sinks.unmatched(process) == unmatched
    assert_same_tables(db, target)
