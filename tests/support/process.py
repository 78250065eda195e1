"""Ports, folders, polling and child processes that do not outlive their parent."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kspec"
LOOPBACK = "127.0.0.1"
PATIENCE = 60  # Seconds. Only a test that fails waits this long.

_port_holders = []


def free_port():
    """A port that refuses connections until a server with SO_REUSEADDR listens on it.

    It stays bound until this process ends, so the kernel gives it to nobody else.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    holder.bind((LOOPBACK, 0))
    _port_holders.append(holder)
    return holder.getsockname()[1]


def unique(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:10]}"


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Polls until `condition()` is true, and returns that value."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def tethered(command, *, user=None, death_signal="KILL"):
    """Wraps a command so that the kernel signals it when the thread that started it ends."""
    identity = [f"--reuid={user}", f"--regid={user}", "--clear-groups"] if user else []
    return ["setpriv", *identity, f"--pdeathsig={death_signal}", *map(str, command)]


def exit_on_sigterm():
    """Lets `with` blocks clean up after SIGTERM and SIGHUP, as they do after Ctrl-C."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))


def run_tool(command, **options):
    """Runs a set-up command and returns its output, which a failure shows."""
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(done.args)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Daemon:
    """A server process that logs to a file."""

    def __init__(self, command, log, *, user=None, death_signal="KILL"):
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                tethered(command, user=user, death_signal=death_signal),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=log.parent,
                start_new_session=True,
            )

    @property
    def running(self):
        return self.process.poll() is None

    def wait_ready(self, ready, name):
        def ready_or_dead():
            if not self.running:
                raise RuntimeError(f"{name} did not start:\n{self.log.read_text()[-4000:]}")
            return ready()

        wait_until(ready_or_dead, f"{name} to start", timeout=3 * PATIENCE)

    def stop(self, how):
        self.process.send_signal(how)
        self.process.wait()
