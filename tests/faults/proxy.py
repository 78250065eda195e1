"""A loopback proxy between one copy and PostgreSQL, which can hold a connection at a word."""

import contextlib
import re
import select
import socket
import threading

from tests.support.process import LOOPBACK, PATIENCE

READ_SIZE = 1 << 16


def _hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


class Trap:
    """Holds the first connection on which the client sends `pattern`.

    The server gets what comes before the match and the match itself, or with `early` nothing of
    that read. The rest follows on release.
    """

    def __init__(self, pattern, early):
        self._pattern, self._early = re.compile(pattern), early
        self._first = threading.Lock()
        self.released = threading.Event()
        self.sprung = False

    def inspect(self, data, client, server):
        """Returns what is still to be sent."""
        match = self._pattern.search(data)
        if not match or not self._first.acquire(blocking=False):
            return data
        passed = 0 if self._early else match.end()
        server.sendall(data[:passed])
        self._client, self._server, self._held = client, server, data[passed:]
        self.port = server.getsockname()[1]  # pg_stat_activity.client_port
        self.sprung = True
        self.released.wait()
        return self._held

    def cut_client(self):
        _hang_up(self._client)

    def cut(self):
        _hang_up(self._client, self._server)

    def deliver(self):
        """Sends the server what was held, and returns its answer, which the client never sees."""
        held, self._held = self._held, b""
        self._server.sendall(held)
        readable, _, _ = select.select([self._server], [], [], PATIENCE)
        return self._server.recv(READ_SIZE) if readable else b""


class Proxy:
    """`target()` is the server's port, for each new connection. Bytes move while `open` is set."""

    def __init__(self, target):
        self._target = target
        self._listener = socket.create_server((LOOPBACK, 0))
        self._trap = None
        self.port = self._listener.getsockname()[1]
        self.open = threading.Event()
        self.open.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self._listener)
        self._listener.close()

    @contextlib.contextmanager
    def trap(self, pattern, early=False):
        self._trap = trap = Trap(pattern, early)
        try:
            yield trap
        finally:
            self._trap = None
            trap.released.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with (
            contextlib.suppress(OSError),
            client,
            socket.create_connection((LOOPBACK, self._target())) as server,
        ):
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._relay(client, server)

    def _relay(self, client, server):
        while True:
            source, *_ = select.select([client, server], [], [])[0]
            self.open.wait()
            if not (data := source.recv(READ_SIZE)):
                return
            if source is client and (trap := self._trap):
                data = trap.inspect(data, client, server)
            (server if source is client else client).sendall(data)
