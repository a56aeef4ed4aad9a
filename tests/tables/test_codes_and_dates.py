"""Cells that only look like numbers, dates, and what the summary says of them."""

import datetime
import itertools
import random
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import actionmine
from actionmine.base.cells import Spelling
from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.io.options import ReadOptions
from actionmine.pipelines.preparation import prepare
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.options import TweetOptions

START = datetime.datetime(2024, 1, 1)
DAYS = [START + datetime.timedelta(days) for days in range(100)]
HALVES = ["(-inf, 2024-02-19]", "(2024-02-19, inf]"]


def prepared(data, **options):
    with Engine() as engine:
        intake = open_intake(data, ReadOptions(), engine)
        return prepare(engine, intake, ColumnOptions(decision="D", **options), TweetOptions())


def printed(cells, name="X", **options):
    """Each cell as the value that it is mined as."""
    layout = prepared(pl.DataFrame({name: cells, "D": "d"}), flexible=[name], **options).layout
    [column] = layout.attributes
    return column.decode(column.encode(pl.Series(cells), Spelling())).to_list()


@pytest.mark.parametrize(
    "cells",
    [
        ["5%", "$5", "€5"],
        ["5%", "$10"],
        ["5%", "5"],
        ["3.1", "3.10"],
        ["3.9", "3.10", "3.11"],
        [f"3.{minor}" for minor in range(14)],
        ["1,2", "1,20"],
        ["1", "1-", "2"],
        ["(1)", "(2)"],
        [f"{grade}{sign}" for grade in range(1, 7) for sign in ("", "-")],
        [f"{grade}{sign}" for grade in range(1, 7) for sign in ("", "-", "+")],
        ["0.12345678901234567891", "0.12345678901234567892"],
        ["01067", *map(str, range(10115, 10175))],
        ["01/02/2024", "03/02/2024"],
        [f"1.2.{patch}" for patch in range(10, 25)],
    ],
)
def test_codes_stay_as_they_are_written(cells):
    assert printed(cells) == cells


@pytest.mark.parametrize(
    ("name", "is_code"),
    [
        *((name, True) for name in ("zip", "ZIP Code", "postal_code", "PLZ", "billingZip", "app_version")),
        *((name, False) for name in ("lines_of_code", "conversions", "unzip", "salary")),
    ],
)
def test_a_name_tells_codes_from_amounts(name, is_code):
    cells = [str(number) for number in range(90210, 90260)]
    assert len(set(printed(cells, name))) == (50 if is_code else 5)
    assert len(set(printed(cells, name, cuts={name: [90230]}))) == 2


def test_amounts_stay_amounts():
    assert printed(["0", "5%", "0%", "2.50%", "2.5%"]) == ["0", "5", "0", "2.5", "2.5"]
    assert len(set(printed([f"{n / 100}" for n in range(300, 320)] + ["3.10"]))) == 5
    assert printed(["120-", "5-", "7"]) == ["-120", "-5", "7"]
    with pytest.raises(actionmine.UserError, match=r"amounts in both \$ and €"):
        printed([f"{unit}{n}" for n in range(40) for unit in "$€"])


def test_declared_categories_are_not_binned(tmp_path):
    frame = pd.DataFrame({"X": pd.Categorical([*range(15)] * 3), "Y": [*range(15)] * 3, "D": "d"})
    frame.to_parquet(tmp_path / "t.parquet")
    polars = pl.DataFrame(
        {"X": pl.Series(map(str, frame["Y"]), dtype=pl.Categorical), "Y": [*frame["Y"]], "D": "d"}
    )
    for data in (frame, tmp_path / "t.parquet", polars):
        assert [len(column) for column in prepared(data).layout.attributes] == [15, 5]


def test_other_forms_of_a_character_merge_except_in_rules_of_version_1(tmp_path):
    cells = ["New York", "New York", "New\xa0York", "Ｎｅｗ York", "New York\u200b", "m²", "m2"]
    assert printed(cells) == ["New York"] * 5 + ["m²", "m2"]
    old = actionmine.load_rules(Path(__file__).parents[1] / "rules/fixtures/table-v1.rules")
    old.save(tmp_path / "again")
    for rules in (old, actionmine.load_rules(tmp_path / "again")):
        assert rules.layout.spelling.value_keys(pl.Series(cells)).n_unique() == 6


def test_look_alike_values_are_named_in_any_column():
    frame = pl.DataFrame({"plan": ["Basic", "Basic.", "1.5 kg", "15 kg", "A", "A-"], "D": "d"})
    assert prepared(frame).summary[1:] == [
        "Kept apart, though only punctuation or spacing differs: 'Basic' and 'Basic.' in plan."
    ]


def sure_meaning(cell, has_money):
    """What docs/formats.md lists as reasons for two cells to be one value."""
    text = cell.strip().lower()
    found = re.fullmatch(r"([-+]?)(\$?)(\d[\d,]*)(?:\.(\d*))?(%?)", text)
    if not found:
        return text
    sign, _, whole, decimals, percent = found.groups("")
    number = Decimal(f"{sign}{whole.replace(',', '')}.{decimals}")
    as_written = decimals if decimals.strip("0") and not percent and not has_money else ""
    return number, bool(number and percent), as_written


