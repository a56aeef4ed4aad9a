"""How a tweet becomes a row: its sentiment, verb and keyword."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from actionmine.sentiment.learn.model_file import Model

TEXT, SENTIMENT, VERB, KEYWORD = "text", "sentiment", "verb", "keyword"
TERMS = "␞terms"  # a tweet's possible keywords, until the keywords are known


def clean_texts(texts: pl.Series) -> pl.Series:
    """The same text however its file was saved."""
    return texts.str.strip_chars().str.replace_all("\r\n?", "\n").str.normalize("NFC")


@dataclass(frozen=True, eq=False)
class TweetRecipe:
    text_column: str  # as the input called it
    label_column: str | None
    model: "Model | None"
    levels: int
    keywords: tuple[str, ...] = ()  # best first

    @property
    def uses_vader(self) -> bool:
        return not (self.label_column or self.model)

    def annotate(self, tweets: pl.DataFrame) -> pl.DataFrame:
        """Add VERB, TERMS and, unless a label column gives it, SENTIMENT to a frame of clean TEXT."""
        from actionmine.text.token_kinds import keyword_candidates
        from actionmine.text.tokens import tokenize
        from actionmine.text.vader import sentiment_labels, vader_compound
        from actionmine.text.verbs import main_verbs

        tokens = tokenize(tweets[TEXT])
        added = [main_verbs(tokens).alias(VERB), keyword_candidates(tokens).alias(TERMS)]
        if self.uses_vader:
            added.append(sentiment_labels(vader_compound(tweets[TEXT]), self.levels).alias(SENTIMENT))
        elif self.model:
            added.append(self.model.predict(tweets[TEXT]).alias(SENTIMENT))
        return tweets.with_columns(added)

    def add_keyword(self, annotated: pl.DataFrame) -> pl.DataFrame:
        """Replace TERMS by KEYWORD: the best of the keywords that the tweet has."""
        keywords = pl.Series(KEYWORD, self.keywords, pl.String)
        ranks = pl.element().cast(pl.Enum(keywords), strict=False).to_physical()
        best = annotated[TERMS].list.eval(ranks).list.min()
        return annotated.drop(TERMS).with_columns(keywords.gather(best))
