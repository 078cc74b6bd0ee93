"""The installed programs and library, and the packages, used away from the checkout."""

import io
import os
import re
import shlex
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from programs import BIN, ENVIRONMENT, ROOT, run
from studies import arguments, read

BUILD = BIN.parent


def output_of(*words, **variables):
    done = subprocess.run(
        list(map(str, words)), env=ENVIRONMENT | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_and_draw(prefix):
    preset = prefix / "share" / "rc_ensemble" / "inputs" / "lorenz.ini"
    output_of("mpirun", "-n", 2, prefix / "bin" / "rc_ensemble", *arguments(preset))
    output_of(prefix / "bin" / "rc_plot", "out.h5", "-o", "plots")
    assert "data:image/png" in Path("plots/report.html").read_text()
    script = f"""
import site; site.addsitedir("{prefix}/lib/python3/dist-packages")
import rc_ensemble as rc
print(rc.__file__, rc.open("out.h5").network(0).forecast(5)[4, 0])"""
    package, value = output_of(sys.executable, "-c", script, RC_BUILD="nowhere").split()
    assert Path(package).is_relative_to(prefix)
    assert float(value) == read("out.h5", "tasks/lorenz/example/forecast")[4, 0]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def link_with_cmake(prefix, examples):
    output_of("cmake", "-S", examples, "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", ".")


def flags_of(prefix, name, *options):
    (description,) = prefix.rglob(f"{name}.pc")
    return shlex.split(output_of("pkg-config", "--cflags", "--libs", *options, description))


def link_with_pkg_config(prefix, examples):
    strict = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    loop = [examples / "closed_loop.c", "-o", "closed_loop", *flags_of(prefix, "rc_ensemble")]
    output_of("cc", "-std=c99", *strict, *loop)
    train = [examples / "train.c", "-o", "train", *flags_of(prefix, "rc_core")]
    output_of("c++", "-std=c++11", *strict, "-x", "c++", *train)


def assert_forecasts_henon():
    forecast, truth = np.loadtxt(io.StringIO(output_of("./train"))).T
    assert len(truth) == 10 and forecast == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("link", [link_with_cmake, link_with_pkg_config])
def test_the_examples_link_and_forecast(prefix, link):
    link(prefix, prefix / "share" / "rc_ensemble" / "examples")
    output_of(prefix / "bin" / "rc_ensemble", *arguments())
    outputs = np.loadtxt(io.StringIO(output_of("./closed_loop", "out.h5")))
    assert outputs == pytest.approx(read("out.h5", "tasks/lorenz/example/forecast")[:20], abs=1e-6)
    assert_forecasts_henon()


def test_the_core_links_statically(prefix):
    flags = flags_of(prefix, "rc_core", "--static")
    flags[flags.index("-lrc_core")] = "-l:librc_core.a"
    output_of("cc", prefix / "share/rc_ensemble/examples/train.c", "-o", "train", *flags)
    assert_forecasts_henon()


@pytest.mark.parametrize("name", ["rc_core", "rc_ensemble"])
def test_a_library_exports_the_interface_and_leaves_the_process_alone(prefix, name):
    headers = [path for path in (prefix / "include").rglob("*") if path.is_file()]
    assert len(headers) <= 10 and {path.parent.name for path in headers} == {"rc"}
    text = "".join(h.read_text() for h in headers if name != "rc_core" or h.name != "result.h")
    declared = set(re.findall(r"^RC_API [^(]*?(\w+)\(", text, re.M))
    (library,) = prefix.glob(f"lib*/**/lib{name}.so")
    exported = output_of("nm", "-Dj", "--defined-only", library).split()
    assert set(exported) == declared and len(declared) <= 100
    used = output_of("nm", "-Dj", "--undefined-only", library)
    changes = "_?exit|abort|signal|sigaction|setlocale|setenv|mallopt|stdout|stderr|printf|puts"
    assert not re.findall(rf"^(?:{changes}|H5dont_atexit|MPI_\w+|\w+_num_threads)\b", used, re.M)
    unwanted = "mpi|hdf5|scalapack" if name == "rc_core" else "scalapack"
    assert not re.search(f"lib({unwanted})", output_of("ldd", library))


def test_the_core_is_configured_without_mpi_and_hdf5():
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("MPI", "HDF5")]
    output_of("cmake", "-S", ROOT, "-B", ".", "-G", "Ninja", "-DRC_CORE_ONLY=ON", *absent)
    commands = output_of("ninja", "-t", "commands").replace(str(ROOT), "")
    assert "librc_core.so" in commands and not re.search(r"mpi\b|hdf5|scalapack", commands)


