"""What is drawn for each kind of file, and in which order."""

import os
import re
from collections import Counter
from pathlib import Path

from . import (
    BadInput,
    correlations,
    criticality,
    dde,
    degrees,
    forecasts,
    lyapunov,
    modulations,
    page,
    scores,
    signals,
    sizes,
    sweeps,
    tables,
)
from .files import Group, blaming, open_file
from .page import Block, Heading, Listing, Picture, Text
from .paths import PathHider
from .rendering import Renderer
from .result import Point, Sweep, Task
from .style import Drawing
from .verdict import verdict_of
from .words import setting, shorten, whole

Runs = list[tuple[str, Task]]


class Report:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.prefix = ""  # of the figures' names
        self.taken: Counter[str] = Counter()
        self.renderer = Renderer()

    def add(self, *blocks: Block) -> None:
        self.blocks.extend(blocks)

    def draw(self, drawing: Drawing | None, kind: str, task: str = "") -> None:
        if drawing is None:
            return
        parts = (
            re.sub(r"[^A-Za-z0-9]+", "_", part).strip("_")[:60]
            for part in (self.prefix, kind, task)
        )
        name = "-".join(filter(None, parts))
        self.taken[name.lower()] += 1  # some file systems ignore case
        count = self.taken[name.lower()]
        self.add(self.renderer.render(drawing, name if count == 1 else f"{name}.{count}"))


def add_verdict(report: Report, task: Task) -> None:
    verdict = verdict_of(task)
    report.add(Text(verdict.sentence, "verdict"), Text(task.group("fit").text("note")))
    report.add(Text(verdict.causes, "verdict"), Text(task.text("note")))
    report.add(tables.scores(task), *tables.baselines(task))
    if task.is_fitted:
        report.add(tables.fits(task), tables.rivals(task))
        if "fit/control" in task:
            report.add(tables.controls(task))


def add_signatures(report: Report, task: Task) -> None:
    if "blocks" not in task.attributes:
        return
    report.add(Text(task.text("verdict"), "verdict"), criticality.table(task))
    notes = task.group("notes")
    report.add(*(Text(f"{name}: {notes.text(name)}") for name in sorted(notes.attributes)))
    report.draw(criticality.avalanches(task), "avalanches", task.name)
    report.draw(criticality.units(task), "coarse_graining", task.name)


def add_task(report: Report, task: Task) -> None:
    report.add(Heading(f"Task {task.name}"))
    add_verdict(report, task)
    report.draw(sizes.distribution(task), "sizes", task.name)
    if "example" in task:
        report.draw(signals.task_attractor(task), "attractor", task.name)
        report.draw(signals.task_forecast(task), "forecast", task.name)
    report.draw(scores.spread(task), "spread", task.name)
    report.draw(scores.exponents(task), "exponents", task.name)
    report.draw(correlations.spectra([(task.name, task)]), "spectra", task.name)
    if "example" in task:
        report.draw(correlations.matrix(task), "correlation", task.name)
    report.draw(degrees.against_size([(task.name, task)]), "degree", task.name)
    report.draw(lyapunov.spectrum(task), "lyapunov", task.name)
    add_signatures(report, task)


def add_switch(report: Report, point: Point) -> None:
    switch = Task(point, "switch")
    before, after = point.tasks[switch.text("from")], point.tasks[switch.text("to")]
    report.add(Heading(f"After the switch from {before.name} to {after.name}"))
    add_verdict(report, switch)
    if "example" in switch:
        report.draw(signals.switched_output(before, after, switch), "switch_output")
    runs = [
        (f"Before ({before.name})", before),
        ("After", switch),
        (f"Cued as {after.name}", after),
    ]
    caption = (
        "p(s) before and after the switch, and when the second task is recalled by its own cue."
    )
    report.draw(sizes.overlay(runs, caption), "switch_sizes")
    report.draw(lyapunov.spectrum(switch), "switch_lyapunov")
    add_signatures(report, switch)


