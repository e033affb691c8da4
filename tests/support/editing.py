"""Saving and undoing as the pane does."""

import json

from permdash.editing.history import History
from permdash.editing.preview import preview
from permdash.editing.saving import save
from permdash.settings.repository import git


def history(world):
    return History(world.state, world.config)


def apply(world, edit):
    shown = preview(world.setup(), edit)
    save(shown, history(world))
    return shown


def take_back(world, stack="undo"):
    record = history(world).latest(stack)
    save(preview(world.setup(), record.edit), history(world), record)


def repository_with_worktree(root):
    """Returns the worktree, which lies beside the repository."""
    root.mkdir(exist_ok=True)
    git(root, "init")
    git(root, "-c", "user.name=x", "-c", "user.email=x@x.test", "commit", "--allow-empty", "-m", "x")
    git(root, "worktree", "add", f"../{root.name}-tree")
    return root.with_name(f"{root.name}-tree")


def write_rules(folder, name="settings.local.json", **lists):
    path = folder / ".claude" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"permissions": lists}, indent=2) + "\n")
    return path


def record_projects(world, folders, untrusted=()):
    """As the client does for each folder that it was started in."""
    projects = {each.as_posix(): {"hasTrustDialogAccepted": each not in untrusted} for each in folders}
    (world.home / ".claude.json").write_text(json.dumps({"projects": projects}))
