"""What `arogs` and `plan` do before they estimate anything: a sample, what is possible, and a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from actionmine.effects.comparing import Study
from actionmine.effects.findings import least_support
from actionmine.effects.possible import Possible
from actionmine.effects.restating import restates_decision, restating_others
from actionmine.effects.sampling import MINED_ROWS, DrawSample, Sample
from actionmine.effects.tallies import CountRules
from actionmine.flow import Dataset, Engine
from actionmine.mining.options import RuleOptions
from actionmine.pipelines.questions import Question

_NAMES_SHOWN = 25


@dataclass(frozen=True, eq=False)
class Groundwork:
    question: Question
    coded: Dataset  # all rows, for exact counts
    rows: int
    study: Study
    held: Sample
    restating: dict[int, str]  # attributes that were left out, with what they restate

    @property
    def groups(self) -> list[int]:
        """The attributes that may name a group."""
        return [a for a in range(self.study.layout.stable_count) if a not in self.question.unmined]

    @property
    def flexible(self) -> list[int]:
        return [a for a in self.study.attributes if a >= self.study.layout.stable_count]

    @cached_property
    def worths(self) -> np.ndarray | None:
        """By row of the sample, if --benefit names a column. A missing worth is the median."""
        pricing = self.question.pricing
        if not pricing or pricing.worth is None:
            return None
        amounts = self.study.sample.objects.amounts(self.study.layout, pricing.worth)
        return np.where(np.isfinite(amounts), amounts, np.nanmedian(amounts))

    def notes(self) -> list[str]:
        columns, sample = self.study.layout.attributes, self.study.sample
        lines = [
            f"Left out {columns[a].name!r}: it only restates {what}. Name it in --flexible to mine it."
            for a, what in self.restating.items()
        ]
        held = [
            "the other topics" if columns[a].kind == "topic" else columns[a].name
            for a in self.study.attributes
        ]
        if len(self.study.attributes) > 1:
            lines.append(f"Held fixed, where not changed: {_listed(list(dict.fromkeys(held)))}.")
        else:
            lines.append("Nothing was held fixed, as there is no other stable or flexible column.")
        if self.question.unused:
            lines.append(
                f"Not held fixed: {_listed(self.question.unused)}. To hold one fixed, use --control."
            )
        if not sample.is_whole:
            lines.append(f"Effects come from a sample of {sample.objects.count:,} rows; counts from all.")
        return lines


@contextmanager
def groundwork(engine: Engine, question: Question) -> Iterator[Groundwork]:
    prepared, layout = question.prepared, question.layout
    complete = prepared.recipe.complete if prepared.recipe else None
    draw = DrawSample(layout, question.aim, engine.partitions(prepared.rows), complete)
    coded = engine.run(draw, prepared.rows)
    sample, held = draw.samples(coded)
    question.check_sizes(lambda kind: (sample.kinds == kind).sum(), held.objects.count)
    named = set(map(layout.spelling.key_of, question.options.columns.flexible))
    unnamed = [
        attribute
        for attribute in range(layout.stable_count, len(layout.attributes))
        if not prepared.recipe and layout.spelling.key_of(layout.attributes[attribute].name) not in named
    ]
    restating = {attribute: "the decision" for attribute in unnamed if restates_decision(sample, attribute)}
    attributes = [a for a in range(len(layout.attributes)) if a not in {*restating, *question.unheld}]

    def count(sets: np.ndarray) -> np.ndarray:
        return CountRules(layout, sets, sets[:, :0]).run_on(engine, coded).sum(axis=(1, 2))

    engine.progress.begin("fit the model")
    # One thread adds in one order, so that the number of cores changes no digit.
    with threadpool_limits(1, "blas"):
        suspects = [attribute for attribute in unnamed if attribute not in restating]
        restating |= dict.fromkeys(restating_others(sample, suspects, attributes), "other columns")
        attributes = [attribute for attribute in attributes if attribute not in restating]
        study = Study(sample, attributes, Possible.found(sample, attributes, count))
        yield Groundwork(question, coded, coded.tally()[MINED_ROWS], study, held, restating)


def settings_of(options: RuleOptions, ground: Groundwork) -> dict[str, object]:
    """What a reader of the rules needs to know of how they were found."""
    levels = {
        "certainty": options.search.certainty,
        "significance": options.significance_level,
        "holdout": options.holdout,
        "fdr": options.holdout and options.fdr,
    }
    return {
        "rows": ground.rows,
        "algorithm": options.algorithm,
        "measure": options.measure,
        "min_support": least_support(options, ground.rows),
        "min_confidence": float(options.least_confidence),
        "max_length": options.search.longest(len(ground.groups) + len(ground.flexible)),
        **{name: None if level is None else float(level) for name, level in levels.items()},
        "prune": options.prune,
        "sort": options.order,
    }


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {len(names) - _NAMES_SHOWN:,} more" * (
        len(names) > _NAMES_SHOWN
    )
