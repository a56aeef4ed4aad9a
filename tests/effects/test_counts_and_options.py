"""Exact counts against a naive version, samples, and the options and output of advice."""

import itertools
from collections import Counter

import numpy as np
import polars as pl
import pytest

import actionmine
from actionmine.effects import sampling, search
from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.pipelines.arogs import action_rules
from actionmine.pipelines.plan import PlanOptions, make_plan
from actionmine.pipelines.questions import ActionOptions
from actionmine.rules.ordering import SORTS
from actionmine.rules.wording import shown_effect, shown_shares
from bench.planted_tables import QUESTION, World
from tests.effects.naive import never_together, reached, services

ASKED = {"decision": "y", "source": "no", "target": "yes"}


@pytest.mark.parametrize("sample_rows", [65_536, 100])
@pytest.mark.parametrize("seed", range(3))
def test_reach_and_counts_equal_the_naive_ones_even_from_a_sample(monkeypatch, seed, sample_rows):
    monkeypatch.setattr(sampling, "MOST_ROWS", sample_rows)
    table = services(seed)
    rows, never = table.rows(named=True), never_together(table.drop("y"))
    rules = actionmine.mine(table, stable="area,kind", significance="off", **ASKED)
    assert any("from a sample" in line for line in rules.summary) == (sample_rows == 100)
    assert any(rule.reach < rule.counts["from_matches"] for rule in rules)
    for rule in rules:
        assert rule.reach == sum(reached(rule, row, never) for row in rows) > 0
        for side, place, wanted in (("from", 1, "no"), ("to", 2, "yes")):
            terms = rule.stable | {change[0]: change[place] for change in rule.changes}
            classes = Counter(row["y"] for row in rows if terms.items() <= row.items())
            assert (rule.counts[f"{side}_matches"], rule.counts[f"{side}_hits"]) == (
                classes.total(),
                classes[wanted],
            )


