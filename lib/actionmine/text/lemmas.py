"""Each word's base form, and whether it can be what a text is about."""

from enum import IntEnum
from functools import cache

import polars as pl

from actionmine.text.lexicon import read_inflections, read_tags
from actionmine.text.stopwords import NEGATIONS, STOP_WORDS
from actionmine.text.subject_words import SCORED_THINGS, VAGUE, VERDICTS
from actionmine.text.valence import vader_lexicon


class Sort(IntEnum):
    """What a word most often is."""

    OTHER = 0  # and whatever is vague, or praise or blame
    NOUN = 1  # also any unknown word
    VERB = 2
    ADJECTIVE = 3


_SORT_BY_TAG = {"JJ": Sort.ADJECTIVE}
_SORT_BY_TAG |= dict.fromkeys(("NN", "NNS", "NNP", "NNPS", "FW"), Sort.NOUN)
_SORT_BY_TAG |= dict.fromkeys(("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"), Sort.VERB)


def lemmas(lower: pl.Series) -> pl.DataFrame:
    """For tokens in lower case, the columns `lemma` and `sort`. A hashtag or a possessive is its word."""
    word, lemma, tag = pl.col("word"), pl.col("lemma"), pl.col("tag")
    words = lower.str.strip_prefix("#").str.strip_suffix("'s").to_frame("word")
    known = words.join(_known_words(), on="word", how="left", maintain_order="left")
    is_plural = tag.is_null() & word.str.contains("^[a-z]{2,}[a-hj-rtv-z]s$")
    known = known.with_columns(
        lemma.fill_null(pl.when(is_plural).then(word.str.strip_suffix("s")).otherwise(word)),
        sort=tag.fill_null("NN").replace_strict(_SORT_BY_TAG, default=Sort.OTHER, return_dtype=pl.UInt8),
    )
    # As "overpriced" and "cramped" are, whose verbs the tables lack.
    is_participle = word.str.contains("[^e]ed$") & (lemma == word) & (word.str.len_chars() > 5)
    known = known.with_columns(
        sort=pl.when(is_participle).then(pl.lit(Sort.ADJECTIVE, pl.UInt8)).otherwise("sort")
    )
    is_verdict = word.is_in(_no_subjects()) & ~lemma.is_in(list(SCORED_THINGS))
    return known.select(lemma, pl.col("sort") * (are_subjects(known["lemma"]) & ~is_verdict))


def are_subjects(lemmas: pl.Series) -> pl.Series:
    return lemmas.str.contains(r"^[a-z][\p{Latin}\-]+\p{Latin}$|^(?:ac|ad|pc|tv|ui)$") & ~lemmas.is_in(
        _no_subjects()
    )


def are_known(words: pl.Series) -> pl.Series:
    return words.is_in(_known_words()["word"].implode())


@cache
def _no_subjects() -> pl.Series:
    return pl.Series(
        list({*STOP_WORDS, *NEGATIONS, *VAGUE, *VERDICTS, *vader_lexicon()} - SCORED_THINGS)
    ).implode()


@cache
def _known_words() -> pl.DataFrame:
    """Rows of `word, tag, lemma`. A form of both a noun and a verb goes by what it most often is."""
    word, kind, tag = pl.col("word"), pl.col("kind"), pl.col("tag")
    forms = read_inflections().with_columns(pl.col("base").str.extract("^([^/]+)"))
    nouns, verbs = (
        forms.filter(kind == name).select(word, pl.col("base").alias(name)) for name in ("noun", "verb")
    )
    table = (
        read_tags()
        .filter(word.str.contains("^[a-z]"))
        .join(nouns, on="word", how="full", coalesce=True)
        .join(verbs, on="word", how="full", coalesce=True)
    )
    lemma = (
        pl.when(tag.str.starts_with("VB"))
        .then(pl.coalesce("verb", "noun"))
        .when(tag == "JJ")
        .then(word)
        .otherwise(pl.coalesce("noun", "verb"))
    )
    guessed_tag = pl.when(pl.col("noun").is_null()).then(pl.lit("VB")).otherwise(pl.lit("NN"))
    plural = pl.when(tag == "NNS").then(word.str.strip_suffix("s"))
    return table.select(word, tag.fill_null(guessed_tag), lemma=pl.coalesce(lemma, plural, word))
