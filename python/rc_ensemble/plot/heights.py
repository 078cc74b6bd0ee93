"""The heights of a stored network, where docs/result-file.md says that they belong."""

from collections.abc import Callable

import numpy as np

from .files import Array, Group

Reader = Callable[[int], Array]


def is_usable(delay: Array | int, slot: Array, nodes: int) -> Array:
    """Whether the delay reaches from this slot into the previous cycle."""
    return (slot >= delay - nodes) & (slot < delay)


def cyclic_reader(networks: Group, index: int, nodes: int, at_once: bool) -> Reader:
    stored, slots = networks.member("heights"), np.arange(nodes)
    diagonal = stored[index].__getitem__ if at_once else lambda c: stored[index, c]
    count = stored.shape[1]

    def read(delay: int) -> Array:
        c = delay % nodes
        # A symmetric matrix stores half of its diagonals, and the rest are their mirror images.
        row = diagonal(c) if c < count else np.roll(diagonal(nodes - c), c)
        return np.where(is_usable(delay, slots, nodes), row, 0)

    return read


def tap_reader(networks: Group, index: int, nodes: int, at_once: bool) -> Reader:
    starts = networks.member("delay_ptr")[index]
    slots, heights = networks.member("slot"), networks.member("height")
    if at_once:
        slots, heights = (each[starts[0] : starts[-1]] for each in (slots, heights))
        starts = starts - starts[0]

    def read(delay: int) -> Array:
        row, entries = np.zeros(nodes), slice(starts[delay - 1], starts[delay])
        row[slots[entries]] = heights[entries]
        return row

    return read


def heights_reader(networks: Group, index: int, nodes: int, at_once: bool = False) -> Reader:
    """From a delay to its heights by slot. Unless `at_once`, no other delay's are read."""
    return (cyclic_reader if "heights" in networks else tap_reader)(networks, index, nodes, at_once)
