"""One pipeline, with its feeds, copies and servers, from the first record to the comparison."""

import contextlib
import functools
import random
import time

from tests.e2e.numbered import HASTY
from tests.faults.feed import Feed, Versions
from tests.faults.fleet import Fleet
from tests.faults.sinks import Inserts, MariaDbInserts, Topic, Upserts
from tests.support.mysql import MARIADB, MySql
from tests.support.postgres import Postgres
from tests.support.process import PATIENCE, unique, wait_until
from tests.support.registry import Registry

MODES = {"insert": Inserts, "upsert": Upserts, "kafka": Topic, "mariadb": MariaDbInserts}
SERVERS = {"insert": Postgres, "upsert": Postgres, "mariadb": functools.partial(MySql, MARIADB)}
MAX_POLL_INTERVAL = 3  # Seconds.
EVIDENCE_PATIENCE = 20  # A fault that has shown no effect by then does not count.
SURGE = 3000  # Records.


class Run(contextlib.ExitStack):
    """A context manager. The pipeline reads a large topic, and a small one that may be replaced."""

    def __init__(self, mode, seed, kspec, kafka, strategy=None, batch_size=None, debug=False):
        super().__init__()
        self.mode, self.kspec, self.kafka = mode, kspec, kafka
        self.chance = random.Random(f"{mode} {seed}")
        self.strategy = strategy or self.chance.choice(["roundrobin", "cooperative-sticky"])
        self.batch_size = batch_size or self.chance.choice([500, 5000])  # Large ones are split.
        self._debug = debug
        self._gone = {}  # The lanes of deleted topics.

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self._prepare()
            on_failure.pop_all()
        return self

    def _prepare(self):
        group, large, small = unique("group"), unique("large"), unique("small")
        self.registry = self.enter_context(Registry())
        self.versions = Versions(self.registry, [large, small])
        server = SERVERS.get(self.mode)
        self.db = server and self.enter_context(server()).create_database()
        self.sink = MODES[self.mode](self.db or self.kafka, group)
        self.large = self._feed(large, partitions=6, tick=0.04)
        self.open_small(small)
        self.program = self.kspec.build(self.kspec.spec(self._spec(group)))
        flags = ["--log-level=debug"] if self._debug else []
        self.fleet = Fleet(
            functools.partial(self.program.start, *flags), self.db, self.kafka, group
        )

    def _feed(self, topic, **options):
        feed = Feed(self.kafka, self.versions, topic, **options)
        self.callback(feed.stop)
        return feed

    def open_small(self, topic):
        self.small = self._feed(topic, partitions=1, tick=1)

    def _spec(self, group):
        source = {
            "brokers": self.kafka.brokers,
            "registry": self.registry.url,
            "topics": [self.large.topic, self.small.topic],
            "group": group,
            "key": "int64",
            "value": "avro",
            "properties": {
                **HASTY,
                **({"debug": "metadata,cgrp,consumer,eos"} if self._debug else {}),
                "client.id": "${COPY:-operator}",
                "max.poll.interval.ms": MAX_POLL_INTERVAL * 1000,
                "reconnect.backoff.max.ms": 500,
                "partition.assignment.strategy": self.strategy,
            },
        }
        source["properties"] = self.kafka.member_properties(group, source["properties"])
        return {
            "source": source,
            "sink": self.sink.spec,
            "errors": {"action": "dead_letter", **self.sink.errors},
            "runtime": {"workers": 2, "batch": {"records": self.batch_size}},
        }

    def wait(self, condition, what, timeout=PATIENCE):
        """Fails as soon as a copy exits."""
        return wait_until(lambda: self.fleet.check() or condition(), what, timeout)

    def sees(self, condition):
        try:
            return bool(self.wait(condition, "evidence", EVIDENCE_PATIENCE))
        except TimeoutError:
            return False

    def outlast_poll_interval(self):
        deadline = time.monotonic() + MAX_POLL_INTERVAL * 1.5
        self.wait(lambda: time.monotonic() > deadline, "the end of the outage")

    @property
    def total(self):
        return sum(self._sent().values())

    def _sent(self):
        gone = {lane: len(records) for lane, records in self._gone.items()}
        return gone | self.large.sent | self.small.sent

    def progress(self):
        """How many records of each lane the sink says that it has."""
        places = self.large.places | self.small.places
        offsets = self.sink.offsets(places.values())
        return self._sent() | {lane: max(offsets.get(at, 0), 0) for lane, at in places.items()}

    def goal(self):
        """Returns a function that tells whether all that has been sent by now is written."""
        sent = self._sent()
        return lambda: all(done >= sent.get(lane, 0) for lane, done in self.progress().items())

    def catch_up(self):
        try:
            self.wait(self.goal(), "the copies to catch up")
        except TimeoutError as error:
            error.add_note(self.fleet.describe())
            raise

    def surge(self):
        """Sends records, and returns at a moment when they are flowing: some written, some not."""

        def flowing():
            self.large.send(SURGE)
            sent, written = self.total, sum(self.progress().values())
            return before < written < sent

        before = sum(self.progress().values())
        self.wait(lambda: sum(self.progress().values()) > before, "a write")
        self.wait(flowing, "records to flow")

    def victim(self):
        """A copy that has partitions, as all the others have."""
        self.wait(self.fleet.all_at_work, "every copy to have partitions")
        return self.chance.choice(self.fleet.copies)

    def close_small(self):
        """Keeps the small topic's records for the comparison, once they are written."""
        self.small.finish()
        self.catch_up()
        self._gone |= self.small.read_back()

    def start(self):
        for _ in range(2):
            self.fleet.add()
        self.large.start()
        self.small.start()
        self.small.send(1)
        self.catch_up()

    def finish(self):
        """Returns how the sink differs from the topics, by the harness and by `verify`."""
        for feed in (self.large, self.small):
            feed.finish()
        self.catch_up()
        for copy in list(self.fleet.copies):
            self.fleet.stop(copy)
        lanes = self.large.read_back() | self.small.read_back()
        audit = self.sink.audit(self.program, lanes) if self.db else {}
        return self.sink.compare(self._gone | lanes) | audit
