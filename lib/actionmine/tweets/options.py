"""The options for tweets."""

from dataclasses import dataclass

from actionmine.base.options import Options, boolean, one_of, option, paper_switch, path, text, whole


@dataclass(frozen=True, kw_only=True)
class TweetOptions(Options):
    """Tweets."""

    text_column: str | None = option(None, text, "COLUMN", "read a table as tweets, with their text here")
    label_column: str | None = option(None, text, "COLUMN", "take sentiment from this column")
    model: str | None = option(None, path, "FILE", "take sentiment from a trained model (default: VADER)")
    levels: int | None = option(None, one_of(3, 5), "3|5", "VADER's sentiment classes (default: 3)")
    keywords: int = option(100, whole(0), "N", "keep the N most informative terms (default: 100)")
    keep_duplicates: bool | None = option(None, boolean, "", "count every copy of a text (default: one)")
    paper: bool = paper_switch()

    @property
    def sentiment_levels(self) -> int:
        return self.levels or (5 if self.paper else 3)

    @property
    def counts_copies(self) -> bool:
        return self.paper if self.keep_duplicates is None else self.keep_duplicates
