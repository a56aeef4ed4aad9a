"""The measures of a rule that the page shows, each with its meaning."""

from typing import NamedTuple

from actionmine.report.rule_words import Wording


class Measure(NamedTuple):
    key: str
    name: str
    form: str  # count, points, ratio or money
    meaning: str  # may name the {rows}, and the {wanted} and {unwanted} outcomes


_WITH_EFFECTS = [
    Measure("converted", "converted", "count", "How many more {rows} would have {wanted}: effect × reach."),
    Measure("reach", "reach", "count", "The {rows} that fit the rule and for which its change is possible."),
    Measure(
        "effect",
        "effect",
        "points",
        "By how many points the change would raise those {rows}’ chance of {wanted}, with the other columns "
        "held fixed. From 50% to 60% is 10 points.",
    ),
    Measure("held_effect", "held-out effect", "points", "The effect on {rows} that the search never saw."),
    Measure(
        "gain",
        "raw gain",
        "points",
        "The share of {wanted} among {rows} that have the new values, less that among those with the old. "
        "They differ in other ways too, so go by the effect.",
    ),
]
_WITH_RAW_GAINS = [
    Measure("from_matches", "reach", "count", "The {rows} that fit the rule and have its old values."),
    Measure(
        "gain",
        "gain",
        "points",
        "The share of {wanted} among {rows} that have the new values, less that among those with the old, in "
        "points: from 50% to 60% is 10. Nothing is held fixed, so a change may well do less.",
    ),
    Measure("held_gain", "held-out gain", "points", "The gain on {rows} that the search never saw."),
    Measure(
        "confidence",
        "confidence",
        "ratio",
        "How cleanly the rule parts the two classes, from 0 to 1: {confidence}. It does not say how sure the "
        "rule is; the interval does.",
    ),
    Measure(
        "uplift", "uplift", "points", "By how many points the share of {wanted} in all {rows} would rise."
    ),
]
_COMMON = [
    Measure("support", "support", "count", "The {rows} that bear the rule out: {support}."),
    Measure("cost", "cost", "money", "Of making the change once."),
    Measure(
        "profit", "profit", "money", "The worth of those converted, less the cost for all who are reached."
    ),
]
_SIDES = {
    "two-sided": {
        "confidence": "the share of {unwanted} with the old values, times that of {wanted} with the new",
        "support": "the fewer of those with the old values and {unwanted}, and with the new and {wanted}",
    },
    "one-sided": {
        "confidence": "the share of {wanted} with the new values",
        "support": "those with the new values and {wanted}",
    },
}
_INTERVAL = (
    "What the data leaves open: such ranges hold the true value 19 times in 20. It allows for chance, "
    "but not for causes that the data lacks{picked}."
)


def measures_of(words: Wording) -> list[Measure]:
    batch = words.rules.batch
    names = {"rows": f"{words.noun}s", "wanted": words.wanted, "unwanted": words.unwanted}
    sides = _SIDES.get(str(words.rules.settings.get("measure")), _SIDES["two-sided"])
    names |= {name: text.format_map(names) for name, text in sides.items()}
    return [
        measure._replace(meaning=measure.meaning.format_map(names))
        for measure in [*(_WITH_EFFECTS if batch.has("effect") else _WITH_RAW_GAINS), *_COMMON]
        if batch.has(measure.key)
    ]


def meanings(words: Wording) -> dict[str, str]:
    picked = "" if words.rules.is_plan else ", nor for the rule being picked as one of the best"
    explained = {measure.name.capitalize(): measure.meaning for measure in measures_of(words)}
    return explained | {"95% interval": _INTERVAL.format(picked=picked)}
