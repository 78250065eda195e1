"""What `kspec build` links: one file that needs nothing around it and gives nothing away."""

import os
import re
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.kspec import SECRET, Program
from tests.support.process import LOOPBACK, ROOT, run_tool
from tests.support.producer import Producer
from tests.support.registry import Registry

ID, ITEM = {"name": "id", "type": "long"}, {"name": "item", "type": "string"}
ORDER = {"type": "record", "name": "Order", "fields": [ID, ITEM]}
REORDERED = {**ORDER, "fields": [ITEM, ID]}
SINK = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "orders", "create": True}
STRANGER = 54321  # A user and group that no passwd file lists.
LIBTCC_MESSAGE = b"_Static_assert fail"


def make_spec(kspec, sink=None, transforms=None, **source):
    defaults = {
        "brokers": "${KAFKA_BROKERS}",
        "registry": "${SCHEMA_REGISTRY_URL}",
        "topics": "${TOPIC}",
        "value": "avro",
    }
    spec = {"source": {**defaults, **source}, "sink": SINK | (sink or {})}
    return kspec.spec(spec | ({"transforms": transforms} if transforms else {}))


@pytest.fixture
def spec(kspec, registry):
    """A spec that builds without a broker or a database."""
    registry.register("orders-value", ORDER)
    return make_spec(kspec, topics="orders")


def elf(program):
    return run_tool(["readelf", "--wide", "--segments", "--sections", "--dynamic", program.path])


