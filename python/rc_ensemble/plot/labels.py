"""The keys of a study, as an axis names them."""

import unicodedata

from . import words

LABELS = {
    "reservoir.nodes": "Nodes N",
    "reservoir.density": "Link density",
    "reservoir.degree": "Mean degree ⟨k⟩",
    "reservoir.rewiring": "Share of links rewired",
    "reservoir.mixing": "Share of links between modules",
    "reservoir.delays": "Delay lines D",
    "reservoir.leak": "Leak rate",
    "reservoir.spectral_radius": "Spectral radius ρ(A)",
    "reservoir.symmetric": "Symmetric matrix",
    "reservoir.weights": "Type of weights",
    "reservoir.strengths": "Link strengths",
    "training.steps": "Training steps",
    "training.washout": "Washout (steps)",
    "training.ridge": "Ridge parameter",
    "training.noise": "Training noise",
    "validation.steps": "Validation steps",
    "validation.one_step": "Held-out steps",
    "validation.min_valid_time": "Least valid time",
    "task.dt": "Sampling interval Δt",
    "task.lyapunov": "Lyapunov exponent λ",
    "task.window": "Window (steps)",
    "task.window_start": "Start of the window (steps)",
    "task.threshold": "Correlation threshold",
    "task.rule": "Cluster rule",
    "task.fit_range": "Fitted sizes",
}


def symbol(name: str) -> str:
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return name


def label_of(key: str) -> str:
    section, *middle, name = key.split(".")
    if middle[-1:] == ["param"]:
        return f"Parameter {symbol(name)}"
    return LABELS.get(f"{section}.{name}", name.replace("_", " ").capitalize())


def labels_of(keys: list[str]) -> dict[str, str]:
    """Keys that would read the same are told apart by their task or section."""
    plain = [label_of(key) for key in keys]
    owners = [key.removeprefix("task.").split(".")[0] for key in keys]
    return {
        key: label if plain.count(label) == 1 else f"{label}, {words.shorten(owner, 15)}"
        for key, label, owner in zip(keys, plain, owners, strict=True)
    }
