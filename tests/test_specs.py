"""Every pipeline in specs/ has a fresh lock, passes its own tests, and raises no warning."""

import pytest

from tests.support import specs


@pytest.mark.parametrize("name", specs.names())
def test_lock_is_fresh(name, kspec, registry, request):
    specs.register(registry, name)
    kspec("lock", specs.spec(name), *([] if request.config.getoption("--update") else ["--check"]))


@pytest.mark.parametrize("name", specs.names())
def test_own_tests_pass(name, kspec):
    process = kspec("test", "--offline", specs.spec(name))
    assert " ... ok" in process.stdout


def test_no_warnings(kspec):
    process = kspec("check", "--offline", "--deny-warnings", specs.SPECS)
    assert process.stdout.count(": ok") == len(specs.names())
