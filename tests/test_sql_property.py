"""Random expressions give in kspec what they give in PostgreSQL, from the same text."""

import datetime
import json
import math
import os
import random
import re

import psycopg
import pytest

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "4")))
EXPRESSIONS = {"tcc": 190, "cc": 25}  # cc takes its time over one long function
ROWS, DEPTH = 12, 3

WORDS = ["", "a", "ab", "abab", " a b ", "Zoë", "ÉCOLE ß", "a,b,,c", "50%_", "it's", "日本😀"]
TIMES = [
    "1969-12-31 23:59:59.999999",
    "1970-01-01 00:00:00",
    "2020-02-29 12:30:45.5",
    "2021-01-03 01:02:03.000004",
    "2024-12-30 23:00:00",
    "1500-03-31 06:07:08",
]
DECIMALS = ["0", "0.00", "1", "-2.5", "0.005", "9999.9999", "10000", "-0.00001234", "1" * 30 + ".5"]
FLOATS = ["0.0", "1.0", "-2.5", "0.1", "3.5", "1e-7", "123456.789"]

# A kind's fields, their types in kspec and in PostgreSQL, and their values.
# Those in capitals are extreme.
KINDS = {
    "int": ("i j", "int64", "bigint", [0, 1, -1, 2, 7, -13, 100]),
    "small": ("n", "int32", "integer", [-3, -1, 0, 1, 2, 5]),
    "decimal": ("d e", "decimal", "numeric", DECIMALS),
    "float": ("f g", "float64", "float8", FLOATS),
    "text": ("s t", "string", 'text COLLATE "C.utf8"', WORDS),
    "bool": ("p q", "boolean", "boolean", [True, False]),
    "time": ("at1 at2", "timestamp", "timestamp", TIMES),
    "date": ("on1", "date", "date", ["1969-12-31", "2020-02-29", "2021-01-31"]),
    "INT": ("x y", "int64", "bigint", [0, -1, 2, 2**63 - 1, -(2**63), 2**32]),
    "FLOAT": ("u v", "float64", "float8", ["0.0", "-2.5", "1e308", "1e-308", "NaN", "-Infinity"]),
}
LITERALS = {
    "int": ["0", "3", "-7"],
    "small": ["0", "1", "2", "-2"],
    "decimal": ["1.50", "-0.25", "3.0", "1e2"],
    "text": ["''", "'a'", "'b '", "','", "'ë'", "'it''s'"],
    "bool": ["TRUE", "FALSE"],
    "time": ["TIMESTAMP '2020-02-29 12:30:45.5'"],
    "date": ["DATE '2020-03-01'"],
}
CHOICES = {
    "compare": ["=", "<>", "!=", "<", "<=", ">", ">="],
    "sum": ["+", "-", "*"],
    "divide": ["/", "%"],
    "shift": ["+", "-"],
    "not": ["", "NOT"],
    "pattern": ["'a%'", "'%b'", "'_'", "'%a%b%'", "'%\\%\\_'", "'%ë'", "'__%_'", "'%'", "'é%'"],
    "unit": ["year", "quarter", "month", "week", "day", "hour", "minute", "second", "milliseconds"],
    "part": ["dow", "isodow", "doy", "week", "epoch", "second", "microseconds", "year", "hour"],
    "interval": ["1 day", "1 month", "-13 months", "1 year 2 hours", "90 minutes 1 microsecond"],
}

