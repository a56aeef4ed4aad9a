"""The `evaluate` pipeline: a grid of methods, each scored on texts that it has not seen."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, list_of, one_of, option, path, report_option, text, whole
from actionmine.flow import Engine, part_key
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.origin import Origin, file_name
from actionmine.io.results import Result
from actionmine.pipelines.calls import open_input, records_of
from actionmine.pipelines.features import TOP_HELP
from actionmine.pipelines.train import CLASSIFIER_HELP, SELECTOR_HELP, seed_option
from actionmine.sentiment.learn.corpus import Corpus, Vectorize, classes_in
from actionmine.sentiment.learn.fitting import CLASSIFIERS, DEFAULT_CLASSIFIER
from actionmine.sentiment.learn.folds import MOST_FOLDS, given_folds, stratified_folds
from actionmine.sentiment.learn.grid import Cell, Outcome, ScoreCells
from actionmine.sentiment.learn.metrics import class_scores, confusion_scores, mean_auc
from actionmine.sentiment.ngrams.labelled import LabelledColumns, LabelledOptions
from actionmine.sentiment.ngrams.preprocessing import NGRAMS, NgramOptions, Preprocessing
from actionmine.sentiment.ngrams.selection import SELECTORS, Selection, top
from actionmine.sentiment.reduction.options import OverlapOptions

DEFAULT_FOLDS = 10
AXES = ("ngrams", "reduce", "selector", "top", "classifier")


def _axis(default: Any, parse: Any, help: str) -> Any:
    return option((default,) if default else None, list_of(parse), "A,B", help, repeat=True)


@dataclass(frozen=True, kw_only=True)
class _GridNgramOptions(NgramOptions):
    """Terms."""

    ngrams: tuple[str, ...] = _axis(Preprocessing.ngrams, one_of(*NGRAMS), "1, 2 or 1-2 (default: 1-2)")

    @property
    def preprocessing(self) -> Preprocessing:
        """One that gives the terms of every cell."""
        ngrams = self.ngrams[0] if len(self.ngrams) == 1 else "1-2"
        return Preprocessing(ngrams, self.remove, self.keep_case, self.stem)


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Options):
    """The grid, as comma lists, and how it is scored."""

    classifier: tuple[str, ...] = _axis(DEFAULT_CLASSIFIER, one_of(*CLASSIFIERS), CLASSIFIER_HELP)
    selector: tuple[str, ...] | None = _axis(None, one_of(*SELECTORS, "none"), SELECTOR_HELP)
    top: tuple[int | str, ...] | None = _axis(None, top, TOP_HELP)
    reduce: tuple[str, ...] = _axis(
        "none", one_of("none", "caaria"), "caaria merges the training rows; or none"
    )
    folds: int | None = option(
        None, whole(2, MOST_FOLDS), "N", f"stratified folds (default: {DEFAULT_FOLDS})"
    )
    fold_column: str | None = option(None, text, "NAME", "take each text's fold from this column instead")
    test: str | None = option(None, path, "FILE", "train on the input, and score on this file instead")
    seed: int = seed_option()
    report: str | None = report_option()
    merging: OverlapOptions = group(OverlapOptions)
    labelled: LabelledOptions = group(LabelledOptions)
    words: _GridNgramOptions = group(_GridNgramOptions)
    read: ReadOptions = group(ReadOptions)

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(way is not None for way in (self.folds, self.fold_column, self.test)) > 1:
            raise UserError("--folds, --fold-column and --test are three ways to split the texts. Give one.")

    def cells(self) -> list[Cell]:
        axes = itertools.product(
            self.words.ngrams, self.reduce, self.selector or [None], self.top or [None], self.classifier
        )
        return list(
            dict.fromkeys(
                Cell(ngrams, reduce, Selection.given(selector, size, self.words.min_df), classifier)
                for ngrams, reduce, selector, size, classifier in axes
            )
        )


def evaluate(data: Any, **options: Any) -> pl.DataFrame:
    """A row of scores for each cell of the grid."""
    return records_of(score_grid, data, EvaluateOptions.from_keywords(options))


def score_grid(engine: Engine, intake: Intake, options: EvaluateOptions) -> Result:
    cells = options.cells()
    corpus, folds, summary = _read(engine, intake, options)
    count = int(folds.max()) + 1
    is_bigram = corpus.bags.vocabulary.str.contains(" ", literal=True).to_numpy()
    step = ScoreCells(
        corpus.bags.matrix(), is_bigram, corpus.labels, corpus.sentiment, folds, options.merging, options.seed
    )
    portions = _portions(cells, count, engine.tasks)
    work = engine.put((part_key("cells", number), portion) for number, portion in enumerate(portions))
    outcomes: dict[Cell, Outcome] = {}
    for some in engine.run(step, work).values("outcome"):
        for cell, outcome in some.items():
            outcomes[cell] = outcomes[cell] + outcome if cell in outcomes else outcome

    schema: Any = {"top": pl.Int64, "auc": pl.Float64}
    records = pl.DataFrame([_record(cell, outcomes[cell], count) for cell in cells], schema_overrides=schema)
    best = int(records["balanced_accuracy"].to_numpy().argmax())
    method = f"Scored on {file_name(options.test)}" if options.test else f"Scored over {count} folds"
    names = corpus.classes.names
    by_class = _by_class([outcomes[cell].confusion for cell in cells], names)
    flat = [scores.rename(f"{measure} {{}}".format) for measure, scores in by_class.items()]
    result = Result(
        lambda: [records.with_columns(scores.to_struct(measure) for measure, scores in by_class.items())],
        [*summary, f"{method}. {_verdict(records, best)}", _class_verdict(by_class, best)],
        flat=lambda: [records.hstack([column for scores in flat for column in scores])],
        readable=lambda: [records.drop("weighted_f1", "training_rows", "train_seconds")],
    )
    if options.report:
        from actionmine.report.evaluation import Evaluation, evaluation_report

        found = Evaluation(records, best, outcomes[cells[best]].confusion, names, method)
        result.files[options.report] = lambda: evaluation_report(found, summary, Origin.of(intake, options))
    return result


def _read(engine: Engine, intake: Intake, options: EvaluateOptions) -> tuple[Corpus, np.ndarray, list[str]]:
    """All the texts, the fold of each, and sentences on what was read."""
    columns = LabelledColumns.of(intake, options.labelled)
    fold_column = None if options.fold_column is None else intake.column(options.fold_column, "--fold-column")
    if fold_column == columns.label:
        raise UserError(f"--fold-column: {fold_column!r} holds the classes. Name the column of folds.")
    held_out = None if options.test is None else open_input(options.test, options, engine)
    step = Vectorize(
        columns, options.words.preprocessing, "nbsvm" in options.classifier, fold_column=fold_column
    )
    vectors = engine.run(step, columns.read(engine, intake, *filter(None, [fold_column])))
    classes = classes_in(vectors).require_two(columns.label)
    summary = classes.summary(vectors.tally())
    if held_out is None:
        corpus = Corpus.of([vectors])
        if corpus.folds is not None:
            return corpus, given_folds(corpus.folds, str(fold_column)), summary
        count = options.folds or DEFAULT_FOLDS
        return corpus, stratified_folds(corpus.labels, corpus.fingerprints, count, options.seed), summary

    try:
        columns = LabelledColumns.of(held_out, options.labelled)
    except UserError as error:
        raise UserError(f"--test {options.test}: {error}") from None
    test_vectors = engine.run(replace(step, columns=columns), columns.read(engine, held_out))
    test_classes = classes_in(test_vectors)
    if not set(test_classes.keys) & set(classes.keys):
        raise UserError(
            f"--test {options.test}: no row has one of the input's classes ({', '.join(classes.names[:8])}). "
            "Label both files alike."
        )
    corpus = Corpus.of([vectors, test_vectors])
    folds = np.where(np.arange(len(corpus.labels)) < classes.totals.sum(), -1, 0)
    summary += [f"--test: {line}" for line in test_classes.summary(test_vectors.tally())]
    if copies := np.isin(corpus.fingerprints[folds == 0], corpus.fingerprints[folds < 0]).sum():
        summary.append(f"Test texts that are also in the input, and so flatter the scores: {copies:,}.")
    return corpus, folds, summary


def _portions(cells: list[Cell], folds: int, tasks: int) -> list[tuple[int, list[Cell]]]:
    """Cells that have the same training matrix stay together, unless tasks would then stand idle."""
    groups = [list(group) for _, group in itertools.groupby(cells, lambda cell: (cell.ngrams, cell.reduce))]
    pieces = math.ceil(tasks / (len(groups) * folds))
    return [
        (fold, group[first::pieces])
        for group in groups
        for fold in range(folds)
        for first in range(min(pieces, len(group)))
    ]


def _record(cell: Cell, outcome: Outcome, folds: int) -> dict[str, Any]:
    scores = confusion_scores(outcome.confusion)
    majority_rate = scores.pop("majority_rate")
    return {
        "selector": cell.selection.selector,
        "top": cell.selection.top,
        "classifier": cell.classifier,
        "ngrams": cell.ngrams,
        "reduce": cell.reduce,
        **scores,
        "auc": mean_auc(outcome.pairs),
        "majority_rate": majority_rate,
        "terms": outcome.terms / folds,
        "training_rows": outcome.training_rows / folds,
        "train_seconds": round(outcome.train_seconds, 6),
        "seconds": round(outcome.seconds, 6),
    }


def _by_class(confusions: list[np.ndarray], names: list[str]) -> dict[str, pl.DataFrame]:
    """For precision and for recall, a row for each cell and a column for each class."""
    scores, schema = list(map(class_scores, confusions)), dict.fromkeys(names, pl.Float64)
    return {
        measure: pl.DataFrame([cell[measure] for cell in scores], schema, orient="row")
        for measure in scores[0]
    }


def _class_verdict(by_class: dict[str, pl.DataFrame], best: int) -> str:
    names = by_class["recall"].columns
    shares = (
        " and ".join(
            "none" if (n := scores[name][best]) is None else f"{n:.1%}" for scores in by_class.values()
        )
        for name in names[:8]
    )
    listed = "; ".join(f"{name} {both}" for name, both in zip(names, shares, strict=False))
    return f"Precision and recall: {listed}{'; and other classes' * (len(names) > 8)}."


def _verdict(records: pl.DataFrame, best: int) -> str:
    row = records.row(best, named=True)
    flags = " ".join(f"--{axis} {row[axis]}" for axis in AXES if row[axis] not in (None, "none"))
    return (
        f"{f'Best of {records.height:,} cells: ' * (records.height > 1)}{flags}: "
        f"balanced accuracy {row['balanced_accuracy']:.1%}, accuracy {row['accuracy']:.1%} "
        f"(always naming the largest class: {row['majority_rate']:.1%})."
    )
