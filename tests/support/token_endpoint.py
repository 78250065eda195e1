"""An OAuth 2 token endpoint for the client credentials grant, over HTTPS on loopback."""

import base64
import contextlib
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tests.support.process import LOOPBACK

CLIENT = "kspec"


def _part(content):
    return base64.urlsafe_b64encode(json.dumps(content).encode()).decode().rstrip("=")


class TokenEndpoint(ThreadingHTTPServer):
    """A context manager. A test may change `secret` and `lifetime`, or set `failure` to a status.

    `tokens` lists those that it has issued, and `failures` counts the other answers.
    """

    def __init__(self, authority):
        super().__init__((LOOPBACK, 0), _Handler)
        identity = authority.issue("tokens")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(identity.cert, identity.key)
        self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.url = f"https://{LOOPBACK}:{self.server_address[1]}/token"
        self.secret, self.lifetime, self.failure = "client-s3cret", 3600, None
        self.tokens, self.failures = [], 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        with contextlib.suppress(OSError):  # Clients hang up, or distrust the certificate.
            super().finish_request(request, client_address)

    def answer(self, authorization, form):
        login = base64.b64decode(authorization.removeprefix("Basic ")).decode()
        if self.failure or login != f"{CLIENT}:{self.secret}":
            self.failures += 1
            return self.failure or 401, {"error": "invalid_client", "error_description": login}
        if form.get("grant_type") != "client_credentials":
            return 400, {"error": "unsupported_grant_type"}
        now = time.time()
        scopes = form.get("scope", "").split()
        claims = {"sub": CLIENT, "iat": now, "exp": now + self.lifetime, "scope": scopes}
        self.tokens.append(f"{_part({'alg': 'none'})}.{_part(claims)}.")
        reply = {"access_token": self.tokens[-1], "token_type": "Bearer"}
        return 200, {**reply, "expires_in": self.lifetime}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, content = self.server.answer(self.headers.get("Authorization", ""), form)
        reply = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass
