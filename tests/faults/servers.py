"""What the faults need of servers, beyond the other tests."""

import contextlib
import errno
import os
import shutil
import signal
import tempfile
from pathlib import Path

from tests.support.kafka import Kafka
from tests.support.postgres import Postgres, program
from tests.support.process import run_tool, tethered

AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]


class Broker(Kafka):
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
