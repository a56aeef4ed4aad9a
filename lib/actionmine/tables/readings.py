"""Whether a column holds numbers or dates, and how they are cut, from the tallies of its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from actionmine.base.errors import UserError
from actionmine.base.numbers import MARKS
from actionmine.tables import codes
from actionmine.tables.binning import MOST_UNBINNED_VALUES, equal_frequency_cuts
from actionmine.tables.columns import Column
from actionmine.tables.dates import DATE_ORDERS, NO_ORDER, Day, between_days
from actionmine.tables.decimal_marks import Profile
from actionmine.tables.roles import ColumnRequest

NEARLY_ALL = 0.9

_FEW_WORDS = 5
_PACKED_FROM = 2000


class CellTally:
    """One block's cleaned cells of one column, with their rows. A cell may come more than once."""

    def __init__(self, cells: pl.Series, counts: np.ndarray, numbers: Mapping[str, np.ndarray]) -> None:
        """`numbers` are the cells as read with each decimal mark and, perhaps, each order of dates."""
        self.counts = counts
        fits = {notation: ~np.isnan(own) for notation, own in numbers.items()}
        self._fits = {notation: fit for notation, fit in fits.items() if fit.any()}
        self.numbers = {notation: numbers[notation] for notation in self._fits if fits[notation].all()}
        dressed = cells.filter(cells.str.contains(r"[\p{Sc}%]")) if self.numbers else cells.clear()
        self.units = set(dressed.str.extract(r"([\p{Sc}%])").unique()) if len(dressed) else set()
        # A reducer holds all of a column's blocks at once, and a list pickles faster than a Series.
        self._cells: list[str] | bytes
        if len(cells) < _PACKED_FROM:
            self._cells = cells.to_list()
        else:
            oldest = pl.CompatLevel.oldest()
            self._cells = cells.to_frame().write_ipc(None, compression="lz4", compat_level=oldest).getvalue()

    @property
    def cells(self) -> pl.Series:
        if isinstance(self._cells, bytes):
            return pl.read_ipc(self._cells).to_series()
        return pl.Series(self._cells, dtype=pl.String)

    def fits(self, notation: str) -> np.ndarray:
        return self._fits.get(notation, np.zeros(len(self.counts), bool))


