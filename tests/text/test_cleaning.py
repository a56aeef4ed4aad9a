import html
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionmine.text.cleaning import clean, parted, prose

WRITTEN = ["I don't like it", 'Café said "no" & left\nagain 😡', "5 < 6, naïve 中文 <3", "Łódź -- 50% off..."]

EXPORTS = {
    "typographic": lambda text: text.replace("'", "’").replace("...", "…").replace("--", "—"),
    "Python's repr": repr,
    "Python's ascii": ascii,
    "Python's bytes": lambda text: str(text.encode()),
    "JSON": json.dumps,
    "JSON without its quotes": lambda text: json.dumps(text)[1:-1],
    "twarc": lambda text: text.replace("\n", "\\n"),
    "a CSV cell": lambda text: '"' + text.replace('"', '""') + '"',
    "entities": html.escape,
    "numbered entities": lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    "HTML": lambda text: '<p><span class="x">' + html.escape(text).replace("\n", "<br />") + "</span></p>",
    "R": lambda text: "".join(
        c if c.isascii() else f"<U+{ord(c):0{4 + 4 * (ord(c) > 0xFFFF)}X}>" for c in text
    ),
    "Excel": lambda text: text.replace("\n", "_x000D_\n"),
    "Windows": lambda text: text.replace("\n", "\r\n") + " ",
}


def cleaned(*texts):
    return clean(pl.Series(texts, dtype=pl.String)).to_list()


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_undone(name):
    assert cleaned(*map(EXPORTS[name], WRITTEN)) == WRITTEN


@pytest.mark.parametrize("outer", ["entities", "JSON", "Python's bytes", "a CSV cell"])
@pytest.mark.parametrize("inner", ["typographic", "entities", "twarc", "HTML", "Python's repr"])
def test_an_export_of_an_export_is_undone(inner, outer):
    assert cleaned(*(EXPORTS[outer](EXPORTS[inner](text)) for text in WRITTEN)) == WRITTEN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("donâ€™t go, cafÃ© ðŸ˜¡", "don't go, café 😡"),
        ("don`t, won´t", "don't, won't"),
        ("𝐛𝐚𝐝 ﬂight ＯＫ\u200b", "bad flight OK"),
        ("sad &#55357;&#56865; <f0><9f><98><a1>", "sad 😡 😡"),
        ("cafe\u0301", "café"),
        ("half \\ud83d", "half \ufffd"),
        (None, ""),
    ],
)
def test_other_spellings(text, expected):
    assert cleaned(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        r"yay \o/ and\next",
        r"see C:\new\table",
        "a < b > c, <insert name> and <a lot>",
        "https://x.org/?a=1&copy=2 AT&T; R&D",
        '"Stop," he said, "now"',
        "'tis what it's about'",
        "IRMÃ¡ é",
        "½ price™, 好！",
    ],
)
def test_what_the_author_wrote_stays(text):
    assert cleaned(text) == [text]


@given(
    st.lists(
        st.sampled_from([*"ab'\"\\n \n’é<>`\u0301", "&amp;", "lt;", "<br>", "\\x", "c3", "â€™", "Ã"]),
        max_size=9,
    )
)
def test_cleaning_again_changes_nothing(pieces):
    once = cleaned("".join(pieces))
    assert cleaned(*once) == once


def test_prose_has_no_handles_or_links():
    texts = pl.Series([".@united @a@b.social @love.bsky.social bad--sad https://good.com/x me@good.org"])
    assert prose(parted(texts))[0].split() == [".", "bad", "-", "sad", "me@good"]
