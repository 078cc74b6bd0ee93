"""From a series to its continuation, with no settings; see docs/forecast.md."""

from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from ._arguments import Floats, empty, real, table, whole
from ._library import POLL, ForecastTest, call


@dataclass(frozen=True, eq=False)
class Forecast:
    """The rest is a test one step ahead on the last `test_rows`, before they were learned: the
    RMSE over the standard deviation, that of two baselines, and the share within the band."""

    values: Floats = field(repr=False)
    low: Floats = field(repr=False)
    high: Floats = field(repr=False)
    test_rows: int
    error: float
    last_row_error: float
    linear_error: float
    coverage: float


def forecast(series: ArrayLike, steps: int, *, band: float = 0.9) -> Forecast:
    """As `rc_ensemble forecast SERIES`: chooses among small reservoirs by cross-validation, and
    gives a band that should hold this share of the truth. Time must not be a column."""
    values, rows, columns = table("series", series)
    steps, band, test = whole("steps", steps), real("band", band), ForecastTest()
    middle, low, high = (empty("the forecast", steps, *values.shape[1:]) for _ in range(3))
    call("rc_series_forecast", values, rows, columns, steps, band, middle, low, high, test, POLL)
    return Forecast(middle, low, high, *(getattr(test, each[0]) for each in test._fields_))
