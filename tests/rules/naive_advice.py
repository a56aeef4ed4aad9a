"""Costs, steps and recommendations, one rule and one object at a time, as the manual defines them."""

import itertools
import math
import random

import polars as pl

VALUES = ["v0", "v1", "v2"]
FLEXIBLE = "ABEF"


def random_prices(seed):
    """The keywords of `mine`, with lists of rows for the tables."""
    rng = random.Random(seed)
    changes = list(itertools.product(FLEXIBLE, ["*", *VALUES], ["*", *VALUES]))
    costs = [(*change, rng.choice([-2, 0, 1, 3, 8, 20, "never"])) for change in rng.sample(changes, 14)]
    costs += [("*", "*", "*", 2)] * (seed % 2)
    steps = []
    for number in range(9 * (seed % 3 == 0)):
        cost = rng.randrange(6)
        for attribute in rng.sample(FLEXIBLE, rng.randint(1, 3)):
            steps.append((f"s{number}", cost, attribute, rng.choice(["*", "*", *VALUES]), rng.choice(VALUES)))
    utilities = [(attribute, rng.choice(VALUES), rng.randint(-3, 3)) for attribute in "AE"]
    return {"costs": costs, "meta_actions": steps, "utilities": utilities, "benefit": 40}


def as_frames(prices):
    headers = {
        "costs": "attribute from to cost",
        "meta_actions": "step cost attribute from to",
        "utilities": "attribute value utility",
    }
    return prices | {
        name: pl.DataFrame([list(map(str, row)) for row in prices[name]], header.split(), orient="row")
        if prices[name]
        else None
        for name, header in headers.items()
    }


def listed_cost(prices, attribute, source, target):
    table = {row[:3]: math.inf if row[3] == "never" else row[3] for row in prices["costs"]}
    for patterns in ([(source, target)], [(source, "*"), ("*", target)], [("*", "*")]):
        if found := [table[key] for pattern in patterns if (key := (attribute, *pattern)) in table]:
            return max(found)
    return table.get(("*", "*", "*"), 0)


def change_cost(prices, attribute, source, target, of_object=False):
    if source == target:
        return 0
    if source is None:
        if of_object and listed_cost(prices, attribute, "*", target) == math.inf:
            return math.inf
        costs = [change_cost(prices, attribute, value, target) for value in VALUES if value != target]
        return max((cost for cost in costs if cost < math.inf), default=math.inf)
    worth = {value: utility for name, value, utility in prices["utilities"] if name == attribute}
    return listed_cost(prices, attribute, source, target) + worth.get(source, 0) - worth.get(target, 0)


def step_sets(prices, changes):
    """The cost of every set of steps that triggers `changes`, by their names."""
    steps = {}
    for name, cost, attribute, source, target in prices["meta_actions"]:
        steps.setdefault(name, (cost, []))[1].append((attribute, None if source == "*" else source, target))
    triggered = {}
    for name, (_, effects) in steps.items():
        met = [
            (change, effect)
            for change in changes
            for effect in effects
            if change[0] == effect[0] and (None in (change[1], effect[1]) or change[1] == effect[1])
        ]
        is_allowed = all(change_cost(prices, *effect) < math.inf for effect in effects)
        if is_allowed and all(change[2] == effect[2] for change, effect in met):
            triggered[name] = {change for change, effect in met if effect[1] in (None, change[1])}
    needed = {change for change in changes if change[1] != change[2]}
    return {
        names: sum(steps[name][0] for name in names)
        for size in range(1, len(needed) + 1)
        for names in itertools.combinations(sorted(triggered), size)
        if needed <= set().union(*(triggered[name] for name in names))
    }


def cost_of(prices, changes, of_object=False):
    """Infinite if forbidden, and None if no steps trigger it."""
    cost = sum(change_cost(prices, *change, of_object) for change in changes)
    if cost == math.inf or not prices["meta_actions"]:
        return cost
    sets = step_sets(prices, changes)
    return cost + min(sets.values()) if sets else None


def advice(rules, row, top, sort, prices=None):
    """The best (rule number, changes, cost) for one object."""
    found = []
    for number, rule in enumerate(rules, 1):
        wanted = rule.stable | {name: source for name, source, _ in rule.changes if source is not None}
        if rule.gain <= 0 or any(row[name] != value for name, value in wanted.items()):
            continue
        own = [(name, row[name] if row[name] in VALUES else None, target) for name, _, target in rule.changes]
        cost = prices and cost_of(prices, own, of_object=True)
        if prices and (cost is None or round(prices["benefit"] * rule.gain - cost, 9) <= 0):
            continue
        if sort in ("cost", "profit"):
            demerit = cost if sort == "cost" else round(cost - prices["benefit"] * rule.gain, 9)
        else:
            demerit = -getattr(rule, sort)
        found.append((demerit, number, [change for change in own if change[1] != change[2]], cost))
    best = []
    for _, number, changes, cost in sorted(found):
        if all(changes != earlier for _, earlier, _ in best):
            best.append((number, changes, cost))
    return best[:top]
