"""The report's tables. Every entry is a stored figure."""

from .files import Group
from .page import Table
from .result import Sweep, Task
from .verdict import verdict_of
from .words import ABSENT, fit_range, interval, number, setting, whole

METHODS = {
    "ml": "Maximum likelihood (ml)",
    "ks": "Least KS distance (ks)",
    "ls": "Least squares (ls)",
}
RIVALS = {
    "exponential": "Exponential",
    "log_normal": "Log-normal",
    "cutoff": "Power law with cutoff",
}
CONCLUSIONS = {
    "no_fit": "no fit",
    "power_law": "power law",
    "near_power_law": "near a power law",
    "not_power_law": "no power law",
}
SUMMARY_CAPTION = (
    "Valid time (in Lyapunov times, unless it says steps) and D are medians over all attempts, "
    "rejected ones too."
)
SUMMARY = ["Accepted", "Valid time", "D", "γ (ml) [95%]", "Range", "KS", "ls distance", "Verdict"]


def figures(group: Group, form: str, *names: str) -> list[str]:
    return [number(group.number(name), form) for name in names]


def scores(task: Task) -> Table:
    median = "median" if task.point.status == "complete" else "attempts_median"
    columns = {
        f"Valid time ({task.clock.unit})": f"{median}_valid_time",
        "Deviation D": f"{median}_deviation",
        "D₀": "d0",
        "One-step error": f"{median}_one_step_error",
        "True exponent": "lyapunov",
        "Closed-loop exponent": f"{median}_closed_loop_exponent",
        "Conditional exponent": f"{median}_conditional_exponent",
        "Clusters a replica": "clusters_per_replica",
        "Silent nodes a replica": "silent_per_replica",
    }
    cells = {title: number(task.number(name)) for title, name in columns.items()}
    cells = {title: cell for title, cell in cells.items() if cell != ABSENT}
    caption = "Scores are medians over the replicas; D₀ and the counts are means."
    if task.point.status != "complete":
        caption = "Scores are medians over all attempts; D₀ and the counts are means."
        if "closed_loop_exponent" not in task:
            caption += " The reservoir's exponents are those of the first attempt."
    return Table(caption, list(cells), [list(cells.values())])


def fits(task: Task) -> Table:
    analysis, rows = task.group("fit"), []
    for method, title in METHODS.items():
        fit = analysis.group(method)
        tests = figures(fit, ".3f", "ks_distance", "distance", "p_value", "p_value_small")
        rows.append([title, interval(fit, "gamma"), *tests])
    small = whole(analysis.number("small_sample"))
    return Table(
        f"Fits of p(s) ~ sᵞ on {fit_range(task.fit)}, to {whole(task.fit.number('n'))} of "
        f"{whole(analysis.number('clusters'))} clusters, with "
        f"{whole(analysis.number('resamples'))} resamples. These p-values take the clusters to be "
        "independent; resampling whole replicas "
        f"gives p = {number(analysis.number('p_value_replicas'), '.3f')} for ml.",
        [
            "Method",
            "γ [95% interval]",
            "KS distance",
            "Fit distance",
            "p",
            f"p at {small} clusters",
        ],
        rows,
    )


def rivals(task: Task) -> Table:
    rows = []
    for name, title in RIVALS.items():
        rival = task.group(f"fit/rivals/{name}")
        ratio = figures(rival, ".2f", "log_likelihood_ratio")
        rows.append([title, *ratio, *figures(rival, ".3f", "p_value")])
    caption = "Other laws on the same range. A negative ratio favours the rival."
    return Table(caption, ["Rival", "Log-likelihood ratio", "p"], rows)


def control(task: Task) -> Table:
    group = task.group("fit/control")
    rows = [
        ["γ of the control (ml)", interval(group, "gamma"), "", ""],
        ["Its difference from the trained γ", interval(group.group("gamma_difference")), "", ""],
    ]
    for name, title in (("ks", "KS distance"), ("total_variation", "Total variation")):
        distance = group.group(name)
        floor = figures(distance, ".4f", "noise_floor")
        rows.append(
            [title, interval(distance, form=".4f"), *floor, *figures(distance, ".3f", "p_value")]
        )
    return Table(
        "The untrained control against the trained reservoirs. The noise floor is the distance "
        "that sampling alone would give.",
        ["Measure", "Value [95% interval]", "Noise floor", "p"],
        rows,
    )


def summary(task: Task) -> list[str]:
    point, conclusion = task.point, verdict_of(task).conclusion
    accepted = f"{point.replicas} of {len(point.accepted)}"
    return [
        accepted if point.status == "complete" else f"{accepted}, incomplete",
        number(task.number("attempts_median_valid_time"))
        + (" steps" if task.clock.unit == "steps" else ""),
        number(task.number("attempts_median_deviation"), ".3f"),
        interval(task.fit, "gamma", ".2f"),
        fit_range(task.fit) if task.is_fitted else ABSENT,
        number(task.fit.number("ks_distance"), ".3f"),
        number(task.group("fit/ls").number("distance"), ".3f"),
        CONCLUSIONS.get(conclusion, conclusion),
    ]


def side_by_side(runs: list[tuple[str, Task]]) -> Table:
    return Table(
        SUMMARY_CAPTION,
        ["Run", *SUMMARY],
        [[label, *summary(task)] for label, task in runs],
    )


def points(sweep: Sweep, name: str) -> Table:
    rows = []
    for index, point in enumerate(sweep.points):
        failed = [point.status] + [ABSENT] * (len(SUMMARY) - 1)
        values = [setting(sweep.values[key][index]) for key in sweep.keys]
        rows.append([str(index), *values, *(summary(point.tasks[name]) if point.tasks else failed)])
    return Table(
        SUMMARY_CAPTION,
        ["Point", *map(sweep.short_key, sweep.keys), *SUMMARY],
        rows,
    )


def scaling(group: Group) -> Table:
    return Table(
        "Finite-size scaling, p(s) = sᵞ f(s / Nᵈ), with 95% intervals. The quality is near 1 if "
        "the curves coincide within their noise.",
        ["Cutoff's exponent", "Collapse: γ", "Collapse: d", "Quality", "Quality before scaling"],
        [
            [
                interval(group.group(n))
                for n in ("cutoff_exponent", "collapse_gamma", "collapse_exponent")
            ]
            + figures(group, ".3g", "quality", "unscaled_quality")
        ],
    )


def attributes(group: Group, caption: str) -> Table:
    values = {name: group.value(name) for name in sorted(group.attributes - {"format_version"})}
    rows = [
        [
            name,
            value if isinstance(value, str) else number(value, ".0f" if value % 1 == 0 else ".6g"),
        ]
        for name, value in values.items()
    ]
    return Table(caption, ["Attribute", "Value"], rows)
