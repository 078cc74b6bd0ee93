"""The phase from the journals to the result: its writes, its resuming, and what it carries over."""

import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ENVIRONMENT, command, ensemble
from studies import arguments, assert_same, computed, contents, read, started, study, wait_for

JOURNALS = Path("out.h5.journal")
TINY = {
    "ensemble__replicas": 2,
    "ensemble__accept": "all",
    "reservoir__nodes": 30,
    "training__steps": 300,
    "validation__steps": 200,
    "task__window_start": 0,
    "fit__resamples": 20,
}
# One training, so that nearly all the work lies in the writing.
POINTS = TINY | {"sweep__task__threshold": ", ".join(f"{0.5 + k / 200}" for k in range(50))}


@pytest.mark.parametrize("density", [0.012, 0.5])
def test_a_group_writes_a_network_as_one_rank_does(density):
    def writes(ranks):
        changes = {"reservoir__nodes": 400, "reservoir__density": density}
        words = arguments(output=f"{ranks}.h5", parallel__ranks_per_replica=ranks, **TINY | changes)
        trace = ["strace", "-f", "-y", "-o", "trace", "-e", "trace=write,pwrite64,pwritev"]
        job = command("rc_ensemble", *words, ranks=ranks)
        subprocess.run([*trace, *job], env=ENVIRONMENT, check=True, capture_output=True)
        return len(re.findall(r"\(\d+<[^>]*/draft-", Path("trace").read_text()))

    assert 10 < writes(1) == writes(3) <= 35  # about one for each dataset and network
    for name in ["heights"] if density > 0.1 else ["height", "slot", "delay_ptr"]:
        assert np.array_equal(read("1.h5", f"networks/{name}"), read("3.h5", f"networks/{name}"))


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "out.h5"
    study(output=path, **POINTS)
    return path


def journalled():
    return sum(path.stat().st_size for path in JOURNALS.glob("*.journal"))


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGKILL])
def test_short_tries_add_up(uninterrupted, number):
    """Each try ends soon after its first progress. Only a layout needs to outlast a kill."""
    drafts = 0
    for _ in range(200):
        before = journalled()
        with started(arguments(**POINTS)) as job:
            while job.poll() is None and journalled() == before:
                time.sleep(0.001)
            time.sleep(0.05)
            if number == signal.SIGKILL and any(JOURNALS.glob("partial-*")):
                wait_for(job, JOURNALS, "draft-*")
            job.send_signal(number)
            assert job.wait(60) in (0, 75, -number)
        if Path("out.h5").exists():
            break
        drafts += any(JOURNALS.glob("draft-*"))
    assert drafts > 0
    assert_same("out.h5", uninterrupted)


def stop_with_a_draft(**changes):
    with started(arguments(**POINTS | changes)) as job:
        assert wait_for(job, JOURNALS, "draft-*")


def test_wall_time_stops_the_writing(uninterrupted):
    stop_with_a_draft()
    assert computed(study(status=75, parallel__wall_time=1e-6, **POINTS)) == 0
    study(ranks=3, **POINTS)
    assert_same("out.h5", uninterrupted)
    assert not JOURNALS.exists()


def test_the_draft_of_other_settings_is_not_used(uninterrupted):
    stop_with_a_draft(task__fit_range="2:9")
    study(**POINTS)
    assert_same("out.h5", uninterrupted)
    assert not JOURNALS.exists()


def stop_with_a_full_draft():
    """Kills the job in place of its second rename of a draft, which would commit it."""
    renames = "rename,renameat,renameat2"
    trace = ["strace", "-o", "trace", "-e", f"trace={renames}"]
    job = command("rc_ensemble", *arguments(output="count.h5", **TINY))
    subprocess.run([*trace, *job], env=ENVIRONMENT, check=True, capture_output=True)
    calls = [line for line in Path("trace").read_text().splitlines() if line.startswith("rename")]
    last = max(k for k, line in enumerate(calls, 1) if "/draft-" in line)
    trace += ["-e", f"inject={renames}:signal=KILL:when={last}"]
    job = command("rc_ensemble", *arguments(**TINY))
    subprocess.run([*trace, *job], env=ENVIRONMENT, check=False, capture_output=True)
    (draft,) = JOURNALS.glob("draft-*")
    return draft


def test_a_draft_that_is_gone_is_written_anew():
    stop_with_a_full_draft().unlink()
    assert computed(study(**TINY)) == 0
    assert_same("out.h5", "count.h5")


@pytest.mark.parametrize("name", ["resume", "networks/W_out", "tasks/lorenz/example/states"])
def test_a_write_that_was_lost_is_never_committed(name):
    draft = stop_with_a_full_draft()
    with h5py.File(draft) as file:
        offset = file[name].id.get_offset()
    with draft.open("r+b") as file:
        file.seek(offset + 16)
        file.write(bytes(64))
    for journal in JOURNALS.glob("*.journal"):  # back to before the pieces were read back
        records = journal.read_bytes()
        while records[-8:] == bytes(8) and records[-32:-28] == records[:4]:
            records = records[:-32]
        journal.write_bytes(records)
    assert "did not keep all" in study(ranks=2, status=1, **TINY).stderr
    assert not Path("out.h5").exists()
    assert computed(study(**TINY)) == 0
    assert_same("out.h5", "count.h5")


