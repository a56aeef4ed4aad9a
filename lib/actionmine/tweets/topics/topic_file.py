"""Topics that a user gives or mends: a name and its words on each line, or a JSON object."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import msgspec
import polars as pl

from actionmine.base.errors import UserError
from actionmine.io.streams import read_text
from actionmine.sentiment.ngrams.token_table import TokenTable
from actionmine.text.arrays import nested
from actionmine.text.cleaning import clean, parted
from actionmine.text.lemmas import lemmas
from actionmine.tweets.topics.topic import Topic

MOST_TOPICS, MOST_WORDS = 200, 20_000

_EXAMPLE = "Write a line such as: bag: bags, luggage, carry on"
_NAME_HEADER = re.compile(r"(?i)\s*(topics?|names?)\s*")
_WORDS_HEADER = re.compile(r"(?i)\s*(key)?(words?|terms?)[\W\d_]*")
_BETWEEN_WORDS = r"[,;|\t，、]"


def read_topics(given: str | Mapping[str, Any]) -> tuple[Topic, ...]:
    """From a file's path, or a mapping from names to words. A topic's name is one of its words."""
    where = f"--topics {given}" if isinstance(given, str) else "--topics"
    entries = _entries(read_text(given), where) if isinstance(given, str) else _listed(given, where)
    by_name: dict[str, list[str]] = {}
    for name, words in entries:
        name, *words = clean(pl.Series([name, *words])).str.replace_all(r"\s+", " ")
        if not name:
            raise UserError(f"{where}: the words {', '.join(words)} have no name. {_EXAMPLE}")
        by_name.setdefault(name.casefold(), [name]).extend(filter(None, words))
    if not by_name:
        raise UserError(f"{where}: there is no topic. {_EXAMPLE}")
    if len(by_name) > MOST_TOPICS or sum(map(len, by_name.values())) > MOST_WORDS:
        raise UserError(f"{where}: the limit is {MOST_TOPICS} topics, with {MOST_WORDS:,} words in all.")
    return tuple(_topic(words) for words in by_name.values())


def topic_lines(topics: Sequence[Topic]) -> bytes:
    return "".join(f"{topic.name}: {', '.join(topic.words)}\n" for topic in topics).encode()


def _topic(words: list[str]) -> Topic:
    tokens = TokenTable.of(parted(pl.Series(words)))
    forms = lemmas(tokens.lower)["lemma"].gather(tokens.codes)
    keys = nested(forms, tokens.rows, len(words)).list.join(" ")
    shown = tuple(dict.fromkeys(word.lower() for word in words[1:] or words))
    return Topic(words[0], shown, tuple(dict.fromkeys(filter(None, keys))))


def _listed(given: Mapping[Any, Any], where: str) -> Iterable[tuple[str, list[str]]]:
    for name, words in given.items():
        words = re.split(_BETWEEN_WORDS, words) if isinstance(words, str) else words
        if not isinstance(words, list | tuple | set) or not all(isinstance(w, str) for w in (name, *words)):
            raise UserError(f"{where}: {name!r} needs a list of words.")
        yield name, sorted(words) if isinstance(words, set) else list(words)


def _entries(text: str, where: str) -> Iterable[tuple[str, list[str]]]:
    if text.lstrip().startswith(("{", "[")):
        try:
            return _listed(msgspec.json.decode(text, type=dict), where)
        except msgspec.DecodeError as error:
            raise UserError(
                f"{where}: {error}. In JSON, give an object from names to lists of words."
            ) from None
    entries = [
        (name.strip('" '), [word for cell in cells if (word := cell.strip('"[] '))])
        for name, *cells in _sheet_rows(text) or _typed_rows(text)
        if name.strip() or any(map(str.strip, cells))
    ]
    # Where no line has a mark between its words, and no name has several lines, spaces part them.
    if len({name.casefold() for name, _ in entries}) == len(entries) and all(len(w) < 2 for _, w in entries):
        return [(name, " ".join(words).split()) for name, words in entries]
    return entries


def _sheet_rows(text: str) -> list[list[str]]:
    """Each row's name and words, if a header says which columns hold them."""
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith("```")]
    for start, delimiter in product(range(min(len(lines), 10)), ",;\t"):
        header = [cell.strip('"') for cell in lines[start].rstrip("\n").split(delimiter)]
        names, words = (
            [n for n, cell in enumerate(header) if kind.fullmatch(cell)]
            for kind in (_NAME_HEADER, _WORDS_HEADER)
        )
        if names and words:
            _, *rows = csv.reader(lines[start:], delimiter=delimiter)
            # Cells beyond the header are words that were not quoted.
            cells = ([*row, *[""] * len(header)] for row in rows)
            return [
                [
                    row[names[0]],
                    *re.split(_BETWEEN_WORDS, ",".join([*(row[n] for n in words), *row[len(header) :]])),
                ]
                for row in cells
            ] or [[""]]
    return []


def _typed_rows(text: str) -> list[list[str]]:
    text = re.sub(r"\n[ \t]*[-*] ", ", ", text)  # the items of a list, as in YAML
    lines = (line.strip() for line in text.splitlines())
    return [
        re.split(r"[:=：]|" + _BETWEEN_WORDS, line)
        for line in lines
        if not re.match(r"#(\s|$)|```|sep=", line)
    ]
