"""Numbers as people write them: 1,234.5 or 1.234,5, perhaps with a currency or percent sign."""

import polars as pl

MARKS = (".", ",")

_ACCOUNTING_MINUS = r"^\((.+)\)$|^(.+)-$"
_UNITS = r"^\p{Sc}\s?|\s?[\p{Sc}%]$"


def _pattern(mark: str) -> tuple[str, str]:
    grouping = rf"[{',' if mark == '.' else '.'}'’\s]"
    # More than 15 digits, or a leading zero before two more, make a code such as an id or a postcode.
    whole = rf"0[0-9]?|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}(?:{grouping}[0-9]{{3}}){{1,4}}"
    decimals = rf"(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+"
    return rf"^[+-]?(?:(?:{decimals})(?:[eE][+-]?[0-9]{{1,3}})?|(?i:inf|infinity))$", grouping


def plain_numbers(cleaned: pl.Series, mark: str) -> pl.Series:
    """The cells respelled as 1234.5, or null where they are no numbers with this decimal mark."""
    pattern, grouping = _pattern(mark)
    if cleaned.str.contains(r"[^0-9.\-]|-$" if mark == "." else r"[^0-9\-]|-$").any():
        signed = cleaned.str.replace(_ACCOUNTING_MINUS, "-${1}${2}")
        signed = signed.str.replace(r"^[-−]\p{Sc}?", "-").str.replace_all(_UNITS, "")
        plain = signed.str.replace_all(grouping, "").str.replace(mark, ".", literal=True)
    else:
        signed = plain = cleaned
    return pl.select(pl.when(signed.str.contains(pattern)).then(plain)).to_series()


def to_numbers(cleaned: pl.Series, mark: str) -> pl.Series:
    return plain_numbers(cleaned, mark).cast(pl.Float64, strict=False)


def show_number(number: float) -> str:
    return str(int(number)) if abs(number) < 1e15 and number == int(number) else repr(float(number))
