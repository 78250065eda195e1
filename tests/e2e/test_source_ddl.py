"""A replica follows its source's DDL: wider columns, new ones, renames and drops."""

import json
import re
import uuid
from decimal import Decimal

import pytest

from tests.support.source_tables import Table, avro, column, decimal, spec, unscaled

ID = column("id", "int32", optional=False)
ADVICE = r'column "(\w+)" of table "\w+" stays NULL in older rows.*incremental snapshot'


@pytest.fixture
def apply(kspec, db):
    def run(*lines, expect=0, **options):
        path = kspec.write("events.jsonl", "\n".join(lines))
        return kspec("run", kspec.spec(spec(["t"], **options)), "--input", path, expect=expect)

    return run


def new_topic(kafka, prefix="t"):
    """With a name that Avro takes as a namespace."""
    name = f"{prefix}_{uuid.uuid4().hex[:8]}"
    kafka.create_topic(name, partitions=1)
    return name


def types(db, table="t"):
    return dict(
        db.query(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
            " WHERE attrelid = %s::regclass AND attnum > 0",
            [table],
        )
    )


def register(registry, *versions):
    for version in versions:
        registry.register(f"{version.name}-value", avro(version.schema))
        if version.key:
            registry.register(f"{version.name}-key", avro(version.key_schema))


NARROW = Table("t", ID, column("f", "float"), decimal("d", 5, 2), column("s", "string"))
WIDE = NARROW.altered(
    column("id", "int64", optional=False),
    column("f", "double"),
    decimal("d", 6, 4),
    column("s", "string"),
)
NARROW_DDL = 'CREATE TABLE t (id int PRIMARY KEY, f real, d numeric(5,2), s varchar(3) COLLATE "C")'


def test_columns_widen_with_their_source(kspec, compile_spec, producer, kafka, db):
    db.execute(NARROW_DDL)
    topic = new_topic(kafka)
    narrow, wide = (Table(topic, *table.columns) for table in (NARROW, WIDE))
    narrow.send_avro(producer, "c", None, {"id": 1, "f": 0.5, "d": unscaled("999.99"), "s": "äöü"})
    process = compile_spec(kspec.spec(spec([topic], "avro", table="t"))).start("--group", topic)
    process.wait_until(lambda: db.count("t") == 1)
    assert list(types(db).values()) == ["integer", "real", "numeric(5,2)", "character varying(3)"]

    narrow.send_avro(producer, "c", None, {"id": 2, "s": "four"})
    wide.send_avro(
        producer, "c", None, {"id": 2**40, "f": 0.1, "d": unscaled("1.2345"), "s": "x" * 500}
    )
    narrow.send_avro(producer, "c", None, {"id": 3, "f": 0.25, "d": unscaled("100.00")})
    process.wait_until(lambda: db.count("t") == 4)
    process.stop()
    assert list(types(db).values()) == [
        "bigint",
        "double precision",
        "numeric(7,4)",
        "character varying",
    ]
    assert db.query("SELECT * FROM t ORDER BY id") == [
        (1, 0.5, Decimal("999.99"), "äöü"),
        (2, None, None, "four"),
        (3, 0.25, 100, None),
        (2**40, 0.1, Decimal("1.2345"), "x" * 500),
    ]
    assert db.value("SELECT collation for (s) FROM t LIMIT 1") == '"C"'


@pytest.mark.parametrize(
    "stored, field, value",
    [
        ("bigint", column("v", "double"), 0.5),
        ("real", decimal("v", 30, 10), unscaled("12345678901234567890.1234567891")),
        ("char(2)", column("v", "string"), "abc"),
        ("small", column("v", "int64"), 2**40),
    ],
)
def test_no_widening_changes_a_value_or_a_domain(apply, db, stored, field, value):
    db.execute(f"CREATE DOMAIN small AS int; CREATE TABLE t (id int PRIMARY KEY, v {stored})")
    before = types(db)
    apply(Table("t", ID, field).insert(id=1, v=value), expect=1)
    assert types(db) == before


def test_only_widen_widens_and_a_chosen_type_stays(apply, db):
    db.execute(NARROW_DDL)
    before = types(db)
    apply(WIDE.insert(id=2**40), evolve=True, expect=1)
    apply(NARROW.insert(id=1, s="four"), columns={"s": "varchar(3)"}, expect=1)
    assert types(db) == before
    apply(NARROW.insert(id=1, s="four"), columns={"s": "varchar(4)"})
    assert types(db)["s"] == "character varying(4)"


