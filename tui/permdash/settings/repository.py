"""What a project's git repository means for its settings."""

import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_LOCAL_FILE_PATTERN = b"**/.claude/settings.local.json"


@dataclass(frozen=True)
class Repository:
    root: Path
    """The main checkout, also when the project is a worktree or a subfolder."""
    git_dir: Path


def find_repository(project: Path) -> Repository | None:
    for folder in (project, *project.parents):
        marker = folder / ".git"
        if os.path.isdir(marker):
            return Repository(folder, marker)
        if os.path.isfile(marker):
            return _follow_link(folder, marker)
    return None


def _follow_link(folder: Path, marker: Path) -> Repository:
    git_dir = marker
    # A submodule has no `commondir`, and is its own root.
    with suppress(OSError, ValueError):
        git_dir = folder / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        common = (git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).strip()).resolve()
        return Repository(common.parent if common.name == ".git" else common, common)
    return Repository(folder, git_dir)


def git(folder: Path, *arguments: str) -> str | None:
    """A read-only git command's output, or None if git is missing or says no."""
    # A repository's own config could otherwise name a program for git to run.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)


def is_tracked(path: Path) -> bool:
    return bool(git(path.parent, "ls-files", "--", path.name))


def keep_out_of_git(local_file: Path) -> None:
    repository = find_repository(local_file.parent)
    if repository and git(local_file.parent, "check-ignore", local_file.name) is None:
        exclude = repository.git_dir / "info" / "exclude"
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("ab") as patterns:
            patterns.write(b"\n" + _LOCAL_FILE_PATTERN + b"\n")
