"""The command line. The heavy libraries load only once there is something to draw."""

import argparse
import gc
import os
import sys
from pathlib import Path
from typing import NoReturn

from .. import __version__
from . import BadInput


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}; see --help")


def parse_arguments() -> argparse.Namespace:
    parser = Parser(
        prog="rc_plot",
        description="Draw results or forecasts of rc_ensemble, or files of rc_dde, as PNG and PDF "
        "figures and one self-contained report.html. Several results are also overlaid.",
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="the folder to write to (default: FILE_plots in the current folder)",
    )
    parser.add_argument("--point", type=int, metavar="P", help="draw this point of a sweep in full")
    parser.add_argument(
        "--force",
        action="store_true",
        help="also replace files that were edited, or not drawn from these results",
    )
    parser.add_argument("--version", action="version", version=f"rc_plot {__version__}")
    return parser.parse_args()


def default_folder(files: list[Path], point: int | None) -> Path:
    parts = [files[0].stem]
    if len(files) > 1:
        parts.append(f"vs_{files[1].stem}" if len(files) == 2 else "and_others")
    if point is not None:
        parts.append(f"point_{point}")
    return Path("_".join(parts)[:60] + "_plots")


def draw(arguments: argparse.Namespace) -> Path:
    # The products here are tiny, and a login node's many BLAS threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # matplotlib makes many objects, and little garbage
    from . import folder, report, style

    style.apply()
    target = arguments.output or default_folder(arguments.files, arguments.point)
    output = folder.Folder(target, arguments.files, arguments.point, arguments.force)
    output.write(report.make(arguments.files, arguments.point))
    gc.freeze()  # or the interpreter would collect every artist as it ends
    return target / "report.html"


def is_later_rank() -> bool:
    """Started as one by the launcher itself: a script's commands merely inherit its rank."""
    if os.environ.get("PMIX_RANK", os.environ.get("PMI_RANK", "0")) == "0":
        return False
    parent = Path(f"/proc/{os.getppid()}/comm")
    launchers = ("mpirun", "mpiexec", "orte", "prte", "hydra", "slurmstepd")
    return parent.exists() and parent.read_text().startswith(launchers)


def main() -> int:
    if is_later_rank():
        return 0
    try:
        sys.stdout.buffer.write(os.fsencode(draw(parse_arguments())) + b"\n")
    except BadInput as error:
        print(f"rc_plot: {error}", file=sys.stderr)
        return 2
    except ImportError as error:
        advice = "; install python3-h5py and python3-matplotlib" if error.name else ""
        print(f"rc_plot: {error}{advice}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"rc_plot: cannot write the figures: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
