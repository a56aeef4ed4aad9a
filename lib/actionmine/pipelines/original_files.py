"""The attributes and parameters files of the original programs."""

from collections.abc import Callable
from typing import Any, TypeVar

from actionmine.base.errors import UserError
from actionmine.io.streams import read_text
from actionmine.mining.options import BaselineOptions

Parsed = TypeVar("Parsed")

_LAYOUT = "It needs four tab-separated lines: stable names; decision; from and to; support and confidence."


def with_original_files(parse: Callable[[dict[str, Any]], Parsed], keywords: dict[str, Any]) -> Parsed:
    """Parse the keywords, with those that were not given filled in from the two files."""
    implying = ("forest", "attributes", "parameters")  # --paper
    options = BaselineOptions.from_keywords({name: keywords.get(name) for name in implying})
    if options != BaselineOptions():
        keywords = keywords | {"paper": True}
    if options.attributes and not keywords.get("columns"):
        names = [name for line in _fields(options.attributes) for name in line]
        if not names or len(set(names)) < len(names):
            raise UserError(f"{options.attributes}: name each column once, one per line or between tabs.")
        keywords = keywords | {"columns": names}
    parsed = parse(keywords)
    if options.parameters:
        lines = [line for line in _fields(options.parameters) if line]
        lines = [[], *lines] if len(lines) == 3 else lines  # no stable column
        if [len(line) for line in lines[1:]] != [1, 2, 2]:
            raise UserError(f"{options.parameters}: this is no parameters file. {_LAYOUT}")
        stable, [decision], [source, target], [support, confidence] = lines
        found = {
            "stable": stable,
            "flexible": "all",
            "decision": decision,
            "source": source,
            "target": target,
        }
        found |= {"min_support": support, "min_confidence": confidence.removesuffix("%") + "%"}
        missing = {name: value for name, value in found.items() if keywords.get(name) in (None, (), [])}
        try:
            parsed = parse(keywords | missing)
        except UserError as error:
            raise UserError(f"{options.parameters}, last line: {error}") from None
    return parsed


def _fields(path: str) -> list[list[str]]:
    return [
        [field.strip() for field in line.split("\t") if field.strip()]
        for line in read_text(path).splitlines()
    ]
