"""Saving and undoing as the pane does."""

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
