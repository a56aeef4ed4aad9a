import math
import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionmine
from actionmine.mining import grabbing, lers
from actionmine.mining.statistics import false_discovery_limit, fewest_from_rows, fisher_log_p, gain_interval
from tests import naive_miner
from tests.synthetic_tables import CHANGE_FLAGS, as_frame, mine_in_shares, random_rows, write_csv

# Small fractions, so that measures often fall exactly on them.
shares = st.sampled_from(
    [Fraction(0), Fraction(1, 3), Fraction(1, 2), Fraction(3, 5), Fraction(2, 3), Fraction(1)]
)


@st.composite
def tables(draw):
    rows = random_rows(
        draw(st.integers(0, 10**6)),
        draw(st.integers(4, 90)),
        classes=draw(st.integers(2, 4)),
        values=draw(st.integers(2, 4)),
        gaps=draw(st.sampled_from([0, 0.15])),
    )
    return rows + rows[: draw(st.integers(0, 3))] * draw(st.integers(1, 9))


@st.composite
def action_options(draw):
    options = {
        "algorithm": draw(st.sampled_from(["sargs", "arogs", "apriori"])),
        "measure": draw(st.sampled_from(["two-sided", "one-sided"])),
        "min_support": draw(st.integers(1, 3)),
        "certainty": draw(shares),
        "min_confidence": draw(shares) / 2,
        "max_length": draw(st.integers(1, 6)),
        "significance": draw(st.sampled_from(["off", "off", "off", Fraction(1)])),
    }
    if options["algorithm"] == "apriori":
        options |= {"min_stable": draw(st.integers(0, 1)), "min_flexible": draw(st.integers(1, 2))}
        options["from_certainty"] = draw(shares)
    return options


@settings(max_examples=100)
@given(tables(), st.integers(1, 3), shares, st.integers(1, 6))
def test_lers_equals_the_naive_miner(rows, support, certainty, max_length):
    rules = actionmine.lers(
        as_frame(rows), decision="D", min_support=support, certainty=certainty, max_length=max_length
    )
    found = [
        (rule.decision["value"], sorted(rule.terms.items()), (rule.matches, rule.hits)) for rule in rules
    ]
    expected = [
        (wanted, sorted(terms), counts)
        for wanted in naive_miner.values_of(rows, "D")
        for terms, counts in naive_miner.lers(rows, "ABCEF", wanted, support, certainty, max_length).items()
    ]
    assert sorted(found) == sorted(expected)


@settings(max_examples=200)
@given(tables(), action_options(), st.sampled_from(["", "C", "AE"]), st.integers(1, 5))
def test_action_rules_equal_the_naive_miner_in_any_number_of_shares(rows, options, stable, share_count):
    flexible = [name for name in "ABCEF" if name not in stable]
    records = mine_in_shares(
        as_frame(rows), share_count, stable=list(stable), flexible=flexible, paper=True, **options
    )
    expected = naive_miner.action_rules(rows, list(stable), flexible, source="d0", target="d1", **options)
    assert naive_miner.as_naive(records) == expected


@pytest.mark.parametrize("algorithm", ["sargs", "arogs", "apriori"])
@pytest.mark.parametrize("measure", ["two-sided", "one-sided"])
def test_the_job_equals_the_naive_miner(run, tmp_path, algorithm, measure):
    rows = random_rows(len(algorithm + measure), 400, signal=0.8)
    options = {"algorithm": algorithm, "measure": measure, "min_support": 3, "max_length": 3}
    flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), value)]
    flags += ["--certainty", "60", "--min-confidence", "0.25", "--stable", "C", "--num-cores", "3"]
    flags += ["--paper", "--significance", "0.05"]
    records = run("arogs", write_csv(tmp_path / "t.csv", rows), *CHANGE_FLAGS, *flags).records
    options |= {
        "certainty": Fraction(3, 5),
        "min_confidence": Fraction(1, 4),
        "significance": Fraction(1, 20),
    }
    expected = naive_miner.action_rules(rows, ["C"], list("ABEF"), source="d0", target="d1", **options)
    assert expected
    assert naive_miner.as_naive(records) == expected


