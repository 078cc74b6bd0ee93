"""rc_plot on files that the real programs wrote."""

import base64
import json
import math
import shutil
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ENVIRONMENT, ROOT, ensemble, run
from rc_ensemble.plot import (
    correlations,
    curves,
    files,
    labels,
    modulations,
    rendering,
    result,
    signals,
    sizes,
    style,
    sweeps,
    words,
)

PLOT = ROOT / "tools" / "rc_plot"
ODD_NAME = '_<b>$\\x_&"=1$'
SMALL = """
[ensemble]
replicas = 2
accept = all
give_up_after = 2
[reservoir]
nodes = 60
[training]
steps = 600
[validation]
steps = 500
[fit]
resamples = 20
"""
TASK = "system = lorenz\nlyapunov = 1.05\nwindow_start = 100\nthreshold = 0.9\nfit_range = 1:30\n"
LORENZ = "[task.lorenz]\n" + TASK
BARE = ("output.example=false", "output.networks=0")
HOPELESS = ("ensemble.accept=proficient", "validation.min_valid_time=1000")


def plot(*arguments, status=0, launcher=(sys.executable, PLOT)):
    done = subprocess.run(
        [*launcher, *map(str, arguments)], env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    assert len(done.stderr.splitlines()) == (status != 0), done.stderr
    return done


def study(path, text, *changes, status=0):
    path = Path(path)
    path.with_suffix(".ini").write_text(SMALL + text)
    options = [word for change in changes for word in ("--set", change)]
    ensemble(path.with_suffix(".ini"), "-o", path, *options, status=status)
    return path


class Report(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.texts, self.images = set(), [], {}
        self.feed(Path(folder, "report.html").read_text())
        self.text = "\n".join(self.texts)
        for name, source in self.images.items():
            embedded = base64.b64decode(source.removeprefix("data:image/png;base64,"))
            assert embedded == Path(folder, f"{name}.png").read_bytes()
            assert Path(folder, f"{name}.pdf").read_bytes().startswith(b"%PDF")

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.images[dict(attributes)["alt"]] = dict(attributes)["src"]

    def handle_data(self, data):
        self.texts.append(data)


def root_of(path):
    return files.open_file(Path(path))[1]


def lines_of(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    return study(tmp_path_factory.mktemp("plot") / "single.h5", LORENZ)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """No replicas, example or networks, so that it is drawn quickly."""
    return study(tmp_path_factory.mktemp("plot") / "bare.h5", LORENZ, *BARE, *HOPELESS, status=3)


@pytest.fixture
def task(single):
    style.apply()
    return result.Point(root_of(single).h5).tasks["lorenz"]


def test_a_result_with_an_odd_name_gets_every_figure_and_its_own_numbers():
    Path("wave.csv").write_text(
        "$v_\n" + "".join(f"{math.sin(k / 5) + math.sin(k / 21) / 2}\n" for k in range(700))
    )
    text = f"[task.{ODD_NAME}]\nfile = wave.csv\n[diagnostics]\nexponents = true\nspectra = true\n"
    study("wave.h5", text)
    assert plot("wave.h5").stdout == "wave_plots/report.html\n"
    report = Report("wave_plots")
    kinds = (
        "sizes",
        "attractor",
        "forecast",
        "spread",
        "exponents",
        "spectra",
        "correlation",
        "degree",
    )
    assert set(report.images) == {f"{kind}-b_x_1" for kind in kinds} | {"modulations"}
    assert f"Task {ODD_NAME}" in report.texts and f"[task.{ODD_NAME}]" in report.text
    assert not report.tags & {"b", "script", "link"}
    assert "Valid time (steps)" in report.texts
    with h5py.File("wave.h5") as file:
        fit = file["tasks"][ODD_NAME]["fit"]
        assert fit.attrs["verdict"].decode() in report.texts
        assert fit["causes"].attrs["text"].decode() in report.texts
        shown = json.loads(ensemble("show", "wave.h5", "--json").stdout)["tasks"][ODD_NAME]
        for baseline in ("last_row", "linear"):
            assert words.number(shown["baselines"][baseline], ".4g") in report.texts
        for method in ("ml", "ks", "ls"):
            cell = "{gamma:.3f} [{ci_low:.3f}, {ci_high:.3f}]".format_map(fit[method].attrs)
            assert cell.replace("-", "−") in report.texts


def test_tasks_a_switch_and_several_files(bare):
    tasks = f"{LORENZ}label = 0.1\n[task.other]\n{TASK}label = 0.2\n"
    study("multi.h5", tasks + "[switch]\nfrom = lorenz\nto = other\n", *BARE)
    plot("multi.h5", bare, "-o", "both")
    report = Report("both")
    assert set(report.images) == {
        "compare-sizes",
        "compare-sizes-lorenz",
        "multi-tasks",
        "multi-switch_sizes",
        "bare-spread-lorenz",
        *(f"multi-{kind}-{name}" for kind in ("sizes", "spread") for name in ("lorenz", "other")),
    }
    with h5py.File(bare) as file:
        assert file.attrs["diagnosis"].decode().strip() in report.texts


def test_the_switch_joins_the_two_outputs():
    tasks = f"{LORENZ}label = 0.1\n[task.other]\n{TASK}label = 0.2\nshift = 0.5\n"
    point = result.Point(root_of(study("m.h5", tasks + "[switch]\nfrom=lorenz\nto=other\n")).h5)
    switch = result.Task(point, "switch")
    drawing = signals.switched_output(point.tasks["lorenz"], point.tasks["other"], switch)
    before, after = (line.get_xydata() for line in drawing.figure.axes[0].lines[:2])
    assert (before[-1, 0], after[0, 0]) == (-1, 0)
    raw, scale = point.h5["switch/example/forecast"][0, 0], point.h5["tasks/other/scale"][0, 0]
    assert after[0, 1] == pytest.approx(raw / scale + 0.5)


def test_a_sweep_over_nodes_has_trends_and_scaling():
    study("n.h5", LORENZ, *BARE, "sweep.reservoir.nodes=40,80,160")
    plot("n.h5")
    report = Report("n_plots")
    assert set(report.images) == {"trends-lorenz", "overlay-lorenz", "scaling-lorenz"}
    with h5py.File("n.h5") as file:
        assert f"{file['scaling/lorenz/cutoff_exponent'].attrs['value']:.3f} [" in report.text
    assert "no point 3" in plot("n.h5", "--point", 3, "-o", "p", status=2).stderr


def test_a_map_puts_each_point_in_its_cell_and_shows_the_failed():
    axes = ("sweep.task.lorenz.dt=0.9,0.05", "sweep.task.lorenz.rule=leader,components")
    sweep = result.Sweep(root_of(study("map.h5", LORENZ, *BARE, *axes)))
    gamma = sweeps.maps(sweep, "lorenz").figure.axes[3]
    assert sweeps.grid_of(sweep).rows == ["leader", "components"]
    stored = [sweep.points[k].h5["tasks/lorenz/fit/ml"].attrs["gamma"] for k in (2, 3)]
    field = gamma.images[0].get_array().filled(np.nan)
    np.testing.assert_array_equal(field, [[stored[0], np.nan], [stored[1], np.nan]])
    assert gamma.lines[0].get_xydata().tolist() == [[1, 0], [1, 1]]
    plot("map.h5", "--point", 0)
    assert sweep.points[0].text("error") in Report("map_point_0_plots").text


def test_the_files_of_rc_dde():
    inputs = ROOT / "inputs" / "dde"
    run("rc_dde", "fold", inputs / "weights.txt", "-o", "net.h5")
    run("rc_dde", "run", "net.h5", "-i", inputs / "input.txt", "-o", "run.h5")
    run("rc_dde", "train", inputs / "spirals.csv", "--nodes", 5, "--epochs", 2, "-o", "model.h5")
    plot("run.h5", "model.h5", "-o", "dde")
    assert set(Report("dde").images) == {
        *("run-signal", "run-theta", "run-modulations"),
        *("model-learning", "model-modulations"),
    }


def test_the_forecast_is_in_lyapunov_times(task):
    lines = lines_of(signals.task_forecast(task).figure.axes[1])
    time, y = lines["Forecast"].T
    np.testing.assert_allclose(np.diff(time), 0.05 * 1.05)
    np.testing.assert_array_equal(y, task.h5["example/forecast"][: len(y), 1])
    np.testing.assert_array_equal(lines["Truth"][:, 1], task.h5["example/truth"][: len(y), 1])


def test_many_components_and_a_diverged_output_are_drawn(task):
    truth = np.random.default_rng(1).normal(size=(300, 40))
    output, names = truth * np.exp(3.0 * np.arange(300))[:, None], list(map(str, range(40)))
    drawing = signals.forecast(truth, output, names, result.Clock("steps", 1), 1, "a test")
    assert drawing.figure.axes[0].images[0].get_array().shape == (40, 200)
    learned = signals.attractors(truth, [("Learned", output)], names).axes[1]
    assert max(map(abs, learned.get_xlim())) < 20
    assert [text.get_text() for text in learned.texts] == ["ends off this view"]


def test_nodes_that_do_not_move_are_blank(single):
    with h5py.File(shutil.copy(single, "still.h5"), "r+") as file:
        file["tasks/lorenz/example/states"][...] *= 1e-7
        del file["tasks/lorenz/example/checksums"]
    still = result.Point(root_of("still.h5").h5).tasks["lorenz"]
    axes = correlations.matrix(still).figure.axes[0]
    assert axes.images[0].get_array().mask.all() and axes.texts[0].get_text() == "No node moves"


def test_the_fitted_line_holds_the_share_of_clusters_in_its_range(task):
    (low, high), (first, last) = curves.curve_of(task, curves.span_of(task)).line
    s = np.arange(low, high + 1)
    law = first * (s / low) ** (np.log(last / first) / np.log(high / low))
    assert law.sum() == pytest.approx(task.p[1:31].sum())


@pytest.mark.parametrize("nodes", [1, 2, 9, 10, 100, 1999])
def test_bins_keep_a_flat_law_flat(nodes):
    s, p = curves.log_binned(np.r_[0, np.full(nodes, 0.25)])
    assert s[0] == 1 and s[-1] <= nodes and (p == 0.25).all()


def test_the_bars_are_those_of_resampling_replicas():
    path = study("many.h5", LORENZ, *BARE, "ensemble.replicas=30", "fit.resamples=1000")
    many = result.Point(root_of(path).h5).tasks["lorenz"]
    axes = sizes.distribution(many).figure.axes[0]
    names = {
        "Trained": ".",
        "Untrained": "driven",
        "Unlinked": "unlinked",
        "Surrogate": "surrogate",
    }
    for (label, group), bars in zip(names.items(), axes.collections, strict=False):
        counts = many.h5[group]["replica_histograms"][()]
        share, totals = counts[:, 1].sum() / counts.sum(), counts.sum(axis=1)
        error = (counts[:, 1] - share * totals).std(ddof=1) / np.sqrt(30) / totals.mean()
        assert lines_of(axes)[label][0] == pytest.approx((1, share))
        assert bars.get_segments()[0][1, 1] - share == pytest.approx(2.045 * error, rel=0.15)


def test_an_overlay_fits_on_the_range_and_to_the_exponents_of_compare():
    other = "[task.other]\n" + TASK.replace("1:30", "2:40") + "label = 0.2\n"
    point = result.Point(root_of(study("two.h5", LORENZ + other, *BARE)).h5)
    (pair,) = json.loads(ensemble("compare", "two.h5", "--json").stdout)
    axes = sizes.overlay(list(point.tasks.items()), "").figure.axes[0]
    fits = [line.get_xydata() for line in axes.lines if line.get_linestyle() == "--"]
    for ends, gamma in zip(fits, (pair["first_gamma"]["value"], pair["gamma"]), strict=True):
        assert ends[:, 0].tolist() == [2, 30]
        assert np.polyfit(*np.log(ends).T, 1)[0] == pytest.approx(gamma)


def test_a_sweep_draws_its_signatures_in_lettered_panels_with_words():
    measures = ("diagnostics.spectrum=4", "diagnostics.participation_ratio=true")
    study("s.h5", LORENZ, *BARE, *measures, "sweep.reservoir.spectral_radius=0.5,1")
    sweep = result.Sweep(root_of("s.h5"))
    axes = sweeps.signature_chart(sweep, "lorenz").figure.axes
    assert [each.texts[-1].get_text() for each in axes] == ["(a)", "(b)", "(c)"]
    assert axes[0].get_xlabel() == "Spectral radius ρ(A)"
    tasks = [point.h5["tasks/lorenz"] for point in sweep.points]
    shifted = [task["shifted/participation_ratio"].attrs["value"] for task in tasks]
    assert lines_of(axes[0])["Shifted"][:, 1].tolist() == shifted
    largest = [task["lyapunov_spectrum"][:, 0].mean() for task in tasks]
    assert axes[1].lines[0].get_ydata() == pytest.approx(largest)
    plot("s.h5", "--point", 1)
    assert {"lyapunov-lorenz", "coarse_graining-lorenz"} <= set(Report("s_point_1_plots").images)


def test_keys_that_would_read_alike_are_told_apart():
    keys = ["task.a.param.rho", "task.a.threshold", "task.b.threshold"]
    assert list(labels.labels_of(keys).values()) == [
        *("Parameter ρ", "Correlation threshold, a", "Correlation threshold, b")
    ]


def test_a_legend_shows_a_name_as_it_is(task):
    legend = sizes.overlay([(ODD_NAME, task)], "").figure.axes[0].get_legend()
    (text,) = legend.get_texts()
    assert text.get_text().startswith(f"{ODD_NAME}: γ") and not text.get_parse_math()


def test_the_matrix_opens_with_the_largest_cluster(task):
    shown = correlations.matrix(task).figure.axes[0].images[0].get_array()
    largest = np.bincount(task.h5["example/labels"]).max()
    assert largest > 2 and (shown[0, :largest] > 0.9).all()


@pytest.mark.parametrize(
    ("stored", "changes"),
    [
        ("heights", ["reservoir.nodes=60"]),
        ("heights", ["reservoir.nodes=61"]),
        ("heights", ["reservoir.symmetric=false"]),
        ("delay_ptr", ["reservoir.nodes=200", "reservoir.density=0.02"]),
    ],
)
def test_the_modulations_are_the_diagonals_of_the_exported_matrix(stored, changes):
    networks = root_of(study("r.h5", LORENZ, *changes)).group("networks")
    assert stored in networks
    ensemble("export", "r.h5", "--replica", 0, "-o", "net.h5")
    with h5py.File("net.h5") as file:
        matrix = file["A"][()]
    target, source = np.indices(matrix.shape)
    expected = np.zeros((2 * len(matrix) - 1, len(matrix)))
    expected[target + len(matrix) - source - 1, target] = matrix
    np.testing.assert_allclose(modulations.first_network(networks)[1], expected, rtol=1e-6)


def test_bad_files_are_named_and_nothing_is_written(single):
    Path("text.h5").write_text("s,count\n")
    Path("cut.h5").write_bytes(single.read_bytes()[:20000])
    h5py.File("foreign.h5", "w").close()
    with h5py.File(shutil.copy(single, "holed.h5"), "r+") as file:
        del file["tasks/lorenz/fit"]
    with h5py.File(shutil.copy(single, "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 3
    for name, cause in {
        "absent.h5": "No such file",
        "text.h5": "not an HDF5 file",
        "cut.h5": "is damaged",
        "foreign.h5": "not written by rc_ensemble",
        "newer.h5": "has format 3",
    }.items():
        with pytest.raises(files.BadInput, match=f"{name}.*{cause}"):
            root_of(name)
    message = plot("holed.h5", status=2).stderr
    assert message == "rc_plot: holed.h5 is damaged: /tasks/lorenz/fit is missing\n"
    assert not Path("holed_plots").exists()


def test_no_path_of_the_machine_is_sent_on(tmp_path):
    for folder in ("private", 'private, "too"', "private/more data"):
        Path(folder).mkdir()
        np.savetxt(f"{folder}/level.txt", np.sin(0.3 * np.arange(800)))
    task = "[task.a]\nfile = private/level.txt\n"
    swept = """private/level.txt, 'private, "too"/level.txt', private/more data/level.txt"""
    one = study("one.h5", task, *BARE)
    several = study("several.h5", f"{task}[sweep]\ntask.a.file = {swept}\n", *BARE)
    plot(one.resolve(), several, "-o", "out")
    text = Report("out").text
    assert "file = level.txt" in text
    assert "level.txt (3)" in text
    for file in Path("out").iterdir():
        assert b"private" not in file.read_bytes(), file
        assert tmp_path.name.encode() not in file.read_bytes(), file


def test_only_its_own_unedited_files_are_replaced(bare):
    Path("out").mkdir()
    for name in ("notes.txt", "spread-lorenz.pdf"):
        Path("out", name).write_text("mine")
    assert "spread-lorenz.pdf exists" in plot(bare, "-o", "out", status=2).stderr
    assert [file.read_text() for file in Path("out").iterdir()] == ["mine", "mine"]
    plot(bare, "-o", "out", "--force")
    plot(bare, "-o", "out")
    assert "report.html exists" in plot(shutil.copy(bare, "b.h5"), "-o", "out", status=2).stderr
    Path("out/report.html").write_text("edited")
    plot(bare, "-o", "out", status=2)
    assert Path("out/report.html").read_text() == "edited"
    assert Path("out/notes.txt").read_text() == "mine"


def test_an_installed_copy_speaks_once_under_mpirun_with_the_programs_version():
    shutil.copytree(ROOT / "python", "prefix/share/rc_ensemble/python")
    Path("prefix/bin").mkdir()
    Path("link").symlink_to(shutil.copy(PLOT, "prefix/bin"))
    done = plot("--version", launcher=("mpirun", "-n", "2", "./link"))
    assert done.stdout == ensemble("--version").stdout.replace("rc_ensemble", "rc_plot")


def test_other_cores_render_the_same_files_and_tell_their_errors(monkeypatch):
    def drawing(label):
        figure, (axes,) = style.panels(1, 1)
        axes.set_xticks([0.5])
        axes.xaxis.set_major_formatter(lambda *_: label())
        return style.Drawing(figure, "caption")

    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 1})
    renderer = rendering.Renderer()
    with renderer:
        pictures = [renderer.render(drawing(name.upper), name) for name in "abc"]
        assert len(renderer.jobs) == 2
    assert pictures == [drawing(name.upper).render(name) for name in "abc"]
    with pytest.raises(ZeroDivisionError), renderer:
        renderer.render(drawing(lambda: 1 / 0), "d")
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        renderer = rendering.Renderer()
        with renderer:
            assert renderer.render(drawing("a".upper), "a") == pictures[0]
    finally:
        signal.signal(signal.SIGCHLD, before)
