"""Forecasts from a table alone, the baselines beside every error, and the smallest ridges."""

import io
import json
import re
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest
from programs import BIN, ENVIRONMENT, ROOT, ensemble, public_data, run


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(values, header="x"):
    np.savetxt("series.csv", values, delimiter=",", header=header, comments="")
    return "series.csv"


def forecast(*words):
    done = ensemble("forecast", *words)
    return np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True), done.stderr


def errors(text):
    """The reservoir's, the last row's and the autoregression's, and its order."""
    found = re.search(
        r"(\S+)(?: \(median RMSE/sd\))?\n +on the same rows +(\S+) repeating the last row, (\S+) a "
        r"linear autoregression \(order (\d+)\)",
        text,
    )
    return tuple(map(float, found.groups()))


def henon(rows):
    x = [0.1, 0.1]
    while len(x) < rows + 100:
        x.append(1 - 1.4 * x[-1] ** 2 + 0.3 * x[-2])
    return np.array(x[100:])


def noisy_oscillator(rows, seed):
    """An autoregression of order 2 with unit noise, which no forecast can beat."""
    x = np.random.default_rng(seed).standard_normal(rows + 100)
    for t in range(2, len(x)):
        x[t] += 1.5 * x[t - 1] - 0.8 * x[t - 2]
    return x[100:]


def baselines(x, trained, test, order):
    def lagged(rows):
        return np.column_stack([np.ones(len(rows)), *(x[rows - 1 - k] for k in range(order))])

    fitted = np.arange(64, trained)
    weights = np.linalg.lstsq(lagged(fitted), x[fitted], rcond=None)[0]
    guesses = x[test - 1], lagged(test) @ weights
    return [np.sqrt(np.mean((guess - x[test]) ** 2)) / x[test].std() for guess in guesses]


def test_a_map_is_continued_in_its_own_units_and_drawn():
    x = henon(312)
    truth = np.column_stack([1e6 + 50 * x[1:], 1e-3 * x[:-1]])
    path = save(np.column_stack([0.5 * np.arange(300), truth[:300]]), "seconds,a,b")
    done = ensemble("forecast", path, "--steps", 11)
    assert done.stdout.startswith("step,seconds,a,a_low,a_high,b,b_low,b_high\n")
    got = np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1)
    assert got[:, 1] == pytest.approx(0.5 * np.arange(300, 311))
    assert (np.abs(got[:, [2, 5]] - truth[300:]) / truth.std(0)).max() < 1e-4
    assert "loses" not in done.stderr
    with open("forecast.csv", "w") as file:
        file.write(done.stdout)
    run("rc_plot", "forecast.csv")
    with open("forecast_plots/report.html") as report:
        assert "with its band shaded" in report.read()


def test_one_variable_of_two_is_enough():
    x = henon(405)
    got, _ = forecast(save(x[:400]), "--steps", 5)
    assert got["x"] == pytest.approx(x[400:], abs=0.02)


def test_test_rows_reach_neither_training_nor_their_own_prediction():
    x = noisy_oscillator(150, 1)
    before, _ = forecast(save(x), "--rows", "101:")
    x[120:] += 3
    after, _ = forecast(save(x), "--rows", "101:")
    assert list(after["row"]) == list(range(101, 151))
    assert np.array_equal(before[["x", "x_low"]][:21], after[["x", "x_low"]][:21])
    assert before["x"][21] != after["x"][21]


@pytest.mark.parametrize(("percent", "normal_quantile"), [(90, 1.645), (50, 0.674)])
def test_the_band_is_that_of_the_known_noise(percent, normal_quantile):
    x = noisy_oscillator(1500, 2)
    got, notes = forecast(save(x), "--rows", "601:", "--band", percent)
    held = np.mean((got["x_low"] <= x[600:]) & (x[600:] <= got["x_high"]))
    assert held == pytest.approx(percent / 100, abs=0.05)
    assert f"band held {held:.0%}" in notes
    assert got["x_high"] - got["x"] == pytest.approx(normal_quantile, rel=0.12)
    ours, last_row, linear, order = errors(notes)
    assert ours == pytest.approx(1 / x[600:].std(), rel=0.06)
    expected = baselines(x, 600, np.arange(600, 1500), int(order))
    assert (last_row, linear) == pytest.approx(expected, rel=1e-3)


