"""sink.time_zone against Python's zoneinfo, around every kind of change that clocks make."""

import json
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

ZONES = [
    "Europe/Oslo",
    "America/New_York",
    "Australia/Lord_Howe",  # In the south, and by half an hour.
    "Europe/Dublin",  # Its winter is the exception.
    "America/Nuuk",  # Its rule has a negative hour.
    "Asia/Jerusalem",  # And this one an hour past 24.
    "Africa/Casablanca",  # Listed until 2087, with no rule after that.
    "Pacific/Apia",  # It skipped a whole day in 2011.
    "Asia/Kathmandu",
]
# Before any listed change; within the list; at its end; at the end of the rule's cycle; far on.
YEARS = [1800, 1945, 2011, 2024, 2037, 2038, 2039, 2040, 2087, 2100, *range(2438, 2442), 9998]
STEP = timedelta(minutes=30)
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      topics: t
      value: {format: json, fields: {id: int32, zoned: timestamp, plain: timestamp}}
    sink:
      dialect: postgres
      url: ${DATABASE_URL}
      time_zone: %s
      columns: {zoned: timestamptz}
    errors: skip
"""


def changes_in(year, zone):
    """The first half hour of each new offset."""
    for day in range(365):
        at = datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=day)
        before = at.astimezone(zone).utcoffset()
        if (at + timedelta(days=1)).astimezone(zone).utcoffset() != before:
            while at.astimezone(zone).utcoffset() == before:
                at += STEP
            yield at


def instants_of(zone):
    chance = random.Random(zone.key)
    for year in YEARS:
        yield datetime(year, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.randrange(365 * 86400))
        for change in changes_in(year, zone):
            yield change - timedelta(microseconds=1)
            yield from (change + n * STEP for n in range(-3, 4))


def local_time(instant, zone):
    return instant.astimezone(zone).replace(tzinfo=None, fold=0)


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
@pytest.mark.parametrize("name", ZONES)
def test_a_zone_agrees_with_zoneinfo(kspec, name, compiler):
    zone, records, expected = ZoneInfo(name), [], {}
    for instant in instants_of(zone):
        expected[len(records)] = local_time(instant, zone)
        records.append({"plain": instant.isoformat()})

        # An hour on, a local time can be one that the clocks skip.
        local = local_time(instant, zone) + timedelta(hours=1)
        readings = {local.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
        if len(readings) == 1:
            expected[len(records)] = readings.pop()
        records.append({"zoned": local.isoformat()})

    lines = [json.dumps({"value": {"id": id_, **record}}) for id_, record in enumerate(records)]
    input_ = kspec.write("input.jsonl", "\n".join(lines))
    spec = kspec.spec(SPEC % name)
    process = kspec("run", spec, "--input", input_, "--dry-run", "--compiler", compiler)

    rows = [json.loads(line).get("row") for line in process.stdout.splitlines()]
    written = {
        row["id"]: datetime.fromisoformat(row["plain"] or row["zoned"]) for row in rows if row
    }
    assert written == expected


@pytest.mark.parametrize("size", [0, 43, 100, -30, -1])
def test_a_file_that_is_cut_short_is_no_zone(kspec, size):
    with open("/usr/share/zoneinfo/Europe/Oslo", "rb") as file:
        (kspec.folder / "Oslo").write_bytes(file.read()[:size])
    process = kspec("check", kspec.spec(SPEC % "Oslo"), env={"TZDIR": kspec.folder}, expect=1)
    assert "error[K0421]" in process.stderr
