import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import SPECIAL_CASES, SentimentIntensityAnalyzer

from actionmine.text.vader import sentiment_labels, vader_compound, vader_lexicon, vader_scores

ANALYZER = SentimentIntensityAnalyzer()
WORDS = [
    *[
        "no",
        "not",
        "isn't",
        "ain't'cha",
        "never",
        "so",
        "this",
        "without",
        "doubt",
        "least",
        "at",
        "very",
        "or",
    ],
    *["but", "BUT", "kind", "of", "sort of", "just enough", "VERY", "barely", "the", "plane", "I", "É", "𝐀"],
    *[
        "good",
        "GOOD",
        "bad",
        "BAD!",
        "ok",
        "okay",
        "true",
        "love",
        "hate",
        "nice,",
        ":)",
        ":D",
        "😀",
        "💔x",
        "🔛",
    ],
    *["!", "?", "??", "(no)", "\n", "\x1c", "\xa0", "", *SPECIAL_CASES],
]
nasty_texts = st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join) | st.text(max_size=12)


def assert_same_as_vader(texts):
    expected = [ANALYZER.polarity_scores(text) for text in texts]
    batch = pl.Series(texts, dtype=pl.String)
    assert vader_scores(batch).to_dicts() == expected
    assert vader_compound(batch).tolist() == [scores["compound"] for scores in expected]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(nasty_texts, max_size=20))
def test_nasty_texts_score_as_in_vader(texts):
    assert_same_as_vader(texts)


def test_real_texts_score_as_in_vader(real_texts):
    assert_same_as_vader(real_texts.to_list())


def test_rules_do_not_reach_into_the_next_text():
    assert_same_as_vader(["it is not very", "good", "kind", "of", "no", "love", "but", "bad"])


def test_a_missing_text_scores_as_an_empty_one():
    assert vader_scores(pl.Series([None])).to_dicts() == [ANALYZER.polarity_scores("")]


def test_a_long_text_is_scored():
    assert vader_compound(pl.Series(["bad but good " * 50_000])).tolist() == [-1.0]


def test_the_lexicon_is_vaders():
    assert vader_lexicon() == ANALYZER.lexicon


def test_a_score_at_a_cut_takes_the_stronger_label():
    compound = np.array([-0.5, -0.4999, -0.05, -0.0499, 0.0499, 0.05, 0.4999, 0.5])
    middle = ["negative"] * 2 + ["neutral"] * 2 + ["positive"] * 2
    assert sentiment_labels(compound, 3).to_list() == ["negative", *middle, "positive"]
    assert sentiment_labels(compound, 5).to_list() == ["very negative", *middle, "very positive"]
