"""`make demo` is the first thing that a new user runs."""

import signal
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.process import ROOT


@pytest.fixture
def scratch():
    """A TMPDIR that PostgreSQL's own account can enter, which pytest's folders are not."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


def start_demo(kspec, scratch):
    command = [sys.executable, "-m", "tests.demo", 30_000]
    return kspec.spawn(command, cwd=ROOT, env={"TMPDIR": scratch})


def test_it_shows_rows_and_cleans_up(kspec, scratch):
    output = start_demo(kspec, scratch).wait().stdout
    assert "2020-03-27 23:53:37.91 |" in output
    assert "30,000 rows in" in output
    assert not list(scratch.iterdir())


def test_it_cleans_up_when_interrupted(kspec, scratch):
    demo = start_demo(kspec, scratch)
    demo.wait_until(lambda: "Producing" in demo.stdout, "the servers")
    demo.signal(signal.SIGTERM)
    assert "Traceback" not in demo.wait(128 + signal.SIGTERM).stderr
    assert not list(scratch.iterdir())
