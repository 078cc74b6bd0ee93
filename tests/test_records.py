"""Records hold named, typed arrays, and what one lacks is measured again without training."""

import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ensemble
from studies import assert_same, computed, read, study

HEADER = struct.Struct("<4sIQiiQ")
SETTINGS = {
    "ensemble__replicas": 3,
    "ensemble__accept": "all",
    "reservoir__nodes": 60,
    "diagnostics__exponents": "true",
    "diagnostics__spectra": "true",
    "validation__one_step": 50,
}


def padded(data):
    return data + bytes(-len(data) % 8)


def records(path):
    """Reads /resume as docs/result-file.md describes it."""
    data, at = read(path, "resume").tobytes(), 0
    while at < len(data):
        magic, _, key, number, tag, size = HEADER.unpack_from(data, at)
        assert magic == b"RCJ2"
        at += HEADER.size
        end, arrays = at + size, {}
        while at < end:
            kind, length, count = struct.unpack_from("<3sBI", data, at)
            name = data[at + 8 : at + 8 + length]
            at += 8 + len(padded(name))
            arrays[name.decode()] = values = np.frombuffer(data, kind.decode(), count, at)
            at += len(padded(values.tobytes()))
        yield key, number, tag, arrays


def packed(key, number, tag, arrays):
    payload = b"".join(
        struct.pack("<3sBI", values.dtype.str.encode(), len(name), len(values))
        + padded(name.encode())
        + padded(values.tobytes())
        for name, values in arrays.items()
    )
    covered = struct.pack("<QiiQ", key, number, tag, len(payload)) + payload
    return b"RCJ2" + struct.pack("<I", zlib.crc32(covered)) + covered


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "whole.h5"
    study(output=path, **SETTINGS)
    return path


def test_records_hold_what_the_result_does(whole):
    with h5py.File(whole) as file:
        task = file["tasks/lorenz"]
        found = list(records(whole))
        assert len(found) == 6
        for _, number, accepted, arrays in found:
            if accepted:
                assert arrays["0/valid_time"] == task["valid_time"][number]
                assert np.array_equal(arrays["readout"], file["networks/W_out"][number].ravel())
            else:
                sizes, counts = arrays["0/driven/histogram"].reshape(-1, 2).T
                dense = np.bincount(sizes, counts, minlength=61)
                assert np.array_equal(dense, task["driven/replica_histograms"][number])


@pytest.mark.parametrize(
    "lacking",
    [
        {"0/one_step_error", "0/closed_loop_exponent", "0/valid_time"},
        {"0/conditional_exponent"},
        {"0/driven/histogram", "0/eigenvalues"},
    ],
)
def test_what_a_record_lacks_is_measured_from_its_readout(whole, lacking):
    journal = b""
    for key, number, tag, arrays in records(whole):
        kept = {name: v for name, v in arrays.items() if number != 1 or name not in lacking}
        kept["from a later release"] = np.arange(3, dtype="<i4")
        if "ridge" in kept:
            kept["ridge"] = np.array([7.0])  # which training would overwrite
        journal += packed(key, number, tag, kept)
    Path("out.h5.journal").mkdir()
    Path("out.h5.journal/run1-rank0.journal").write_bytes(journal)
    assert computed(study(**SETTINGS)) == 1
    assert list(read("out.h5", "attempts/ridge")) == [7, 7, 7]
    assert_same("out.h5", whole, ignore=("resume", "attempts/ridge"))


def test_histograms_of_several_slabs_keep_their_rows():
    tiny = {"training__steps": 120, "validation__steps": 20, "task__window": 20}
    more = {"ensemble__replicas": 270, "reservoir__nodes": 1000, "reservoir__density": 0.002}
    rest = {"ensemble__accept": "all", "output__networks": 1, "task__window_start": 0}
    done = study(**tiny | more | rest)
    with h5py.File("out.h5") as file:
        stored = file["tasks/lorenz/replica_histograms"]
        assert stored.chunks[0] < 270
        rows, attempts = stored[()], list(file["replicas/attempt"])
    censuses = [(number, arrays) for _, number, _, arrays in records("out.h5")]
    for number, arrays in censuses:
        if "0/histogram" in arrays:
            sizes, counts = arrays["0/histogram"].reshape(-1, 2).T
            assert np.array_equal(np.bincount(sizes, counts, 1001), rows[attempts.index(number)])
    assert np.all(rows @ np.arange(1001) == 1000)
    assert ensemble("fit", "out.h5").stdout.split("\n", 1)[1] in done.stdout
