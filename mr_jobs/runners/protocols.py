"""Records as lines. One line holds one whole batch, so no runner can split or reorder a value."""

import binascii
import pickle
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionmine.flow.spool import Filed, Stored, dumps, file_in
from actionmine.flow.tasks import StoredRecord

_SAFE_KEY = re.compile("[!-~]+")


@dataclass(frozen=True)
class Packed:
    """A value as it came in a line."""

    payload: bytes
    size: int

    def load(self) -> Any:
        return pickle.loads(self.pickled())

    def pickled(self) -> bytes:
        return zlib.decompress(binascii.a2b_base64(self.payload))


class PackedProtocol:
    """For clusters: `key <tab> size <tab> value`, the value pickled, compressed and in base 64."""

    def read(self, line: bytes) -> StoredRecord:
        key, size, payload = line.split(b"\t", 2)
        return key.partition(b" ")[0].decode(), Packed(payload, int(size))  # see routing.addressed

    def write(self, key: str, value: Any) -> bytes:
        if not _SAFE_KEY.fullmatch(key):  # runners would cut it short, and merge it with others
            raise ValueError(f"A key must be printable ASCII without spaces, not {key!r}.")
        return self._line(key, dumps(value))

    def write_stored(self, key: str, stored: Stored) -> bytes:
        return self._line(key, stored.pickled())

    def _line(self, key: str, pickled: bytes) -> bytes:
        payload = binascii.b2a_base64(zlib.compress(pickled, 1), newline=False)
        return b"%s\t%d\t%s" % (key.encode(), len(pickled), payload)


class SpoolProtocol(PackedProtocol):
    """For one machine: `key <tab> file <tab> size`. mrjob then copies and sorts names, not data."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, line: bytes) -> tuple[str, Filed]:
        key, name, size = line.decode().split("\t")
        return key, Filed(self.folder / name, int(size))

    def write_stored(self, key: str, stored: Stored) -> bytes:
        if not isinstance(stored, Filed):
            return self._line(key, stored.pickled())
        return f"{key}\t{stored.path.name}\t{stored.size}".encode()

    def _line(self, key: str, pickled: bytes) -> bytes:
        return self.write_stored(key, file_in(self.folder, pickled))
