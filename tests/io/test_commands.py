"""Messy input and users' mistakes, through the main job."""

import resource
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionmine
from actionmine.base.errors import UserError
from mr_jobs.arogs import MRActionRules

messy = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("messy.py"))))
ROWS = messy.make_rows()
FORMS = messy.FORMS | messy.DECIMAL_COMMAS


@pytest.fixture
def clean(save):
    return save(messy.as_csv(ROWS), "clean.csv")


@pytest.fixture
def rules(run, clean):
    done = run("arogs", clean, *messy.OPTIONS)
    changed = {change["attribute"] for rule in done.records for change in rule["changes"]}
    assert changed == {"plan", "fee", "kids"}
    return done.out


@pytest.mark.parametrize("form", FORMS)
def test_a_messy_file_gives_the_rules_of_the_clean_one(run, save, rules, form):
    assert run("arogs", save(FORMS[form](ROWS), "messy"), *messy.OPTIONS).out == rules


def test_no_header_and_standard_input(run, rules):
    headless = messy.as_csv(ROWS, None).encode()
    assert run("arogs", "--columns", ",".join(messy.NAMES), *messy.OPTIONS, stdin=headless).out == rules


@pytest.mark.parametrize("runner", [[], ["-r", "local"]], ids=["inline", "local"])
def test_every_form_at_once(run, save, runner):
    folder, clean = messy.every_form_at_once(save)
    expected = run("arogs", clean, *messy.OPTIONS)
    assert expected.records
    assert run("arogs", folder, *messy.OPTIONS, *runner).out == expected.out


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_a_frame_gives_the_rules_of_its_file(clean, library):
    options = {"decision": "churn", "source": "yes", "target": "no", "stable": ["city"], "paper": True}
    expected = actionmine.mine(clean, **options).to_pandas()
    assert len(expected)
    pd.testing.assert_frame_equal(actionmine.mine(library.read_csv(clean), **options).to_pandas(), expected)


@pytest.mark.parametrize("name", ["*", "count", "len", "key", "literal", "=a.b c"])
def test_a_column_may_have_any_name(run, save, rules, name):
    path = save(messy.as_csv(ROWS, [name if own == "fee" else own for own in messy.NAMES]))
    assert len(run("arogs", path, *messy.OPTIONS).records) == rules.count(b"\n")


@pytest.mark.parametrize(
    ("form", "bad", "reason"), [("pipes", "a|b\n", "ragged rows"), ("JSON lines", '\n{"ci', "broken lines")]
)
def test_a_bad_line_stops_the_job_or_is_in_its_summary(run, save, rules, form, bad, reason):
    text = FORMS[form](ROWS) + bad
    path, line = save(text, "bad"), len(text.splitlines())
    stopped = run("arogs", path, *messy.OPTIONS)
    assert (stopped.status, stopped.out) == (2, b"")
    assert f"{path}, line {line}: " in stopped.err
    skipping = run("arogs", path, *messy.OPTIONS, "--skip-bad")
    assert skipping.out == rules
    assert f"Skipped {reason}: 1." in skipping.err


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("--flexible City,plan", ["city", "stable", "flexible"]),
        ("--to YES", ["--from", "--to"]),
        ("--to maybe", ["--to", "'maybe'"]),
        ("--decision chrun", ["--decision", "Did you mean 'churn'"]),
    ],
)
def test_each_mistake_has_its_own_message(run, clean, mistake, words):
    done = run("arogs", clean, *messy.OPTIONS, *mistake.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, b"", 1)
    assert [word for word in words if word not in done.err] == []


def test_too_many_rules_are_refused_within_two_gigabytes(save):
    names = [f"c{place}" for place in range(30)]
    path = save(messy.as_csv([["a"] * 30 + ["yes"], ["b"] * 30 + ["no"]], [*names, "churn"]))
    options = "--decision churn --from yes --to no --flexible all --paper --algorithm apriori --min-support 1"
    done = subprocess.run(
        [sys.executable, "-m", "mr_jobs.arogs", path, *options.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30)),
        capture_output=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"--max-length" in done.stderr


TYPED = st.lists(st.sampled_from([*"019.,=%-e a\t\0١²", "none", "inf", "nan", "9" * 400]), max_size=6)


@settings(max_examples=25)
@given(TYPED.map("".join))
def test_any_typed_option_gives_a_value_or_our_message(typed):
    for options, field in MRActionRules.OPTIONS.all_fields():
        try:
            options(**{field.name: typed})
        except UserError as error:
            assert "--" in str(error)
