"""The main commands as Python functions, on one machine. Options keep their names."""

from typing import Any

import polars as pl

from actionmine.flow import Engine
from actionmine.io.sources import open_source
from actionmine.mining.options import ActionOptions, LersOptions
from actionmine.mining.original_files import with_original_files
from actionmine.mining.pipelines import action_rules, classification_rules
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.rule_set import RuleSet
from actionmine.tweets.options import TweetOptions


def mine(data: Any, **options: Any) -> RuleSet:
    """Find action rules in a pandas or Polars frame, a path, or a list of paths.

    The options are those of `actionmine arogs`, with `source` and `target` for `--from` and `--to`:

        mine("inputs/paper.csv", decision="D", source="d1", target="d2", stable=["C"], paper=True)
    """
    parsed = with_original_files(ActionOptions.from_keywords(options))
    with Engine() as engine:
        rules, _ = action_rules(engine, open_source(data, parsed, engine), parsed)
        return rules


def lers(data: Any, **options: Any) -> ClassificationRules:
    """Find classification rules, with the options of `actionmine lers`."""
    parsed = LersOptions.from_keywords(options)
    with Engine() as engine:
        return classification_rules(engine, open_source(data, parsed, engine), parsed)


def enrich(data: Any, **options: Any) -> pl.DataFrame:
    """The table that is mined for these tweets, with the options of `actionmine enrich`."""
    from actionmine.tweets.enrichment import enrich_tweets

    parsed = TweetOptions.from_keywords(options)
    with Engine() as engine:
        return pl.concat(enrich_tweets(engine, open_source(data, parsed, engine), parsed).records())
