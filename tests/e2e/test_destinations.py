"""Offsets belong to what they filled: what stops a pipeline, the ways out, and what goes on."""

import json
import shutil

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from tests.e2e.numbered import HASTY
from tests.support.odbc import stand_in_string
from tests.support.postgres import PASSWORD as DATABASE_PASSWORD
from tests.support.process import PATIENCE, ROOT, unique
from tests.support.tile38 import PASSWORD, Tile38

DAY = 24 * 60 * 60 * 1000
NEW_YEAR = 1767225600000  # 2026-01-01
REFILL, ACCEPT = "kspec offsets --reset earliest", "kspec offsets --accept-gap"

pytestmark = pytest.mark.apache_kafka("commits from outside a group, and the list of groups")


class Pipelines:
    """Specs that read records {id} from one topic into places of one kind of sink."""

    def __init__(self, kind, kspec, kafka, producer, db, tile38):
        self.kind, self.kspec, self.kafka, self.producer = kind, kspec, kafka, producer
        self.db, self.tile38 = db, tile38
        self.topic = kafka.create_topic(partitions=2, config={"retention.ms": -1})
        self.name, self.sent, self._topics = unique("orders"), 0, {}

    def _topic(self, place):
        if place not in self._topics:
            self._topics[place] = self.kafka.create_topic()
        return self._topics[place]

    def _sink(self, place):
        if self.kind == "kafka":
            return {"dialect": "kafka", "topic": self._topic(place), "value": "json"}
        if self.kind == "tile38":
            commands = {self.topic: f"{place} event.id POINT 1 2"}
            login = {"url": self.tile38.url, "password": "${TILE38_PASSWORD}"}
            return {"dialect": "tile38", **login, "commands": commands}
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": place, "create": True}
        if self.kind == "at_least_once":
            return {**sink, "delivery": "at_least_once"}
        if self.kind == "oracle":
            return {**sink, "dialect": "oracle", "url": "${ODBC_URL}"}
        return sink

    def spec(self, place, *, file=None, source=(), sink=(), **sections):
        """Unless `file` or `source` says otherwise, all have one name, and so one group."""
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "topics": self.topic,
            "properties": HASTY,
            "key": "string",
            "value": {"format": "json", "fields": {"id": "int64"}},
            **dict(source),
        }
        source = {key: value for key, value in source.items() if value is not None}
        content = {"source": source, "sink": {**self._sink(place), **dict(sink)}, **sections}
        return self.kspec.spec(content, f"{unique('folder')}/{file or self.name}")

    def program(self, place, **changes):
        return self.kspec.jit(self.spec(place, **changes))

    def send(self, count, topic=None, **options):
        for id_ in range(self.sent, self.sent + count):
            value = json.dumps({"id": id_}).encode()
            key = str(id_).encode()
            self.producer.send(topic or self.topic, value, key=key, partition=id_ % 2, **options)
        self.producer.flush()
        self.sent += count

    def _has_object(self, key, id_):
        return self.tile38("GET", key, id_, "WITHFIELDS") is not None

    def ids(self, place):
        if self.kind == "kafka":
            messages = self.kafka.consume_settled(self._topic(place))
            return sorted(json.loads(message.value())["id"] for message in messages)
        if self.kind == "tile38":
            return [id_ for id_ in range(self.sent) if self._has_object(place, id_)]
        if not self.db.value("SELECT to_regclass(%s)", [f'"{place}"']):
            return []
        return [int(id_) for (id_,) in self.db.query(f'SELECT id FROM "{place}" ORDER BY id')]


def sinks(*kinds):
    return pytest.mark.parametrize("pipes", kinds, indirect=True)


SQL = ("postgres", "at_least_once", "oracle")
ALL = (*SQL, "kafka", "tile38")


@pytest.fixture
def pipes(request, kspec, kafka, producer, db, tmp_path_factory):
    kind = getattr(request, "param", "postgres")
    kspec.env.update(ODBC_URL=stand_in_string(db, "oracle"), TILE38_PASSWORD=PASSWORD)
    if kind != "tile38":
        yield Pipelines(kind, kspec, kafka, producer, db, None)
        return
    with Tile38(tmp_path_factory.mktemp("tile38")) as server:
        yield Pipelines(kind, kspec, kafka, producer, db, server)


def fill(pipes, place="a", count=2, **changes):
    program = pipes.program(place, **changes)
    pipes.send(count)
    program.run("--until-end")
    return program


