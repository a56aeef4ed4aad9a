"""The protocol of the runners whose tasks share a disk."""

from pathlib import Path

from actionmine.flow.lines import PackedProtocol
from actionmine.flow.spool import Filed, Stored, file_in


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
