"""The kernels for ARM, cross-compiled and emulated, against those of this processor."""

import subprocess
from collections import defaultdict

from programs import ROOT, run

SOURCES = [
    "tests/unit/kernel_digests.c",
    *(f"src/kernels/{name}.c" for name in ("kernel", "generic", "neon")),
    *(f"src/base/{name}.c" for name in ("status", "text")),
]
FLAGS = "-O3 -std=gnu11 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror"


def by_kernel(text):
    digests = defaultdict(list)
    for line in text.splitlines():
        kernel, digest = line.split(maxsplit=1)
        digests[kernel].append(digest)
    return digests


def emulated(processor):
    words = ["qemu-aarch64", "-cpu", processor, "./digests"]
    return by_kernel(subprocess.check_output(words, text=True))


def test_arm_gives_the_same_bits_and_uses_dot_products_only_where_they_exist():
    compiler = ["aarch64-linux-gnu-gcc", *FLAGS.split(), "-o", "digests"]
    compiler += ["-I", ROOT / "src", "-I", ROOT / "include", '-DRC_VERSION=""']
    # What the kernels do not call is dropped, and with it the need for libraries.
    linking = ["-static", "-ffunction-sections", "-Wl,--gc-sections", "-lm"]
    subprocess.run([*compiler, *(ROOT / source for source in SOURCES), *linking], check=True)
    native = by_kernel(run("../tests/unit/kernel_digests").stdout)
    expected = native["generic"]
    assert len(set(expected)) == len(expected) > 15
    assert all(digests == expected for digests in native.values())
    assert emulated("neoverse-n1") == {"generic": expected, "neon": expected}
    assert emulated("cortex-a53") == {"generic": expected}
