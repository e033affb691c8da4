"""Every project that Claude Code knows, each with its settings."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from permdash.claude.client import Client
from permdash.claude.transcripts import projects_folder
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.reading import read_bounded
from permdash.settings.repository import checkout_root, find_repository
from permdash.settings.setup import Setup, reload_setup
from permdash.settings.trust import recorded_projects
from permdash.settings.verification import verified

_TRANSCRIPTS_TRIED = 5
_TRANSCRIPT_HEAD = 256 * 1024
_WORKING_FOLDER = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.){1,4096}")')


def load_projects(current: Setup) -> list[Setup]:
    """`current`, then a set-up for each other known folder that has a settings file of its own.

    A repository's worktrees and subfolders share its `Setup.root`, and count as one project.
    """
    setups = [current]
    for folder in known_folders(current):
        names = ["settings.local.json"] if is_worktree(folder) else ["settings.local.json", "settings.json"]
        if folder != current.places.project and any(os.path.lexists(folder / ".claude" / n) for n in names):
            setups.append(reload_setup(current, folder))
    return setups


def verified_projects(current: Setup, client: Client, *, wait_for_client: bool = True) -> list[Setup]:
    """Like `load_projects`, with the client's verdict on the other projects' files."""
    others = load_projects(current)[1:]
    return [current, *(verified(each, client, wait_for_client=wait_for_client) for each in others)]


def known_folders(current: Setup) -> list[Path]:
    """The folders that sessions started in and that still exist, with their repositories' main checkouts."""
    recorded = list(recorded_projects(current.places))
    names = [str(current.places.project), *recorded, *_session_folders(current.config_dir, recorded)]
    folders = {Path(os.path.realpath(name)) for name in names if os.path.isabs(name) and os.path.isdir(name)}
    roots = {repository.root for repository in map(find_repository, folders) if repository}
    return sorted(folders | roots)


def is_worktree(folder: Path) -> bool:
    repository = find_repository(folder)
    return repository is not None and repository.root != checkout_root(folder)


def distinct_files(setups: Iterable[Setup]) -> list[tuple[Setup, SettingsFile]]:
    """Each settings file once, with the first set-up that loads it.

    Another worktree's `settings.json` is left out: it is a branch's copy of the repository's.
    """
    found: dict[object, tuple[Setup, SettingsFile]] = {}
    for position, setup in enumerate(setups):
        skips_shared = position > 0 and is_worktree(setup.places.project)
        for file in setup.distinct_files:
            if not (skips_shared and file.scope is Scope.PROJECT):
                found.setdefault(file.identity, (setup, file))
    return list(found.values())


def _session_folders(config_dir: Path, recorded: Iterable[str]) -> Iterator[str]:
    """Headless sessions, and those in a subfolder or worktree, leave their folder only in a transcript."""
    explained = set(map(_slug, recorded))
    try:
        folders = list(projects_folder(config_dir).iterdir())
    except OSError:
        return
    for folder in folders:
        if folder.name not in explained:
            transcripts = islice(folder.glob("*.jsonl"), _TRANSCRIPTS_TRIED)
            yield from islice(filter(None, map(_starting_folder, transcripts)), 1)


def _slug(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _starting_folder(transcript: Path) -> str | None:
    try:
        found = _WORKING_FOLDER.search(read_bounded(transcript, _TRANSCRIPT_HEAD))
        return str(json.loads(found[1])) if found else None
    except (OSError, ValueError):
        return None
