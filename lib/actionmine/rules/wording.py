"""Shares and effects as people read them, with no more digits than it takes to see the difference."""

import math


def _decimals(points: float) -> int:
    """Two significant digits, or whole numbers."""
    return min(4, max(0, 1 - math.floor(math.log10(abs(points))))) if points else 0


def shown_effect(effect: float, *interval: float) -> str:
    """In points of a percentage: `+13 (10 to 16)`."""
    decimals = _decimals(100 * effect)
    ends = " to ".join(f"{100 * end:z.{decimals}f}" for end in interval)
    return f"{100 * effect:+z.{decimals}f}" + f" ({ends})" * bool(interval)


def shown_shares(*shares: float) -> list[str]:
    """As percentages. Those near 0% or 100% keep their digits."""
    decimals = max(_decimals(100 * min(share, 1 - share)) for share in shares)
    return [f"{100 * share:.{decimals}f}%" for share in shares]
