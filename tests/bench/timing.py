"""A scratch machine around one history, and ways to time things on it."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from support.world import World


class Timing(NamedTuple):
    seconds: float
    cpu: float

    def __str__(self):
        return f"{duration(self.seconds):>9}  (CPU {duration(self.cpu)})"


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def show(name, figure, note=""):
    print(f"  {name:<38} {figure}  {note}".rstrip(), flush=True)


def _cpu():
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


class Bench:
    def __init__(self, world, shape, repeats, programs, other_python):
        self.world, self.shape, self.repeats = world, shape, repeats
        self._programs, self.other_python = programs, other_python
        self.output = world.root / "output"

    @classmethod
    @contextmanager
    def around(cls, config, shape, repeats, without=(), other_python=None):
        """Inside, this process and its children see only the scratch HOME, PATH and managed folder."""
        programs = {name: shutil.which(name) for name in ("jq", "rg", "tmux") if name not in without}
        with tempfile.TemporaryDirectory(prefix="pd") as root:
            world = World(Path(root).resolve())
            world.config = config
            environment = {**world.environment, "CLAUDE_CONFIG_DIR": str(config), "LANG": "C.UTF-8"}
            with mock.patch.dict(os.environ, environment, clear=True):
                yield cls(world, shape, repeats, programs, other_python)

    def program(self, name):
        """The path of a baseline, or None if it is missing or left out."""
        return self._programs.get(name)

    def forget_index(self):
        shutil.rmtree(self.world.storage.cache, ignore_errors=True)

    def time(self, action, *, before=None, repeats=None):
        """The median. `before` runs ahead of each repeat, untimed."""
        timings = []
        for _ in range(repeats or self.repeats):
            if before:
                before()
            started, cpu = time.perf_counter(), _cpu()
            action()
            timings.append((time.perf_counter() - started, _cpu() - cpu))
        return Timing(*map(statistics.median, zip(*timings, strict=True)))

    def run(self, *commands):
        """Run these in turn, with their standard output in `self.output`."""
        with self.output.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.PIPE}
            for command in commands:
                done = subprocess.run(command, cwd=self.world.project, **streams)
                assert done.returncode == 0, done.stderr.decode()

    def permdash(self, *arguments):
        self.run([sys.executable, "-m", "permdash", *arguments])
