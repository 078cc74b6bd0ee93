"""The source is layered as docs/architecture.md says, without circles."""

import graphlib
import re

from programs import ROOT

SOURCES = sorted((ROOT / "src").rglob("*.[ch]"))
LAYERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def includes(path):
    names = re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)
    return [ROOT / "src" / name for name in names if not name.startswith("rc/")]


def folder(path):
    return path.relative_to(ROOT / "src").parts[0]


def test_a_folder_uses_only_those_above_it():
    assert set(LAYERS) == {folder(path) for path in SOURCES}
    upward = [
        (path.name, header.name)
        for path in SOURCES
        for header in includes(path)
        if LAYERS.index(folder(header)) > LAYERS.index(folder(path))
    ]
    assert upward == []


def test_no_module_includes_one_that_includes_it():
    """A module is a source and the header of its name."""
    uses = graphlib.TopologicalSorter()
    for path in SOURCES:
        module = path.with_suffix("")
        uses.add(module, *({header.with_suffix("") for header in includes(path)} - {module}))
    uses.prepare()  # raises on a circle, and names it
