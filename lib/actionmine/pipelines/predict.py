"""The `predict` pipeline."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from actionmine.base.options import Options, group, option, path, text
from actionmine.flow import POSITION, TALLY, Engine, Record, Step
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result, reading_summary
from actionmine.io.tallies import with_prefix
from actionmine.sentiment.labeller import MODEL_HELP, load_labeller, vader_labels
from actionmine.sentiment.labeller.language import FOREIGN, MISLABELLED, are_foreign, foreign_note
from actionmine.sentiment.learn.model_file import PREDICTION, PROBABILITY, Model
from actionmine.sentiment.ngrams.preprocessing import text_column_option
from actionmine.text.cleaning import clean

_PREDICTED, _TEXTS = "predicted:", "texts"


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    """Prediction."""

    model: str | None = option(None, path, "FILE", MODEL_HELP)
    prediction_column: str = option("prediction", text, "NAME", "the column to add (default: prediction)")
    text_column: str = text_column_option()
    read: ReadOptions = group(ReadOptions)


@dataclass(frozen=True)
class Predict(Step):
    """rows → predicted/KEY: the same rows, with their classes."""

    name = "predict"
    threaded = True

    model: Model | None  # or VADER
    checks_language: bool
    text_column: str
    added: dict[str, str]  # the output's name for each column of the verdicts

    def map(self, records: Iterator[Record]) -> Iterator[Record]:
        for key, frame in records:
            tally = Counter({_TEXTS: frame.height})
            verdicts = self._verdicts(frame[self.text_column], tally)
            yield f"predicted/{key}", frame.drop(POSITION).hstack(verdicts.rename(self.added))
            counts = verdicts[PREDICTION].drop_nulls().value_counts().rows()
            yield TALLY, tally + Counter({_PREDICTED + name: count for name, count in counts})

    def _verdicts(self, texts: pl.Series, tally: Counter[str]) -> pl.DataFrame:
        if self.model is None:
            return vader_labels(clean(texts), levels=3).to_frame(PREDICTION)
        verdicts = []
        for evidence in self.model.read(texts):
            verdicts.append(self.model.verdicts_on(evidence))
            if self.checks_language:
                tally[FOREIGN] += int(are_foreign(evidence).sum())
        return pl.concat(verdicts)


def predict(engine: Engine, intake: Intake, options: PredictOptions) -> Result:
    model, added = load_labeller(options.model), {PREDICTION: options.prediction_column}
    text_column = intake.column(options.text_column, "--text-column")
    if model and model.calibration:
        is_taken = intake.find(PROBABILITY) or options.prediction_column.lower() == PROBABILITY
        added[PROBABILITY] = f"{options.prediction_column}_{PROBABILITY}" if is_taken else PROBABILITY
    for name in added.values():
        intake.check_new(name, "--prediction-column")
    step = Predict(model, options.model is None, text_column, added)
    predicted = engine.run(step, engine.read(intake, intake.columns))
    tally = predicted.tally()
    counts = Counter(dict.fromkeys(model.classes if model else (), 0) | with_prefix(tally, _PREDICTED))
    sizes = ", ".join(f"{name} {count:,}" for name, count in counts.most_common(8))
    summary = [*reading_summary(tally[_TEXTS], tally), f"Predicted: {sizes or 'nothing'}."]
    if empty := tally[_TEXTS] - counts.total():
        summary.append(f"Rows with no text, and so no label: {empty:,}.")
    summary += foreign_note(tally[FOREIGN], counts.total(), MISLABELLED)

    def records() -> Iterator[pl.DataFrame]:
        types = {PREDICTION: pl.String, PROBABILITY: pl.Float64}
        schema = dict.fromkeys(intake.columns, pl.String) | {new: types[old] for old, new in added.items()}
        yield pl.DataFrame(schema=schema)  # a header, at least
        yield from predicted.values("predicted")

    return Result(records, summary)
