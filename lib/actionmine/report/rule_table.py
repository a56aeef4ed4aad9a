"""The report's table of all rules. The page holds them as numbers, and draws one screen at a time."""

import polars as pl

from actionmine.advice.mined_rules import MinedRules
from actionmine.report.page import Page, asset
from actionmine.rules import notation
from actionmine.rules.notation import spell

MOST_RULES = 250_000

# A measure's heading, the decimals that are kept, and how the script shows it.
_COLUMNS = {
    "gain": ("gain", 4, "percent"),
    "held_gain": ("held-out gain", 4, "percent"),
    "support": ("support", 1, "count"),
    "confidence": ("confidence", 4, "percent"),
    "uplift": ("uplift", 6, "share"),
    "cost": ("cost", 2, "money"),
    "profit": ("profit", 2, "money"),
}


def add_rule_table(page: Page, rules: MinedRules) -> None:
    batch, layout = rules.batch[:MOST_RULES], rules.layout
    width = int(batch.lengths.max())
    actions, before, after = batch.actions()
    actions, before, after = actions[:, :width], before[:-1, None], after[:-1, None]
    conditions, changes = (spell(layout, s, after, before) for s in (notation.CONDITIONS, notation.CHANGES))
    measures = batch.measures
    notes = [pl.lit("")]
    if "steps" in measures.columns:
        notes.append(("by " + pl.col("steps").list.join(", ")).fill_null("no steps trigger it"))
    if "circular" in measures.columns:
        notes.append(pl.when("circular").then(pl.lit("circular")))
    note = measures.with_columns(note=pl.concat_str(notes, separator=" · ", ignore_nulls=True))["note"]
    data = {
        "terms": (conditions + changes).to_list(),
        "conditions": int((conditions != "").sum()),  # they come first
        "width": width,
        "rules": actions.ravel().tolist(),
        "notes": note.unique().sort().str.strip_prefix(" · ").to_list(),
        "noteOf": (note.rank("dense") - 1).to_list(),
        "columns": [
            {"name": name, "form": form, "values": measures[key].round(decimals).to_list()}
            for key, (name, decimals, form) in _COLUMNS.items()
            if key in measures.columns
        ],
    }
    wanted = rules.decision["to"]
    page.paragraph(
        f"Gain is the share of {wanted} with the new values, less that with the old. Uplift is the share of "
        "all rows that would convert if every one that the rule fits were changed."
        + f" The table holds the first {MOST_RULES:,} rules."
        * (len(rules) > MOST_RULES)
    )
    html, script, css = (asset(f"rule_table.{kind}") for kind in ("html", "js", "css"))
    page.fragment(html, script, data, css)