def test_new_labels_take_their_place(apply, db):
    db.execute(
        "CREATE TYPE mood AS ENUM ('sad', 'glad');"
        " CREATE TABLE t (id int PRIMARY KEY, m mood, a mood[])"
    )
    moods = column("m", "string", "data.Enum", parameters={"allowed": "sad,meh,fine,glad"})
    table = Table("t", ID, moods, column("a", "array", items={"type": "string"}))
    apply(table.insert(id=1, m="fine"), table.insert(id=2, m="meh", a=["sad", "it's"]))
    assert db.value("SELECT enum_range(NULL::mood)::text[]") == [
        "sad",
        "meh",
        "fine",
        "glad",
        "it's",
    ]
    assert db.query("SELECT m, a::text[] FROM t ORDER BY id") == [
        ("fine", None),
        ("meh", ["sad", "it's"]),
    ]


def test_plan_says_what_rewrites_the_table(kspec, registry, db):
    db.execute(NARROW_DDL)
    sized = {"__debezium.source.column.type": "VARCHAR", "__debezium.source.column.length": "9"}
    register(
        registry,
        NARROW,
        NARROW.altered(
            ID, column("f", "double"), decimal("d", 8, 2), column("s", "string", parameters=sized)
        ),
    )
    path = kspec.spec(spec(["t"], "avro"))
    plan = kspec("plan", "--target", path).stdout
    assert re.findall(r"^  (\w+) .*widened from .*?(rewrites the table|in place)", plan, re.M) == [
        ("f", "rewrites the table"),
        ("d", "in place"),
        ("s", "in place"),
    ]
    for change in re.findall(r"ALTER COLUMN .*(?=[,;])", plan):
        file = db.value("SELECT pg_relation_filenode('t')")
        db.execute(f"ALTER TABLE t {change}")
        assert (db.value("SELECT pg_relation_filenode('t')") != file) == ('"f"' in change)
    assert types(db)["s"] == "character varying(9)"
    kspec("check", "--target", "--deny-warnings", path)


CONSTANTS = [
    (column("a", "string", default="it's \\"), "it's \\"),
    (column("b", "int32", default=-7, optional=False), "-7"),
    (column("c", "boolean", default=True), "true"),
    (decimal("d", 6, 2, default=unscaled("-12.50")), "-12.50"),
    (column("e", "double", default=0.1), "0.1"),
    (column("f", "int32", "time.Date", default=18000), "2019-04-14"),
    (
        column("g", "int64", "time.MicroTimestamp", default=1_600_000_000_000_001),
        "2020-09-13 12:26:40.000001",
    ),
    (
        column("h", "string", "time.ZonedTimestamp", default="2020-01-01T02:00:00+02:00"),
        "2020-01-01 00:00:00+00",
    ),
    (column("i", "string", "data.Json", default='{"a": 1}'), '{"a": 1}'),
]
STAND_INS = [
    column("j", "int64", default=0, optional=False),
    column("k", "string", default=""),
    column("l", "string", "time.ZonedTimestamp", default="1970-01-01T00:00:00.000000Z"),
    column("m", "string", "data.Uuid", default="00000000-0000-0000-0000-000000000000"),
    column("n", "boolean", default=False),
    column("o", "string", optional=False),
    column("q", "bytes"),
]
GROWN = [*(field for field, _ in CONSTANTS), *STAND_INS, column("p", "string")]
FILLED = (*(text for _, text in CONSTANTS), *[None] * (len(STAND_INS) + 1))


def older_row(db, table="t"):
    db.execute("SET timezone = UTC")
    texts = ", ".join(f"{field['field']}::text" for field in GROWN)
    return db.query(f'SELECT {texts} FROM "{table}" WHERE id = 1')[0]


@pytest.mark.parametrize("restarts", [False, True])
def test_constant_defaults_fill_the_rows_that_exist(apply, db, restarts):
    old = Table("t", ID)
    events = [old.insert(id=1), old.plus(*GROWN).insert(id=2, b=1, j=1, o="x")]
    if restarts:
        apply(events.pop(0))
    log = apply(*events).stderr
    assert older_row(db) == FILLED
    assert re.findall(ADVICE, log) == [field["field"] for field in STAND_INS]
    assert db.query("SELECT a, b FROM t WHERE id = 2") == [(None, 1)]


@pytest.mark.parametrize("is_backlog", [False, True])
def test_avro_fills_with_the_default_that_the_column_came_with(
    kspec, producer, kafka, db, is_backlog
):
    old = Table(topic := new_topic(kafka), ID)
    new = old.plus(*GROWN)
    later = old.plus(
        column("a", "string", default="later"), *GROWN[1:-1], column("p", "string", default="later")
    )
    path = kspec.spec(spec([topic], "avro"))
    old.send_avro(producer, "c", None, {"id": 1})
    if not is_backlog:
        kspec("run", path, "--until-end", "--group", topic)
    for number, version in enumerate([new, later], 2):
        row = {field["field"]: None for field in GROWN} | {"id": number, "b": 1, "j": 1, "o": ""}
        version.send_avro(producer, "c", None, row)
    log = kspec("run", path, "--until-end", "--group", topic).stderr
    assert older_row(db, topic) == FILLED
    assert set(re.findall(ADVICE, log)) >= {field["field"] for field in STAND_INS}


