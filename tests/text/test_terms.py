import polars as pl
import pytest

from actionmine.text.stopwords import NEGATIONS, STOP_WORDS
from actionmine.text.token_kinds import is_mention, is_number, is_punctuation, is_url, keyword_candidates
from actionmine.text.tokens import tokenize
from actionmine.text.vader import vader_lexicon
from actionmine.text.words import Words

KINDS = {
    is_url: ["http://t.co/x1", "HTTPS://a.b", "united.com", "www.a.de", "bit.ly/x"],
    is_mention: ["@united", "@_1"],
    is_number: ["12", "3.5", "10:30", "-4,5", "(800) 555-0199"],
    is_punctuation: ["!", "...", ". .", ":-)", ":D", "<3", "’", "$", "@", "\ufe0f", "->"],
}
WORDS = ["late", "late.again", "#fail", "b737", "😀", "don't", "d", "é"]


def candidates_of(texts):
    return keyword_candidates(Words.from_lists(tokenize(pl.Series(texts, dtype=pl.String)))).to_list()


@pytest.mark.parametrize("is_kind", KINDS)
def test_each_kind_matches_its_own_tokens_only(is_kind):
    tokens = pl.DataFrame({"token": [*WORDS, *(token for kind in KINDS.values() for token in kind)]})
    assert tokens.filter(is_kind(pl.col("token")))["token"].to_list() == KINDS[is_kind]


def test_candidates_are_distinct_lower_case_words_with_negations_kept():
    text = "@united The flight is NOT good, not GOOD :( #fail 😡 http://t.co/x"
    assert candidates_of([text]) == [["flight", "not", "good", "#fail", "😡"]]


def test_curly_and_straight_apostrophes_are_one():
    text = "I'm sure Ann's bag can't fly, it's 'lost'"
    assert (
        candidates_of([text, text.replace("'", "’")])
        == [["sure", "ann's", "bag", "can't", "fly", "lost"]] * 2
    )


def test_texts_without_candidates_keep_their_place():
    assert candidates_of([None, "the", "late", "", "late"]) == [[], [], ["late"], [], ["late"]]
    assert keyword_candidates(Words.from_lists(tokenize(pl.Series(["the"])))).dtype == pl.List(pl.String)
    assert candidates_of([]) == []


def test_stop_words_carry_no_sentiment():
    assert not STOP_WORDS & NEGATIONS
    assert not STOP_WORDS & vader_lexicon().keys()
