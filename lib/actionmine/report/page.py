"""The one way to build a report page. Every text given to it stays text.

page = Page("Clusters", "Two were found.", intake.origin, "cluster")
page.facts({"Tweets": 359, "Accuracy": f"{0.82:.1%}"})
page.heading("Sizes")
page.bars([Bar("positive", 180, "180"), Bar("negative", 179, "179")], "Tweets in each cluster.")
page.table(frame, formats={"share": ".1%"})
page.to_bytes()
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import resources
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from actionmine.io.origin import Origin
from actionmine.report.figures import PANEL_INCHES, styled_figure, svg_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Bar(NamedTuple):
    label: str
    size: float
    text: str  # the size, as it is read
    beside: float | None = None  # a second, thin bar to compare it with


def asset(name: str) -> str:
    """The text of a template, style sheet or script that ships in this package."""
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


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


def rendered(template: str, **context: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["shown"] = shown
    return environment.get_template(template).render(context)


class Page:
    """Parts appear in the order they are added. `origin` and `command` are named at the top and the end."""

    def __init__(self, title: str, lead: str = "", origin: Origin | None = None, command: str = "") -> None:
        self._context = {"title": title, "lead": lead, "origin": origin, "command": command}
        self._parts: list[dict[str, Any]] = []
        self._styles = ["page.css"]
        self._scripts: list[dict[str, Any]] = []
        self._summary: Sequence[str] = ()
        self._settings: Mapping[str, str] = {}

    def heading(self, text: str, minor: bool = False) -> None:
        self._add("heading", text=text, minor=minor)

    def paragraph(self, text: str, note: bool = False) -> None:
        """A `note` is set apart, for a caveat."""
        self._add("paragraph", text=text, note=note)

    def facts(self, facts: Mapping[str, Any]) -> None:
        """A row of cards, each a name and a short value."""
        self._add("facts", facts=[(name, shown(value)) for name, value in facts.items()])

    def glossary(self, meanings: Mapping[str, str]) -> None:
        self.heading("What the measures mean")
        self._add("glossary", meanings=meanings)

    def method(self, summary: Sequence[str], settings: Mapping[str, str] | None = None) -> None:
        """For the page's end: what the run said, and the values that it worked out for its options."""
        self._summary, self._settings = summary, settings or {}

    def table(
        self,
        frame: pl.DataFrame,
        caption: str = "",
        formats: Mapping[str, str] | None = None,
        best: int | None = None,
    ) -> None:
        """Every row, in a box that scrolls if they are many. `formats` holds such as `.1%`, by column."""
        specs = [(formats or {}).get(name, "") for name in frame.columns]
        self._add(
            "table",
            caption=caption,
            columns=frame.columns,
            numeric=[dtype.is_numeric() for dtype in frame.dtypes],
            rows=[list(map(shown, row, specs)) for row in frame.iter_rows()],
            best=best,
        )

    def bars(self, bars: Sequence[Bar], caption: str = "", title: str = "", tone: str = "positive") -> None:
        """Drawn by the browser, so they fit any screen. `tone` may be `negative`."""
        self._add("bars", bars=bars, caption=caption, title=title, tone=tone)

    @contextmanager
    def figure(self, caption: str, width: float = PANEL_INCHES, height: float = 2.8) -> Iterator["Figure"]:
        """An empty figure, in inches, that joins the page when the block ends. Colours are in `figures`.

        It is never shrunk, so a wider one scrolls on a phone. Figures in a row stand side by side.
        """
        with styled_figure(width, height, salt=str(len(self._parts))) as figure:
            yield figure
            self._add("figure", caption=caption, svg=svg_of(figure))

    def part(self, name: str, **context: Any) -> None:
        """This package's template `name`.html, which sees `context` as `part`, with `name`.css."""
        self._styles.append(f"{name}.css")
        self._add("template", template=f"{name}.html", **context)

    def script(self, names: Sequence[str], data: Any) -> None:
        """This package's scripts, run as one module that has `data`: anything that JSON can hold."""
        self._scripts.append({"source": "\n".join(map(asset, names)), "data": data})

    def to_bytes(self) -> bytes:
        page = rendered(
            "page.html",
            **self._context,
            parts=self._parts,
            css="\n".join(map(asset, dict.fromkeys(self._styles))),
            scripts=self._scripts,
            summary=self._summary,
            settings=self._settings,
        )
        return page.encode(errors="replace")  # a file's name may hold lone surrogates

    def _add(self, kind: str, **fields: Any) -> None:
        self._parts.append({"kind": kind, **fields})
