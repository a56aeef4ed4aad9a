"""Tweet tokens, as NLTK's TweetTokenizer defines them.

NLTK's own pattern is run over a whole batch by Polars' regex engine. That engine cannot look around a
match, so the few texts where that could matter go through NLTK's code instead.
"""

import builtins
import re
from collections.abc import Callable
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType, SimpleNamespace
from typing import Any

import polars as pl
import regex

from actionmine.text.resources import package_file

# NLTK's time grows with the square of a run without white space, so a longer run is read in pieces.
LONGEST_RUN = 500

_NEEDS_NLTK = "|".join(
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
_LONG_RUN = regex.compile(rf"(?:(?<!\S)|\G)\S{{{LONGEST_RUN}}}(?=\S)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PATTERN_PIECE = re.compile(
    r"""(?P<dropped> \s+ | \#.* | \(\?<?!@\) )
      | (?P<boundary> \\b )
      | \{ (?P<at_least> [01] ) , (?: 6[3-9] | \d{3} ) \}
      | \\. | \[ (?: \\. | [^]\\] )* \]""",
    re.VERBOSE,
)


def tokenize(texts: pl.Series) -> pl.Series:
    """Each text's tokens, case kept, as `TweetTokenizer().tokenize` gives them. A null text has none."""
    texts = texts.cast(pl.String).fill_null("")
    texts = _rewrite(texts, _MAY_HOLD_ENTITY, _decode_entities)
    unusual = texts.str.contains(_NEEDS_NLTK) | texts.str.contains(_MAY_REACH_REPEAT_BOUNDS)
    usual = _rewrite(texts.filter(~unusual), _MAY_HOLD_REPEAT, _shorten_repeats)
    tokens = usual.str.extract_all(_batch_pattern()).alias("tokens")
    if not unusual.any():
        return tokens
    rest = pl.Series([_tokenize_one(text) for text in texts.filter(unusual)], dtype=tokens.dtype)
    places = pl.concat([(~unusual).arg_true(), unusual.arg_true()])
    return tokens.append(rest).gather(places.arg_sort())


def _rewrite(texts: pl.Series, pattern: str, change: Callable[[str], str]) -> pl.Series:
    rows = texts.str.contains(pattern).arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, [change(text) for text in texts.gather(rows).to_list()])


def _decode_entities(text: str) -> str:
    # An entity can name half a surrogate pair, which no Polars string can hold.
    return _SURROGATE.sub("\ufffd", _nltk_tokenizer()._replace_html_entities(text))


def _shorten_repeats(text: str) -> str:
    return _nltk_tokenizer().HANG_RE.sub(r"\1\1\1", text)


def _tokenize_one(text: str) -> list[str]:
    pieces = _LONG_RUN.sub(r"\g<0>\n", _shorten_repeats(text))
    return _nltk_tokenizer().TweetTokenizer().PHONE_WORD_RE.findall(pieces)


@cache
def _batch_pattern() -> str:
    """NLTK's pattern in Polars' dialect. The two agree on every text that `tokenize` finds usual."""

    def translate(piece: re.Match[str]) -> str:
        if piece["at_least"]:
            return "*" if piece["at_least"] == "0" else "+"
        if piece["boundary"]:
            return r"(?-u:\b)"  # a Unicode boundary would turn the engine's fast automaton off
        return "" if piece["dropped"] else piece[0]

    return "(?i)" + _PATTERN_PIECE.sub(translate, "|".join(_nltk_tokenizer().REGEXPS_PHONE))


@cache
def _nltk_tokenizer() -> ModuleType:
    """NLTK's tokenizer module alone: importing its package also imports SciPy and scikit-learn."""
    # All that the module takes from the package: a base class, and `regex` with a wall-clock limit.
    stand_in = SimpleNamespace(TokenizerI=object, redos=regex)

    def import_without_nltk(name: str, *arguments: Any) -> Any:
        return stand_in if name.partition(".")[0] == "nltk" else builtins.__import__(name, *arguments)

    spec = spec_from_file_location("nltk_casual", package_file("nltk", "tokenize", "casual.py"))
    assert spec and spec.loader
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_without_nltk}
    spec.loader.exec_module(module)
    return module
