import polars as pl
import pytest

from actionmine.text.tokens import tokenize
from actionmine.text.verbs import main_verbs
from actionmine.text.words import Words

VERBS = {
    "I love this": "love",
    "Love this airline!": "love",
    "my flight was cancelled": "cancel",
    "the airline cancels flights": "cancel",
    "They CANCELED it": "cancel",
    "@united thanks for the help": "thank",
    "we have been waiting for hours": "wait",
    "I don't really like it": "like",
    "I don’t really like it": "like",
    "I’m flying home": "fly",
    "can you please book a seat": "book",
    "the book fell": "fall",
    "she went home to sleep": "go",
    "we are going to miss it": "miss",
    "it is hard to find": "find",
    "nice to see that they rebooked us": "rebook",
    "it is like a dream": None,
    "my love": None,
    "I am so tired": None,
    "United is the worst": None,
    "@love #cancelled http://example.com/wait": None,
    "I have a question": None,
    "": None,
}


def verbs_of(texts):
    return main_verbs(Words.from_lists(tokenize(pl.Series(texts, dtype=pl.String)))).to_list()


@pytest.mark.parametrize(("text", "verb"), VERBS.items())
def test_main_verb(text, verb):
    assert verbs_of([text]) == [verb]


def test_a_verb_does_not_depend_on_the_texts_around_it():
    assert verbs_of(list(VERBS)) == list(VERBS.values())
    assert verbs_of(["we", "book", "the", "don", "’", "t", "book"]) == [None] * 7


def test_missing_tokens_and_empty_batches():
    assert main_verbs(
        Words.from_lists(pl.Series([None, ["I", "ran"]], dtype=pl.List(pl.String)))
    ).to_list() == [None, "run"]
    assert verbs_of([]) == []
