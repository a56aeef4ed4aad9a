"""What a report shows of the rows behind the first rules. It is never saved with them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import NO_TERM

EVERYONE = NO_TERM  # as a group; any other is a stable term

RuleKey = tuple[tuple[int, int], ...]  # each place's terms before and after


def keys_of(batch: RuleBatch) -> list[RuleKey]:
    rules = zip(batch.before.tolist(), batch.after.tolist(), strict=True)
    return [tuple(pair for pair in zip(*rule, strict=True) if pair[1] != NO_TERM) for rule in rules]


class Quote(NamedTuple):
    text: str
    groups: tuple[int, ...]  # that its row is in


@dataclass(frozen=True, eq=False)
class RuleEvidence:
    """Counts of rows, by group."""

    having: np.ndarray  # the from-values of its changes, whatever its stable terms
    reached: np.ndarray
    unwanted: np.ndarray  # of those reached
    before: list[Quote]  # best first; some of each group
    after: list[Quote]


@dataclass(frozen=True, eq=False)
class Evidence:
    groups: list[int]  # EVERYONE first
    rows: np.ndarray  # by group
    unwanted: np.ndarray
    rules: dict[RuleKey, RuleEvidence]
