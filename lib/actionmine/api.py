"""The main commands as Python functions, on one machine. Options keep their names."""

import os
from dataclasses import fields
from typing import Any

import polars as pl

from actionmine.errors import UserError
from actionmine.flow import Engine
from actionmine.io.atomic import Staging, check_writable
from actionmine.io.files import files_under, matching_paths
from actionmine.io.formats import input_names
from actionmine.io.results import Result
from actionmine.io.sources import ReadOptions, Source, open_source
from actionmine.mining.options import ActionOptions, EnrichOptions, LersOptions
from actionmine.mining.original_files import with_original_files
from actionmine.mining.pipelines import action_rules, classification_rules
from actionmine.options import flag_of, output_path, path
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

    saved = None if isinstance(rules, RuleSet) else rules
    parsed = recommendation.RecommendOptions.from_keywords(options | {"rules": saved})
    loaded = rules if isinstance(rules, RuleSet) else load_rules(str(parsed.rules))
    with Engine() as engine:
        result = recommendation.recommend(engine, _opened(objects, parsed, engine), loaded, parsed)
        _write_files(result)
        return pl.concat(result.records())


def _opened(data: Any, options: ReadOptions, engine: Engine) -> Source:
    """Opens the input, once it is known that the files to be written can be, and would destroy none."""
    given = [(field, getattr(options, field.name)) for field in fields(options)]
    named = [(field, name) for field, name in given if isinstance(name, str)]
    targets = [check_writable(name, flag_of(f)) for f, name in named if f.metadata["parse"] is output_path]
    if targets:
        read = [name for field, name in named if field.metadata["parse"] is path]
        if not hasattr(data, "collect_schema") and not hasattr(data, "columns"):
            read += (data := input_names(data))
        matches = (match for name in read for match in matching_paths(name))
        inputs = {file.resolve() for m in matches for file in (files_under(m) if m.is_dir() else [m])}
        for target in targets:
            if target in inputs or targets.count(target) > 1:
                raise UserError(f"{target}: this is an input or another output. Choose another path.")
    return open_source(data, options, engine)


def _write_files(result: Result) -> None:
    with Staging() as staging:
        for name, contents in result.files.items():
            staging.write(name, contents())
