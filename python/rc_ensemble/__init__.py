"""Reservoir computers and their synchronous clusters; docs/python.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"

if TYPE_CHECKING:
    from ._criticality import PowerLaw as PowerLaw
    from ._criticality import analyse as analyse
    from ._criticality import cluster_labels as cluster_labels
    from ._criticality import cluster_sizes as cluster_sizes
    from ._criticality import fit_histograms as fit_histograms
    from ._criticality import fit_power_law as fit_power_law
    from ._dde import DelayEquation as DelayEquation
    from ._dde import fold as fold
    from ._forecast import Forecast as Forecast
    from ._forecast import forecast as forecast
    from ._reservoir import Reservoir as Reservoir
    from ._result import Result as Result
    from ._result import open as open
else:
    # Loaded on first use: rc_plot must start before NumPy does, and training needs no h5py.
    _MODULES = {
        "_criticality": "PowerLaw analyse cluster_labels cluster_sizes fit_histograms "
        "fit_power_law",
        "_dde": "DelayEquation fold",
        "_forecast": "Forecast forecast",
        "_reservoir": "Reservoir",
        "_result": "Result open",
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return " ".join(_MODULES.values()).split()
