"""Matplotlib figures in the reports' one style, as SVG that can stand inside a page."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Told apart with any common colour blindness, for the first five at least.
PALETTE = ("#1f6fb2", "#d9622b", "#1a9478", "#b565a7", "#d9a514", "#5bb0e0", "#7a5c3e", "#3b4350")
POSITIVE, NEGATIVE = PALETTE[:2]
INK, MUTED, RULE = "#1c2430", "#5d6877", "#dde2e9"
PANEL_INCHES = 3.5  # fits a screen of 390 pixels at full size

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler('color', {[colour[1:] for colour in PALETTE]})",
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "font.sans-serif": ["DejaVu Sans"],  # comes with Matplotlib, so the layout is the same everywhere
    "font.size": 9.5,
    "grid.color": RULE,
    "image.cmap": "Blues",
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "text.color": INK,
    "text.parse_math": False,  # "$5 or $6" is not a formula
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}
_GROUP_ID = re.compile(r'<g id="[^"]*"')  # nothing refers to these, and they repeat in every figure


@contextmanager
def styled_figure(width: float, height: float, salt: str) -> Iterator["Figure"]:
    """Draw and call `svg_of` inside this block. `salt` keeps the ids of a page's figures apart."""
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": salt}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing|Matplotlib currently does not support")
        yield Figure(figsize=(width, height), layout="constrained")


def svg_of(figure: "Figure") -> str:
    from matplotlib.ticker import LogFormatter, NullFormatter

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatter):  # its labels are formulas
            axis.set_major_formatter("{x:,.12g}")
        if isinstance(axis.get_minor_formatter(), LogFormatter):
            axis.set_minor_formatter(NullFormatter())
    buffer = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(buffer, format="svg", transparent=True, metadata=metadata)
    document = buffer.getvalue()
    return _GROUP_ID.sub("<g", document[document.index("<svg") :])
