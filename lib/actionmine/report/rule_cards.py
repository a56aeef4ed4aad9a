"""The first rules as cards: what to do, for whom, for how many and how sure, with what shows it."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from actionmine.advice.evidence import Evidence, Quote, RuleEvidence, RuleKey, keys_of
from actionmine.advice.examples import FIRST_RULES, QUOTES
from actionmine.report.page import Bar
from actionmine.report.rule_words import Phrase, Wording
from actionmine.report.words import about, money
from actionmine.rules.wording import shown_effect, shown_shares

_WORDS, _GROUPS_SHOWN, _QUOTED_LETTERS = 12, 8, 280
_LEAST_GROUP = 30  # rows, for its share to be compared
_BEYOND_CHANCE = 3.0  # standard errors


def cards_of(words: Wording) -> list[dict[str, Any]]:
    rules = words.rules
    batch = rules.batch if rules.is_plan else rules.batch[:FIRST_RULES]
    cards: list[dict[str, Any]] = []
    general: dict[RuleKey, dict[str, Any]] = {}
    for rule, measures in zip(keys_of(batch), batch.measures.rows(named=True), strict=True):
        evidence = rules.evidence.rules.get(rule) if rules.evidence else None
        topics = words.topics(rule)
        topic_words = [word for topic in topics for word in topic.words]
        cards.append(
            {
                "action": words.action(rule),
                "group": words.group(rule),
                "is_topic": bool(topics),
                "words": topic_words[:_WORDS] + ["…"] * (len(topic_words) > _WORDS),
                "tags": _tags(measures),
                "steps": measures.get("steps"),
                "quotes": _quotes(words, evidence, [*topic_words, *(t.topic for t in topics)])
                if evidence
                else [],
                "comparison": _comparison(words, rules.evidence, evidence) if topics and evidence else None,
                **(
                    _effects(words, measures, evidence)
                    if batch.has("effect")
                    else _raw_gains(words, measures)
                ),
                "many": _how_many(words, rule, measures, evidence),
                "variants": [],
                "is_variant": False,
            }
        )
        # A group's rule for a change that has a card already is told there, until that group is chosen.
        conditions = words.conditions(rule)
        if conditions and (earlier := general.get(rule[len(conditions) :])):
            earlier["variants"].append((words.group(rule), shown_effect(measures["effect"])))
            cards[-1]["is_variant"] = True
        elif not conditions and batch.has("effect") and not rules.is_plan:
            general[rule] = cards[-1]
    least, most = min(0, *(c["range"][0] for c in cards)), max(1e-9, *(c["range"][2] for c in cards))
    for card in cards:
        card["range"] = [round(100 * (end - least) / (most - least), 1) for end in (*card["range"], 0)]
    return cards


def _how_many(words: Wording, rule: RuleKey, measures: dict[str, Any], evidence: RuleEvidence | None) -> str:
    reach = measures.get("reach", measures["from_matches"])
    if not evidence:
        return f"{words.objects(reach)}."
    sentence = f"{words.objects(reach)}; {evidence.unwanted[0]:,} of them have {words.unwanted} now."
    if words.topics(rule) and evidence.having[0] != reach:
        sentence += f" In all, {evidence.having[0]:,} raise it."
    return sentence


def _effects(words: Wording, measures: dict[str, Any], evidence: RuleEvidence | None) -> dict[str, Any]:
    effect, low, high = (measures[name] for name in ("effect", "effect_low", "effect_high"))
    ends = [measures["reach"] * end for end in (low, effect, high)]
    if evidence and words.has_two_sides:  # no more can be converted than the card says there are
        ends[2] = max(ends[1], min(ends[2], int(evidence.unwanted[0])))
    points, _, interval = shown_effect(effect, low, high).partition(" ")
    sure = f"Their chance of {words.wanted}: {points} points, 95% interval {interval[1:-1]}."
    if "held_effect" in measures:
        sure += f" On held-out {words.noun}s: {shown_effect(measures['held_effect'])}."
    return {
        "result": f"about {about(measures['converted'])}",
        "interval": f"{about(ends[0])} to {about(ends[2])}",
        "unit": words.conversions,
        "range": ends,
        "sure": sure + " The data leaves room for no effect." * (low <= 0),
    }


def _raw_gains(words: Wording, measures: dict[str, Any]) -> dict[str, Any]:
    gain, low, high = (measures[name] for name in ("gain", "gain_low", "gain_high"))
    old, new = shown_shares(
        measures["from_wanted"] / measures["from_matches"], measures["to_hits"] / measures["to_matches"]
    )
    points, _, interval = shown_effect(gain, low, high).partition(" ")
    sure = (
        f"{old} of them have {words.wanted}, against {new} of the {words.objects(measures['to_matches'])} "
        "with the new values."
    )
    if "held_gain" in measures:
        sure += f" On held-out {words.noun}s the gain is {shown_effect(measures['held_gain'])}."
    return {
        "result": f"{points} points",
        "interval": interval[1:-1],
        "unit": "raw gain, with its 95% interval",
        "range": [low, gain, high],
        "sure": sure,
    }


def _tags(measures: dict[str, Any]) -> list[str]:
    forms = {"cost": "costs {} each", "profit": "expected profit {}"}
    tags = [form.format(money(measures[key])) for key, form in forms.items() if measures.get(key) is not None]
    return tags + [flag for flag in ("circular", "approximate") if measures.get(flag)]


def _quotes(words: Wording, evidence: RuleEvidence, marked: Sequence[str]) -> list[dict[str, Any]]:
    """By side. The first are for everyone; the script shows others for a chosen group."""
    alternatives = "|".join(map(re.escape, sorted(marked, key=lambda word: (-len(word), word))))
    pattern = re.compile(rf"\b((?:{alternatives})\w{{0,3}})\b" if marked else r"(\Z.)", re.IGNORECASE)

    def shown(number: int, quote: Quote) -> dict[str, Any]:
        groups = " ".join(map(str, quote.groups))
        return {"pieces": _excerpt(quote.text, pattern), "groups": groups, "is_spare": number >= QUOTES}

    sides = {f"Before: {words.source}": evidence.before, f"After: {words.target}": evidence.after}
    return [
        {"title": "" if marked else title, "texts": [shown(*pair) for pair in enumerate(quotes)]}
        for title, quotes in sides.items()
        if quotes
    ]


def _excerpt(text: str, pattern: re.Pattern[str]) -> Phrase:
    """Of a long text, the part around the first word that the pattern finds."""
    if len(text) > _QUOTED_LETTERS:
        found = pattern.search(text)
        start = max(
            0, min((found.start() if found else 0) - _QUOTED_LETTERS // 3, len(text) - _QUOTED_LETTERS)
        )
        part = text[start : start + _QUOTED_LETTERS]
        if start + _QUOTED_LETTERS < len(text):
            part = re.sub(r"\s+\S{0,20}\Z", "", part) + " …"
        text = "… " + re.sub(r"\A\S{0,20}\s+", "", part) if start else part
    return pattern.split(text)


def _comparison(words: Wording, whole: Evidence | None, rule: RuleEvidence) -> dict[str, Any] | None:
    """The share that raises the topic, in the groups of the column where it differs most clearly."""
    assert whole
    groups, scored = np.array(whole.groups), []
    attributes = np.where(whole.rows >= _LEAST_GROUP, words.layout.attribute_of[groups], -1)
    for attribute in np.unique(attributes[attributes >= 0]):
        if len(places := np.flatnonzero(attributes == attribute)) > 1:
            scored.append((_unevenness(rule.having[places], whole.rows[places]), places))
    if not scored:
        return None
    score, places = max(scored, key=lambda pair: pair[0])
    if score < _BEYOND_CHANCE:
        return {"title": "It is raised about as often in every group.", "bars": []}
    places = np.sort(places[np.argsort(-whole.rows[places], kind="stable")[:_GROUPS_SHOWN]])
    terms, shares = groups[places].tolist(), (rule.having[places] / whole.rows[places]).tolist()
    bars = [
        Bar(words.group_name(term), share, f"{share:.1%} ({count:,})")
        for term, share, count in zip(terms, shares, rule.having[places], strict=True)
    ]
    if words.column(terms[0]).kind not in ("numbers", "intervals"):
        bars.sort(key=lambda bar: -bar.size)
    return {"title": f"Share of {words.noun}s that raise it, by {words.name(terms[0])}", "bars": bars}


def _unevenness(hits: np.ndarray, sizes: np.ndarray) -> float:
    """Pearson's chi-squared, as a normal deviate (Wilson and Hilferty), so that any columns compare."""
    share, freedom = hits.sum() / sizes.sum(), len(sizes) - 1
    if share in (0, 1):
        return 0.0
    chi2 = float(((hits - share * sizes) ** 2 / (share * (1 - share) * sizes)).sum())
    spread = 2 / (9 * freedom)
    return round((math.cbrt(chi2 / freedom) - 1 + spread) / math.sqrt(spread), 6)


def counts_by_group(words: Wording) -> dict[str, Any] | None:
    """For the script, which tells how much of each card's rule falls in a chosen group."""
    if not (whole := words.rules.evidence):
        return None
    found = map(whole.rules.get, keys_of(words.rules.batch[:FIRST_RULES]))
    return {
        "groups": whole.groups,
        "rows": whole.rows.tolist(),
        "unwanted": whole.unwanted.tolist(),
        "rules": [e and {"reached": e.reached.tolist(), "unwanted": e.unwanted.tolist()} for e in found],
    }