@pytest.mark.parametrize(
    "connector, filled", [("mysql", (0, 5)), ("sqlserver", (None, None)), ("oracle", (None, 5))]
)
def test_each_connector_has_its_own_stand_ins(apply, db, connector, filled):
    old = Table("t", ID, connector=connector)
    now = column("at", "int64", "time.Timestamp", default=0)
    new = old.plus(column("a", "int32", default=0), column("b", "int32", default=5), now)
    apply(old.insert(id=1), new.insert(id=2))
    assert db.query("SELECT a, b, at FROM t WHERE id = 1") == [(*filled, None)]


NOTED = Table(
    "t",
    ID,
    column("note", "string", default="-", optional=False),
    column("fax", "string", optional=False),
)
RENAMED = NOTED.altered(
    {**ID, "field": "no"}, column("memo", "string", default="-", optional=False), key=("no",)
)
ANSWER = {"renamed": {"t.note": "memo", "t.id": "no"}, "dropped": ["t.fax"]}


@pytest.mark.parametrize("restarts", [False, True])
def test_a_rename_and_a_drop_are_followed(apply, db, restarts):
    events = [NOTED.insert(id=1, note="a", fax="1"), RENAMED.insert(no=2, memo="b")]
    if restarts:
        apply(events.pop(0))
    apply(*events, NOTED.insert(id=3, note="c", fax="3"), debezium=ANSWER)
    assert list(types(db))[:2] == ["no", "memo"] and "note" not in types(db)
    assert db.query("SELECT no, memo FROM t ORDER BY no") == [(1, "a"), (2, "b"), (3, "c")]


@pytest.mark.parametrize("own, restarts", [("text", False), ("timestamptz", True)])
def test_a_column_of_the_targets_own_is_no_rename(apply, db, own, restarts):
    db.execute(f"CREATE TABLE t (id int PRIMARY KEY, own {own})")
    old = Table("t", ID)
    events = [old.insert(id=1), old.plus(column("a", "string", default="x")).insert(id=2, a="y")]
    if restarts:
        apply(events.pop(0))
    apply(*events)
    assert db.query("SELECT a FROM t ORDER BY id") == [("x",), ("y",)]


def test_an_unexplained_rename_fills_nothing(apply, db):
    apply(NOTED.insert(id=1, note="a", fax="1"))
    renamed = NOTED.altered(ID, RENAMED.columns[1], NOTED.columns[2])
    db.execute("ALTER TABLE t ALTER note DROP NOT NULL")
    log = apply(renamed.insert(id=2, memo="b", fax="2")).stderr
    assert db.query("SELECT note, memo FROM t ORDER BY id") == [("a", None), (None, "b")]
    assert re.findall(ADVICE, log) == ["memo"]


@pytest.mark.parametrize("restarts", [False, True])
def test_the_log_tells_of_a_column_that_may_be_renamed(apply, restarts):
    old, new = (Table("t", ID, column(name, "string")) for name in ("note", "memo"))
    events = [old.insert(id=1, note="a"), new.insert(id=2, memo="b")]
    if restarts:
        apply(events.pop(0))
    assert re.findall(ADVICE, apply(*events).stderr) == ["memo"]


def test_a_masked_column_stays_masked_under_either_name(kspec, db):
    renamed = NOTED.altered(ID, RENAMED.columns[1], NOTED.columns[2])
    events = [
        NOTED.insert(id=1, note="secret", fax=""),
        renamed.insert(id=2, memo="secret", fax=""),
    ]
    for name in ("note", "memo"):
        made = spec(["t"], debezium={"renamed": {"t.note": "memo"}})
        made["transforms"].append({"mask_field": {"fields": [name], "replacement": "x"}})
        kspec("run", kspec.spec(made), "--input", kspec.write("in.jsonl", "\n".join(events)))
        assert db.query("SELECT memo FROM t") == [("x",), ("x",)]


