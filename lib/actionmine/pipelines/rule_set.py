"""Action rules as the Python API and the commands hand them out."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from actionmine.advice.loading import read_rules
from actionmine.advice.mined_rules import MinedRules
from actionmine.advice.storage import to_bytes
from actionmine.io.atomic import write_whole
from actionmine.io.origin import Origin, file_name
from actionmine.io.results import Result, made_ahead
from actionmine.rules.records import flat_frame, readable_frame, record_lines


class RuleSet(MinedRules):
    """Action rules, best first, which can be saved, shown and applied to new objects."""

    def _repr_html_(self) -> str:
        from actionmine.report.rules import notebook_table

        return notebook_table(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `actionmine.load_rules` and `actionmine recommend` read."""
        write_whole(path, self._saved())

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML page that opens offline."""
        write_whole(path, self._page())

    def recommend(self, objects: Any, **options: Any) -> pl.DataFrame:
        """The best actions for each object of a frame or file, with the options of `actionmine recommend`."""
        from actionmine.pipelines.recommend import recommend

        return recommend(objects, self, **options)

    def as_result(self, save: str | None = None, report: str | None = None) -> Result:
        return Result(
            lambda: (flat_frame(batch, self.layout, self.decision) for batch in self._batches()),
            self.summary,
            readable=lambda: (readable_frame(batch, self.layout, self.decision) for batch in self._batches()),
            json_lines=lambda: made_ahead(
                partial(record_lines, layout=self.layout, decision=self.decision), self._batches()
            ),
            files={path: make for path, make in ((save, self._saved), (report, self._page)) if path},
            is_in_memory=True,
        )

    def _saved(self) -> bytes:
        return to_bytes(self)

    def _page(self) -> bytes:
        from actionmine.report.rules import rules_report

        return rules_report(self)


def load_rules(path: str | os.PathLike[str]) -> RuleSet:
    """The rules that `--save` or `RuleSet.save` wrote. Loading runs none of the file's contents."""
    return replace(RuleSet(**vars(read_rules(path))), origin=Origin((file_name(os.fsdecode(path)),)))
