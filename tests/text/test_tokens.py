import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import TweetTokenizer

from actionmine.text.tokens import LONGEST_RUN, tokenize

PIECES = [
    *"abdDopP_-'’.,:;=8<>3()[]{}/\\@#&*+!?%|01 \t\n\r\xa0\x1c\x85\u2003\u200d\ufe0f\u0301",
    *"é²٣İıſ\u212a中😀👍\U0001f3fd\U0001f1ec\U0001f1e7\U000e0fff",
    *[
        "http://",
        "HTTPS:",
        "t.co",
        ".com",
        "www.",
        "me@",
        "555",
        "1234",
        "....",
        "!!!!",
        "    ",
        ". .",
        "love",
    ],
    *["&amp;", "&lt;", "&#32;", "&#x41;", "&#150;", "&nbsp;", "&nope;", "amp;", "x" * 31, "😀" * 4],
    *["&#129;", "&#x;", "&xi;", "&x41;", "&#99999999999;", "&#;", "(a)", "--", "<b>"],
    "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
]
nasty_texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)


def assert_same_as_nltk(texts):
    split = TweetTokenizer().tokenize
    assert tokenize(pl.Series(texts, dtype=pl.String)).to_list() == [split(text) for text in texts]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.lists(nasty_texts, max_size=12))
def test_nasty_texts_split_as_in_nltk(texts):
    assert_same_as_nltk(texts)


def test_real_texts_split_as_in_nltk(real_texts):
    assert_same_as_nltk(real_texts.to_list())


def test_tokens_that_span_spaces_or_depend_on_their_neighbours():
    assert_same_as_nltk(
        [
            "call +1 (800)     555 - 0199 now",
            "well . . . .\n. no",
            "foo.na@example.com @bbc.co.uk a.com/@b",
            "bbc.comé bbc.com’s",
            "x" * 65 + "@example.org",
            "http://a.b/(" + "c" * 256 + ")",
            "y" * LONGEST_RUN,
        ]
    )


def test_missing_and_empty_texts_have_no_tokens():
    assert tokenize(pl.Series([None, "", " ", "a"])).to_list() == [[], [], [], ["a"]]
    assert tokenize(pl.Series([None])).to_list() == [[]]
    assert tokenize(pl.Series([], dtype=pl.String)).dtype == pl.List(pl.String)


def test_the_input_is_left_unchanged():
    texts = pl.Series(["a &amp; b!!!!!"])
    assert tokenize(texts).to_list() == [["a", "&", "b", "!", "!", "!"]]
    assert texts.to_list() == ["a &amp; b!!!!!"]


def test_an_entity_for_half_a_surrogate_pair_becomes_the_replacement_character():
    assert tokenize(pl.Series(["a &#55357;"])).to_list() == [["a", "\ufffd"]]


@pytest.mark.parametrize("unit", ["7", "<a", "a.", "http://!?"])
def test_a_huge_run_without_spaces_is_read_in_pieces_and_loses_nothing(unit):
    text = unit * (20_000 // len(unit))
    tokens = tokenize(pl.Series([text]))[0]
    assert "".join(tokens) == text
    assert tokens.str.len_chars().max() <= LONGEST_RUN


def test_nltk_is_not_imported():
    script = (
        "import sys, polars; from actionmine.text.tokens import tokenize;"
        "print(tokenize(polars.Series(['a@b.com'])).to_list(), 'nltk' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[['a@b.com']] False\n"
