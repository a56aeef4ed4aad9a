import numpy as np
import polars as pl
import pytest

import actionmine
from bench.planted_tables import CONFOUNDERS, IDLE, QUESTION, World
from tests.effects.naive import never_together, reached, services

ASKED = {"decision": "y", "source": "no", "target": "yes"}


def costs(*lines):
    return pl.DataFrame(
        [tuple(map(str, line)) for line in lines], ["attribute", "from", "to", "cost"], orient="row"
    )


def changes(plan):
    return [(rule.stable, *(change[::2] for change in rule.changes)) for rule in plan]


def test_plans_come_near_the_best_and_claim_what_they_convert():
    claimed = true = best = covered = 0
    for seed, shape in enumerate(CONFOUNDERS):
        world = World(shape, seed, 10_000)
        plan = actionmine.plan(world.table, **QUESTION)
        assert [rule.rank for rule in plan] == list(range(1, len(plan) + 1)) <= [1, 2, 3, 4, 5]
        assert not any(change.attribute in IDLE for rule in plan for change in rule.changes)
        assert plan.settings["total"] == pytest.approx(sum(rule.converted for rule in plan))
        claimed, true, best = (
            claimed + plan.settings["total"],
            true + world.converted(plan),
            best + world.most_converted(),
        )
        covered += plan.settings["total_low"] <= world.converted(plan) <= plan.settings["total_high"]
    assert true / best > 0.85
    assert 0.85 < claimed / true < 1.15
    assert covered >= 4


def test_a_search_through_noise_does_not_flatter_the_total(noise):
    totals = []
    for seed in range(12):
        table = pl.DataFrame(noise(1500, 30) | {"y": np.random.default_rng(seed).choice(["no", "yes"], 1500)})
        totals.append(actionmine.plan(table, flexible="all", significance="off", **ASKED).settings["total"])
    assert np.mean(totals) < 15


@pytest.mark.parametrize("max_changes", [1, 2])
def test_each_row_takes_the_first_rule_that_reaches_it(max_changes):
    table = services(0)
    plan = actionmine.plan(table, stable="area,kind", max_changes=max_changes, **ASKED)
    rows, never = table.rows(named=True), never_together(table.drop("y"))
    assert len(plan) > 1
    assert max(len(rule.changes) for rule in plan) == max_changes
    for rule in plan:
        takers = [row for row in rows if reached(rule, row, never)]
        rows = [row for row in rows if not reached(rule, row, never)]
        assert rule.reach == len(takers)
        assert 0 < rule.converted <= sum(row["y"] == "no" for row in takers)


@pytest.fixture
def shop(rng, noise, with_outcome):
    """A gift adds 30 points and a call 10. The rich are worth ten times the others."""
    rows = 10_000
    gift, call = rng.integers(2, size=(2, rows))
    wealth = rng.choice(["poor", "rich"], rows, p=[0.7, 0.3])
    worth = np.where(wealth == "rich", 500, 50) + rng.integers(20, size=rows)
    columns = noise(rows, 4) | {"wealth": wealth, "gift": gift, "call": call, "worth": worth}
    return with_outcome(columns, 0.2 + 0.3 * gift + 0.1 * call)


SHOP = ASKED | {"stable": "wealth,n0", "flexible": "gift,call,n1,n2,n3"}
GIFT, CALL = ("gift", "1"), ("call", "1")


def test_the_plan_stops_when_nothing_more_helps(shop):
    plan = actionmine.plan(shop, **SHOP)
    assert changes(plan) == [({}, GIFT), ({}, CALL)]
    assert [rule.reach for rule in plan] == [shop.filter(gift=0).height, shop.filter(gift=1, call=0).height]
    assert changes(actionmine.plan(shop, actions=1, **SHOP)) == [({}, GIFT)]


