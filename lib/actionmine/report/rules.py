"""The report on a plan or a set of action rules, and its table in a notebook."""

import math
from typing import Any

from actionmine.advice.examples import FIRST_RULES, QUOTES
from actionmine.advice.mined_rules import MinedRules
from actionmine.report import rule_charts
from actionmine.report.page import Page, rendered, shown
from actionmine.report.rule_cards import cards_of, counts_by_group
from actionmine.report.rule_measures import meanings
from actionmine.report.rule_table import MOST_RULES, RuleTable
from actionmine.report.rule_words import Wording
from actionmine.report.words import about, counted, money
from actionmine.rules.records import readable_frame
from actionmine.rules.wording import shown_shares
from actionmine.tweets.recipe import SENTIMENT

_CARDS, _TOPIC_CARDS, _NOTEBOOK_ROWS = 5, 10, 20
_SETTINGS = {
    "algorithm": ("algorithm", ""),
    "measure": ("measures", ""),
    "min_support": ("least support", ""),
    "certainty": ("least certainty", "g"),
    "min_confidence": ("least confidence", "g"),
    "max_length": ("most terms", ""),
    "significance": ("significance level", "g"),
    "holdout": ("rows held out", ".0%"),
    "fdr": ("false discovery rate", "g"),
    "forest": ("partitions", ""),
    "prune": ("pruned", ""),
    "sort": ("sorted by", ""),
    "budget": ("budget", ",.2f"),
}


def rules_report(rules: MinedRules) -> bytes:
    words = Wording(rules)
    title = f"to move {words.layout.decision.name} from {words.source} to {words.target}"
    command = (
        "" if not rules.summary else "plan" if rules.is_plan else "arogs"
    )  # loaded rules have no summary
    page = Page(("A plan " if rules.is_plan else "How ") + title, _lead(words), rules.origin, command)
    if len(rules):
        _add_rules(page, words)
    page.method([*rules.summary, *_roles(words)], _settings(rules))
    return page.to_bytes()


def _add_rules(page: Page, words: Wording) -> None:
    rules, table, cards = words.rules, RuleTable(words), cards_of(words)
    groups, is_by_converted = table.groups(), rules.settings.get("sort") == "converted"
    first = len(cards) if rules.is_plan else _TOPIC_CARDS if cards[0]["is_topic"] else _CARDS
    if totals := _totals(words):
        page.facts(totals)
    page.heading(f"What to {'fix' if cards[0]['is_topic'] else 'do'}" + ", best first" * (not rules.is_plan))
    page.part("rule_cards", cards=cards, groups=groups, shown=first, is_plan=rules.is_plan)
    page.paragraph(" ".join([caveat(rules), *_on_labels(rules)]), note=True)
    page.heading("All actions" if rules.is_plan else "All rules")
    page.paragraph(
        "Under a measure stands its 95% interval."
        + " A rule’s figures are for all whom it reaches, whichever group is chosen." * bool(groups)
        + f" The table holds the first {MOST_RULES:,} rules." * (len(rules) > MOST_RULES)
    )
    page.part("rule_table", groups=groups, is_long=len(rules) > FIRST_RULES, **table.controls())
    if len(rules) > FIRST_RULES:
        page.heading("The rules at a glance")
        rule_charts.add_recurring_changes(page, words)
        if not rules.batch.has("effect"):
            rule_charts.add_support_and_confidence(page, rules.batch, first)
    page.glossary(meanings(words))
    for_cards = {
        "counts": counts_by_group(words),
        "isPlan": rules.is_plan,
        "isByConverted": is_by_converted and rules.batch.has("converted"),
        "shown": first,
        "quotes": QUOTES,
        "noun": words.noun,
        "unwanted": words.unwanted,
    }
    page.script(["rule_choices.js", "rule_cards.js", "rule_table.js"], table.data() | for_cards)


def _lead(words: Wording) -> str:
    rules = words.rules
    situation = f"Found in {shown(rules.settings.get('rows'))} {words.noun}s."
    if whole := rules.evidence:
        [share] = shown_shares(whole.unwanted[0] / whole.rows[0])
        situation = (
            f"Of {words.objects(whole.rows[0])}, {whole.unwanted[0]:,} ({share}) have {words.unwanted}."
        )
    if not len(rules):
        return " ".join(["The data shows no action to take.", *rules.summary[-1:]])
    if rules.is_plan:
        largest = int(rules.batch.column("converted").argmax()) + 1
        adding = f" Each {words.noun} takes only the first action that reaches it, so the figures add up."
        return situation + f"{adding} Action {largest} does the most." * (len(rules) > 1)
    found = f"{counted(len(rules), 'rule')} {_assurance(rules.settings, len(rules) > 1)}."
    overlap = " They overlap, so their figures do not add up: “actionmine plan” gives a total."
    return f"{situation} {found}{overlap * (len(rules) > 1)}"


