"""kspec and Kafka Connect behind one interface.

`prepare` returns how many runs the contender needs to get warm. `running` gives a sink that reads a
topic, and `launched` does so from a cold start.
"""

import contextlib
import ctypes
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.peer.rig import TABLE
from tests.support import connect
from tests.support.delay import url_at
from tests.support.kspec import Kspec
from tests.support.process import unique

POLL_SECONDS = 0.1
LONGEST_RUN_SECONDS = 600
RUNS_TO_WARM_A_JVM = 2

# What the trials need of every worker. kspec does both by itself.
OBSERVABLE = {"consumer.isolation.level": "read_committed", "offset.flush.interval.ms": 1000}


@dataclass(frozen=True)
class Sink:
    pid: int
    group: str
    consumers: int
    check: Callable  # Raises if the sink has failed.

    def cpu_seconds(self):
        """User and system time of all its threads."""
        clock = ctypes.c_int()
        assert ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)) == 0
        return time.clock_gettime(clock.value)

    def peak_megabytes(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024 / 1e6

    def wait_until(self, condition, what, pause=POLL_SECONDS):
        deadline = time.monotonic() + LONGEST_RUN_SECONDS
        while not condition():
            self.check()
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {LONGEST_RUN_SECONDS} s for {what}")
            time.sleep(pause)


class Built:
    """A binary from `kspec build --target`, with no runtime settings. Each run is a new process."""

    def __init__(self, rig, tool):
        env = {
            "KAFKA_BROKERS": rig.kafka.brokers,
            "SCHEMA_REGISTRY_URL": rig.registry.url,
            "DATABASE_URL": rig.db.url,
        }
        self._rig = rig
        self._kspec = rig.enter_context(Kspec(rig.folder, env, tool))
        self._binaries = {}

    def prepare(self, workload):
        topic = unique("topic")
        self._rig.register(topic, workload)
        spec = self._kspec.spec(workload.spec)
        self._rig.create_table(workload)
        self._binaries[workload.name] = self._kspec.build(spec, "--target", env={"TOPIC": topic})
        return 0

    @contextlib.contextmanager
    def running(self, workload, topic):
        group = unique("kspec")
        env = {
            "TOPIC": topic,
            "DATABASE_URL": url_at(self._rig.db, self._rig.database_port(workload)),
        }
        process = self._binaries[workload.name].start("--group", group, env=env)

        def check():
            assert process.returncode is None, f"kspec has exited\n{process}"

        yield Sink(process.pid, group, 1, check)
        process.stop()

    launched = running


class Peer:
    """Connect with the settings that `choose(workload)` gives. `workers` holds the warm JVMs."""

    def __init__(self, rig, workers, choose):
        self._rig, self._workers, self._choose = rig, workers, choose

    def prepare(self, workload):
        settings = self._choose(workload)
        if settings.jvm in self._workers:
            return 0
        worker = self._workers[settings.jvm] = self._worker(settings)
        self._rig.callback(worker.close)
        worker.wait_ready()
        return RUNS_TO_WARM_A_JVM

    def _worker(self, settings, connector=None):
        rig, properties = self._rig, OBSERVABLE | settings.worker
        return connect.Worker(
            rig.folder, rig.kafka.brokers, rig.classpath, settings.jvm, properties, connector
        )

    def _connector(self, workload, topic, settings):
        user, password = self._rig.login
        connector = {
            "name": unique("peer"),
            "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
            "topics": topic,
            "connection.url": self._rig.jdbc_url(workload, settings),
            "connection.username": user,
            "connection.password": password,
            "collection.name.format": TABLE,
            **workload.connector,
            **settings.connector,
        }
        for part in workload.schemas:
            connector |= connect.avro_converter(part, self._rig.registry)
        return connector

    @contextlib.contextmanager
    def running(self, workload, topic):
        """A new connector in the warm worker."""
        settings = self._choose(workload)
        worker, connector = self._workers[settings.jvm], self._connector(workload, topic, settings)
        worker.add(connector)
        try:
            yield Sink(worker.pid, f"connect-{connector['name']}", settings.tasks, worker.check)
        finally:
            worker.remove(connector)
            worker.forget_failures()

    @contextlib.contextmanager
    def launched(self, workload, topic):
        """A new worker, with the connector on its command line."""
        settings = self._choose(workload)
        connector = self._connector(workload, topic, settings)
        worker = self._worker(settings, connector)
        with contextlib.closing(worker):
            yield Sink(worker.pid, f"connect-{connector['name']}", settings.tasks, worker.check)
