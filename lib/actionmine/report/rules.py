"""The report on a set of action rules, and its table in a notebook."""

from typing import Any

import polars as pl

from actionmine.advice.examples import FIRST_RULES, sides_of
from actionmine.advice.mined_rules import MinedRules
from actionmine.report import rule_charts
from actionmine.report.page import Page, asset, shown
from actionmine.report.rule_table import add_rule_table
from actionmine.report.summaries import NOT_CAUSES
from actionmine.rules.records import Change, Rule, readable_frame
from actionmine.tweets.recipe import SENTIMENT

_NOTEBOOK_ROWS = 20
_SETTINGS = {
    "algorithm": ("Algorithm", ""),
    "measure": ("Measures", ""),
    "min_support": ("Least support", ""),
    "certainty": ("Least certainty", ".0%"),
    "min_confidence": ("Least confidence", ".0%"),
    "max_length": ("Most terms", ""),
    "significance": ("Significance level", "g"),
    "holdout": ("Rows held out", ".0%"),
    "fdr": ("False discovery rate", "g"),
    "forest": ("Partitions", ""),
    "prune": ("Pruned", ""),
}


def rules_report(rules: MinedRules) -> bytes:
    decision = rules.decision
    objects = "tweets" if rules.tweets else "rows"
    page = Page(
        "What moves {attribute} from {from} to {to}".format_map(decision),
        f"{len(rules):,} action rule{'s' * (len(rules) != 1)} from {shown(rules.settings.get('rows'))} "
        f"{objects}. {_assurance(rules.settings)}",
    )
    if len(rules):
        page.paragraph(_caveat(rules), note=True)
        page.heading(f"The best rules, by {shown(rules.settings.get('sort'))}")
        _add_cards(page, rules, objects)
        page.heading("How large and how sure the gains are")
        rule_charts.add_gains(page, rules)
        page.heading("Which changes recur")
        rule_charts.add_recurring_changes(page, rules)
        page.heading("Support against confidence")
        rule_charts.add_support_and_confidence(page, rules)
        page.heading("All rules")
        add_rule_table(page, rules)
    _add_method(page, rules)
    return page.to_bytes()


def _assurance(settings: dict[str, Any]) -> str:
    if settings.get("forest") not in (None, 1):
        return "They are approximate: partitions were mined apart."
    if settings.get("holdout"):
        return "Only those confirmed on held-out rows are shown."
    if settings.get("significance"):
        return "Only those that pass a test against chance are shown."
    return "None was tested against chance."


def _labeller(rules: MinedRules) -> str | None:
    """What computed the decision from the text, if anything did."""
    recipe = rules.tweets
    if not recipe or recipe.label_column or rules.layout.decision.name != SENTIMENT:
        return None
    return "VADER" if recipe.uses_vader else "a trained model"


def _caveat(rules: MinedRules) -> str:
    if not (labeller := _labeller(rules)):
        return NOT_CAUSES
    restated = f" Sentiment was computed from the text by {labeller}, so rules about words partly restate it."
    circular = " Those that change a word of its lexicon are marked circular."
    return NOT_CAUSES + restated + circular * (labeller == "VADER")


def _add_cards(page: Page, rules: MinedRules, objects: str) -> None:
    decision, first = rules.decision, rules[:FIRST_RULES]
    cards = []
    for rule, sides, wanted in zip(first, sides_of(rules), first.batch.column("from_wanted"), strict=True):
        examples = [
            {"title": f"{when}: {decision[end]}", "texts": texts}
            for side, when, end in zip(sides, ("Before", "After"), ("from", "to"), strict=True)
            if (texts := rules.examples.get(side))
        ]
        counts = rule.counts
        shares = [int(wanted) / counts["from_matches"], counts["to_hits"] / counts["to_matches"]]
        cards.append(
            {
                "sentence": _sentence(rule),
                "evidence": _evidence(rule, shares, objects),
                "shares": [min(share, 1) for share in shares],
                "tags": _tags(rule),
                "examples": examples,
            }
        )
    html, script, css = (asset(f"rule_cards.{kind}") for kind in ("html", "js", "css"))
    page.fragment(html, script, cards, css)


