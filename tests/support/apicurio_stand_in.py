"""The part of Apicurio's own API that kspec reads, in its version 2 or 3."""

import contextlib
import json
import re
from dataclasses import dataclass
from urllib.parse import unquote

from tests.support.registry import Registry

PAGE = 3  # Fewer than kspec asks for.


@dataclass
class Version:
    group: str
    artifact: str
    label: str
    global_id: int
    content_id: int
    type: str = "AVRO"
    state: str = "ENABLED"

    def reference(self, name):
        group = None if self.group == "default" else self.group
        return {"groupId": group, "artifactId": self.artifact, "version": self.label, "name": name}


class _NotFoundError(Exception):
    pass


class ApicurioStandIn(Registry):
    """A `Registry`, with its logins and failures, that serves `own_url` in place of Confluent's."""

    def __init__(self, api=3, **options):
        super().__init__(**options)
        self._api, self._versions, self._contents = api, [], []

    @property
    def own_url(self):
        return f"{self.url}/apis/registry/v{self._api}"

    def add(self, artifact, schema, type_="AVRO", *, group="default", label=None, references=()):
        """Adds a `Version`, and returns it. `references` are (name, version)."""
        text = schema if isinstance(schema, str) else json.dumps(schema)
        content = (text, [version.reference(name) for name, version in references])
        if content not in self._contents:
            self._contents.append(content)
        label = label or str(len(self._of(group, artifact)) + 1)
        ids = len(self._versions) + 1, self._contents.index(content) + 1
        self._versions.append(Version(group, artifact, label, *ids, type_))
        return self._versions[-1]

    def disable(self, version):
        version.state = "DISABLED"

    @contextlib.contextmanager
    def without(self, version):
        """As if that version had been deleted."""
        whole = self._versions
        self._versions = [each for each in whole if each is not version]
        yield
        self._versions = whole

    def _of(self, group, artifact):
        return [v for v in self._versions if (v.group, v.artifact) == (group, artifact)]

    def _describe(self, version):
        id_, type_ = ("id", "type") if self._api == 2 else ("artifactId", "artifactType")
        return {
            **({} if version.group == "default" else {"groupId": version.group}),
            id_: version.artifact,
            type_: version.type,
            "version": version.label,
            "state": version.state,
            "globalId": version.global_id,
            "contentId": version.content_id,
        }

    def _page(self, request, member, versions):
        page = request.page(versions)[:PAGE]
        return {"count": len(versions), member: [self._describe(version) for version in page]}

    def _with_id(self, name, id_):
        return [v for v in self._versions if self._describe(v)[name] == int(id_)]

    def _content(self, name, id_):
        found = self._with_id(name, id_)
        if not found or (name == "globalId" and found[0].state == "DISABLED"):
            raise _NotFoundError("Artifact" if name == "globalId" else "Content")
        return self._contents[found[0].content_id - 1]

    def _serve(self, request, path):
        if match := re.fullmatch(r"/ids/(globalId|contentId)s/(-?\d+)(/references)?", path):
            text, references = self._content(match[1], match[2])
            return references if match[3] else text.encode()
        if match := re.fullmatch("/groups/([^/]+)/artifacts/([^/]+)/versions", path):
            if versions := self._of(*map(unquote, match.groups())):
                return self._page(request, "versions", versions)
            raise _NotFoundError("Artifact")
        if path == "/search/artifacts":
            found = self._versions
            for name in {"globalId", "contentId"} & set(request.query):
                found = self._with_id(name, request.query[name])
            artifacts = {(version.group, version.artifact): version for version in found}
            return self._page(request, "artifacts", list(artifacts.values()))
        raise _NotFoundError("")

    def _dispatch(self, request):
        prefix = f"/apis/registry/v{self._api}"
        try:
            return self._serve(request, request.path.partition(prefix)[2])
        except _NotFoundError as what:
            request.status = 404
            code = "error_code" if self._api == 2 else "status"
            return {code: 404, "name": f"{what}NotFoundException"}
