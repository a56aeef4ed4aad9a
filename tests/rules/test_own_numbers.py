"""`recommend` with rules that have effects: against a naive version and a planted truth."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import actionmine
from actionmine import UserError
from actionmine.advice import adviser, until
from actionmine.pipelines import recommend as recommendation
from tests.rules import naive_advice
from tests.rules.naive_effects import Naive, planted_rows
from tests.synthetic_tables import WANTED_CHANGE, as_frame, write_csv

pytestmark = pytest.mark.filterwarnings("ignore:Values that the mined|The input lacks")


@cache
def mined(seed, algorithm, is_priced, max_cost=None):
    prices = naive_advice.random_prices(seed) if is_priced else None
    if prices and seed % 2 == 0:  # no change earns money, which lets the search stop sooner
        prices |= {"costs": [row for row in prices["costs"] if row[3] != -2], "utilities": []}
    options = {"stable": "C,N", **naive_advice.as_frames(prices)} if prices else {"stable": "C"}
    rows = as_frame(planted_rows(seed, 5000))
    rules = actionmine.mine(rows, **WANTED_CHANGE, **options, algorithm=algorithm, max_cost=max_cost)
    return rules, Naive(rules, prices)


def changes_of(action):
    return [tuple(change.values()) for change in action["changes"]]


@pytest.fixture
def records(run, tmp_path):
    def recommend(rules, objects, *flags):
        rules.save(tmp_path / "rules")
        path = write_csv(tmp_path / "objects.csv", objects)
        return run("recommend", path, "--rules", tmp_path / "rules", *flags).records

    return recommend


@pytest.mark.parametrize(
    ("seed", "algorithm", "is_priced", "sort"),
    [
        (0, "sargs", False, "effect"),
        (0, "sargs", False, "reach"),
        (1, "arogs", False, "effect"),
        (2, "sargs", True, "profit"),
        (3, "arogs", True, "profit"),
        (6, "arogs", True, "cost"),
    ],
)
def test_advice_equals_the_naive_one(records, monkeypatch, seed, algorithm, is_priced, sort):
    monkeypatch.setattr(recommendation, "_BATCH", 70)
    monkeypatch.setattr(adviser, "_LEAST_BATCH", 30)
    monkeypatch.setattr(adviser, "_PAIRS", 1)
    (rules, naive), objects = mined(seed, algorithm, is_priced), planted_rows(seed + 100, 150, strays=0.06)
    assert any(len(rule.changes) > 1 for rule in rules)
    expected = [naive.advice(row, sort, 3) for row in objects]
    assert sum(len(actions) > 1 for _, actions in expected) > 10
    found = records(rules, objects, "--sort", sort)
    assert [
        (record["chance"], [(a["rule"], changes_of(a), a["effect"]) for a in record["actions"]])
        for record in found
    ] == expected
    for action in (action for record in found for action in record["actions"] if is_priced):
        assert action["profit"] == pytest.approx(40 * action["effect"] - action["cost"], abs=1e-6)
    assert rules.recommend(as_frame(objects), sort=sort).select("row", "chance", "rule", "effect").rows() == [
        (row, chance, rule, effect)
        for row, (chance, actions) in enumerate(expected, 1)
        for rule, _, effect in actions or [(None, None, None)]
    ]


@pytest.mark.parametrize(
    ("seed", "algorithm", "is_priced", "max_cost", "goal"),
    [
        (0, "sargs", False, None, 0.8),
        (1, "arogs", False, None, 0.6),
        (2, "sargs", True, None, 0.6),
        (3, "arogs", True, None, 0.5),
        (5, "sargs", True, 6, 0.6),
        (6, "arogs", True, None, 0.5),
    ],
)
def test_until_equals_a_look_at_every_set(records, monkeypatch, seed, algorithm, is_priced, max_cost, goal):
    monkeypatch.setattr(recommendation, "_BATCH", 50)
    rules, naive = mined(seed, algorithm, is_priced, *[max_cost] * bool(max_cost))
    objects, outcomes = planted_rows(seed + 200, 90, strays=0.04), set()
    for row, record in zip(objects, records(rules, objects, "--until", goal), strict=True):
        best = None if record["chance"] >= goal else naive.least_set(row, goal, max_cost or np.inf)
        assert record["exact"]
        assert record["until"] == (
            "there already" if record["chance"] >= goal else "reached" if best else "out of reach"
        )
        found = [
            (a.get("cost", 0), len(a["changes"]), record["chance"] + a["effect"]) for a in record["actions"]
        ]
        assert found == [pytest.approx(best, abs=2e-6)] * bool(best)
        for action in record["actions"]:
            assert naive.chance(naive.read(row), action["rules"]) == pytest.approx(best[2], abs=2e-6)
        outcomes.add(record["until"])
    assert outcomes == set(until.OUTCOMES)


def test_a_search_that_is_cut_short_says_so(run, monkeypatch, tmp_path):
    rules, objects = mined(0, "sargs", False)[0], as_frame(planted_rows(7, 200))
    whole = rules.recommend(objects, until=0.8)
    monkeypatch.setattr(until, "MOST_SETS", 2)
    cut = rules.recommend(objects, until=0.8)
    assert not cut["exact"].all()
    assert cut.filter("exact").equals(whole.filter(cut["exact"]))
    assert cut.select((pl.col("chance") + pl.col("effect") > 0.8 - 1e-9).all()).item()


def test_no_advice_is_impossible_or_promises_more_than_the_risk():
    objects = as_frame(planted_rows(9, 2000))
    for options in ({"top": 9, "min_effect": 0}, {"until": 0.7}):
        advice = mined(0, "sargs", False)[0].recommend(objects, keep="A,B", **options)
        after = advice.select(pl.coalesce(f"new {name}", name).alias(name) for name in "AB")
        assert {("v2", "v0"), ("v0", "v1")} <= set(after.rows())
        assert ("v2", "v1") not in after.rows()
        assert (advice["effect"] > 0).all()
        assert (advice["effect"] <= 1 - advice["chance"]).all()


def test_own_numbers_are_near_the_planted_ones(mine_customers):
    rng, count = np.random.default_rng(0), 30_000
    choices = {
        "region": ["north", "south"],
        "contract": ["monthly", "yearly"],
        "support": ["basic", "premium"],
    }
    table = pl.DataFrame({name: rng.choice(values, count) for name, values in choices.items()})
    table = table.with_columns(months=rng.integers(1, 73, count))
    risk = pl.when(contract="monthly").then(0.7 - pl.col("months") / 120).otherwise(0.04)
    table = table.with_columns(risk=risk * pl.when(support="basic").then(1).otherwise(0.5))
    churn = pl.Series(np.where(rng.random(count) < table["risk"].to_numpy(), "yes", "no"))
    rules = mine_customers(table.drop("risk").with_columns(churn=churn))
    advice = rules.recommend(table, keep="risk,contract", min_effect=0, top=9)
    assert (advice["chance"] - (1 - advice["risk"])).abs().mean() < 0.015
    support = advice.filter(pl.col("advice") == "support: basic → premium")
    assert (support["effect"] - support["risk"] / 2).abs().mean() < 0.02
    assert 0 < support.filter(contract="yearly")["effect"].max() < 0.04


def test_columns_that_rules_do_not_name_count_as_average(mine_customers, inputs):
    customers, rules = pl.read_csv(inputs / "customers.csv"), mine_customers()[:1]
    whole = rules.recommend(customers)["chance"].to_numpy()
    with pytest.warns(
        UserWarning, match="lacks fee, payment, support, so each object is taken to be average"
    ):
        partial = rules.recommend(customers.select("contract"))["chance"].to_numpy()
    assert len(set(partial)) == 2
    assert np.log(partial / (1 - partial)).mean() == pytest.approx(
        np.log(whole / (1 - whole)).mean(), abs=0.01
    )
    strange = customers.with_columns(support=pl.lit("gold"), payment=None, fee=pl.lit("low"))
    assert list(rules.recommend(strange)["chance"]) == list(partial)


def test_a_plans_takers_and_total_are_the_plans(records):
    rows = planted_rows(4, 5000)
    costs = pl.DataFrame({"attribute": ["*"], "from": "*", "to": "*", "cost": 12})
    plan = actionmine.plan(as_frame(rows), **WANTED_CHANGE, stable="C,N", costs=costs, benefit=100)
    advice = plan.recommend(as_frame(rows))
    assert len(plan) > 2
    assert advice.height == len(rows)
    assert (advice["profit"] < 0).any()
    for rule in plan:
        taken = advice.filter(rule=rule.rank)
        assert taken.height == rule.reach
        assert taken["effect"].sum() == pytest.approx(rule.converted, rel=0.02)
    naive, objects = Naive(plan), planted_rows(5, 100, strays=0.06)
    assert [[action["rule"] for action in record["actions"]] for record in records(plan, objects)] == [
        [number for number, _ in naive.reaching(naive.read(row))][:1] for row in objects
    ]
    with pytest.raises(UserError, match="plan's counts"):
        plan.recommend(as_frame(rows), min_effect=0.1)