def test_prices_decide_what_is_advised(shop):
    assert changes(actionmine.plan(shop, costs=costs(("gift", "*", "*", "never")), **SHOP)) == [({}, CALL)]
    assert changes(actionmine.plan(shop, move="gift=down", **SHOP)) == [({}, CALL)]
    [rule] = plan = actionmine.plan(
        shop, costs=costs(("gift", 0, 1, 40), ("call", 0, 1, 2)), benefit=100, **SHOP
    )
    assert changes(plan) == [({}, CALL)]
    assert rule.profit == pytest.approx(rule.reach * (100 * rule.effect - 2)) == plan.settings["total_profit"]
    steps = pl.DataFrame({"step": ["ring"], "cost": 3, "attribute": "call", "from": "0", "to": "1"})
    assert [(rule.steps, rule.cost) for rule in actionmine.plan(shop, meta_actions=steps, **SHOP)] == [
        (["ring"], 3)
    ]
    empty = actionmine.plan(shop, costs=costs(("*", "*", "*", 90)), benefit=100, **SHOP)
    assert (len(empty), "costs more than it earns" in empty.summary[-1]) == (0, True)


def test_a_column_says_what_each_is_worth(shop):
    plan = actionmine.plan(shop, costs=costs(("gift", 0, 1, 40), ("call", 0, 1, 2)), benefit="worth", **SHOP)
    assert changes(plan) == [({"wealth": "rich"}, GIFT), ({}, CALL)]
    assert plan[0].profit_per_object == pytest.approx(509.5 * plan[0].effect - 40, rel=0.01)


@pytest.mark.parametrize("budget", [8000, 20_000, 60_000])
def test_the_budget_caps_the_cost_and_is_well_spent(shop, budget):
    plan = actionmine.plan(shop, costs=costs(("gift", 0, 1, 10), ("call", 0, 1, 10)), budget=budget, **SHOP)
    assert (
        0.7 * budget < sum(rule.cost * rule.reach for rule in plan) == plan.settings["total_cost"] <= budget
    )
    assert plan.settings["total"] > 0.7 * 0.3 * min(budget / 10, 5000)


def test_a_budget_for_no_whole_group_says_so(shop):
    plan = actionmine.plan(shop, costs=costs(("*", "*", "*", 10)), budget=50, **SHOP)
    assert (len(plan), "--budget" in plan.summary[-1]) == (0, True)


def test_an_open_from_value_is_used_only_where_every_change_is_allowed(rng, with_outcome):
    tier = rng.integers(4, size=9000)
    table, asked = with_outcome({"tier": tier}, 0.2 + 0.3 * (tier == 3)), ASKED | {"flexible": "tier"}
    assert [rule.changes[0].source for rule in actionmine.plan(table, **asked)] == [None]
    assert [rule.changes[0].source for rule in actionmine.plan(table, move="tier=+1", **asked)] == ["2"]
    barred = actionmine.plan(table, costs=costs(("tier", 0, 3, "never")), **asked)
    assert sorted(rule.changes[0].source for rule in barred) == ["1", "2"]


@pytest.mark.parametrize(
    "flag", ["--paper", "--algorithm=apriori", "--holdout=0.3", "--sort=gain", "--budget=9", "--actions=0"]
)
def test_options_that_cannot_apply_are_refused(run, flag):
    done = run("plan", "inputs/customers.csv", "--decision=churn", "--from=yes", "--stable=region", flag)
    assert (done.status, done.out) == (2, b"")
    assert flag.partition("=")[0] in done.err


def test_a_plan_is_saved_reported_and_applied_as_rules_are(run, shop, tmp_path):
    shop.write_csv(tmp_path / "shop.csv")
    flags = [
        "--decision=y",
        "--from=no",
        "--stable=wealth",
        "--save",
        tmp_path / "plan",
        "--report",
        tmp_path / "plan.html",
    ]
    done = run("plan", tmp_path / "shop.csv", *flags)
    loaded = actionmine.load_rules(tmp_path / "plan")
    assert (
        [(rule.rank, rule.reach) for rule in loaded] == [(r["rank"], r["reach"]) for r in done.records] != []
    )
    assert f"In all, {loaded.settings['total']:,.0f} more would have y yes (95%: " in done.err
    assert b"gift" in (tmp_path / "plan.html").read_bytes()
    taken = loaded.recommend(shop.drop("y"))["rule"].drop_nulls().value_counts().sort("rule")
    assert taken["count"].to_list() == [rule.reach for rule in loaded]
