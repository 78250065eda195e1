"""Tile38 on loopback: the `tile38-server` that KSPEC_TEST_TILE38 names, or else a stand-in."""

import os
import signal
import socket
import sys
from pathlib import Path

from tests.support import resp
from tests.support.process import LOOPBACK, ROOT, Daemon, free_port

REAL_SERVER = os.environ.get("KSPEC_TEST_TILE38")
PASSWORD = "tile38-s3cret"


class Tile38:
    """A context manager. It wants PASSWORD, and keeps its data in `folder` across restarts."""

    def __init__(self, folder):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"tile38://{LOOPBACK}:{self.port}"
        (self.folder / "config").write_text(f'{{"requirepass": "{PASSWORD}"}}')

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        stand_in = ["env", f"PYTHONPATH={ROOT}", sys.executable, "-m", f"{__name__}_stand_in"]
        program = [REAL_SERVER] if REAL_SERVER else stand_in
        flags = ["-h", LOOPBACK, "-p", self.port, "-d", self.folder]
        self._daemon = Daemon([*program, *flags], self.folder / "log")
        self._daemon.wait_ready(self._answers, "Tile38")

    def kill(self):
        self._daemon.stop(signal.SIGKILL)

    def signal(self, number):
        self._daemon.process.send_signal(number)

    def connect(self):
        link = socket.create_connection((LOOPBACK, self.port))
        replies = link.makefile("rb")
        for command in ["OUTPUT", "resp"], ["AUTH", PASSWORD]:
            link.sendall(resp.encode(command))
            resp.read(replies)
        return link, replies

    def __call__(self, *command):
        link, replies = self.connect()
        with link, replies:
            link.sendall(resp.encode([str(word) for word in command]))
            return resp.read(replies)

    def count(self, key):
        return self("SCAN", key, "COUNT")

    def _answers(self):
        try:
            return self("TTL", "ready", "ready")
        except (OSError, resp.RespError):
            return False
