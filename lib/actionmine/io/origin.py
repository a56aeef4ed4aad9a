"""What a run read and what it was asked, fit to be handed on: files have names, but no folders or hosts."""

import dataclasses
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from actionmine.base.numbers import show_number
from actionmine.base.options import Options, flag_of, output_path, path
from actionmine.io.files import is_url, local_path
from actionmine.io.intake import Intake

STANDARD_INPUT = "-"

_NAMES_SHOWN = 3
_UNNAMED = "URL"


def file_name(name: str) -> str:
    """The last part of a path. A URL loses its user, password, host and query too."""
    if not is_url(name):
        return local_path(name).name or "."
    place, *query = re.split(r"[?#;]", name.partition("://")[2], maxsplit=1)
    if query and "@" in query[0]:  # what looked like a query may be the rest of a password
        return _UNNAMED
    return place.rpartition("@")[2].partition("/")[2].rstrip("/").rpartition("/")[2] or _UNNAMED


@dataclass(frozen=True)
class Origin:
    inputs: tuple[str, ...]  # none for a frame
    given: tuple[tuple[str, ...], ...] = ()  # each a flag and any value, where it is not the default
    defaults: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, intake: Intake, options: Options) -> Self:
        given: list[tuple[str, ...]] = []
        defaults: list[tuple[str, ...]] = []
        for field, value in options.all_values():
            if hasattr(value, "columns") or isinstance(value, Mapping):  # in place of a file
                given.append((flag_of(field), "FRAME"))
            elif isinstance(value, Mapping):
                given.append((flag_of(field), "MAPPING"))
            elif field.metadata["parse"] is not output_path:
                (defaults if value == field.default else given).extend(_flags(field, value))
        inputs = tuple(sorted(map(file_name, intake.inputs)))
        return cls(inputs, tuple(dict.fromkeys(given)), tuple(dict.fromkeys(defaults)))

    @property
    def subject(self) -> str:
        """Such as `a.csv and b.csv, where plan=basic`."""
        names = ["standard input" if name == STANDARD_INPUT else name for name in self.inputs] or ["a frame"]
        if len(names) > _NAMES_SHOWN + 1:
            names[_NAMES_SHOWN:] = [f"{len(names) - _NAMES_SHOWN:,} more files"]
        listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
        conditions = [words[1] for words in self.given if words[0] == "--where"]
        return listed + f", where {', '.join(conditions)}" * bool(conditions)

    def command(self, name: str) -> str:
        """A line that repeats the run, in a folder that holds its files."""
        inputs = [f"./{n}" if n.startswith("-") and n != STANDARD_INPUT else n for n in self.inputs]
        # The parser would take a value such as -1,0 for a flag.
        flags = [("=".join(pair),) if pair[1:] and pair[1].startswith("-") else pair for pair in self.given]
        return shlex.join(["actionmine", name, *(inputs or ["FRAME"]), *(w for pair in flags for w in pair)])


def _flags(field: dataclasses.Field[Any], value: Any) -> Iterator[tuple[str, ...]]:
    flag, parse = flag_of(field), field.metadata["parse"]
    if value is None or (value == field.default and (value is False or value == ())):
        return
    if isinstance(value, bool):
        yield (flag if value else flag.replace("--", "--no-"),)
    elif parse is path:
        yield flag, file_name(value)
    elif isinstance(value, tuple) and value and isinstance(value[0], tuple):
        yield from ((flag, f"{column}={_typed(of_column)}") for column, of_column in value)
    else:
        yield flag, _typed(value) if value != () or flag != "--remove" else "none"


def _typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(f'"{item}"' if "," in item else item for item in map(_typed, value))
    if isinstance(value, Fraction):
        return f"{Decimal(value.numerator) / value.denominator:f}"
    return show_number(value) if type(value) is float else str(value)
