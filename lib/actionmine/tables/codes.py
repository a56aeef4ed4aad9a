"""Tells columns of amounts from columns of codes that only look like numbers: 3.10, 1-, 90210."""

import re

import polars as pl

from actionmine.base.numbers import digits_of, to_numbers

FEW_CODES = 30  # a column of more numbers than this is not taken for versions or grades

_VERSIONS = re.compile(r"(?i)(?<![a-z])(version|firmware)s?$|(?-i:[a-z]Version$)")
_CODES = re.compile(
    r"(?i)(?<![a-z])(zip|zip5|zipcode|postal|postcode|postalcode|pincode|plz|postleitzahl|cep|fips|naics|sku"
    r"|ssn|isbn|(?<!of.)code|code.postal|c[oó]digo.postal|phone.?(number|no))s?$|(?-i:[a-z](Zip|(?<!Of)Code)$)"
)
_GRADE = r"^(?:[0-9]{1,2}-|\([0-9]{1,2}\))$"
_LIKE_A_GRADE = r"^\(?[0-9]{1,2}[-+)]?$"
_PADDED = r"^[0-9]+(?:-[0-9]{4})?$"


def traits(cell: pl.Expr) -> list[pl.Expr]:
    """All that is asked here of the cells of a long column."""
    return [cell.str.contains(pattern) for pattern in (_GRADE, _LIKE_A_GRADE, _PADDED)]


def is_version_name(name: str) -> bool:
    return bool(_VERSIONS.search(name))


def is_code_name(name: str) -> bool:
    return bool(_CODES.search(name))


def are_padded_codes(cells: pl.Series) -> bool:
    """Such as postal codes, of which only some start with a zero."""
    return bool(cells.str.contains(_PADDED).all())


def are_grades(cells: pl.Series) -> bool:
    """Such as 1, 1- and 2+, where a minus or brackets make no negative number."""
    return bool(cells.str.contains(_GRADE).any() and cells.str.contains(_LIKE_A_GRADE).all())


def are_versions(cells: pl.Series) -> bool:
    """3.10 follows 3.9, whereas one who writes amounts as 3.10 writes 3.90 too."""
    spellings = set(cells)
    parts = [found.groups() for cell in spellings if (found := re.fullmatch(r"(\d+)\.([1-9]\d*0)", cell))]
    follows = any(f"{major}.{int(minor) - 1}" in spellings for major, minor in parts if minor == "10")
    return follows and not any(re.search(r"\.0\d", cell) for cell in spellings)


def might_differ(cells: pl.Series, mark: str) -> bool:
    """Whether two of these distinct cells read as one number, and yet may mean two things."""
    has_unit, digits = cells.str.contains(r"[\p{Sc}%]"), digits_of(cells, mark)
    spelled = pl.DataFrame(
        {
            "number": to_numbers(cells, mark),
            "is_percent": cells.str.contains("%"),
            "has_unit": has_unit,
            "decimals": digits.str.extract(r"\.([0-9]*[1-9][0-9]*)$"),  # none for 1.0 and 1.5e3
        }
    )
    decimals = pl.col("decimals").drop_nulls()
    # Money and percentages are amounts, so there 2.50 is 2.5.
    differ = (decimals.n_unique() > 1) & ~pl.col("has_unit").any()
    differ |= decimals.str.strip_chars_end("0").n_unique() > 1  # past a float's digits
    differ |= pl.col("is_percent").n_unique() > 1
    by_number = spelled.filter(pl.col("number") != 0).group_by("number").agg(differ.alias("differ"))
    return bool(by_number["differ"].any())
