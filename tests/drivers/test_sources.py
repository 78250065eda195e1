"""What each database makes of a source table without a key, and of one whose columns change."""

from tests.support.sinks import DEAD_LETTERS
from tests.support.source_tables import Table, column

ID = column("id", "int32", optional=False)
LIMITED = ("oracle", "netezza")


def replica(target, **options):
    source = {"key": "connect_json", "value": "connect_json"}
    sink = {"keys_from": "key", "evolve": True}
    return target.spec(
        {}, source=source, sink=sink, transforms=[{"debezium": options}], errors=DEAD_LETTERS
    )


def feed(target, spec, *lines):
    path = target.kspec.write("events.jsonl", "\n".join(lines))
    return target.kspec("run", spec, "--input", path)


def test_a_table_without_a_key(target):
    log = Table("t", ID, column("note", "string"), key=())
    rows = [{"id": 1, "note": note} for note in (None, "a", "A")]
    inserts = [log.insert(**row) for row in [*rows, rows[0]]]
    feed(target, replica(target), *inserts, log.line("d", rows[0]), log.line("d", rows[2]))
    notes = sorted(note or "" for (note,) in target.rows("note"))
    if target.dialect in LIMITED:
        assert (notes, target.rejected()) == (["", "", "A", "a"], [4, 5])
    else:
        assert notes == ["", "a"]


def test_a_column_is_renamed_and_one_comes_with_a_default(target):
    old = Table("t", ID, column("note", "string"))
    new = old.altered(ID, column("memo", "string"), column("n", "int32", default=7))
    feed(target, replica(target), old.insert(id=1, note="a"))
    spec = replica(target, renamed={"t.note": "memo"})
    log = feed(target, spec, new.insert(id=2, memo="b", n=1)).stderr
    fills = target.dialect not in LIMITED
    assert target.rows("id, memo, n") == [(1, "a", 7 if fills else None), (2, "b", 1)]
    assert ("incremental snapshot" in log) != fills
