"""Finds the rules that are advice: single changes first, then combinations of those that matter."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from actionmine.base.errors import UserError
from actionmine.effects.judging import CHANCE, IMPOSSIBLE, Conditions, Finding, Judge
from actionmine.effects.moves import NOT_ALLOWED
from actionmine.effects.objects import Changes
from actionmine.effects.screening import Cells
from actionmine.flow.engine import Progress
from actionmine.rules.batches import RuleBatch
from actionmine.tables.layout import NO_TERM, Layout

UNEXAMINED = "promising changes that were not estimated"
MOST_ESTIMATES = 20_000  # of distinct sets of changes, for rules that the classical search offers

_BUDGETS = (
    1000,
    40,
    20,
    10,
)  # the most promising sets of 1, 2, 3 and more changes, unless --top asks for more
_LENIENCE = 1.2  # by which a glance's z may fall short
_LEVERS = 10  # attributes that are combined with each other
_MOST_CELLS = (1000, 300)  # for one change, and for several

Attributes = tuple[int, ...]


@dataclass
class AdviceSearch:
    judge: Judge
    flexible: list[int]
    allows: Callable[[np.ndarray, np.ndarray], np.ndarray]  # terms before and after, one by one
    progress: Progress
    top: int | None = None
    tally: Counter[str] = field(init=False)

    def __post_init__(self) -> None:
        self.tally, self._study = self.judge.tally, self.judge.study
        self._longest = len(self.judge.term_limits) - 1

    def findings(self) -> list[Finding]:
        found: list[Finding] = []
        worked: set[Attributes] = set()
        for count in range(1, self._longest + 1):
            tied = set(self._tied(found)) if count == 2 else set()
            interacting = self._interacting(count)
            plain = [(a,) for a in self.flexible] if count == 1 else self._extended(worked, found)
            merits: dict[Changes, float] = {}
            for changed, kept in sorted({*interacting, *((changed, ()) for changed in (*plain, *tied))}):
                if sum(self._study.layout.attributes[a].kind == "topic" for a in changed) > 1:
                    continue  # two troubles at once would only repeat the rule of each
                for changes, merit in self._promising(changed, kept, changed in tied):
                    merits[changes] = max(merit, merits.get(changes, 0))
            # Changes that only work together come first, since no shorter rule stands in for them.
            special = tied | {changed for changed, _ in interacting}
            ranked = sorted(
                merits, key=lambda c: (count > 1 and self._changed(c) not in special, -merits[c], c)
            )
            budget = max(_BUDGETS[min(count, len(_BUDGETS)) - 1], self.top or 0)
            self.tally[UNEXAMINED] += len(ranked[budget:])
            new = [f for changes in self._shown(ranked[:budget]) for f in self.judge.rules_for(changes)]
            worked = {self._changed(finding.changes) for finding in new} - tied
            found += new
        return _without_needless_moves(found, self._study.layout)

    def among(self, offered: RuleBatch, earns: bool) -> list[Finding]:
        """Those of the classical search's rules that hold."""
        layout, limits = self._study.layout, self.judge.effect_limits
        is_allowed = self.allows(offered.before, offered.after).all(axis=1)
        self.tally[NOT_ALLOWED] += int((~is_allowed).sum())
        before, after = offered.before[is_allowed], offered.after[is_allowed]
        # An attribute counts twice where it changes, and three times where its from-value is open.
        roles = (
            3 * layout.attribute_of[after]
            + (before != after)
            + (before == layout.offsets[layout.attribute_of[after]])
        )
        order = np.lexsort(roles.T)
        merits = np.full(len(after), -np.inf)
        for rules in np.split(order, 1 + np.flatnonzero(np.diff(roles[order], axis=0).any(axis=1)))[
            : len(order)
        ]:
            attributes, role = np.divmod(roles[rules[0]], 3)
            changed, kept = (np.flatnonzero((role == number) & (attributes >= 0)) for number in (1, 0))
            if not {*attributes[attributes >= 0].tolist()} <= {*self.flexible, *self.judge.groups}:
                continue
            places, length = np.append(changed, kept), int((attributes >= 0).sum())
            cells = Cells(self._study, attributes[changed].tolist(), attributes[kept].tolist())
            glance = cells.glance(before[rules][:, places], after[rules][:, places])
            passes = (glance.z >= limits[length] - _LENIENCE) | (len(places) < length)
            if earns:
                passes &= glance.weakest_z >= self.judge.term_limits[length] - _LENIENCE
            merits[rules[passes]] = glance.converted[passes]
            self.tally[CHANCE] += int((~passes).sum())
        rules = np.flatnonzero(merits > -np.inf)
        rules = rules[np.lexsort([*before[rules].T, *after[rules].T, -merits[rules]])]
        if self.top:
            budget = max(_BUDGETS[0], 10 * self.top)
            self.tally[UNEXAMINED] += len(rules[budget:])
            rules = rules[:budget]
        groups: dict[Changes, list[Conditions]] = {}
        for old, new in zip(before[rules].tolist(), after[rules].tolist(), strict=True):
            changes = tuple(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
            groups.setdefault(changes, []).append(tuple(t for t in new if t != NO_TERM and t in old))
            if len(groups) > MOST_ESTIMATES:
                raise UserError(
                    f"The changes to estimate pass the limit of {MOST_ESTIMATES:,}. "
                    "Ask for the best with --top N, lower --max-length, or use --paper for raw gains."
                )
        judged = (
            self.judge.rule(c, conditions, earns)
            for c in self._shown(list(groups))
            for conditions in groups[c]
        )
        return list(itertools.chain.from_iterable(judged))

    def with_open_values(self, findings: list[Finding]) -> list[Finding]:
        """As ARoGS has them: of several changes, only one states its from-value."""
        layout, opened = self._study.layout, set()
        for conditions, changes, *_ in findings:
            unstated = [(int(layout.offsets[layout.attribute_of[after]]), after) for _, after in changes]
            may_open = self.allows(*np.array(unstated).T)
            unstated = [
                pair if may else own for pair, own, may in zip(unstated, changes, may_open, strict=True)
            ]
            for place, change in enumerate(changes):
                opened.add(((*unstated[:place], change, *unstated[place + 1 :]), conditions))
        return [found for rule in sorted(opened) for found in self.judge.rule(*rule, earns=False)]

    def _shown(self, sets: list[Changes]) -> Iterator[Changes]:
        self.progress.begin("estimate effects", len(sets))
        for changes in sets:
            yield changes
            self.progress.advance()

    def _changed(self, changes: Changes) -> Attributes:
        return tuple(int(self._study.layout.attribute_of[after]) for _, after in changes)

    def _promising(
        self, changed: Attributes, kept: Attributes, is_tied: bool
    ) -> Iterator[tuple[Changes, float]]:
        count, length = len(changed), len(changed) + len(kept)
        cells = Cells(self._study, changed, kept)
        before, after = cells.pairs(_MOST_CELLS[length > 1])
        glance = cells.glance(before, after)
        passes = glance.z >= self.judge.effect_limits[length] - _LENIENCE
        passes &= is_tied | (glance.weakest_z >= self.judge.term_limits[length] - _LENIENCE)
        self.tally[CHANCE] += int((~passes).sum()) * (length == 1)
        is_allowed = self.allows(before, after).all(axis=1)
        self.tally[NOT_ALLOWED] += int((passes & ~is_allowed).sum())
        rules = np.flatnonzero(passes & is_allowed)
        possible, objects = self._study.possible, self._study.sample.objects
        for rule in rules.tolist():
            changes = tuple(zip(before[rule, :count].tolist(), after[rule, :count].tolist(), strict=True))
            if possible.barred(new for _, new in changes) == [] or possible.reached(objects, changes).any():
                yield changes, float(glance.converted[rule])
            else:
                self.tally[IMPOSSIBLE] += 1

    def _interacting(self, count: int) -> set[tuple[Attributes, Attributes]]:
        """The changed and kept attributes of the model's products, which may have no effect alone."""
        found = set()
        for product in self._study.model.products:
            attributes = [factor.attribute for factor in product]
            changed = tuple(a for a in attributes if a in self.flexible)
            kept = tuple(a for a in attributes if a in self.judge.groups)[: self._longest - count]
            if len(changed) == count and len(product) > 1:
                found.add((changed, kept))
        return found

    def _levers(self, found: Iterable[Finding]) -> list[int]:
        effects = sorted((-f.effect, self._changed(f.changes)[0]) for f in found if len(f.changes) == 1)
        return list(dict.fromkeys(attribute for _, attribute in effects))[:_LEVERS]

    def _extended(self, worked: set[Attributes], found: list[Finding]) -> list[Attributes]:
        levers = self._levers(found)
        larger = {
            tuple(sorted({*smaller, lever})) for smaller in worked for lever in levers if lever not in smaller
        }
        return [
            attributes
            for attributes in larger
            if {*attributes} <= {*levers}
            and worked.issuperset(itertools.combinations(attributes, len(attributes) - 1))
        ]

    def _tied(self, found: list[Finding]) -> Iterator[Attributes]:
        """Pairs of attributes that may have to change together, such as one-hot columns of one variable."""
        first, second = self._study.layout.attribute_of[self._study.possible.never.T].tolist()
        matter = self._study.model.attributes | set(self._levers(found))
        for pair in set(zip(first, second, strict=True)):
            if pair[0] in matter and {*pair} <= {*self.flexible}:
                yield tuple(sorted(pair))


def _without_needless_moves(findings: list[Finding], layout: Layout) -> list[Finding]:
    """Drops a move to a far interval where a nearer one does about as well."""
    needless = set()
    ladders: dict[tuple[object, ...], list[tuple[int, Finding]]] = {}
    for finding in findings:
        for before, after in finding.changes:
            if layout.attributes[layout.attribute_of[after]].is_binned:
                others = tuple(change for change in finding.changes if change[1] != after)
                ladder = ladders.setdefault((finding.conditions, others, before, after > before), [])
                ladder.append((abs(after - before), finding))
    for ladder in ladders.values():
        best = -np.inf
        for _, finding in sorted(ladder):
            if finding.effect - finding.error <= best:
                needless.add(finding)
            else:
                best = finding.effect
    return [finding for finding in findings if finding not in needless]
