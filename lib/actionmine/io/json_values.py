"""Decodes JSON as programs really write it, and streams arrays and indented JSON as lines."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np

from actionmine.base.errors import UserError
from actionmine.io import limits
from actionmine.io.streams import too_long

_decode = msgspec.json.Decoder(float_hook=Decimal).decode  # a Decimal keeps its digits as written
_encode = msgspec.json.Encoder(decimal_format="number").encode
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')
_SPACE = re.compile(r"[\s\ufeff]*")

SCRIPTS = ("window.", "Grailbird.")  # how those start that only assign an array
TOO_DEEP = f"JSON nested more than {limits.JSON_DEPTH} levels deep"


def is_too_deep(line: bytes) -> bool:
    if len(line) <= limits.JSON_DEPTH or line.count(b"[") + line.count(b"{") <= limits.JSON_DEPTH:
        return False
    signs = np.frombuffer(_STRING.sub(b"", line), np.uint8)
    steps = np.isin(signs, list(b"[{")).astype(np.int32) - np.isin(signs, list(b"]}"))
    return bool(steps.cumsum().max(initial=0) > limits.JSON_DEPTH)


def as_null(_: str) -> None:
    return None


def made_strict(line: bytes, constant: Callable[[str], Any]) -> bytes:
    """Python's own writer leaves NaN, which `constant` replaces, and halves of emoji, which become U+FFFD."""
    lenient = json.dumps(json.loads(line.decode(), parse_constant=constant), ensure_ascii=False)
    return lenient.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def decode_object(line: bytes, constant: Callable[[str], Any] = str) -> dict[str, Any]:
    """Raises a ValueError that says what is wrong with the line."""
    if is_too_deep(line):
        raise ValueError(TOO_DEEP)
    try:
        value = _decode(line)
    except (ValueError, ArithmeticError) as error:
        try:
            value = _decode(made_strict(line, constant))
        except ValueError:
            raise ValueError(f"broken JSON ({error})") from None
    if not isinstance(value, dict):
        raise ValueError("a JSON value that is not an object")
    return value


def cell_of(value: Any) -> str:
    """A value other than a string or null, as JSON."""
    return _encode(value).decode()


class Document:
    """The items of top-level arrays, and any other top-level values, from a stream of UTF-8.

    Python's decoder finds where each ends. ijson would refuse NaN, turn half an emoji into a question
    mark and give no line for a fault; msgspec needs the whole file in memory.
    """

    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self._chunks = codecs.iterdecode(chunks, "utf-8", "replace")
        self._name = name
        self._text = ""
        self._at = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Each on one line, with the number of the line where it starts."""
        if is_script := self._next_sign() in [script[0] for script in SCRIPTS]:
            while "[" not in self._text[self._at :] and self._read_on():
                pass
            if self._text.startswith(SCRIPTS, self._at):
                self._take(max(self._text.find("[", self._at), self._at))
        while sign := self._next_sign():
            if sign != "[":
                yield self._value()
                continue
            self._at += 1
            while (sign := self._next_sign()) != "]":
                if not sign:
                    raise self._broken("the array never ends, so the file may be truncated", self._line)
                yield self._value()
                if (sign := self._next_sign()) == ",":
                    self._at += 1
                elif sign not in ("]", ""):
                    raise self._broken("expected a comma", self._line)
            self._at += 1
            if is_script and self._next_sign() == ";":
                self._at += 1

    def _read_on(self) -> bool:
        chunk = next(self._chunks, "")
        self._text, self._at = self._text[self._at :] + chunk, 0
        return bool(chunk)

    def _take(self, end: int) -> str:
        taken, self._at = self._text[self._at : end], end
        self._line += taken.count("\n")
        return taken

    def _next_sign(self) -> str:
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._take(space.end())
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _value(self) -> tuple[int, bytes]:
        line = self._line
        while True:
            try:
                end = _SCANNER.raw_decode(self._text, self._at)[1]
            except RecursionError:
                raise self._broken(TOO_DEEP, line) from None
            except json.JSONDecodeError as error:
                place = line + self._text.count("\n", self._at, error.pos)
                # A token never spans lines, so a fault with a line end after it is not the chunk's end.
                if "\n" in self._text[error.pos :] or not self._read_on():
                    raise self._broken(error.msg.removesuffix(" at"), place) from None
                if len(self._text) > limits.LINE_BYTES + limits.BLOCK_BYTES:
                    raise too_long(f"{self._name}, the JSON value at line {line}") from None
            else:
                return line, self._take(end).replace("\n", " ").replace("\r", " ").encode()

    def _broken(self, fault: str, line: int) -> UserError:
        return UserError(
            f"{self._name}, line {line}: broken JSON ({fault}). Mend it, or save one object per line."
        )


_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len)  # it only finds where values end