# None of these can fail, since the two may differ in which parts they never compute.
FORMS = {
    "int": """{int} {sum} {int}; {int} + {small} * {int}; {int} {divide} nullif({int}, 0); - {int}
        abs({int}); length({text}); octet_length({text}); strpos({text}, {text}); {date} - {date}
        position({text} IN {text}); CAST(trunc({float}) AS bigint) % 1000""",
    "decimal": """{decimal} {sum} {decimal}; {int} {sum} {decimal}; - {decimal}; abs({decimal})
        {decimal} {divide} nullif({decimal}, 0); {int} / nullif({decimal}, 0); sign({decimal})
        round({decimal}, {small}); trunc({decimal}, {small}); floor({decimal}); ceil({decimal})
        round({decimal}); extract({part} FROM {time}); CAST({int} AS numeric)""",
    "float": """{float} {shift} {float}; {float} * {small}; {small} / nullif(f, 0); - {float}
        abs({float}); round({float}); floor({float}); ceil({float}); sqrt(abs({float}))
        g + 0.25""",
    "text": """{text} || {text}; {text} || {int}; {text} || {decimal}; upper(s); lower(t)
        left({text}, {small}); right({text}, {small}); substring({text}, {small}); md5({text})
        substring({text} FROM {small} FOR abs({small})); trim({text}); ltrim({text}, {text})
        trim(TRAILING 'ab' FROM {text}); btrim({text}, {text}); replace({text}, {text}, {text})
        lpad({text}, {small} + 4, {text}); rpad({text}, {small} + 4); repeat({text}, {small})
        reverse({text}); concat({text}, {int}, {text}); concat_ws({text}, {text}, {text}, {int})
        split_part({text}, {text}, nullif({small}, 0)); CAST({bool} AS text); {date}::text""",
    "bool": """{bool} AND {bool}; {bool} OR {bool}; NOT {bool} OR {bool} AND NOT {bool}
        {int} {compare} {int}; {decimal} {compare} {decimal}; {int} {compare} {decimal}
        {float} {compare} {float}; {float} {compare} {decimal}; {text} {compare} {text}
        {time} {compare} {time}; {date} {compare} {time}; {bool} {compare} {bool}
        {time} {compare} '2020-02-29'; {FLOAT} {compare} {FLOAT}; {INT} {compare} {INT}
        {text} IS {not} NULL; {bool} IS {not} TRUE; {bool} IS {not} FALSE
        {int} IS {not} DISTINCT FROM {int}; {int} {not} IN ({int}, 1, {decimal})
        {text} {not} IN ('a', NULL::text, {text}); {int} {not} BETWEEN {int} AND {decimal}
        {text} {not} LIKE {pattern}; s ILIKE {pattern}; {text} LIKE {text}
        starts_with({text}, {text}); regexp_like({text}, 'b+|^$')
        {int} {not} IN (9, -1, 7, 300, 0, -13, 7, 4294967296, 256)
        {text} IN ('ab', '', 'z', 'Zoë', 'aba', 'it''s', 'b', '日本', ',')
        j <> 0 AND i / j > 1; j = 0 OR i % j = 0""",
    "time": """{time} {shift} INTERVAL '{interval}'; date_trunc('{unit}', {time})
        {date} + INTERVAL '{interval}'""",
    "date": "{date} {shift} {small}; date({time})",
}
FOR_ANY_KIND = """coalesce({K}, {K}); CASE WHEN {bool} THEN {K} ELSE {K} END; nullif({K}, {K})
    CASE {small} WHEN 1 THEN {K} WHEN n THEN {K} END; greatest({K}, {K}, {K}); least({K}, {K})"""

# These can, and then both have to.
FALLIBLE = {
    "int": "x {sum} y; x {divide} y; - x; abs(x); CAST(x AS integer)",
    "decimal": "d {divide} e; x * d; x / d",
    "float": "u {sum} v; u / v; sqrt(u); ln(u); exp(u); power(u, g); power(f, v)",
    "text": "substring(s, 1, n); split_part(s, ',', n)",
}


def one_of(chance, forms):
    return chance.choice(re.split(r"\s*[;\n]\s*", forms))


def fill(chance, form, depth):
    def part(hole):
        if hole[1] in CHOICES:
            return chance.choice(CHOICES[hole[1]])
        return f"({expression(chance, hole[1], chance.randrange(depth))})"

    return re.sub(r"\{(\w+)\}", part, form)


def expression(chance, kind, depth):
    if not depth or kind not in FORMS:
        return chance.choice(KINDS[kind][0].split() * 4 + LITERALS.get(kind, []))
    forms = FORMS[kind] if chance.random() < 0.85 else FOR_ANY_KIND.replace("{K}", f"{{{kind}}}")
    return fill(chance, one_of(chance, forms), depth)


