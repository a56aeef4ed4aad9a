"""The one way to build a report page. Every text given to it stays text, except in `fragment`.

page = Page("Clusters", "359 tweets from sts.csv")
page.facts({"Tweets": 359, "Accuracy": f"{0.82:.1%}"})
page.heading("Sizes")
page.table(frame, formats={"share": ".1%"})
with page.figure("Tweets in each cluster.") as figure:
    figure.subplots().barh(names, sizes)
page.to_bytes()
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import resources
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import polars as pl

from actionmine.report.figures import styled_figure, svg_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def asset(name: str, package: str = "actionmine.report") -> str:
    """The text of a template, style sheet or script that ships in `package`."""
    return resources.files(package).joinpath(name).read_text(encoding="utf-8")


def shown(value: Any, spec: str = "") -> str:
    """A value as a page shows it. `spec` is a format such as `.1%`."""
    if value is None or value != value:
        return "–"
    if spec:
        return format(value, spec)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{float(value):,.3f}"
    return ", ".join(map(shown, value)) if isinstance(value, list | tuple) else str(value)


class Page:
    """Parts appear in the order they are added."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title = title
        self._subtitle = subtitle
        self._parts: list[dict[str, Any]] = []

    def heading(self, text: str, minor: bool = False) -> None:
        self._add("heading", text=text, minor=minor)

    def paragraph(self, text: str, note: bool = False) -> None:
        """A `note` is set apart, for a caveat."""
        self._add("paragraph", text=text, note=note)

    def facts(self, facts: Mapping[str, Any]) -> None:
        """A row of cards, each a name and a short value."""
        self._add("facts", facts=[(name, shown(value)) for name, value in facts.items()])

    def table(self, frame: pl.DataFrame, caption: str = "", formats: Mapping[str, str] | None = None) -> None:
        """Every row of `frame`. `formats` gives columns a format such as `.1%`."""
        specs = [(formats or {}).get(name, "") for name in frame.columns]
        self._add(
            "table",
            caption=caption,
            columns=frame.columns,
            numeric=[dtype.is_numeric() for dtype in frame.dtypes],
            rows=[list(map(shown, row, specs)) for row in frame.iter_rows()],
        )

    @contextmanager
    def figure(self, caption: str, width: float = 9.0, height: float = 3.6) -> Iterator["Figure"]:
        """An empty figure, in inches, that joins the page when the block ends. Colours are in `figures`."""
        with styled_figure(width, height, salt=str(len(self._parts))) as figure:
            yield figure
            self._add("figure", caption=caption, svg=svg_of(figure))

    def fragment(self, html: str, script: str = "", data: Any = None, css: str = "") -> None:
        """Trusted markup, never users' text: that goes in `data`, anything that JSON can hold.

        `script` runs as a module, with `root` (the element around `html`) and `data` defined.
        """
        self._add("fragment", html=html, script=script, data=data, css=css)

    def to_bytes(self) -> bytes:
        import jinja2

        environment = jinja2.Environment(
            autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
        )
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
        template = environment.from_string(asset("page.html"))
        page = template.render(
            title=self._title, subtitle=self._subtitle, parts=self._parts, css=asset("page.css")
        )
        return page.encode(errors="replace")  # a file's name may hold lone surrogates

    def _add(self, kind: str, **fields: Any) -> None:
        self._parts.append({"kind": kind, **fields})
