"""Topologies and users' own matrices, through the programs."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from programs import ensemble, run
from studies import assert_same, attributes, computed, read, study, with_sections

QUICK = {
    "ensemble__replicas": 2,
    "ensemble__accept": "all",
    "reservoir__nodes": 150,
    "training__steps": 400,
    "validation__steps": 200,
    "task__window_start": 50,
    "fit__resamples": 0,
}
N = 12


def stored_matrix(path="out.h5", replica=0):
    """A, by the documented layout."""
    with h5py.File(path) as file:
        networks = file["networks"]
        n = networks["W_b"].shape[1]
        matrix, slots = np.zeros((n, n)), np.arange(n)
        if "heights" in networks:
            for shift, heights in enumerate(networks["heights"][replica]):
                matrix[slots, (slots - shift) % n] = heights
                if networks.attrs["symmetric"]:
                    matrix[(slots - shift) % n, slots] = heights
        else:
            starts = networks["delay_ptr"][replica]
            own = slice(starts[0], starts[-1])
            slots = networks["slot"][own].astype(int)
            delays = np.repeat(np.arange(1, 2 * n), np.diff(starts))
            matrix[slots, slots + n - delays] = networks["height"][own]
        return matrix, networks["gain"][replica]


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


@pytest.mark.parametrize(
    ("topology", "symmetric"),
    [("ring", False), ("small_world", True), ("scale_free", False), ("modular", True)],
)
def test_a_group_draws_the_same_network_with_the_right_radius(topology, symmetric):
    changes = QUICK | {"reservoir__topology": topology, "reservoir__symmetric": symmetric}
    study(**changes)
    study(output="group.h5", ranks=3, parallel__ranks_per_replica=3, **changes)
    matrix, gain = stored_matrix()
    shared, shared_gain = stored_matrix("group.h5")
    assert np.array_equal(matrix, shared) and gain == shared_gain
    assert gain * radius(matrix) == pytest.approx(1, rel=2e-6)
    assert np.array_equal(read("out.h5", "tasks/lorenz/example/degree"), (matrix != 0).sum(axis=1))
    starts = [*range(16), *(step << shift for shift in range(2, 8) for step in range(4, 8))]
    labels, bins = (
        read("group.h5", "tasks/lorenz/example/labels"),
        np.digitize((matrix != 0).sum(axis=1), starts) - 1,
    )
    for name, weights in [("nodes", None), ("size_sum", np.bincount(labels)[labels])]:
        found = read("group.h5", f"tasks/lorenz/by_degree/{name}")[0]
        assert np.array_equal(found, np.bincount(bins, weights, len(found)))
    assert read("out.h5", "networks/dde_error").max() < 1e-5


@pytest.mark.parametrize(("delays", "symmetric"), [(4, False), (5, True)])
def test_every_network_folds_to_its_delays(delays, symmetric):
    study(
        reservoir__topology="delays",
        reservoir__delays=delays,
        reservoir__symmetric=symmetric,
        **QUICK,
    )
    for replica in range(2):
        ensemble("export", "out.h5", "--replica", replica, "-o", f"{replica}.h5")
        assert f"delays     {delays}:" in run("rc_dde", "check", f"{replica}.h5").stdout


def test_sparse_input_weights_are_some_of_the_dense_ones():
    study(output="dense.h5", **QUICK)
    study(reservoir__input_density=0.2, **QUICK)
    sparse, dense = read("out.h5", "networks/W_in"), read("dense.h5", "networks/W_in")
    assert np.all((sparse != 0).sum(axis=1) == 30) and np.all(dense != 0)
    assert np.array_equal(sparse[sparse != 0], dense[sparse != 0])
    assert not np.array_equal(sparse[0, :, 0] != 0, sparse[0, :, 1] != 0)


def test_the_preset_sweeps_topologies_of_one_degree():
    study("topology", **QUICK)
    degrees = [read("out.h5", f"points/{k}/tasks/lorenz/example/degree") for k in range(5)]
    assert np.mean(degrees, axis=1) == pytest.approx([6] * 5, abs=0.8)
    assert np.argmax(np.std(degrees, axis=1)) == 3 and np.std(degrees[1]) == 0


def test_a_report_draws_degrees_and_hides_the_matrixs_folder():
    np.savetxt("m.txt", own_matrix())
    study(sweep__reservoir__matrix="m.txt", **QUICK)
    run("rc_plot", "out.h5", "-o", "report")
    assert Path("report/degree-lorenz.png").exists()
    assert str(Path.cwd()) not in Path("report/report.html").read_text()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reservoir__delays": 7}, "needs the topology delays"),
        ({"reservoir__topology": "ring", "sweep__reservoir__density": "0.1, 0.2"}, "no effect"),
        ({"reservoir__topology": "ring", "reservoir__degree": 150}, "at most 149"),
        ({"reservoir__topology": "modular", "reservoir__degree": 60}, "no room"),
        ({"reservoir__topology": "ring", "reservoir__matrix": "m.csv"}, "not both"),
    ],
)
def test_settings_that_do_not_fit_are_refused(changes, message):
    assert message in study(status=2, **QUICK | changes).stderr


def own_matrix():
    """Directed, with a ring through all nodes, and weights that no rounding would keep."""
    random = np.random.default_rng(5)
    linked = (random.random((N, N)) < 0.3) | np.roll(np.eye(N, dtype=bool), 1, axis=0)
    return 300 * random.normal(size=(N, N)) * linked


def listed(matrix, form, name=str):
    sources, targets = np.nonzero(matrix.T)
    return "".join(
        form.format(s=name(s), t=name(t), w=repr(float(matrix[t, s]))) + "\n"
        for s, t in zip(sources, targets, strict=True)
    )


def labelled(matrix, name):
    rows = [[name(i), *map(repr, row.tolist())] for i, row in enumerate(matrix)]
    return "".join(",".join(row) + "\n" for row in [["", *map(name, range(N))], *rows])


def test_every_form_of_file_gives_the_same_matrix():
    matrix = own_matrix()
    texts = {
        "zero.txt": "# links\n" + listed(matrix, "{s} {t} {w}"),
        "one.csv": "\ufeffSource,Target,Weight\r\n"
        + listed(matrix, "{s},{t},{w}\r", lambda i: i + 1),
        "commas.csv": "Wiring of a worm;;\n" + listed(matrix, "{s};{t};{w}").replace(".", ","),
        "turned.tsv": "type\tpost\tpre\tsynapses\n" + listed(matrix, "gap junction\t{t}\t{s}\t{w}"),
        "named.csv": listed(matrix, '"{s}","{t}",{w}', lambda i: f"cell, {i}"),
        "ids.txt": listed(matrix, "{s} {t} {w}", lambda i: 720575940600000000 + int(i)),
        "pandas.csv": labelled(matrix, str),
        "labelled.csv": labelled(matrix, lambda i: f"V{i}"),
    }
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")
    np.savetxt("table.txt", matrix)
    np.save("table.npy", matrix)
    np.save("list.npy", np.loadtxt("zero.txt"))
    scipy.io.mmwrite("market.mtx", scipy.sparse.coo_matrix(matrix), precision=17)
    with h5py.File("table.h5", "w") as file:
        file["A"] = matrix
    files = [*texts, "table.txt", "table.npy", "list.npy", "market.mtx", "table.h5:/A"]
    preset = with_sections("lorenz", f"[sweep]\nreservoir.matrix = {', '.join(files)}\n")
    assert "numbered from 1" in study(preset, **QUICK).stderr
    with h5py.File("out.h5") as file:
        for index, name in enumerate(files):
            group, found = file[f"matrices/{index}"], np.zeros((N, N))
            order = np.arange(N)
            if name in ("named.csv", "ids.txt"):
                order = np.array([int(x[-2:]) for x in group["names"][()].decode().split("\n")])
            found[order[group["to"][()]], order[group["from"][()]]] = group["weight"]
            assert np.array_equal(found, matrix), name
            assert group.attrs["radius"] == pytest.approx(radius(matrix), rel=2e-6)


@pytest.mark.parametrize("symmetric", [False, True])
def test_a_list_of_pairs_is_directed_or_not_as_the_study_says(symmetric):
    ring = np.roll(np.eye(40), 1, axis=0)
    Path("ring.txt").write_text(listed(ring, "{s} {t}"))
    study(reservoir__matrix="ring.txt", reservoir__symmetric=symmetric, **QUICK)
    matrix, gain = stored_matrix()
    assert np.array_equal(matrix, ring + symmetric * ring.T)
    assert gain == pytest.approx(1 / (1 + symmetric), rel=2e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1\n1 2\n2 3\n3 0\n", "may be directed or not"),
        ("0 1 5\n1 2 5\n1 0 5\n", "may be a table or a list"),
        ("0 1 1 1\n0 0 1 1\n0 0 0 1\n0 0 0 0\n", "spectral radius 0"),
        ("0 1\n1 0\n1 2\n0 1\n", "lines 1 and 4 list the same link"),
        ("0 1\n1 0\n1 2\n2 l\n", "line 4 has 'l' among numbered nodes"),
        ("0 1\n1 0\n1 900\n", "only 3 of the numbers"),
        ("x,y\na,b\nb,a\n", "may be a link or a header"),
        ("from,to,w\na,b,NaN\nb,a,1\n", "line 2 has 'NaN'"),
        ("from,to,length,size\na,b,1,2\nb,a,1,2\n", "name one of them 'weight'"),
        ("1 2 3 4\n1 2 3 4\n", "2 rows and 4 columns"),
        (",a,b,c\nb,0,1,1\na,1,0,1\nc,1,1,0\n", "one order"),
    ],
)
def test_doubtful_files_are_refused(text, message):
    Path("m.txt").write_text(text)
    Path("s.ini").write_text("[reservoir]\nmatrix = m.txt\n[task.a]\nsystem = lorenz\n")
    assert message in ensemble("s.ini", status=2).stderr
    assert not Path("s.h5").exists()


def test_a_result_stands_without_its_matrix_and_notices_another():
    matrix = np.kron(own_matrix(), np.eye(8)) + np.eye(8 * N, k=1)
    np.savetxt("m.txt", matrix)
    study(reservoir__matrix="m.txt", **QUICK)
    study(output="more.h5", reservoir__matrix="m.txt", **QUICK | {"ensemble__replicas": 3})
    stored, gain = stored_matrix()
    assert np.array_equal(stored, matrix) and gain * radius(matrix) == pytest.approx(1, rel=2e-6)
    assert b"96 nodes" in attributes("out.h5", "matrices/0")["note"]

    Path("again.ini").write_bytes(read("out.h5", "config"))
    extend = ["again.ini", "-o", "out.h5", "--set", "ensemble.replicas=3"]
    matrix[0, 1] = np.nextafter(matrix[0, 1], 1e9)
    np.savetxt("m.txt", matrix)
    assert "another matrix" in ensemble(*extend, status=2).stderr

    Path("m.txt").unlink()
    assert "read as a table" in ensemble("show", "out.h5").stdout
    ensemble("forecast", "out.h5", "--steps", 5)
    ensemble("export", "out.h5", "-o", "dde.h5")
    run("rc_dde", "check", "dde.h5")
    assert computed(ensemble(*extend)) == 1
    assert_same("out.h5", "more.h5", ignore=["resume"])
    study(output="copy.h5", reservoir__matrix="out.h5:/matrices/0", **QUICK)
    assert np.array_equal(stored_matrix("copy.h5")[0], stored)
