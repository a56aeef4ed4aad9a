"""A rule set in a reader's words: its outcome, its rules as sentences, and its groups."""

from dataclasses import dataclass
from functools import cached_property

from actionmine.advice.evidence import RuleKey
from actionmine.advice.mined_rules import MinedRules
from actionmine.report.words import counted, listed, worded
from actionmine.tables.columns import Column
from actionmine.tables.layout import Layout

Phrase = list[str]  # plain words and users' values by turns


def joined(clauses: list[Phrase], link: str) -> Phrase:
    pieces = [""]
    for number, (first, *rest) in enumerate(clauses):
        pieces[-1] += link * bool(number) + first
        pieces += [*rest, ""] if len(rest) % 2 else rest
    return pieces


@dataclass(frozen=True, eq=False)
class Wording:
    rules: MinedRules

    @cached_property
    def layout(self) -> Layout:
        return worded(self.rules.layout)

    @property
    def noun(self) -> str:
        return "text" if self.rules.tweets else "row"

    def objects(self, count: int) -> str:
        return counted(int(count), self.noun)

    @property
    def source(self) -> str:
        return self._classes(self.rules.aim.sources)

    @property
    def target(self) -> str:
        return self._classes(self.rules.aim.targets)

    @property
    def unwanted(self) -> str:
        return f"{self.layout.decision.name} {self.source}"

    @property
    def wanted(self) -> str:
        return f"{self.layout.decision.name} {self.target}"

    @property
    def has_two_sides(self) -> bool:
        """Whether every class is in --from or in --to."""
        aim = self.rules.aim
        return len(aim.sources) + len(aim.targets) == len(aim.decision)

    @property
    def conversions(self) -> str:
        """What follows their number, in the shorter of the two ways where both are true."""
        aim = self.rules.aim
        is_shorter = self.has_two_sides and len(aim.sources) < len(aim.targets)
        return f"fewer with {self.unwanted}" if is_shorter else f"more with {self.wanted}"

    def column(self, term: int) -> Column:
        return self.layout.attributes[self.layout.attribute_of[term]]

    def name(self, term: int) -> str:
        return str(self.layout.terms["attribute"][term])

    def value(self, term: int) -> str | None:
        value: str | None = self.layout.terms["value"][term]
        return value

    def group_name(self, term: int) -> str:
        """The term with no value stands for the values that no rule names."""
        otherwise = f"not {self.column(term).topic}" if self.layout.is_topic[term] else "another value"
        return self.value(term) or otherwise

    def topics(self, rule: RuleKey) -> list[Column]:
        """Those that the rule removes."""
        return [self.column(old) for old, new in rule if old != new and self.layout.is_topic[old]]

    def action(self, rule: RuleKey) -> Phrase:
        flexible = [pair for pair in rule if pair[1] >= self.layout.first_flexible_term]
        first, *rest = joined([self._change(*pair) for pair in flexible], " and ")
        return [first[0].upper() + first[1:], *rest]

    def group(self, rule: RuleKey) -> Phrase:
        """Empty if the rule is for everyone."""
        stable = [[f"{self.name(t)} is ", self.group_name(t)] for t in self.conditions(rule)]
        return joined(stable, " and ") if stable else []

    def conditions(self, rule: RuleKey) -> list[int]:
        return [term for _, term in rule if term < self.layout.first_flexible_term]

    def _change(self, old: int, new: int) -> Phrase:
        name, source, target = self.name(new), self.value(old), self.value(new)
        if self.layout.is_topic[new]:
            topic = self.column(new).topic
            return ["deal with " if old != new else "leave " if target else "keep clear of ", topic]
        if old == new:
            return [f"keep {name} at ", str(target)]
        if source is None:
            return [f"set {name} to ", str(target)]
        return [f"change {name} from ", source, " to ", str(target)]

    def _classes(self, codes: tuple[int, ...]) -> str:
        return listed((self.layout.decision.values[code - 1] for code in codes), "or")