@pytest.mark.parametrize("seed", range(3))
def test_long_rules_and_many_valued_columns(seed):
    rng = random.Random(seed)
    rows = random_rows(seed, 120, attributes="ABCEFGHI", classes=2, values=2, gaps=0.03, signal=0.2)
    rows = [row | {"I": f"u{rng.randrange(40)}"} for row in rows]
    options = {"algorithm": "sargs", "measure": "two-sided", "min_support": 1, "max_length": 8}
    options |= {"certainty": Fraction(1) - Fraction(seed, 10), "min_confidence": 0, "significance": "off"}
    records = mine_in_shares(as_frame(rows), 2, stable="I,H", paper=True, **options)
    expected = naive_miner.action_rules(rows, ["H", "I"], list("ABCEFG"), source="d0", target="d1", **options)
    assert max(len(rule[0]) + len(rule[1]) for rule in expected) >= 5
    assert naive_miner.as_naive(records) == expected


def test_full_buffers_lose_nothing(monkeypatch):
    frame = as_frame(random_rows(1, 300))
    options = {"stable": "C", "algorithm": "apriori", "paper": True, "certainty": 0.4, "min_confidence": 0}
    expected = mine_in_shares(frame, 1, **options)
    monkeypatch.setattr(lers, "_BATCH", 1)
    monkeypatch.setattr(grabbing, "_BATCH", 1)
    assert len(expected) > 500
    assert mine_in_shares(frame, 1, **options) == expected
    assert mine_in_shares(frame, 3, top=7, **options) == expected[:7]


@given(st.lists(st.integers(0, 300), min_size=4, max_size=4))
def test_fisher_equals_the_exact_sum(cells):
    sides = (cells[0], cells[0] + cells[1], cells[2], cells[2] + cells[3])
    [log_p] = fisher_log_p(*(np.array([side]) for side in sides))
    assert math.exp(log_p) == pytest.approx(float(naive_miner.fisher_p(*sides)), rel=1e-10)


@given(st.integers(1, 60), st.integers(0, 9), st.floats(-40, -0.1))
def test_the_fewest_from_rows_are_just_enough(hits, misses, log_limit):
    [rows] = fewest_from_rows(
        np.array([hits]), np.array([hits + misses]), np.array([log_limit]), 500, tiny=True
    )

    def log_p(from_rows):
        return math.log(naive_miner.fisher_p(hits, hits + misses, 0, int(from_rows)))

    assert log_p(rows - 1) > log_limit
    assert rows == 501 or log_p(rows) <= log_limit + 0.002


def test_gain_interval_is_newcombes():
    # His worked examples: 56/70 - 48/80 and 10/10 - 0/20.
    low, high = gain_interval(np.array([56, 10]), np.array([70, 10]), np.array([48, 0]), np.array([80, 20]))
    assert (low.round(4).tolist(), high.round(4).tolist()) == ([0.0524, 0.6791], [0.3339, 1.0])


def test_false_discovery_limit_steps_up():
    assert false_discovery_limit(np.array([0.029, 0.011, 0.025, 0.045]), 5, 0.05) == 0.029
    assert false_discovery_limit(np.array([0.02]), 5, 0.05) < 0


def test_the_from_side_may_have_its_own_support():
    frame = as_frame(random_rows(1, 300))
    options = {"stable": "C", "algorithm": "apriori", "paper": True, "certainty": 0.4, "min_confidence": 0}
    every = mine_in_shares(frame, 1, min_support=1, **options)
    expected = [rule for rule in every if rule["counts"]["to_hits"] >= 6 and rule["counts"]["from_hits"] >= 3]
    assert mine_in_shares(frame, 1, min_support=6, from_support=3, **options) == expected != []
