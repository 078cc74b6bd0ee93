"""How every figure looks, and how it becomes files."""

import io
import math
import re
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from string import ascii_lowercase
from typing import IO, Any, cast

import matplotlib
import numpy as np
from fontTools.ttLib import TTFont
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure
from matplotlib.markers import TICKDOWN, TICKLEFT
from matplotlib.text import Text
from PIL import Image

from . import words
from .files import Array
from .page import Picture

COLUMN, PAGE = 3.4, 7.0  # a journal's widths, in inches
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PINK, SKY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, PALE = "#1c1c1c", "#8a8a8a", "#ececec"
COLOURS = [BLUE, RED, GREEN, ORANGE, PINK, SKY, INK]
MARKERS = "os^Dv<>pXh"
DPI, FONT = 300, "Lean DejaVu Sans"
IMAGES: dict[Any, Any] = {"image.interpolation": "nearest", "image.aspect": "auto"}
SIGNED = "RdBu_r"
LARGEST = 1e100  # a diverged value beyond this would overflow the axes' arithmetic


@cache
def add_lean_font() -> IO[bytes]:
    """The usual font without its shaping tables, which our text does not need, and which every PDF
    would parse again. The file lasts as long as the cache."""
    font = TTFont(font_manager.findfont("DejaVu Sans"), recalcTimestamp=False)
    for table in {"GDEF", "GPOS", "GSUB", "MATH"} & set(font.keys()):
        del font[table]
    file = tempfile.NamedTemporaryFile(suffix=".ttf")  # noqa: SIM115
    font.save(file.name)
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(fname=file.name, name=FONT))
    return file


