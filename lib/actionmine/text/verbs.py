"""A tweet's main verb, chosen from each possible verb's form and the words on either side of it."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
import polars as pl

from actionmine.text.lexicon import Form, Usage, WordClass, english_lexicon
from actionmine.text.words import Words, neighbours

_NO_VERB, _DEPENDENT, _FINITE = 0, 1, 2
_ANY = tuple(WordClass)
_OBJECT = (WordClass.DETERMINER, WordClass.OBJECT, WordClass.YOU, WordClass.IT)
_COMPLEMENT = (*_OBJECT, WordClass.TO, WordClass.SUBJECT, WordClass.PREPOSITION)
_PRONOUN = (WordClass.SUBJECT, WordClass.YOU, WordClass.SINGULAR_SUBJECT, WordClass.IT)
_NAMED = (WordClass.NOUN, WordClass.PLURAL)
_VERB, _VERB_OR_NOUN = (Usage.VERB,), (Usage.VERB, Usage.NOUN)

# The form, its usual use, the word before (adverbs aside), the word after, and what the verb then is.
_RULES: Sequence[tuple[Form, Sequence[Usage], Sequence[WordClass], Sequence[WordClass], int]] = (
    (
        Form.BASE,
        _VERB_OR_NOUN,
        (WordClass.SUBJECT, WordClass.YOU, WordClass.MODAL),
        _ANY,
        _FINITE,
    ),  # I love, can't book
    (Form.BASE, tuple(Usage), (WordClass.SUBJECT, WordClass.MODAL), _OBJECT, _FINITE),  # please open the
    (
        Form.BASE,
        _VERB,
        (WordClass.BREAK, WordClass.PLURAL, WordClass.SINGULAR_SUBJECT),
        _ANY,
        _FINITE,
    ),  # send, people say
    (Form.BASE, _VERB_OR_NOUN, (WordClass.BREAK, WordClass.PLURAL), _OBJECT, _FINITE),  # check your
    (
        Form.BASE,
        _VERB,
        (WordClass.NOUN, WordClass.IT, WordClass.HAVE),
        _COMPLEMENT,
        _FINITE,
    ),  # Ann thank you, has come to
    (Form.BASE, _VERB_OR_NOUN, (WordClass.TO,), _OBJECT, _DEPENDENT),  # to book a
    (Form.BASE, _VERB, (WordClass.TO, WordClass.OBJECT, WordClass.NOUN), _ANY, _DEPENDENT),  # to get
    (Form.BASE, _VERB, (WordClass.BE, WordClass.ADJECTIVE), _OBJECT, _DEPENDENT),  # great thank you
    (Form.S, _VERB_OR_NOUN, (WordClass.SINGULAR_SUBJECT, WordClass.IT), _ANY, _FINITE),  # it works
    (Form.S, _VERB, (WordClass.BREAK, WordClass.ADJECTIVE, *_NAMED), _ANY, _FINITE),  # the airline cancels
    (Form.S, _VERB_OR_NOUN, (WordClass.NOUN,), _OBJECT, _DEPENDENT),  # the storm delays my
    (Form.ING, _VERB_OR_NOUN, (WordClass.BE, WordClass.SUBJECT, WordClass.YOU), _ANY, _FINITE),  # is boarding
    (Form.ING, _VERB, (WordClass.BREAK,), _ANY, _FINITE),  # still waiting
    (
        Form.ING,
        _VERB_OR_NOUN,
        (WordClass.BREAK, WordClass.PREPOSITION, *_NAMED),
        _OBJECT,
        _DEPENDENT,
    ),  # for booking my
    (
        Form.ING,
        _VERB,
        (WordClass.PREPOSITION, WordClass.OBJECT, WordClass.IT, *_NAMED),
        _ANY,
        _DEPENDENT,
    ),  # hours waiting
    (Form.PAST, _VERB_OR_NOUN, (*_PRONOUN, WordClass.HAVE), _ANY, _FINITE),  # they lost
    (Form.PAST, tuple(Usage), (WordClass.SUBJECT, WordClass.YOU), _ANY, _FINITE),  # you disappointed
    (
        Form.PAST,
        _VERB,
        (WordClass.BREAK, WordClass.BE, *_NAMED),
        _ANY,
        _FINITE,
    ),  # was cancelled, flight delayed
    (Form.PAST, _VERB, (WordClass.ADJECTIVE,), _COMPLEMENT, _DEPENDENT),  # number two left at
)
_NO_LETTER_OR_DIGIT = r"^[^\p{L}\p{N}]|^https?:"


def main_verbs(words: Words) -> pl.Series:
    """The base form of each text's first finite verb, else of its first infinitive or participle, else null.

    Be, have, do and the modal verbs never count.
    """
    lexicon = english_lexicon()
    codes = lexicon.vocabulary.codes(words.lower)
    is_mark = (codes == 0) & words.lower.str.contains(_NO_LETTER_OR_DIGIT).to_numpy()
    codes, parts = (
        codes[words.codes],
        np.where(is_mark, np.uint8(WordClass.BREAK), lexicon.part[codes])[words.codes],
    )

    kept = np.flatnonzero(parts != WordClass.ADVERB)
    codes, parts, rows = codes[kept], parts[kept], words.rows[kept]
    places = np.flatnonzero(lexicon.form[codes])
    verbs = codes[places]
    before, after = neighbours(parts, rows, places, -1), neighbours(parts, rows, places, 1)
    two_before = neighbours(parts, rows, places, -2)
    # In "thank you love" and "for it works", the pronoun is an object.
    is_object = np.isin(before, (WordClass.YOU, WordClass.IT)) & np.isin(
        two_before, (WordClass.PREPOSITION, WordClass.TO)
    )
    before[is_object] = WordClass.OBJECT

    usage = lexicon.usage[verbs]
    capitalised = words.each(words.spellings.str.contains("^[A-Z][a-z]"))[kept[places]]
    is_name = (
        capitalised & lexicon.may_be_name[verbs] & ~np.isin(before, (WordClass.BREAK, WordClass.SUBJECT))
    )
    usage[is_name & (usage != Usage.VERB)] = Usage.OTHER
    rank = _ranks()[lexicon.form[verbs], usage, before, after]

    # "Going to" before a verb only marks the future.
    is_future = (after == WordClass.TO) & words.each(words.lower == "going")[kept[places]]
    rank[
        is_future
        & np.isin(
            neighbours(parts, rows, places, 2),
            (WordClass.VERB, WordClass.BE, WordClass.HAVE, WordClass.MODAL),
        )
    ] = _NO_VERB

    chosen = np.zeros(words.row_count, dtype=codes.dtype)
    for wanted in (_DEPENDENT, _FINITE):
        found_rows, first = np.unique(rows[places[rank == wanted]], return_index=True)
        chosen[found_rows] = verbs[rank == wanted][first]
    return lexicon.base.gather(chosen)


@cache
def _ranks() -> np.ndarray:
    ranks = np.full((len(Form), len(Usage), len(WordClass), len(WordClass)), _NO_VERB, dtype=np.uint8)
    for form, usages, befores, afters, rank in _RULES:
        for case in product([form], usages, befores, afters):
            ranks[case] = max(ranks[case], rank)
    return ranks
