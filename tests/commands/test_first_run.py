"""Compiling the kernels."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import actionmine
from mr_jobs.progress import COMPILING
from tests.synthetic_tables import CHANGE_FLAGS, random_rows, write_csv

# Numba's own places, as in a read-only container. Permissions would not stop a test that runs as root.
READ_ONLY = """
import os, pathlib, sys
make_folders = os.makedirs
def refuse(path, *arguments, **options):
    if "__pycache__" in str(path) or "/.cache/" in str(path):
        raise PermissionError(path)
    make_folders(path, *arguments, **options)
os.makedirs = refuse
from mr_jobs.lers import MRClassificationRules
MRClassificationRules.run()"""


def python(*arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    line, added = [sys.executable, *map(str, arguments)], {k: str(v) for k, v in environment.items()}
    return subprocess.run(line, env=inherited | added, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_the_first_run_says_that_it_compiles_and_no_later_table_compiles_again(tmp_path, runner):
    def told(values):
        rows = [row | {"E": f"e{number % values}"} for number, row in enumerate(random_rows(0, 200 + values))]
        table = write_csv(tmp_path / "t.csv", rows)
        line = ["-m", "mr_jobs.arogs", table, *CHANGE_FLAGS, "--stable=E", "--paper", "-r", runner]
        return python(*line, "--max-length=3", NUMBA_CACHE_DIR=tmp_path / "cache").stderr.count(COMPILING)

    assert [told(values) for values in (3, 300, 70_000)] == [1, 0, 0]


@pytest.mark.parametrize("others_may_write", [False, True])
def test_it_runs_where_numba_has_no_writable_cache(run, tmp_path, others_may_write):
    line = ["inputs/customers.csv", "--decision=churn"]
    private = tmp_path / f"actionmine-kernels-{os.getuid()}"
    if others_may_write:
        private.mkdir()
        private.chmod(0o777)
    done = python("-c", READ_ONLY, *line, TMPDIR=tmp_path, XDG_CACHE_HOME=tmp_path / ".cache")
    assert done.stdout.encode() == run("lers", *line).out != b""
    assert any(private.rglob("*.nbi")) != others_may_write


def test_a_changed_helper_in_another_file_is_compiled_anew(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from actionmine.base.compiled import Kernel\nfrom inner import answer\n"
        "@Kernel\ndef ask():\n    return answer()\n"
    )
    for number in ("1", "22"):
        (tmp_path / "inner.py").write_text(
            f"from actionmine.base.compiled import helper\n@helper\ndef answer():\n    return {number}\n"
        )
        assert python("-c", "import outer; print(outer.ask())", PYTHONPATH=tmp_path).stdout.strip() == number


def test_every_kernel_goes_through_the_one_way_to_numba():
    files = Path(actionmine.__path__[0]).rglob("*.py")
    users = [
        path.name for path in files if any(w in path.read_text() for w in ("import numba", "from numba"))
    ]
    assert users == ["compiled.py"]
