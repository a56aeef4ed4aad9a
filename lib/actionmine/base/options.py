"""Options are declared once, as dataclass fields, for both the commands and the Python API.

A command's options are composed of groups. Users see them flat: a name in two groups is one option.
"""

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, Self

from actionmine.base.errors import UserError, unknown

# A parser takes what a user typed or passed, or its own result again. Its ValueError says what it wants.
Parser = Callable[[Any], Any]

_NUMBER = re.compile(r"[+-]?(\d{1,30}[.,]?\d{0,30}|[.,]\d{1,30})([eE][+-]?\d{1,2})?", re.ASCII)
_LIST_ITEM = re.compile(r'\s*"([^"]*)"\s*(?:,|$)|([^,]+)')
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def option(default: Any, parse: Parser, metavar: str, help: str, flag: str = "", repeat: bool = False) -> Any:
    """A field. `flag` is needed only where it isn't the field's name; `repeat` collects repeated flags."""
    details = {"parse": parse, "metavar": metavar, "help": help, "flag": flag, "repeat": repeat}
    return dataclasses.field(default=default, metadata=details)


def switch(help: str) -> Any:
    return option(False, boolean, "", help)


def group(options: "type[Options]") -> Any:
    """A field that holds a group of options."""
    return dataclasses.field(default_factory=options, metadata={"group": options})


def report_option() -> Any:
    return option(None, output_path, "FILE.html", "also write a report")


def paper_switch() -> Any:
    return switch("use the paper's definitions and defaults: certain rules, support 2, no test")


def flag_of(field: dataclasses.Field[Any]) -> str:
    return str(field.metadata["flag"] or "--" + field.name.replace("_", "-"))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """Parses and checks its fields when it is made. None stands for a field's default."""

    def __post_init__(self) -> None:
        for field in self.own_fields():
            value = getattr(self, field.name)
            try:
                parsed = field.default if value is None else field.metadata["parse"](value)
            except (ValueError, TypeError) as error:
                reason = error if isinstance(error, ValueError) else "another type of value"
                raise UserError(f"{flag_of(field)}: expected {reason}, but got {value!r}.") from None
            object.__setattr__(self, field.name, parsed)

    @classmethod
    def own_fields(cls) -> list[dataclasses.Field[Any]]:
        return [field for field in dataclasses.fields(cls) if "group" not in field.metadata]

    @classmethod
    def all_fields(cls) -> Iterator[tuple[type["Options"], dataclasses.Field[Any]]]:
        """Its own options and then its groups', each with the class that declares it."""
        yield from ((cls, field) for field in cls.own_fields())
        for options in cls._groups().values():
            yield from options.all_fields()

    def all_values(self) -> Iterator[tuple[dataclasses.Field[Any], Any]]:
        yield from ((field, getattr(self, field.name)) for field in self.own_fields())
        for name in self._groups():
            yield from getattr(self, name).all_values()

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        """From flat keywords, as users give them."""
        known = {flag_of(field): field.name for _, field in cls.all_fields()}
        for name in keywords:
            if name not in known.values():
                if keyword := known.get("--" + name.rstrip("_")):
                    raise UserError(f"options: in Python, {name!r} is called {keyword!r}.")
                raise unknown("option", name, known.values(), "options")
        return cls._picked_from(keywords)

    @classmethod
    def _picked_from(cls, keywords: dict[str, Any]) -> Self:
        groups = {name: options._picked_from(keywords) for name, options in cls._groups().items()}
        return cls(**groups, **{field.name: keywords.get(field.name) for field in cls.own_fields()})

    @classmethod
    def _groups(cls) -> dict[str, type["Options"]]:
        fields = dataclasses.fields(cls)
        return {field.name: field.metadata["group"] for field in fields if "group" in field.metadata}


def boolean(value: Any) -> bool:
    if value not in (True, False):
        raise ValueError("True or False")
    return bool(value)


def text(value: Any) -> str:
    return str(value).strip()


def path(value: Any) -> str:
    """A path that the command reads, and so must never write."""
    name = os.fsdecode(value)
    if not name or "\0" in name:
        raise ValueError("a file's path")
    return name


def output_path(value: Any) -> str:
    """A path that the command writes. Fields with this parser are checked before the work starts."""
    return path(value)


def names(value: Any) -> tuple[str, ...]:
    """A comma list, with quotes around a name that holds a comma; or any iterable of whole names."""
    if isinstance(value, str):
        value = [quoted or bare for quoted, bare in _LIST_ITEM.findall(value)]
    items = value if isinstance(value, Iterable) else [value]
    return tuple(dict.fromkeys(name for item in items if (name := text(item))))


def list_of(parse: Parser) -> Parser:
    def parse_each(value: Any) -> tuple[Any, ...]:
        if not (items := names(value)):
            raise ValueError("at least one value")
        return tuple(dict.fromkeys(map(parse, items)))

    return parse_each


def one_of(*choices: Any) -> Parser:
    by_name = {str(choice): choice for choice in choices}

    def parse(value: Any) -> Any:
        if (name := text(value).lower()) not in by_name:
            raise ValueError(f"one of {', '.join(by_name)}")
        return by_name[name]

    return parse


def number(value: Any, wanted: str = "a number") -> Fraction:
    """The exact value of a decimal as it was written, so that 0.6 is three fifths."""
    if isinstance(value, Fraction):
        return value
    written = text(value)
    if _THOUSANDS.fullmatch(written):
        raise ValueError(f"{wanted} without a comma, which could mark either thousands or decimals")
    if not _NUMBER.fullmatch(written):
        raise ValueError(wanted)
    return Fraction(written.replace(",", "."))


def whole(least: int = 0, most: int = 2**31 - 1) -> Parser:
    def parse(value: Any) -> int:
        wanted = f"a whole number from {least} to {most}"
        parsed = number(value, wanted)
        if parsed.denominator != 1 or not least <= parsed <= most:
            raise ValueError(wanted)
        return int(parsed)

    return parse


def share(value: Any) -> Fraction:
    # Keeps products with row counts within 64 bits, and reads the float 2/3 as two thirds.
    return exact_share(value).limit_denominator(10**9)


def exact_share(value: Any) -> Fraction:
    """`0.8`, `80%` or `80`. A bare 1 is 100%."""
    wanted = "a share such as 0.8 or 80%"
    in_percent = isinstance(value, str) and value.strip().endswith("%")
    parsed = number(value.strip()[:-1] if in_percent else value, wanted)
    if in_percent or parsed > 1:
        parsed /= 100
    if not 0 <= parsed <= 1:
        raise ValueError(wanted)
    return parsed
