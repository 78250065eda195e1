"""kspec as it is installed, away from its checkout, and the examples that deploy it."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.kspec import Kspec, Program
from tests.support.process import ROOT, run_tool

MAKE = ["make", "-C", ROOT, "--old-file=build/kspec"]
EXAMPLES = ROOT / "examples"
ORDER = '{"value": {"id": 7, "total": 1.50}}\n'


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run_tool([*MAKE, "deb", f"DEB_FOLDER={folder}"])
    (path,) = folder.glob("kspec_*.deb")
    return path


@pytest.fixture(scope="module")
def prefix(package, tmp_path_factory):
    root = tmp_path_factory.mktemp("unpacked")
    run_tool(["dpkg-deb", "--extract", package, root])
    return root / "usr"


@pytest.fixture
def installed(prefix, tmp_path):
    """The package's kspec, in a folder that has the package's example in sinks/."""
    shutil.copytree(prefix / "share/doc/kspec/examples/deploy", tmp_path / "sinks")
    (tmp_path / "sinks/kubernetes.yaml").unlink()
    with Kspec(tmp_path, tool=prefix / "bin/kspec") as kspec:
        yield kspec


def test_package_builds_with_nothing_but_its_depends(installed, package, prefix):
    trace = installed.folder / "linked"
    compiler = installed.write("cc", f'#!/bin/sh\nexec cc -Wl,--trace "$@" >{trace}\n')
    compiler.chmod(0o755)
    program = installed.build("sinks/orders.yaml", "--offline", env={"CC": compiler})
    assert "orders" in program.run("--help").stdout

    archives = {Path(name).resolve() for name in re.findall(r"/\S+\.a\b", trace.read_text())}
    others = [path for path in archives if not path.is_relative_to(prefix)]
    owners = {line.split(":")[0] for line in run_tool(["dpkg-query", "-S", *others]).splitlines()}
    depends = run_tool(["dpkg-deb", "--field", package, "Depends"])
    declared = {entry.split()[0] for entry in depends.split(",")}
    assert len(others) < len(archives)
    assert {name for name in owners - declared if not name.startswith("libgcc-")} == set()


def test_without_a_c_compiler_only_build_fails(installed):
    bare = ["env", "PATH=/nowhere", installed.tool]
    tool = Program(installed, tuple(bare))
    assert "cannot run the C compiler" in tool.run("build", "sinks/orders.yaml", expect=1).stderr
    row = tool.run("run", "sinks/orders.yaml", "--input", "-", "--dry-run", stdin=ORDER).stdout
    assert json.loads(row)["row"] == {"id": 7, "total": 1.5}
    tool.run("test", "sinks", "--offline")


def test_install_and_uninstall(tmp_path):
    where = [f"DESTDIR={tmp_path}", "PREFIX=/opt/k spec"]
    run_tool([*MAKE, "install", *where])
    share = tmp_path / "opt/k spec/share"
    for name in ("man/man1/kspec.1", "bash-completion/completions/kspec", "kspec/spec.schema.json"):
        assert "kspec" in (share / name).read_text()
    run_tool([*MAKE, "uninstall", *where])
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


@pytest.mark.parametrize("name", ["ci/github.yml", "ci/gitlab.yml", "deploy/Dockerfile"])
def test_the_examples_offline_commands_run(installed, name):
    text = (EXAMPLES / name).read_text().replace("/sink/", "sinks/").replace("-o /", "-o ")
    commands = re.findall(r"\bkspec ((?:check|test|build) [^&\n]*--offline[^&\n]*)", text)
    assert len(commands) >= 2
    for command in commands:
        installed(*shlex.split(command))


def test_the_deployments_arguments_are_taken(installed):
    deployment = yaml.safe_load((EXAMPLES / "deploy/kubernetes.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    arguments = ["sinks/orders.yaml", "--input", "-", "--dry-run", *container["args"]]
    assert json.loads(installed("run", *arguments, stdin=ORDER).stderr.splitlines()[-1])
