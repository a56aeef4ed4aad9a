"""A tweet's main verb, chosen from each possible verb's form and the words on either side of it."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
import polars as pl

from actionmine.text.lexicon import Form, Part, Usage, english_lexicon
from actionmine.text.words import Words, neighbours

_NO_VERB, _DEPENDENT, _FINITE = 0, 1, 2
_ANY = tuple(Part)
_OBJECT = (Part.DETERMINER, Part.OBJECT, Part.YOU, Part.IT)
_COMPLEMENT = (*_OBJECT, Part.TO, Part.SUBJECT, Part.PREPOSITION)
_PRONOUN = (Part.SUBJECT, Part.YOU, Part.SINGULAR_SUBJECT, Part.IT)
_NAMED = (Part.NOUN, Part.PLURAL)
_VERB, _VERB_OR_NOUN = (Usage.VERB,), (Usage.VERB, Usage.NOUN)

# The form, its usual use, the word before (adverbs aside), the word after, and what the verb then is.
_RULES: Sequence[tuple[Form, Sequence[Usage], Sequence[Part], Sequence[Part], int]] = (
    (Form.BASE, _VERB_OR_NOUN, (Part.SUBJECT, Part.YOU, Part.MODAL), _ANY, _FINITE),  # I love, can't book
    (Form.BASE, tuple(Usage), (Part.SUBJECT, Part.MODAL), _OBJECT, _FINITE),  # please open the
    (Form.BASE, _VERB, (Part.BREAK, Part.PLURAL, Part.SINGULAR_SUBJECT), _ANY, _FINITE),  # send, people say
    (Form.BASE, _VERB_OR_NOUN, (Part.BREAK, Part.PLURAL), _OBJECT, _FINITE),  # check your
    (Form.BASE, _VERB, (Part.NOUN, Part.IT, Part.HAVE), _COMPLEMENT, _FINITE),  # Ann thank you, has come to
    (Form.BASE, _VERB_OR_NOUN, (Part.TO,), _OBJECT, _DEPENDENT),  # to book a
    (Form.BASE, _VERB, (Part.TO, Part.OBJECT, Part.NOUN), _ANY, _DEPENDENT),  # to get
    (Form.BASE, _VERB, (Part.BE, Part.ADJECTIVE), _OBJECT, _DEPENDENT),  # great thank you
    (Form.S, _VERB_OR_NOUN, (Part.SINGULAR_SUBJECT, Part.IT), _ANY, _FINITE),  # it works
    (Form.S, _VERB, (Part.BREAK, Part.ADJECTIVE, *_NAMED), _ANY, _FINITE),  # the airline cancels
    (Form.S, _VERB_OR_NOUN, (Part.NOUN,), _OBJECT, _DEPENDENT),  # the storm delays my
    (Form.ING, _VERB_OR_NOUN, (Part.BE, Part.SUBJECT, Part.YOU), _ANY, _FINITE),  # is boarding
    (Form.ING, _VERB, (Part.BREAK,), _ANY, _FINITE),  # still waiting
    (Form.ING, _VERB_OR_NOUN, (Part.BREAK, Part.PREPOSITION, *_NAMED), _OBJECT, _DEPENDENT),  # for booking my
    (Form.ING, _VERB, (Part.PREPOSITION, Part.OBJECT, Part.IT, *_NAMED), _ANY, _DEPENDENT),  # hours waiting
    (Form.PAST, _VERB_OR_NOUN, (*_PRONOUN, Part.HAVE), _ANY, _FINITE),  # they lost
    (Form.PAST, tuple(Usage), (Part.SUBJECT, Part.YOU), _ANY, _FINITE),  # you disappointed
    (Form.PAST, _VERB, (Part.BREAK, Part.BE, *_NAMED), _ANY, _FINITE),  # was cancelled, flight delayed
    (Form.PAST, _VERB, (Part.ADJECTIVE,), _COMPLEMENT, _DEPENDENT),  # number two left at
)
_NO_LETTER_OR_DIGIT = r"^[^\p{L}\p{N}]|^https?:"


def main_verbs(tokens: pl.Series) -> pl.Series:
    """The base form of each text's first finite verb, else of its first infinitive or participle, else null.

    Be, have, do and the modal verbs never count.
    """
    lexicon = english_lexicon()
    words = Words.from_lists(tokens).with_whole_contractions()
    codes = lexicon.vocabulary.codes(words.lower)
    parts = lexicon.part[codes]
    unknown = np.flatnonzero(codes == 0)
    parts[unknown[words.lower.gather(unknown).str.contains(_NO_LETTER_OR_DIGIT).to_numpy()]] = Part.BREAK

    kept = np.flatnonzero(parts != Part.ADVERB)
    codes, parts, rows = codes[kept], parts[kept], words.rows[kept]
    places = np.flatnonzero(lexicon.form[codes])
    verbs = codes[places]
    before, after = neighbours(parts, rows, places, -1), neighbours(parts, rows, places, 1)
    two_before = neighbours(parts, rows, places, -2)
    # In "thank you love" and "for it works", the pronoun is an object.
    is_object = np.isin(before, (Part.YOU, Part.IT)) & np.isin(two_before, (Part.PREPOSITION, Part.TO))
    before[is_object] = Part.OBJECT

    usage = lexicon.usage[verbs]
    capitalised = words.written.gather(kept[places]).str.contains("^[A-Z][a-z]").to_numpy()
    is_name = capitalised & lexicon.may_be_name[verbs] & ~np.isin(before, (Part.BREAK, Part.SUBJECT))
    usage[is_name & (usage != Usage.VERB)] = Usage.OTHER
    rank = _ranks()[lexicon.form[verbs], usage, before, after]

    # "Going to" before a verb only marks the future.
    is_future = (after == Part.TO) & (words.lower.gather(kept[places]) == "going").to_numpy()
    rank[
        is_future & np.isin(neighbours(parts, rows, places, 2), (Part.VERB, Part.BE, Part.HAVE, Part.MODAL))
    ] = _NO_VERB

    chosen = np.zeros(words.row_count, dtype=codes.dtype)
    for wanted in (_DEPENDENT, _FINITE):
        found_rows, first = np.unique(rows[places[rank == wanted]], return_index=True)
        chosen[found_rows] = verbs[rank == wanted][first]
    return lexicon.base.gather(chosen)


@cache
def _ranks() -> np.ndarray:
    ranks = np.full((len(Form), len(Usage), len(Part), len(Part)), _NO_VERB, dtype=np.uint8)
    for form, usages, befores, afters, rank in _RULES:
        for case in product([form], usages, befores, afters):
            ranks[case] = max(ranks[case], rank)
    return ranks
