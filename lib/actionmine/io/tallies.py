"""What the readers left out and decided. It travels in the tally of the step that reads the input."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from actionmine.flow import Block

SKIPPED = "skipped: "  # starts a tally key, and a plural reason follows
EMPTY_ROWS = SKIPPED + "empty rows"
_NOTE = "note: "


def noted(topic: str, sentence: str | None) -> Counter[str]:
    """Of all the files' sentences on one topic, the summary shows one."""
    return Counter([f"{_NOTE}{topic}\n{sentence}"] if sentence else [])


@dataclass(frozen=True)
class Tallied(Block):
    """Carries what the driver counted to that step."""

    counts: Counter[str]

    def frames(self, key: str, tally: Counter[str]) -> Iterator[tuple[str, pl.DataFrame]]:
        tally.update(self.counts)
        return iter(())


def with_prefix(tally: Mapping[str, int], prefix: str) -> dict[str, int]:
    """The counts whose keys start with `prefix`, by the rest of the key, in its order."""
    return {
        key.removeprefix(prefix): tally[key] for key in sorted(tally) if key.startswith(prefix) and tally[key]
    }


def notes_in(tally: Mapping[str, int]) -> list[str]:
    firsts: dict[str, str] = {}
    for note in with_prefix(tally, _NOTE):
        topic, _, sentence = note.partition("\n")
        firsts.setdefault(topic, sentence)
    return list(firsts.values())
