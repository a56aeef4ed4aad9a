"""The attributes and parameters files of the original programs."""

from dataclasses import replace

from actionmine.errors import UserError
from actionmine.io.streams import read_text
from actionmine.mining.options import ActionOptions

_LAYOUT = "It needs four tab-separated lines: stable names; decision; from and to; support and confidence."


def with_original_files(options: ActionOptions) -> ActionOptions:
    """Fill in, from the two files, the options that were not given."""
    if options.attributes and not options.columns:
        names = [name for line in _fields(options.attributes) for name in line]
        if not names or len(set(names)) < len(names):
            raise UserError(f"{options.attributes}: name each column once, one per line or between tabs.")
        options = replace(options, columns=tuple(names))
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
        missing = {name: value for name, value in found.items() if getattr(options, name) in (None, ())}
        try:
            options = replace(options, **missing)  # type: ignore[arg-type]
        except UserError as error:
            raise UserError(f"{options.parameters}, last line: {error}") from None
    return options


def _fields(path: str) -> list[list[str]]:
    return [
        [field.strip() for field in line.split("\t") if field.strip()]
        for line in read_text(path).splitlines()
    ]
