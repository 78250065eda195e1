"""A replica in MySQL or MariaDB follows its source's DDL, and has tables without a key."""

import random
import re
from collections import Counter

import pytest

from tests.e2e.test_source_ddl import CONSTANTS
from tests.e2e.test_transactions import SCHEMA, TABLES, random_changes, read, wait_for_state
from tests.support.source_log import SourceLog, row
from tests.support.source_tables import Table, column, decimal, spec, unscaled

ID = column("id", "int32", optional=False)


@pytest.fixture
def apply(kspec, mysql_db):
    del mysql_db  # It sets the URL.

    def run(*lines, expect=0):
        path = kspec.write("events.jsonl", "\n".join(lines))
        made = kspec.spec(spec(["t"], dialect="mysql"))
        return kspec("run", made, "--input", path, expect=expect).stderr

    return run


def types(db):
    return {name: re.sub(r"int\(\d+\)", "int", kind) for name, kind in db.columns("t")}


def test_columns_grow_and_keep_their_attributes(apply, mysql_db):
    mysql_db.execute("""CREATE TABLE t (id smallint AUTO_INCREMENT PRIMARY KEY, u int unsigned,
        f float NOT NULL, d decimal(3,1), at datetime, s varchar(2) COLLATE latin1_bin DEFAULT 'x',
        x tinytext, m enum('sad', 'glad') NOT NULL DEFAULT 'glad', KEY (s))""")
    table = Table(
        "t",
        ID,
        column("u", "int64"),
        column("f", "double"),
        decimal("d", 6, 3),
        column("at", "int64", "time.Timestamp"),
        column("s", "string"),
        column("x", "string"),
        column("m", "string", "data.Enum", parameters={"allowed": "sad,it's,glad"}, optional=False),
    )
    values = {"u": -1, "f": 0.1, "d": unscaled("123.456"), "at": 1, "s": "abc", "x": "é" * 200}
    apply(table.insert(id=70000, m="it's", **values))
    assert types(mysql_db) == {
        "id": "int",
        "u": "bigint",
        "f": "double",
        "d": "decimal(6,3)",
        "at": "datetime(3)",
        "s": "varchar(255)",
        "x": "longtext",
        "m": "enum('sad','it''s','glad')",
    }
    assert mysql_db.query("SELECT id, u, f, CONCAT(d, ' ', at), s, x, m FROM t") == [
        (70000, -1, 0.1, "123.456 1970-01-01 00:00:00.001", "abc", "é" * 200, "it's")
    ]
    creation = mysql_db.query("SHOW CREATE TABLE t")[0][1]
    for kept in ("NOT NULL AUTO_INCREMENT", "latin1_bin DEFAULT 'x'", "NOT NULL DEFAULT 'glad'"):
        assert kept in creation


def test_constant_defaults_fill_the_rows_that_exist(apply, mysql_db):
    old = Table("t", ID)
    apply(old.insert(id=1))
    apply(old.plus(*(field for field, _ in CONSTANTS)).insert(id=2, b=1))
    texts = ", ".join(f"CONCAT({field['field']})" for field, _ in CONSTANTS)
    spelled = {"true": "1", "2020-01-01 00:00:00+00": "2020-01-01 00:00:00.000000"}
    assert mysql_db.query(f"SELECT {texts} FROM t WHERE id = 1") == [
        tuple(spelled.get(text, text) for _, text in CONSTANTS)
    ]


def test_a_created_table_is_no_cause_for_a_warning(apply):
    table = Table("t", column("id", "string", optional=False), column("s", "string"))
    for _ in range(2):
        assert "warning" not in apply(table.insert(id="a", s="b"))


def test_rows_without_a_key_are_found_by_all_their_values(apply, mysql_db):
    mysql_db.execute("CREATE TABLE t (f float, s varchar(9) COLLATE latin1_swedish_ci, j json)")
    fields = column("f", "float"), column("s", "string"), column("j", "string", "data.Json")
    table, chance = Table("t", *fields, key=()), random.Random(1)
    values = {"f": [None, 0.1], "s": [None, "é", "É", "é "], "j": [None, "null", '{"a": 1}']}
    rows, lines = [], []
    for _ in range(200):
        op = chance.choice("ccud") if rows else "c"
        before = None if op == "c" else rows.pop(chance.randrange(len(rows)))
        after = None if op == "d" else {name: chance.choice(each) for name, each in values.items()}
        rows += [after] if after else []
        lines.append(table.line(op, before, after))
    apply(*lines)
    assert "bad record" in apply(table.line("d", {"f": 2, "s": None, "j": None}), expect=1)
    stored = mysql_db.query("SELECT f, s, j FROM t")
    assert Counter(stored) == Counter(tuple(each.values()) for each in rows)


def test_every_read_is_a_state_of_the_source(kspec, kafka, producer, mysql_db):
    """With foreign keys, and with transactions that are larger than a batch."""
    mysql_db.execute(
        SCHEMA.strip().replace(
            " REFERENCES accounts", ", FOREIGN KEY (parent) REFERENCES accounts (id)"
        )
    )
    log = SourceLog(kafka, {"accounts": 2, "entries": 3, "notes": 2, "ignored": 1}, "mariadb")
    made = {**log.spec(TABLES), "runtime": {"batch": {"records": 50}}}
    made["sink"]["dialect"] = "mysql"
    records = log.snapshot([("entries", row(0, 1)), *(("accounts", row(n)) for n in range(5))])
    log.send(producer, records)
    process = kspec.start("run", kspec.spec(made))
    wait_for_state(process, mysql_db, log, TABLES)

    chance, states, records = random.Random(2), [log.state(TABLES)], []
    for serial in range(1, 150):
        records += log.commit(*random_changes(chance, log, serial))
        states.append(log.state(TABLES))
    log.send(producer, records)

    def has_ended():
        state = read(mysql_db, TABLES)
        assert state in states
        return state == states[-1]

    process.wait_until(has_ended, "the last state")
    assert "warn" not in process.stop().stderr
