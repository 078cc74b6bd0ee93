"""A task's verdict. Release 1.0.0 stored positive ones that the rule of docs/fits.md forbids."""

import math
from dataclasses import dataclass

import numpy as np

from .result import Task
from .words import fit_range, has_interval


@dataclass(frozen=True)
class Verdict:
    conclusion: str
    sentence: str


def unmet_condition(task: Task) -> str:
    fit, analysis = task.fit, task.group("fit")
    exponential = analysis.group("rivals/exponential")
    sizes = np.flatnonzero(task.p)
    if sizes[sizes <= fit.number("s_max")].max() < 10 * fit.number("s_min"):
        return "the sizes span less than a decade"
    if not fit.number("gamma") < 0:
        return "p(s) does not fall"
    by_chance = analysis.number("replicas") >= 2 and not exponential.number("p_value") < 0.1
    if by_chance or not exponential.number("log_likelihood_ratio") >= math.log(1000):
        return "an exponential is not ruled out"
    return ""


def verdict_of(task: Task) -> Verdict:
    analysis = task.group("fit")
    stored = Verdict(analysis.text("conclusion"), analysis.text("verdict"))
    if stored.conclusion in ("no_fit", "undecided"):
        return stored
    where = f"a power law on {fit_range(task.fit)}"
    if not has_interval(task.fit):
        return Verdict("undecided", f"Undecided about {where}: the resamples do not differ.")
    if stored.conclusion == "not_power_law":
        return stored
    exponential = analysis.group("rivals/exponential")
    if exponential.number("log_likelihood_ratio") < 0 and exponential.number("p_value") < 0.05:
        return Verdict("not_power_law", f"Not {where}: an exponential fits better.")
    reason = unmet_condition(task)
    return Verdict("undecided", f"Undecided about {where}: {reason}.") if reason else stored
