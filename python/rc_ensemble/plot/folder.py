"""The output folder. A record of checksums tells rc_plot's own files from the user's."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

from . import BadInput

RECORD = ".rc_plot.json"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    def __init__(self, path: Path, sources: list[Path], point: int | None, force: bool) -> None:
        self.path = path
        self.sources = sorted(os.path.realpath(source) for source in sources)
        self.marks = [checksum(os.fsencode(source)) for source in self.sources]
        self.point = point
        self.force = force
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        if not os.path.isdir(nearest):
            raise BadInput(f"{nearest} is not a folder")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise BadInput(f"the folder {nearest} cannot be written to")
        self.own = self.find_own_files()
        self.check("report.html")

    def find_own_files(self) -> set[str]:
        """Those drawn from the same results and not edited since: redrawing them loses nothing."""
        try:
            record = json.loads((self.path / RECORD).read_bytes())
            known = {*self.marks, *self.sources}  # release 1.0.0 recorded the paths themselves
            if record["point"] != self.point or not set(record["sources"]) <= known:
                return set()
            return {
                file.name
                for file in self.path.iterdir()
                if file.name in record["files"]
                and file.is_file()
                and checksum(file.read_bytes()) == record["files"][file.name]
            }
        except (OSError, ValueError, KeyError, TypeError):
            return set()

    def check(self, name: str) -> None:
        file = self.path / name
        if name in self.own or not os.path.lexists(file):
            return
        if file.is_dir() or os.path.realpath(file) in self.sources:
            raise BadInput(f"{file} is in the way; choose another folder with -o")
        if not self.force:
            raise BadInput(
                f"{file} exists, and was edited or not drawn from these results; "
                "choose another folder with -o, or replace it with --force"
            )

    def write(self, files: dict[str, bytes]) -> None:
        record = {
            "sources": self.marks,
            "point": self.point,
            "files": {name: checksum(content) for name, content in files.items()},
        }
        files = {**files, RECORD: json.dumps(record, indent=1).encode()}
        self.path.mkdir(parents=True, exist_ok=True)
        # Staged, so that a full disk leaves the earlier figures whole.
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".rc_plot-") as stage:
            for name, content in files.items():
                Path(stage, name).write_bytes(content)
            self.own = self.find_own_files()  # one may have been edited during the drawing
            for name in sorted(files.keys() - {RECORD}):
                self.check(name)
            for name in files:
                os.replace(Path(stage, name), self.path / name)
        for stale in self.own - files.keys():
            (self.path / stale).unlink()
