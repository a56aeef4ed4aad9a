"""Records that lie on the cluster."""

from collections.abc import Iterable

from actionmine.flow.datasets import Dataset
from actionmine.flow.engine import LIGHT_BYTES
from actionmine.flow.lines import PackedProtocol
from actionmine.flow.spool import Spool
from actionmine.flow.steps import channel_of
from actionmine.flow.tasks import REPORT, StoredRecord, raise_first_error


class RemoteInput(Dataset):
    """Blocks that name files on the cluster, which only tasks may open."""

    @property
    def may_enter_driver(self) -> bool:
        return False


class _PendingReports(Dataset):
    """Keeps a job's output alive only until somebody has fetched its reports."""

    def __init__(self, output: "ClusterDataset") -> None:
        super().__init__()
        self._output: ClusterDataset | None = output

    @property
    def is_at_hand(self) -> bool:
        return self._output is None

    def records(self, *channels: str) -> list[StoredRecord]:
        self.settle()
        return super().records(*channels)

    def settle(self) -> None:
        if output := self._output:
            self._records, self._output = output.records(REPORT), None


class ClusterDataset(Dataset):
    """A job's output. It stays on the cluster, and a channel comes to the driver only when asked for."""

    def __init__(self, spool: Spool, sizes: dict[str, int]) -> None:
        super().__init__()
        self.sizes = sizes  # of each channel
        self.is_input = False  # the rows of a RemoteInput, cut into records
        self._spool = spool
        self._fetched: set[str] = set()
        self._pending: list[_PendingReports] = []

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
        if self.is_at_hand:
            return super().only_reports()
        self._pending.append(_PendingReports(self))
        return self._pending[-1]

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
        while self.is_at_hand and self._pending:
            self._pending.pop().settle()
