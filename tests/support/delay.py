"""Puts a server on loopback some milliseconds away, and counts round trips. See delay.c.

with DistantDatabase(db, 20) as far:
    kspec("run", spec, env={"DATABASE_URL": far.url})
    assert far.round_trips < 50
"""

import socket
import subprocess

from tests.support.process import BUILD, LOOPBACK, tethered

PROGRAM = BUILD / "tests" / "delay"


def _port(address):
    return int(address.rpartition(":")[2])


def url_at(db, port):
    return db.url.replace(f":{db.server.port}/", f":{port}/")


class Delay:
    """A context manager: `port` leads to `target`, a round trip of `milliseconds` away."""

    def __init__(self, target, milliseconds, port=0):
        with socket.create_server((LOOPBACK, port)) as listener:
            self.port = listener.getsockname()[1]
            self._process = subprocess.Popen(
                tethered([PROGRAM, listener.fileno(), target, round(milliseconds * 1000)]),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                bufsize=0,
            )
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    @property
    def round_trips(self):
        """So far, of all connections together. A delay of 0 overcounts pipelined requests."""
        self._process.stdin.write(b"\n")
        return int(self._process.stdout.readline())


class DistantDatabase(Delay):
    """`url` takes the place of the database's own."""

    def __init__(self, db, milliseconds):
        super().__init__(db.server.port, milliseconds)
        self.url = url_at(db, self.port)


class DistantKafka(Delay):
    """`brokers` takes the place of the broker's own. A broker can have one of these at a time,
    since it advertises the proxy's port."""

    def __init__(self, kafka, milliseconds):
        self.brokers = kafka.addresses["proxy"]
        super().__init__(_port(kafka.addresses["distant"]), milliseconds, _port(self.brokers))
