"""A network as the modulations of one delay equation."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from . import style, words
from .files import Array, Group
from .heights import heights_reader, is_usable
from .style import Drawing

MOST_DELAYS, MOST_SLOTS = 500, 1000
TRACES, TRACED_SLOTS = 4, 50


def first_network(networks: Group) -> tuple[Array, Array]:
    """Evenly spaced delays, and their heights by slot. No other row or network is read."""
    nodes = networks.member("W_b").shape[1]
    read = heights_reader(networks, 0, nodes)
    delays = np.arange(1, 2 * nodes, style.stride_for(2 * nodes - 1, MOST_DELAYS))
    heights = np.array([read(delay) for delay in delays], dtype=np.float32)
    return delays, heights * networks.array("gain", 0)


def draw_map(axes: Axes, delays: Array, heights: Array, nodes: int) -> None:
    slots = heights.shape[1]
    shown = np.arange(0, slots, style.stride_for(slots, MOST_SLOTS))
    field = np.where(is_usable(delays[:, None], shown % nodes, nodes), heights[:, shown], np.nan)
    largest = np.abs(heights).max() or 1
    axes.set_facecolor("#d0d0d0")
    extent = (0, slots, -0.5, len(delays) - 0.5)
    image = axes.imshow(
        field, style.SIGNED, vmin=-largest, vmax=largest, origin="lower", extent=extent
    )
    for start in range(nodes, slots, nodes):
        axes.axvline(start, color=style.INK, lw=0.6)
    ticks = delays[:: style.stride_for(len(delays), 8)]
    if len(delays) > 8 and np.ptp(np.diff(delays)) == 0:
        ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(delays[0], delays[-1])
        ticks = ticks[(ticks >= delays[0]) & (ticks <= delays[-1])]
    axes.set_yticks(np.interp(ticks, delays, range(len(delays))), list(map(words.whole, ticks)))
    axes.set(xlabel="Time t / θ", ylabel="Delay τ / θ")
    style.whole_ticks(axes.xaxis)
    axes.figure.colorbar(image, ax=axes, label="Modulation M", pad=0.02)


def draw_traces(axes: list[Axes], delays: Array, heights: Array, nodes: int) -> None:
    first = 0
    if heights.shape[1] > TRACED_SLOTS:  # skip a feed-forward network's empty first cycle
        first = int(np.argmax(heights.any(axis=0))) // nodes * nodes
    part = heights[:, first : first + TRACED_SLOTS]
    heaviest = np.sort(np.argsort(-np.abs(part).sum(axis=1), kind="stable")[: len(axes)])[::-1]
    edges, largest = first + np.arange(part.shape[1] + 1), np.abs(part).max() or 1
    for panel, row in zip(axes, heaviest, strict=True):
        panel.axhline(0, color=style.GREY, lw=0.4)
        panel.stairs(part[row], edges, baseline=None, color=style.BLUE, lw=1)
        panel.set(xlim=(edges[0], edges[-1]), ylim=(-1.25 * largest, 1.25 * largest), ylabel="M(t)")
        panel.set_title(f"τ = {words.whole(delays[row])} θ", loc="right", size=7, pad=2)
        panel.tick_params(labelbottom=panel is axes[-1])
        style.whole_ticks(panel.xaxis)
    axes[-1].set_xlabel("Time t / θ")


def draw(delays: Array, heights: Array, nodes: int, caption: str) -> Drawing:
    """`heights` has a row for each delay, and a column for each slot of one or more cycles."""
    traces = min(TRACES, len(delays))
    figure = Figure(figsize=(style.PAGE, 3.1), layout="constrained")
    grid = figure.add_gridspec(traces, 2, width_ratios=(1.1, 1))
    draw_map(figure.add_subplot(grid[:, 0]), delays, heights, nodes)
    draw_traces([figure.add_subplot(grid[row, 1]) for row in range(traces)], delays, heights, nodes)
    return Drawing(
        figure,
        f"{caption} In the grey region a delay would not reach the previous cycle. The small "
        "panels show the strongest of these modulations as signals.",
    )


def of_result(networks: Group) -> Drawing:
    delays, heights = first_network(networks)
    nodes = heights.shape[1]
    caption = "The first replica as one delay equation: each delay's modulation over a cycle."
    if len(delays) < 2 * nodes - 1:
        caption += " An even sample of the delays and slots is drawn."
    return draw(delays, heights, nodes, caption)


def of_dde_file(modulations: Group) -> Drawing | None:
    delays, layers = modulations.array("delay_steps"), modulations.array("heights")
    if len(delays) == 0:
        return None
    caption = "Each delay's modulation" + (
        ", one cycle a layer." if len(layers) > 1 else " over a cycle."
    )
    if len(delays) < (count := modulations.number("delay_count")):
        caption += f" The {len(delays)} heaviest of {words.whole(count)} delays are drawn."
    return draw(delays, np.hstack(list(layers)), layers.shape[2], caption)