def apply() -> None:
    matplotlib.rcdefaults()
    add_lean_font()
    matplotlib.rcParams.update(
        {
            "font.family": FONT,
            "font.size": 8,
            "axes.titlesize": 8,
            "axes.titley": 1,  # spares a search for its place at every draw
            "xtick.labelsize": 7,
            "ytick.labelsize": 7,
            "legend.fontsize": 7,
            "legend.frameon": False,
            "legend.handlelength": 1.6,
            "legend.handletextpad": 0.5,
            "legend.columnspacing": 1.2,
            "legend.labelspacing": 0.3,
            "axes.linewidth": 0.6,
            "axes.formatter.useoffset": False,
            "axes.formatter.limits": (-4, 6),
            "xtick.major.width": 0.6,
            "ytick.major.width": 0.6,
            "lines.linewidth": 1,
            "lines.markersize": 3.5,
            "lines.markeredgewidth": 0.7,
            **IMAGES,
            "pdf.compression": 3,
            "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        }
    )
    # Silent nodes, diverged loops and names in scripts that the font lacks are all drawn anyway.
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")


@dataclass
class Loan:
    """A caller's axes, in place of a figure of our own."""

    provide: Callable[..., list[Axes]]
    axes: list[Axes]


lent: ContextVar[Loan] = ContextVar("lent")


@contextmanager
def drawing_on(provide: Callable[..., list[Axes]]) -> Iterator[None]:
    """Meanwhile, `panels` passes its arguments to `provide`."""
    token = lent.set(Loan(provide, []))
    try:
        with matplotlib.rc_context(IMAGES):
            yield
    finally:
        lent.reset(token)


def add_letters(figure: Figure) -> None:
    """In the margin of the vertical labels. Where panels share those, there is none."""
    lettered = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    if len(lettered) < 2:
        return
    place: dict[str, Any] = {"xytext": (-7, 6), "ha": "right"}
    if not all(axes.get_ylabel() for axes in lettered):
        place = {"xytext": (0, 6)}
    for letter, axes in zip(ascii_lowercase, lettered, strict=False):
        axes.annotate(
            f"({letter})",
            (0, 1),
            xycoords="axes fraction",
            textcoords="offset points",
            size=9,
            **place,
        )


@dataclass
class Drawing:
    figure: Figure
    caption: str

    def __post_init__(self) -> None:
        if not lent.get(None):  # a caller's own panels come between ours
            add_letters(self.figure)
        # A user's "$" is text; symbols are written in Unicode.
        for owner in lent.get().axes if lent.get(None) else [self.figure]:
            for text in owner.findobj(Text):
                text.set_parse_math(False)

    def render(self, name: str) -> Picture:
        """Through the canvases, since savefig draws everything twice."""
        png, pdf = io.BytesIO(), io.BytesIO()
        self.figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(self.figure)
        canvas.draw()
        pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pixels.save(png, "png", dpi=(DPI, DPI), compress_level=3)
        self.figure.set_constrained_layout(False)  # the PDF keeps the PNG's layout
        FigureCanvasPdf(self.figure).print_pdf(pdf, metadata={"CreationDate": None})
        width = self.figure.get_figwidth()
        return Picture(name, self.caption, width, png.getvalue(), pdf.getvalue())


def panels(
    width: float, height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    if loan := lent.get(None):
        loan.axes = loan.provide(width, height, rows, columns, **options)
        return cast(Figure, loan.axes[0].figure), loan.axes
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def legend(axes: Axes, columns: int = 1, title: str | None = None) -> None:
    """Above the axes, where it can hide no data."""
    handles = [*axes.lines, *axes.patches]
    # Matplotlib would hide every label that starts with "_", a user's name too.
    handles = [h for h in handles if not re.fullmatch(r"(_child\d+)?", h.get_label() or "")]
    box = axes.legend(
        handles,
        ["label"] * len(handles),
        ncol=columns,
        title=title,
        title_fontsize=7,
        loc="lower left",
        bbox_to_anchor=(0, 1.02),
        borderaxespad=0,
        borderpad=0.1,
    )
    for text, handle in zip(box.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())


def say_empty(axes: Axes, text: str) -> None:
    axes.set_yticks([])
    axes.text(0.5, 0.5, text, ha="center", color=GREY, transform=axes.transAxes)


def series_look(index: int, count: int, ordered: bool = False) -> dict[str, Any]:
    """Colour and marker both differ, so that a print in grey still reads."""
    colour = COLOURS[index % len(COLOURS)]
    if ordered and count > 2:
        colour = matplotlib.colormaps["viridis"](0.85 * index / (count - 1))
    return {"color": colour, "marker": MARKERS[index % len(MARKERS)]}


def power_of_ten(value: float, _position: int) -> str:
    exponent = round(math.log10(value))
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def add_minor_ticks(axes: Axes, which: str, low: float, high: float) -> None:
    """As markers of one artist: matplotlib's own have five each, and took most of the time."""
    decades = 10.0 ** np.arange(math.floor(math.log10(low)), math.log10(high))
    places = np.outer(decades, range(1, 10)).ravel()
    places = places[(places >= low) & (places <= high)]
    along = (places, 0 * places) if which == "x" else (0 * places, places)
    look = {"s": 4, "c": "black", "lw": 0.4, "marker": TICKDOWN if which == "x" else TICKLEFT}
    edge = getattr(axes, f"get_{which}axis_transform")()
    axes.scatter(*along, transform=edge, clip_on=False, in_layout=False, **look)


def log_axis(axes: Axes, which: str, values: Array) -> None:
    """Makes "x" or "y" logarithmic, around the positive ones of `values`."""
    values = values[(values > 1 / LARGEST) & (values < LARGEST)]
    low, high = (values.min(), values.max()) if values.size else (1, 10)
    margin = max((high / low) ** 0.05, 1.15 if high > 2 * low else 1.6)
    low, high = low / margin, high * margin
    axes.set(**{f"{which}scale": "log"})
    axes.set(**{f"{which}lim": (low, high)})
    axis = getattr(axes, f"{which}axis")
    axis.set_minor_formatter(ticker.NullFormatter())
    if high / low < 100:
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high > 12 * low else (1, 2, 3, 4, 6))
        )
    else:
        axis.set_major_locator(ticker.LogLocator(numticks=8))
    if not lent.get(None):
        axis.set_minor_locator(ticker.NullLocator())
        if high / low <= 1e7:
            add_minor_ticks(axes, which, low, high)
    if high / low < 100 or (low > 0.005 and high < 1e4):
        axis.set_major_formatter(lambda value, _: words.number(value))
    else:
        axis.set_major_formatter(power_of_ten)


def whole_ticks(axis: Axis, count: int = 5) -> None:
    axis.set_major_locator(
        ticker.MaxNLocator(count, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )


def drawable(values: Array) -> Array:
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def limits(values: Array, margin: float = 0.06) -> tuple[float, float]:
    values = values[np.abs(values) < LARGEST]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    size = max(abs(low), abs(high))
    pad = margin * (high - low) if high - low > 1e-4 * size else 0.1 * size or 1
    return low - pad, high + pad


def stride_for(count: int, most: int) -> int:
    return max(1, math.ceil(count / most))
