"""From a file's bytes to lines of UTF-8, a few megabytes at a time."""

import codecs
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import IO, Any

from actionmine.base.errors import UserError
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.files import LocalFile, local_path

_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be"]


def _open_bz2(stream: Any) -> Any:
    import pyarrow as pa  # Python's own reader takes a damaged later stream for the end

    return pa.CompressedInputStream(pa.PythonFile(stream, "r"), "bz2")


_ARCHIVES: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": _open_bz2,
}


class _Rewound(io.BufferedIOBase):
    """A stream whose first bytes were already taken. A cluster's streams cannot seek."""

    def __init__(self, taken: bytes, stream: IO[bytes]) -> None:
        self._taken, self._stream = taken, stream

    def readable(self) -> bool:
        return True

    def read(self, size: Any = None) -> bytes:
        taken, self._taken = self._taken[:size], self._taken[size:]
        return taken + self._stream.read(size - len(taken))


def unpacker(start: bytes) -> Callable[[Any], Any] | None:
    return next((unpack for magic, unpack in _ARCHIVES.items() if re.match(magic, start)), None)


def is_transfer_failure(error: Exception) -> bool:
    """Whether the disk or the cluster failed. Libraries report damaged contents with a bare OSError."""
    is_damage = type(error) in (OSError, gzip.BadGzipFile) and not getattr(error, "errno", None)
    return isinstance(error, OSError) and not is_damage


def unpacked(file: File, size: int | None = None) -> Generator[bytes, None, None]:
    """The file's bytes. Its first bytes, not its name, say whether it is compressed."""
    with file.open() as raw:
        start = raw.read(16)
        unpack = unpacker(start)
        stream = unpack(_Rewound(start, raw)) if unpack else _Rewound(start, raw)
        try:
            while chunk := stream.read(size or limits.BLOCK_BYTES):
                yield chunk
        except (EOFError, OSError, zlib.error) as error:
            if not unpack or is_transfer_failure(error):
                raise
            raise UserError(
                f"{file.name}: the archive is truncated or damaged ({error}). Copy or download it again."
            ) from None


def _is_wide(sample: bytes) -> bool:
    return sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or sample[:100].count(0) > 3


def encoding_of(sample: bytes, name: str) -> str:
    # Any UTF-8 in it makes it UTF-8, so that a stray byte is refused rather than garbling the rest.
    if not _is_wide(sample) and (sample.isascii() or not sample.decode(errors="ignore").isascii()):
        return "utf-8"
    from charset_normalizer import from_bytes

    candidates = ["cp1252"]
    if _is_wide(sample):
        candidates, sample = _WIDE_ENCODINGS, sample[: len(sample) // 2 * 2]
        if re.search(rb"[\xd8-\xdb]", sample[-2:]):  # perhaps half an emoji
            sample = sample[:-2]
    if match := from_bytes(sample, cp_isolation=candidates, threshold=1.0).best():
        return match.encoding
    raise UserError(
        f"{name}: is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its --encoding."
    )


def decoded(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """As UTF-8. Plain ASCII leaves the encoding open, so the first other chunk settles it."""
    decoder = None
    line = 1
    try:
        for number, chunk in enumerate(chunks):
            if not encoding and (not chunk.isascii() or (number == 0 and _is_wide(chunk))):
                if chunk[-1] > 127:  # perhaps half a character
                    chunk += next(chunks, b"")
                encoding = encoding_of(chunk, name)
            if encoding:
                decoder = decoder or codecs.getincrementaldecoder(encoding)()
                chunk = decoder.decode(chunk).encode()
            line += chunk.count(b"\n")
            yield chunk
        if decoder:
            yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise UserError(
            f"{name}, line {line}: holds bytes that are not {encoding}. "
            "Save the file as UTF-8, or name its encoding, as in --encoding latin-1."
        ) from None


def plain_line_ends(lines: bytes) -> bytes:
    """With every line end a newline, and without the byte-order marks that joined files leave."""
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if codecs.BOM_UTF8[:1] in lines:
        lines = lines.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    return lines


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """A small local file, such as a list of words or one document."""
    name = os.fspath(path)
    text = b""
    for chunk in decoded(unpacked(LocalFile(name, local_path(name))), name, encoding):
        text += chunk
        if len(text) > limits.LINE_BYTES:
            raise too_long(name)
    return plain_line_ends(text).decode()


def whole_lines(chunks: Iterable[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    """Runs of lines that each end in a newline, with the number of the first."""
    line = 1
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