@dataclass
class Reading:
    """One column's tallies, none of them empty."""

    request: ColumnRequest
    parts: Sequence[CellTally]
    bins: int
    date_order: str | None

    def as_numbers(self) -> Profile | None:
        """None if the column is text."""
        request = self.request
        if not request.cuts and (
            request.is_categorical or request.is_id or codes.is_version_name(request.name)
        ):
            return None
        cut_at_dates = {isinstance(cut, Day) for cut in request.cuts}
        orders = [order for order in self._fitting(DATE_ORDERS) if False not in cut_at_dates]
        if len(orders) > 1 and self.date_order:
            orders = [self.date_order]
        if not (notations := orders or [mark for mark in self._fitting(MARKS) if True not in cut_at_dates]):
            self._refuse_stray_words(True in cut_at_dates)
            return None
        ambiguous = self._ambiguous_cell(notations)
        read = {notation: self._read(notation) for notation in (notations if ambiguous else notations[:1])}
        columns = {notation: column for notation, column in read.items() if column is not None}
        if len(columns) < len(read):
            return None
        first = columns[notations[0]]
        if not orders:
            return Profile(dict.fromkeys(notations, first) | columns, ambiguous)
        if ambiguous and first.is_binned:
            raise UserError(
                f"Column {request.name!r}: {ambiguous!r} could start with the day or with the month. "
                "Say which, with --date-order dmy or --date-order mdy."
            )
        dated = replace(first, date_order=NO_ORDER) if len(orders) > 1 else first
        return None if ambiguous else Profile(dict.fromkeys(MARKS, dated))

    @cached_property
    def _cells(self) -> pl.Series:
        return pl.concat([part.cells for part in self.parts])

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.concatenate([part.counts for part in self.parts])

    @property
    def _holds_codes(self) -> bool:
        return self.request.is_declared or codes.is_code_name(self.request.name)

    def _fitting(self, notations: Sequence[str]) -> list[str]:
        return [notation for notation in notations if all(notation in part.numbers for part in self.parts)]

    def _ambiguous_cell(self, notations: Sequence[str]) -> str | None:
        """One that reads as two different numbers."""
        differing = [(part, part.numbers[notations[0]] != part.numbers[notations[-1]]) for part in self.parts]
        return min(
            (min(part.cells.filter(differs)) for part, differs in differing if differs.any()), default=None
        )

    def _read(self, notation: str) -> Column | None:
        name, units = self.request.name, sorted(set().union(*(part.units for part in self.parts)))
        if self.request.cuts:
            self._refuse_units(units)
            return Column.of_cuts(name, self.request.cuts, notation)
        numbers = np.concatenate([part.numbers[notation] for part in self.parts])
        order = np.argsort(numbers)
        numbers = numbers[order]
        firsts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
        distinct, is_binned = numbers[firsts], len(firsts) > MOST_UNBINNED_VALUES
        if is_binned and self._holds_codes:
            return None
        if notation in MARKS and len(distinct) <= codes.FEW_CODES:
            cells = self._cells.unique()
            if len(units) > 1 or codes.are_grades(cells) or codes.are_versions(cells):
                return None
            if not is_binned and len(cells) > len(distinct) and codes.might_differ(cells, notation):
                return None
        self._refuse_units(units)
        if not is_binned:
            return Column.of_numbers(name, distinct.tolist(), notation)
        cuts = equal_frequency_cuts(distinct, np.add.reduceat(self._counts[order], firsts), self.bins)
        if notation in DATE_ORDERS:
            cuts = between_days(cuts, distinct[0], distinct[-1])
        return Column.of_cuts(name, cuts, notation)

    def _refuse_units(self, units: list[str]) -> None:
        if len(units) > 1:
            raise self._refusal(f"holds amounts in both {units[0]} and {units[1]}. Use one unit")

    def _refuse_stray_words(self, wants_dates: bool) -> None:
        """A few words among numbers would silently keep the column from being binned."""
        cuts, counts = self.request.cuts, self._counts
        families = [MARKS, DATE_ORDERS] if not cuts else [DATE_ORDERS if wants_dates else MARKS]
        fits = {n: np.concatenate([part.fits(n) for part in self.parts]) for own in families for n in own}
        best = max(fits, key=lambda notation: counts[fits[notation]].sum())
        if not cuts and (fits[best].sum() <= MOST_UNBINNED_VALUES or self._holds_codes):
            return
        cells, family = self._cells, MARKS if best in MARKS else DATE_ORDERS
        if not cuts and (codes.are_padded_codes(cells) or codes.are_grades(cells)):
            return
        words = cells.filter(~fits[best])
        would_be_binned = cells.filter(fits[best]).n_unique() > MOST_UNBINNED_VALUES
        are_rare = counts[fits[best]].sum() >= NEARLY_ALL * counts.sum()
        if would_be_binned and np.logical_or(*(fits[notation] for notation in family)).all():
            both = "numbers with both decimal marks" if family == MARKS else "dates in both orders"
            one, other = (cells.filter(~fits[notation]).min() for notation in family)
            raise self._refusal(f"holds {both}, as {one!r} and {other!r}. Use one")
        if cuts or (would_be_binned and (are_rare or words.n_unique() <= _FEW_WORDS)):
            kind = "number" if family == MARKS else "date"
            raise self._refusal(f"holds {words.min()!r}, which is no {kind}. Mend it, add it to --missing")

    def _refusal(self, fault: str) -> UserError:
        return UserError(
            f"Column {self.request.name!r} {fault}, or name the column in --categorical or --ignore."
        )
