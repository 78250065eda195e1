"""`check --target` with a restricted role. Its verdict has to be the server's, and the lock's."""

import json
import re

import pytest

from tests.support.postgres import PASSWORD
from tests.support.process import unique

SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      topics: orders
      key: string
      value: {format: json, fields: {id: string, total: int32}}
    sink: {dialect: postgres, url: "${DATABASE_URL}", table: orders, %s}
"""
RECORDS = [{"key": "a", "value": {"id": "a", "total": 1}}, {"key": "b", "value": None}]
KEYED = "CREATE TABLE orders (id text PRIMARY KEY, total int, note text);"
KEYLESS = "CREATE TABLE orders (id text, total int);"
SERIAL = "CREATE TABLE orders (n serial, id text, total int);"
UPSERT = "mode: upsert, keys: id, tombstones: skip"


class Restricted:
    """A role with no privileges, which DATABASE_URL names."""

    def __init__(self, kspec, db):
        self.kspec, self.db, self.role = kspec, db, unique("role")
        db.server.execute(f"CREATE ROLE {self.role} LOGIN PASSWORD '{PASSWORD}'")
        db.server.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC", db.name)
        self.env = {"DATABASE_URL": db.server.url(db.name, self.role)}
        self.input = kspec.write("input.jsonl", "\n".join(map(json.dumps, RECORDS)))

    def execute(self, statements):
        self.db.server.execute(statements.replace("<role>", self.role), self.db.name)

    def check(self, spec, expect):
        online = self.kspec("check", "--target", spec, env=self.env, expect=expect).stderr
        self.kspec("lock", "--target", spec, env=self.env)
        assert self.role not in spec.with_suffix(".lock").read_text()
        assert self.kspec("check", "--offline", spec, expect=expect).stderr == online
        return online

    def run(self, spec, expect):
        return self.kspec("run", spec, "--input", self.input, env=self.env, expect=expect).stderr


@pytest.fixture
def role(kspec, db):
    return Restricted(kspec, db)


def grants(stderr):
    return re.findall(r"GRANT (.*) TO <role>;", stderr)


@pytest.mark.parametrize(
    ("setup", "options", "lacking"),
    [
        (KEYED, "mode: insert", ["INSERT"]),
        (KEYED, "mode: insert_ignore, keys: id", ["INSERT", "SELECT"]),
        (KEYED, UPSERT, ["INSERT", "SELECT", "UPDATE"]),
        (KEYLESS, UPSERT, ["INSERT", "SELECT", "UPDATE"]),
        (KEYED, "mode: update, keys: id, tombstones: delete", ["DELETE", "SELECT", "UPDATE"]),
        (SERIAL, "mode: insert", ["INSERT", "USAGE ON SEQUENCE public.orders_n_seq"]),
        (
            KEYED + "GRANT SELECT, INSERT, UPDATE (id) ON orders TO <role>",
            UPSERT,
            ["UPDATE (total)"],
        ),
        ("SELECT", "create: true", ["CREATE ON SCHEMA public"]),
        (
            "CREATE SCHEMA s; CREATE TABLE s.orders (id text, total int);"
            "GRANT INSERT ON s.orders TO <role>",
            "schema: s",
            ["USAGE ON SCHEMA s"],
        ),
    ],
)
def test_each_grant_is_needed_and_together_they_suffice(kspec, role, setup, options, lacking):
    role.execute(setup)
    spec = kspec.spec(SPEC % f"{options}, delivery: at_least_once")
    stderr = role.check(spec, expect=1)
    assert "error[K0416]" in stderr
    advised = grants(stderr)
    assert [grant.removesuffix(" ON public.orders") for grant in advised] == lacking

    role.execute(";".join(f"GRANT {grant} TO <role>" for grant in advised))
    for grant in advised:
        role.execute(f"REVOKE {grant} FROM <role>")
        assert "permission denied" in role.run(spec, expect=1)
        role.execute(f"GRANT {grant} TO <role>")
    role.check(spec, expect=0)
    role.run(spec, expect=0)


@pytest.mark.parametrize(
    ("setup", "options", "complaint", "remedy"),
    [
        (
            "CREATE TABLE orders (id text); GRANT ALL ON orders TO <role>",
            "evolve: true",
            "does not own it",
            "ALTER TABLE orders OWNER TO <role>",
        ),
        (
            "GRANT CREATE ON SCHEMA public TO <role>",
            "create: true, indexing: {cluster: id}",
            "needs the extension bloom",
            "CREATE EXTENSION bloom",
        ),
        ("SELECT", "create: true, schema: s", "no schema", "CREATE SCHEMA s AUTHORIZATION <role>"),
    ],
)
def test_what_no_grant_supplies(kspec, role, setup, options, complaint, remedy):
    role.execute(setup)
    spec = kspec.spec(SPEC % f"{options}, delivery: at_least_once")
    assert complaint in role.check(spec, expect=1)
    role.run(spec, expect=1)
    role.execute(remedy)
    role.check(spec, expect=0)
    role.run(spec, expect=0)


def test_own_tables(kspec, role):
    spec = kspec.spec(SPEC % "mode: insert" + "    errors: {action: dead_letter, table: rejected}")
    role.execute(KEYED + "GRANT INSERT ON orders TO <role>")
    stderr = role.check(spec, expect=1)
    assert 'may not create table "kspec_offsets"' in stderr
    assert 'may not create table "rejected"' in stderr

    role.execute(kspec("plan", "--sql", "--target", spec, env=role.env).stdout)
    assert sorted(grants(role.check(spec, expect=1))) == [
        "INSERT ON public.kspec_offsets",
        "INSERT ON public.rejected",
        "SELECT ON public.kspec_offsets",
        "UPDATE ON public.kspec_offsets",
    ]
    role.execute("ALTER TABLE rejected DROP format_version")
    assert "error[K0417]" in role.check(spec, expect=1)


def test_a_lock_without_target_keeps_the_privileges(kspec, role):
    role.execute(KEYED)
    spec = kspec.spec(SPEC % "mode: insert")
    stderr = role.check(spec, expect=1)
    kspec("lock", spec)
    assert kspec("check", "--offline", spec, expect=1).stderr == stderr


def test_a_missing_table(kspec, db):
    spec = kspec.spec(SPEC % "mode: insert")
    assert "error[K0410]" in kspec("check", "--target", spec, expect=1).stderr


def test_a_column_of_another_type_than_the_spec_says(kspec, db):
    db.execute(KEYED)
    spec = kspec.spec(SPEC % "columns: {total: bigint}")
    assert "warning[K0414]" in kspec("check", "--target", spec).stderr


def test_a_table_that_only_a_record_can_name(kspec, db):
    spec = kspec.spec(
        (SPEC % "create: true").replace("table: orders, ", "")
        + "    transforms: [timestamp_router]"
    )
    assert "warning[K0415]" in kspec("check", "--target", spec).stderr


def test_a_truncate_within_transactions_is_judged_as_a_delete(kspec, role):
    role.execute(KEYED + "GRANT SELECT, INSERT, UPDATE ON orders TO <role>")
    role.execute("GRANT CREATE ON SCHEMA public TO <role>")
    options = "transactions: shop.transaction, truncates: truncate, deletes: drop"
    spec = kspec.spec(SPEC % UPSERT + f"    transforms: [debezium: {{{options}}}]")
    assert "TRUNCATE" not in kspec("plan", spec).stdout
    assert grants(role.check(spec, expect=1)) == ["DELETE ON public.orders"]
    role.execute("GRANT DELETE ON orders TO <role>")
    role.check(spec, expect=0)
    role.execute("""
        ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
        CREATE POLICY adds ON orders FOR INSERT WITH CHECK (true);
        CREATE POLICY reads ON orders FOR SELECT USING (true);
        CREATE POLICY sets ON orders FOR UPDATE USING (true)""")
    refused = kspec("check", "--target", spec, env=role.env, expect=1)
    assert "no policy that lets the role DELETE" in refused.stderr
