"""What a project's git repository means for its settings."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from permdash.programs import find_program, program_environment
from permdash.settings.reading import is_special, open_without_waiting, read_bounded

_LOCAL_FILE_PATTERN = b"**/.claude/settings.local.json"
_LONGEST_POINTER = 4096
_READ_BY_GIT = ("HEAD", "commondir", "config", "index", "info/exclude")


@dataclass(frozen=True)
class Repository:
    root: Path
    """The main checkout, also when the project is a worktree or a subfolder."""
    git_dir: Path

    @property
    def holds_local_file(self) -> bool:
        """Whether the client keeps the local settings file at the root, besides in the starting folder."""
        if sys.platform == "win32":
            return False
        paths = (self.root, self.root / ".git", self.root / ".claude")
        try:
            return all(os.lstat(path).st_uid == os.geteuid() for path in paths if os.path.lexists(path))
        except OSError:
            return False

    def worktrees(self) -> list[Path]:
        """The folders of its linked worktrees."""
        folders = []
        for pointer in self.git_dir.glob("worktrees/*/gitdir"):
            with suppress(OSError, ValueError):
                folders.append(_pointer(pointer).parent)
        return folders


def checkout_root(folder: Path) -> Path | None:
    """The top of the checkout or worktree that a folder lies in."""
    for each in (folder, *folder.parents):
        if os.path.isdir(each / ".git") or os.path.isfile(each / ".git"):
            return each
    return None


def find_repository(project: Path) -> Repository | None:
    top = checkout_root(project)
    if top is None:
        return None
    git_dir = _own_git_dir(top)
    # A submodule has no `commondir`, and is its own root.
    with suppress(OSError, ValueError):
        common = _pointer(git_dir / "commondir")
        # Like the client, believe a worktree only if the repository names it in turn.
        if git_dir.parent == common / "worktrees" and _pointer(git_dir / "gitdir") == _real(top) / ".git":
            return Repository(common.parent if common.name == ".git" else common, common)
    return Repository(top, git_dir)


def _own_git_dir(top: Path) -> Path:
    try:
        return _pointer(top / ".git", "gitdir:")
    except (OSError, ValueError):
        return top / ".git"


def _pointer(file: Path, prefix: str = "") -> Path:
    """The path that one of git's one-line files names."""
    text = os.fsdecode(read_bounded(file, _LONGEST_POINTER))
    return _real(file.parent / text.removeprefix(prefix).strip())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def git(folder: Path, *arguments: str) -> str | None:
    """A read-only git command's output, or None if git is missing or says no."""
    program = find_program("git")
    if program is None or _would_hang_git(folder):
        return None
    # A repository's own config could otherwise name a program for git to run.
    command = [str(program), "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=program_environment(), timeout=5
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def _would_hang_git(folder: Path) -> bool:
    top, repository = checkout_root(folder), find_repository(folder)
    git_dirs = {_own_git_dir(top), repository.git_dir} if top and repository else set()
    return any(is_special(git_dir / name) for git_dir in git_dirs for name in _READ_BY_GIT)


def is_tracked(path: Path) -> bool:
    return bool(git(path.parent, "ls-files", "--", path.name))


def keep_out_of_git(local_file: Path) -> bool:
    """Have git ignore a new local file. False if it is in a repository, and that could not be done."""
    repository = find_repository(local_file.parent)
    if not repository or git(local_file.parent, "check-ignore", local_file.name) is not None:
        return True
    exclude = _real(repository.git_dir) / "info" / "exclude"
    if not os.path.isfile(repository.git_dir / "HEAD") or _real(exclude) != exclude or is_special(exclude):
        return False
    try:
        exclude.parent.mkdir(exist_ok=True)
        with open(exclude, "ab", opener=open_without_waiting) as patterns:
            patterns.write(b"\n" + _LOCAL_FILE_PATTERN + b"\n")
    except OSError:
        return False
    return True
