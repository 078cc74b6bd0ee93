"""The CSV that `rc_ensemble forecast` prints."""

import csv
from pathlib import Path

import numpy as np

from . import style, words
from .style import Drawing

MOST_PANELS = 8


def is_forecast(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return file.read(5).startswith((b"step,", b"row,"))
    except OSError:
        return False


def forecast(path: Path) -> Drawing:
    with path.open(newline="", errors="replace") as file:
        header, *lines = csv.reader(file)
    values = style.drawable(np.array([[float(cell or "nan") for cell in line] for line in lines]))
    columns = dict(zip(header, values.T, strict=True))
    derived = {f"{name}_{end}" for name in header for end in ("low", "high", "observed")}
    names = [name for name in header[1:] if name not in derived]
    has_band = f"{names[-1]}_low" in columns
    clock = names.pop(0) if has_band and f"{names[0]}_low" not in columns else header[0]
    time, shown = columns[clock], names[:MOST_PANELS]
    marker = "." if len(time) < 30 else ""

    figure, axes = style.panels(style.PAGE, 1.2 + 1.2 * len(shown), len(shown), sharex=True)
    for panel, name in zip(axes, shown, strict=True):
        if has_band:
            edges = columns[f"{name}_low"], columns[f"{name}_high"]
            panel.fill_between(time, *edges, color=style.SKY, alpha=0.4, lw=0, rasterized=True)
            panel.fill([], [], color=style.SKY, alpha=0.4, lw=0, label="Its band")
        if (observed := columns.get(f"{name}_observed")) is not None:
            panel.plot(time, observed, color=style.INK, lw=0.6, marker=marker, label="Observed")
            if np.isnan(observed[-1]):
                end = time[np.isnan(observed).argmax() - 1]
                panel.axvline(end, color=style.INK, ls=":", label="The closed loop starts")
        panel.plot(time, columns[name], color=style.BLUE, marker=marker, label="Forecast")
        panel.set(ylabel=words.shorten(name, 18))
        panel.margins(x=0.005)
    axes[-1].set(xlabel=clock.capitalize() if clock == header[0] else words.shorten(clock, 60))
    style.legend(axes[0], columns=4)
    caption = "The forecast" + (", with its band shaded." if has_band else ".")
    if header[0] == "row":
        caption += " Where a row was observed, it is predicted one step ahead."
    if len(shown) < len(names):
        caption += f" These are the first {len(shown)} of {len(names)} columns."
    return Drawing(figure, caption)
