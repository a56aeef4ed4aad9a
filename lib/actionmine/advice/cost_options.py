"""The options that put a price on rules."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from actionmine.base.errors import UserError
from actionmine.base.options import Options, number, option, path, text

MOST_MONEY = 10**15

_TABLES = ("costs", "utilities", "meta_actions")


def money(value: Any) -> Fraction:
    wanted = "an amount such as 250 or 12.50"
    if abs(amount := number(value, wanted)) > MOST_MONEY:
        raise ValueError(f"{wanted}, up to {MOST_MONEY:.0e}")
    return amount


def worth(value: Any) -> Fraction | str:
    """An amount, or the name of a column of amounts."""
    is_name = isinstance(value, str) and re.search(r"[^\W\d_]", re.sub(r"(?<=\d)[eE](?=[+-]?\d)", "", value))
    return text(value) if is_name else money(value)


@dataclass(frozen=True, kw_only=True)
class CostOptions(Options):
    """Costs."""

    costs: Any = option(None, path, "FILE", "attribute,from,to,cost; * is any value, and `never` forbids")
    utilities: Any = option(None, path, "FILE", "attribute,value,utility: what having a value is worth")
    meta_actions: Any = option(None, path, "FILE", "step,cost,attribute,from,to: what causes each change")
    benefit: Fraction | str | None = option(None, worth, "AMOUNT|COLUMN", "the worth of one converted object")
    max_cost: Fraction | None = option(None, money, "AMOUNT", "drop rules that cost more for one object")

    def __post_init__(self) -> None:
        # In Python a frame may stand for a file, and it is no path to parse.
        frames = {name: table for name in _TABLES if hasattr(table := getattr(self, name), "columns")}
        vars(self).update(dict.fromkeys(frames))
        super().__post_init__()
        vars(self).update(frames)
        if self.max_cost is not None:
            self.require_costs("--max-cost")

    @property
    def has_costs(self) -> bool:
        return any(getattr(self, name) is not None for name in _TABLES)

    def require_costs(self, flag: str) -> None:
        if not self.has_costs:
            raise UserError(f"{flag} needs rules with a cost. Mine them with --costs or --meta-actions.")
