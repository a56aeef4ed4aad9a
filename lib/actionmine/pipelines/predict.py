"""The `predict` pipeline."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, option, path, text
from actionmine.flow import POSITION, TALLY, Engine, Record, Step
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result, reading_summary
from actionmine.sentiment.learn.model_file import Model, load_model
from actionmine.sentiment.ngrams.preprocessing import text_column_option

_PREDICTED = "predicted:"


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    """Prediction."""

    model: str | None = option(None, path, "FILE", "a model that `train` wrote (required)")
    prediction_column: str = option("prediction", text, "NAME", "the column to add (default: prediction)")
    text_column: str = text_column_option()
    read: ReadOptions = group(ReadOptions)


@dataclass(frozen=True)
class Predict(Step):
    """rows → predicted/KEY: the same rows, with their classes."""

    name = "predict"
    threaded = True

    model: Model
    text_column: str
    prediction_column: str

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, frame in records:
            predictions = self.model.predict(frame[self.text_column])
            yield f"predicted/{key}", frame.drop(POSITION).hstack([predictions.alias(self.prediction_column)])
            yield (
                TALLY,
                Counter({_PREDICTED + name: count for name, count in predictions.value_counts().rows()}),
            )


def predict(engine: Engine, intake: Intake, options: PredictOptions) -> Result:
    if options.model is None:
        raise UserError("name a model that `train` wrote, as in: --model sentiment.model")
    model, added = load_model(options.model), options.prediction_column
    text_column = intake.column(options.text_column, "--text-column")
    intake.check_new(added, "--prediction-column")
    predicted = engine.run(Predict(model, text_column, added), engine.read(intake, intake.columns))
    tally = predicted.tally()
    counts = {name: tally[_PREDICTED + name] for name in model.classes}
    sizes = ", ".join(f"{name} {count:,}" for name, count in Counter(counts).most_common(8))

    def records() -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=dict.fromkeys([*intake.columns, added], pl.String))  # a header, at least
        yield from predicted.values("predicted")

    return Result(records, [*reading_summary(sum(counts.values()), tally), f"Predicted: {sizes}."])
