"""Prometheus and promtool, from Debian's packages. Those are only unpacked, into the cache, since
installing them would start a server."""

import contextlib
import fcntl
import json
import signal
import tempfile
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from tests.support.process import CACHE, LOOPBACK, PATIENCE, Daemon, free_port, run_tool

HOME = CACHE / "prometheus"


def program(name):
    """Older releases have promtool in the server's package, and newer ones in its own."""
    path = HOME / "usr/bin" / name
    HOME.mkdir(parents=True, exist_ok=True)
    with (HOME / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for package in ("prometheus", name):
            if not path.exists():
                _unpack(package)
    return path


def _unpack(package):
    with tempfile.TemporaryDirectory(dir=HOME) as folder:
        try:
            run_tool(["apt-get", "download", package], cwd=folder)
        except RuntimeError:  # the machine's lists may be missing, or out of date
            run_tool(["apt-get", "update"])
            run_tool(["apt-get", "download", package], cwd=folder)
        run_tool(["dpkg-deb", "--extract", *Path(folder).glob("*.deb"), folder])
        (HOME / "usr/bin").mkdir(parents=True, exist_ok=True)
        for path in Path(folder, "usr/bin").iterdir():
            path.rename(HOME / "usr/bin" / path.name)


@contextlib.contextmanager
def scraping(folder, job, port):
    """Runs a server that scrapes one port, and gives a function from a query to its series."""
    address = f"{LOOPBACK}:{free_port()}"
    target = {"job_name": job, "static_configs": [{"targets": [f"{LOOPBACK}:{port}"]}]}
    often = {"scrape_interval": "500ms", "scrape_timeout": "500ms"}
    config = folder / "prometheus.yml"
    config.write_text(json.dumps({"global": often, "scrape_configs": [target]}))
    command = [program("prometheus"), f"--config.file={config}", f"--web.listen-address={address}"]
    server = Daemon([*command, f"--storage.tsdb.path={folder}/series"], folder / "prometheus.log")

    def ask(query):
        url = f"http://{address}/api/v1/query?{urlencode({'query': query})}"
        with urlopen(url, timeout=PATIENCE) as answer:
            return json.load(answer)["data"]["result"]

    def has_scraped_twice():
        with contextlib.suppress(OSError):
            return ask("sum_over_time(up[1m]) > 1")

    try:
        server.wait_ready(has_scraped_twice, "Prometheus")
        yield ask
    finally:
        server.stop(signal.SIGKILL)
