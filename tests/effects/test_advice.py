"""What the default rules say, on tables whose truth is planted."""

import numpy as np
import polars as pl
import pytest

import actionmine
from bench.accuracy.effects import judged
from bench.planted_tables import CONFOUNDERS, World, write_wide_table

ASKED = {"decision": "y", "source": "no", "target": "yes"}


def texts(rules):
    return [rule.text for rule in rules]


@pytest.mark.parametrize("shape", CONFOUNDERS)
def test_effects_are_near_the_truth_under_confounding_that_is_not_linear(shape):
    rules = pl.concat(judged(World(shape, seed, 12_000)) for seed in range(2))
    means = rules.mean().row(0, named=True)
    assert rules.height >= 12
    assert means["error"] < 0.03 < means["raw gain's error"]
    assert means["covered"] >= 0.85
    assert means["idle change"] == means["wrong reach"] == 0


@pytest.mark.parametrize(
    ("rows", "before", "after"),
    [(4000, 0.22, 0.7), (50_000, 0.2, 0.6), (9000, 0.9, 0.97), (60_000, 0.005, 0.012)],
)
def test_one_real_change_among_noise_is_the_one_rule(rng, noise, with_outcome, rows, before, after):
    offer = rng.choice(["no", "yes"], rows)
    table = with_outcome(noise(rows, 8) | {"offer": offer}, np.where(offer == "yes", after, before))
    [rule] = actionmine.mine(table, stable="n0,n1,n2", **ASKED)
    assert (rule.text, rule.reach) == ("(offer, no→yes)", (offer == "no").sum())
    assert rule.effect_interval[0] < after - before < rule.effect_interval[1]
    assert rule.effect == pytest.approx(rule.gain, rel=0.05)
    assert rule.converted == pytest.approx(rule.effect * rule.reach)


@pytest.mark.parametrize("role", ["stable", "control"])
@pytest.mark.parametrize("shape", ["slope", "step inside a bin"])
def test_a_placebo_that_follows_a_number_gives_no_rule(rng, with_outcome, role, shape):
    tenure = rng.integers(0, 73, 30_000)
    lean = tenure / 73 if shape == "slope" else tenure > 21
    placebo = np.where(rng.random(len(tenure)) < 0.15 + 0.7 * lean, "yes", "no")
    table = with_outcome({"tenure": tenure, "placebo": placebo}, 0.2 + 0.6 * lean)
    assert texts(actionmine.mine(table, flexible="placebo", **ASKED)) == ["(placebo, no→yes)"]
    for holdout in (None, 0.3):
        rules = actionmine.mine(table, flexible="placebo", holdout=holdout, **{role: "tenure"}, **ASKED)
        assert len(rules) == 0
    assert "Held fixed, where not changed: tenure, placebo." in rules.summary
    assert "beyond chance" in rules.summary[-1]


HARD_SHAPES = {
    "a disc": lambda a, b, flags: a**2 + b**2 < 0.5,
    "a quick wave": lambda a, b, flags: (1 + np.sin(20 * a)) / 2,
    "a chessboard": lambda a, b, flags: (np.floor(1.5 * a + 1.5) + np.floor(1.5 * b + 1.5)) % 2,
    "parity of three": lambda a, b, flags: flags.sum(axis=0) % 2,
}


@pytest.mark.parametrize("shape", HARD_SHAPES)
def test_a_placebo_that_follows_a_hard_shape_gives_no_rule(rng, with_outcome, shape):
    (a, b), flags = rng.uniform(-1, 1, (2, 20_000)).round(3), rng.integers(2, size=(3, 20_000))
    lean = HARD_SHAPES[shape](a, b, flags)
    columns = {"a": a, "b": b, "c": flags[0], "d": flags[1], "e": flags[2]}
    table = with_outcome(columns | {"placebo": rng.random(len(a)) < 0.2 + 0.6 * lean}, 0.2 + 0.5 * lean)
    assert len(actionmine.mine(table, stable=list(columns), **ASKED)) == 0


def test_a_placebo_that_follows_one_of_many_shops_gives_no_rule(rng, with_outcome):
    shop, quality = rng.integers(300, size=15_000), rng.uniform(0.15, 0.85, 300)
    placebo = np.where(rng.random(len(shop)) < quality[shop], "yes", "no")
    table = with_outcome({"shop": [f"s{n}" for n in shop], "placebo": placebo}, quality[shop])
    assert len(actionmine.mine(table, stable="shop", **ASKED)) == 0


