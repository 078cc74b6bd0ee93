"""The file's numbers and names as text."""

import math

from .files import Group

ABSENT = "–"


def number(value: float, form: str = ".3g") -> str:
    if math.isnan(value):
        return ABSENT
    if form.endswith("f") and abs(value) >= 1e15 or "e+0" in format(value, form):
        form = ".0f" if abs(value) < 1e6 else ".3g"
    return format(value, form).replace("inf", "∞").replace("-", "−")


def whole(value: float) -> str:
    return number(value, ".0f")


def setting(value: float | str) -> str:
    return value if isinstance(value, str) else format(value, ".15g")


def estimate(value: float, low: float, high: float, form: str = ".3f") -> str:
    """With its 95% interval, if it has one. Release 1.0.0 stored some of no width."""
    if math.isnan(value) or not high - low >= 1e-9:
        return number(value, form)
    return f"{number(value, form)} [{number(low, form)}, {number(high, form)}]"


def interval(group: Group, name: str = "value", form: str = ".3f") -> str:
    return estimate(group.number(name), group.number("ci_low"), group.number("ci_high"), form)


def fit_range(fit: Group) -> str:
    low, high = fit.number("s_min"), fit.number("s_max")
    return f"[{whole(low)}, {whole(high)}{')' if math.isinf(high) else ']'}"


def sizes(low: float, high: float) -> str:
    return f"s ≥ {whole(low)}" if math.isinf(high) else f"{whole(low)} ≤ s ≤ {whole(high)}"


def shorten(name: str, length: int = 26) -> str:
    """Keeps both ends, since names that belong together tend to differ at one of them."""
    half = (length - 1) // 2
    return name if len(name) <= length else f"{name[:half]}…{name[-half:]}"
