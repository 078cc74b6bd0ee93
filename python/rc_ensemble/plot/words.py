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


def has_interval(group: Group) -> bool:
    """Release 1.0.0 stored intervals of no width where all resamples agreed."""
    return group.number("ci_high") - group.number("ci_low") >= 1e-9


def interval(group: Group, name: str = "value", form: str = ".3f") -> str:
    """An estimate, with its 95% interval if it has one."""
    value, low, high = (number(group.number(key), form) for key in (name, "ci_low", "ci_high"))
    return f"{value} [{low}, {high}]" if value != ABSENT and has_interval(group) else value


def fit_range(fit: Group) -> str:
    low, high = fit.number("s_min"), fit.number("s_max")
    return f"[{whole(low)}, {whole(high)}{')' if math.isinf(high) else ']'}"


def shorten(name: str, length: int = 26) -> str:
    """Keeps both ends, since names that belong together tend to differ at one of them."""
    half = (length - 1) // 2
    return name if len(name) <= length else f"{name[:half]}…{name[-half:]}"
