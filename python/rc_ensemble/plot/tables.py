"""The report's tables. Every entry is a stored figure."""

import math

from .files import Group
from .page import Block, Table, Text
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
CONTROLS = {
    "control": "Untrained, against trained",
    "unlinked": "Unlinked, against untrained",
    "surrogate": "Surrogate, against untrained",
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
    if task.text("series"):  # its error stands in `baselines`, and never alone
        del columns["One-step error"]
    if task.targets:
        errors = {
            "Target error": f"{median}_target_error",
            "Linear regression's": "linear_target_error",
        }
        columns = errors | columns
    cells = {title: number(task.number(name)) for title, name in columns.items()}
    cells = {title: cell for title, cell in cells.items() if cell != ABSENT}
    caption = "Scores are medians over the replicas; D₀ and the counts are means."
    if task.point.status != "complete":
        caption = "Scores are medians over all attempts; D₀ and the counts are means."
        if "closed_loop_exponent" not in task:
            caption += " The reservoir's exponents are those of the first attempt."
    return Table(caption, list(cells), [list(cells.values())])


def baselines(task: Task) -> list[Block]:
    if not task.text("series"):
        return []
    median = "median" if task.point.status == "complete" else "attempts_median"
    error = task.number(f"{median}_one_step_error")
    if math.isnan(error):
        return []
    if "linear_error" not in task.attributes:
        return [Text("rc_ensemble show prints the one-step error beside its baselines.", "caption")]
    others = {
        "repeating the last row": task.number("last_row_error"),
        f"a linear autoregression of order {whole(task.number('linear_order'))}": task.number(
            "linear_error"
        ),
    }
    table = Table(
        "One-step errors (RMSE / sd), all on the same held-out rows.",
        ["Reservoir (median)", *(name.capitalize() for name in others)],
        [[number(value, ".4g") for value in (error, *others.values())]],
    )
    winners = " and to ".join(name for name, other in others.items() if other < error)
    return [table, Text(winners and f"The reservoir loses to {winners}.", "warning")]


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


def controls(task: Task) -> Table:
    groups = {title: task.group(f"fit/{n}") for n, title in CONTROLS.items() if f"fit/{n}" in task}
    each = groups.values()
    rows = [
        ["γ of the control (ml)", *(interval(group, "gamma") for group in each)],
        ["Difference in γ", *(interval(group.group("gamma_difference")) for group in each)],
    ]
    for name, title in (
        ("ks_in_range", "KS distance in the range"),
        ("ks", "KS distance, all sizes"),
        ("total_variation", "Total variation"),
    ):
        distances = [group.group(name) for group in each]
        cells = [
            "{}; {}; {}".format(
                interval(d), *figures(d, ".3f", "noise_floor"), *figures(d, ".3f", "p_value")
            )
            for d in distances
        ]
        rows.append([title, *cells])
    return Table(
        "The controls, with 95% intervals. After each distance come its noise floor, which "
        "sampling alone would give, and its p-value.",
        ["Measure", *groups],
        rows,
    )


def summary(task: Task) -> list[str]:
    point, conclusion = task.point, verdict_of(task).conclusion
    accepted = f"{point.replicas} of {len(point.accepted)}"
    score = number(task.number("attempts_median_valid_time")) + " steps" * (
        task.clock.unit == "steps"
    )
    if task.targets:
        score = f"target error {number(task.number('attempts_median_target_error'))}"
    return [
        accepted if point.status == "complete" else f"{accepted}, incomplete",
        score,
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
