"""Apicurio Registry, in memory, through its Confluent-compatible API."""

import json
import shutil
import signal
import tempfile
import urllib.request
from pathlib import Path
from urllib.parse import quote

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
    """A context manager, with the part of `Registry` that a real one can offer."""

    basic = token = authority = None

    def __enter__(self):
        port = free_port()
        self.url = f"http://{LOOPBACK}:{port}/apis/ccompat/v6"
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
