"""The options that put a price on rules."""

from dataclasses import dataclass

from actionmine.options import Options


@dataclass(frozen=True, kw_only=True)
class CostOptions(Options):
    """Costs."""
