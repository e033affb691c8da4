"""Saving and undoing as the pane does."""

import json

from permdash.editing.history import History
from permdash.editing.preview import preview
from permdash.editing.saving import save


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
    """Laid out as git does it, without git. Returns the worktree, which lies beside the repository."""
    tree = root.with_name(f"{root.name}-tree")
    entry = root / ".git/worktrees" / tree.name
    for folder in (tree, entry):
        folder.mkdir(parents=True)
    (tree / ".git").write_text(f"gitdir: {entry.as_posix()}\n")
    (entry / "gitdir").write_text(f"{tree.as_posix()}/.git\n")
    (entry / "commondir").write_text("../..\n")
    for folder in (root / ".git", entry):
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
    return tree


def write_rules(folder, name="settings.local.json", **lists):
    path = folder / ".claude" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"permissions": lists}, indent=2) + "\n")
    return path


def record_projects(world, folders, untrusted=()):
    """As the client does for each folder that it was started in."""
    projects = {each.as_posix(): {"hasTrustDialogAccepted": each not in untrusted} for each in folders}
    (world.home / ".claude.json").write_text(json.dumps({"projects": projects}))
