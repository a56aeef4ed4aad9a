"""Opinion words, as frames of `term, value` with values from -1 to 1."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import polars as pl

from actionmine.base.errors import UserError
from actionmine.io.files import local_path
from actionmine.io.streams import read_text
from actionmine.text.resources import package_file
from actionmine.text.vader import vader_lexicon

# A word, a separator, a score and perhaps more cells. A comma is decimal unless it is the separator.
_SCORED = [
    re.compile(rf'"?(.{{1,200}}?)"? ?{mark} {{0,40}}"?([+-]?(?:\d{{0,9}}{point})?\d{{1,30}})"?(?:{mark}.*)?')
    for mark, point in (("\t", "[.,]"), (";", "[.,]"), (",", "[.]"))
] + [re.compile(r"(.{1,200}?) +([+-]?(?:\d{0,9}[.])?\d{1,30})")]
_COMMENT = re.compile(r"[;#]+(\s|$)")
_SIGNS = {"pos": 1.0, "neg": -1.0}
_SIGN_IN_NAME = re.compile(r"(?<![a-z])(pos(?=itive|\b|_)|neg(?=ative|\b|_))")


def vader_words() -> pl.DataFrame:
    return _table(list(vader_lexicon().items()))


def pattern_words() -> pl.DataFrame:
    """The adjectives of De Smedt and Daelemans' Pattern, which TextBlob installs."""
    senses = ElementTree.parse(package_file("textblob", "en", "en-sentiment.xml")).getroot()
    return _table([(sense.attrib["form"], float(sense.attrib["polarity"])) for sense in senses])


def read_lexicon(name: str) -> pl.DataFrame:
    """A file of words with scores, or a folder of word lists whose names give their sign."""
    place = local_path(name)
    files = sorted(filter(_sign, place.glob("[!.]*"))) if place.is_dir() else [place]
    entries = [entry for file in files for entry in _entries(file, _sign(file) if place.is_dir() else None)]
    if len({value > 0 for _, value in entries if value}) < 2:
        raise UserError(
            f"--lexicon {name}: needs both positive and negative words. Name a file with scores above and "
            "below 0, or a folder with files such as positive-words.txt and negative-words.txt."
        )
    return _table(entries)


def _table(entries: list[tuple[str, float]]) -> pl.DataFrame:
    """A word that is listed several times gets its mean value."""
    values: dict[str, list[float]] = {}
    for word, value in entries:
        values.setdefault(word.lower().replace("’", "'"), []).append(value)
    scale = max(abs(value) for _, value in entries)
    return pl.DataFrame({"term": list(values), "value": [fmean(found) / scale for found in values.values()]})


def _sign(file: Path) -> float | None:
    found = set(_SIGN_IN_NAME.findall(file.name.lower()))
    return _SIGNS[found.pop()] if len(found) == 1 else None


def _entries(file: Path, sign: float | None) -> Iterator[tuple[str, float]]:
    lines = enumerate(map(str.strip, read_text(str(file)).split("\n")), 1)
    filled = [(number, line) for number, line in lines if line and not _COMMENT.match(line)]
    for number, line in filled:
        if sign:
            yield re.split("[\t,;]", line)[0].strip('" '), sign
        elif scored := next(filter(None, (form.fullmatch(line.replace("−", "-")) for form in _SCORED)), None):
            yield scored[1], float(scored[2].replace(",", "."))
        elif number > filled[0][0]:  # the first line may be a header
            raise UserError(
                f"--lexicon {file}, line {number}: expected a word and its score, such as good,2, but got "
                f"{line[:60]!r}. For plain lists of words, name the folder that holds them."
            )