def test_kidney_stones_get_open_surgery_though_puncture_looks_better():
    cases = [
        ("open", "small", 81, 87),
        ("open", "large", 192, 263),
        ("puncture", "small", 234, 270),
        ("puncture", "large", 55, 80),
    ]
    rows = [(how, size, "yes" if n < cured else "no") for how, size, cured, of in cases for n in range(of)]
    rules = actionmine.mine(
        pl.DataFrame(rows * 20, ["how", "size", "y"], orient="row"), stable="size", **ASKED
    )
    assert texts(rules) == ["(how, puncture→open)"]
    assert rules[0].gain < 0
    assert rules[0].effect == pytest.approx(
        (270 * (81 / 87 - 234 / 270) + 80 * (192 / 263 - 55 / 80)) / 350, abs=0.005
    )


def test_shuffled_labels_seldom_give_a_rule_or_a_plan():
    table = World("thresholds", 0, 800).table
    rules = plans = 0
    for seed in range(100):
        shuffled = table.with_columns(pl.col("outcome").shuffle(seed))
        asked = {"decision": "outcome", "source": "bad", "stable": "age,spend,region,member"}
        rules += len(actionmine.mine(shuffled, **asked)) > 0
        plans += seed < 30 and len(actionmine.plan(shuffled, **asked)) > 0
    assert rules <= 10
    assert plans <= 3


def test_random_texts_seldom_give_a_rule_about_their_keywords():
    words = np.array(
        [a + b + c for a in "bdfgklmnprst" for b in ("aro", "elu", "imo", "ozi") for c in "bdfgklmnprst"]
    )
    found = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        tweets = {
            "text": [" ".join(row) for row in rng.choice(words, (500, 6))],
            "y": rng.choice(["no", "yes"], 500),
        }
        asked = {"text_column": "text", "label_column": "y", "source": "no", "target": "yes", "keywords": 30}
        found += len(actionmine.mine(pl.DataFrame(tweets), flexible="keyword", **asked)) > 0
    assert found <= 10


def test_a_group_is_named_only_where_the_effect_differs(rng, noise, with_outcome):
    rows = 20_000
    young, offer = rng.random(rows) < 0.4, rng.random(rows) < 0.5
    student = rng.random(rows) < np.where(young, 0.7, 0.2)  # only stands in for youth
    columns = noise(rows, 3) | {"young": young, "student": student, "offer": offer.astype(int)}
    rules = actionmine.mine(
        with_outcome(columns, 0.3 + offer * (0.05 + 0.25 * young)),
        flexible="offer",
        stable="n0,n1,n2,young,student",
        **ASKED,
    )
    assert [list(rule.stable) for rule in rules] == [[], ["young"]]
    assert [rule.effect for rule in rules] == pytest.approx([0.15, 0.3], abs=0.03)


def test_opposite_effects_that_cancel_out_are_both_found(rng, with_outcome):
    side, offer = rng.integers(2, size=(2, 8000))
    rules = actionmine.mine(
        with_outcome({"side": side, "offer": offer}, 0.3 + 0.3 * (side == offer)), stable="side", **ASKED
    )
    assert sorted(texts(rules)) == ["(side, 0) ∧ (offer, 1→0)", "(side, 1) ∧ (offer, 0→1)"]


def test_changes_that_add_to_each_other_are_combined_and_passengers_are_not(rng, noise, with_outcome):
    a, b = rng.integers(2, size=(2, 12_000))
    table = with_outcome(noise(len(a), 4) | {"a": a, "b": b}, 0.2 + 0.4 * a * b)
    rules = {rule.text: rule.effect for rule in actionmine.mine(table, flexible="all", **ASKED)}
    assert rules == pytest.approx({"(a, 0→1)": 0.2, "(b, 0→1)": 0.2, "(a, 0→1) ∧ (b, 0→1)": 0.4}, abs=0.03)
    opened = actionmine.mine(table, flexible="all", algorithm="arogs", **ASKED)
    sources = {
        tuple(change.source for change in rule.changes): rule.reach
        for rule in opened
        if len(rule.changes) > 1
    }
    assert sources == {("0", None): (a == 0).sum(), (None, "0"): (b == 0).sum()}
    limited = actionmine.mine(table, flexible="all", algorithm="arogs", move="a=up,b=up", **ASKED)
    assert sorted(texts(limited)) == sorted(rules)