def test_one_line_answers_for_one_table(kspec, registry):
    other = Table("u", *NOTED.columns)
    register(
        registry,
        NOTED,
        NOTED.altered(ID, RENAMED.columns[1]),
        other,
        other.altered(*NOTED.columns[:2]),
    )

    def warnings(expect=1, **options):
        return kspec(
            "check",
            "--deny-warnings",
            kspec.spec(spec(["t", "u"], "avro", **options)),
            expect=expect,
        ).stderr

    assert re.findall(r"add `(.*)` to `debezium`", warnings()) == [
        "renamed: {t.note: memo}",
        "dropped: [t.note]",
        "dropped: [t.fax]",
        "dropped: [u.fax]",
    ]
    answer = {"renamed": {"t.note": "memo"}, "dropped": ["t.fax"]}
    assert re.findall(r"add `(.*)` to", warnings(debezium=answer)) == ["dropped: [u.fax]"]
    warnings(0, debezium={**answer, "dropped": ["t.fax", "u.fax"]})
    warnings(0, debezium=answer, value={"min_version": {"u-value": 2}})
    assert "t-value" in warnings(value={"min_version": {"u-value": 2}})
    assert 'reads no subject "v"' in warnings(value={"min_version": {"v": 2}})
    assert "none of the source's tables" in warnings(debezium={"dropped": ["v.fax"]})


def test_tables_of_every_shape_appear_while_it_runs(kspec, compile_spec, producer, kafka, db):
    prefix = new_topic(kafka)
    keyed, keyless = Table(prefix, ID), Table(new_topic(kafka, prefix), ID, key=())
    keyed.send_avro(producer, "c", None, {"id": 1})
    keyless.send_avro(producer, "c", None, {"id": 1})
    made = spec(None, "avro", debezium={"truncates": "truncate"})
    del made["source"]["topics"]
    made["source"] |= {
        "topics_regex": f"{prefix}.*",
        "properties": {"topic.metadata.refresh.interval.ms": 200},
    }
    path = kspec.spec(made)
    kspec("check", "--target", "--deny-warnings", path)
    process = compile_spec(path).start("--group", prefix)
    process.wait_until(lambda: db.count(keyless.name) == 1 == db.count(keyed.name))

    late, late_keyless = (
        Table(new_topic(kafka, prefix), ID),
        Table(new_topic(kafka, prefix), ID, key=()),
    )
    for table in (late, late_keyless):
        table.send_avro(producer, "t")
        for _ in range(3):
            table.send_avro(producer, "c", None, {"id": 1})
    late_keyless.send_avro(producer, "d", {"id": 1})
    producer.send(late_keyless.name, None, partition=0)
    for table in (late, late_keyless):
        table.send_avro(producer, "c", None, {"id": 2})
    for table, ids in ((late, [1, 2]), (late_keyless, [1, 1, 2])):
        query = f"SELECT array_agg(id ORDER BY id) FROM {table.name}"
        process.wait_until(
            lambda t=table, q=query, ids=ids: db.count(t.name) and db.value(q) == ids
        )
    process.stop()
    assert db.value(f"SELECT count(*) FROM pg_index WHERE indrelid = '{late.name}'::regclass") == 1


def test_check_warns_of_each_column_that_is_too_narrow(kspec, registry, db):
    clock = column("at", "int64", "time.MicroTimestamp")
    register(registry, WIDE.plus(clock, column("roomy", "int32")))
    db.execute(f"{NARROW_DDL}; ALTER TABLE t ADD at timestamp(3), ADD roomy numeric(10,0)")

    def narrow(**options):
        log = kspec("check", "--target", kspec.spec(spec(["t"], "avro", **options))).stderr
        return [line.split('"')[1] for line in log.splitlines() if "warning[K0453]" in line]

    assert narrow(evolve=True) == ["id", "f", "d", "s", "at"]
    assert narrow(evolve=True, columns={"s": "varchar(3)"}) == ["id", "f", "d", "at"]
    assert narrow() == []


def test_workers_grow_one_table_side_by_side(kspec, producer, kafka, db):
    db.execute("CREATE TYPE mood AS ENUM ('m0')")
    db.execute("CREATE TABLE t (id int PRIMARY KEY, m mood, s varchar(3))")
    topic = f"t_{uuid.uuid4().hex[:8]}"
    kafka.create_topic(topic, partitions=4)
    narrow = Table(topic, ID, column("m", "string", "data.Enum"), column("s", "string"))
    wide = narrow.altered({**ID, "type": "int64"}, *narrow.columns[1:])
    rows = [(n << 31 * (n > 20), f"m{n // 8}", "x" * (n // 4)) for n in range(40)]
    for number, row in enumerate(rows):
        line = (wide if number > 20 else narrow).insert(id=row[0], m=row[1], s=row[2])
        key, value = (json.dumps(json.loads(line)[part]).encode() for part in ("key", "value"))
        producer.send(topic, value, key=key, partition=number % 4)
    producer.flush()
    made = {**spec([topic], table="t"), "runtime": {"workers": 4, "batch": {"records": 3}}}
    kspec("run", kspec.spec(made), "--until-end", "--group", topic)
    assert db.query("SELECT * FROM t ORDER BY id") == rows