def stops(program, *words):
    message = program.run("--until-end", expect=1).stderr
    assert all(word in message for word in words), message


@sinks("postgres", "kafka")
def test_a_second_spec_of_one_name_stops_beside_the_first(pipes, compile_spec):
    first = pipes.program("a").start()
    first.wait_for_log("reading 2 of 2")
    second = compile_spec(pipes.spec("b"))
    stops(second, "belong to", "source.group")
    pipes.send(4)
    first.wait_until(lambda: pipes.ids("a") == [0, 1, 2, 3])
    assert first.stop().stderr.count("reading") == 1, "the second disturbed the group"

    stops(second, "belong to", "source.group")
    pipes.program("b", source={"group": unique("own")}).run("--until-end")
    assert pipes.ids("b") == [0, 1, 2, 3]


@sinks("postgres", "at_least_once")
def test_two_specs_that_start_together_do_not_split_the_topic(pipes):
    pipes.send(20)
    both = [program.start("--until-end") for program in map(pipes.program, "ab")]
    codes = [process.wait(expect=None).returncode for process in both]
    assert sorted(codes) != [0, 0]
    if codes == [1, 1]:
        survivor = "b" if pipes.ids("b") else "a"
        pipes.program(survivor).run("--until-end")
    assert sorted([pipes.ids("a"), pipes.ids("b")]) == [[], list(range(20))]


def test_a_sink_of_another_dialect_does_not_take_the_group_over(pipes):
    fill(pipes)
    pipes.kind = "kafka"
    stops(pipes.program("a"), "belong to a sink of dialect postgres")


def test_check_refuses_two_specs_of_one_group(pipes, kspec):
    first, second = pipes.spec("a"), pipes.spec("b")
    stderr = kspec("check", first, second, expect=1).stderr
    assert "error[K0500]" in stderr and str(first) in stderr and "source.group" in stderr
    kspec("check", first, first)
    kspec("check", first, pipes.spec("b", source={"brokers": "${OTHER_BROKERS}"}))
    kspec("check", *(pipes.spec(place, source={"group": "${GROUP}"}) for place in "ab"))

    second = pipes.spec("b", source={"group": unique("own")})
    kspec("check", first, second)
    pipes.send(2)
    for spec in first, second:
        kspec("run", spec, "--until-end")
    assert pipes.ids("a") == pipes.ids("b") == [0, 1]


@sinks(*ALL)
def test_a_changed_destination_stops_until_the_gap_is_accepted_or_refilled(pipes):
    fill(pipes)
    pipes.send(2)
    moved = pipes.program("b")
    stops(moved, REFILL, ACCEPT)
    assert "belong to" in moved.run("offsets", "--set", f"{pipes.topic}:0=1").stderr
    moved.run("offsets", "--accept-gap")
    moved.run("--until-end")
    assert (pipes.ids("a"), pipes.ids("b")) == ([0, 1], [2, 3])

    moved = pipes.program("c")
    stops(moved, REFILL, ACCEPT)
    moved.run("offsets", "--reset", "earliest")
    moved.run("--until-end")
    assert pipes.ids("c") == [0, 1, 2, 3]


def test_offsets_belong_to_their_handler(kspec, producer, topic):
    shutil.copytree(ROOT / "examples/handler", kspec.folder, dirs_exist_ok=True)
    kspec.env["TOTALS"] = "totals.csv"
    spec = kspec.folder / "orders.yaml"
    spec.write_text(spec.read_text().replace("[orders]", f"[{topic}]\n  group: {topic}"))
    order = json.loads((kspec.folder / "order.avsc").read_text())

    def send(id_):
        value = {"id": id_, "coupon": None, "lines": [{"quantity": 1, "cents": 5}]}
        producer.produce(topic, [value], producer.avro(order), partition=0)

    send(1)
    kspec("run", spec, "--until-end")
    (handler,) = kspec.folder.glob("*.c")
    handler.rename(handler.with_name("other.c"))
    spec.write_text(spec.read_text().replace(handler.name, "other.c"))
    send(2)
    stops(kspec.jit(spec), f'handler "{handler.name}"', ACCEPT)
    kspec("offsets", spec, "--accept-gap")
    kspec("run", spec, "--until-end")
    assert (kspec.folder / "totals.csv").read_text().splitlines() == ["1,5,", "2,5,"]