def add_everywhere(path):
    """To every object, an attribute; to every group, a dataset too. Returns the objects' paths."""
    with h5py.File(path, "r+") as file:
        names = ["/"]
        file.visit(names.append)
        for name in names:
            file[name].attrs["remark"] = f"über {name}"
            if isinstance(file[name], h5py.Group):
                file[name]["mine"] = name
    return names


def without_additions(path):
    return {k: v for k, v in contents(path).items() if not re.search(r"mine$|@remark$", k)}


def test_extending_keeps_what_was_added_anywhere():
    study(diagnostics__spectra="true", **TINY)
    names = add_everywhere("out.h5")
    more = TINY | {"ensemble__replicas": 3, "diagnostics__spectra": "true"}
    study(ranks=2, **more)
    with h5py.File("out.h5") as file:
        for name in names:
            assert file[name].attrs["remark"] == f"über {name}"
            assert isinstance(file[name], h5py.Dataset) or file[name]["mine"][()] == name.encode()
    study(output="fresh.h5", **more)
    assert_same(without_additions("out.h5"), "fresh.h5")


def test_every_kind_of_addition_is_kept():
    study(**TINY)
    with h5py.File("out.h5", "r+") as file:
        file.attrs.update(description="run 7", numbers=np.arange(20000), words=["a", "bc"])
        file.create_dataset("lab/deep/table", data=np.eye(9), compression="gzip").attrs["units"] = (
            "V"
        )
        file.create_group("empty")
        file["soft"], file["far"] = (
            h5py.SoftLink("/tasks/lorenz/p"),
            h5py.ExternalLink("x.h5", "/y"),
        )
        file["tasks/lorenz/old_p"] = file["tasks/lorenz/p"]
        file["tasks/lorenz/eigenvalues"] = [1, 2]
        file["tasks/lorenz/driven/p"].attrs["seen"] = 1
        p = file["soft"][()]
    study(
        diagnostics__spectra="true", diagnostics__control="false", output__example="false", **TINY
    )
    with h5py.File("out.h5") as file:
        task = file["tasks/lorenz"]
        assert file.attrs["description"] == "run 7" and list(file.attrs["words"]) == ["a", "bc"]
        assert np.array_equal(file.attrs["numbers"], np.arange(20000))
        assert np.array_equal(file["lab/deep/table"], np.eye(9)) and len(file["empty"]) == 0
        assert file["lab/deep/table"].attrs["units"] == "V"
        assert file["soft"] == task["p"] and file.get("far", getlink=True).filename == "x.h5"
        assert np.array_equal(task["old_p"], p)
        assert list(task["eigenvalues.1"]) == [1, 2] and len(task["eigenvalues"]) == 30
        assert dict(file["former/tasks/lorenz/driven/p"].attrs) == {"seen": 1}
        assert "example" not in task and "driven" not in task
    ensemble("show", "out.h5", "--json")


def test_additions_follow_their_point():
    study(**TINY)
    with h5py.File("out.h5", "r+") as file:
        file["tasks/lorenz/mine"], file["mine"] = 1, 2
        leak = float(file["networks"].attrs["leak"])
    for values, point in [(f"0.3, {leak}", 1), (f"0.2, 0.3, {leak}", 2)]:
        study(sweep__reservoir__leak=values, **TINY)
        assert {name for name in contents("out.h5") if "mine" in name} == {
            "mine",
            f"points/{point}/tasks/lorenz/mine",
        }
    study(output="fresh.h5", sweep__reservoir__leak=values, **TINY)
    assert_same(without_additions("out.h5"), "fresh.h5")


def test_what_is_added_between_tries_is_kept():
    study(**POINTS | {"ensemble__replicas": 1})
    stop_with_a_draft()
    with h5py.File("out.h5", "r+") as file:
        file["mine"] = 3
    study(**POINTS)
    assert read("out.h5", "mine") == 3


def test_the_summary_says_how_to_store_the_rest():
    assert "output.networks=all" in study(output__networks=1, **TINY).stdout
    done = study(output__networks="all", **TINY)
    assert computed(done) == 0 and "output.networks" not in done.stdout
    assert study(**TINY).stderr == ""


def test_networks_keep_to_a_budget():
    def disk(nodes, *more):
        words = arguments(ensemble__replicas=500, reservoir__nodes=nodes)
        text = ensemble(*words, *more, "--dry-run").stdout
        return float(re.search(r"disk: ([\d.]+) MB", text)[1])

    everything = ["--set", "output.networks=all"]
    assert disk(2000) == disk(2000, *everything)
    assert disk(20000) < 3000 and disk(20000, *everything) > 100_000


def test_the_default_drops_no_stored_network():
    """With 2 GB shared among 2000 points, auto would keep one float64 network of each."""
    big = TINY | {"reservoir__nodes": 400, "reservoir__weights": "float64"}
    study(output__networks="all", **big)
    thresholds = ", ".join(str(0.5 + k / 5000) for k in range(2000))
    assert "would drop" in study(status=2, sweep__task__threshold=thresholds, **big).stderr
