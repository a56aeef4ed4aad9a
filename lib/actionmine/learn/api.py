"""The commands for labelled text, in Python. `data` is a path, several paths, or a pandas or Polars frame."""

from collections.abc import Callable
from typing import Any

import polars as pl

from actionmine.flow import Engine
from actionmine.io.atomic import write_whole
from actionmine.io.results import Result
from actionmine.io.sources import ReadOptions, open_source
from actionmine.learn import evaluation, training
from actionmine.learn.model_file import Model
from actionmine.terms import features as selection


def features(data: Any, **options: Any) -> pl.DataFrame:
    """The best terms, their scores, and how many texts of each class have them."""
    return _records(selection.features, data, selection.FeaturesOptions.from_keywords(options))


def train(data: Any, **options: Any) -> Model:
    """A model, with `predict` and `save`."""
    given = training.TrainOptions.from_keywords(options)
    with Engine() as engine:
        model, _ = training.train_model(engine, open_source(data, given, engine), given)
    if given.model:
        model.save(given.model)
    return model


def evaluate(data: Any, **options: Any) -> pl.DataFrame:
    """A row of scores for each cell of the grid."""
    return _records(evaluation.evaluate, data, evaluation.EvaluateOptions.from_keywords(options))


def _records(pipeline: Callable[..., Result], data: Any, options: ReadOptions) -> pl.DataFrame:
    with Engine() as engine:
        result = pipeline(engine, open_source(data, options, engine), options)
        for name, contents in result.files.items():
            write_whole(name, contents())
        return pl.concat(result.records())
