import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import actionmine
from actionmine.tables.binning import equal_frequency_cuts


def value_counts(cells, **options):
    """Each value of a column as it prints, with its rows."""
    data = pl.DataFrame({"X": cells, "D": "d"}) if isinstance(cells, list) else cells
    rules = actionmine.lers(data, decision="D", flexible="X", min_support=1, paper=True, **options)
    return {rule.terms["X"]: rule.matches for rule in rules}


def cuts_of(numbers, bins):
    return equal_frequency_cuts(*np.unique(numbers, return_counts=True), bins)


@given(st.lists(st.integers(0, 60), min_size=11, max_size=200), st.integers(2, 7))
def test_cuts_are_order_statistics_and_heavy_values_stand_alone(numbers, bins):
    cuts, rising = cuts_of(numbers, bins), sorted(numbers)
    heavy = [value for value, count in Counter(numbers).items() if count * bins > len(numbers)]
    if not heavy:
        statistics = {rising[math.ceil(len(numbers) * step / bins) - 1] for step in range(1, bins)}
        assert cuts == tuple(sorted(statistics - {rising[-1]}))
    for value in heavy:
        assert {n for n in numbers if np.searchsorted(cuts, n) == np.searchsorted(cuts, value)} == {value}


def test_the_rest_share_the_other_bins():
    assert cuts_of([0] * 900 + list(range(1, 101)), 5) == (0, 25, 50, 75)
    assert cuts_of(list(range(1, 31)) + [40] * 100 + list(range(51, 61)), 5) == (10, 20, 30, 40)


def test_binning_and_its_options():
    cells = [str(number) for number in range(1, 13)]
    assert value_counts(cells, bins=3) == {"(-inf, 4]": 4, "(4, 8]": 4, "(8, inf]": 4}
    assert value_counts(cells, cuts="x=2.5,10") == {"(-inf, 2.5]": 2, "(2.5, 10]": 8, "(10, inf]": 2}
    assert value_counts(cells, cuts={"X": [6]}) == {"(-inf, 6]": 6, "(6, inf]": 6}
    assert value_counts(cells, categorical="X") == dict.fromkeys(cells, 1)
    assert value_counts(cells[:10]) == dict.fromkeys(cells[:10], 1)
    assert len(value_counts([f"0{number}" for number in range(1000, 1012)])) == 12


def test_ids_are_never_binned_and_distinct_text_is_left_out():
    frame = pl.DataFrame(
        {"shop_id": [n // 2 for n in range(40)], "name": [f"n{n}" for n in range(40)], "D": "d"}
    )
    rules = actionmine.lers(frame, decision="D", min_support=1, paper=True)
    assert sorted(int(rule.terms["shop_id"]) for rule in rules) == list(range(20))
    assert "Left out 'name'" in rules.summary[1]


@pytest.mark.parametrize("name", ["lowest", "(-inf, 2]", "(-inf,2]"])
def test_a_binned_decision_is_named_by_its_interval_or_end(name):
    frame = pl.DataFrame({"X": list("aabbbbbbbbbb"), "D": range(1, 13)})
    [rule] = actionmine.lers(frame, decision="D", target=name, bins=6, paper=True)
    assert (rule.terms, rule.decision["value"]) == ({"X": "a"}, "(-inf, 2]")


def test_spellings_merge_and_print_as_the_commonest():
    cells = ["Yes", " yes ", "YES", "Yes", "caf\u00e9", "cafe\u0301", "2", "2.0", "2", "no", "No"]
    assert value_counts(cells) == {"Yes": 4, "café": 2, "2": 3, "No": 2}
    assert value_counts(["a", "A", "a"], case_sensitive=True) == {"a": 2, "A": 1}
    assert value_counts(["1", "1.0", "1", "2.50", "2.50"]) == {"1": 3, "2.5": 2}
    assert value_counts(["$2.50", "2.5", "$2.5"]) == {"2.5": 3}


def test_missing_cells_match_nothing_and_their_rows_stay():
    assert value_counts(["a", "", "?", " NA", "n/a", "NaN", "NULL", None, "None"]) == {"a": 1, "None": 1}
    assert value_counts(["NA", "-", ""], missing="-") == {"NA": 1}
    frame = pl.DataFrame({"X": ["a", "a", "a"], "Y": [None, "b", "b"], "D": ["d", "?", "d"]})
    rules = actionmine.lers(frame, decision="D", paper=True)
    assert [(rule.terms, rule.matches) for rule in rules] == [({"X": "a"}, 2)]
    assert "no decision value: 1" in rules.summary[1]


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234.5", "7"],
        ["1.234,5", "7"],
        ["1234,5", "7"],
        ["1\u00a0234,5", "7"],
        ["$1,234.5", "$7"],
        ["1234,5 €", "7 €"],
    ],
)
def test_numbers_as_people_write_them(cells):
    assert value_counts(cells) == {"1234.5": 1, "7": 1}


