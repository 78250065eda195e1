"""tools/check-layout, on small trees that each break one of its rules."""

import subprocess

import pytest

from tests.support.process import ROOT

SOUND = {
    "compiler/targets/targets.def": "TARGET(acme)\n",
    "compiler/targets/acme/acme.c": 'const struct target acme_target = {\n    .name = "ac",\n};',
    "runtime/targets/acme/sink.c": '#include "runtime/sink/sink.h"\nint ks_acme_sink;',
    "runtime/sink/sink.h": '/* Acme has no tables. */ char help[] = "as acme does";',
    "runtime/worker/worker.c": '#include "runtime/run/run.h"',
    "runtime/run/run.h": '#include "runtime/sink/sink.h"',
    "compiler/connect/acme.c": 'char dialect[] = "ac";',
}


def check(root, files):
    for name, text in (SOUND | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run([ROOT / "tools/check-layout", root], capture_output=True, text=True)
    return done.returncode, done.stderr


def test_comments_sentences_and_the_importer_may_name_a_target(tmp_path):
    assert check(tmp_path, {}) == (0, "")


@pytest.mark.parametrize(
    ("code", "breach"),
    [
        ('#include "runtime/run/run.h"', "in a circle of 2 folders"),
        ('#include "runtime/worker/worker.h"', "in a circle of 3 folders"),
        ('#include "compiler/targets/acme/acme.h"', "names the target acme"),
        ('int is_it = strcmp(name, "ac");', "names the target acme"),
        ("void *sink = &ks_acme_sink;", "names the target acme"),
    ],
)
def test_breach_fails_and_names_its_file(tmp_path, code, breach):
    status, printed = check(tmp_path, {"runtime/sink/bad.c": code})
    assert status == 1
    assert "runtime/sink/bad.c" in printed
    assert breach in printed
