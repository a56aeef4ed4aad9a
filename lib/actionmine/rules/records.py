"""The shapes that an action rule takes: a JSON record, a Python object, a CSV row, a line on a terminal."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import polars as pl

from actionmine.rules import notation
from actionmine.rules.batches import COUNTS, RuleBatch
from actionmine.rules.notation import json_lines, spell, topic_words
from actionmine.rules.wording import shown_effect, shown_shares
from actionmine.tables.layout import Layout

_MEASURES = ("support", "confidence", "uplift")
_HELD_OUT = (*COUNTS, "gain", "effect", "p")
_ESTIMATES = ("reach", "effect", "effect_low", "effect_high", "converted")
_OPTIONAL = ("cost", "profit", "profit_per_object", "steps", "circular", "approximate", "partitions")
_WORDS_SHOWN = 5  # of a topic, on a terminal


class Change(NamedTuple):
    attribute: str
    source: str | None  # None where ARoGS leaves it open
    target: str | None  # None for a topic, which is removed


@dataclass(frozen=True)
class Rule:
    """The fields of a rule's JSON record."""

    text: str = field(repr=False)
    stable: dict[str, str]
    changes: tuple[Change, ...]
    decision: Change
    support: float
    confidence: float
    uplift: float
    counts: dict[str, int]
    gain: float
    gain_interval: tuple[float, float]
    holdout: dict[str, float] | None = None
    cost: float | None = None
    profit: float | None = None
    profit_per_object: float | None = None
    steps: list[str] | None = None
    circular: bool = False
    approximate: bool = False
    partitions: int | None = None
    reach: int | None = None  # these four are None under --paper
    effect: float | None = None
    effect_interval: tuple[float, float] | None = None
    converted: float | None = None
    rank: int | None = None  # in a plan
    words: list[str] | None = None  # of the topics that it removes

    @classmethod
    def from_record(cls, record: dict[str, Any], text: str) -> Self:
        shaped: dict[str, Any] = {
            "changes": tuple(Change(*change.values()) for change in record["changes"]),
            "decision": Change(*record["decision"].values()),
            "gain_interval": tuple(record["gain_interval"]),
        }
        if "effect" in record:
            shaped["effect_interval"] = tuple(record["effect_interval"])
        return cls(text, **(record | shaped))

    def __str__(self) -> str:
        outcome = "({}, {}→{})".format(*self.decision)
        if self.effect is not None:
            return f"{self.text} ⇒ {outcome}  [reach {self.reach}, effect {self.effect:.3g}]"
        return f"{self.text} ⇒ {outcome}  [support {self.support:g}, confidence {self.confidence:.2f}]"


def record_lines(batch: RuleBatch, layout: Layout, decision: dict[str, str]) -> bytes:
    columns = batch.measures.columns
    held_out = (pl.col(f"held_{name}").alias(name) for name in _HELD_OUT if f"held_{name}" in columns)
    estimates: list[str | pl.Expr] = [
        "reach",
        "effect",
        pl.concat_arr("effect_low", "effect_high").alias("effect_interval"),
        "converted",
    ]
    measures = batch.measures.select(
        *_words(batch, layout),
        *["rank"] * batch.has("rank"),
        *estimates * batch.has("effect"),
        *_MEASURES,
        pl.struct(name for name in COUNTS if name != "from_wanted").alias("counts"),
        "gain",
        pl.concat_arr("gain_low", "gain_high").alias("gain_interval"),
        *([pl.struct(held_out).alias("holdout")] if "held_p" in columns else []),
        *(name for name in _OPTIONAL if name in columns),
    )
    return json_lines(
        '{"stable":{',
        spell(layout, notation.JSON_CONDITIONS, batch.after, batch.before),
        '},"changes":[',
        spell(layout, notation.JSON_CHANGES, batch.after, batch.before),
        f'],"decision":{json.dumps(decision, ensure_ascii=False, separators=(",", ":"))},',
        measures.to_struct().struct.json_encode().str.strip_prefix("{"),
    )


def _words(batch: RuleBatch, layout: Layout) -> list[pl.Series]:
    """A column, if topics were mined."""
    return [topic_words(layout, batch.after, batch.before)] if layout.is_topic.any() else []


