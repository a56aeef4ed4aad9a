"""Settles whether 1,234 is about one or about a thousand."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from actionmine.base.errors import UserError
from actionmine.tables.columns import Column


@dataclass
class Profile:
    """A column as read with each decimal mark that fits it; as nothing, if it is left out."""

    readings: dict[str, Column] = field(default_factory=dict)
    ambiguous_cell: str | None = None  # reads as two different numbers
    note: str | None = None


def settle_decimal_marks(
    profiles: Sequence[Profile], given: str | None, written: str | None, has_semicolons: bool
) -> list[Column]:
    """Choose between the readings of 1,234: by --decimal, the file's format, or the other columns."""
    shown = {mark for profile in profiles if len(profile.readings) == 1 for mark in profile.readings}
    mark = given or written or (shown.pop() if len(shown) == 1 else None)
    columns = []
    for profile in filter(lambda profile: profile.readings, profiles):
        first, *others = profile.readings.values()
        cell = profile.ambiguous_cell
        if others and cell and not mark and (has_semicolons or "," in cell):
            raise UserError(
                f"Column {first.name!r}: {cell!r} could hold a decimal mark or a thousands separator. "
                "Say which mark the decimals have, with --decimal . or --decimal ,"
            )
        columns.append(profile.readings.get(mark or ".", first))
    return columns