def _assurance(settings: dict[str, Any], are_many: bool) -> str:
    was = "were" if are_many else "was"
    if settings.get("forest") not in (None, 1):
        return f"{was} found approximately, in partitions mined apart"
    if settings.get("holdout"):
        return f"{was} confirmed on held-out rows"
    return (
        "passed a test against chance"
        if settings.get("significance")
        else f"{was} found, with no test against chance"
    )


def _totals(words: Wording) -> dict[str, str]:
    """Of a plan. A part of one has no interval, which only the whole was given."""
    rules = words.rules
    if not rules.is_plan:
        return {}
    measures, settings = rules.batch.measures, rules.settings
    converted = float(measures["converted"].sum())
    totals = {
        "Actions": shown(len(rules)),
        f"{words.noun.capitalize()}s reached": shown(measures["reach"].sum()),
        words.conversions[0].upper() + words.conversions[1:]: f"about {about(converted)}",
    }
    if math.isclose(converted, settings.get("total") or 0, rel_tol=1e-3):
        totals["95% interval"] = f"{about(settings['total_low'])} to {about(settings['total_high'])}"
    if rules.batch.has("cost"):
        totals["Cost"] = money(float((measures["cost"] * measures["reach"]).sum()))
    if rules.batch.has("profit"):
        totals["Expected profit"] = money(float(measures["profit"].sum()))
    return totals


def caveat(rules: MinedRules) -> str:
    if rules.batch.has("effect"):
        return (
            "These effects are estimates, not proven causes. They hold the other columns fixed, but not what "
            "the data lacks. Unless the data comes from a trial, try a change on a few first."
        )
    return (
        "These rules are associations in the data, not proven causes: objects that already have the new "
        "values fare better, but changing an object may not make it fare like them. "
        "Try a change on a few first."
    )


def _labeller(rules: MinedRules) -> str | None:
    """What computed the decision from the text, if anything did."""
    recipe = rules.tweets
    if not recipe or recipe.label_column or rules.layout.decision.name != SENTIMENT:
        return None
    return (
        "VADER"
        if recipe.uses_vader
        else "the built-in labeller"
        if recipe.uses_built_in
        else "a trained model"
    )


def _on_labels(rules: MinedRules) -> list[str]:
    if not (labeller := _labeller(rules)):
        return []
    restated = f"Sentiment was computed from the text by {labeller}, so rules about words partly restate it."
    return [
        restated,
        *["Those that change a word of its lexicon are marked circular."] * rules.batch.has("circular"),
    ]


def _roles(words: Wording) -> list[str]:
    layout = words.layout
    names = [words.name(term) for term in layout.offsets[:-1].tolist()]
    roles = {"Stable": names[: layout.stable_count], "Flexible": names[layout.stable_count :]}
    return [f"{role}: {', '.join(dict.fromkeys(of))}." for role, of in roles.items() if of]


def _settings(rules: MinedRules) -> dict[str, str]:
    settings = {
        name: shown(value, "" if isinstance(value, str) else form)
        for key, (name, form) in _SETTINGS.items()
        if (value := rules.settings.get(key))
    }
    if rules.tweets:
        settings["sentiment from"] = _labeller(rules) or rules.tweets.label_column or "the text"
    if pricing := rules.pricing:
        amounts = {"benefit per object": pricing.benefit, "greatest cost": pricing.max_cost}
        settings |= {name: money(amount) for name, amount in amounts.items() if amount is not None}
    return settings


def notebook_table(rules: MinedRules) -> str:
    frame = readable_frame(rules.batch[:_NOTEBOOK_ROWS], rules.layout, rules.decision)
    rows = [[shown(cell) for cell in row] for row in frame.iter_rows()]
    context = {"count": len(rules), "decision": rules.decision, "columns": frame.columns, "rows": rows}
    return rendered("rule_notebook.html", **context)
