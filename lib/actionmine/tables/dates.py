"""Dates and times as people and programs write them, read as days since 1970 in UTC."""

import datetime
import math

import numpy as np
import polars as pl

from actionmine.base.errors import UserError

DATE_ORDERS = ("dmy", "mdy")  # of 01/02/2024; every other form reads alike in both
NO_ORDER = "ymd"  # of a column in which no cell had that form

_DAY = 86_400
_EPOCH = datetime.datetime(1970, 1, 1)
_LAST_MOMENT = 1 - 1e-8  # of a day: within its last millisecond
_LONG_SPAN = 30  # days, beyond which cuts fall between days
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:3]: str(number) for number, name in enumerate(_NAMES.split(), 1)}
_MONTH = rf"(?P<month>{'|'.join([*_NAMES.split(), *_MONTHS])}|sept)\.?"
_CLOCK = (
    r"(?P<hour>[01]?[0-9]|2[0-3]):(?P<minute>[0-5][0-9])(?::(?P<second>[0-6][0-9](?:\.[0-9]+)?))?"
    r"\s?(?P<half>[ap]m)?\s?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<east>[01][0-9]):?(?P<more>[0-5][0-9])?)?"
)
_TIME = rf"(?:(?:t|,?\s+){_CLOCK})?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?"
_N, _YEAR, _ANY_YEAR = "[0-9]{1,2}", "(?P<year>[12][0-9]{3})", "(?P<year>[12][0-9]{3}|[0-9]{2})"
_FORMS = [
    rf"(?P<year>[0-9]{{4}})[-/.](?P<month>{_N})[-/.](?P<day>{_N}){_TIME}",
    rf"(?P<first>{_N})/(?P<next>{_N})/{_ANY_YEAR}{_TIME}",
    rf"(?P<first>{_N})-(?P<next>{_N})-{_YEAR}{_TIME}",
    rf"(?P<day>{_N})\.(?P<month>{_N})\.{_YEAR}{_TIME}",  # 1.2.10 is a version
    rf"(?P<day>[0-9]{{2}})\.(?P<month>[0-9]{{2}})\.(?P<year>[0-9]{{2}}){_TIME}",
    rf"{_WEEKDAY}(?P<day>{_N})(?:st|nd|rd|th)?[- ]{_MONTH},?[- ]{_ANY_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH} (?P<day>{_N})(?:st|nd|rd|th)?,? {_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>{_N}) {_CLOCK} {_YEAR}",  # as Twitter's API wrote them
]
_LIKE_A_DATE = r"(?i)^(?:[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|[0-9a-z ,-]{0,15}" + f"(?:{'|'.join(_MONTHS)}))"


class Day(float):
    """A cut that a user gave as a date. It takes in the whole of that day."""

    @classmethod
    def of(cls, written: str) -> "Day":
        return cls((datetime.datetime.strptime(written, "%Y-%m-%d") - _EPOCH).days + _LAST_MOMENT)

    def __str__(self) -> str:
        return show_date(self)


def to_days(cleaned: pl.Series) -> dict[str, np.ndarray]:
    """By order, NaN where a cell is no date; nothing at all if no cell is one."""
    places = (cleaned.str.len_bytes().is_between(6, 45) & cleaned.str.contains(_LIKE_A_DATE)).arg_true()
    days: dict[str, np.ndarray] = {}
    cells = cleaned.gather(places).str.to_lowercase()
    for form in _FORMS if len(cells) else ():
        if (fits := cells.str.contains(f"^{form}$")).any():
            parts = cells.filter(fits).str.extract_groups(f"^{form}$").struct.unnest()
            days = days or {order: np.full(len(cleaned), np.nan) for order in DATE_ORDERS}
            for order in DATE_ORDERS:
                if order == DATE_ORDERS[0] or "first" in parts.columns:
                    found = _days(parts, order)
                days[order][places.filter(fits).to_numpy()] = found
            cells, places = cells.filter(~fits), places.filter(~fits)
    return days


def days_in(order: str, cleaned: pl.Series) -> np.ndarray:
    """NaN where a cell is no date."""
    days = to_days(cleaned) or dict.fromkeys(DATE_ORDERS, np.full(len(cleaned), np.nan))
    if order != NO_ORDER:
        return days[order]
    if (is_open := np.abs(days["dmy"] - days["mdy"]) > 0).any():
        raise UserError(
            f"The date {cleaned.filter(is_open).min()!r} could start with the day or with the month, and the "
            "mined data had no such dates. Write dates as YEAR-MONTH-DAY."
        )
    return np.fmax(days["dmy"], days["mdy"])


def _days(parts: pl.DataFrame, order: str) -> np.ndarray:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    if "first" in parts.columns:
        parts = parts.rename(
            dict(zip(("first", "next"), ("day", "month")[:: 1 if order == "dmy" else -1], strict=True))
        )
    year, half = pl.col("year").cast(pl.Int32), pl.col("half")
    year += pl.when(pl.col("year").str.len_bytes() > 2).then(0).when(year < 69).then(2000).otherwise(1900)
    written = pl.concat_str(year, pl.col("month").str.head(3).replace(_MONTHS), "day", separator="-")
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "pm"))
    east = (60 * number("east") + number("more")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = 60 * (60 * hour + number("minute") - east) + number("second")
    date = written.str.to_date("%Y-%m-%d", strict=False).cast(pl.Float64)
    return parts.select((date * _DAY + seconds) / _DAY).to_series().to_numpy()


def between_days(cuts: tuple[float, ...], first: float, last: float) -> tuple[float, ...]:
    """Where the dates span over a month, each cut moves to the end of its day, and so prints as a date."""
    moved = dict.fromkeys(math.floor(cut) + _LAST_MOMENT for cut in cuts)
    are_dates = first == int(first) and last == int(last) and all(cut == int(cut) for cut in cuts)
    return tuple(cut for cut in moved if cut < last) if are_dates or last - first > _LONG_SPAN else cuts


def show_date(days: float) -> str:
    if not -719_162 <= days < 2_932_897:  # beyond the years 1 to 9999
        return repr(math.copysign(math.inf, days))
    whole = math.floor(days)
    seconds = 0 if abs(days - whole - _LAST_MOMENT) < 1e-9 else round((days - whole) * _DAY, 3)
    return str(_EPOCH + datetime.timedelta(whole, seconds)).removesuffix(" 00:00:00")
