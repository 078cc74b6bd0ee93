"""A task's verdict. Release 1.0.0 stored positive ones that the rule of docs/fits.md forbids."""

import json
import math
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np

from .._library import call_for_json
from .files import Group
from .result import Task


@dataclass(frozen=True)
class Verdict:
    conclusion: str
    sentence: str
    causes: str  # a line for each control


def as_json(group: Group) -> dict[str, Any]:
    values = {name: group.value(name) for name in sorted(group.attributes)}
    figures = {k: v if isinstance(v, str) or math.isfinite(v) else None for k, v in values.items()}
    groups = (name for name in group.h5 if isinstance(group.member(name), h5py.Group))
    return figures | {name: as_json(group.group(name)) for name in groups}


def analysis_of(task: Task) -> dict[str, Any]:
    """As `rc_ensemble show --json` has it."""
    stored, p = json.dumps(as_json(task.group("fit"))).encode(), np.ravel(task.p)
    return call_for_json("rc_fit_renew", stored, p, len(p))


def verdict_of(task: Task) -> Verdict:
    if Group(task.h5.file).number("format_version") > 1:
        fit = task.group("fit")
        causes = fit.group("causes").text("text") if "causes" in fit else ""
        return Verdict(fit.text("conclusion"), fit.text("verdict"), causes)
    analysis = analysis_of(task)
    causes = analysis.get("causes", {}).get("text", "")
    return Verdict(analysis["conclusion"], analysis["verdict"], causes)