def test_cells_merge_only_for_a_listed_reason():
    pool = ["1", "1.0", "01", "+1", "-1", "1-", "(1)", "1%", "$1", "€1", "1.5", "1.50", "$1.50", "1.5%"]
    pool += ["1.50%", "0", "0%", "3.1", "3.10", "3.9", "1234.5", "1,234.5", "a", "A", "b"]
    chance, merged = random.Random(0), 0
    columns = {f"c{n}": chance.choices(chance.sample(pool, chance.randint(2, 5)), k=12) for n in range(600)}
    for column in prepared(pl.DataFrame(columns | {"D": "d"}), decimal=".").layout.attributes:
        cells = columns[column.name]
        codes = column.encode(pl.Series(cells), Spelling())
        assert codes.all()
        for code in set(codes):
            group = set(itertools.compress(cells, codes == code))
            has_money = any(sign in cell for cell in group for sign in "$€")
            if group <= {"-1", "1-", "(1)"} and not all(re.fullmatch(r"\(?\d\d?[-)]?", c) for c in cells):
                continue  # among signed or decimal amounts, these are a bookkeeper's negatives
            assert len({sure_meaning(cell.replace("€", "$"), has_money) for cell in group}) == 1, cells
            assert not {"$1", "€1"} <= group
            merged += len(group) > 1
    assert merged > 30


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d-%m-%Y",
        "%d-%b-%y",
        "%d %B %Y",
        "%b %d, %Y",
        "%A, %B %d, %Y",
        "%Y-%m-%d 13:45:10",
        "%Y-%m-%dT23:59:59.250Z",
        "%Y-%m-%dT12:00:00+05:30",
        "%m/%d/%Y 12:05 AM",
        "%a %b %d 20:19:24 +0000 %Y",
    ],
)
def test_dates_are_cut_into_intervals_that_print_as_dates(form):
    assert printed([day.strftime(form) for day in DAYS], bins=2) == [HALVES[0]] * 50 + [HALVES[1]] * 50


def test_times_zones_and_few_dates():
    cells = ["2024-01-02T01:00+05:30", "1/13/2024 7:30 pm", "2024-01-02", "2 Jan 2024"]
    assert printed(cells) == ["2024-01-01 19:30:00", "2024-01-13 19:30:00", "2024-01-02", "2024-01-02"]
    assert (
        printed([f"2024-01-02 {hour:02}:30" for hour in range(24)], bins=2)[0]
        == "(-inf, 2024-01-02 11:30:00]"
    )
    [column] = prepared(pl.DataFrame({"X": DAYS, "D": "d"})).layout.attributes
    days = column.numbers(pl.Series(["1970-01-03 12:00", "?", "2024-02-30"]), Spelling())
    np.testing.assert_equal(days, [2.5, np.nan, np.nan])


def test_dates_are_cut_where_the_user_says():
    cells = [day.strftime("%d.%m.%Y 18:00") for day in DAYS]
    assert printed(cells, cuts="X=2024-02-19") == [HALVES[0]] * 50 + [HALVES[1]] * 50
    with pytest.raises(actionmine.UserError, match="which is no number"):
        printed(cells, cuts="X=2024")
    with pytest.raises(actionmine.UserError, match="which is no date"):
        printed(["1", "2"], cuts="X=2024-02-19")


def test_dates_that_leave_a_doubt_are_refused():
    months = [f"01/{month:02}/2024" for month in range(1, 13)]
    with pytest.raises(actionmine.UserError, match=r"'01/02/2024' could start .* --date-order"):
        printed(months)
    assert printed(months, date_order="dmy", bins=2)[0] == "(-inf, 2024-06-01]"
    assert printed(months, date_order="mdy", bins=2)[0] == "(-inf, 2024-01-06]"
    with pytest.raises(actionmine.UserError, match="dates in both orders"):
        printed([*months, "13/01/2024", "01/13/2024"])
    with pytest.raises(actionmine.UserError, match="'soon', which is no date"):
        printed([*map(str, DAYS), "soon"])


def test_dates_are_stable_unless_named_and_saved_rules_read_them(tmp_path):
    rows = [(day, plan, "yes" if plan == "b" and day > DAYS[49] else "no") for day in DAYS for plan in "ab"]
    frame = pl.DataFrame(rows, ["since", "plan", "D"], orient="row")
    assert prepared(frame).layout.stable_count == 1
    assert prepared(frame, flexible="since,plan").layout.stable_count == 0
    options = {"decision": "D", "source": "no", "target": "yes", "bins": 2, "paper": True}
    [rule] = actionmine.mine(frame, save=tmp_path / "rules", flexible="all", **options)
    assert rule.stable == {"since": HALVES[1]}
    objects = pl.DataFrame({"since": ["19 Feb 2024 23:00", "20/02/2024"], "plan": "a"})
    assert actionmine.recommend(objects, tmp_path / "rules")["new plan"].to_list() == [None, "b"]
    with pytest.raises(actionmine.UserError, match="could start with the day"):
        actionmine.recommend(objects.with_columns(since=pl.lit("03/02/2024")), tmp_path / "rules")


@pytest.mark.parametrize("holdout", [None, 0.3])
def test_the_summary_says_what_was_decided(holdout):
    frame = pl.DataFrame(
        {
            "region": ["NA", " NA", "EU", "", "\\N"] * 40,
            "fee": range(200),
            "D": [">50K", ">50K.", "<=50K", "<=50K"] * 49 + ["A", "A-", "?", "?"],
        }
    )
    summary = actionmine.mine(
        frame, decision="D", source="<=50K", target=">50K", flexible="all", holdout=holdout
    ).summary
    assert summary[2:5] == [
        "Cells taken as missing: 80 'NA' in region, 39 '\\N' in region, 2 '?' in D, 39 empty in region. "
        "To keep a marker as a value, list only the others in --missing.",
        "Cut into intervals: fee. --categorical keeps a column's values.",
        "Kept apart, though only punctuation or spacing differs: '>50K' and '>50K.' in D.",
    ]
