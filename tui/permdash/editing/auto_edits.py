"""The edits that the auto mode lists take. New entries go to the user's file, the only one that counts."""

from collections.abc import Sequence
from dataclasses import replace

from permdash.rules.auto_mode import DEFAULTS, Entry, Section, label_of, merge
from permdash.settings.edits import CannotEdit, Edit, EditedList, Insert, Remove, Replace, Step
from permdash.settings.places import Scope
from permdash.settings.setup import FileSteps, Setup
from permdash.settings.splicing import differences


def addition(setup: Setup, section: str, texts: Sequence[str]) -> FileSteps:
    """Steps that append rules and leave the built-ins as they are."""
    user = setup.file_for(Scope.USER)
    if _needs_marker(setup, merge(setup)[section]) and DEFAULTS not in texts:
        texts = [DEFAULTS, *texts]
    return [(user, Insert(("autoMode", section), text)) for text in texts]


def add(setup: Setup, section: str, text: str) -> Edit:
    return setup.edit(f"Add to {section}", *addition(setup, section, [_filled(text)]))


def reword(setup: Setup, entry: Entry, text: str) -> Edit:
    if text == entry.text:
        raise CannotEdit("Nothing has changed.")
    step = Replace(entry.keys, entry.item, _filled(text))
    return setup.edit(f"Edit in {entry.section}", (entry.file, step))


def delete(setup: Setup, entry: Entry) -> Edit:
    return setup.edit(f"Delete from {entry.section}", (entry.file, Remove(entry.keys, entry.item)))


def move(setup: Setup, entry: Entry, section: str, text: str) -> Edit:
    """Move an entry into a section of the user's file, perhaps reworded."""
    removal = (entry.file, Remove(entry.keys, entry.item))
    return setup.edit(f"Move to {section}", *addition(setup, section, [_filled(text)]), removal)


def switch_builtins(setup: Setup, name: str) -> Edit:
    section, user = merge(setup)[name], setup.file_for(Scope.USER)
    keys = ("autoMode", name)
    if not section.builtins_on:
        first = next(iter(user.items(*keys)), None)
        return setup.edit(f"Switch on the built-ins of {name}", (user, Insert(keys, DEFAULTS, first)))
    refuse_if_pinned(section)
    if all(entry.is_defaults for entry in section.live):
        raise CannotEdit("Add a rule of your own first: an empty section means the built-ins.")
    removals = [(entry.file, Remove(keys, entry.item)) for entry in reversed(section.markers)]
    return setup.edit(f"Switch off the built-ins of {name}", *removals)


def override_builtin(setup: Setup, name: str, builtin: str, text: str | None) -> Edit:
    """Reword one built-in rule, or with None drop it, by copying the others in place of `$defaults`."""
    section = merge(setup)[name]
    refuse_if_pinned(section)
    if not section.builtins_on or builtin not in (section.builtins or ()):
        raise CannotEdit("That built-in rule is not in effect.")
    replacement = [] if text is None else [_filled(text)]
    copies = [new for old in section.builtins or () for new in (replacement if old == builtin else [old])]
    own = own_texts(setup, name)
    place = own.index(DEFAULTS) if DEFAULTS in own else 0
    texts = [*own[:place], *copies, *(each for each in own[place:] if each != DEFAULTS)]
    if not texts and all(entry.is_defaults for entry in section.live):
        raise CannotEdit("Add a rule of your own first: an empty section means the built-ins.")
    return rewrite(setup, name, texts, f"{'Switch off' if text is None else 'Reword'} {label_of(builtin)}")


def builtin_behind(section: Section, text: str) -> str | None:
    """The built-in rule that an entry copies or rewords, where the built-ins themselves are off."""
    builtins = () if section.builtins_on else section.builtins or ()
    if text in builtins:
        return text
    label = label_of(text)
    return next((builtin for builtin in builtins if label_of(builtin) == label), None)


def own_texts(setup: Setup, section: str) -> list[str]:
    return [item.value for item in setup.file_for(Scope.USER).items("autoMode", section)]


def rewrite(setup: Setup, section: str, texts: Sequence[str], title: str) -> Edit:
    """Make the user's list hold these texts, touching only the entries that differ."""
    user, keys = setup.file_for(Scope.USER), ("autoMode", section)
    items = user.items(*keys)
    edited = EditedList([item.value for item in items])
    steps: list[Step] = []
    # From the end, so that no step changes the occurrence that a later one names.
    for start, end, new_start, new_end in reversed([*differences([*map(str, edited.entries)], texts)]):
        for index in reversed(range(start, end)):
            steps.append(Remove(keys, items[index]))
            edited.pop(index)
        for index, text in enumerate(texts[new_start:new_end], start):
            steps.append(Insert(keys, text, edited.following(index)))
            edited.insert(index, text)
    if not steps:
        raise CannotEdit("Nothing has changed.")
    return setup.edit(title, *((user, step) for step in steps))


def as_document(setup: Setup, section: str) -> str:
    """The user's list, an entry to a line. An entry's further lines start with a tab."""
    marker = [DEFAULTS] if _needs_marker(setup, merge(setup)[section]) else []
    return "".join(str(text).replace("\n", "\n\t") + "\n" for text in (*marker, *own_texts(setup, section)))


def from_document(setup: Setup, section: str, opened: str, edited: str) -> Edit:
    """The changes from `opened` to `edited`, on top of whatever else has changed in the file meanwhile."""
    base, texts, current = (_entries_of(each) for each in (opened, edited, as_document(setup, section)))
    if texts == base:
        raise CannotEdit("Nothing has changed.")
    texts = [text for text in texts if text in current or text not in base]
    texts += [text for text in current if text not in base and text not in texts]
    return rewrite(setup, section, texts, f"Edit {section}")


def _entries_of(document: str) -> list[str]:
    texts: list[str] = []
    for line in document.split("\n"):
        if texts and line.startswith("\t"):
            texts[-1] += "\n" + line[1:]
        elif line.strip():
            texts.append(line)
    return texts


def reset(setup: Setup) -> Edit:
    user = setup.file_for(Scope.USER)
    if "autoMode" not in user.data:
        raise CannotEdit(f"{user.short_name} has no autoMode block.")
    edit = setup.edit("Reset auto mode", (user, user.drop(("autoMode",))))
    return replace(edit, cautions=("This removes all your auto mode rules and classifyAllShell.",))


def _needs_marker(setup: Setup, section: Section) -> bool:
    """Whether the user's first entry would displace built-ins that are on now."""
    return section.expands_defaults and section.builtins_on and not own_texts(setup, section.name)


def refuse_if_pinned(section: Section) -> None:
    if section.why_pinned:
        raise CannotEdit(section.why_pinned)


def _filled(text: str) -> str:
    if not text.strip():
        raise CannotEdit("The rule is empty.")
    return text
