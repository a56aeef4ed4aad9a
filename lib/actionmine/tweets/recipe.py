"""How a tweet becomes a row: its sentiment, topics, verb and keyword."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from actionmine.tables.columns import TOPICS

if TYPE_CHECKING:
    from actionmine.sentiment.learn.model_file import Model
    from actionmine.sentiment.ngrams.token_table import TokenTable
    from actionmine.tweets.topics.clauses import Clauses
    from actionmine.tweets.topics.topic import Topic

TEXT, SENTIMENT, VERB, KEYWORD = "text", "sentiment", "verb", "keyword"
TERMS = "␞terms"  # a tweet's possible keywords, until the keywords are known
CHANCE = "␞chance"  # that a model's label is right
_WRITTEN = "␞written"  # the text before cleaning, for a model that was trained without


class Annotated(NamedTuple):
    tweets: pl.DataFrame
    is_foreign: np.ndarray | None  # where the built-in labeller read them
    clauses: "Clauses | None"  # where topics are derived


@dataclass(frozen=True, eq=False)
class TweetRecipe:
    """Tweets go through `tidy`, `annotate` and `complete`. Defaults are those of --paper and version 1."""

    text_column: str  # as the input called it
    label_column: str | None
    model: "Model | None"  # the user's
    levels: int
    keywords: tuple[str, ...] = ()  # best first
    cleans: bool = False
    uses_built_in: bool = False
    derives: frozenset[str] = frozenset((VERB, KEYWORD))  # and TOPICS
    topics: "tuple[Topic, ...]" = ()  # none until they are found

    @property
    def uses_vader(self) -> bool:
        return not (self.label_column or self.model or self.uses_built_in)

    @property
    def derived(self) -> list[str]:
        """The columns that a complete tweet has, though the input has not."""
        labelled = [] if self.label_column else [SENTIMENT]
        return [*labelled, *sorted(self.derives - {TOPICS}), *(topic.column.name for topic in self.topics)]

    def tidy(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """With the same TEXT however its file was saved, and an empty one for null."""
        from actionmine.text.cleaning import clean

        texts = tweets[TEXT].fill_null("")
        if self.cleans and (self.model is None or self.model.preprocessing.cleans):
            return tweets.with_columns(clean(texts))
        texts = texts.str.strip_chars().str.replace_all("\r\n?", "\n").str.normalize("NFC")
        return tweets.with_columns([clean(texts), texts.alias(_WRITTEN)] if self.cleans else texts)

    def annotate(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Add what each tweet gives by itself: SENTIMENT, unless a column does, and what `complete` needs."""
        return self.read(tweets).tweets

    def read(self, tweets: pl.DataFrame) -> Annotated:
        from actionmine.sentiment.labeller import built_in_labeller, vader_labels
        from actionmine.sentiment.labeller.language import are_foreign
        from actionmine.sentiment.ngrams.token_table import TokenTable
        from actionmine.text.cleaning import parted
        from actionmine.text.vader import sentiment_labels, vader_compound

        texts, added = tweets[TEXT], list[pl.Series]()
        is_foreign = clauses = tokens = None
        if self.cleans:
            tokens = TokenTable.of(parted(texts))
        if tokens and (self.uses_built_in or TOPICS in self.derives):
            evidence = built_in_labeller().evidence(tokens)
            is_foreign = are_foreign(evidence)
        if self.model:
            added += _labels(self.model.verdicts(tweets.get_column(_WRITTEN, default=texts)))
        elif self.uses_built_in:
            added += _labels(built_in_labeller().verdicts_on(evidence))
        elif self.uses_vader and self.cleans:
            added.append(vader_labels(texts, self.levels))
        elif self.uses_vader:
            added.append(sentiment_labels(vader_compound(texts), self.levels))
        if self.derives & {VERB, KEYWORD}:
            added += _verbs_and_terms(texts, tokens)
        if is_foreign is not None and TOPICS in self.derives:
            from actionmine.tweets.topics.clauses import Clauses

            clauses = Clauses.of(evidence, is_foreign)
            added += clauses.mentions(self.topics)
        return Annotated(tweets.drop(_WRITTEN, strict=False).with_columns(added), is_foreign, clauses)

    def complete(self, annotated: pl.DataFrame) -> pl.DataFrame:
        """Add KEYWORD, the best of the keywords that a tweet has, and whether it raises each topic."""
        added = []
        if KEYWORD in self.derives:
            keywords = pl.Series(KEYWORD, self.keywords, pl.String)
            ranks = pl.element().cast(pl.Enum(keywords), strict=False).to_physical()
            added.append(keywords.gather(annotated[TERMS].list.eval(ranks).list.min()))
        if self.topics:
            from actionmine.tweets.topics.topic import raised

            names = (topic.column.name for topic in self.topics)
            added += map(pl.Series, names, raised(annotated, self.topics))
        return annotated.with_columns(added)


def _labels(verdicts: pl.DataFrame) -> list[pl.Series]:
    return list(map(pl.Series.alias, verdicts, (SENTIMENT, CHANCE)))


def _verbs_and_terms(texts: pl.Series, tokens: "TokenTable | None") -> list[pl.Series]:
    from actionmine.text.token_kinds import keyword_candidates
    from actionmine.text.tokens import tokenize
    from actionmine.text.verbs import main_verbs
    from actionmine.text.words import Words

    words = tokens or Words.from_lists(tokenize(texts))
    return [main_verbs(words).alias(VERB), keyword_candidates(words).alias(TERMS)]
