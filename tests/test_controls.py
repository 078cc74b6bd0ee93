"""The unlinked and surrogate controls against NumPy, and what the summary concludes from them."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from programs import ROOT, ensemble
from scipy.integrate import solve_ivp
from studies import assert_same, attributes, contents, read, study
from test_science import Exported, cluster_labels, lorenz, size_histogram

DRAW_CONTROL, DRAW_PHASES = 8, 14


def random_words(attempt, purpose, count, seed=1):
    """Philox4x32-10, as the program keys it for its first task: `count` pairs of words."""
    words = np.zeros((4, (count + 1) // 2), np.uint64)
    words[0], words[2], words[3] = np.arange(words.shape[1]), attempt, purpose
    for turn in range(10):
        first, second = 0xD2511F53 * words[0], 0xCD9E8D57 * words[2]
        mixed = (second >> 32) ^ words[1] ^ (seed + turn * 0x9E3779B9)
        words = np.array([mixed, second, (first >> 32) ^ words[3] ^ (turn * 0xBB67AE85), first])
        words &= 0xFFFFFFFF
    return words.T.reshape(-1, 2)[:count].T


def uniform(attempt, purpose, count):
    high, low = random_words(attempt, purpose, count)
    return ((high << 32 | low) >> 11) * 2.0**-53


def random_phases(attempt, count):
    """The directions of random points in the unit disc."""
    x, y = random_words(attempt, DRAW_PHASES, 2 * count) * 2.0**-31 - 1
    return np.arctan2(y, x)[np.hypot(x, y) < 1][:count]


def cross_spectra(signal):
    spectrum = np.fft.rfft(signal, axis=0)
    return spectrum[:, :, None] * spectrum[:, None, :].conj()


def sizes_when_driven(net, state, inputs, window):
    states = [state := net.step(state, sample, label=0.3) for sample in inputs]
    return size_histogram(cluster_labels(np.array(states[-window:]), 0.98))


@pytest.mark.parametrize(("steps", "length", "leak"), [(1200, 1050, 0.85), (775, 675, 0.2)])
def test_the_controls_are_what_numpy_makes_of_the_signal(steps, length, leak):
    times = np.arange(2000) * 0.05
    series = solve_ivp(lorenz, (0, times[-1]), [-6, -4, 33], t_eval=times, rtol=1e-4).y.T
    np.savetxt("series.txt", series)
    Path("own.ini").write_text("[task.own]\nfile = series.txt\nlabel = 0.3\nscaling = peak\n")
    changes = {"reservoir__leak": leak, "training__steps": steps, "training__noise": 0}
    study(Path("own.ini"), ensemble__replicas=2, ensemble__accept="all", task__window=90, **changes)
    net = Exported("out.h5", replica=1)
    u = series[:steps] / read("out.h5", "tasks/own/scale")[1]
    found = {
        name: read("out.h5", f"tasks/own/{name}/replica_histograms")[1]
        for name in ("driven", "unlinked", "surrogate")
    }
    assert len({sizes.tobytes() for sizes in found.values()}) == 3

    jumps = ((u[length:] - u[:-length]) ** 2).sum(axis=1)
    stretch = u[np.argmin(jumps[:-1] + jumps[1:]) :][:length]
    spectrum, free = np.fft.rfft(stretch, axis=0), (length - 1) // 2
    spectrum[1 : free + 1] *= np.exp(1j * random_phases(1, free))[:, None]
    surrogate = np.fft.irfft(spectrum, length, axis=0)
    np.testing.assert_allclose(cross_spectra(surrogate), cross_spectra(stretch), atol=1e-8)
    assert np.array_equal(
        found["surrogate"], sizes_when_driven(net, net.state, surrogate[:190], 90)
    )

    end = 190 + int(uniform(1, DRAW_CONTROL, 1)[0] * (steps - 189))
    net.matrix[:] = 0
    assert np.array_equal(found["unlinked"], sizes_when_driven(net, 0 * net.state, u[:end], 90))


def test_links_that_are_not_there_do_not_matter():
    done = study(reservoir__spectral_radius=0, ensemble__accept="all")
    unlinked, driven = (contents("out.h5", f"tasks/lorenz/{x}") for x in ("unlinked", "driven"))
    assert_same(unlinked, driven)
    assert attributes("out.h5", "tasks/lorenz/fit/causes")["links"] == b"small"
    assert "The links: little or no effect" in done.stdout


def test_links_and_attractor_are_measured_against_the_untrained_reservoir():
    done = study(ensemble__replicas=20, ensemble__accept="all")
    fit = json.loads(ensemble("fit", "out.h5", "--json").stdout)
    shown = json.loads(ensemble("show", "out.h5", "--json").stdout)["tasks"]["lorenz"]
    assert fit == shown["fit"] | {"task": "lorenz"}
    for name in ("unlinked", "surrogate"):
        gap = np.cumsum(np.subtract(shown[f"{name}_p"], shown["driven_p"]))
        assert fit[name]["ks"]["value"] == pytest.approx(np.abs(gap).max())
        moved = fit[name]["gamma_difference"]
        assert moved["value"] == pytest.approx(fit[name]["gamma"] - fit["control"]["gamma"])
        said = "gamma by {value:+.3f} [{ci_low:+.3f}, {ci_high:+.3f}]".format(**moved)
        assert said in " ".join(done.stdout.split())
    assert fit["unlinked"]["ks"]["ci_low"] > 0.05 and fit["causes"]["links"] == "large"


@pytest.mark.parametrize("changes", [{"ensemble__replicas": 1}, {"fit__resamples": 0}])
def test_without_intervals_over_replicas_nothing_is_concluded(changes):
    assert study(**changes).stdout.count(": undecided.") == 3


def test_controls_added_later_or_in_a_sweep_are_those_of_a_plain_run():
    small = {"ensemble__replicas": 2, "ensemble__accept": "all"}
    study("multi2", "plain.h5", task__window=60, **small)
    study("multi2", "later.h5", diagnostics__control=False, **small)
    study("multi2", "later.h5", task__window=60, **small)
    assert_same(contents("plain.h5", "tasks"), contents("later.h5", "tasks"))
    study("multi2", "sweep.h5", **small, **{"sweep__task.window": "400, 60"})
    for task in ("lorenz", "rossler"):
        for name in ("unlinked", "surrogate"):
            path = f"tasks/{task}/{name}"
            assert_same(contents("plain.h5", path), contents("sweep.h5", f"points/1/{path}"))


def test_a_result_of_release_1_gains_them_when_it_is_extended():
    with tarfile.open(ROOT / "tests" / "fixtures" / "release_1.tar.xz") as archive:
        archive.extractall()
    assert "The links: not tested." in ensemble("show", "dense.h5").stdout
    done = ensemble("dense.ini", "--set", "ensemble.replicas=4")
    assert "not tested" not in done.stdout and "adding the controls" in done.stderr
    sizes = read("dense.h5", "tasks/lorenz/surrogate/replica_histograms")
    assert (sizes @ np.arange(sizes.shape[1])).tolist() == [sizes.shape[1] - 1] * 4