@pytest.mark.parametrize("program", ["rc_ensemble", "rc_dde", "rc_plot", "rc_requeue"])
def test_a_manual_page_holds_all_of_the_help(prefix, program):
    page = prefix / "share" / "man" / "man1" / f"{program}.1"
    shown = output_of("groff", "-man", "-Tascii", "-P-cbou", "-rLL=1000n", page).split()
    headings = {"usage:", "positional", "arguments:", "options:"}
    help_words = output_of(prefix / "bin" / program, "--help").split()
    assert {word for word in help_words if word.lower() not in headings} <= set(shown)


def test_the_debian_package_runs_and_names_what_it_needs():
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path().glob("rc-ensemble_*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    for name in ("libopenblas0", "libhdf5-openmpi", "libscalapack", "openmpi-bin", "python3-h5py"):
        assert name in depends
    output_of("dpkg-deb", "--extract", package, "root")
    run_and_draw(Path("root/usr").resolve())
    assert os.access("root/usr/share/rc_ensemble/jobs/array.sbatch", os.X_OK)
    assert Path("root/usr/share/doc/rc_ensemble/docs/slurm.md").exists()


def test_the_source_archive_holds_the_sources_and_nothing_built():
    output_of("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", Path.cwd())
    (path,) = Path().glob("rc_ensemble-*.tar.gz")
    with tarfile.open(path) as archive:
        names = {member.name.split("/", 1)[1] for member in archive if member.isfile()}
    for pattern in ("CMakeLists.txt", ".gitignore", "cmake/*", "src/**/*.[ch]", "inputs/**/*.*"):
        assert {str(file.relative_to(ROOT)) for file in ROOT.glob(pattern)} <= names
    assert not [name for name in names if re.search(r"^(build|results|\.git(/|$))|\.pyc$", name)]


@pytest.mark.parametrize("program", ["rc_ensemble", "rc_dde"])
def test_no_library_is_loaded_from_the_current_folder(prefix, program):
    Path("libjansson.so.4").write_text("not a library")
    for folder in (BIN, prefix / "bin"):
        assert output_of(folder / program, "--version").startswith(program)


def test_the_libraries_of_a_loaded_module_win_over_the_systems():
    found = dict(
        re.findall(r"^(\w+)_LIBRARY:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    )
    module = Path("module").resolve()
    (module / "lib").mkdir(parents=True)
    (module / "lib" / "libscalapack.so").symlink_to(found["SCALAPACK"])
    (module / "lib" / "libblis.so").symlink_to(found["BLAS"])
    Path("CMakeLists.txt").write_text(
        f'project(probe C)\ninclude("{ROOT}/cmake/dependencies.cmake")'
    )
    log = output_of("cmake", "-Wno-dev", "-S", ".", "-B", "build", CMAKE_PREFIX_PATH=str(module))
    assert f"{module}/lib/libscalapack.so" in log and f"{module}/lib/libblis.so" in log


def test_every_library_calls_openblas_even_where_the_system_prefers_the_reference_blas():
    reference = [path.parent for path in Path("/usr/lib").glob("*/blas/libblas.so.3")]
    reference += [path.parent for path in Path("/usr/lib").glob("*/lapack/liblapack.so.3")]
    search = ":".join([*map(str, reference), *os.environ.get("LD_LIBRARY_PATH", "").split()])
    loader = {"LD_LIBRARY_PATH": search, "LD_BIND_NOW": "1", "LD_DEBUG": "bindings"}
    log = run("rc_ensemble", "--version", env=loader).stderr
    found = re.findall(r"file \S*/lib(\w+)\S* .* to (\S+) .*`(?:dgemm|dgemv|dpotrf)_'", log)
    assert {"scalapack", "lapacke"} <= {caller for caller, _ in found}
    assert {Path(callee).name.split(".")[0] for _, callee in found} == {"libopenblas"}