def add_point(report: Report, point: Point) -> None:
    if error := point.text("error"):
        report.add(Text(f"This point could not run: {error}", "warning"))
        return
    outcome = f"{point.replicas} of {len(point.accepted)} attempts were accepted."
    report.add(Text(f"The ensemble is {point.status}: {outcome}"))
    report.add(Text(point.text("diagnosis").strip(), "warning"))
    runs = list(point.tasks.items())
    if len(runs) > 1:
        report.add(Heading("The tasks together"), tables.side_by_side(runs))
        report.draw(sizes.overlay(runs, "p(s) of each task, in the same reservoirs."), "tasks")
    for task in point.tasks.values():
        add_task(report, task)
    if "switch" in point:
        add_switch(report, point)
    if point.networks:
        report.add(Heading("The reservoir as a delay equation"))
        report.draw(modulations.of_result(point.group("networks")), "modulations")


def add_swept_task(report: Report, root: Group, sweep: Sweep, name: str) -> None:
    report.add(Heading(f"Task {name}"), tables.points(sweep, name))
    one_key = len(sweep.varied) == 1
    chart, kind = (sweeps.trends, "trends") if one_key else (sweeps.maps, "maps")
    report.draw(chart(sweep, name), kind, name)
    report.draw(sweeps.signature_chart(sweep, name), "signatures", name)
    if one_key or len(sweep.points) <= sweeps.MOST_OVERLAID:
        runs = sweeps.overlaid_runs(sweep, name)
        title = sweeps.legend_title(sweep)
        ordered = one_key and sweep.is_numeric(sweep.varied[0])
        caption = f"p(s) at {len(runs)} of the {len(sweep.points)} points."
        report.draw(sizes.overlay(runs, caption, title, ordered), "overlay", name)
        report.draw(correlations.spectra(runs, title, ordered), "spectra", name)
        report.draw(lyapunov.overlay(runs, title, ordered), "lyapunov", name)
        report.draw(degrees.against_size(runs, title, ordered), "degree", name)
    if f"scaling/{name}" in root:
        scaling = root.group(f"scaling/{name}")
        report.add(tables.scaling(scaling), Text(scaling.text("note")))
        report.draw(sizes.finite_size(scaling), "scaling", name)


def add_sweep(report: Report, root: Group) -> None:
    sweep = Sweep(root)
    states = Counter(point.status for point in sweep.points)
    tally = ", ".join(f"{count} {status}" for status, count in states.items())
    report.add(Text(f"A sweep over {', '.join(sweep.keys)}. Its points: {tally}."))
    report.add(Text("rc_plot --point P draws one point in full.", "caption"))
    for name in sweep.task_names:
        add_swept_task(report, root, sweep, name)
    if states["complete"] < len(sweep.points):
        report.add(Heading("The points that failed"))
    for index, point in enumerate(sweep.points):
        if trouble := point.text("error") or point.text("diagnosis").strip():
            report.add(Text(f"{describe_point(sweep, index)}\n{trouble}", "warning"))


def describe_point(sweep: Sweep, index: int) -> str:
    values = ", ".join(f"{key} = {setting(sweep.values[key][index])}" for key in sweep.keys)
    return f"Point {index}: {values}"


def add_result(report: Report, root: Group, point: Point | None, index: int | None) -> None:
    config, first = root.document("config"), len(report.blocks)
    if re.search(r"^(series = shared$|file = )", config, re.MULTILINE):
        caveat = (
            "All replicas share one series: the intervals leave out how γ varies between series."
        )
        report.add(Text(caveat, "warning"))
    if point is None:
        add_sweep(report, root)
    else:
        if "points" in root and index is not None:
            report.add(Text(describe_point(Sweep(root), index)))
        add_point(report, point)
    origin = (
        f"Written by rc_ensemble {root.text('version')}: kernel {root.text('kernel')}, BLAS core "
        f"{root.text('blas_core')}, ranks {whole(root.number('ranks'))}."
    )
    report.add(Listing("Settings", config), Text(origin, "caption"))
    hide = PathHider(root)
    for block in report.blocks[first:]:
        if isinstance(block, Text | Listing):
            block.text = hide(block.text)


def add_recording(report: Report, root: Group) -> Task:
    task = Task(Point(root.h5), "tasks/recording")
    report.add(tables.attributes(root, "The recording."), Text(task.text("note"), "warning"))
    add_signatures(report, task)
    if "p" in task:
        report.add(Heading("Clusters"), Text(verdict_of(task).sentence, "verdict"))
        if task.is_fitted:
            report.add(tables.fits(task), tables.rivals(task))
        report.draw(sizes.distribution(task), "sizes", task.name)
    return task


