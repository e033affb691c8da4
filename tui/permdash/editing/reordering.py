"""Moving an entry of any list up or down within its file."""

from permdash.settings.edits import CannotEdit, Edit, EditedList, Insert, Remove
from permdash.settings.entries import Keys, ListEntry
from permdash.settings.files import SettingsFile
from permdash.settings.setup import Setup


def shift(setup: Setup, file: SettingsFile, keys: Keys, item: ListEntry, by: int) -> Edit:
    setup.writable_path(file)
    edited = EditedList([each.value for each in file.items(*keys)])
    index = edited.find(item)
    if index is None or not 0 <= index + by < len(edited.entries):
        raise CannotEdit(f"It is already {'first' if by < 0 else 'last'} in its file's list.")
    edited.pop(index)
    insertion = Insert(keys, item.value, edited.following(index + by))
    return setup.edit(f"Reorder {keys[-1]}", (file, Remove(keys, item)), (file, insertion))
