"""Apicurio Registry, in memory."""

import json
import shutil
import signal
import tempfile
import urllib.request
from pathlib import Path
from urllib.parse import quote

from tests.support.apicurio_stand_in import Version
from tests.support.kafka import DEPENDENCY_PLUGIN, JVM, fetched
from tests.support.process import CACHE, LOOPBACK, PATIENCE, Daemon, free_port, run_tool

NAME, VERSION = "apicurio-registry-app", "2.3.1.Final"


def _unpack(folder):
    artifact = f"-Dartifact=io.apicurio:{NAME}:{VERSION}:tar.gz:all"
    copy = ["mvn", "-B", "-q", f"{DEPENDENCY_PLUGIN}:copy", artifact]
    run_tool([*copy, f"-DoutputDirectory={folder}"], cwd=CACHE)
    archive = folder / f"{NAME}-{VERSION}-all.tar.gz"
    run_tool(["tar", "-xf", archive], cwd=folder)
    archive.unlink()


def _runner():
    return fetched(f"{NAME}-{VERSION}", _unpack) / f"{NAME}-{VERSION}-runner.jar"


class Apicurio:
    """A context manager. At `url` it has the part of `Registry` that a real one can offer, and at
    `own_url` that of `ApicurioStandIn`."""

    basic = token = authority = None

    def __enter__(self):
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}/apis/ccompat/v6"
        self.own_url = f"http://{LOOPBACK}:{port}/apis/registry/v2"
        listen = [f"-Dquarkus.http.host={LOOPBACK}", f"-Dquarkus.http.port={port}"]
        command = ["java", *JVM, *listen, "-jar", _runner()]
        self._folder = Path(tempfile.mkdtemp(prefix="kspec-apicurio-"))
        log = self._folder / "log"
        self._daemon = Daemon(command, log)
        self._daemon.wait_ready(lambda: "Listening on" in log.read_text(), "Apicurio")
        return self

    def __exit__(self, *_):
        self._daemon.stop(signal.SIGKILL)
        shutil.rmtree(self._folder)

    def request(self, method, path, content=None):
        body = content and json.dumps(content).encode()
        headers = {"Content-Type": "application/vnd.schemaregistry.v1+json"}
        request = urllib.request.Request(self.url + path, body, headers, method=method)
        with urllib.request.urlopen(request, timeout=PATIENCE) as reply:
            return json.load(reply)

    def register(self, subject, schema, schema_type="AVRO", references=()):
        """Adds a version and returns its id. `references` are (name, subject, version)."""
        content = {
            "schema": schema if isinstance(schema, str) else json.dumps(schema),
            "schemaType": schema_type,
            "references": [
                dict(zip(("name", "subject", "version"), each, strict=True)) for each in references
            ],
        }
        return self.request("POST", f"/subjects/{quote(subject, '')}/versions", content)["id"]

    def own_request(self, method, path, content=None, headers=None):
        headers = {"Content-Type": "application/json", **(headers or {})}
        request = urllib.request.Request(
            self.own_url + path, content and json.dumps(content).encode(), headers, method=method
        )
        with urllib.request.urlopen(request, timeout=PATIENCE) as reply:
            return json.loads(reply.read() or "null")

    def add(self, artifact, schema, type_="AVRO", *, group="default", label=None, references=()):
        headers = {
            "Content-Type": "application/create.extended+json",
            "X-Registry-ArtifactId": artifact,
            "X-Registry-ArtifactType": type_,
            **({"X-Registry-Version": label} if label else {}),
        }
        content = {
            "content": schema if isinstance(schema, str) else json.dumps(schema),
            "references": [version.reference(name) for name, version in references],
        }
        made = self.own_request(
            "POST", f"/groups/{group}/artifacts?ifExists=UPDATE", content, headers
        )
        return Version(group, artifact, made["version"], made["globalId"], made["contentId"])

    def disable(self, version):
        artifact = f"/groups/{version.group}/artifacts/{quote(version.artifact, '')}"
        self.own_request("PUT", f"{artifact}/versions/{version.label}/state", {"state": "DISABLED"})
