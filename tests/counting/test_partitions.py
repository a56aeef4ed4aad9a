"""A table in parts gives what the naive miner does, however it is cut and however wrong its sample is."""

import contextlib
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionmine
from actionmine.counting import tables
from actionmine.flow import Engine
from actionmine.mining import levels
from actionmine.tables import folding
from tests import naive_miner
from tests.mining.test_against_naive import action_options, shares
from tests.mining.test_against_naive import tables as random_tables
from tests.synthetic_tables import CHANGE_FLAGS, as_frame, mine_in_shares, random_rows, write_csv

samples = st.sampled_from(["none", "few", "all", "wrong"])


@contextlib.contextmanager
def in_parts(part_rows, sample, may_gather=False):
    """Yields the names of the steps that run."""
    fold, start, run, ran = folding.FoldRows.map, tables.TableInParts.__init__, Engine.run, []

    def cut(self, records):
        return ((key, rows) for key, part in fold(self, records) for rows in part.iter_slices(part_rows))

    def mislead(self, *arguments):
        start(self, *arguments)
        if sample == "wrong":
            self._sample = replace(self._sample, classes=np.sort(self._sample.classes))

    def note(self, step, dataset):
        ran.append(step.name)
        return run(self, step, dataset)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "FITS_BYTES", 0)
        patch.setattr(tables, "MOST_GATHERED_BYTES", 2**30 * may_gather)
        patch.setattr(tables, "SAMPLE_ROWS", {"none": 0, "few": 5}.get(sample, sample_rows(sample)))
        patch.setattr(folding, "PART_CELLS", 1)
        patch.setattr(folding.FoldRows, "map", cut)
        patch.setattr(tables.TableInParts, "__init__", mislead)
        patch.setattr(Engine, "run", note)
        yield ran


def sample_rows(sample):
    return sample if isinstance(sample, int) else 10**6


def triples(rules):
    return sorted((r.decision["value"], sorted(r.terms.items()), (r.matches, r.hits)) for r in rules)


@settings(max_examples=60)
@given(random_tables(), st.integers(1, 3), shares, st.integers(1, 6), st.integers(3, 40), samples)
def test_lers_equals_the_naive_miner(rows, support, certainty, max_length, part_rows, sample):
    options = {"min_support": support, "certainty": certainty, "max_length": max_length}
    with in_parts(part_rows, sample) as ran:
        rules = actionmine.lers(as_frame(rows), decision="D", **options)
    assert "LERS" not in ran
    assert triples(rules) == sorted(
        (wanted, sorted(terms), counts)
        for wanted in naive_miner.values_of(rows, "D")
        for terms, counts in naive_miner.lers(rows, "ABCEF", wanted, support, certainty, max_length).items()
    )


@settings(max_examples=120)
@given(random_tables(), action_options(), st.sampled_from(["", "C", "AE"]), st.integers(3, 40), samples)
def test_action_rules_equal_the_naive_miner(rows, options, stable, part_rows, sample):
    flexible = [name for name in "ABCEF" if name not in stable]
    with in_parts(part_rows, sample):
        records = mine_in_shares(
            as_frame(rows), 3, stable=list(stable), flexible=flexible, paper=True, **options
        )
    expected = naive_miner.action_rules(rows, list(stable), flexible, source="d0", target="d1", **options)
    assert naive_miner.as_naive(records) == expected


@pytest.mark.parametrize("sample", ["none", "few", "wrong"])
@pytest.mark.parametrize("significance", ["off", 0.05])
def test_the_default_of_lers_is_the_same_in_parts(sample, significance):
    frame = as_frame(random_rows(3, 1500))
    expected = list(actionmine.lers(frame, decision="D", significance=significance))
    with in_parts(100, sample):
        assert list(actionmine.lers(frame, decision="D", significance=significance)) == expected != []


@pytest.mark.parametrize("algorithm", ["sargs", "arogs", "apriori"])
def test_held_out_rows_are_counted_in_parts_too(algorithm):
    frame = as_frame(random_rows(2, 900, signal=0.8))
    options = {"stable": "C", "algorithm": algorithm, "paper": True, "certainty": 0.6, "holdout": 0.4}
    expected = mine_in_shares(frame, 2, min_confidence=0, **options)
    with in_parts(50, "few"):
        assert mine_in_shares(frame, 2, min_confidence=0, **options) == expected != []


@pytest.mark.parametrize("options", [{}, {"certainty": Fraction(7, 10)}])
def test_a_fair_sample_takes_one_pass_and_none_a_pass_for_each_level(options):
    frame, passes = as_frame(random_rows(5, 40_000)), []
    for sample in (10_000, "none"):
        with in_parts(1000, sample) as ran:
            actionmine.lers(frame, decision="D", target="d1", min_support="0.5%", **options)
        passes.append(ran.count("count sets"))
    assert passes == [1, 4]


def test_too_many_candidates_bring_the_table_into_memory_or_are_refused(monkeypatch):
    frame = as_frame(random_rows(1, 300))
    expected = list(actionmine.lers(frame, decision="D", paper=True))
    monkeypatch.setattr(levels, "MOST_CANDIDATES", 100)
    with in_parts(50, "all", may_gather=True) as ran:
        assert list(actionmine.lers(frame, decision="D", paper=True)) == expected
    assert ran[-1] == "LERS"
    with in_parts(50, "all"), pytest.raises(actionmine.UserError, match=r"too many sets.*--min-support"):
        actionmine.lers(frame, decision="D", paper=True)


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_the_jobs_give_the_same_bytes_in_parts(run, tmp_path, monkeypatch, runner):
    rows = random_rows(4, 2000)
    files = [write_csv(tmp_path / f"{start}.csv", rows[start::5]) for start in range(5)]
    lines = [["lers", "--decision=D"], ["arogs", *CHANGE_FLAGS, "--stable=C", "--paper", "--certainty=0.7"]]
    expected = [run(*line, *files).out for line in lines]
    monkeypatch.setattr(tables, "FITS_BYTES", 0)
    monkeypatch.setattr(tables, "SAMPLE_ROWS", 50)
    monkeypatch.setattr(folding, "PART_CELLS", 1)
    assert all(expected)
    assert [run(*line, *files, f"--runner={runner}", "--num-cores=2").out for line in lines] == expected