def test_apriori_leaves_passengers_to_prune_and_certainty_picks_the_to_sides(rng, noise, with_outcome):
    offer = rng.choice(["none", "small", "big"], 6000)
    table = with_outcome(
        noise(len(offer), 2) | {"offer": offer}, 0.2 + 0.2 * (offer == "small") + 0.6 * (offer == "big")
    )
    asked = ASKED | {"stable": "n0"}
    default, every = actionmine.mine(table, **asked), actionmine.mine(table, algorithm="apriori", **asked)
    assert len(default) == 3
    assert set(texts(default)) < set(texts(every))
    assert any(change.attribute == "n1" for rule in every for change in rule.changes)
    assert texts(actionmine.mine(table, algorithm="apriori", prune=True, **asked)) == texts(default)
    assert texts(actionmine.mine(table, certainty=0.7, **asked)) == [
        text for text in texts(default) if "→big" in text
    ]


def test_a_number_is_moved_no_farther_than_helps(rng, with_outcome):
    fee = rng.uniform(0, 100, 20_000).round(1)
    table = with_outcome({"fee": fee}, 0.3 + 0.3 * (fee <= 60) + 0.2 * (fee <= 20))
    rules = actionmine.mine(table, flexible="fee", cuts={"fee": [20, 40, 60]}, **ASKED)
    moves = {rule.changes[0].target for rule in rules if rule.changes[0].source == "(60, inf]"}
    assert moves == {"(40, 60]", "(-inf, 20]"}


def test_sides_with_nothing_in_common_give_no_rule_and_the_reason(rng, with_outcome):
    income = rng.normal(50, 10, 8000).round(1)
    table = with_outcome(
        {"income": income, "card": np.where(income > 51, "gold", "plain")}, 0.2 + 0.5 * (income > 51)
    )
    rules = actionmine.mine(table, control="income", flexible="card", bins=2, **ASKED)
    assert len(rules) == 0
    assert "too unlike" in rules.summary[-1]
    assert "Cannot judge card: plain → gold: the two sides differ too much in income." in rules.summary


def test_columns_that_restate_the_decision_or_others_are_left_out_unless_named(rng, with_outcome):
    offer, extra = rng.integers(2, size=(2, 5000))
    hours = rng.uniform(0, 60, 5000).round(1)
    bill = (20 * offer + 7 * extra + rng.normal(0, 0.3, 5000)).round(2)
    table = with_outcome(
        {"offer": offer, "extra": extra, "bill": bill, "hours": hours, "busy": hours > 40}, 0.1 + 0.2 * offer
    )
    table = table.with_columns(
        status=pl.when(y="yes").then(pl.lit("won")).otherwise(pl.lit("open")),
        spent=pl.when(y="yes").then(pl.col("hours") + 1).otherwise(0),
    )
    rules = actionmine.mine(table, flexible="all", **ASKED)
    assert texts(rules) == ["(offer, 0→1)"]
    left_out = {
        line.split("'")[1]: line.split("restates ")[1].split(".")[0]
        for line in rules.summary
        if "restates" in line
    }
    assert left_out == {
        "status": "the decision",
        "spent": "the decision",
        "bill": "other columns",
        "busy": "other columns",
    }
    named = actionmine.mine(table, flexible="status", **ASKED)
    assert texts(named) == ["(status, open→won)"]
    assert any(line.startswith("Not held fixed: offer, extra, bill") for line in named.summary)


@pytest.mark.parametrize(
    ("shape", "expected"), [((2000, 45, 5, False), "(q7, {}→2)"), ((5000, 60, 5, True), "(q7_2, 0→1)")]
)
def test_wide_tables_work_by_default(tmp_path, shape, expected):
    write_wide_table(tmp_path / "wide.csv", *shape, seed=0)
    rules = actionmine.mine(tmp_path / "wide.csv", decision="outcome", source="bad", flexible="all")
    assert len(rules) == 4
    for rule in rules:
        assert expected.format(rule.changes[0].source) in rule.text
        assert all(change.attribute.partition("_")[0] == "q7" for change in rule.changes)
        assert rule.effect == pytest.approx(0.3, abs=0.06)


def test_hillstrom_gives_the_trials_answer(public_data):
    stable = "recency,history_segment,history,mens,womens,zip_code,newbie,channel"
    asked = {"decision": "bought", "source": "0", "target": "1", "stable": stable}
    rules = actionmine.mine(public_data / "tables" / "hillstrom.csv", **asked)
    assert rules[0].text == "(treatment, No E-Mail→Mens E-Mail)"
    assert rules[0].effect == pytest.approx(0.0068, abs=0.0005)
    assert any("Left out 'spend'" in line for line in rules.summary)
    [action] = actionmine.plan(public_data / "tables" / "hillstrom.csv", **asked)
    assert action.changes[0].target == "Mens E-Mail"
    assert action.converted == pytest.approx(0.0068 * 21_306 + 0.0037 * 21_387, rel=0.2)
