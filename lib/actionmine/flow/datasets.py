"""The records that go into a step, or came out of one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from actionmine.flow.steps import channel_of
from actionmine.flow.tasks import REPORT, StoredRecord, TaskReport


class Dataset:
    """Records on this machine. A cluster's engine subclasses it, and fetches records only on demand."""

    def __init__(self, records: Iterable[StoredRecord] = ()) -> None:
        self._records = sorted(records, key=lambda record: record[0])

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        return sum(stored.size for _, stored in self._records)

    @property
    def may_enter_driver(self) -> bool:
        """False for input that must be read where it lies."""
        return True

    @property
    def is_at_hand(self) -> bool:
        """Whether its reports can be read without asking a cluster."""
        return True

    def only_reports(self) -> "Dataset":
        """What to keep of it once its other records are spent."""
        return Dataset(self.records(REPORT))

    def records(self, *channels: str) -> list[StoredRecord]:
        """The records of these channels, by key. Equal keys come in no fixed order."""
        return [record for record in self._records if channel_of(record[0]) in channels]

    def values(self, channel: str) -> Iterator[Any]:
        """Load one channel's values, one at a time, in key order."""
        return (stored.load() for _, stored in self.records(channel))

    def reports(self) -> list[TaskReport]:
        return list(self.values(REPORT))

    def tally(self) -> Counter[str]:
        """What the step that made this counted, lines skipped while parsing its input included."""
        total: Counter[str] = Counter()
        for report in self.reports():
            total.update(report.tally)
        return total
