"""The repository that a git worktree belongs to, also after the worktree is deleted."""

import os
import re
from pathlib import Path

from permdash.settings.repository import checkout_root, find_repository

_CLIENTS_OWN = re.compile(r"(?P<owner>.+?)[/\\]\.claude[/\\]worktrees[/\\][^/\\]")
# Such as shop/.worktrees/1, shop/worktrees/1, shop.worktrees/1 and shop-worktrees/1.
_CUSTOMARY = re.compile(
    r"(?P<owner>.+?)(?:[/\\]\.(?:claude-worktrees|worktrees?|trees|wt)|[/\\._-]worktrees)[/\\][^/\\]+"
)


def checkout_of(folder: str) -> str:
    """The main checkout, for a folder in a linked worktree. Any other folder stays as it is.

    Once a worktree is deleted, only the place where it lay can tell.
    """
    if not os.path.isabs(folder) and not folder.startswith("/"):
        return folder
    exists = os.path.isdir(folder)
    if exists and (checkout := _by_git(Path(folder))):
        return checkout
    found = _CLIENTS_OWN.match(folder)
    if not found and not exists:
        found = _CUSTOMARY.match(folder)
    if not found:
        return folder
    owner = Path(found["owner"])
    if owner == Path.home() or (owner.parent == Path.home() and owner.name.startswith(".")):
        # A folder for the worktrees of all repositories, as in ~/.claude-worktrees/shop/1.
        return _by_sibling(Path(folder)) or (found[0] if found.re is _CUSTOMARY else folder)
    return found["owner"]


def _by_git(folder: Path) -> str | None:
    repository = find_repository(folder)
    if not repository or repository.root == checkout_root(folder):
        return None
    # A bare repository is often hidden in the project's folder, as shop/.bare.
    hidden = repository.root == repository.git_dir and repository.root.name.startswith(".")
    return str(repository.root.parent if hidden else repository.root)


def _by_sibling(folder: Path) -> str | None:
    """The repository of the worktrees beside a deleted one, if their folder is named after it."""
    try:
        siblings = list(folder.parent.iterdir())
    except (OSError, ValueError):
        return None
    checkouts = filter(None, map(_by_git, siblings[:20]))
    return next((each for each in checkouts if Path(each).name == folder.parent.name), None)
