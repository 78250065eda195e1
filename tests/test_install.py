"""kspec as it is installed, away from its checkout, and the examples that deploy it."""

import json
import os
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
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run_tool([*MAKE, "dist", f"DIST_FOLDER={folder}"])
    return folder


@pytest.fixture(scope="module")
def package(dist):
    (path,) = dist.glob("kspec_*.deb")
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
    for path in tmp_path.glob("sinks/*.yaml"):
        if "apiVersion:" in path.read_text():
            path.unlink()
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


def published(dist, pattern):
    """The address and the sum of a file, as a job's variables hold them."""
    sums = dict(line.split()[::-1] for line in (dist / "SHA256SUMS").read_text().splitlines())
    assert {*sums, "SHA256SUMS"} == {path.name for path in dist.iterdir()}
    (path,) = dist.glob(pattern)
    return path.as_uri(), sums[path.name]


def test_githubs_job_installs_the_tarball(installed, dist):
    workflow = yaml.safe_load((EXAMPLES / "ci/github.yml").read_text())
    (step,) = (each for each in workflow["jobs"]["check"]["steps"] if "name" in each)
    address, digest = published(dist, "*.tar.gz")
    path = installed.folder / "path"
    env = {"RUNNER_TEMP": installed.folder, "GITHUB_PATH": path, "KSPEC_TARBALL": address}
    script = ["sh", "-ec", step["run"]]
    installed.spawn(script, env=env | {"KSPEC_SHA256": "0" * 64}).wait(expect=1)
    assert not path.exists()
    installed.spawn(script, env=env | {"KSPEC_SHA256": digest}).wait()

    with Kspec(installed.folder, tool=Path(path.read_text().strip(), "kspec")) as unpacked:
        assert "1 passed" in unpacked("test", "sinks", "--offline").stdout
        assert "orders" in unpacked.build("sinks/orders.yaml", "--offline").run("--help").stdout


@pytest.mark.parametrize("name", ["ci/gitlab.yml", "deploy/Dockerfile"])
def test_the_other_jobs_install_the_package(kspec, dist, name):
    """apt only says what it would do, so the machine stays as it is."""
    simulate = '[ "$*" != "install -y ./kspec.deb" ] || exec /usr/bin/apt-get --simulate "$@"'
    kspec.write("bin/apt-get", f"#!/bin/sh\n{simulate}\n").chmod(0o755)
    text = (EXAMPLES / name).read_text()
    lines = re.findall(r"^(?:    -|RUN) ((?:apt-get|curl|echo) .*)", text, re.MULTILINE)
    address, digest = published(dist, "*.deb")
    env = {"PATH": f"{kspec.folder}/bin:{os.environ['PATH']}", "KSPEC_DEB": address}
    script = ["sh", "-ec", "\n".join(f"({line}) || exit 1" for line in lines)]
    assert "Inst kspec " in kspec.spawn(script, env=env | {"KSPEC_SHA256": digest}).wait().stdout
    refused = kspec.spawn(script, env=env | {"KSPEC_SHA256": "0" * 64}).wait(expect=1)
    assert "Inst kspec " not in refused.stdout


def test_the_deployments_arguments_are_taken(installed):
    deployment = yaml.safe_load((EXAMPLES / "deploy/kubernetes.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    arguments = ["sinks/orders.yaml", "--input", "-", "--dry-run", *container["args"]]
    assert json.loads(installed("run", *arguments, stdin=ORDER).stderr.splitlines()[-1])
