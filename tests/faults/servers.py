"""What the faults need of servers, beyond the other tests."""

import contextlib
import errno
import os
import shutil
import signal
import tempfile
from pathlib import Path

from confluent_kafka import Consumer, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient

from tests.support.kafka import Kafka
from tests.support.postgres import Postgres, program
from tests.support.process import run_tool, tethered, wait_until

AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


def observer(kafka, group):
    """A consumer that only asks for a group's offsets, without waiting for transactions.

    The admin client of librdkafka 2.16 can crash if it asks while the coordinator is loading.
    """
    quick = {"isolation.level": "read_uncommitted", "reconnect.backoff.max.ms": 200}
    return Consumer(
        {"bootstrap.servers": kafka.brokers, "group.id": group, "log_level": 0, **quick}
    )


def committed(consumer, places):
    """By topic and partition; none while the broker does not answer."""
    try:
        found = consumer.committed([TopicPartition(*place) for place in places], 2)
    except KafkaException:
        return {}
    return {(each.topic, each.partition): each.offset for each in found}


class Broker(Kafka):
    def start(self):
        """Returns once the groups' coordinator answers."""
        super().start()
        with contextlib.closing(observer(self, "any")) as consumer:
            wait_until(lambda: committed(consumer, [("any", 0)]), "the coordinator")
        self.admin = AdminClient(self._client)  # The last one is backing off for seconds.

    def shut_down(self):
        self._daemon.stop(signal.SIGTERM)

    @contextlib.contextmanager
    def frozen(self):
        self._daemon.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._daemon.process.send_signal(signal.SIGCONT)


class Replica(Postgres):
    """A streaming standby of `primary`."""

    def __init__(self, primary):
        super().__init__()
        self._primary = primary

    def __enter__(self):
        try:
            self._copy_primary()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _copy_primary(self):
        if self._account:
            for path in (self.folder, *self.folder.iterdir()):
                shutil.chown(path, self._account)
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--no-manifest"]
        command = [program("pg_basebackup"), *options, "-d", self._primary.url(), "-D", "data"]
        run_tool(tethered(command, user=self._account), cwd=self.folder)

    def stop_following(self):
        self.execute("ALTER SYSTEM SET primary_conninfo = ''")
        self.execute("SELECT pg_reload_conf()")

    def promote(self):
        self.execute("SELECT pg_promote()")


@contextlib.contextmanager
def small_disk(size, like):
    """Mounts a tmpfs, and yields a folder in it that belongs to the owner of the folder `like`."""
    with tempfile.TemporaryDirectory(prefix="kspec-disk-") as mount_point:
        run_tool([*AS_ROOT, "mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", mount_point])
        try:
            folder = Path(mount_point) / "space"
            folder.mkdir()
            shutil.chown(folder, like.stat().st_uid)
            yield folder
        finally:
            run_tool([*AS_ROOT, "umount", "--lazy", mount_point])


@contextlib.contextmanager
def filled(folder):
    """Takes up all the room on the folder's disk."""
    with tempfile.TemporaryFile(dir=folder.parent, buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        yield