@pytest.mark.parametrize("copies", [1, 4])
def test_a_sample_keeps_a_rare_class_and_a_row_with_many_copies(monkeypatch, rng, with_outcome, copies):
    monkeypatch.setattr(sampling, "MOST_ROWS", 5000)
    amount = np.where(rng.random(100_000) < 0.5, 0, rng.integers(1, 50_000 // copies, 100_000))
    offer = rng.random(len(amount)) < np.where(amount, 0.7, 0.2)
    chances = np.where(amount, 0.01 + 0.01 * offer, 0.005 + 0.03 * offer)
    [rule] = actionmine.mine(
        with_outcome({"amount": amount, "offer": offer}, chances), control="amount", flexible="offer", **ASKED
    )
    assert rule.effect == pytest.approx(np.where(amount, 0.01, 0.03)[~offer].mean(), abs=0.004)
    assert rule.reach == (~offer).sum()


@pytest.mark.parametrize("sample_rows", [65_536, 900])
@pytest.mark.parametrize(("pipeline", "options"), [(action_rules, ActionOptions), (make_plan, PlanOptions)])
def test_the_same_bytes_for_any_order_and_split(monkeypatch, tmp_path, pipeline, options, sample_rows):
    monkeypatch.setattr(sampling, "MOST_ROWS", sample_rows)
    table = World("waves", 1, 4000).table
    table, parsed, outputs = pl.concat([table, table[:500]]), options.from_keywords(QUESTION), set()
    for tasks, size in [(1, 4500), (2, 700), (5, 1600)]:
        shuffled = table.sample(fraction=1, shuffle=True, seed=tasks)
        paths = [tmp_path / f"{size}-{start}.csv" for start in range(0, table.height, size)]
        for path, part in zip(paths, shuffled.iter_slices(size), strict=True):
            part.write_csv(path)
        with Engine(tasks) as engine:
            rules, _ = pipeline(engine, open_intake(paths, parsed.read, engine), parsed)
        rules.save(tmp_path / "saved")
        outputs.add((b"".join(rules.as_result().chunks("jsonl")), (tmp_path / "saved").read_bytes()))
    assert len(rules) > 0
    assert len(outputs) == 1


@pytest.fixture
def grades(rng, with_outcome):
    """Each step of size adds 12 points."""
    size = rng.integers(4, size=12_000)
    names = {
        "size": size,
        "band": np.array(["under 10", "10-19", "20-99", "100+"])[size],
        "grade": np.array(["low", "medium", "high", "very high"])[size],
        "name": np.array(list("wxyz"))[size],
    }
    return with_outcome(names, 0.2 + 0.12 * size)


@pytest.mark.parametrize("column", ["size", "band", "grade"])
@pytest.mark.parametrize(
    ("way", "steps"), [("up", [1, 1, 1, 2, 2, 3]), ("+1", [1, 1, 1]), ("down", []), ("-1", [])]
)
def test_move_limits_the_changes_of_an_ordered_column(grades, column, way, steps):
    rules = actionmine.mine(grades, flexible=column, move=f"{column}={way}", **ASKED)
    assert sorted(round(rule.effect / 0.12) for rule in rules) == steps
    assert steps or "--move" in rules.summary[-1]


def test_move_applies_to_the_papers_rules_and_takes_a_mapping(grades):
    asked = ASKED | {"flexible": "size", "paper": True, "certainty": 0.5, "min_confidence": 0}
    assert len(actionmine.mine(grades, **asked)) == 3
    assert [rule.text for rule in actionmine.mine(grades, move={"size": 1}, **asked)] == ["(size, 2→3)"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"move": "name=up"}, "no order"),
        ({"move": "sise=up"}, "Did you mean 'size'"),
        ({"move": "size=left"}, "COLUMN=up"),
        ({"move": "size=up,size=down"}, "two directions"),
        ({"control": "size"}, "both --control and --flexible"),
        ({"control": "bnad"}, "Did you mean 'band'"),
        ({"control": "band", "paper": True}, "Leave out --paper"),
        ({"sort": "effect", "paper": True}, "Leave out --paper"),
        ({"benefit": "band"}, "holds no amounts"),
        ({"target": "no,yes"}, "same class"),
    ],
)
def test_mistakes_are_named(grades, options, message):
    with pytest.raises(actionmine.UserError, match=message):
        actionmine.mine(grades, flexible="size,name", **ASKED | options)


@pytest.mark.parametrize("paper", [{}, {"paper": True, "certainty": 0.4, "min_confidence": 0}])
def test_lists_of_classes_equal_one_merged_class(rng, paper):
    offer = rng.integers(2, size=6000)
    stars = np.array(["1", "2", "3", "4", "5, best"])[rng.integers(4, size=len(offer)) + offer]
    table, asked = (
        pl.DataFrame({"offer": offer, "stars": stars}),
        {"decision": "stars", "flexible": "offer"} | paper,
    )
    merged = table.with_columns(pl.col("stars").replace({"2": "1", "5, best": "4"}))
    [expected] = actionmine.mine(merged, source="1", target="4", **asked)
    for source, target in [("1,2", '4,"5, best"'), ([1, 2], ["4", "5, best"])]:
        rules = actionmine.mine(table, source=source, target=target, **asked)
        assert [(rule.counts, rule.effect) for rule in rules] == [(expected.counts, expected.effect)]
        assert rules.decision == {"attribute": "stars", "from": "1,2", "to": "4,5, best"}
        assert "Other classes, which count as not wanted: 3." in rules.summary
    assert actionmine.mine(table, source="1", **asked).decision["to"] == "2,3,4,5, best"
    assert actionmine.mine(table, source="1", target="5, best", **asked).decision["to"] == "5, best"


