"""From a file's bytes to lines of UTF-8, a few megabytes at a time."""

import codecs
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from actionmine.base.errors import UserError
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import is_packed, unpacked
from actionmine.io.files import LocalFile, local_path
from actionmine.io.tallies import noted

# Offered Windows-1250 as well, the library took a fifth of our Western test tables for it: a table has
# too few words to tell code pages apart.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_READ_AS_UTF8 = ("ascii", "utf-8-sig")


@dataclass(frozen=True)
class TextFile:
    file: File
    encoding: str
    note: str | None = None  # for the summary, on an encoding other than UTF-8

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def notes(self) -> Counter[str]:
        return noted(self.encoding, self.note)

    @property
    def is_seekable(self) -> bool:
        """Whether any task on this machine can read lines from its middle."""
        return isinstance(self.file, LocalFile) and self.encoding == "utf-8" and not is_packed(self.file)

    def lines(self, start: int = 0, line: int = 1, end: int | None = None) -> Iterator[tuple[int, bytes]]:
        """As `whole_lines`; if it `is_seekable`, of just these bytes, where `line` starts."""
        chunks = self._between(start, end or self.file.size) if start or end else unpacked(self.file)
        return whole_lines(self.decoded(chunks, line), self.name, line)

    def _between(self, start: int, end: int) -> Iterator[bytes]:
        size = 2 * limits.BLOCK_BYTES  # a task's range is a little over a block
        with self.file.open() as stream:
            stream.seek(start)
            yield from (stream.read(min(size, end - at)) for at in range(start, end, size))

    def decoded(self, chunks: Iterable[bytes], line: int = 1) -> Iterator[bytes]:
        """As UTF-8. The chunks are the file's, from the start of `line`."""
        try:
            for text in codecs.iterdecode(chunks, self.encoding):
                line += text.count("\n")
                yield text.encode()
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise UserError(
                f"{self.name}, line {line}: is not text in {self.encoding}. "
                "Save the file as UTF-8, or name its encoding, as in --encoding cp1252."
            ) from None


def open_text(file: File, chunks: Iterator[bytes], given: str | None) -> tuple[TextFile, Iterator[bytes]]:
    """From the file's chunks, which are handed back from their start."""
    import chardet

    taken = list(itertools.islice(chunks, limits.SAMPLE_BYTES // limits.HEAD_BYTES + 1))
    sample = b"".join(taken)
    found = (
        given
        or chardet.detect(
            sample, max_bytes=limits.SAMPLE_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        )["encoding"]
    )
    encoding = codecs.lookup(found or "utf-8").name
    encoding = "utf-8" if encoding in _READ_AS_UTF8 else encoding
    return TextFile(file, encoding, _note(sample, encoding)), itertools.chain(taken, chunks)


def _note(sample: bytes, encoding: str) -> str | None:
    if encoding == "utf-8":
        return None
    text = sample.decode(encoding, "ignore").lstrip("\ufeff")
    if encoding.startswith("utf") or not (letter := re.search(r"[^\0-\x7f]", text)):
        return f"Read as {encoding}."
    near = text[max(letter.start() - 15, 0) : letter.end() + 15]
    word = re.findall(r"[A-Za-z]*[^\0-\x7f](?:[A-Za-z]|[^\0-\x7f])*", near)[0]
    return f"Read as {encoding}, which gives {word!r}. If that is garbled, name the --encoding."


def plain_line_ends(lines: bytes) -> bytes:
    """With every line end a newline, and without the byte-order marks that joined files leave."""
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if codecs.BOM_UTF8[:1] in lines:
        lines = lines.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    return lines


def read_whole(file: File, encoding: str | None) -> tuple[str, str | None]:
    """A small file's text, and the note on its encoding."""
    opened, chunks = open_text(file, unpacked(file, limits.HEAD_BYTES), encoding)
    text = b""
    for chunk in opened.decoded(chunks):
        text += chunk
        if len(text) > limits.LINE_BYTES:
            raise too_long(file.name)
    return plain_line_ends(text).decode(), opened.note


def read_text(path: str | os.PathLike[str]) -> str:
    """A small local file, such as a list of words."""
    name = os.fspath(path)
    return read_whole(LocalFile(name, local_path(name)), None)[0]


def whole_lines(chunks: Iterable[bytes], name: str, line: int = 1) -> Iterator[tuple[int, bytes]]:
    """Runs of lines that each end in a newline, with the number of the first."""
    rest = b""
    for chunk in chunks:
        rest += chunk
        end = rest.rfind(b"\n") + 1 or rest.rfind(b"\r", 0, -1) + 1
        lines, rest = plain_line_ends(rest[:end]), rest[end:]
        if (lines.find(b"\n") if lines else len(rest)) > limits.LINE_BYTES:
            raise too_long(f"{name}, line {line}")
        if lines:
            yield line, lines
            line += lines.count(b"\n")
    if rest:
        yield line, plain_line_ends(rest + b"\n")


def too_long(where: str) -> UserError:
    return UserError(
        f"{where}: longer than the limit of {limits.LINE_BYTES >> 20} MB. "
        "Put each row on a line of its own, or shorten this one."
    )
