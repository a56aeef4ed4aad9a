import dataclasses
import json
import resource
import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionmine
from actionmine.mining import lers, steps
from actionmine.mining.options import RuleOptions, SearchOptions
from actionmine.pipelines.questions import ActionOptions
from tests.synthetic_tables import CHANGE_FLAGS, WANTED_CHANGE, as_frame, random_rows, write_csv

PAPER = ["inputs/paper.csv", "--decision", "D"]
CHANGE = [*PAPER, "--from", "d1", "--to", "d2"]
FILES_READ_AT_ONCE = ("attributes", "parameters")


@pytest.mark.parametrize(
    ("typed", "rows"), [("20", 20), ("0.5%", 6), ("0.005", 6), (1, 1), ("100%", 1001), (0.07, 71)]
)
def test_forms_of_support(typed, rows):
    assert SearchOptions(min_support=typed).min_rows(1001) == rows


@pytest.mark.parametrize("typed", ["0.8", "80%", "80", 0.8, 80, "0,8", " 80 % "])
def test_forms_of_a_share(typed):
    assert SearchOptions(certainty=typed).certainty == Fraction(4, 5)


def test_paper_only_changes_defaults():
    ours, paper = SearchOptions(), SearchOptions(paper=True)
    assert (ours.min_rows(100), ours.min_rows(7043), paper.min_rows(7043)) == (2, 8, 2)
    assert (ours.least_certainty, paper.least_certainty) == (0, 1)
    assert (ours.longest(9), paper.longest(9), SearchOptions(paper=True, max_length=2).longest(9)) == (
        4,
        9,
        2,
    )
    assert (RuleOptions().significance_level, RuleOptions(search=paper).significance_level) == (
        Fraction(1, 20),
        None,
    )
    assert RuleOptions(search=paper, min_confidence=0).least_confidence == 0


@settings(max_examples=1500)
@given(
    st.sampled_from(
        [field.name for _, field in ActionOptions.all_fields() if field.name not in FILES_READ_AT_ONCE]
    ),
    st.text("0159.,%e-= anofi/²\n", max_size=8)
    | st.floats()
    | st.integers()
    | st.lists(st.integers(), max_size=2),
)
def test_any_value_gives_options_or_our_message(name, value):
    try:
        options = ActionOptions.from_keywords({name: value})
    except actionmine.UserError as error:
        assert "--" in str(error)
    else:
        assert dataclasses.replace(options) == options


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*CHANGE, "--stable", "CC"], "--stable: there is no column 'CC'. Did you mean 'C'?"),
        ([*PAPER, "--from", "d1", "--to", "d22", "--stable", "C"], "class 'd22'. Did you mean 'd2'?"),
        ([*PAPER, "--from", "d1", "--to", "D1", "--stable", "C"], "--from and --to are the same class"),
        ([*CHANGE, "--stable", "C", "--flexible", "c,A"], "'C' is in both --stable and --flexible"),
        ([*CHANGE, "--stable", "D"], "'D' is in both --decision and --stable"),
        ([*CHANGE, "--stable", "A,B,C"], "No flexible column"),
        (CHANGE, "--flexible all"),
        ([*PAPER, "--stable", "C"], "--from CLASS --to CLASS"),
        (["inputs/paper.csv"], "The columns are: A, B, C, D."),
        ([*CHANGE, "--min-support", "0"], "--min-support: expected a number of rows"),
        ([*CHANGE, "--min-support", "1,000"], "without a comma"),
        ([*CHANGE, "--certainty", "101"], "--certainty: expected a share"),
        ([*CHANGE, "--stable", "C", "--cuts", "A=1,2"], "'A' holds 'a1', which is no number"),
        ([*CHANGE, "--stabel", "C"], "Did you mean '--stable'"),
        ([*CHANGE, "--label", "y"], "--label-column"),
    ],
)
def test_a_mistake_exits_2_with_one_message(run, arguments, message):
    done = run("arogs", *arguments)
    assert (done.status, done.out, done.err.count("\n")) == (2, b"", 1)
    assert message in done.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "no change has an effect beyond chance (--significance)"),
        (["--paper", "--min-support", 1, "--significance", 0.05], "--significance removed the most"),
        ([], "try --paper"),
        (["--paper", "--min-support", 5], "--min-support (5 rows) removed the most"),
        (["--paper", "--max-length", 1, "--min-support", 1], "--certainty (100%) removed the most"),
        (["--paper", "--certainty", 0.5, "--min-confidence", 0.9], "--min-confidence removed the most"),
    ],
)
def test_an_empty_result_says_why(run, flags, message):
    done = run("arogs", *CHANGE, "--stable", "C", *flags)
    assert done.records == []
    assert message in done.err


@pytest.mark.parametrize(
    ("module", "limit", "message"), [(lers, "MOST_SETS", "marked sets"), (steps, "MOST_RULES", "rules")]
)
def test_limits_refuse(monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(actionmine.UserError, match=f"10 {message}"):
        actionmine.mine(as_frame(random_rows(0, 200)), stable="C", paper=True, **WANTED_CHANGE)


def run_capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    line = [sys.executable, "-m", "mr_jobs.arogs", *map(str, arguments), *CHANGE_FLAGS, "--flexible", "all"]
    return subprocess.run(line, capture_output=True, text=True, preexec_fn=cap, check=False)


def test_an_exploding_search_is_refused_within_two_gigabytes(tmp_path):
    rows = [{f"c{column}": f"v{row}" for column in range(30)} | {"D": f"d{row}"} for row in range(2)]
    done = run_capped(
        write_csv(tmp_path / "t.csv", rows), "--paper", "--algorithm", "apriori", "--min-support", 1
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "--max-length" in done.stderr


def test_top_keeps_no_more_than_it_needs(tmp_path):
    # Each of 2,500 values can change into each of 2,500 others: more rules than may be kept.
    rows = [{"A": f"v{number:04}", "D": f"d{number % 2}"} for number in range(5000)]
    rows += [{"A": "v0000", "D": "d0"}]
    done = run_capped(write_csv(tmp_path / "t.csv", rows * 2), "--paper", "--top", 10)
    changes = [json.loads(line)["changes"][0] for line in done.stdout.splitlines()]
    assert changes == [
        {"attribute": "A", "from": "v0000", "to": f"v{number:04}"} for number in range(1, 20, 2)
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdout": 1e-6}, "--holdout: no row"),
        ({"holdout": 0.999999}, "--holdout"),
        ({"decision": "N", "cuts": "N=5,100", "source": "lowest", "target": "highest"}, "--to: no row"),
        ({"merge": "sum"}, "need --forest"),
        ({"fdr": 0.1}, "needs --holdout"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    frame = as_frame([row | {"N": str(number)} for number, row in enumerate(random_rows(0, 30))])
    with pytest.raises(actionmine.UserError, match=message):
        actionmine.mine(frame, stable="C", **WANTED_CHANGE | options)


@pytest.mark.parametrize(("name", "meant"), [("to", "target"), ("from_", "source"), ("stabel", "stable")])
def test_a_wrong_keyword_names_the_right_one(name, meant):
    with pytest.raises(actionmine.UserError, match=repr(meant)):
        actionmine.mine("inputs/paper.csv", **{name: "d1"})
