"""Records that lie on the cluster."""

from collections.abc import Iterable, Iterator

from actionmine.flow import Dataset
from actionmine.flow.engine import LIGHT_BYTES
from actionmine.flow.spool import Spool
from actionmine.flow.steps import channel_of
from actionmine.flow.tasks import REPORT, StoredRecord, raise_first_error
from mr_jobs.runners.protocols import PackedProtocol


def lines_of(records: Iterable[StoredRecord]) -> Iterator[bytes]:
    return (PackedProtocol().write_stored(*record) for record in records)


class RemoteInput(Dataset):
    """Blocks that name files on the cluster, which only tasks may open."""

    @property
    def may_enter_driver(self) -> bool:
        return False


class ClusterDataset(Dataset):
    """A job's output. It stays on the cluster, and a channel comes to the driver only when asked for."""

    def __init__(self, spool: Spool, sizes: dict[str, int]) -> None:
        super().__init__()
        self.sizes = sizes  # of each channel
        self.is_input = False  # the rows of a RemoteInput, cut into records
        self._spool = spool
        self._fetched: set[str] = set()

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def may_enter_driver(self) -> bool:
        return not self.is_input

    @property
    def is_at_hand(self) -> bool:
        return REPORT in self._fetched

    def only_reports(self) -> Dataset:
        return super().only_reports() if self.is_at_hand else self

    def records(self, *channels: str) -> list[StoredRecord]:
        if missing := {channel for channel in channels if self._may_hold(channel)} - self._fetched:
            self._fetch(missing)
        return super().records(*channels)

    def check(self) -> None:
        raise_first_error(self.values(REPORT))

    def _may_hold(self, channel: str) -> bool:
        return channel in self.sizes

    def _fetch(self, channels: set[str]) -> None:
        """Call `keep` with at least these channels."""
        raise NotImplementedError

    def keep(self, channels: set[str], lines: Iterable[bytes]) -> None:
        """Take in these channels, which `lines` hold in full."""
        channels = channels - self._fetched
        records, held = list(self._records), 0
        for line in lines:
            key, stored = PackedProtocol().read(line)
            if channel_of(key) in channels:
                held += stored.size
                if held > LIGHT_BYTES:
                    stored = self._spool.file(stored.pickled())
                records.append((key, stored))
        self._records = sorted(records, key=lambda record: record[0])
        self._fetched |= channels
