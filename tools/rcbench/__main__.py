import argparse
import os
import tempfile
from pathlib import Path

# Before NumPy starts its BLAS. Each side gets one thread, and its BLAS's own choice of kernel.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


def main() -> None:
    from threadpoolctl import threadpool_info

    from rcbench import (
        binding,
        criticality,
        features,
        flows,
        forecasts,
        frameworks,
        measure,
        ranks,
        release,
        replicas,
    )

    parts = (replicas.headline, replicas.sizes, replicas.densities, replicas.variants)
    others = (
        frameworks.frameworks,
        release.release,
        binding.python,
        features.features,
        criticality.criticality,
        ranks.ranks,
        ranks.full,
        ranks.large,
        flows.flows,
    )
    sections = {part.__name__: part for part in (*parts, *others)}
    parser = argparse.ArgumentParser(
        prog="tools/benchmark",
        description="Prints Markdown tables. Run it on an idle machine with two cores or more.",
        epilog="\n".join(f"{name:10} {part.__doc__}" for name, part in sections.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("section", nargs="*", help="as listed below, or all; by default headline")
    parser.add_argument(
        "--orbits",
        type=lambda text: Path(text).resolve(),
        metavar="FOLDER",
        help="score forecasts of the orbits there, one .npy each, in place of the default section",
    )
    options = parser.parse_args()
    asked = options.section or ([] if options.orbits else ["headline"])
    if unknown := set(asked) - {*sections, "all"}:
        parser.error(f"no section {unknown.pop()}")

    blas = {f"{x['version']} {x['architecture']}" for x in threadpool_info() if "architecture" in x}
    print("The peers' OpenBLAS:", ", ".join(sorted(blas)))
    with tempfile.TemporaryDirectory(dir=measure.BIN.parent) as scratch:
        os.chdir(scratch)
        for name in sections if "all" in asked else asked:
            sections[name]()
        if options.orbits:
            forecasts.forecasts(options.orbits)


main()
