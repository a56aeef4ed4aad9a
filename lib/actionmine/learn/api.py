"""The commands for labelled text, in Python. `data` is a path, several paths, or a pandas or Polars frame."""

from typing import Any

import polars as pl

from actionmine.io.calls import opened, records_of
from actionmine.learn import evaluation, training
from actionmine.learn.model_file import Model
from actionmine.terms import features as selection


def features(data: Any, **options: Any) -> pl.DataFrame:
    """The best terms, their scores, and how many texts of each class have them."""
    return records_of(selection.features, data, selection.FeaturesOptions.from_keywords(options))


def train(data: Any, **options: Any) -> Model:
    """A model, with `predict` and `save`."""
    given = training.TrainOptions.from_keywords(options)
    with opened(data, given) as (engine, source):
        model, _ = training.train_model(engine, source, given)
    if given.model:
        model.save(given.model)
    return model


def evaluate(data: Any, **options: Any) -> pl.DataFrame:
    """A row of scores for each cell of the grid."""
    return records_of(evaluation.evaluate, data, evaluation.EvaluateOptions.from_keywords(options))