def test_sort_takes_every_measure_and_profit_comes_from_effect_and_reach():
    costs = pl.DataFrame({"attribute": ["offer", "tier"], "from": "*", "to": "*", "cost": [3, 7]})
    table = World("waves", 1, 3000).table
    for sort in SORTS:
        rules = actionmine.mine(table, sort=sort, costs=costs, benefit=100, **QUESTION)
        merits = [getattr(rule, sort) for rule in rules]
        assert len(set(merits)) > 1
        assert merits == sorted(merits, reverse=sort != "cost")
    assert [rule.profit for rule in rules] == pytest.approx(
        [r.reach * (100 * r.effect - r.cost) for r in rules]
    )


def test_holdout_shows_an_effect_from_the_other_rows(run, rng, with_outcome, tmp_path):
    old = rng.random(20_000) < 0.5
    offer = rng.random(len(old)) < 0.2 + 0.6 * old
    with_outcome({"old": old, "offer": offer}, 0.2 + 0.4 * old + 0.1 * offer).write_csv(tmp_path / "t.csv")
    line = [tmp_path / "t.csv", "--decision=y", "--from=no", "--stable=old", "--holdout=0.3"]
    [record] = run("arogs", *line).records
    held = record["holdout"]
    assert held["effect"] == pytest.approx(0.1, abs=0.035)
    assert held["effect"] != record["effect"]
    assert held["gain"] > 0.3
    assert held["p"] < 0.001
    assert held["from_matches"] + record["counts"]["from_matches"] == (~offer).sum()
    header, _, row = run("arogs", *line, "--format=text").out.decode().splitlines()
    assert header.split("  ")[:4] == ["reach", "converted", "effect, points (95%)", "held out"]
    assert f" {shown_effect(held['effect'])} " in row


def test_small_shares_keep_their_digits():
    assert shown_shares(0.0057, 0.0125) == ["0.57%", "1.25%"]
    assert shown_shares(0.57, 0.89) == ["57%", "89%"]
    assert shown_shares(0.99, 0.9995) == ["99.000%", "99.950%"]
    assert shown_effect(0.0068, 0.005, 0.0087) == "+0.68 (0.50 to 0.87)"
    assert shown_effect(0.18, -0.001, 0.36) == "+18 (0 to 36)"


def test_too_many_estimates_are_refused_or_cut_by_top(monkeypatch, grades):
    monkeypatch.setattr(search, "MOST_ESTIMATES", 2)
    with pytest.raises(actionmine.UserError, match=r"limit of 2\. Ask for the best with --top N"):
        actionmine.mine(grades, flexible="size", algorithm="apriori", **ASKED)
    monkeypatch.setattr(search, "_BUDGETS", (2,))
    rules = actionmine.mine(grades, flexible="size", **ASKED)
    assert (len(rules), rules.summary[-1][:24]) == (2, "Not estimated: 4 weaker ")
    assert len(actionmine.mine(grades, flexible="size", top=9, **ASKED)) == 6


def test_odd_small_tables_give_rules_or_a_reason():
    cells = [None, "1", "2", "inf", "-1e300", "x"]
    for seed, rows in itertools.product(range(6), (2, 60)):
        rng = np.random.default_rng(seed)
        columns = {name: [cells[n] for n in rng.integers(1 + seed % 6, size=rows)] for name in "ab"}
        columns |= {"c": ["inf", *map(str, rng.normal(size=rows - 1))], "d": ["u", "v"] * 30}
        table = pl.DataFrame(
            {name: pl.Series(values[:rows], dtype=pl.String) for name, values in columns.items()}
        )
        table = table.with_columns(y=pl.Series(["no", "yes", *rng.choice(["no", "yes"], rows - 2)]))
        for function, level in itertools.product((actionmine.mine, actionmine.plan), (None, "off")):
            rules = function(table, flexible="a,b,c,d" if seed % 2 else "all", significance=level, **ASKED)
            assert all(0 < rule.effect <= 1 and rule.reach for rule in rules)
            assert len(rules) or any(
                line.startswith(("No rules", "The plan is empty")) for line in rules.summary
            )