def test_an_ambiguous_number_is_settled_by_other_columns_or_refused(tmp_path):
    path = tmp_path / "t.csv"
    for cell in ("1,234", "1.234"):
        path.write_text(f"X;D\n{cell};d\n7;d\n")
        with pytest.raises(actionmine.UserError, match="--decimal"):
            value_counts(path)
    assert value_counts(path, decimal=",") == {"1234": 1, "7": 1}
    path.write_text("X;Y;D\n1.234;0,5;d\n7;1;d\n")
    rules = actionmine.lers(path, decision="D", min_support=1, paper=True)
    assert {rule.terms.get("X") for rule in rules} == {"1234", "7", None}
    path.write_text("X,D\n1.234,d\n7,d\n")
    assert value_counts(path) == {"1.234": 1, "7": 1}


def test_a_stray_word_among_numbers_is_refused():
    cells = [*map(str, range(15)), "#DIV/0!"]
    with pytest.raises(actionmine.UserError, match="'X' holds '#DIV/0!', which is no number"):
        value_counts(cells)
    assert len(value_counts(cells, missing="#div/0!")) == 5
    assert len(value_counts(cells, categorical="X")) == 16
    assert len(value_counts(["2", "3", "4"] * 9 + ["5more"])) == 4


def test_accounting_negatives():
    assert value_counts(["(7.5)", "7.5-", "-$7.50", "−7.5", "1.0"]) == {"-7.5": 4, "1": 1}


def test_typed_columns_of_a_frame():
    assert value_counts(pd.DataFrame({"X": [1, 1, None, 2], "D": "d"})) == {"1": 2, "2": 1}
    assert value_counts(pd.DataFrame({"X": pd.cut([1, 2, 7], [0, 5, 9]), "D": "d"})) == {
        "(0, 5]": 2,
        "(5, 9]": 1,
    }


@pytest.mark.parametrize(
    ("others", "message"),
    [(["-", "unknown"] * 20, "holds '-'"), ([f"{n},5" for n in range(20)], "both decimal marks")],
)
def test_a_column_is_never_left_unbinned_in_silence(others, message):
    with pytest.raises(actionmine.UserError, match=message):
        value_counts([f"{n}.5" for n in range(20)] + others)


def test_padded_numbers_and_numeric_markers():
    assert len(value_counts([f"{hour:02}" for hour in range(24)])) == 5
    assert value_counts(["-999", "-999.0", "-999.00", "1.5"], missing="-999") == {"1.5": 1}


@pytest.mark.parametrize("name", ["id", "customerid", "CUSTOMERID", "Shop ID", "Unnamed: 0", "paid"])
def test_which_names_are_ids(name):
    rules = actionmine.lers(pl.DataFrame({name: range(40), "X": "x", "D": "d"}), decision="D", paper=True)
    assert any(name in rule.terms for rule in rules) == (name == "paid")


def test_a_name_with_a_comma_and_a_decision_that_was_cut_before():
    frame = pd.DataFrame({"a, b": list("xxyy"), "c": "z", "D": pd.cut([9, 9, 11, 11], [5, 10, 20])})
    [rule] = actionmine.lers(frame, decision="D", target="lowest", flexible='"a, b", c', certainty=1)
    assert (rule.terms, rule.decision["value"]) == ({"a, b": "x"}, "(5, 10]")
