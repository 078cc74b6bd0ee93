"""Figures become files on the spare cores. A forked child has its figure without any copying."""

import os
import pickle
import signal
import tempfile
from collections import deque
from contextlib import suppress
from typing import cast

from .page import Picture
from .style import Drawing

MOST_CHILDREN = 4  # figures are not made fast enough to occupy more


class Renderer:
    """Its pictures have their files once its `with` has ended."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0))
        can_wait = signal.getsignal(signal.SIGCHLD) != signal.SIG_IGN  # which a launcher passes on
        self.room = min(cores, MOST_CHILDREN) if cores > 1 and can_wait else 0
        self.jobs: deque[Job] = deque()

    def render(self, drawing: Drawing, name: str) -> Picture:
        if self.room and len(self.jobs) == self.room:
            self.jobs.popleft().finish()
        if self.room:
            with suppress(OSError):
                self.jobs.append(Job(drawing, name))
                return self.jobs[-1].picture
        return drawing.render(name)

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            while self.jobs and not failure:
                self.jobs.popleft().finish()
        finally:
            while self.jobs:
                os.kill(self.jobs.pop().child, signal.SIGKILL)


class Job:
    def __init__(self, drawing: Drawing, name: str) -> None:
        self.drawing = drawing
        self.picture = Picture(name, drawing.caption, drawing.figure.get_figwidth(), b"", b"")
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.child = os.fork()
        if self.child == 0:
            try:
                pickle.dump(drawing.render(name), self.file)
                self.file.flush()
                os._exit(0)
            finally:
                os._exit(1)

    def finish(self) -> None:
        """What failed in the child is tried here, where its error can be told."""
        with self.file:
            failed = os.waitpid(self.child, 0)[1]
            self.file.seek(0)
            name = self.picture.name
            done = self.drawing.render(name) if failed else cast(Picture, pickle.load(self.file))
        self.picture.png, self.picture.pdf = done.png, done.pdf