def _sentence(rule: Rule) -> list[str]:
    """Plain words and users' values by turns."""

    def change(term: Change) -> list[str]:
        if term.source == term.target:
            return [f"keep {term.attribute} at ", term.target]
        if term.source is None:
            return [f"set {term.attribute} to ", term.target]
        return [f"change {term.attribute} from ", term.source, " to ", term.target]

    clauses = [(" and " if n else "Where ", [f"{a} is ", v]) for n, (a, v) in enumerate(rule.stable.items())]
    clauses += [(" and " if n else ", " * bool(rule.stable), change(c)) for n, c in enumerate(rule.changes)]
    pieces = [piece for link, (first, *rest) in clauses for piece in (link + first, *rest)]
    return [pieces[0][0].upper() + pieces[0][1:], *pieces[1:], "."]


def _evidence(rule: Rule, shares: list[float], objects: str) -> str:
    low, high = (f"{100 * end:.0f}" for end in rule.gain_interval)
    attribute, _, wanted = rule.decision
    before, after = (f"{rule.counts[side]:,} {objects}" for side in ("from_matches", "to_matches"))
    evidence = (
        f"Of the {before} with the old values, {shares[0]:.0%} have {attribute} {wanted}; of the {after} "
        f"with the new, {shares[1]:.0%}. The gain is {100 * rule.gain:.0f} points ({low} to {high})."
    )
    if rule.holdout:
        evidence += f" On held-out {objects} it is {100 * rule.holdout['gain']:.0f}."
    return evidence + (f" Steps: {', '.join(rule.steps)}." if rule.steps else "")


def _tags(rule: Rule) -> list[str]:
    amounts = {"costs {} each": rule.cost, "expected profit {} in all": rule.profit}
    tags = [form.format(shown(amount, ",.2f")) for form, amount in amounts.items() if amount is not None]
    return tags + ["circular"] * rule.circular


def _add_method(page: Page, rules: MinedRules) -> None:
    page.heading("What was mined, and how")
    if rules.summary:
        page.paragraph(" ".join(rules.summary))
    facts = {
        name: shown(value, "" if isinstance(value, str) else form)
        for key, (name, form) in _SETTINGS.items()
        if (value := rules.settings.get(key))
    }
    if rules.tweets:
        facts["Sentiment from"] = _labeller(rules) or rules.tweets.label_column or "the text"
    if pricing := rules.pricing:
        amounts = {"Benefit per object": pricing.benefit, "Greatest cost": pricing.max_cost}
        facts |= {name: shown(amount, ",.2f") for name, amount in amounts.items() if amount is not None}
    page.table(pl.DataFrame({name: [value] for name, value in facts.items()}))
    layout = rules.layout
    roles = ["decision"] + ["stable"] * layout.stable_count
    rows = [
        (
            column.name,
            roles[number] if number < len(roles) else "flexible",
            len(column),
            " · ".join(column.values.head(8).str.slice(0, 40)) + " …" * (len(column) > 8),
        )
        for number, column in enumerate([layout.decision, *layout.attributes])
    ]
    page.table(pl.DataFrame(rows, ["column", "role", "values", "such as"], orient="row"))


def notebook_table(rules: MinedRules) -> str:
    import jinja2

    frame = readable_frame(rules.batch[:_NOTEBOOK_ROWS], rules.layout, rules.decision)
    rows = [[shown(cell) for cell in row] for row in frame.iter_rows()]
    template = jinja2.Template(asset("rule_notebook.html"), autoescape=True)
    return template.render(count=len(rules), decision=rules.decision, columns=frame.columns, rows=rows)
