"""A text as its author wrote it, however it was typed or exported, and the forms in which it is scored."""

import re
import unicodedata

import polars as pl

from actionmine.text.exports import LEFTOVER, undo_layer
from actionmine.text.rewriting import rewrite

_PLAIN_MARKS = {
    **dict.fromkeys("‘’‚‛ʼ′", "'"),
    **dict.fromkeys("“”„‟″", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("—―", "--"),
    "…": "...",
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u200a\u202f", " "),
    **dict.fromkeys(["\r\n", "\r", "\u2028", "\u2029"], "\n"),
    **dict.fromkeys("\xad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff", ""),
}
# Ligatures; full-width, bold and script letters; accents that are typed for an apostrophe.
_STYLED = re.compile("[\ufb00-\ufb06０-９Ａ-Ｚａ-ｚ\U0001d400-\U0001d7ff]+|[A-Za-z][`´][A-Za-z]")
_MOST_LAYERS = 8

_HANDLE_SERVER = r"@[\w.\-]+\w|(?:\.[\w\-]+)*\.(?:social|com|org|net|app|io)(?-u:\b)"  # Mastodon, Bluesky
_HANDLE_OR_LINK = r"(^|[^0-9A-Za-z])(?:@\w+)+|(?i:https?://|www\.|pic\.twitter\.com/)\S*"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*"


def clean(texts: pl.Series) -> pl.Series:
    """With plain marks, and without what exporters leave. A null text is empty. Twice is as once."""
    texts = texts.cast(pl.String).fill_null("").str.strip_chars()
    # Exports are undone first, since a plain mark would spoil misread UTF-8, and then for as long as any is.
    texts = _with_plain_marks(rewrite(texts, LEFTOVER, undo_layer))
    rows = texts.str.contains(LEFTOVER).arg_true()
    for _ in range(_MOST_LAYERS):
        if rows.is_empty():
            break
        before = texts.gather(rows)
        after = _with_plain_marks(rewrite(before, LEFTOVER, undo_layer))
        texts, rows = texts.scatter(rows, after), rows.filter(after != before)
    return texts


def composed(texts: pl.Series) -> pl.Series:
    """With each letter and its accent as one character."""
    return rewrite(texts, r"\p{M}", lambda text: unicodedata.normalize("NFC", text))


def parted(texts: pl.Series) -> pl.Series:
    """Clean texts, ready to be split into words.

    A dash parts words, a handle loses its server, and each character of a script without spaces stands
    alone, so that each pair of them is a bigram.
    """
    texts = texts.str.replace_all("--+", " - ").str.replace_all(rf"(@\w+)(?:{_HANDLE_SERVER})", "$1")
    return texts.str.replace_all(_UNSPACED, " $0 ")


def prose(parted_texts: pl.Series) -> pl.Series:
    """Without handles and links, which carry no sentiment."""
    return parted_texts.str.replace_all(_HANDLE_OR_LINK, "$1 ")


def _with_plain_marks(texts: pl.Series) -> pl.Series:
    texts = rewrite(texts.str.replace_many(_PLAIN_MARKS, leftmost=True), _STYLED.pattern, _unstyled)
    return composed(texts).str.strip_chars()


def _unstyled(text: str) -> str:
    return _STYLED.sub(lambda run: unicodedata.normalize("NFKC", re.sub("[`´]", "'", run[0])), text)
