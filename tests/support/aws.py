"""A stand-in for IAM, STS, and the credentials endpoints of a container and an instance.

It knows the keys that it has issued, and has botocore check every signature.
"""

import contextlib
import datetime
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import SigV4Auth, SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from tests.support.kspec import SECRET
from tests.support.process import LOOPBACK, unique

REGION = "eu-west-1"
ROLE = "arn:aws:iam::123456789012:role/"
ROLES = "/latest/meta-data/iam/security-credentials/"
WEB_TOKEN, CONTAINER_TOKEN, SESSION = (f"{kind}+{SECRET}" for kind in ("web", "pod", "imds"))


class RefusedError(Exception):
    """Its argument is AWS's code."""


@dataclass(frozen=True)
class Key:
    principal: str
    id: str
    secret: str
    token: str | None
    expires: float | None

    @property
    def variables(self):
        return {
            "AWS_ACCESS_KEY_ID": self.id,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_SESSION_TOKEN": self.token,
        }

    @property
    def lines(self):
        return f"aws_access_key_id = {self.id}\naws_secret_access_key = {self.secret}\n"

    @property
    def expiry(self):
        return datetime.datetime.fromtimestamp(self.expires, datetime.UTC).isoformat()


class Aws(ThreadingHTTPServer):
    """A context manager. `requests` lists the paths and STS's actions that it was asked for.

    A test may set `lifetime`, the `grace` for which an expired key is taken, `failure` to a status
    and a code, `imds_versions`, and `renames_sessions`, which gives each of a container's keys a
    new principal.
    """

    def __init__(self):
        super().__init__((LOOPBACK, 0), _Handler)
        self.url = f"http://{LOOPBACK}:{self.server_address[1]}"
        self.keys, self.requests = {}, []
        self.lifetime, self.grace, self.failure = 3600, 0, None
        self.imds_versions, self.instance_role, self.renames_sessions = {2}, "node", False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        with contextlib.suppress(OSError):
            super().finish_request(request, client_address)

    @property
    def variables(self):
        """They lead every address here, and choose no source but the instance."""
        return {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url,
            "AWS_CONTAINER_SERVICE_ENDPOINT": self.url,
            "AWS_EC2_METADATA_DISABLED": "false",
            "AWS_REGION": REGION,
        }

    def issue(self, principal, temporary=False):
        token = f"{unique(SECRET)}+/{'x' * 1500}==" if temporary else None
        expires = time.time() + self.lifetime if temporary else None
        key = Key(principal, unique("AKID"), f"{unique(SECRET)}+/", token, expires)
        self.keys[key.id] = key
        return key

    def _signer(self, credential, token, service):
        key_id, _, region, signed_for, _ = credential.split("/")
        key = self.keys.get(key_id)
        if not key or key.token != token:
            raise RefusedError("InvalidClientTokenId")
        if key.expires and key.expires + self.grace < time.time():
            raise RefusedError("ExpiredToken")
        if (region, signed_for) != (REGION, service):
            raise RefusedError("SignatureDoesNotMatch")
        return key

    @staticmethod
    def _compare(kind, key, service, request, moment, signature):
        auth = kind(Credentials(key.id, key.secret, key.token), service, REGION)
        request.context["timestamp"] = moment
        text = auth.string_to_sign(request, auth.canonical_request(request))
        if auth.signature(text, request) != signature:
            raise RefusedError("SignatureDoesNotMatch")
        return key

    def check_url(self, url, service, start):
        """The key that presigned the URL, which has to be for `start`."""
        signed, _, rest = url.partition("&X-Amz-Signature=")
        if not signed.startswith(f"{start}&"):
            raise RefusedError("AccessDenied")
        query = dict(parse_qsl(urlsplit(signed).query))
        key = self._signer(query["X-Amz-Credential"], query.get("X-Amz-Security-Token"), service)
        request, signature = AWSRequest("GET", signed), rest.partition("&")[0]
        return self._compare(SigV4QueryAuth, key, service, request, query["X-Amz-Date"], signature)

    def check_post(self, headers, path, body, service):
        """The key that signed the request."""
        parts = dict(each.strip(",").split("=") for each in headers["Authorization"].split()[1:])
        key = self._signer(parts["Credential"], headers["X-Amz-Security-Token"], service)
        signed = {name: headers[name] for name in parts["SignedHeaders"].split(";")}
        request = AWSRequest("POST", self.url + path, signed, body)
        moment = headers["X-Amz-Date"]
        return self._compare(SigV4Auth, key, service, request, moment, parts["Signature"])

    def _as_json(self, principal):
        key = self.issue(principal, temporary=True)
        names = ("AccessKeyId", "SecretAccessKey", "Token", "Expiration")
        values = (key.id, key.secret, key.token, key.expiry)
        return 200, json.dumps({"Code": "Success", **dict(zip(names, values, strict=True))})

    def _instance(self, method, path, headers):
        if method == "PUT":
            asks = headers["X-aws-ec2-metadata-token-ttl-seconds"]
            return (200, SESSION) if asks and 2 in self.imds_versions else (403, "")
        if headers["X-aws-ec2-metadata-token"] != SESSION and 1 not in self.imds_versions:
            return 401, ""
        if not self.instance_role:
            return 404, ""
        if path == ROLES + self.instance_role:
            return self._as_json("instance")
        return (200, self.instance_role) if path == ROLES else (404, "")

    def _container(self, path, headers):
        if path == "/container/pod" and headers["Authorization"] != CONTAINER_TOKEN:
            return 401, ""
        name = path.removeprefix("/container/")
        return self._as_json(unique(name) if self.renames_sessions else name)

    def _sts(self, form, path, headers, body):
        """The principal tells the whole way, as in "alice > reader/kspec"."""
        action, role = form["Action"], form["RoleArn"].removeprefix(ROLE)
        if action == "AssumeRole":
            caller = self.check_post(headers, path, body, "sts").principal
        elif form["WebIdentityToken"] == WEB_TOKEN:
            caller = "web"
        else:
            raise RefusedError("InvalidIdentityToken")
        if role == "forbidden" or (role == "partner") != (form.get("ExternalId") == "a&b"):
            raise RefusedError("AccessDenied")
        key = self.issue(f"{caller} > {role}/{form['RoleSessionName']}", temporary=True)
        return 200, (
            f"<{action}Response><{action}Result><Credentials><AccessKeyId>{key.id}</AccessKeyId>"
            f"<SecretAccessKey>{key.secret}</SecretAccessKey><SessionToken>{key.token}"
            f"</SessionToken><Expiration>{key.expiry}</Expiration></Credentials></{action}Result>"
            f"</{action}Response>"
        )

    def answer(self, method, path, headers, body):
        form = dict(parse_qsl(body.decode()))
        self.requests.append(form.get("Action", path))
        status, code = self.failure or (None, None)
        try:
            if not status and path.startswith("/latest/"):
                return self._instance(method, path, headers)
            if not status and path.startswith("/container/"):
                return self._container(path, headers)
            if not status:
                return self._sts(form, path, headers, body)
        except RefusedError as refusal:
            (code,) = refusal.args
            status = 400 if code == "InvalidIdentityToken" else 403
        # AWS's own messages can quote a session token.
        error = f"<Error><Code>{code}</Code><Message>{SECRET}</Message></Error>"
        return status, f"<ErrorResponse>{error}</ErrorResponse>"


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        status, text = self.server.answer(self.command, self.path, self.headers, body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_PUT = do_POST = serve  # noqa: N815

    def log_message(self, *_):
        pass
