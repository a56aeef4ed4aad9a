"""The `train` pipeline."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.options import Options, group, one_of, option, output_path, whole
from actionmine.flow import Engine
from actionmine.io.intake import Intake
from actionmine.io.options import ReadOptions
from actionmine.io.results import Result
from actionmine.pipelines.calls import opened
from actionmine.pipelines.features import TOP_HELP
from actionmine.sentiment.learn.calibration import calibrate
from actionmine.sentiment.learn.classifiers import Classifier
from actionmine.sentiment.learn.corpus import Corpus, Vectorize, check_entries, classes_in
from actionmine.sentiment.learn.fitting import CLASSIFIERS, DEFAULT_CLASSIFIER, FROM_COUNTS, fit
from actionmine.sentiment.learn.model_file import Model
from actionmine.sentiment.learn.sampling import sampled_corpus
from actionmine.sentiment.ngrams.labelled import LabelledColumns, LabelledOptions
from actionmine.sentiment.ngrams.preprocessing import NgramOptions
from actionmine.sentiment.ngrams.selection import SELECTORS, Selection, top
from actionmine.sentiment.ngrams.steps import choose_ngrams

SELECTOR_HELP = f"{', '.join(SELECTORS)} or none (default: none, or ig with --top)"
CLASSIFIER_HELP = f"{', '.join(CLASSIFIERS)} (default: {DEFAULT_CLASSIFIER})"


def seed_option() -> Any:
    return option(0, whole(), "N", "for whatever is random (default: 0)")


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    """Training."""

    model: str | None = option(None, output_path, "FILE", "where to write the model (required)")
    classifier: str = option(DEFAULT_CLASSIFIER, one_of(*CLASSIFIERS), "NAME", CLASSIFIER_HELP)
    selector: str | None = option(None, one_of(*SELECTORS, "none"), "NAME", SELECTOR_HELP)
    top: int | str | None = option(None, top, "K", TOP_HELP)
    seed: int = seed_option()
    labelled: LabelledOptions = group(LabelledOptions)
    words: NgramOptions = group(NgramOptions)
    read: ReadOptions = group(ReadOptions)


def train(data: Any, **options: Any) -> Model:
    """A model, with `predict` and `save`."""
    given = TrainOptions.from_keywords(options)
    with opened(data, given) as (engine, intake):
        model, _ = train_model(engine, intake, given)
    if given.model:
        model.save(given.model)
    return model


def train_model(engine: Engine, intake: Intake, options: TrainOptions) -> tuple[Model, list[str]]:
    """The model, and sentences on what was read."""
    selection = Selection.given(options.selector, options.top, options.words.min_df)
    columns, preprocessing = LabelledColumns.of(intake, options.labelled), options.words.preprocessing
    rows = columns.read(engine, intake)

    vectorize = Vectorize(columns, preprocessing, options.classifier == "nbsvm")
    fit_to = partial(fit, options.classifier)

    if options.classifier in FROM_COUNTS or selection != Selection():
        chosen = choose_ngrams(engine, rows, columns, preprocessing, selection)
        order = _some(chosen.terms).arg_sort().to_numpy()
        terms, classes, summary = chosen.terms.gather(order), chosen.classes, chosen.summary
        if options.classifier in FROM_COUNTS:
            classifier: Classifier = FROM_COUNTS[options.classifier](chosen.df[order], classes.totals)
        else:
            check_entries(int(chosen.df.sum()))
            vectors = engine.run(replace(vectorize, terms=terms), rows)
            engine.progress.begin("train")
            classifier = fit_to(Corpus.of([vectors], terms).examples(options.seed))
        corpus = sampled_corpus(engine, rows, vectorize, classes)
    else:
        vectors = engine.run(vectorize, rows)
        classes = classes_in(vectors).require_two(columns.label)
        corpus, summary = Corpus.of([vectors]), classes.summary(vectors.tally())
        terms = _some(corpus.bags.vocabulary)
        engine.progress.begin("train")
        classifier = fit_to(corpus.examples(options.seed))
    engine.progress.begin("calibrate")
    calibration = calibrate(fit_to, corpus.examples(options.seed), corpus.fingerprints, selection)
    return Model(options.classifier, preprocessing, classes.names, terms, classifier, calibration), summary


def _some(terms: pl.Series) -> pl.Series:
    if terms.is_empty():
        raise UserError(
            "no term is left to learn from. Check --text-column, or loosen --min-df, --remove or --selector."
        )
    return terms


def train_to_file(engine: Engine, intake: Intake, options: TrainOptions) -> Result:
    if options.model is None:
        raise UserError("say where to write the model, as in: --model sentiment.model")
    model, summary = train_model(engine, intake, options)
    about = {"model": options.model, "classifier": model.method, "terms": len(model.terms)}
    return Result(
        lambda: [pl.DataFrame([about | {"classes": model.classes}])],
        [*summary, f"Trained {model.method} on {len(model.terms):,} terms."],
        flat=lambda: [pl.DataFrame([about | {"classes": ", ".join(model.classes)}])],
        files={options.model: model.to_bytes},
    )
