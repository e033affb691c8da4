"""Moving an entry of any list up or down within its file."""

from permdash.settings.edits import CannotEdit, Edit, Insert, Keys, ListEntry, Remove, item_at
from permdash.settings.files import SettingsFile
from permdash.settings.setup import Setup


def shift(setup: Setup, file: SettingsFile, keys: Keys, item: ListEntry, by: int) -> Edit:
    setup.writable_path(file)
    entries = [each.value for each in file.items(*keys)]
    index = item.index_in(entries)
    if index is None or not 0 <= index + by < len(entries):
        raise CannotEdit(f"It is already {'first' if by < 0 else 'last'} in its file's list.")
    del entries[index]
    before = item_at(entries, index + by) if index + by < len(entries) else None
    return setup.edit(
        f"Reorder {keys[-1]}", (file, Remove(keys, item)), (file, Insert(keys, item.value, before))
    )
