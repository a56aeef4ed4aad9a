"""Records as lines. One line holds one whole batch, so no runner can split or reorder a value."""

import binascii
import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import cramjam

from actionmine.flow.spool import Stored, dumps
from actionmine.flow.tasks import StoredRecord

_SAFE_KEY = re.compile("[!-~]+")


@dataclass(frozen=True)
class Packed:
    """A value as it came in a line."""

    payload: bytes
    size: int

    def load(self) -> Any:
        return pickle.loads(self._unpacked())

    def pickled(self) -> bytes:
        return bytes(self._unpacked())

    def _unpacked(self) -> Any:
        return cramjam.zstd.decompress(binascii.a2b_base64(self.payload), output_len=self.size)


class PackedProtocol:
    """An mrjob protocol: `key <tab> size <tab> value`, the value pickled, compressed and in base 64."""

    def read(self, line: bytes) -> StoredRecord:
        key, size, payload = line.split(b"\t", 2)
        return key.partition(b" ")[0].decode(), Packed(payload, int(size))  # a space starts a routing suffix

    def write(self, key: str, value: Any) -> bytes:
        if not _SAFE_KEY.fullmatch(key):  # runners would cut it short, and merge it with others
            raise ValueError(f"A key must be printable ASCII without spaces, not {key!r}.")
        return self._line(key, dumps(value))

    def write_stored(self, key: str, stored: Stored) -> bytes:
        return self._line(key, stored.pickled())

    def _line(self, key: str, pickled: bytes) -> bytes:
        payload = binascii.b2a_base64(cramjam.zstd.compress(pickled, level=1), newline=False)
        return b"%s\t%d\t%s" % (key.encode(), len(pickled), payload)


def lines_of(records: Iterable[StoredRecord]) -> Iterator[bytes]:
    return (PackedProtocol().write_stored(*record) for record in records)
