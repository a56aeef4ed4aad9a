"""Reads a spreadsheet as the CSV file that it would be saved as, so titles and empty rows go alike."""

import dataclasses
import io
import zipfile
from typing import Any

import polars as pl

from actionmine.base.errors import UserError, unknown
from actionmine.flow.places import File
from actionmine.io import limits
from actionmine.io.archives import unpacked
from actionmine.io.delimited import open_delimited
from actionmine.io.files import MemoryFile
from actionmine.io.frames import as_text
from actionmine.io.options import ReadOptions
from actionmine.io.parts import Part
from actionmine.io.streams import TextFile


def open_workbook(file: File, options: ReadOptions) -> Part | None:
    import fastexcel

    data = b"".join(unpacked(file))
    try:
        _check_size(data, file.name)
        book = fastexcel.read_excel(data)
        sheets = _sheets(book, file.name, options.sheet)
    except (fastexcel.FastExcelError, zipfile.BadZipFile):
        raise UserError(
            f"{file.name}: is not a workbook that can be read. If it is a zip archive, unpack it; "
            "if it is damaged or has a password, save it again as xlsx or CSV."
        ) from None
    # Beside a table, a sheet with one column or one row is a note.
    sheets = {title: sheet for title, sheet in sheets.items() if min(sheet.shape) > 1} or sheets
    if len(sheets) > 1:
        raise UserError(f"{file.name}: has the sheets {', '.join(map(repr, sheets))}. Pick one with --sheet.")
    if not sheets:
        return None
    [(title, table)] = sheets.items()
    numbers = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="float").to_polars()
    table = pl.DataFrame([_unrounded(*column) for column in zip(table, numbers, strict=True)])
    text = table.select(pl.all().str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")).write_csv(
        include_header=False
    )
    saved = MemoryFile(file.name, text.encode())
    as_saved = dataclasses.replace(options, delimiter=",", no_quotes=False)
    if part := open_delimited(TextFile(saved, "utf-8"), unpacked(saved, limits.HEAD_BYTES), as_saved):
        # Numbers that were stored as text may be written either way.
        has_commas = any(cells.str.contains(r"^\W*[\d.\s]+,\d+\W*$").any() for cells in table)
        part.decimal_mark = None if has_commas else "."
    return part


def _unrounded(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """The library rounds a number's text to nine decimals; a spreadsheet keeps fifteen digits."""
    lost = (cells.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return as_text(numbers.round_sig_figs(15)).zip_with(lost, cells).alias(cells.name)


def _check_size(data: bytes, name: str) -> None:
    if data.startswith(b"PK"):
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if size > limits.SHEET_BYTES:
            raise UserError(
                f"{name}: unpacks to more than the limit of {limits.SHEET_BYTES >> 30} GB. Save it as CSV."
            )


def _sheets(book: Any, name: str, wanted: str | None) -> dict[str, pl.DataFrame]:
    """The sheet that was asked for, else every visible one that holds something."""
    titles = [
        title for title in book.sheet_names if wanted is None or title.strip().lower() == wanted.lower()
    ]
    if wanted is not None and not titles:
        raise unknown("sheet", wanted, book.sheet_names, f"--sheet, in {name}")
    sheets = (book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles)
    return {
        sheet.name: sheet.to_polars()
        for sheet in sheets
        if sheet.width and (wanted is not None or sheet.visible == "visible")
    }