def _in_words(batch: RuleBatch, layout: Layout) -> dict[str, pl.Series]:
    return {
        "stable": spell(layout, notation.CONDITIONS, batch.after, batch.before),
        "changes": spell(layout, notation.CHANGES, batch.after, batch.before),
    }


def flat_frame(batch: RuleBatch, layout: Layout, decision: dict[str, str]) -> pl.DataFrame:
    columns = batch.measures.columns
    frame = batch.measures.with_columns(
        rule=spell(layout, notation.NOTATION, batch.after, batch.before),
        decision=pl.lit("{attribute}: {from} → {to}".format_map(decision)),
        **_in_words(batch, layout),
    ).select(
        *["rank"] * batch.has("rank"),
        *("rule", "stable", "changes", *_words(batch, layout), "decision", *_ESTIMATES * batch.has("effect")),
        *(*_MEASURES, "gain", "gain_low", "gain_high", *COUNTS),
        *(name for name in [*(f"held_{name}" for name in _HELD_OUT), *_OPTIONAL] if name in columns),
    )
    return frame.with_columns(pl.col(pl.List(pl.String)).list.join("; "))


def readable_frame(batch: RuleBatch, layout: Layout, decision: dict[str, str]) -> pl.DataFrame:
    def percent(share: pl.Expr) -> pl.Expr:
        return (100 * share).round().cast(pl.Int64).cast(pl.String) + "%"

    columns, words = batch.measures.columns, _in_words(batch, layout)
    before, after = pl.col("from_wanted") / pl.col("from_matches"), pl.col("to_hits") / pl.col("to_matches")
    if_stable = pl.when(words["stable"] != "").then(words["changes"] + "  (if " + words["stable"] + ")")
    rule = if_stable.otherwise(words["changes"])
    if "circular" in columns:
        rule += pl.when("circular").then(pl.lit("  [circular]")).otherwise(pl.lit(""))
    if "steps" in columns:
        rule += ("  by " + pl.col("steps").list.join(", ")).fill_null("")
    for lists in _words(batch, layout):
        shown = lists.list.head(_WORDS_SHOWN).list.join(", ")
        rule += pl.when(lists.list.len() > 1).then("  [" + shown + "]").otherwise(pl.lit(""))
    prices = [pl.col(name).round(2) for name in ("cost", "profit") if name in columns]
    if batch.has("effect"):
        return batch.measures.select(*_readable_estimates(batch, decision), rule.alias("change"))
    return batch.measures.select(
        (percent(before) + " → " + percent(after)).alias(f"share {decision['to']}"),
        pl.col("support").round(1),
        percent(pl.col("confidence")).alias("confidence"),
        pl.col("uplift").round(4),
        *prices,
        rule.alias("change (approximate)" if "approximate" in columns else "change"),
    )


def _readable_estimates(batch: RuleBatch, decision: dict[str, str]) -> list[pl.Series]:
    rules = batch.measures.rows(named=True)
    shares = (
        shown_shares(r["from_wanted"] / r["from_matches"], r["to_hits"] / r["to_matches"]) for r in rules
    )
    texts = {
        "effect, points (95%)": [shown_effect(r["effect"], r["effect_low"], r["effect_high"]) for r in rules],
        **({"held out": [shown_effect(r["held_effect"]) for r in rules]} if batch.has("held_effect") else {}),
        f"raw share {decision['to']}": [" → ".join(pair) for pair in shares],
    }
    return [
        *(batch.measures[name] for name in ("rank", "reach") if batch.has(name)),
        batch.measures["converted"].round().cast(pl.Int64),
        *(pl.Series(name, cells, pl.String) for name, cells in texts.items()),
        *(_amounts(batch.measures[name]) for name in ("cost", "profit") if batch.has(name)),
    ]


def _amounts(amounts: pl.Series) -> pl.Series:
    """As texts that line up on the right."""
    texts = ["" if amount is None else f"{amount:,.2f}" for amount in amounts]
    return pl.Series(amounts.name, texts, pl.String).str.pad_start(max(map(len, [amounts.name, *texts])))
