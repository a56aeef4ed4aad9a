"""What a plan would really convert. It flatters the rows that chose it, so others must value it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from actionmine.advice.plans import Action, ranks_taken
from actionmine.effects.comparing import Comparison, Study
from actionmine.effects.judging import Finding

FOLDS = 4

_FROM_VALUES = 4  # tried where a from-value is open


def comparisons(plan: Sequence[Action], study: Study) -> Iterator[Comparison]:
    """Each action's takers, beside the rows with its new values that would have taken it with the old."""
    layout, sample, possible = study.layout, study.sample, study.possible
    ranks = ranks_taken(plan, sample.objects, possible)
    for rank, action in enumerate(plan):
        takers = ranks == rank
        rows = np.flatnonzero(sample.objects.having(layout, [*action.conditions, *action.after]))
        arrived, objects = np.zeros(len(ranks), np.bool_), sample.objects.take(rows)
        attributes = layout.attribute_of[action.after]
        old = np.zeros(int(takers.sum()), np.int64)
        for attribute in attributes:
            old = old * (len(layout.attributes[attribute]) + 1) + sample.objects.codes[attribute][takers]
        _, firsts, sizes = np.unique(old, return_index=True, return_counts=True)
        for row in np.flatnonzero(takers)[firsts[np.argsort(-sizes, kind="stable")[:_FROM_VALUES]]]:
            before = [layout.offsets[a] + sample.objects.codes[a][row] for a in attributes]
            would_take = ranks_taken(
                plan[: rank + 1], objects.given(layout, before, sample.typical), possible
            )
            arrived[rows[would_take == rank]] = True
        if not arrived.any():
            arrived[rows] = True
        yield Comparison(study, takers, arrived, action.after)


def kept_share(study: Study, choose: Callable[[Study], list[Action]], seed: int) -> float:
    """How much of what plans promise on their own rows they convert on new ones, by cross-validation."""
    copies = study.sample.copies
    folds = np.random.default_rng(seed).multinomial(copies.astype(np.int64), [1 / FOLDS] * FOLDS).T / copies
    promised = converted = 0.0
    for unseen in folds:
        if not (unseen < 1).any():
            continue
        partial = study.seeing(1 - unseen)
        for comparison in comparisons(choose(partial), partial):
            own, new = comparison.estimate(partial.seen), comparison.estimate(unseen)
            promised += own.steadied * float(new.reach)
            converted += float(new.effect * new.reach) if new.matched else 0.0
    return min(1.0, max(0.0, converted / promised)) if promised > 0 else 0.0


def valued(plan: Sequence[Action], study: Study, share: float) -> list[tuple[Finding, np.ndarray]]:
    """Each action's effect on its takers, cut to the `share` that would be kept; and their rows."""
    found = []
    for action, comparison in zip(plan, comparisons(plan, study), strict=True):
        estimate = comparison.estimate()
        effect = share * estimate.steadied if estimate.matched else 0.0
        shift = comparison.shift_for(effect, None) if effect > 0 else 0.0
        found.append((Finding(*action, effect, estimate.doubt, shift), comparison.reached))
    return found


def total_error(plan: Sequence[Action], errors: np.ndarray) -> float:
    """Of a sum over actions. Those that lead to the same values share rows, so they err together."""
    by_values: dict[tuple[int, ...], float] = {}
    for action, error in zip(plan, errors.tolist(), strict=True):
        by_values[tuple(action.after)] = by_values.get(tuple(action.after), 0) + error
    return float(np.sqrt(sum(error**2 for error in by_values.values())))
