"""Tells the texts that the built-in labeller cannot read: those that are mostly not English."""

import numpy as np

from actionmine.sentiment.learn.model_file import Clues
from actionmine.text.stopwords import word_set

FOREIGN = "texts that are not English"  # in a tally
MISLABELLED = "The built-in labeller knows only English: `train` a model on such texts, and give it --model."

_LEAST_LETTERS = 8  # fewer say nothing of their language
_LEAST_KNOWN = 0.6  # of a text's letters, in words that the labeller knows
# One of these settles it, however rare the other words are.
_ENGLISH = word_set(
    "the and was were with for you your this that my it it's of not have has are but very too"
)
_WORTH_SAYING = 0.1  # of the texts


def are_foreign(evidence: Clues) -> np.ndarray:
    """By text, from the built-in labeller's evidence. Names, handles, hashtags and links don't count."""
    tokens = evidence.tokens
    is_word = tokens.spellings.str.contains(r"^[\p{Ll}\p{Lo}][\p{L}\p{M}']*$")
    # In bytes, so that a character of another script weighs about what a short word does.
    letters = tokens.each(tokens.spellings.str.len_bytes() * is_word)
    is_known = np.zeros(len(letters), bool)
    is_known[evidence.places] = True
    total, known = (np.bincount(tokens.rows, n, len(tokens.texts)) for n in (letters, letters * is_known))
    is_english = tokens.each(tokens.lower.is_in(list(_ENGLISH)))
    is_settled = np.bincount(tokens.rows[is_english], minlength=len(total)) > 0
    return ~is_settled & (total >= _LEAST_LETTERS) & (known < _LEAST_KNOWN * total)


def foreign_note(foreign: int, texts: int, consequence: str) -> list[str]:
    if not foreign or foreign < _WORTH_SAYING * texts:
        return []
    return [f"{foreign:,} of {texts:,} texts seem not to be English. {consequence}"]
