"""Whether a column holds numbers or dates, and how they are cut, from the tallies of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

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
from actionmine.tables.spreads import Spread

NEARLY_ALL = 0.9

UNIT = r"([\p{Sc}%])"

_FEW_WORDS = 5


class CellTally:
    """One column's cleaned cells, with their rows, and their numbers by notation."""

    def __init__(self, tally: pl.DataFrame) -> None:
        self.cells, self.counts = tally["cell"], tally["count"].to_numpy()
        self.numbers = {n: tally[n].to_numpy() for n in (*MARKS, *DATE_ORDERS) if n in tally.columns}

    @cached_property
    def units(self) -> list[str]:
        dressed = self.cells.filter(self.cells.str.contains(UNIT))
        return sorted(dressed.str.extract(UNIT).unique()) if len(dressed) else []

    def fits(self, notation: str) -> np.ndarray:
        return ~np.isnan(self.numbers.get(notation, np.full(len(self.counts), np.nan)))


@dataclass
class Reading:
    """The cuts of a thinned tally are wrong until it is given `spreads` for the notations that `were_cut`."""

    request: ColumnRequest
    tally: CellTally
    bins: int
    date_order: str | None
    spreads: dict[str, Spread] = field(default_factory=dict)
    were_cut: set[str] = field(default_factory=set)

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

    @property
    def _holds_codes(self) -> bool:
        return self.request.is_declared or codes.is_code_name(self.request.name)

    def _fitting(self, notations: Sequence[str]) -> list[str]:
        return [notation for notation in notations if self.tally.fits(notation).all()]

    def _ambiguous_cell(self, notations: Sequence[str]) -> str | None:
        """One that reads as two different numbers."""
        differs = self.tally.numbers[notations[0]] != self.tally.numbers[notations[-1]]
        return cast(str | None, self.tally.cells.filter(differs).min())

    def _read(self, notation: str) -> Column | None:
        name, units = self.request.name, self.tally.units
        if self.request.cuts:
            self._refuse_units(units)
            return Column.of_cuts(name, self.request.cuts, notation)
        numbers = self.tally.numbers[notation]
        order = np.argsort(numbers)
        numbers = numbers[order]
        firsts = np.flatnonzero(np.concatenate([[True], numbers[1:] != numbers[:-1]]))
        distinct, is_binned = numbers[firsts], len(firsts) > MOST_UNBINNED_VALUES
        if is_binned and self._holds_codes:
            return None
        if notation in MARKS and len(distinct) <= codes.FEW_CODES:
            cells = self.tally.cells
            if len(units) > 1 or codes.are_grades(cells) or codes.are_versions(cells):
                return None
            if not is_binned and len(cells) > len(distinct) and codes.might_differ(cells, notation):
                return None
        self._refuse_units(units)
        if not is_binned:
            return Column.of_numbers(name, distinct.tolist(), notation)
        self.were_cut.add(notation)
        counts = np.add.reduceat(self.tally.counts[order], firsts)
        spread = self.spreads.get(notation) or Spread(distinct, distinct, counts)
        cuts = equal_frequency_cuts(spread.highs, spread.counts, self.bins)
        if notation in DATE_ORDERS:
            cuts = between_days(cuts, spread.lows[0], spread.highs[-1])
        return Column.of_cuts(name, cuts, notation)

    def _refuse_units(self, units: list[str]) -> None:
        if len(units) > 1:
            raise self._refusal(f"holds amounts in both {units[0]} and {units[1]}. Use one unit")

    def _refuse_stray_words(self, wants_dates: bool) -> None:
        """A few words among numbers would silently keep the column from being binned."""
        cuts, counts = self.request.cuts, self.tally.counts
        families = [MARKS, DATE_ORDERS] if not cuts else [DATE_ORDERS if wants_dates else MARKS]
        fits = {n: self.tally.fits(n) for own in families for n in own}
        best = max(fits, key=lambda notation: counts[fits[notation]].sum())
        if not cuts and (fits[best].sum() <= MOST_UNBINNED_VALUES or self._holds_codes):
            return
        cells, family = self.tally.cells, MARKS if best in MARKS else DATE_ORDERS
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
