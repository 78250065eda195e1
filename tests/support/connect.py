"""A standalone Kafka Connect worker, and what Apicurio's converter asks of a registry."""

import json
import signal
import urllib.error
import urllib.request

from tests.support.process import LOOPBACK, PATIENCE, Daemon, free_port, unique
from tests.support.registry import route

APICURIO_API = "/apis/registry/v2"
STRINGS = "org.apache.kafka.connect.storage.StringConverter"


@route("GET", rf"{APICURIO_API}/ids/globalIds/(\d+)")
def schema_by_global_id(store, _request, id_):
    return json.loads(store.schema(int(id_))["schema"])


@route("GET", rf"{APICURIO_API}/ids/globalIds/(\d+)/references")
def references_of_global_id(_store, _request, _id):
    return []


def avro_converter(part, registry):
    """Settings that read the key or the value in Confluent's framing."""
    return {
        f"{part}.converter": "io.apicurio.registry.utils.converter.AvroConverter",
        f"{part}.converter.apicurio.registry.url": registry.url + APICURIO_API,
        f"{part}.converter.apicurio.registry.as-confluent": "true",
        f"{part}.converter.apicurio.registry.headers.enabled": "false",
    }


def _write_properties(path, settings):
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return path


class Worker:
    """Starts at once, in a new folder under `folder`, with `connector` if one is given."""

    def __init__(self, folder, brokers, classpath, jvm, settings, connector=None):
        folder = folder / unique("worker")
        folder.mkdir()
        self._url = f"http://{LOOPBACK}:{free_port()}"
        worker = {
            "bootstrap.servers": brokers,
            "listeners": self._url,
            "key.converter": STRINGS,
            "value.converter": STRINGS,
            "offset.storage.file.filename": "offsets",
            **settings,
        }
        files = [_write_properties(folder / "worker.properties", worker)]
        if connector:
            files.append(_write_properties(folder / "connector.properties", connector))
        java = ["java", *jvm, "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", classpath]
        main = "org.apache.kafka.connect.cli.ConnectStandalone"
        self._daemon = Daemon([*java, main, *files], folder / "log")
        self.pid = self._daemon.process.pid

    def _ask(self, method, path, body=None):
        data = body and json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self._url + path, data, headers, method=method)
        try:
            with urllib.request.urlopen(request, timeout=PATIENCE) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"Connect refused {path}: {error.read().decode()}") from None

    def wait_ready(self):
        def healthy():
            try:
                return self._ask("GET", "/health")
            except (OSError, RuntimeError):
                return False

        self._daemon.wait_ready(healthy, "Kafka Connect")

    def add(self, connector):
        self._ask("PUT", f"/connectors/{connector['name']}/config", connector)

    def remove(self, connector):
        self._ask("DELETE", f"/connectors/{connector['name']}")

    def check(self):
        """Raises if the worker or a task has died. Reading the log costs the JVM nothing."""
        log = self._daemon.log.read_text()
        death = log.find("Task threw an uncaught and unrecoverable exception")
        if death >= 0 or not self._daemon.running:
            causes = [line for line in log.splitlines() if line.startswith("Caused by")]
            raise RuntimeError(f"Connect failed: {causes[-1][:500] if causes else log[-2000:]}")

    def forget_failures(self):
        self._daemon.log.write_text("")

    def close(self):
        self._daemon.stop(signal.SIGKILL)
