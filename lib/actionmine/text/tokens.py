"""Tweet tokens, equal to those of NLTK's TweetTokenizer.

Polars' regex engine splits a whole batch at once. It cannot look around a match, so the few texts where
that could matter go through the `regex` package instead.
"""

import re
from functools import cache
from html.entities import name2codepoint
from typing import TYPE_CHECKING

import polars as pl

from actionmine.text.rewriting import rewrite
from actionmine.text.token_pattern import token_pattern

if TYPE_CHECKING:
    import regex

# The exact pattern's time grows with the square of a run without white space, so a longer run is cut.
LONGEST_RUN = 500

_NEEDS_LOOKAROUND = "|".join(
    (
        r"(?i:@[a-z0-9.\-]+\.[a-z]{2}|\.[a-z]{2,}/?@)",  # a domain name beside an @
        r"(?i:\.[a-z]{2,})[\w&&[:^ascii:]]",  # one that runs into a letter outside ASCII
        r"[\p{Cn}\u0130\u0131\u017f\u212a]",  # new to Unicode, or an ASCII letter once case is ignored
    )
)
# Sought in a pass of its own: joined to the others, it would multiply their automaton's states.
_MAY_REACH_REPEAT_BOUNDS = r"\S{64}"
_MAY_HOLD_ENTITY = r"&[^&;\s]+;"
_MAY_HOLD_REPEAT = "|".join(
    [rf"\x{code:02x}{{4}}" for code in range(128) if not chr(code).isalnum()]
    + [r"[[:^ascii:]--\p{L}--\p{N}]{4}"]
)
_LONG_RUN = rf"(?:(?<!\S)|\G)\S{{{LONGEST_RUN}}}(?=\S)"
_ENTITY = r"&(#x?|x?)([^&;\s]+);"
_REPEAT = r"([^\p{L}\p{N}])\1{3,}"
_SURROGATE = re.compile("[\ud800-\udfff]")


def tokenize(texts: pl.Series) -> pl.Series:
    """Each text's tokens, case kept, as `TweetTokenizer().tokenize` gives them. A null text has none."""
    texts = texts.cast(pl.String).fill_null("")
    texts = rewrite(texts, _MAY_HOLD_ENTITY, _decode_entities)
    unusual = texts.str.contains(_NEEDS_LOOKAROUND) | texts.str.contains(_MAY_REACH_REPEAT_BOUNDS)
    usual = rewrite(texts.filter(~unusual), _MAY_HOLD_REPEAT, _shorten_repeats)
    tokens = usual.str.extract_all(token_pattern(exact=False)).alias("tokens")
    if not unusual.any():
        return tokens
    rest = pl.Series([_tokenize_one(text) for text in texts.filter(unusual)], dtype=tokens.dtype)
    places = pl.concat([(~unusual).arg_true(), unusual.arg_true()])
    return tokens.append(rest).gather(places.arg_sort())


@cache
def _compiled(pattern: str | None = None) -> "regex.Pattern[str]":
    """By default, the exact pattern of a token."""
    import regex

    return regex.compile(pattern or token_pattern(exact=True))


def _decode_entities(text: str) -> str:
    # An entity can name half a surrogate pair, which no Polars string can hold.
    return _SURROGATE.sub("\ufffd", _compiled(_ENTITY).sub(_character, text))


def _character(entity: "regex.Match[str]") -> str:
    """Nothing, for an entity that names no character. Numbers from 128 to 159 mean Windows-1252."""
    prefix, body = entity.groups()
    try:
        number = int(body, 16 if "x" in prefix else 10) if prefix else name2codepoint[body]
        return bytes([number]).decode("cp1252") if 0x80 <= number < 0xA0 else chr(number)
    except (KeyError, ValueError, OverflowError):
        return ""


def _shorten_repeats(text: str) -> str:
    return _compiled(_REPEAT).sub(r"\1\1\1", text)


def _tokenize_one(text: str) -> list[str]:
    return _compiled().findall(_compiled(_LONG_RUN).sub(r"\g<0>\n", _shorten_repeats(text)))
