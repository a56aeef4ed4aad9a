"""A stored file: one JSON object with a format, a version, a checksum and a body of names and numbers."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
import xxhash

from actionmine.base.errors import UserError
from actionmine.base.forks import refuse_if_forked
from actionmine.io.files import local_path

Body = TypeVar("Body")
Opened = TypeVar("Opened")


class _Array(msgspec.Struct):
    type: Literal["|b1", "|i1", "<i2", "<i4", "<i8", "<f4", "<f8"]
    shape: list[int]
    data: bytes  # in base 64


@dataclass(frozen=True)
class Envelope:
    kind: str  # names the format, and the key of the body
    version: int
    remedy: str  # for a file that is not of this kind

    def seal(self, body: Any) -> bytes:
        encoded = msgspec.json.encode(body, enc_hook=_stored_array)
        head = {"format": f"actionmine {self.kind}", "version": self.version, "checksum": _checksum(encoded)}
        return msgspec.json.encode(head | {self.kind: msgspec.Raw(encoded)}) + b"\n"

    def read(self, path: str | os.PathLike[str]) -> bytes:
        try:
            return local_path(os.fspath(path)).read_bytes()
        except OSError as error:
            raise UserError(f"{path}: cannot be read ({error.strerror}). Check its path.") from None

    def open(self, data: bytes, where: str, body: type[Body], checked: Callable[[Body], Opened]) -> Opened:
        """`checked` raises ValueError for a body that makes no sense."""
        refuse_if_forked()
        fields = [("format", str), ("version", int), ("checksum", str), (self.kind, msgspec.Raw)]
        try:
            file: Any = msgspec.json.decode(data, type=msgspec.defstruct("File", fields))
        except (ValueError, RecursionError):
            file = None
        if not file or file.format != f"actionmine {self.kind}":
            raise UserError(f"{where}: this is no {self.kind} file, or not a whole one. {self.remedy}")
        if file.version > self.version:
            raise UserError(
                f"{where}: this file is of version {file.version}, and this release reads up to version "
                f"{self.version}. Upgrade actionmine."
            )
        try:
            encoded = getattr(file, self.kind)
            if _checksum(msgspec.json.format(encoded, indent=-1)) != file.checksum:
                raise ValueError("its checksum differs")
            return checked(msgspec.json.decode(encoded, type=body, dec_hook=_loaded_array))
        except (ValueError, OverflowError, RecursionError) as error:
            raise UserError(f"{where}: this file is damaged ({error}). Copy or make it again.") from None


def _checksum(compact: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(compact)


def _stored_array(array: np.ndarray) -> _Array:
    kind: Any = array.dtype.newbyteorder("<").str
    return _Array(kind, list(array.shape), array.astype(kind).tobytes())


def _loaded_array(_: type, stored: Any) -> np.ndarray:
    array = msgspec.convert(stored, _Array)
    return np.frombuffer(array.data, array.type).reshape(array.shape).copy()
