"""What every function of the Python API does around its pipeline."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from actionmine.base.forks import refuse_if_forked
from actionmine.base.options import output_path, path
from actionmine.flow import Engine
from actionmine.io.destinations import check_apart, paths_of
from actionmine.io.formats import input_names, is_frame
from actionmine.io.intake import Intake, open_intake
from actionmine.io.purpose import Purpose
from actionmine.io.results import Result
from actionmine.tweets.columns import USUAL_NAMES
from actionmine.tweets.posts import post_export, post_format
from actionmine.tweets.recipe import SENTIMENT, TEXT


def open_input(inputs: Any, options: Any, engine: Engine) -> Intake:
    """A command's input, which may be posts. `options` are the command's, whose group `read` says how."""
    given = {field.name: value for field, value in options.all_values()}
    text, label = given.get("text_column"), given.get("label_column")
    usual_names = USUAL_NAMES | {
        name: (column,) for name, column in ((TEXT, text), (SENTIMENT, label)) if column
    }
    could_be_tweets = "decision" in given and not given["decision"]
    purpose = Purpose(
        post_format,
        post_export,
        usual_names,
        text_column=text,
        takes_lines=text.lower() == TEXT if text else could_be_tweets and _are_txt(inputs),
        keeps_empty_rows="prediction_column" in given,  # so that predictions line up with the input
    )
    return open_intake(inputs, options.read, engine, purpose)


def _are_txt(inputs: Any) -> bool:
    return not is_frame(inputs) and all(name.lower().endswith(".txt") for name in input_names(inputs))


@contextmanager
def opened(data: Any, options: Any) -> Iterator[tuple[Engine, Intake]]:
    """Opens the input, once it is known that the files to be written can be, and would destroy none."""
    refuse_if_forked()
    is_sparks = type(data).__module__.startswith("pyspark.sql")
    names = [] if is_sparks or is_frame(data) else input_names(data)
    if written := paths_of(options, output_path):
        check_apart(written, [*names, *(name for _, name in paths_of(options, path))], uses_stdout=False)
    if is_sparks:
        from actionmine.flow.spark_session import SessionEngine
        from actionmine.io.spark_frames import SparkFrame

        with SessionEngine(data) as session:
            yield session, open_input(SparkFrame(data, options.read, session), options, session)
    else:
        with Engine() as engine:
            yield engine, open_input(names or data, options, engine)


def records_of(pipeline: Callable[[Engine, Intake, Any], Result], data: Any, options: Any) -> pl.DataFrame:
    """Run a command's pipeline, write its files, and return its records."""
    with opened(data, options) as (engine, intake):
        result = pipeline(engine, intake, options)
        result.write_files()
        return pl.concat(result.records())