def any_expression(chance):
    if chance.random() < 0.1:
        kind = chance.choice(list(FALLIBLE))
        return kind, fill(chance, one_of(chance, FALLIBLE[kind]), 1)
    kind = chance.choice([*FORMS, "bool", "text", "decimal"])
    return kind, expression(chance, kind, DEPTH)


FIELDS = {name: kind for kind, (names, *_) in KINDS.items() for name in names.split()}


def any_row(chance):
    return {
        name: None if chance.random() < 0.12 else chance.choice(KINDS[kind][3])
        for name, kind in FIELDS.items()
    }


def in_kspec(kspec, compiler, texts, rows):
    """Each expression's text for each row, by their indexes; a bad record has no entry."""
    cases = " ".join(f"WHEN {i} THEN CAST({text} AS string)" for i, text in enumerate(texts))
    casts = ", ".join(
        f"CAST({name} AS {KINDS[kind][1]}) AS {name}" for name, kind in FIELDS.items()
    )
    fields = {"which": "int32", "row": "int32", **dict.fromkeys(FIELDS, "string")}
    spec = {
        "source": {"brokers": "${B}", "topics": "t", "value": {"format": "json", "fields": fields}},
        "transforms": [
            {"sql": f"SELECT which, row, {casts}"},
            {"sql": f"SELECT which, row, CASE which {cases} END AS result"},
        ],
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
        "errors": {"action": "skip"},
    }
    as_text = [{name: None if v is None else str(v) for name, v in row.items()} for row in rows]
    lines = (
        json.dumps({"topic": "t", "value": {"which": which, "row": index, **row}})
        for which in range(len(texts))
        for index, row in enumerate(as_text)
    )
    flags = ["--input", "-", "--dry-run", "--compiler", compiler, "--log-level", "error"]
    process = kspec("run", kspec.spec(spec), *flags, stdin="\n".join(lines))
    printed = [json.loads(line)["row"] for line in process.stdout.split("\n") if line]
    return {(row["which"], row["row"]): row["result"] for row in printed}


def in_postgres(db, texts, rows):
    columns = ", ".join(f"{name} {KINDS[kind][2]}" for name, kind in FIELDS.items())
    db.execute(f"CREATE TABLE t (id integer, {columns})")
    numbered = json.dumps([{"id": index, **row} for index, row in enumerate(rows)])
    db.execute("INSERT INTO t SELECT * FROM json_populate_recordset(NULL::t, %s)", [numbered])

    def evaluate(text, indexes):
        try:
            return db.query(f"SELECT id, ({text})::text FROM t WHERE id = ANY('{set(indexes)}')")
        except psycopg.DataError:
            return [] if len(indexes) == 1 else [r for i in indexes for r in evaluate(text, [i])]

    return {
        (which, index): result
        for which, text in enumerate(texts)
        for index, result in evaluate(text, range(len(rows)))
    }


def meaning(kind, text):
    """Floats and timestamps are printed differently; all else has to match to the letter."""
    if kind == "float" and text is not None:
        return "NaN" if math.isnan(float(text)) else float(text)
    if kind == "time" and text is not None:
        return datetime.datetime.fromisoformat(text)
    return text


@pytest.mark.parametrize("seed", SEEDS)
def test_expressions_agree_with_postgres(kspec, db, seed):
    chance = random.Random(seed)
    compiler = "tcc" if seed else "cc"
    kinds, texts = zip(*(any_expression(chance) for _ in range(EXPRESSIONS[compiler])), strict=True)
    rows = [any_row(chance) for _ in range(ROWS)]

    expected = in_postgres(db, texts, rows)
    actual = in_kspec(kspec, compiler, texts, rows)

    assert len(expected) > len(texts) * ROWS * 0.9
    for place in sorted(expected.keys() | actual.keys()):
        which, index = place
        where = f"{texts[which]} on {rows[index]}"
        assert (place in actual) == (place in expected), where
        assert meaning(kinds[which], actual[place]) == meaning(kinds[which], expected[place]), where
