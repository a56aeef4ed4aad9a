"""Chances, effects and advice from rules with effects, one object and one rule at a time."""

import bisect
import itertools
import math
import random

from tests.rules.naive_advice import VALUES, cost_of


def planted_rows(seed, count, strays=0.0):
    """Changes interact, A = v2 never goes with B = v1, and F has gaps. `strays` are new values and gaps."""
    rng, rows = random.Random(seed), []
    while len(rows) < count:
        row = {name: rng.choice(VALUES) for name in "ABCEF"} | {"N": str(rng.randrange(1000) / 10)}
        if (row["A"], row["B"]) == ("v2", "v1"):
            continue
        a, b, c, e, f = (VALUES.index(row[name]) for name in "ABCEF")
        logit = -3.2 + 0.7 * a + (b == 1) + 0.4 * f + 1.8 * (e == 2) * (c == 0) + 1.5 * (e == 1) * (f == 2)
        row["D"] = "d1" if rng.random() < 1 / (1 + math.exp(-logit - float(row["N"]) / 60)) else "d0"
        row["F"] = row["F"] if rng.random() > 0.1 else None
        rows.append(row | {name: rng.choice([None, "new"]) for name in "ABCEFN" if rng.random() < strays})
    return rows


class Naive:
    def __init__(self, rules, prices=None):
        self.rules, self.prices, self.forecast = list(rules), prices, rules.forecast
        self.columns, self.shifts = rules.layout.attributes, rules.batch.column("shift")
        terms = rules.layout.terms.rows()
        self.never = {(terms[one], terms[other]) for one, other in self.forecast.possible.never}
        self.typical = dict(zip(terms, self.forecast.typical, strict=True))

    def read(self, row):
        """Each column's value as it prints, its code or None if unknown, and its number."""
        cells = {}
        for attribute, column in enumerate(self.columns):
            cell, values, number = row.get(column.name), column.values.to_list(), None
            if column.is_binned and cell not in (None, "new"):
                number = float(cell)
                cell = values[bisect.bisect_left(column.keys.to_list(), number)]
            if cell in values:
                cells[column.name] = cell, values.index(cell) + 1, number
            else:
                is_gap = cell is None and column.name in row and attribute in self.forecast.gaps
                cells[column.name] = None, 0 if is_gap else None, self.typical[column.name, None]
        return cells

    def chance(self, cells, numbers=()):
        """After taking the rules of these numbers."""
        cells = dict(cells)
        for name, _, target in (change for n in numbers for change in self.rules[n - 1].changes):
            values = next(column.values.to_list() for column in self.columns if column.name == name)
            cells[name] = target, values.index(target) + 1, self.typical[name, target]
        model, listed = self.forecast.model, list(cells.values())
        logit = model.intercept + sum(self.shifts[number - 1] for number in numbers)
        for attribute, table in model.tables.items():
            logit += table[-1 if listed[attribute][1] is None else listed[attribute][1]]
        for product, weight in model.products.items():
            logit += weight * math.prod(_factor(factor, *listed[factor.attribute][1:]) for factor in product)
        return round(1 / (1 + math.exp(-logit)), 6)

    def is_possible(self, cells, changes):
        after = {name: cell[0] for name, cell in cells.items()} | {name: new for name, _, new in changes}
        return not any(
            ((name, new), term) in self.never for name, _, new in changes for term in after.items()
        )

    def reaching(self, cells):
        """The number of each rule that reaches the object, with its changes from the object's own values."""
        for number, rule in enumerate(self.rules, 1):
            wanted = rule.stable | {name: old for name, old, _ in rule.changes if old is not None}
            own = [(name, cells[name][0], new) for name, _, new in rule.changes]
            fits = all(cells[name][0] == value for name, value in wanted.items())
            if fits and any(old != new for _, old, new in own) and self.is_possible(cells, own):
                yield number, own

    def narrowest(self, cells):
        def breadth(found):
            rule = self.rules[found[0] - 1]
            stays = sum(old == new for _, old, new in rule.changes)
            return -len(rule.stable) - stays, sum(old is None for _, old, _ in rule.changes), found[0]

        by_values = {}
        for number, own in sorted(self.reaching(cells), key=breadth):
            by_values.setdefault(tuple(own), (number, own))
        return list(by_values.values())

    def cost(self, changes):
        """None if it cannot be had."""
        cost = cost_of(self.prices, changes, of_object=True) if self.prices else 0
        return None if cost == math.inf else cost

    def advice(self, row, sort, top):
        """The chance, and the best (rule, changes, effect)."""
        cells, found = self.read(row), []
        chance = self.chance(cells)
        for number, own in self.narrowest(cells):
            rule, cost = self.rules[number - 1], self.cost(own)
            effect = round(self.chance(cells, [number]) - chance, 6)
            if cost is None or effect < min(0.01, rule.effect / 4):
                continue
            profit = round(self.prices["benefit"] * effect - cost, 6) if self.prices else 1
            own_numbers = {"effect": effect, "profit": profit, "cost": -cost}
            merit = own_numbers[sort] if sort in own_numbers else getattr(rule, sort)
            found += [(-merit, -effect, number, [c for c in own if c[1] != c[2]])] * (profit > 0)
        best, changed = [], set()
        for _, effect, number, changes in sorted(found):
            if changed.isdisjoint(names := {name for name, _, _ in changes}):
                best.append((number, changes, -effect))
                changed |= names
        return chance, best[:top]

    def least_set(self, row, goal, max_cost=math.inf):
        """The (cost, size, chance) of the best of all sets of actions that get there, or None."""
        cells = self.read(row)
        helpful = [
            found for found in self.narrowest(cells) if self.chance(cells, found[:1]) > self.chance(cells)
        ]
        enough = []
        for chosen in _compatible(helpful):
            changes = sorted({change for _, own in chosen for change in own}, key=str)
            chance = self.chance(cells, [number for number, _ in chosen])
            if chosen and chance >= goal and self.is_possible(cells, changes):
                cost, size = self.cost(changes), sum(old != new for _, old, new in changes)
                enough += [(cost, size, -chance)] if cost is not None and cost <= max_cost else []
        return next(((cost, size, -chance) for cost, size, chance in sorted(enough)), None)


def _compatible(actions, chosen=()):
    """Two actions may name one column only if both leave it as it is."""
    yield chosen
    for place, action in enumerate(actions):
        pairs = itertools.product(action[1], (change for _, own in chosen for change in own))
        if all(one[0] != other[0] or one[1] == one[2] == other[2] for one, other in pairs):
            yield from _compatible(actions[place + 1 :], (*chosen, action))


def _factor(factor, code, number):
    if code is None:
        return factor.average
    if factor.code >= 0:
        return code == factor.code
    if factor.low == factor.high:
        return number > factor.low
    return min(1, max(0, (number - factor.low) / (factor.high - factor.low)))
