"""Runs every folder under cases/ that holds a spec.yaml. README.md describes the files."""

import json
import re
from pathlib import Path

import pytest
from psycopg import sql

from tests.support import exact_json

CASES = Path(__file__).parent / "cases"
COMPILERS = ["tcc", "cc"]
RUN = ["run", "spec.yaml", "--input", "input.jsonl", "--log-level", "warn"]
TIME_STAMP = re.compile(r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* +", re.MULTILINE)
TABLES = r"""
    SELECT nspname, relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND NOT relispartition AND relname NOT LIKE 'kspec\_%'
      AND nspname NOT IN ('pg_catalog', 'information_schema')
    ORDER BY 1, 2"""


class Case:
    def __init__(self, folder, kspec, update):
        self.folder, self.kspec, self.update = folder, kspec, update

    def read(self, name, default=""):
        path = self.folder / name
        return path.read_bytes().decode() if path.exists() else default

    def run(self, *arguments, expect=None):
        env = dict(line.split("=", 1) for line in self.read("env").splitlines())
        return self.kspec(*arguments, cwd=self.folder, env=env, expect=expect)

    def compare(self, name, actual, default=None, normalise=str):
        """A file that would hold `default` is left out."""
        if normalise(actual) == normalise(self.read(name, default or "")):
            return
        if not self.update:
            assert normalise(actual) == normalise(self.read(name, default or "")), name
        elif actual == default:
            (self.folder / name).unlink()
        else:
            (self.folder / name).write_text(actual)

    def compare_outcome(self, process):
        self.compare("expected.stderr", TIME_STAMP.sub("", process.stderr), default="")
        self.compare("expected.exit", f"{process.returncode}\n", default="0\n")


def cases(wanted):
    """Runs a test for each folder whose set of file names is `wanted`."""
    folders = sorted(spec.parent for spec in CASES.rglob("spec.yaml"))
    chosen = [folder for folder in folders if wanted({path.name for path in folder.iterdir()})]
    names = [str(folder.relative_to(CASES)) for folder in chosen]
    return pytest.mark.parametrize("case", chosen, ids=names, indirect=True)


@pytest.fixture
def case(request, kspec):
    # Only the default compiler writes expectations, so the other still has to agree with it.
    first = request.node.callspec.params.get("compiler", COMPILERS[0]) == COMPILERS[0]
    return Case(request.param, kspec, request.config.getoption("--update") and first)


def json_lines(text):
    """Spacing and the choice of escapes do not matter; every digit does."""
    return [exact_json.dumps(exact_json.loads(line)) for line in text.split("\n") if line]


def numbers_in_order(line):
    return [
        (int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", line)
    ]


def print_table(db, schema, name):
    label = name if schema == "public" else f"{schema}.{name}"
    columns = [f"  {json.dumps(column)} {type_}\n" for column, type_ in db.columns(schema, name)]
    table = sql.Identifier(schema, name)
    statement = sql.SQL("COPY (TABLE {}) TO STDOUT (DELIMITER '|')").format(table)
    with db.connect() as connection, connection.cursor().copy(statement) as copy:
        rows = sorted((bytes(row).decode() for row in copy), key=numbers_in_order)
    return "".join([f"table {json.dumps(label)}\n", *columns, *rows])


def runs_dry(files):
    return "input.jsonl" in files and ("expected.jsonl" in files or "expected.rows" not in files)


@pytest.mark.parametrize("compiler", COMPILERS)
@cases(runs_dry)
def test_dry_run(case, compiler):
    process = case.run(*RUN, "--compiler", compiler, "--dry-run")
    case.compare_outcome(process)
    case.compare("expected.jsonl", process.stdout, normalise=json_lines)


@pytest.mark.parametrize("compiler", COMPILERS)
@cases(lambda files: "expected.rows" in files)
def test_rows(case, compiler, db):
    db.execute(case.read("setup.sql"))
    case.compare_outcome(case.run(*RUN, "--compiler", compiler))
    case.compare("expected.rows", "\n".join(print_table(db, *each) for each in db.query(TABLES)))


@cases(lambda files: "input.jsonl" not in files)
def test_check(case):
    case.compare_outcome(case.run("check", "spec.yaml"))


@cases(lambda files: "expected.plan" in files)
def test_plan(case):
    case.compare("expected.plan", case.run("plan", "spec.yaml", expect=0).stdout)


@cases(lambda files: "expected.c" in files)
def test_emit(case):
    process = case.run("build", "spec.yaml", "--emit", "c", "-o", "-", expect=0)
    case.compare("expected.c", process.stdout)
