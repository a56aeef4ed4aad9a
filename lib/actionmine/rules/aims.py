"""The change of class that rules are to bring about."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from actionmine.base.errors import UserError
from actionmine.tables.columns import Column
from actionmine.tables.layout import Layout

UNWANTED, WANTED, BESIDE = 0, 1, 2  # a row's kind: in a --from class, in a --to class, or in neither

Classes = str | tuple[str, ...]  # as typed: one text, which may be a comma list, or whole names

_LIST_ITEM = re.compile(r'\s*"([^"]*)"|\s*([(\[][^()\[\]]*[)\]])\s*(?=,|$)|([^,]+)')
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Aim:
    decision: Column
    sources: tuple[int, ...]  # codes, rising
    targets: tuple[int, ...]

    @classmethod
    def of(cls, layout: Layout, source: Classes | None, target: Classes | None, among: str = "") -> Self:
        """A side that is not named takes all the other classes."""
        decision, every = layout.decision, set(range(1, len(layout.decision) + 1))
        sources, targets = (
            class_codes(layout, source, f"--from{among}"),
            class_codes(layout, target, f"--to{among}"),
        )
        if both := sources & targets:
            raise UserError(
                f"--from and --to are the same class, {decision.values[min(both) - 1]!r}. "
                "An action rule needs two different ones."
            )
        sources, targets = sources or every - targets, targets or every - sources
        if not (sources and targets):
            raise UserError(
                f"Every row's {decision.name!r} is on one side of the change. Name fewer classes."
            )
        return cls(decision, tuple(sorted(sources)), tuple(sorted(targets)))

    @cached_property
    def kinds(self) -> np.ndarray:
        """By the decision's code."""
        kinds = np.full(len(self.decision) + 1, BESIDE, np.uint8)
        kinds[list(self.sources)], kinds[list(self.targets)] = UNWANTED, WANTED
        return kinds

    @property
    def record(self) -> dict[str, str]:
        source, target = (",".join(self._names(codes)) for codes in (self.sources, self.targets))
        return {"attribute": self.decision.name, "from": source, "to": target}

    def notes(self) -> list[str]:
        others = self._names(tuple(np.flatnonzero(self.kinds == BESIDE)[1:]))
        more = f" and {len(others) - _NAMES_SHOWN:,} more" * (len(others) > _NAMES_SHOWN)
        listed = ", ".join(others[:_NAMES_SHOWN]) + more
        return [f"Other classes, which count as not wanted: {listed}."] * bool(others)

    def _names(self, codes: tuple[int, ...]) -> list[str]:
        return self.decision.values.gather(np.array(codes, np.int64) - 1).to_list()


def class_codes(layout: Layout, typed: Classes | None, flag: str) -> set[int]:
    def code(name: str) -> int:
        return layout.decision.code_of(name, layout.spelling, flag, "class")

    if not isinstance(typed, str):
        return set(map(code, typed or ()))
    items = [name for parts in _LIST_ITEM.findall(typed) if (name := "".join(parts).strip())]
    try:  # a class's own name may hold a comma
        return {code(typed)}
    except UserError:
        if items in ([], [typed]):
            raise
    return set(map(code, items))
