"""A stand-in for AWS Glue's Schema Registry.

botocore checks each request's signature, and holds requests and replies to Glue's published model.
"""

import functools
import json
import re
import uuid
import zlib
from dataclasses import dataclass, field

import botocore.session
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.validate import validate_parameters

from tests.support.kspec import SECRET
from tests.support.registry import Registry

KEY, SECRET_KEY, REGION = "AKIDMADEUPFORTESTS", f"made-up-{SECRET}", "eu-west-1"
DEFAULT = "default-registry"
PAGE = 2  # Fewer than kspec asks for.


@functools.cache
def _model():
    return botocore.session.get_session().get_service_model("glue")


@dataclass
class Version:
    registry: str
    name: str
    number: int
    text: str
    format: str
    status: str = "AVAILABLE"
    id: uuid.UUID = field(default_factory=uuid.uuid4)

    def frame(self, body, compressed=False):
        return frame(self.id, zlib.compress(body) if compressed else body, compressed)


def frame(id_, rest, compressed=False):
    return bytes([3, 5 if compressed else 0]) + id_.bytes + rest


class GlueError(Exception):
    pass


class Glue(Registry):
    """A context manager. A test may set `exception`, or add actions to `denied`."""

    def __init__(self):
        super().__init__()
        self.versions, self.exception, self.denied = [], None, set()

    @property
    def env(self):
        return {
            "AWS_ENDPOINT_URL_GLUE": self.url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_REGION": REGION,
        }

    @property
    def actions(self):
        return [request.headers["x-amz-target"].split(".")[1] for request in self.requests]

    def add(self, name, schema, format_="AVRO", registry=DEFAULT, status="AVAILABLE"):
        text = schema if isinstance(schema, str) else json.dumps(schema)
        number = 1 + sum((v.registry, v.name) == (registry, name) for v in self.versions)
        self.versions.append(Version(registry, name, number, text, format_, status))
        return self.versions[-1]

    def _check_signature(self, request):
        given = request.headers.get("authorization", "")
        parts = re.search(r"Credential=(\w+)/.*SignedHeaders=([^,]+), ?Signature=(\w+)", given)
        if not parts or parts[1] != KEY:
            raise GlueError("UnrecognizedClientException")
        signed = {name: request.headers[name] for name in parts[2].split(";")}
        copy = AWSRequest("POST", self.url + request.path, signed, request.raw)
        copy.context["timestamp"] = signed["x-amz-date"]
        signer = SigV4Auth(Credentials(KEY, SECRET_KEY), "glue", REGION)
        to_sign = signer.string_to_sign(copy, signer.canonical_request(copy))
        if signer.signature(to_sign, copy) != parts[3]:
            raise GlueError("InvalidSignatureException")

    def _dispatch(self, request):
        action = request.headers["x-amz-target"].removeprefix("AWSGlue.")
        operation = _model().operation_model(action)
        try:
            self._check_signature(request)
            if self.exception or action in self.denied:
                raise GlueError(self.exception or "AccessDeniedException")
            validate_parameters(request.body, operation.input_shape)
            method = getattr(self, re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", action))
            reply = method(request.body)
        except GlueError as error:
            request.status = 400
            name, *message = error.args
            return {"__type": name, "Message": " ".join(message)}
        validate_parameters(reply, operation.output_shape)
        return reply

    def _schema(self, request):
        wanted = request["SchemaId"]["RegistryName"], request["SchemaId"]["SchemaName"]
        if found := [v for v in self.versions if (v.registry, v.name) == wanted]:
            return found
        raise GlueError("EntityNotFoundException", "Schema is not found.")

    @staticmethod
    def _page(request, items):
        start = int(request.get("NextToken", 0))
        more = {"NextToken": str(start + PAGE)} if start + PAGE < len(items) else {}
        return {"Schemas": items[start : start + PAGE], **more}

    @staticmethod
    def _summary(version):
        number = version.number
        return {
            "SchemaVersionId": str(version.id),
            "VersionNumber": number,
            "Status": version.status,
        }

    def _get_schema_version(self, request):
        for version in self.versions:
            if str(version.id) == request["SchemaVersionId"]:
                content = {"SchemaDefinition": version.text, "DataFormat": version.format}
                return {**self._summary(version), **content}
        raise GlueError("EntityNotFoundException", "Schema version is not found.")

    def _list_schema_versions(self, request):
        return self._page(request, [self._summary(v) for v in reversed(self._schema(request))])

    def _list_schemas(self, request):
        registry = request["RegistryId"]["RegistryName"]
        names = sorted({version.name for version in self.versions if version.registry == registry})
        if not names and registry != DEFAULT:
            raise GlueError("EntityNotFoundException", "Registry is not found.")
        return self._page(request, [{"SchemaName": name} for name in names])

    # The rest is for AWS's serializer.

    def _get_schema_by_definition(self, request):
        for version in self._schema(request):
            if version.text == request["SchemaDefinition"]:
                return {"SchemaVersionId": str(version.id), "Status": version.status}
        raise GlueError("EntityNotFoundException", "Schema version is not found.")

    def _create_schema(self, request):
        schema = request["SchemaName"], request["SchemaDefinition"], request["DataFormat"]
        return {"SchemaVersionId": str(self.add(*schema, request["RegistryId"]["RegistryName"]).id)}

    def _register_schema_version(self, request):
        first = self._schema(request)[0]
        text = request["SchemaDefinition"]
        return self._summary(self.add(first.name, text, first.format, first.registry))

    def _put_schema_version_metadata(self, _request):
        return {}
