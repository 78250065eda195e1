"""An interval is stored as PostgreSQL reads it, or refused where the column would change it."""

import json
import random
import re

import pytest

FIELDS = [
    "",
    "(0)",
    "(3)",
    " year",
    " year to month",
    " day",
    " day to hour",
    " hour to minute",
    " minute to second(1)",
]
COLUMNS = {f"c{index}": f"interval{fields}" for index, fields in enumerate(FIELDS)}


def spellings(seed):
    """One random interval in ISO 8601, in words, and with a clock."""
    rng = random.Random(seed)
    limits = (5000, 30, 9, 400, 100_000, 200)
    whole = [rng.choice((0, rng.randint(-most, most))) for most in limits]
    finest = rng.randint(1, 8)
    years, months, weeks, days, hours, minutes = (whole[:finest] + [0] * 6)[:6]
    seconds = f"{rng.uniform(0, 59):.{rng.randint(0, 6)}f}" if finest > 6 else "0"
    days = f"{days}{rng.choice(('', '', '.5', '.001'))}" if finest > 3 else days
    return [
        f"P{years}Y{months}M{weeks}W{days}DT{hours}H{minutes}M-{seconds}S",
        f"@ {years} Years {months} mons, {weeks}w {days} day {hours} hrs {minutes}m {seconds}s ago",
        f"{years} year {months} months {weeks} weeks {hours}:{abs(minutes) % 60:02}:{seconds}",
    ]


def load(kspec, db, records):
    db.execute(f"CREATE TABLE t (id integer, {', '.join(map(' '.join, COLUMNS.items()))})")
    fields = {"id": "int32", **dict.fromkeys(COLUMNS, "string")}
    source = {"brokers": "unused", "topics": "t", "value": {"format": "json", "fields": fields}}
    spec = kspec.spec(
        {
            "source": source,
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
            "errors": {"action": "skip"},
        }
    )
    lines = [json.dumps({"value": {"id": id, **record}}) for id, record in enumerate(records)]
    return kspec("run", spec, "--input", "-", stdin="\n".join(lines))


def test_a_column_takes_exactly_the_intervals_that_it_keeps(kspec, db):
    texts = [text for seed in range(30) for text in spellings(seed)]
    cases = [(text, column) for text in texts for column in COLUMNS]
    expected = {}
    for id, (text, column) in enumerate(cases):
        [(meant, kept)] = db.query(
            f"SELECT i::text, i::{COLUMNS[column]}::text FROM CAST(%s AS interval) AS i", [text]
        )
        if meant == kept:
            expected[id] = meant
    assert len(texts) < len(expected) < len(cases)

    # In this style the server lets a leading minus stand for every part.
    db.execute(f"ALTER DATABASE {db.name} SET intervalstyle = sql_standard")
    load(kspec, db, [{column: text} for text, column in cases])
    assert dict(db.query(f"SELECT id, coalesce({', '.join(COLUMNS)})::text FROM t")) == expected


@pytest.mark.parametrize(
    "cause, texts",
    [
        ("a fraction of a month", ["0.1 years", "P1.5M"]),
        ("past microseconds", ["0.00000000001 days", "0.5 us", "00:00:00.0000001"]),
        ("out of range", ["P2147483648D", "99999999999999999999 hours"]),
        ("not an interval", ["", "5", "P", "PT", "P1H", "1-2", "1 2:03", "1:60", "1 day ago 2"]),
    ],
)
def test_what_the_server_would_round_or_guess_is_a_bad_record(kspec, db, cause, texts):
    run = load(kspec, db, [{"c0": text} for text in texts])
    assert len(re.findall(f"field c0: .*{cause}", run.stderr)) == len(texts)
    assert db.count("t") == 0