@sinks(*ALL)
def test_a_renamed_spec_stops_unless_its_group_is_named(pipes):
    fill(pipes)
    pipes.send(2)
    old, file = f"kspec-{pipes.name}", unique("renamed")
    stops(pipes.program("a", file=file), f"set source.group to {old}")
    pipes.program("a", file=file, source={"group": old}).run("--until-end")
    assert pipes.ids("a") == [0, 1, 2, 3]

    pipes.program("a", file=file, source={"group": f"kspec-{file}"}).run("--until-end")
    assert len(pipes.ids("a")) == (4 if pipes.kind == "tile38" else 8)


@sinks("at_least_once")
def test_a_renamed_spec_finds_its_group_among_more_than_are_asked_at_once(pipes):
    fill(pipes)
    for _ in range(70):
        group = unique("other")
        offsets = ConsumerGroupTopicPartitions(group, [TopicPartition(pipes.topic, 0, 1)])
        pipes.kafka.admin.alter_consumer_group_offsets([offsets])[group].result(PATIENCE)
    stops(pipes.program("a", file=unique("renamed")), f"set source.group to kspec-{pipes.name}")


def test_a_renamed_binary_stops_until_the_table_is_gone(pipes, compile_spec):
    fill(pipes)
    renamed = compile_spec(pipes.spec("a", file=unique("renamed")))
    stops(renamed, 'has filled table "a"')
    pipes.db.execute("DROP TABLE a")
    renamed.run("--until-end")
    assert pipes.ids("a") == [0, 1]


def test_a_dropped_table_stops_the_first_record_for_it(pipes, compile_spec):
    program = compile_spec(pipes.spec("a"))
    pipes.send(2)
    program.run("--until-end")
    pipes.db.execute("DROP TABLE a")
    program.run("--until-end")
    pipes.send(2)
    stops(program, 'table "a"', REFILL, ACCEPT)
    assert pipes.db.value("SELECT to_regclass('a')") is None
    program.run("offsets", "--reset", "earliest")
    program.run("--until-end")
    assert pipes.ids("a") == [0, 1, 2, 3]


@sinks(*SQL)
def test_a_table_that_is_dropped_under_a_running_pipeline_stops_it(pipes):
    program = pipes.program("a")
    running = program.start()
    pipes.send(2)
    running.wait_until(lambda: pipes.ids("a") == [0, 1])
    pipes.db.execute("DROP TABLE a")
    pipes.send(2)
    assert ACCEPT in running.wait(expect=1).stderr
    program.run("offsets", "--accept-gap")
    program.run("--until-end")
    assert pipes.ids("a") == [2, 3]


@sinks("postgres", "at_least_once")
def test_a_replay_does_not_create_a_dropped_table(pipes):
    pipes.db.execute("CREATE TABLE a (id bigint CHECK (id > 0))")
    program = fill(pipes, errors={"action": "dead_letter", "table": "letters"})
    pipes.db.execute("DROP TABLE a")
    assert ACCEPT in program.run("replay", expect=1).stderr
    assert pipes.db.count("letters") == 1


@sinks("kafka")
@pytest.mark.parametrize("delivery", ["exactly_once", "at_least_once"])
def test_a_kafka_sink_whose_offsets_expired_stops(pipes, compile_spec, delivery):
    group = unique("group")
    program = compile_spec(pipes.spec("a", source={"group": group}, sink={"delivery": delivery}))
    pipes.send(2, timestamp=NEW_YEAR)
    program.run("--until-end")
    assert pipes.ids("a") == [0, 1]
    pipes.kafka.admin.delete_consumer_groups([group])[group].result(PATIENCE)
    pipes.send(2, timestamp=NEW_YEAR + 2 * DAY)
    stops(program, "has no offsets", "kspec offsets --reset TIME")
    program.run("offsets", "--reset", NEW_YEAR + DAY)
    program.run("--until-end")
    assert pipes.ids("a") == [0, 1, 2, 3]


@sinks("kafka")
def test_a_new_kafka_sink_starts_behind_older_messages(pipes):
    program = pipes.program("a")
    pipes.producer.send(pipes._topic("a"), b'{"id": -1}')
    pipes.producer.flush()
    [message] = pipes.kafka.consume(pipes._topic("a"))
    pipes.send(2, timestamp=message.timestamp()[1] + 1)
    program.run("--until-end")
    assert pipes.ids("a") == [-1, 0, 1]


