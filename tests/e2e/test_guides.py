"""The guides that are followed from start to end, with pipelines and a registry around them."""

import contextlib
import itertools
import threading

from tests.e2e.test_manual import BLOCK, ROOT, follow, run_session, steps
from tests.support.avro import record
from tests.support.process import wait_until


@contextlib.contextmanager
def repeating(action):
    """Calls it again and again in a thread, and raises its failure at the end."""
    done, failures = threading.Event(), []

    def loop():
        try:
            while not done.wait(0.01):
                action()
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not failures


class Shell:
    """Follows a guide, with the jobs that `&` starts and `kill %N` stops."""

    def __init__(self, kspec):
        self.kspec, self.jobs = kspec, []

    def follow(self, text):
        for lead, language, body in BLOCK.findall(text):
            if language != "console":
                follow(self.kspec, f"{lead}\n\n```{language}\n{body}```", {})
            for line, shown in steps(body) if language == "console" else []:
                self.enter(line, shown)

    def enter(self, line, shown):
        if line.endswith("&"):
            self.jobs.append(self.kspec.start(*line.split()[1:-1]))
            self.jobs[-1].wait_for_log("reading ")
        elif line.startswith("kill %"):
            self.jobs[int(line.removeprefix("kill %")) - 1].stop()
        else:
            run_session(self.kspec, f"$ {line}\n{shown}", {})


def test_a_table_is_rebuilt_while_records_come_and_readers_read(kspec, kafka, producer, db):
    """The broker is shared, so a unique name takes the place of "orders"."""
    topic = kafka.create_topic(partitions=2)
    text = (ROOT / "docs/guides/rebuilding.md").read_text().replace("orders", topic)
    running, filling, switching, going_back = text.split("\n## ")
    ids, counts, shell = itertools.count(), [], Shell(kspec)

    def send():
        number = next(ids)
        order = {"id": number, "total": 1.5, "currency": "NOK"}
        producer.produce(topic, [order], partition=number % 2)

    def read():
        counts.append(reader.execute(f'SELECT count(*) FROM "{topic}"').fetchone()[0])

    with db.connect(autocommit=True) as reader, repeating(send):
        shell.follow(running)
        wait_until(lambda: db.count(topic), "the first rows")
        with repeating(read):
            shell.follow(filling)
            shell.follow(switching)
            switched = db.count(topic)
            wait_until(lambda: counts[-1] > switched, "rows after the switch")
    assert counts == sorted(counts)

    def plan(name):
        return db.query(f'EXPLAIN (COSTS OFF) SELECT * FROM "{name}" WHERE id = 1')

    assert plan(topic) == plan(f"{topic}_v2")

    sent = next(ids)
    wait_until(lambda: db.count(topic) >= sent, "the last rows")
    expected = [(number, "NOK") for number in range(sent)]
    mistake = kspec("run", f"{topic}.yaml", "--until-end", expect=1)
    assert "view" in mistake.stderr
    assert db.query(f'SELECT id, currency FROM "{topic}" ORDER BY id') == expected

    shell.follow(going_back)
    assert db.query(f'SELECT id FROM "{topic}" ORDER BY id') == [row[:1] for row in expected]
    shell.jobs[1].stop()


def test_many_pipelines_are_checked_built_and_watched(kspec, registry, db):
    registry.register("orders-value", record("Order", id="long", city="string"))
    registry.register("visits-value", record("Visit", page="string"))
    text = (ROOT / "docs/guides/many-pipelines.md").read_text()
    opening, checking, building, watching = text.split("\n## ")
    follow(kspec, opening, {})
    for offline in (checking, building):
        follow(kspec, offline, dict.fromkeys(kspec.env))
    follow(kspec, watching, {})

    registry.register("visits-value", record("Visit", page="string", seconds="int?"))
    kspec("check", "sinks", "--target")
    assert "visits" in kspec("lock", "sinks", "--check", expect=1).stderr
