"""The cheapest set of steps that triggers every change of a rule: weighted set cover, solved exactly."""

import numpy as np

from actionmine.base.compiled import Kernel

TRIGGERS, SPOILS = 1, -1


@Kernel
def cheapest_steps(
    actions: np.ndarray, is_change: np.ndarray, effects: np.ndarray, step_costs: np.ndarray, most_changes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each rule's least cost, infinite if no set will do, and its steps, padded with -1.

    `actions[rule, place]` is a row of `effects[action, step]`. Of equally cheap sets, the smallest wins.
    """
    costs = np.full(len(actions), np.inf)
    chosen = np.full((len(actions), max(most_changes, 1)), -1, np.int32)
    # By the set of changes triggered so far, as bits: the best way there.
    least = np.empty(1 << most_changes)
    sizes, last_steps, earlier = np.zeros((3, 1 << most_changes), np.int64)
    useful, covers = np.zeros((2, len(step_costs)), np.int64)
    for rule in range(len(actions)):
        everything = (1 << is_change[rule].sum()) - 1
        count = 0
        for step in range(len(step_costs)):
            cover, bit = 0, 1
            for place in range(actions.shape[1]):
                effect = effects[actions[rule, place], step]
                if effect == SPOILS:
                    cover = 0
                    break
                if is_change[rule, place]:
                    cover |= bit if effect == TRIGGERS else 0
                    bit <<= 1
            if cover:
                useful[count], covers[count] = step, cover
                count += 1
        least[: everything + 1] = np.inf
        least[0] = 0
        for done in range(everything):
            if least[done] == np.inf:
                continue
            first_open = ~done & (done + 1)  # some step must trigger it, so try only those
            for candidate in range(count):
                if covers[candidate] & first_open:
                    then, cost = done | covers[candidate], least[done] + step_costs[useful[candidate]]
                    is_tie = abs(cost - least[then]) <= 1e-13 * cost
                    if sizes[done] + 1 < sizes[then] if is_tie else cost < least[then]:
                        least[then], sizes[then] = cost, sizes[done] + 1
                        last_steps[then], earlier[then] = useful[candidate], done
        costs[rule], done = least[everything], everything
        while done and costs[rule] < np.inf:
            chosen[rule, sizes[done] - 1] = last_steps[done]
            done = earlier[done]
    return costs, chosen
