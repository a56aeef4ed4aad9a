"""The main commands as Python functions, on one machine. Options keep their names."""

import os
from typing import Any

import polars as pl

from actionmine.io.calls import opened, records_of
from actionmine.mining.options import ActionOptions, EnrichOptions, LersOptions
from actionmine.mining.original_files import with_original_files
from actionmine.mining.pipelines import action_rules, classification_rules
from actionmine.report.summaries import classification_result
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.examples import with_examples
from actionmine.rules.rule_set import RuleSet


def mine(data: Any, **options: Any) -> RuleSet:
    """Find action rules in a pandas or Polars frame, a path, or a list of paths.

    The options are those of `actionmine arogs`, with `source` and `target` for `--from` and `--to`:

        mine("inputs/paper.csv", decision="D", source="d1", target="d2", stable=["C"], paper=True)
    """
    parsed = with_original_files(ActionOptions.from_keywords(options))
    with opened(data, parsed) as (engine, source):
        rules, prepared = action_rules(engine, source, parsed)
        rules = with_examples(engine, rules, prepared.rows)
    rules.as_result(parsed.save, parsed.report).write_files()
    return rules


def lers(data: Any, **options: Any) -> ClassificationRules:
    """Find classification rules, with the options of `actionmine lers`."""
    parsed = LersOptions.from_keywords(options)
    with opened(data, parsed) as (engine, source):
        rules = classification_rules(engine, source, parsed)
    classification_result(rules, parsed.report).write_files()
    return rules


def enrich(data: Any, **options: Any) -> pl.DataFrame:
    """The table that is mined for these tweets, with the options of `actionmine enrich`."""
    from actionmine.tweets.enrichment import enrich_tweets

    return records_of(enrich_tweets, data, EnrichOptions.from_keywords(options))


def recommend(objects: Any, rules: RuleSet | str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """A row for each of the best actions of each object, with the options of `actionmine recommend`.

    `objects` is a frame, a path or a list of paths, and `rules` a rule set or the path of a saved one.
    """
    from actionmine.advice import recommendation
    from actionmine.rules.storage import load_rules

    saved = None if isinstance(rules, RuleSet) else rules
    parsed = recommendation.RecommendOptions.from_keywords(options | {"rules": saved})
    loaded = rules if isinstance(rules, RuleSet) else load_rules(str(parsed.rules))
    return records_of(
        lambda engine, source, given: recommendation.recommend(engine, source, loaded, given), objects, parsed
    )
