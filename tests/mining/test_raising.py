"""The default of `lers`."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import actionmine
from actionmine.mining import raising
from actionmine.mining.statistics import fisher_log_p
from tests import naive_miner
from tests.synthetic_tables import as_frame, random_rows


def naive_raising(rows, attributes, wanted, support, max_length, level):
    """By the rows that they match: the sets in which each term passes its test."""
    found = {}
    for terms, (matches, hits) in naive_miner.marked_sets(
        rows, attributes, wanted, support, 0, max_length
    ).items():
        others = [naive_miner.count(rows, terms - {term}, wanted) for term in terms]
        if any(hits * all_matches <= all_hits * matches for all_matches, all_hits in others):
            continue
        limit = level and level / (max_length * naive_miner.possible_rules(rows, attributes, [], len(terms)))
        tests = ((hits, matches, all_hits - hits, all_matches - matches) for all_matches, all_hits in others)
        if not level or all(naive_miner.fisher_p(*test) <= limit for test in tests):
            matched = tuple(all(row[name] == value for name, value in terms) for row in rows)
            found.setdefault(matched, []).append((len(terms), sorted(terms), hits, matches))
    return sorted(min(same)[1:] for same in found.values())


@settings(max_examples=40)
@given(
    st.integers(0, 10**6),
    st.integers(20, 300),
    st.integers(1, 9),
    st.integers(1, 4),
    st.sampled_from([None, Fraction(1), Fraction(1, 20)]),
)
def test_it_equals_the_naive_search(seed, count, support, max_length, level):
    rows = random_rows(seed, count, "ABCE", classes=2, values=2 + seed % 2, signal=0.9)
    options = {"min_support": support, "max_length": max_length, "significance": level or "off"}
    rules = actionmine.lers(as_frame(rows), decision="D", target="d1", **options)
    found = sorted((sorted(rule.terms.items()), rule.hits, rule.matches) for rule in rules)
    assert found == naive_raising(rows, "ABCE", "d1", support, max_length, level)


def test_no_p_is_as_low_as_the_shortcut_assumes():
    rng = np.random.default_rng(0)
    a, b, c, d = (10 ** rng.uniform(-0.3, rng.choice([1, 2, 4], 200_000), (4, 200_000))).astype(np.int64)
    evidence = raising._evidence(raising._Level(None, a, b, (a + c)[:, None], (b + d)[:, None]), 0)
    assert (fisher_log_p(a, a + b, c, c + d) > -2 * (np.maximum(evidence, 0) + 2)).all()


def planted(seed, rows, columns, values, chance):
    """`chance` gives each row's chance of `yes` from its codes. No `values` means one-hot cells."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(values, size=(columns, rows)) if values else (rng.random((columns, rows)) < 0.1) * 1
    classes = np.where(rng.random(rows) < chance(codes), "yes", "no")
    return pl.DataFrame({f"q{n}": column for n, column in enumerate(codes)} | {"y": classes})


def terms_of(rules):
    return [" ".join(f"{name}={value}" for name, value in rule.terms.items()) for rule in rules]


def test_shuffled_labels_give_nothing_in_nine_runs_of_ten():
    frame = as_frame(random_rows(0, 1000, "ABCEFGH"))
    assert len(actionmine.lers(frame, decision="D")) > 5
    runs = [
        actionmine.lers(frame.with_columns(frame["D"].shuffle(seed)), decision="D") for seed in range(100)
    ]
    assert sum(len(rules) > 0 for rules in runs) <= 10
    assert "beyond chance" in min(runs, key=len).summary[-1]


def test_keywords_picked_by_random_labels_give_nothing():
    rng, words = (
        random.Random(0),
        ["".join(letters) + "ix" for letters in combinations("bcdfghklmnprstvz", 3)],
    )
    frame = pl.DataFrame({"text": [" ".join(rng.sample(words, 6)) for _ in range(1500)]})
    options = {"text_column": "text", "label_column": "label", "flexible": "keyword", "keywords": 10}
    labelled = (frame.with_columns(label=pl.Series(rng.choices("ab", k=frame.height))) for _ in range(20))
    assert sum(len(actionmine.lers(each, **options)) > 0 for each in labelled) <= 2


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_set_comes_without_passengers(seed):
    frame = planted(seed, 20_000, 10, 3, lambda q: 0.2 + 0.4 * ((q[0] == 1) & (q[1] == 2)))
    assert sorted(terms_of(actionmine.lers(frame, decision="y", target="yes"))) == [
        "q0=1",
        "q0=1 q1=2",
        "q1=2",
    ]