def add_dde_file(report: Report, kind: str, root: Group) -> None:
    report.add(tables.attributes(root, "The file."))
    for name, caption in (
        ("dde", "The network."),
        ("training", "The training."),
        ("forecast", "The forecast."),
    ):
        if name in root:
            report.add(tables.attributes(root.group(name), caption))
    if kind == "dde_model":
        report.draw(dde.learning_curves(root.group("training")), "learning")
    if kind == "dde_run":
        report.draw(dde.signal(root), "signal")
        report.draw(dde.error_against_theta(root), "theta")
    if "forecast" in root:
        report.draw(dde.attractor(root), "attractor")
        report.draw(dde.forecast(root), "forecast")
    report.draw(modulations.of_dde_file(root.group("modulations")), "modulations")


def add_comparison(report: Report, points: dict[str, Point], recordings: Runs) -> None:
    report.prefix = "compare"
    everything: Runs = []
    by_task: dict[str, Runs] = {}
    for label, point in points.items():
        for name, task in point.tasks.items():
            everything.append((f"{label}, {name}" if len(point.tasks) > 1 else label, task))
            by_task.setdefault(name, []).append((label, task))
    report.add(Heading("The results side by side", 2))
    if everything:
        report.add(tables.side_by_side(everything))
    caption = "p(s) of every task in every result."
    report.draw(sizes.overlay(everything + recordings, caption), "sizes")
    shared = {name: runs for name, runs in by_task.items() if len(runs) > 1}
    for name, runs in shared.items():
        if len(runs) < len(everything):
            caption = f"p(s) of the task {name} in each result that has it."
            report.draw(sizes.overlay(runs, caption, shorten(name)), "sizes", name)
    for name, runs in shared.items():
        report.draw(signals.compared_attractors(runs), "attractors", name)
    if sum("eigenvalues" in task for _, task in everything) > 1:
        report.draw(correlations.spectra(everything), "spectra")
    report.draw(lyapunov.overlay(everything), "lyapunov")


def labels_of(paths: list[Path]) -> list[str]:
    """The files' names; where those agree, with the folder that was typed before each."""
    full = [Path(os.fsencode(path).decode(errors="replace")) for path in paths]
    parts = [path.with_name(path.name.removesuffix(".h5") or path.name).parts for path in full]
    for depth in (1, 2):
        labels = [os.path.join(*each[-depth:]) for each in parts]
        if len(set(labels)) == len(labels):
            return labels
    return [f"{path.name} ({k + 1})" for k, path in enumerate(full)]


def choose_point(path: Path, root: Group, index: int | None) -> Point | None:
    """None for a whole sweep."""
    if "points" not in root:
        return Point(root.h5)
    if index is None:
        return None
    if f"points/{index}" not in root:
        raise BadInput(f"{path} has no point {index}; its last is {root.length('points') - 1}")
    return Point(root.member(f"points/{index}"))


def make(paths: list[Path], index: int | None) -> dict[str, bytes]:
    """The content of every file to write, by name."""
    paths = list({os.path.realpath(path): path for path in paths}.values())
    opened = {path: open_file(path) for path in paths if not forecasts.is_forecast(path)}
    if index is not None and not any("points" in root for _, root in opened.values()):
        raise BadInput("--point needs a sweep, and none of the files is one")
    labels, report = labels_of(paths), Report()
    points: dict[str, Point] = {}
    recordings: Runs = []
    for path, label in zip(paths, labels, strict=True):
        if len(paths) > 1:
            report.prefix = label
            report.add(Heading(label, 2))
        with blaming(path), report.renderer:
            if path not in opened:
                report.draw(forecasts.forecast(path), "forecast")
                continue
            kind, root = opened[path]
            if kind == "recording":
                task = add_recording(report, root)
                recordings += [(label, task)] if "p" in task else []
                continue
            if kind != "result":
                add_dde_file(report, kind, root)
                continue
            point = choose_point(path, root, index)
            add_result(report, root, point, index)
            if point is not None and point.tasks:
                points[label] = point
    if len(points) + len(recordings) > 1:
        details, report.blocks = report.blocks, []
        with report.renderer:
            add_comparison(report, points, recordings)
        report.add(*details)
    files: dict[str, bytes] = {}
    for block in report.blocks:
        if isinstance(block, Picture):
            files |= {f"{block.name}.png": block.png, f"{block.name}.pdf": block.pdf}
    return files | {"report.html": page.html(", ".join(labels), report.blocks)}
