"""One synthetic table, and the ways in which people save it."""

import bz2
import csv
import gzip
import io
import json
import random
import unicodedata

import polars as pl

NAMES = ["city", "plan", "fee", "kids", "churn"]
OPTIONS = "--decision churn --from yes --to no --stable city --paper --max-length 2".split()  # noqa: SIM905


def make_rows(count=120):
    chance = random.Random(0)
    rows = []
    for _ in range(count):
        city = chance.choice(["São Paulo", "Köln", 'the "Big"\nApple, NY'])
        plan, kids = chance.choice(["Basic", "Café gold"]), chance.randrange(3)
        fee = chance.randrange(-300, 4000) + chance.choice([0.5, 0.25])
        rows.append([city, plan, fee, kids, "yes" if plan == "Basic" and (fee > 800 or kids == 2) else "no"])
    return rows


def as_csv(rows, names=NAMES, lineterminator="\n", **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator=lineterminator, **dialect).writerows([names, *rows] if names else rows)
    return text.getvalue()


def respelled(rows, column, spell, every=1):
    place = NAMES.index(column)
    return [
        [spell(cell) if at == place and number % every == 0 else cell for at, cell in enumerate(row)]
        for number, row in enumerate(rows)
    ]


def objects(rows):
    return [dict(zip(NAMES, row, strict=True)) for row in rows]


def written_by_polars(rows, method):
    getattr(pl.DataFrame(objects(rows)), method)(file := io.BytesIO())
    return file.getvalue()


def german(fee):
    return f"{fee:,}".translate(str.maketrans(",.", ".,"))


# These keep the fee's notation, so files in any of these forms may be read together.
FORMS = {
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "pipes": lambda rows: as_csv(rows, delimiter="|"),
    "BOM and CRLF": lambda rows: "\ufeff" + as_csv(rows).replace("\n", "\r\n"),
    "UTF-16 tabs": lambda rows: as_csv(rows, lineterminator="\r\n", delimiter="\t").encode("utf-16"),
    "Windows-1252": lambda rows: as_csv(rows).encode("cp1252"),
    "title and empty rows": lambda rows: "Customers,,,,\n\n" + as_csv([[], *rows, [""] * 5]),
    "trailing column": lambda rows: as_csv([[*row, ""] for row in rows], [*NAMES, ""]),
    "spaces": lambda rows: as_csv([[f" {cell} " for cell in row] for row in rows], [f"{n} " for n in NAMES]),
    "letter case": lambda rows: as_csv(
        respelled(respelled(rows, "plan", str.upper, 7), "churn", str.title, 5)
    ),
    "1 beside 1.0": lambda rows: as_csv(respelled(rows, "kids", float, 5)),
    "decomposed accents": lambda rows: unicodedata.normalize("NFD", as_csv(rows)),
    "thousands": lambda rows: as_csv(respelled(rows, "fee", "{:,}".format)),
    "other order": lambda rows: as_csv([row[::-1] for row in rows], NAMES[::-1]),
    "joined gzip": lambda rows: b"".join(
        gzip.compress(as_csv(half).encode()) for half in (rows[:2], rows[2:])
    ),
    "multi-stream bzip2": lambda rows: (
        bz2.compress(as_csv(rows[:2]).encode()) + bz2.compress(as_csv(rows[2:], None).encode())
    ),
    "JSON lines": lambda rows: "\n".join(map(json.dumps, objects(rows))),
    "JSON array": lambda rows: json.dumps(objects(rows), indent=2),
    "Parquet": lambda rows: written_by_polars(rows, "write_parquet"),
    "xlsx": lambda rows: written_by_polars(rows, "write_excel"),
}
DECIMAL_COMMAS = {
    "decimal commas": lambda rows: as_csv(respelled(rows, "fee", german), delimiter=";"),
    "quoted decimal commas": lambda rows: as_csv(respelled(rows, "fee", german)),
    "decimal commas as a sheet's text": lambda rows: written_by_polars(
        respelled(rows, "fee", german), "write_excel"
    ),
}


def every_form_at_once(save):
    """A folder with a share of the rows in each form, and the clean file of them all."""
    rows = make_rows(12 * len(FORMS))
    for number, (name, form) in enumerate(FORMS.items()):
        path = save(form(rows[number :: len(FORMS)]), f"my files, [all]/-{name} (copy)")
    return path.parent, save(as_csv(rows), "clean.csv")