@sinks("postgres", "at_least_once")
def test_a_slip_in_the_name_can_be_mended_before_any_record_is_read(pipes):
    pipes.send(2)
    stops(pipes.program("slip", sink={"create": False}), "does not exist")
    pipes.program("a", runtime={"workers": 2}).run("--until-end")
    assert pipes.ids("a") == [0, 1]


@sinks("postgres", "at_least_once")
def test_routes_come_and_go_and_a_table_may_wait_for_its_first_record(pipes):
    def routed(**tables):
        routes = [{"when": when, "table": table} for table, when in tables.items()]
        return {"routes": [*routes, {"table": "a"}]}

    fill(pipes)
    fill(pipes, **routed(b="id = 3", c="id = 4"))
    fill(pipes, **routed(c="id = 4"))
    assert [pipes.ids(table) for table in "abc"] == [[0, 1, 2, 5], [3], [4]]
    stops(pipes.program("a", **routed(d="id = 4")), 'belong to table "c", not to table "d"')


@sinks(*SQL)
def test_old_tables_of_a_day_may_be_dropped(pipes):
    """Their names take more than one row of KSPEC_OFFSETS."""
    prefix = "a_long_name_for_the_orders_of_"
    router = {"topic_format": prefix + "${timestamp}"}
    program = pipes.program("${topic}", transforms=[{"timestamp_router": router}])
    for day in range(6):
        pipes.send(1, timestamp=NEW_YEAR + day * DAY)
        pipes.sent += 1  # All in one partition.
    program.run("--until-end")
    pipes.db.execute(f"DROP TABLE {prefix}20260101, {prefix}20260106")
    pipes.send(1, timestamp=NEW_YEAR + 6 * DAY)
    program.run("--until-end")
    assert pipes.ids(f"{prefix}20260107") == [12]

    pipes.send(1, timestamp=NEW_YEAR + 5 * DAY)
    stops(program, f'table "{prefix}20260106"', ACCEPT)


def test_a_router_may_change_while_its_tables_stay(pipes, compile_spec):
    def routed(regex, replacement):
        source = {"topics": None, "topics_regex": f"{pipes.topic}.*"}
        router = {"regex_router": {"regex": regex, "replacement": replacement}}
        return pipes.spec("${topic}", source=source, transforms=[router])

    pipes.send(2)
    pipes.kspec("run", routed(".*", "a"), "--until-end")
    pipes.send(2, pipes.kafka.create_topic(f"{pipes.topic}-b", partitions=2))
    compile_spec(routed(f"{pipes.topic}(-b)?", "a$1")).run("--until-end")
    assert (pipes.ids("a"), pipes.ids("a-b")) == ([0, 1], [2, 3])
    stops(pipes.kspec.jit(routed(".*", "c")), 'belong to table "a", not to table "c"')


def test_a_restored_table_is_the_same_under_another_role_and_spelling(pipes, db):
    """The role has only the documented grants."""
    fill(pipes)
    role = unique("writer")
    db.server.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{DATABASE_PASSWORD}'")
    db.execute(f"""
        CREATE TABLE restored AS TABLE a; DROP TABLE a; ALTER TABLE restored RENAME TO a;
        GRANT INSERT ON a TO {role}; GRANT SELECT, INSERT, UPDATE ON kspec_offsets TO {role}""")
    pipes.kspec.env["DATABASE_URL"] = db.server.url(db.name, role)
    fill(pipes, sink={"schema": "public"})
    assert pipes.ids("a") == [0, 1, 2, 3]


def test_a_pipeline_starts_at_the_end_after_a_backfill_of_its_history(pipes):
    program = pipes.program("a", source={"start": "latest"})
    pipes.send(2)
    program.run("--group", unique("history"), "--from", "2001-01-01")
    stops(pipes.program("a"), 'has filled table "a"')
    program.run("--until-end")
    pipes.send(2)
    program.run("--until-end")
    assert pipes.ids("a") == [0, 1, 2, 3]


def test_a_gap_is_accepted_under_running_copies(pipes):
    program = pipes.program("a")
    running = program.start()
    pipes.send(2)
    running.wait_until(lambda: pipes.ids("a") == [0, 1])
    pipes.db.execute("DROP TABLE a")
    program.run("offsets", "--accept-gap")
    pipes.send(2)
    running.wait_until(lambda: pipes.ids("a") == [2, 3])
    running.stop()