def test_far_ahead_the_band_is_that_of_the_process():
    x = noisy_oscillator(20600, 3)
    got, _ = forecast(save(x[:600]), "--steps", 20000)
    held = (got["x_low"] <= x[600:]) & (x[600:] <= got["x_high"])
    assert 0.85 < held.mean() < 0.99
    assert np.abs(got["x"]).max() < 2 * np.abs(x).max()


def test_a_trend_with_seasons_goes_on():
    t = np.arange(300)
    clean = 1e9 + 0.1 * t + 3 * np.sin(t * np.pi / 6)
    noise = 0.2 * np.random.default_rng(4).standard_normal(240)
    got, _ = forecast(save(clean[:240] + noise), "--steps", 60)
    assert np.abs(got["x"] - clean[240:]).max() < 1


@pytest.mark.parametrize("seed", range(6))
def test_short_and_odd_records_give_finite_ordered_forecasts(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(20, 60))
    kinds = [
        random.standard_normal(rows).cumsum(),
        np.full(rows, 0.1),
        random.poisson(0.5, rows),
        1e-30 * random.lognormal(0, 1, rows),
    ]
    values = np.column_stack([kinds[k] for k in random.permutation(4)[:2]])
    got, _ = forecast(save(values, "a,b"), "--steps", 400, "--missing", "none")
    for name, seen in zip("ab", values.T, strict=True):
        assert np.isfinite([got[f"{name}_low"], got[f"{name}_high"]]).all()
        assert ((got[f"{name}_low"] <= got[name]) & (got[name] <= got[f"{name}_high"])).all()
        assert np.abs(got[name][:10] - seen[-1]).max() <= 4 * np.ptp(seen)
        assert seen.min() != 0 or got[f"{name}_low"].min() >= 0


def test_dates_are_left_out_and_faults_are_named(tmp_path):
    lines = [f"2020-01-{day + 1:02},{np.sin(day):.6f}\n" for day in range(31)]
    (tmp_path / "dated.csv").write_text("date,x\n" + "".join(lines))
    got, notes = forecast("dated.csv", "--steps", 2)
    assert got.dtype.names == ("step", "x", "x_low", "x_high") and "'date'" in notes
    lines[9] = "2020-01-10,\n"
    (tmp_path / "gap.csv").write_text("date,x\n" + "".join(lines))
    for cause, words in {
        "gap.csv:11": ["gap.csv"],
        "needs 15 rows": ["dated.csv", "--rows", "9:"],
        "within the 31 rows": ["dated.csv", "--rows", "20:40"],
        "--replica needs a result": ["dated.csv", "--replica", 0],
    }.items():
        assert cause in ensemble("forecast", *words, status=2).stderr


def test_a_study_and_its_forecasts_say_that_they_lose(tmp_path):
    x = noisy_oscillator(900, 5)
    (tmp_path / "a.ini").write_text(
        "[ensemble]\nreplicas = 2\naccept = all\n[reservoir]\nnodes = 30\n"
        "[training]\nsteps = 600\nridge = 1e6\n"
        f"[task.a]\nfile = {save(x)}\nrows = 51:\n"
    )
    summary = ensemble("a.ini").stdout
    assert "loses to repeating the last row and to the linear autoregression" in summary
    stored = json.loads(ensemble("show", "a.h5", "--json").stdout)["tasks"]["a"]["baselines"]
    expected = baselines(x[50:], 601, np.arange(600, 850), stored["linear_order"])
    assert (stored["last_row"], stored["linear"]) == pytest.approx(expected, rel=1e-9)
    assert errors(summary)[1:3] == pytest.approx(expected, rel=1e-3)

    notes = ensemble("forecast", "a.h5", "--input", "series.csv", "--rows", "400:").stderr
    expected = baselines(x[50:], 601, np.arange(601, 850), stored["linear_order"])
    assert errors(notes)[1:3] == pytest.approx(expected, rel=1e-3) and "loses" in notes


def test_sunspots_are_predicted_as_well_as_by_a_linear_model():
    path = public_data("SN_m_tot_V2.0.csv")
    ours, last_row, linear, _ = errors(forecast(path, "--columns", 4, "--rows", "2465:")[1])
    assert last_row == pytest.approx(0.339, abs=1e-3) and linear == pytest.approx(0.303, abs=1e-3)
    assert ours <= linear


