"""The subjects, versions and ids behind the test registry, with Confluent's rules and codes."""

import hashlib
import json
import re
import uuid
from dataclasses import dataclass

import avro.compatibility
import avro.schema


class RegistryError(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code
        self.status = int(str(code)[:3])


def context_of(subject):
    return re.match(r"(:\.[^:]*:)?", subject)[0]


@dataclass
class Version:
    subject: str
    number: int
    id: int
    schema: dict
    deleted: bool = False


class SchemaStore:
    """A schema has one id, whichever subjects hold it, unless it is registered with another.

    The Avro subjects in `backward` have that compatibility level, and all others have none.
    """

    def __init__(self, first_id):
        self._next_id = first_id
        self._schemas = {}
        self._versions = []
        self.backward = set()

    def _normalise(self, request):
        kind = request.get("schemaType") or "AVRO"
        text = request["schema"]
        if kind != "PROTOBUF":
            try:
                text = json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)
            except ValueError as error:
                raise RegistryError(42201, f"Invalid schema: {error}") from error
        schema = {"schema": text}
        if kind != "AVRO":
            schema["schemaType"] = kind
        if request.get("references"):
            schema["references"] = request["references"]
        if request.get("ruleSet"):
            schema["ruleSet"] = request["ruleSet"]
        digest = hashlib.md5(json.dumps(schema, sort_keys=True).encode()).digest()
        return {"guid": str(uuid.UUID(bytes=digest)), **schema}

    def _id_of(self, schema):
        return next((id_ for id_, known in self._schemas.items() if known == schema), None)

    def objections(self, subject, request):
        """Why the schema could not read the subject's latest version, in Apache Avro's words."""
        earlier = [version for version in self.all_versions() if version.subject == subject]
        if subject not in self.backward or not earlier:
            return []
        texts = request["schema"], earlier[-1].schema["schema"]
        checker = avro.compatibility.ReaderWriterCompatibilityChecker()
        result = checker.get_compatibility(*map(avro.schema.parse, texts))
        return [f"{kind.value}: {sorted(result.messages)}" for kind in result.incompatibilities]

    def register(self, subject, request):
        schema = self._normalise(request)
        for reference in schema.get("references", ()):
            context = "" if context_of(reference["subject"]) else context_of(subject)
            try:
                self.version(context + reference["subject"], reference["version"])
            except RegistryError as error:
                raise RegistryError(42201, f"Invalid schema: {error}") from error
        if (id_ := request.get("id") or self._id_of(schema)) is None:
            id_, self._next_id = self._next_id, self._next_id + 1
            self._schemas[id_] = schema
        earlier = [version for version in self._versions if version.subject == subject]
        for version in earlier:
            if version.id == id_ and not version.deleted:
                return version
        if self.objections(subject, request):
            raise RegistryError(409, "Schema being registered is incompatible")
        number = earlier[-1].number + 1 if earlier else 1
        self._versions.append(Version(subject, number, id_, schema))
        return self._versions[-1]

    def lookup(self, subject, request, deleted=False):
        id_ = self._id_of(self._normalise(request))
        for version in reversed(self.versions(subject, deleted)):
            if version.id == id_:
                return version
        raise RegistryError(40403, "Schema not found")

    def schema(self, id_):
        if not self.uses(id_, deleted=True):
            raise RegistryError(40403, f"Schema {id_} not found")
        return self._schemas[id_]

    def schema_by_guid(self, guid):
        for id_, schema in self._schemas.items():
            if schema["guid"] == guid:
                return self.schema(id_)
        raise RegistryError(40403, f"Schema {guid} not found")

    def describe(self, version):
        place = {"subject": version.subject, "version": version.number, "id": version.id}
        return {**place, **version.schema}

    def all_versions(self, deleted=False):
        return [version for version in self._versions if deleted or not version.deleted]

    def uses(self, id_, deleted=False):
        return [version for version in self.all_versions(deleted) if version.id == id_]

    def versions(self, subject, deleted=False):
        found = [version for version in self.all_versions(deleted) if version.subject == subject]
        if not found:
            raise RegistryError(40401, f"Subject '{subject}' not found.")
        return found

    def version(self, subject, number, deleted=False):
        if str(number) in ("latest", "-1"):
            return self.versions(subject, deleted)[-1]
        if not str(number).isdigit() or int(number) == 0:
            raise RegistryError(42202, f"The specified version '{number}' is not a valid version.")
        for version in self.versions(subject, deleted):
            if version.number == int(number):
                return version
        raise RegistryError(40402, f"Version {number} not found.")

    def delete(self, subject, number=None, permanent=False):
        """A soft delete hides versions from listings but leaves their ids readable."""
        if number is None:
            doomed = self.versions(subject, permanent)
        else:
            doomed = [self.version(subject, number, permanent)]
        if permanent and not all(version.deleted for version in doomed):
            raise RegistryError(40405 if number is None else 40407, "Not soft-deleted first")
        for version in doomed:
            version.deleted = True
            if permanent:
                self._versions.remove(version)
        return [version.number for version in doomed]
