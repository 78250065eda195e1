"""Random values are stored as PostgreSQL itself reads their text, however the rows travel."""

import json
import os
import random
import struct

import pytest

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "1")))
ROWS = 400


def digits(chance, most):
    return "".join(chance.choices("00019" + "0123456789", k=chance.randint(1, most)))


def any_decimal(chance):
    size = chance.choice([3, 9, 20, 300])
    exponent = chance.choice(["", f"e{chance.randint(-40, 40)}"])
    return f"{chance.choice(['', '-'])}{digits(chance, size)}.{digits(chance, size)}{exponent}"


def fitting_decimal(chance):
    return f"{chance.choice(['', '-'])}{digits(chance, 15)}.{digits(chance, 5)}"


def any_float(chance):
    return repr(struct.unpack("d", chance.randbytes(8))[0])


def any_date(chance):
    year = chance.choice([chance.randint(1, 9999), chance.randint(1, 290000)])
    return f"{year:04}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"


def any_time(chance):
    return "{:02}:{:02}:{:02}.{}".format(*map(chance.randrange, (24, 60, 60)), digits(chance, 6))


def any_text(chance):
    return "".join(chance.choices("ab \t\n\\\"{},'Né日😀", k=chance.randrange(40)))


# A column's type in kspec and in PostgreSQL, and what makes a value's text.
COLUMNS = {
    "n": ("decimal", "numeric", any_decimal),
    "fixed": ("decimal", "numeric(20,5)", fitting_decimal),
    "f": ("float64", "float8", any_float),
    "r": ("float32", "real", lambda c: f"{digits(c, 6)}e{c.randint(-30, 30)}"),
    "i": ("int64", "bigint", lambda c: str(c.randrange(-(2**63), 2**63))),
    "d": ("date", "date", any_date),
    "clock": ("time", "time", any_time),
    "at": (
        "timestamp",
        "timestamptz",
        lambda c: f"{any_date(c)} {any_time(c)}+{c.randrange(15):02}",
    ),
    "u": ("uuid", "uuid", lambda c: c.randbytes(16).hex()),
    "s": ("string", "text", any_text),
}


def any_row(chance, number):
    row = {"id": number}
    for name, (_, _, make) in COLUMNS.items():
        row[name] = make(chance)
        row[f"{name}_list"] = [chance.choice([make(chance), None]) for _ in range(number % 3)]
    return row


@pytest.mark.parametrize("mode", ["insert", "upsert"])
@pytest.mark.parametrize("seed", SEEDS)
def test_values_are_stored_as_postgres_reads_them(kspec, db, seed, mode):
    chance = random.Random(seed)
    rows = [any_row(chance, number) for number in range(ROWS)]
    columns = ", ".join(f"{n} {sql}, {n}_list {sql}[]" for n, (_, sql, _) in COLUMNS.items())
    db.execute(f"CREATE TABLE t (id integer PRIMARY KEY, {columns})")

    fields, casts = {"id": "int32"}, ["id"]
    for name, (kind, _, _) in COLUMNS.items():
        fields |= {name: "string", f"{name}_list": "array<string>"}
        casts += [f"{name}::{kind} AS {name}", f"{name}_list::array<{kind}> AS {name}_list"]
    upsert = {"mode": mode, "keys": "id", "tombstones": "skip"} if mode == "upsert" else {}
    spec = {
        "source": {"brokers": "${B}", "topics": "t", "value": {"format": "json", "fields": fields}},
        "transforms": [{"sql": f"SELECT {', '.join(casts)}"}],
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", **upsert},
    }
    lines = "\n".join(json.dumps({"topic": "t", "value": row}) for row in rows)
    kspec("run", kspec.spec(spec), "--input", "-", stdin=lines)

    db.execute("CREATE TABLE parsed (LIKE t)")
    db.execute(
        "INSERT INTO parsed SELECT * FROM json_populate_recordset(NULL::t, %s)", [json.dumps(rows)]
    )
    assert db.count("t") == ROWS
    assert db.text("TABLE t ORDER BY id") == db.text("TABLE parsed ORDER BY id")