def test_a_tiny_ridge_gives_a_long_forecast():
    sets = ["ensemble.replicas=3", "reservoir.nodes=600", "fit.resamples=0"]
    study = ROOT / "inputs" / "long_forecast.ini"
    summary = ensemble(study, "-o", "long.h5", *(f"--set={each}" for each in sets)).stdout
    assert float(re.search(r"valid time +(\S+) Lyapunov", summary)[1]) > 22
    assert "raised" not in summary


def test_the_library_gives_the_commands_forecast():
    x = noisy_oscillator(60, 6)
    script = f"""
import ctypes as c, sys
series = (c.c_double * 60)(*{x.tolist()})
made = [(c.c_double * 7)() for _ in range(3)]
forecast = c.CDLL(sys.argv[1]).rc_series_forecast
assert forecast(series, 60, 1, 7, c.c_double(0.9), *made, None, None) == 0
assert forecast(series, 10, 1, 7, c.c_double(0.9), *made, None, None) == 2
print([list(each) for each in made])"""
    words = [sys.executable, "-c", script, BIN.parent / "librc_core.so"]
    made = json.loads(subprocess.check_output(words, env=ENVIRONMENT))
    got, _ = forecast(save(x), "--steps", 7)
    np.testing.assert_allclose(made, [got["x"], got["x_low"], got["x_high"]], rtol=1e-9)


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("date", lambda i: np.datetime64("2020-01-01") + i),
        ("date", lambda i: f"{i % 12 + 1:02}/01/{1990 + i // 12}"),
        ("date", lambda i: str(np.datetime64("2020-01-01") + i).replace("-", "")),
        ("date", lambda i: f"{(np.datetime64('2020-01-01') + i).item():%d %b %Y}"),
        ("date", lambda i: f"{(np.datetime64('2020-01-01') + i).item():%d.%m.%Y}"),
        ("time", lambda i: f"2020-01-01 10:{i:02}:00"),
        ("date", lambda i: (date(2020, 3, 5) + timedelta(i + 10)).strftime("%d/%m/%Y")),
        ("date", lambda i: (date(2020, 1, 12) + timedelta(i)).strftime("%d/%m/%Y")),
        ("date", lambda i: (date(1999, 12, 5) + timedelta(i)).strftime("%m/%d/%y")),
        ("date", lambda i: date(1990 + i // 12, i % 12 + 1, 1).strftime("%b %Y")),
        ("date", lambda i: date(1980 + i, 1, 1).strftime("%d.%m.%y")),
        ("time", lambda i: f"{(23 + (i + 40) // 60) % 24:02}:{(i + 40) % 60:02}:00"),
        ("year,month", lambda i: f"{1990 + i // 12},{i % 12 + 1}"),
    ],
)
def test_dates_in_any_form_and_order_give_the_plain_forecast(tmp_path, header, label):
    values = np.sin(np.arange(50)).round(4)
    plain, _ = forecast(save(values), "--steps", 3)
    lines = [f"{label(i)},{value}\n" for i, value in enumerate(values)]
    for ordered in lines, lines[::-1]:
        (tmp_path / "dated.csv").write_text(f"{header},x\n" + "".join(ordered))
        assert forecast("dated.csv", "--steps", 3)[0].tolist() == plain.tolist()


def test_a_study_refuses_a_record_whose_dates_fall(tmp_path):
    rows = [f"{date(2020, 1, 1) - timedelta(i):%d/%m/%y},{np.sin(i):.4f}\n" for i in range(300)]
    (tmp_path / "dated.csv").write_text("date,x\n" + "".join(rows))
    (tmp_path / "s.ini").write_text("[task.x]\nfile = dated.csv\ncolumns = x\n")
    assert "put the oldest row first" in ensemble("s.ini", "--dry-run", status=2).stderr
    ensemble("s.ini", "--dry-run", "--set", "task.missing=none")


def test_the_band_of_a_growth_that_is_not_followed_is_wide():
    growth = np.exp(np.arange(124) / 15)
    got, _ = forecast(save(growth[:100]), "--steps", 24)
    assert np.mean((got["x_low"] <= growth[100:]) & (growth[100:] <= got["x_high"])) > 0.5
