"""The main commands as Python functions, on one machine. Options keep their names."""

import os
from typing import Any

import polars as pl

from actionmine.flow import Engine
from actionmine.io.atomic import Staging
from actionmine.io.results import Result
from actionmine.io.sources import ReadOptions, Source, open_source
from actionmine.mining.options import ActionOptions, EnrichOptions, LersOptions
from actionmine.mining.original_files import with_original_files
from actionmine.mining.pipelines import action_rules, classification_rules
from actionmine.report.summaries import classification_result, with_table_report
from actionmine.rules.classification import ClassificationRules
from actionmine.rules.examples import with_examples
from actionmine.rules.rule_set import RuleSet


def mine(data: Any, **options: Any) -> RuleSet:
    """Find action rules in a pandas or Polars frame, a path, or a list of paths.

    The options are those of `actionmine arogs`, with `source` and `target` for `--from` and `--to`:

        mine("inputs/paper.csv", decision="D", source="d1", target="d2", stable=["C"], paper=True)
    """
    parsed = with_original_files(ActionOptions.from_keywords(options))
    with Engine() as engine:
        rules, prepared = action_rules(engine, _opened(data, parsed, engine), parsed)
        rules = with_examples(engine, rules, prepared.rows)
    _write_files(rules.as_result(parsed.save, parsed.report))
    return rules


def lers(data: Any, **options: Any) -> ClassificationRules:
    """Find classification rules, with the options of `actionmine lers`."""
    parsed = LersOptions.from_keywords(options)
    with Engine() as engine:
        rules = classification_rules(engine, _opened(data, parsed, engine), parsed)
    _write_files(classification_result(rules, parsed.report))
    return rules


def enrich(data: Any, **options: Any) -> pl.DataFrame:
    """The table that is mined for these tweets, with the options of `actionmine enrich`."""
    from actionmine.tweets.enrichment import enrich_tweets

    parsed = EnrichOptions.from_keywords(options)
    with Engine() as engine:
        result = enrich_tweets(engine, _opened(data, parsed, engine), parsed)
        _write_files(with_table_report(result, parsed.report))
        return pl.concat(result.records())


def recommend(objects: Any, rules: RuleSet | str | os.PathLike[str], **options: Any) -> pl.DataFrame:
    """A row for each of the best actions of each object, with the options of `actionmine recommend`.

    `objects` is a frame, a path or a list of paths, and `rules` a rule set or the path of a saved one.
    """
    from actionmine.rules import recommendation
    from actionmine.rules.storage import load_rules

    path = None if isinstance(rules, RuleSet) else rules
    parsed = recommendation.RecommendOptions.from_keywords(options | {"rules": path})
    loaded = rules if isinstance(rules, RuleSet) else load_rules(str(parsed.rules))
    with Engine() as engine:
        result = recommendation.recommend(engine, _opened(objects, parsed, engine), loaded, parsed)
        _write_files(result)
        return pl.concat(result.records())


def _opened(data: Any, options: ReadOptions, engine: Engine) -> Source:
    return open_source(data, options, engine)


def _write_files(result: Result) -> None:
    with Staging() as staging:
        for path, contents in result.files.items():
            staging.write(path, contents())