def test_terms_that_work_only_together_are_found():
    frame = planted(2, 4000, 8, 2, lambda q: 0.3 + 0.3 * (q[0] ^ q[1] ^ q[2]))
    found = terms_of(actionmine.lers(frame, decision="y", target="yes"))
    assert sorted(found) == ["q0=0 q1=0 q2=1", "q0=0 q1=1 q2=0", "q0=1 q1=0 q2=0", "q0=1 q1=1 q2=1"]


@pytest.mark.parametrize(("low", "high"), [(0.0001, 0.0012), (0.9, 0.97)])
def test_no_threshold_on_the_share_hides_a_rise(low, high):
    frame = planted(0, 200_000, 3, 2, lambda q: np.where(q[0], high, low))
    assert terms_of(actionmine.lers(frame, decision="y", target="yes")) == ["q0=1"]


@pytest.mark.parametrize(
    ("rows", "columns", "values", "first"), [(2000, 45, 5, "q0=1 q1=1"), (5000, 300, 0, "q0=1 q1=0 q2=0")]
)
def test_wide_tables_work_by_default(rows, columns, values, first):
    wanted = [int(term[-1]) for term in first.split()]
    frame = planted(
        0, rows, columns, values, lambda q: 0.1 + 0.85 * (wanted == q[: len(wanted)].T).all(axis=1)
    )
    rules = actionmine.lers(frame, decision="y", target="yes")
    assert first in terms_of(rules)
    assert all(set(terms.split()) <= set(first.split()) for terms in terms_of(rules))
    assert ("most promising" in rules.summary[-1]) == (columns == 300)


def test_sets_with_the_same_rows_come_once():
    frame = planted(0, 3000, 3, 2, lambda q: 0.1 + 0.3 * q[0] + 0.3 * q[1])
    copies = frame.with_columns(a_copy=pl.col("q0"), another=pl.col("q1") + 5)
    rules, plain = (actionmine.lers(each, decision="y", target="yes") for each in (copies, frame))
    assert list(rules) == list(plain)
    assert rules.summary[-1] == "Left out 5 that match just the same rows as another."


def test_sets_come_by_the_hits_that_their_weakest_term_adds():
    rows = random_rows(0, 3000, signal=0.8)
    rules, added = actionmine.lers(as_frame(rows), decision="D", target="d1"), []
    for rule in rules:
        terms = set(rule.terms.items())
        others = [naive_miner.count(rows, terms - {term}, "d1") for term in terms]
        added.append(min(rule.hits - Fraction(rule.matches * hits, matches) for matches, hits in others))
    assert added == sorted(added, reverse=True)
    assert [rule.hits for rule in rules] != sorted((rule.hits for rule in rules), reverse=True)


def test_a_column_that_may_restate_the_decision_is_pointed_out():
    frame = planted(0, 500, 2, 4, lambda q: q[0] > 1)
    assert actionmine.lers(frame, decision="y").summary[-1].startswith("'q0' alone tells a class")


@pytest.mark.parametrize("options", [{}, {"paper": True}])
def test_to_takes_a_list_of_classes(options):
    frame = as_frame(random_rows(0, 600))
    for typed in ("d2, D0", ["d0", "d2"]):
        rules = actionmine.lers(frame, decision="D", target=typed, **options)
        assert {rule.decision["value"] for rule in rules} == {"d0", "d2"}
    with pytest.raises(actionmine.UserError, match=r"--to: .*'d9'"):
        actionmine.lers(frame, decision="D", target="d0,d9", **options)


def test_a_class_whose_name_holds_a_comma_is_one_class():
    frame = pl.DataFrame({"X": [f"x{n // 20}" for n in range(60)], "D": range(60)})
    for typed, count in [("(19, 39]", 1), ("(19, 39], highest", 2)]:
        assert len(actionmine.lers(frame, decision="D", target=typed, bins=3)) == count


def test_significance_also_filters_marked_sets_when_asked_for():
    frame = planted(0, 2000, 6, 4, lambda q: 0.3 + 0.6 * (q[0] == 1))
    options = {"decision": "y", "target": "yes", "certainty": 0.8}
    assert len(actionmine.lers(frame, **options)) > 10
    assert terms_of(actionmine.lers(frame, significance=0.05, **options)) == ["q0=1"]
