"""Synthetic customers whose outcome follows a known formula, so that advice can be held against the truth.

Who has which offer, and how they fare, both hang on the stable columns in ways that no linear model has:
thresholds, exclusive or, waves and products. `channel` and `theme` follow those columns too, and do nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from actionmine import Rule

STABLE = ["age", "spend", "region", "member"]
FLEXIBLE = {
    "offer": ["no", "yes"],
    "tier": ["basic", "plus", "top"],
    "call": ["no", "yes"],
    "channel": ["mail", "app", "shop"],
    "theme": ["light", "dark"],
}
IDLE = {"channel", "theme"}
QUESTION = {"decision": "outcome", "source": "bad", "target": "good", "stable": STABLE}

Columns = dict[str, np.ndarray]

# Each is between -1 and 1.
CONFOUNDERS: dict[str, Callable[[Columns], np.ndarray]] = {
    "thresholds": lambda x: 2.0 * ((x["age"] > 37) & (x["spend"] > 120)) - 1,
    "exclusive or": lambda x: 2.0 * ((x["age"] > 52) ^ (x["member"] == "yes")) - 1,
    "waves": lambda x: np.sin(x["age"] / 6),
    "products": lambda x: np.tanh((x["age"] - 49) / 15 * (np.log(x["spend"]) - 5) * 2),
    "three ways": lambda x: 2.0 * ((x["age"] < 60) & (x["member"] == "no") & (x["region"] <= "r1")) - 1,
}


def _expit(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))


@dataclass
class World:
    shape: str
    seed: int
    rows: int = 20_000

    @cached_property
    def columns(self) -> Columns:
        rng, rows = np.random.default_rng(self.seed), self.rows
        columns = {
            "age": rng.uniform(18, 80, rows).round(1),
            "spend": rng.lognormal(5, 0.7, rows).round(2),
            "region": rng.choice(["r0", "r1", "r2", "r3"], rows),
            "member": rng.choice(["no", "yes"], rows),
        }
        hidden = CONFOUNDERS[self.shape](columns)
        for name, values in FLEXIBLE.items():
            leanings = np.outer(hidden, np.linspace(0, rng.choice([-1.2, 1.2]), len(values)))
            columns[name] = np.array(values)[(leanings + rng.gumbel(size=leanings.shape)).argmax(axis=1)]
        return columns

    def chance(self, columns: Columns) -> np.ndarray:
        """Each lever works best for other customers."""
        hidden, rng = CONFOUNDERS[self.shape](columns), np.random.default_rng([self.seed, 1])
        offer, tier, call = rng.uniform(0.7, 1.3, 3)
        logits = self.seed % 3 * 0.75 - 1.5 + 1.1 * hidden + 0.3 * (columns["region"] == "r2")
        logits += (
            offer * (columns["offer"] == "yes") * (0.3 + 0.8 * (columns["member"] == "yes") + 0.2 * hidden)
        )
        logits += tier * (0.4 * (columns["tier"] == "plus") + 0.8 * (columns["tier"] == "top"))
        logits += call * (columns["call"] == "yes") * np.where(columns["region"] == "r0", 1.3, 0.4)
        return _expit(logits)

    @cached_property
    def table(self) -> pl.DataFrame:
        is_good = np.random.default_rng([self.seed, 2]).random(self.rows) < self.chance(self.columns)
        return pl.DataFrame(self.columns | {"outcome": np.where(is_good, "good", "bad")})

    def effects(self, values: dict[str, np.ndarray | str]) -> np.ndarray:
        """For each row, were it given these values."""
        changed = {name: np.broadcast_to(value, self.rows) for name, value in values.items()}
        return self.chance(self.columns | changed) - self.chance(self.columns)

    def applied(self, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """Whom it reaches, and each row's true effect."""
        reached = np.any([self.columns[c.attribute] != c.target for c in rule.changes], axis=0)
        for name, value in (rule.stable | {c.attribute: c.source for c in rule.changes if c.source}).items():
            if value.startswith("("):
                low, high = map(float, value[1:-1].split(","))
                reached &= (low < self.columns[name]) & (self.columns[name] <= high)
            else:
                reached &= self.columns[name] == value
        return reached, self.effects({change.attribute: change.target for change in rule.changes})

    def converted(self, plan: Iterable[Rule]) -> float:
        """How many more would truly be good, if each took the first rule that reaches it."""
        is_free, total = np.ones(self.rows, bool), 0.0
        for reached, effects in map(self.applied, plan):
            total += effects[reached & is_free].sum()
            is_free &= ~reached
        return total

    def most_converted(self) -> float:
        """If each got its own best single change, which no short plan can beat."""
        options = [self.effects({name: value}) for name, values in FLEXIBLE.items() for value in values]
        return float(np.max(options, axis=0).sum())


def write_wide_table(path: Path, rows: int, variables: int, values: int, one_hot: bool, seed: int) -> None:
    """A survey in which only the answer to q7 matters."""
    rng = np.random.default_rng(seed)
    answers = {f"q{number}": rng.integers(1, values + 1, rows) for number in range(variables)}
    outcome = np.where(rng.random(rows) < 0.2 + 0.3 * (answers["q7"] == 2), "good", "bad")
    if one_hot:
        answers = {f"{q}_{v}": (a == v).astype(int) for q, a in answers.items() for v in range(1, values + 1)}
    pl.DataFrame(answers | {"outcome": outcome}).write_csv(path)
