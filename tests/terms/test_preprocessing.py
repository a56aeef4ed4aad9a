import itertools
from collections import Counter

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionmine.base.errors import UserError
from actionmine.sentiment.ngrams.counting import document_frequencies, frequency_matrix, sum_frequencies
from actionmine.sentiment.ngrams.preprocessing import NGRAMS, NgramOptions, Preprocessing

TWEET = "@Ann The flights were NOT 2 hours late! http://t.co/x"


def terms(text, **options):
    return NgramOptions(**options).preprocessing.terms(pl.Series([text]))[0].to_list()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "! 2 flights hours late not the were"),
        ({"remove": "none"}, "! 2 @ann flights hours http://t.co/x late not the were"),
        ({"keep_case": True}, "! 2 NOT The flights hours late were"),
        ({"remove": "urls,numbers,punctuation,mentions,stop-words"}, "flights hours late not"),
        ({"remove": "urls, stop-words, negations", "stem": True}, "! 2 @ann flight hour late"),
    ],
)
def test_switches(options, expected):
    assert terms(TWEET, ngrams=1, **options) == expected.split()


def test_bigrams_skip_removed_words_and_end_with_the_line():
    assert terms("not a good day\nat all sadly", ngrams=2, remove="stop-words") == ["good day", "not good"]


def test_a_text_gives_the_same_terms_however_it_was_typed():
    assert terms("I don’t like cafe\u0301s\r\nat all") == terms("I don't like cafés\nat all")
    assert "don't like" in terms("I don’t like it")


def test_only_bigrams_hold_a_space():
    assert not any(" " in term for term in terms("call 555 123 4567 . . . now", ngrams=1))


def test_remove_refuses_none_beside_others():
    with pytest.raises(UserError, match="--remove: expected either none"):
        NgramOptions(remove="none,urls")


TEXTS = st.lists(st.none() | st.lists(st.sampled_from(["a", "B", "b", "é", "ab", "\n"])).map(" ".join))


@given(TEXTS, st.sampled_from(NGRAMS))
def test_terms_equal_a_naive_version(texts, ngrams):
    def naive(text):
        lines = [line.split() for line in (text or "").lower().split("\n")]
        words = {word for line in lines for word in line if "1" in ngrams}
        pairs = {" ".join(pair) for line in lines for pair in itertools.pairwise(line) if "2" in ngrams}
        return sorted(words | pairs)

    assert Preprocessing(ngrams).terms(pl.Series(texts, dtype=pl.String)).to_list() == list(map(naive, texts))


@given(
    st.lists(st.tuples(st.none() | st.lists(st.sampled_from("abcd")), st.sampled_from(["x", "y", None]))),
    st.integers(1, 5),
)
def test_counts_add_up_over_any_split(rows, size):
    frame = pl.DataFrame(rows, {"terms": pl.List(pl.String), "label": pl.String}, orient="row")
    parts = (document_frequencies(part["terms"], part["label"]) for part in frame.iter_slices(size))
    found, classes, df = frequency_matrix(sum_frequencies(parts), ["x", "y"])
    expected = Counter((term, label) for listed, label in rows if label for term in set(listed or ()))
    assert found.to_list() == sorted({term for term, _ in expected})
    assert df.tolist() == [[expected[term, label] for label in classes] for term in found]
