"""`lers`: the sets of terms that lead to each class."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, report_option
from actionmine.counting.tables import CountedTable
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.limits import MOST_CLASSES
from actionmine.io.options import ReadOptions
from actionmine.io.origin import Origin
from actionmine.mining.classical import marked_sets
from actionmine.mining.goal import marking_for, values_tried
from actionmine.mining.measures import NOT_SIGNIFICANT
from actionmine.mining.options import USUAL_LEVEL, SearchOptions, Support, level_or_off
from actionmine.mining.options import classes as class_names
from actionmine.mining.raising import Raising, raising_sets
from actionmine.mining.statistics import fisher_log_p, log_p_limits
from actionmine.pipelines.calls import opened
from actionmine.pipelines.diagnosis import why_no_rules
from actionmine.pipelines.preparation import prepare
from actionmine.report.classification import classification_result
from actionmine.rules.aims import Classes, class_codes
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.term_sets import TermSets
from actionmine.tables.layout import NO_TERM
from actionmine.tables.options import ColumnOptions
from actionmine.tweets.options import TweetOptions

Found = tuple[dict[int, TermSets], list[np.ndarray], list[str]]  # sets and their merits by class; notes

_OF_A_CLASS = Support(2, Fraction(1, 100))
_FEW_ROWS = 100


@dataclass(frozen=True, kw_only=True)
class LersOptions(Options):
    """Classification rules."""

    target: Classes | None = option(None, class_names, "A,B", "the classes (default: all)", flag="--to")
    significance: Fraction | str | None = option(
        None, level_or_off, "LEVEL|off", "the accepted chance of any rule from noise (default: 0.05)"
    )
    report: str | None = report_option()
    search: SearchOptions = group(SearchOptions)
    columns: ColumnOptions = group(ColumnOptions)
    tweets: TweetOptions = group(TweetOptions)
    read: ReadOptions = group(ReadOptions)

    @property
    def is_classical(self) -> bool:
        return self.search.paper or self.search.certainty is not None

    @property
    def level(self) -> Fraction | None:
        if self.significance is None:
            return None if self.is_classical else USUAL_LEVEL
        return self.significance if isinstance(self.significance, Fraction) else None


def lers(data: Any, **options: Any) -> ClassificationRules:
    """Find classification rules, with the options of `actionmine lers`."""
    parsed = LersOptions.from_keywords(options)
    with opened(data, parsed) as (engine, intake):
        rules = classification_rules(engine, intake, parsed)
    classification_result(rules, parsed.report, Origin.of(intake, parsed)).write_files()
    return rules


def classification_rules(engine: Engine, intake: Intake, options: LersOptions) -> ClassificationRules:
    prepared = prepare(engine, intake, options.columns, options.tweets)
    classes = sorted(class_codes(prepared.layout, options.target, "--to"))
    classes = classes or list(range(1, len(prepared.layout.decision) + 1))
    if len(classes) > MOST_CLASSES:
        raise UserError(
            f"--decision: {len(classes):,} classes pass the limit of {MOST_CLASSES:,}. Name fewer with --to."
        )
    table = prepared.fold(engine, central=not options.is_classical)
    find = _marked if options.is_classical else _raising
    found, merits, notes = find(engine, table, classes, options)
    sets = TermSets.concat([found[code] for code in classes])
    codes = np.repeat(classes, [len(found[code]) for code in classes])
    count = min(len(sets), options.search.top or len(sets))
    summary = [*prepared.summary, *[f"{count:,} rule{'s' * (count != 1)}."] * bool(count), *notes]
    return ClassificationRules(sets, codes, table.layout, summary).in_order(np.concatenate(merits))[
        : options.search.top
    ]


def _marked(engine: Engine, table: CountedTable, classes: list[int], options: LersOptions) -> Found:
    markings = dict.fromkeys(classes, marking_for(options.search, table))
    found, tally = marked_sets(engine, table, markings)
    if (limits := _log_p_limits(table, classes, options)) is not None:
        for code, sets in found.items():
            other_hits, other_rows = table.class_rows(code) - sets.hits, table.rows - sets.matches
            log_p = fisher_log_p(sets.hits, sets.matches, other_hits, other_rows, tiny=table.is_tiny)
            found[code] = sets[log_p <= limits[(sets.terms != NO_TERM).sum(axis=1)]]
            tally[NOT_SIGNIFICANT] += len(sets) - len(found[code])
    merits = [found[code].hits for code in classes]
    if any(map(len, merits)):
        return found, merits, []
    return found, merits, [why_no_rules(tally, markings[classes[0]], table.rows, options.search.paper)]


def _raising(engine: Engine, table: CountedTable, classes: list[int], options: LersOptions) -> Found:
    longest, limits = (
        options.search.longest(len(table.layout.attributes)),
        _log_p_limits(table, classes, options),
    )
    wanted = [Raising(code, _min_hits(table, code, options.search), longest, limits) for code in classes]
    raised = table.searched(
        engine, classes, lambda counter: [raising_sets(counter, table, w) for w in wanted]
    )
    notes = []
    if not any(len(each.sets) for each in raised):
        notes.append(_why_none_raise(table, wanted))
    if repeats := sum(each.repeats for each in raised):
        notes.append(f"Left out {repeats:,} that match just the same rows as another.")
    if lengths := [each.narrowed_from for each in raised if each.narrowed_from]:
        notes.append(
            f"Sets of {min(lengths)} or more terms were too many to try them all, "
            "so only the most promising shorter ones were extended."
        )
    found = {code: each.sets for code, each in zip(classes, raised, strict=True)}
    return found, [each.merits for each in raised], [*notes, *_restating_notes(table, found)]


def _restating_notes(table: CountedTable, found: dict[int, TermSets]) -> list[str]:
    """Such a column may be a true cause or a mere copy, and only the user can tell."""
    layout, telling = table.layout, set()
    for code, sets in found.items():
        certain = sets[(sets.hits == sets.matches) & (sets.terms[:, 1:] == NO_TERM).all(axis=1)]
        hits = np.bincount(layout.attribute_of[certain.terms[:, 0]], certain.hits)
        telling |= set(np.flatnonzero(hits >= max(1, table.class_rows(code))).tolist())
    return [
        f"{layout.attributes[attribute].name!r} alone tells a class from all others. "
        "If it only restates the decision, leave it out with --ignore."
        for attribute in sorted(telling)
    ]


def _min_hits(table: CountedTable, code: int, options: SearchOptions) -> int:
    """By default, a rare class is not asked for more rows than it can give."""
    usual = options.min_rows(table.rows)
    return usual if options.min_support else min(usual, _OF_A_CLASS.of(table.class_rows(code)))


def _log_p_limits(table: CountedTable, classes: list[int], options: LersOptions) -> np.ndarray | None:
    if not options.level:
        return None
    longest = options.search.longest(len(table.layout.attributes))
    return log_p_limits(options.level / len(classes), values_tried(table), longest)


def _why_none_raise(table: CountedTable, wanted: list[Raising]) -> str:
    if all(table.class_rows(each.target) in (0, table.rows) for each in wanted):
        return "No rules: the class holds every row or none, so nothing can raise its share."
    if all(table.class_rows(w.target) < w.min_hits or not len(table.terms_in(w.min_hits)) for w in wanted):
        least = min(each.min_hits for each in wanted)
        return f"No rules: no term has --min-support ({least:,} rows) in a class. Try a lower one."
    if wanted[0].log_p_limits is None:
        return "No rules: no term with enough --min-support raises a class's share. Try other columns."
    cure = (
        "For a table this small, try --paper" if table.rows < _FEW_ROWS else "Try more rows or other columns"
    )
    return (
        f"No rules: no term raises a class's share beyond chance. {cure}, or --significance off to see all."
    )
