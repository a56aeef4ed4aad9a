"""Runs the commands and the Python that the manual shows, page by page, in a copy of `inputs/`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import actionmine

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
OURS = re.compile(r"actionmine |python -m mr_jobs")
# The cluster tests run the first kind. The second needs public data, whose names are in capitals.
NOT_HERE = re.compile(r"-r (hadoop|spark)|actionmine pack|\b[A-Z]+\.csv")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if OURS.match(line) and not NOT_HERE.search(line)]


def run_in(folder, *line):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(line, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, f"{line[-1]}\n{done.stderr}"
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) or blocks(page, "python")], ids=str
)
def test_a_pages_examples_run(page, tmp_path):
    shutil.copytree("inputs", tmp_path / "inputs")
    for command in commands(page):
        assert run_in(tmp_path, "sh", "-c", command) or re.search(">|train", command), command
    if code := blocks(page, "python"):
        run_in(tmp_path, sys.executable, "-c", "\n".join(["import actionmine", *code]))


def test_the_readme_shows_the_papers_rows_and_what_they_give():
    readme = PAGES[0]
    [command] = [line for line in commands(readme) if "paper.csv" in line]
    assert run_in(".", "sh", "-c", f"{command} --format text") in readme.read_text()
    for row in Path("inputs/paper.csv").read_text().splitlines():
        assert " ".join(row.split(",")) in " ".join(readme.read_text().split())


@pytest.mark.parametrize("page", [Path("README.md"), Path("docs/mining-rules.md")], ids=str)
def test_a_pages_first_command_prints_what_the_page_shows(page):
    assert run_in(".", "sh", "-c", f"{commands(page)[0]} --format text") in page.read_text()


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_every_public_name_exists():
    assert all(getattr(actionmine, name) for name in actionmine.__all__)
