"""Transcripts on the scratch machine, and what the scan makes of them."""

import os
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from permdash.claude.lines import Lines
from permdash.denials.model import Query
from permdash.history.index import Index
from permdash.history.recorded import RecordedCalls
from permdash.history.scan import scan_everything
from permdash.rules.matcher import Matcher
from permdash.settings.setup import load_setup
from support.transcripts import Transcript

BLOCKED = "Permission for this action was denied by the Claude Code auto mode classifier. Reason: "


def transcript(world, project=None, **options):
    return Transcript(world.config, project or world.project, **options)


def open_index(world, config=None):
    return Index(world.storage, world.state, config or world.config)


def scanned(world, config=None):
    index = open_index(world, config)
    scan_everything(index)
    return index


def listed(index, **query):
    """Every denial in the index, newest first."""
    return [denial for denial, _ in index.with_inputs(Query(**query))]


def targets(index, **query):
    return [denial.target for denial in listed(index, **query)]


def denial_bytes(world, command):
    """The rows of a blocked call, for a test to write as badly as it likes."""
    scratch = Transcript(world.root / "scratch", world.project)
    scratch.denied(command)
    return scratch.path.read_bytes()


def append_hole(path, size):
    """Lengthen a file by a line of zeros that takes no room on disk."""
    if sys.platform == "win32":
        pytest.skip("files are not sparse by default")
    os.truncate(path, path.stat().st_size + size)
    with path.open("ab") as file:
        file.write(b"\n")


def record_reads(monkeypatch):
    """A list that gets the length of every read from a transcript."""
    lengths, read = [], Lines.read

    def recording(*arguments):
        data = read(*arguments)
        lengths.append(len(data))
        return data

    monkeypatch.setattr(Lines, "read", recording)
    return lengths


@contextmanager
def in_thread(loop):
    """Run `loop(stop)` meanwhile. It must end without an error once it is told to."""
    stop, errors = threading.Event(), []

    def run():
        try:
            loop(stop)
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(20)
        if errors:
            raise errors[0]
    assert not thread.is_alive()


def calls_since(world, days, **options):
    return RecordedCalls(world.config, time.time() - days * 86400, **options)


def matchers(world, places=None):
    """Gives each project's matcher, as the files are now."""
    return lambda project: Matcher(load_setup((places or world.places).for_project(project)))
