"""RDS's way of logging in, in front of a real PostgreSQL or MariaDB.

Each front asks for the password in clear, has the stand-in for IAM check it, logs in to the real
server with the tests' password, and then passes bytes on. It offers TLS, but does not insist on it.
"""

import base64
import contextlib
import hashlib
import hmac
import select
import socket
import socketserver
import ssl
import struct
import threading
from urllib.parse import quote

from pymysql import _auth
from pymysql.constants import CLIENT

from tests.support import mysql, postgres
from tests.support.aws import RefusedError
from tests.support.process import LOOPBACK


def receive(peer, size):
    data = b""
    while len(data) < size:
        if not (more := peer.recv(size - len(data))):
            raise ConnectionError
        data += more
    return data


class Front(socketserver.ThreadingTCPServer):
    """A context manager. `tokens` has every password that came, and `keys` those accepted.

    It refuses the next `throttled` logins, whatever their tokens.
    """

    daemon_threads = True

    def __init__(self, aws, db):
        super().__init__((LOOPBACK, 0), None)
        self.aws, self.db, self.port = aws, db, self.server_address[1]
        self.ca = db.server.authority.cert
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(db.server.folder / "server.pem", db.server.folder / "server.key")
        self.tokens, self.keys, self.throttled, self.offers_tls = [], [], 0, True

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, query=None, hosts=""):
        query = f"{self.ca_parameter}={self.ca}" if query is None else query
        return f"{self.scheme}://kspec@{hosts}{LOOPBACK}:{self.port}/{self.db.name}?{query}"

    def accepts(self, user, token):
        self.tokens.append(token)
        if self.throttled:
            self.throttled -= 1
            return False
        start = f"https://{LOOPBACK}:{self.port}/?Action=connect&DBUser={quote(user)}"
        with contextlib.suppress(RefusedError):
            self.keys.append(self.aws.check_url(f"https://{token}", "rds-db", start))
            return True
        return False

    def finish_request(self, request, _):
        with contextlib.suppress(OSError), contextlib.ExitStack() as sockets:
            server = sockets.enter_context(
                socket.create_connection((LOOPBACK, self.db.server.port))
            )

            def secure():
                return sockets.enter_context(self.tls.wrap_socket(request, True))

            for each in (request, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            client = self.log_in(request, server, secure)
            while client:
                for peer in select.select([client, server], [], [])[0]:
                    if not (data := peer.recv(1 << 16)):
                        return
                    (server if peer is client else client).sendall(data)


class PostgresFront(Front):
    dialect, scheme, ca_parameter = "postgres", "postgresql", "sslrootcert"
    SSL_REQUEST = struct.pack("!I", 80877103)

    @staticmethod
    def read(peer, has_kind=True):
        header = receive(peer, 4 + has_kind)
        return receive(peer, int.from_bytes(header[-4:]) - 4)

    @staticmethod
    def send(peer, kind, body):
        peer.sendall(kind + struct.pack("!I", len(body) + 4) + body)

    def scram(self, server):
        first = "n=,r=front"
        self.read(server)
        self.send(server, b"p", b"SCRAM-SHA-256\0" + struct.pack("!I", 13) + f"n,,{first}".encode())
        challenge = self.read(server)[4:].decode()
        nonce, salt, rounds = (part[2:] for part in challenge.split(","))
        salted = hashlib.pbkdf2_hmac(
            "sha256", postgres.PASSWORD.encode(), base64.b64decode(salt), int(rounds)
        )
        key, last = hmac.digest(salted, b"Client Key", "sha256"), f"c=biws,r={nonce}"
        said = f"{first},{challenge},{last}".encode()
        mask = hmac.digest(hashlib.sha256(key).digest(), said, "sha256")
        proof = bytes(a ^ b for a, b in zip(key, mask, strict=True))
        self.send(server, b"p", f"{last},p=".encode() + base64.b64encode(proof))
        self.read(server)

    def log_in(self, client, server, secure):
        if (startup := self.read(client, False)) == self.SSL_REQUEST:
            client.sendall(b"S" if self.offers_tls else b"N")
            client = secure() if self.offers_tls else client
            startup = self.read(client, False)
        words = startup[4:].decode().split("\0")
        self.send(client, b"R", struct.pack("!I", 3))
        if not self.accepts(words[words.index("user") + 1], self.read(client)[:-1].decode()):
            self.send(client, b"E", b"SFATAL\0C28P01\0MPAM authentication failed\0\0")
            return None
        self.send(server, b"", startup)
        self.scram(server)
        return client


class MySqlFront(Front):
    dialect, scheme, ca_parameter = "mysql", "mysql", "ssl-ca"

    @staticmethod
    def read(peer):
        header = receive(peer, 4)
        return header[3], receive(peer, int.from_bytes(header[:3], "little"))

    @staticmethod
    def send(peer, number, body):
        peer.sendall(len(body).to_bytes(3, "little") + bytes([number]) + body)

    def log_in(self, client, server, secure):
        greeting = bytearray(self.read(server)[1])
        at = greeting.index(0) + 5
        salt = bytes(greeting[at : at + 8] + greeting[at + 27 : at + 39])
        if not self.offers_tls:
            greeting[at + 10] &= ~(CLIENT.SSL >> 8)
        self.send(client, 0, greeting)
        number, hello = self.read(client)
        if len(hello) == 32:
            client = secure()
            number, hello = self.read(client)
        user = hello[32 : hello.index(0, 32)]
        self.send(client, number + 1, b"\xfemysql_clear_password\0")
        number, token = self.read(client)
        if not self.accepts(user.decode(), token[:-1].decode()):
            self.send(client, number + 1, b"\xff\x15\x04#28000Access denied for user")
            return None

        flags = int.from_bytes(hello[:4], "little") & ~(CLIENT.SSL | CLIENT.CONNECT_ATTRS)
        proof = _auth.scramble_native_password(mysql.PASSWORD.encode(), salt)
        names = f"{self.db.name}\0mysql_native_password\0".encode()
        self.send(
            server, 1, struct.pack("<I", flags) + hello[4:32] + user + b"\0\x14" + proof + names
        )
        self.send(client, number + 1, self.read(server)[1])
        return client
