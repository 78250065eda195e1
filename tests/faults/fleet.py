"""The running copies of a pipeline."""

import contextlib
import itertools
import re
import signal

from confluent_kafka import ConsumerGroupState, KafkaException

from tests.faults.proxy import Proxy
from tests.support.kspec import SCRIBBLE
from tests.support.process import PATIENCE


class Copy:
    """Its name is its Kafka client id. With a database, it has a proxy of its own."""

    def __init__(self, name, start, db):
        self.name = name
        self.proxy = db and Proxy(lambda: db.server.port)
        env = {"COPY": name, **SCRIBBLE}
        if db:
            url = re.sub(r":\d+/", f":{self.proxy.port}/", db.url, count=1)
            env["DATABASE_URL"] = (
                url if url.startswith("mysql:") else f"{url}&application_name={name}"
            )
        self.process = start(env=env)

    @contextlib.contextmanager
    def frozen(self):
        self.process.signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.signal(signal.SIGCONT)


class Fleet:
    def __init__(self, start, db, kafka, group):
        self.copies = []
        self._start, self._db, self._kafka, self._group = start, db, kafka, group
        self._names = (f"copy-{number}" for number in itertools.count(1))

    def add(self):
        self.copies.append(Copy(next(self._names), self._start, self._db))

    def remove(self, copy):
        self.copies.remove(copy)
        if copy.proxy:
            copy.proxy.close()

    def stop(self, copy):
        copy.process.stop()
        self.remove(copy)

    def check(self):
        for copy in self.copies:
            code = copy.process.returncode
            assert code is None, f"{copy.name} exited with {code}\n{copy.process}"

    def _ask_group(self):
        request = self._kafka.admin.describe_consumer_groups([self._group], request_timeout=2)
        return request[self._group].result(PATIENCE)

    def describe(self):
        """The group, as its coordinator sees it."""

        def places(assignment):
            held = assignment.topic_partitions if assignment else []
            return [f"{each.topic}/{each.partition}" for each in held]

        group = self._ask_group()
        lines = [
            f"{each.client_id} {each.member_id} has {places(each.assignment)},"
            f" and is to have {places(each.target_assignment)}"
            for each in group.members
        ]
        return "\n".join([f"the group is {group.state.name}", *lines])

    def owners(self):
        """The names of the copies that have partitions; none during a rebalance."""
        try:
            group = self._ask_group()
        except KafkaException:
            return set()
        if group.state != ConsumerGroupState.STABLE:
            return set()
        return {each.client_id for each in group.members if each.assignment.topic_partitions}

    def all_started(self):
        """Until then, a copy that cannot reach a service exits instead of retrying."""
        return all(re.search(r"reading \d+ of", copy.process.stderr) for copy in self.copies)

    def all_at_work(self):
        return self.owners() == {copy.name for copy in self.copies}

    def listen(self, *copies):
        """Returns a function that tells whether a copy has logged a pattern since this call."""
        seen = [(copy.process, len(copy.process.stderr)) for copy in copies or self.copies]
        return lambda pattern: any(re.search(pattern, p.stderr[start:]) for p, start in seen)
