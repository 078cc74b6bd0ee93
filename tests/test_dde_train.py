"""rc_dde train and test, on tables and IDX files."""

import gzip
import re
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from dde_files import EXAMPLES, dde, idx, outputs, refused, saved

FASHION = Path("/usr/share/datasets/fashion-mnist")


def score(*arguments):
    found = re.search(r"\((\d+) of (\d+)\), loss (\S+)", dde(*arguments).stdout)
    return int(found[1]) / int(found[2]), float(found[3])


def stripes(seed, count):
    """Noisy 4 x 4 images whose class is their bright row."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, count)
    images = rng.integers(0, 150, (count, 4, 4))
    images[np.arange(count), labels] += 100
    return images, labels


@pytest.mark.parametrize("timing", [[], ["--scheme=map"], ["--alpha=2e6", "--theta=1e-6"]])
def test_spirals_are_learned_and_run_agrees_with_test(timing):
    table = np.loadtxt(EXAMPLES / "spirals.csv", delimiter=",", skiprows=1)
    inputs, classes = table[:, :2] * [1000, 0.01] + [5e4, 0], table[:, 2].astype(int)
    rows = np.column_stack([7 * classes - 1, inputs])
    train, test = saved("train", rows[:240]), saved("test", rows[240:])
    dde("train", train, "--label-column=1", "--nodes=16", "--batch=32", *timing, "-o", "model.h5")
    accuracy, loss = score("test", "model.h5", test, "--label-column=1")
    assert accuracy >= 0.95
    for table, is_known in ((train, True), (test, False)):
        assert (
            "trained on" in dde("test", "model.h5", table, "--label-column=1").stdout
        ) == is_known
    chances = outputs("model.h5", "-i", saved("u", inputs[240:]))
    assert np.mean(chances.argmax(1) == classes[240:]) == accuracy
    assert -np.log(chances[np.arange(60), classes[240:]]).mean() == pytest.approx(loss, abs=1e-6)


def test_idx_training_repeats_with_its_seed_and_keeps_to_its_delays():
    images, labels = stripes(1, 400)
    options = ["--nodes=12", "--layers=3", "--delays=7", "--epochs=30", "--batch=16", "--rate=0.01"]
    done = dde("train", idx("x", images), idx("y", labels), *options, "-o", "plain.h5")
    assert done.stderr.count("epoch") == 30
    time.sleep(1)  # so that a time of creation in the file would show
    zipped = [idx("x.gz", images), idx("y.gz", labels), *options, "-q"]
    assert dde("train", *zipped, "-o", "zipped.h5").stderr == ""
    dde("train", *zipped, "--seed=2", "-o", "other.h5")
    assert Path("plain.h5").read_bytes() == Path("zipped.h5").read_bytes()
    with h5py.File("plain.h5") as model, h5py.File("other.h5") as other:
        assert model.attrs["kind"] == b"dde_model"
        assert not np.allclose(model["dde/W_in"], other["dde/W_in"])
        steps = [model[f"dde/layers/{layer}/delay_steps"][:].tolist() for layer in (2, 3)]
        assert steps[0] == steps[1] and len(steps[0]) == 7
        training = model["training"]
        assert training.attrs["training_examples"] == 360
        assert training.attrs["validation_examples"] == 40
        assert training["validation_loss"][-1] < training["validation_loss"][0] / 3
    images, labels = stripes(2, 200)
    found = score("test", "plain.h5", idx("x", images), idx("y", labels))
    assert found[0] > 0.95
    table = np.column_stack([images.reshape(200, 16) / 255, labels])
    assert score("test", "plain.h5", saved("table", table)) == pytest.approx(found, abs=2e-6)


def test_the_validation_split_is_not_trained_on():
    rng = np.random.default_rng(4)
    table = saved("noise", np.column_stack([rng.normal(size=(200, 30)), rng.integers(0, 2, 200)]))
    dde("train", table, "--nodes=20", "--epochs=200", "--validation=0.5", "-o", "model.h5")
    with h5py.File("model.h5") as model:
        assert model["training/accuracy"][-1] == 1
        assert model["training"].attrs["final_accuracy"] < 0.7


@pytest.mark.skipif(not FASHION.exists(), reason="the package dataset-fashion-mnist is absent")
def test_one_epoch_of_fashion_mnist_works_as_the_continuous_equation():
    pair = [FASHION / "train-images-idx3-ubyte.gz", FASHION / "train-labels-idx1-ubyte.gz"]
    assert score("train", *pair, "--nodes=50", "--epochs=1", "--substeps=2", "-om.h5")[0] > 0.8


def test_bad_examples_are_named():
    images, labels = stripes(3, 50)
    x, y = idx("x", images), idx("y", labels)
    train = ["train", "--nodes=4", "--epochs=1", "-q", "-o", "model.h5"]
    refused("come in pairs", *train, x)
    refused("images first", *train, y, x)
    refused("49 labels", *train, x, idx("few", labels[1:]))
    refused("two classes", *train, x, idx("same", 0 * labels))
    refused("whole number", *train, saved("table", [[1, 0], [2, 0.5]]))
    refused("not an IDX file", *train, EXAMPLES / "spirals.csv", y)
    data = Path(x).read_bytes()
    zipped = gzip.compress(data)
    for words, content in [
        ("cut short", data[:-1]),
        ("cut short", zipped[:-4]),
        ("damaged", zipped[:-8] + bytes(4) + zipped[-4:]),
        ("longer", data + b"\0"),
        ("unsigned bytes", b"\0\0\x0d" + data[3:]),
        ("limit", data[:4] + b"\xff" * 12),
    ]:
        Path("bad").write_bytes(content)
        refused(words, *train, "bad", y)
    dde(*train, x, y)
    refused("takes 16", "test", "model.h5", idx("small", images[:, 1:]), y)
    refused("none of the network's classes", "test", "model.h5", x, idx("new", labels + 1))


def test_columns_in_another_order_are_refused():
    rows = "".join(f"{k % 2 + k / 100},{k / 50},{k % 2}\n" for k in range(40))
    Path("train.csv").write_text("x,y,label\n" + rows)
    Path("swapped.csv").write_text("y,x,label\n" + rows)
    dde("train", "train.csv", "-o", "model.h5", "--nodes", 4, "--epochs", 1)
    assert "x,y, not y,x" in dde("test", "model.h5", "swapped.csv", status=2).stderr
    dde("test", "model.h5", "swapped.csv", "--columns", "x,y,label")