def confined(program, files):
    """The binary as a stranger, in a root that holds only itself and `files`."""
    root = program.runner.folder / "root"
    for name, content in {"sink": program.path.read_bytes(), **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    for path in (root, *root.rglob("*")):
        path.chmod(0o755)

    unshare = ["unshare", f"--setuid={STRANGER}", f"--setgid={STRANGER}"]
    if os.geteuid() != 0:
        mapped = ["unshare", f"--map-user={STRANGER}", f"--map-group={STRANGER}"]
        allowed = subprocess.run([*mapped, "true"], check=False).returncode == 0
        unshare = mapped if allowed else ["sudo", "--non-interactive", "--preserve-env", *unshare]
    return Program(program.runner, (*unshare, f"--root={root}", "/sink"))


def test_binary_is_static_stripped_and_reproducible(kspec, spec, tmp_path_factory):
    first = kspec.build(spec)
    for absent in ("INTERP", "NEEDED", ".symtab", ".debug_info"):
        assert absent not in elf(first)

    second = kspec.build(spec, env={"TMPDIR": tmp_path_factory.mktemp("other")})
    assert first.path.read_bytes() == second.path.read_bytes()


@pytest.mark.apache_kafka("TLS and SASL")
def test_runs_in_an_empty_root_with_tls_and_logins(kspec, kafka, topic, db, authority):
    with Registry(basic=("reader", f"registry-{SECRET}"), authority=authority) as registry:
        producer = Producer(kafka.brokers, registry)
        producer.produce(topic, [{"id": 1, "item": "tea"}], producer.avro(ORDER))
        spec = make_spec(
            kspec,
            registry={
                "url": "${SCHEMA_REGISTRY_URL}",
                "user": "reader",
                "password": "${REGISTRY_PASSWORD}",
                "ca": "${REGISTRY_CA}",
            },
            properties={
                **kafka.secure_properties,
                "sasl.password": "${KAFKA_PASSWORD}",
                "ssl.ca.location": "${KAFKA_CA}",
            },
        )
        kspec.env |= {
            "KAFKA_BROKERS": kafka.secure_brokers,
            "KAFKA_PASSWORD": kafka.secure_properties["sasl.password"],
            "KAFKA_CA": kafka.secure_properties["ssl.ca.location"],
            "SCHEMA_REGISTRY_URL": registry.url,
            "REGISTRY_PASSWORD": registry.basic[1],
            "REGISTRY_CA": authority.cert,
        }
        program = kspec.build(spec)

        image = program.path.read_bytes()
        for variable in (SECRET, kafka.secure_brokers, registry.url, db.name, topic):
            assert variable.encode() not in image

        # The binary has no code for this schema, so libtcc has to work in there too.
        producer.produce(topic, [{"id": 2, "item": "jam"}], producer.avro(REORDERED))
        certificates = {
            "kafka.pem": (kafka.folder / "ca.pem").read_bytes(),
            "registry.pem": authority.cert.read_bytes(),
            "postgres.pem": db.server.authority.cert.read_bytes(),
        }
        tls = {"sslmode": "verify-full", "channel_binding": "require"}
        env = {
            "HOME": None,
            "KAFKA_CA": "/kafka.pem",
            "REGISTRY_CA": "/registry.pem",
            "DATABASE_URL": db.server.url(db.name, "kspec", sslrootcert="/postgres.pem", **tls),
        }
        confined(program, certificates).run("--until-end", env=env)
    assert db.query("SELECT id, item FROM orders ORDER BY id") == [(1, "tea"), (2, "jam")]


def test_carries_its_time_zone_for_later_schemas(kspec, producer, topic, db):
    at = {"name": "at", "type": {"type": "long", "logicalType": "local-timestamp-millis"}}
    first, later = {**ORDER, "fields": [ID, at]}, {**ORDER, "fields": [at, ID]}
    noon = datetime(2024, 6, 1, 12, tzinfo=UTC).timestamp() * 1000
    producer.produce(topic, [{"id": 1, "at": int(noon)}], producer.avro(first))
    zone = {"time_zone": "Europe/Oslo", "columns": {"at": "timestamptz"}}
    program = kspec.build(make_spec(kspec, zone))

    producer.produce(topic, [{"id": 2, "at": int(noon)}], producer.avro(later))
    confined(program, {}).run("--until-end", env={"TZ": "Asia/Tokyo"})
    ten = datetime(2024, 6, 1, 10, tzinfo=UTC)
    assert db.query("SELECT id, at FROM orders ORDER BY id") == [(1, ten), (2, ten)]


def test_carries_the_zones_of_its_expressions(kspec, producer, topic, db):
    at = {"name": "at", "type": {"type": "long", "logicalType": "local-timestamp-millis"}}
    first, later = {**ORDER, "fields": [ID, at]}, {**ORDER, "fields": [at, ID]}
    noon = int(datetime(2024, 6, 1, 12, tzinfo=UTC).timestamp() * 1000)
    producer.produce(topic, [{"id": 1, "at": noon}], producer.avro(first))
    select = "SELECT id, at AT TIME ZONE 'Europe/Oslo' AT TIME ZONE 'Asia/Tokyo' AS at"
    program = kspec.build(make_spec(kspec, transforms=[{"sql": select}]))

    producer.produce(topic, [{"id": 2, "at": noon}], producer.avro(later))
    confined(program, {}).run("--until-end")
    assert db.query("SELECT at::text FROM orders") == [("2024-06-01 19:00:00",)] * 2


def test_name_lookups_load_no_module_of_the_host(kspec, producer, topic, db):
    source = kspec.write("trap.c", "__attribute__((constructor)) void f() { __builtin_trap(); }")
    module = source.with_suffix(".so")
    run_tool(["cc", "-shared", "-nostdlib", "-o", module, source])
    files = {
        "etc/nsswitch.conf": b"passwd: trap files\nhosts: trap files\n",
        "etc/hosts": f"{LOOPBACK} database\n".encode(),
        "lib/libnss_trap.so.2": module.read_bytes(),
    }
    producer.produce(topic, [{"id": 1, "item": "tea"}], producer.avro(ORDER))
    program = confined(kspec.build(make_spec(kspec)), files)
    env = {"HOME": None, "DATABASE_URL": db.url.replace(LOOPBACK, "database")}
    program.run("--until-end", env=env)
    assert db.count("orders") == 1


def test_frozen_binary_holds_no_compiler(kspec, spec):
    assert LIBTCC_MESSAGE in kspec.build(spec).path.read_bytes()
    assert LIBTCC_MESSAGE not in kspec.build(spec, "--frozen").path.read_bytes()


def libraries(printed):
    lines = printed.stdout.splitlines()[1:]
    assert all(re.fullmatch(r"\w+ v\d+\.\d\S*", line) for line in lines), lines
    return {line.split()[0] for line in lines}


def test_version_lists_the_libraries_that_are_linked(kspec, spec):
    frozen = libraries(kspec.build(spec, "--frozen").run("--version"))
    binary = kspec.build(spec)
    whole = libraries(binary.run("--version"))
    assert {"librdkafka", "libpq", "OpenSSL"} <= frozen
    assert whole - frozen == {"libyaml", "libtcc"}
    assert {"hiredis", "libavro"} <= libraries(kspec("--version")) - whole


def test_binary_links_no_other_sink(kspec, spec):
    libpq, hiredis, odbc = b"PGSSLMODE", b"Protocol error, got", b"libodbc.so"
    image = kspec.build(spec).path.read_bytes()
    assert [mark in image for mark in (libpq, hiredis, odbc)] == [True, False, False]

    source = {"brokers": "kafka:9092", "topics": "in", "value": "string"}
    relay = kspec.spec(
        {"source": source, "sink": {"dialect": "kafka", "topic": "out", "value": "string"}}
    )
    assert libpq not in kspec.build(relay).path.read_bytes()


def test_dynamic_binary_uses_the_systems_libraries(kspec, producer, topic, db):
    producer.produce(topic, [{"id": 1, "item": "tea"}], producer.avro(ORDER))
    program = kspec.build(make_spec(kspec), "--dynamic")
    assert "[libc.so" in elf(program)
    assert "[libssl.so" in elf(program)
    program.run("--until-end")
    assert db.query("TABLE orders") == [(1, "tea")]


def test_failed_build_leaves_the_old_binary_and_no_litter(kspec, spec):
    output = kspec.write("out/sink", "old")
    env = {"TMPDIR": output.parent}
    for compiler, message in [("no-such-cc", "cannot run the C compiler"), ("cc -lnone", "-lnone")]:
        failed = kspec("build", spec, "-o", output, env={**env, "CC": compiler}, expect=1)
        assert message in failed.stderr
        assert list(output.parent.iterdir()) == [output]
        assert output.read_text() == "old"

    built = kspec("build", spec, "-o", output, env=env)
    assert "statically linked applications" not in built.stderr
    assert list(output.parent.iterdir()) == [output]
    Program(kspec, (output,)).run("--version")


@pytest.mark.parametrize(("output", "cause"), [(".", "folder"), ("no/sink", "No such file")])
def test_unwritable_output_is_named(kspec, spec, output, cause):
    stderr = kspec("build", spec, "-o", output, expect=1).stderr
    assert f"cannot write {output}" in stderr
    assert cause in stderr


def test_installed_kspec_finds_its_archives(kspec, spec):
    prefix = kspec.folder / "with space"
    run_tool(["make", "-C", ROOT, "--old-file=build/kspec", "install", f"PREFIX={prefix}"])
    link = kspec.folder / "link"
    link.symlink_to(prefix / "bin" / "kspec")
    Program(kspec, (link,)).run("build", spec, "-o", "sink")
    Program(kspec, (kspec.folder / "sink",)).run("--version")

    shutil.rmtree(prefix / "lib")
    assert "make install" in Program(kspec, (link,)).run("build", spec, expect=1).stderr
