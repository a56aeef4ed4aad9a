"""The options for tweets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from actionmine.base.errors import UserError
from actionmine.base.options import (
    Options,
    boolean,
    one_of,
    option,
    output_path,
    paper_switch,
    path,
    text,
    whole,
)


@dataclass(frozen=True, kw_only=True)
class TweetOptions(Options):
    """Tweets."""

    text_column: str | None = option(None, text, "COLUMN", "read a table as tweets, with their text here")
    label_column: str | None = option(None, text, "COLUMN", "take sentiment from this column")
    model: str | None = option(
        None, path, "FILE|vader", "label with a trained model, or VADER (default: built-in)"
    )
    levels: int | None = option(None, one_of(3, 5), "3|5", "label with VADER, in this many classes")
    topics: Any = option(
        None, path, "FILE", "a name and its words on each line (default: found in the texts)"
    )
    save_topics: str | None = option(None, output_path, "FILE", "write the topics, to mend them for --topics")
    keywords: int = option(100, whole(0), "N", "keep the N most informative terms (default: 100)")
    keep_duplicates: bool | None = option(None, boolean, "", "count every copy of a text (default: one)")
    paper: bool = paper_switch()

    def __post_init__(self) -> None:
        # In Python a mapping may stand for the file, and it is no path to parse.
        given = {"topics": self.topics} if isinstance(self.topics, Mapping) else {}
        vars(self).update(dict.fromkeys(given))
        super().__post_init__()
        vars(self).update(given)
        if self.model and self.label_column:
            raise UserError("--label-column and --model both give the sentiment. Choose one.")

    @property
    def names_topics(self) -> bool:
        return self.topics is not None or self.save_topics is not None

    @property
    def sentiment_levels(self) -> int:
        return self.levels or (5 if self.paper else 3)

    @property
    def counts_copies(self) -> bool:
        return self.paper if self.keep_duplicates is None else self.keep_duplicates
