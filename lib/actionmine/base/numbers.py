"""Numbers as people write them: 1,234.5 or 1.234,5, perhaps with a currency or percent sign."""

import polars as pl

MARKS = (".", ",")


def _grouping(mark: str) -> str:
    return rf"[{',' if mark == '.' else '.'}'’\s]"


def _pattern(mark: str) -> str:
    # More than 15 digits, or a leading zero before two more, make a code such as an id or a postcode.
    whole = rf"0[0-9]?|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}(?:{_grouping(mark)}[0-9]{{3}}){{1,4}}"
    digits = rf"(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?"
    amount = rf"(?:\p{{Sc}}\s?-?)?{digits}(?:\s?[\p{{Sc}}%])?"
    return rf"^(?:[+−-]?{amount}|{amount}-|\({amount}\)|[+-]?(?i:inf|infinity))$"


def digits_of(numbers: pl.Series, mark: str) -> pl.Series:
    """With a decimal point, and without signs, units and grouping."""
    digits = numbers.str.replace_all(_grouping(mark), "").str.extract(r"([0-9.,]+(?:[eE][+-]?[0-9]+)?)")
    return digits.str.replace(",", ".")


def to_numbers(cleaned: pl.Series, mark: str) -> pl.Series:
    """Null where a cell is no number with this decimal mark."""
    is_number = cleaned.str.contains(_pattern(mark)).fill_null(False)
    numbers = cleaned.cast(pl.Float64, strict=False)
    is_plain = is_number & numbers.is_not_null()
    if mark != ".":
        is_plain &= ~cleaned.str.contains(".", literal=True)
    numbers = numbers.set(~is_plain, None)
    if len(dressed := (is_number & ~is_plain).arg_true()):
        cells = cleaned.gather(dressed)
        signs = 1 - 2 * cells.str.contains(r"^[^0-9]*[(−-]|-$").cast(pl.Int8)
        numbers = numbers.scatter(dressed, digits_of(cells, mark).cast(pl.Float64) * signs)
    return numbers


def show_number(number: float) -> str:
    return str(int(number)) if abs(number) < 1e15 and number == int(number) else repr(float(number))
