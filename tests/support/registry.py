"""A schema registry that speaks Confluent's REST API, with logins, TLS and injected failures."""

import base64
import contextlib
import json
import re
import socket
import ssl
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.process import LOOPBACK, free_port
from tests.support.schema_store import RegistryError, SchemaStore, context_of

MAX_SCHEMAS_PER_PAGE = 1000
ROUTES = []


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: dict | None
    status: int = 200
    default_limit: int = -1
    raw: bytes = b""

    def flag(self, name):
        return self.query.get(name, "").lower() == "true"

    def page(self, items):
        offset = int(self.query.get("offset", 0))
        limit = int(self.query.get("limit", self.default_limit))
        return items[offset:] if limit < 0 else items[offset : offset + limit]


def route(method, pattern):
    def add(function):
        ROUTES.append((method, re.compile(pattern.replace("*", "([^/]+)")), function))
        return function

    return add


@route("GET", r"/schemas/ids/(-?\d+)")
def schema_by_id(store, request, id_):
    """An id counts within a context. A subject that names none is searched for in all."""
    wanted = request.query.get("subject", "")
    uses = store.uses(int(id_), deleted=True)
    if wanted == context_of(wanted):
        found = [use for use in uses if context_of(use.subject) == wanted]
    else:
        found = [use for use in uses if use.subject == wanted]
        found += [use for use in uses if use.subject == context_of(use.subject) + wanted]
    if not found:
        raise RegistryError(40403, f"Schema {id_} not found")
    return found[0].schema


@route("GET", r"/schemas/ids/(-?\d+)/versions")
def uses_of_id(store, request, id_):
    store.schema(int(id_))
    uses = store.uses(int(id_), request.flag("deleted"))
    return request.page([{"subject": use.subject, "version": use.number} for use in uses])


@route("GET", "/schemas/guids/*")
def schema_by_guid(store, _request, guid):
    return store.schema_by_guid(guid)


@route("GET", "/schemas")
def list_schemas(store, request):
    prefix = request.query.get("subjectPrefix", "")
    found = [v for v in store.all_versions(request.flag("deleted")) if v.subject.startswith(prefix)]
    if request.flag("latestOnly"):
        found = {version.subject: version for version in found}.values()
    found = sorted(found, key=lambda version: (version.subject, version.number))
    return [store.describe(version) for version in request.page(found)[:MAX_SCHEMAS_PER_PAGE]]


@route("GET", "/subjects")
def list_subjects(store, request):
    prefix = request.query.get("subjectPrefix", "")
    names = {version.subject for version in store.all_versions(request.flag("deleted"))}
    return request.page(sorted(name for name in names if name.startswith(prefix)))


@route("GET", "/subjects/*/versions")
def list_versions(store, request, subject):
    return request.page([v.number for v in store.versions(subject, request.flag("deleted"))])


@route("GET", "/subjects/*/versions/*")
def get_version(store, request, subject, number):
    return store.describe(store.version(subject, number, request.flag("deleted")))


@route("POST", "/subjects/*/versions")
def register_version(store, request, subject):
    return store.describe(store.register(subject, request.body))


@route("POST", "/subjects/*")
def lookup_version(store, request, subject):
    return store.describe(store.lookup(subject, request.body, request.flag("deleted")))


@route("POST", "/compatibility/subjects/*/versions")
def check_compatibility(store, request, subject):
    messages = store.objections(subject, request.body)
    return {"is_compatible": not messages, "messages": messages}


@route("DELETE", "/subjects/*")
def delete_subject(store, request, subject):
    return store.delete(subject, permanent=request.flag("permanent"))


@route("DELETE", "/subjects/*/versions/*")
def delete_version(store, request, subject, number):
    return store.delete(subject, number, request.flag("permanent"))[0]


class Registry:
    """A context manager.

    `basic` is a (user, password) pair and `token` a bearer token; either makes a login necessary.
    `authority` turns on HTTPS, and `client_certificates` asks for a certificate that it issued.
    `requests` lists what has been asked, and `default_limit` cuts every list short.
    """

    def __init__(
        self, *, first_id=1, basic=None, token=None, authority=None, client_certificates=False
    ):
        self.store = SchemaStore(first_id)
        self.requests = []
        self.default_limit = -1
        self.basic, self.token, self.authority = basic, token, authority
        self._tls = authority and _server_context(authority, client_certificates)
        self._failure = None
        self._lock = threading.Lock()
        self._server = None
        self.port = free_port()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"{'https' if self._tls else 'http'}://{LOOPBACK}:{self.port}"

    def start(self):
        """Listens, on the same port each time."""
        self._server = _Server(self.port, self._answer, self._tls)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        """Drops every connection and refuses new ones. The schemas stay."""
        if self._server:
            self._server.close()
            self._server = None

    def register(self, subject, schema, schema_type="AVRO", references=(), **more):
        """Adds a version and returns its id.

        `references` are (name, subject, version), and `more` is the request's `id` or `ruleSet`.
        """
        request = {
            **more,
            "schema": schema if isinstance(schema, str) else json.dumps(schema),
            "schemaType": schema_type,
            "references": [
                dict(zip(("name", "subject", "version"), each, strict=True)) for each in references
            ],
        }
        with self._lock:
            return self.store.register(subject, request).id

    def fail(self, status, times=float("inf"), path=""):
        """Answers `status` to requests under `path`, so many times or until `recover()`."""
        self._failure = {"status": status, "times": times, "path": path}

    def recover(self):
        self._failure = None

    def _answer(self, request):
        request.default_limit = self.default_limit
        with self._lock:
            try:
                self._check_failure(request)
                self._check_login(request)
                return self._dispatch(request)
            except RegistryError as error:
                request.status = error.status
                return {"error_code": error.code, "message": str(error)}
            finally:
                self.requests.append(request)

    def _check_failure(self, request):
        failure = self._failure
        if failure and failure["times"] > 0 and request.path.startswith(failure["path"]):
            failure["times"] -= 1
            raise RegistryError(failure["status"], "Injected failure")

    def _check_login(self, request):
        accepted = []
        if self.basic:
            accepted.append("Basic " + base64.b64encode(":".join(self.basic).encode()).decode())
        if self.token:
            accepted.append("Bearer " + self.token)
        if accepted and request.headers.get("authorization") not in accepted:
            raise RegistryError(401, "Unauthorized")

    def _dispatch(self, request):
        for method, pattern, function in ROUTES:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                return function(self.store, request, *map(unquote, match.groups()))
        raise RegistryError(404, "HTTP 404 Not Found")


def _server_context(authority, client_certificates):
    identity = authority.issue("registry")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.cert, identity.key)
    if client_certificates:
        context.load_verify_locations(authority.cert)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


class _Server(ThreadingHTTPServer):
    def __init__(self, port, answer, tls):
        super().__init__((LOOPBACK, port), _Handler)
        self.answer = answer
        self.connections = set()
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)

    def finish_request(self, request, client_address):
        self.connections.add(request)
        with contextlib.suppress(OSError):  # Clients hang up, or distrust the certificate.
            super().finish_request(request, client_address)
        self.connections.discard(request)

    def close(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        raw = self.rfile.read(int(headers.get("content-length", 0)))
        query = dict(parse_qsl(url.query))
        request = Request(
            self.command, url.path, query, headers, json.loads(raw or "null"), raw=raw
        )
        reply = self.server.answer(request)
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(request.status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
