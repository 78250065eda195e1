"""Runs kspec, and the binaries that it builds, as a user would."""

import os
import re
import signal
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support import aws_guard
from tests.support.process import BUILD, PATIENCE, tethered, unique, wait_until

RELEASE = BUILD / "kspec"
SANITISED = BUILD / "asan" / "kspec"
# KSPEC_TEST_ARCH=arm64 tests what `make arm64` made, and binaries built for it, under an emulator.
IS_EMULATED = os.environ.get("KSPEC_TEST_ARCH") == "arm64"
ARM64 = BUILD / "arm64" / "build" / "kspec"
EMULATOR = ["qemu-aarch64-static", "-L", BUILD / "arm64/root", "-E", "CC=aarch64-linux-gnu-gcc"]
SANITISER_REPORT = re.compile(r"(?:ERROR|WARNING|SUMMARY): \w+Sanitizer|: runtime error: ")
CANNOT_EXECUTE = 126  # From here up, exit codes are setpriv's.
SECRET = "s3cret"  # Part of every test server's password.
# For a built binary: glibc overwrites what is freed, so a later use is likely to crash.
SCRIBBLE = {"GLIBC_TUNABLES": "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"}


def is_for_arm64(program):
    """Whether the file's ELF header names that machine."""
    if not Path(program).is_file():
        return False
    with Path(program).open("rb") as file:
        header = file.read(20)
    return header.startswith(b"\x7fELF") and header[18] == 183


class Process:
    """A running or finished program, whose output goes to files so that it never blocks."""

    def __init__(self, command, folder, env, cwd, stdin):
        self.command = " ".join(map(str, command))
        stem = folder / unique("process")
        self._out, self._err, feed = (stem.with_suffix(end) for end in (".out", ".err", ".in"))
        feed.write_bytes(stdin.encode() if isinstance(stdin, str) else stdin)
        with feed.open() as source, self._out.open("w") as out, self._err.open("w") as err:
            self._child = subprocess.Popen(
                tethered(command), stdin=source, stdout=out, stderr=err, env=env, cwd=cwd
            )
        self.pid = self._child.pid

    @property
    def stdout(self):
        return self._out.read_bytes().decode(errors="backslashreplace")

    @property
    def stderr(self):
        return self._err.read_bytes().decode(errors="backslashreplace")

    @property
    def returncode(self):
        """None while it runs."""
        return self._child.poll()

    def __str__(self):
        return f"$ {self.command}\n{self.stdout[-2000:]}{self.stderr[-8000:]}"

    def signal(self, number):
        self._child.send_signal(number)
        if number == signal.SIGSTOP and self.returncode is None:
            # Its threads run on for a moment, which on a busy machine is enough for a commit.
            os.waitid(os.P_PID, self._child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def wait(self, expect=0, timeout=PATIENCE):
        """Waits for the exit code `expect`; None accepts any that the program itself chose."""
        try:
            code = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"still running after {timeout} s\n{self}") from None
        self.check_output()
        accepted = 0 <= code < CANNOT_EXECUTE if expect is None else code == expect
        assert accepted, f"exit code {code}, expected {expect}\n{self}"
        return self

    def _catches_sigterm(self):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s+(\w+)", status)[1], 16) >> (signal.SIGTERM - 1) & 1

    def stop(self, expect=0):
        # No program can answer a signal that comes before its main().
        wait_until(lambda: self.returncode is not None or self._catches_sigterm(), "its start")
        self.signal(signal.SIGTERM)
        return self.wait(expect)

    def kill(self):
        self._child.kill()
        self._child.wait()

    def wait_until(self, condition, what="the condition", timeout=PATIENCE):
        """Polls while the program runs; fails at once, with its output, if it exits first."""

        def met():
            exited = self.returncode is not None
            value = condition()
            assert value or not exited, f"exit code {self.returncode} before {what}\n{self}"
            return value

        try:
            return wait_until(met, what, timeout)
        except TimeoutError as error:
            raise AssertionError(f"{error}\n{self}") from None

    def wait_for_log(self, pattern):
        return self.wait_until(lambda: re.search(pattern, self.stderr), f"the log line {pattern!r}")

    def check_output(self):
        stderr = self.stderr
        assert not SANITISER_REPORT.search(stderr), f"sanitiser report\n$ {self.command}\n{stderr}"
        assert SECRET not in stderr, f"a password was printed\n{self}"


@dataclass(frozen=True)
class Program:
    """A command to which arguments are added: a built binary, or `kspec run SPEC`."""

    runner: "Kspec"
    command: tuple

    @property
    def path(self):
        return Path(self.command[0])

    def start(self, *arguments, **options):
        command = [*self.command, *arguments]
        if self.command[1:2] == ("run",) and arguments[:1] in (
            ("offsets",),
            ("letters",),
            ("replay",),
            ("verify",),
        ):
            command[1] = command.pop(len(self.command))  # These take the place of `run`.
        return self.runner.spawn(command, **options)

    def run(self, *arguments, expect=0, timeout=PATIENCE, **options):
        return self.start(*arguments, **options).wait(expect, timeout)


class Kspec:
    """A context manager that works in `folder` and gives `env` to every program.

    It runs the sanitised build, unless `tool` or the variable KSPEC names another.
    """

    def __init__(self, folder, env=None, tool=None):
        self.folder = Path(folder)
        self.env = dict(env or {})
        usual = ARM64 if IS_EMULATED else os.environ.get("KSPEC") or SANITISED
        self.tool = Path(tool or usual).resolve()
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        running = [process for process in self._processes if process.returncode is None]
        for process in running:
            process.kill()
        for process in self._processes:
            process.check_output()

    def __call__(self, *arguments, **options):
        """Runs `kspec ARGUMENTS` to its end. Options: expect, timeout, env, cwd, stdin."""
        return Program(self, (self.tool,)).run(*arguments, **options)

    def start(self, *arguments, **options):
        return Program(self, (self.tool,)).start(*arguments, **options)

    def spawn(self, command, env=None, cwd=None, stdin=b""):
        """Starts any command. In `env`, None removes a variable."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in ("PATH", "HOME", "TMPDIR") or name.endswith("SAN_OPTIONS")
        }
        defaults = {"UBSAN_OPTIONS": "print_stacktrace=1", **aws_guard.GUARD}
        merged = {**defaults, **inherited, **self.env, **(env or {})}
        variables = {name: str(value) for name, value in merged.items() if value is not None}
        aws_guard.check(variables)
        if IS_EMULATED and is_for_arm64(command[0]):
            command = [*EMULATOR, *command]
        self._processes.append(Process(command, self.folder, variables, cwd or self.folder, stdin))
        return self._processes[-1]

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def spec(self, content, name=None):
        """Writes YAML text or a dict. The stem, and so the default group, is unique."""
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        return self.write(f"{name or unique('spec')}.yaml", text)

    def jit(self, spec):
        return Program(self, (self.tool, "run", spec))

    def build(self, spec, *flags, **options):
        binary = self.folder / unique("sink")
        builder = (RELEASE, "build", "--arch", "arm64") if IS_EMULATED else (self.tool, "build")
        Program(self, builder).run(spec, "-o", binary, *flags, **options)
        return Program(self, (binary,))
