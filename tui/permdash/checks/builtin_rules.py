"""Checks on the built-in rules: lost, misspelt, copied, or changed by an upgrade."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from permdash.checks.builtin_history import changes, paired_differences, predecessor
from permdash.checks.model import Finding, Remedy, Severity, listed, quoted, remedy
from permdash.claude.client import Builtins
from permdash.denials.slots import slot_of
from permdash.editing import auto_edits
from permdash.phrases import count
from permdash.rules.auto_mode import DEFAULTS, Section, label_of, looks_like_defaults, merge
from permdash.settings.edits import Replace
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

# Someone may reword a few rules by hand; more than this, and the copy is of another release.
_MOST_REWORDED = 5


def builtins_not_in_effect(setup: Setup, known: Sequence[Builtins]) -> Iterator[Finding]:
    """A policy is judged without the person's own lists, which would mend it for them alone."""
    for scope in (Scope.USER, Scope.FLAG, Scope.MANAGED):
        view = setup.judging(scope)
        for section in merge(view).values():
            for finding in (*_misspelt_defaults(view, section), *_without_defaults(view, section, known)):
                is_own = finding.file and finding.file.scope.editable and scope is Scope.USER
                if is_own or (finding.file and finding.file.scope is scope):
                    yield finding


def _misspelt_defaults(setup: Setup, section: Section) -> Iterator[Finding]:
    for entry in section.live:
        if looks_like_defaults(entry.text):
            loss = "" if section.builtins_on else f" {_loss(section)}"
            yield Finding(
                "misspelt-defaults",
                "warning" if section.builtins_on else "error",
                entry.file,
                f"Misspelt {DEFAULTS} in {section.name}",
                f"{quoted(entry.text)} in {section.name} is read as an ordinary rule.{loss}",
                f"{section.name} {entry.item}",
                remedy(setup, entry.file, f"Correct {DEFAULTS}", Replace(entry.keys, entry.item, DEFAULTS)),
            )


def _without_defaults(setup: Setup, section: Section, known: Sequence[Builtins]) -> Iterator[Finding]:
    """One finding for a section without `$defaults`: stale, a deliberate copy, or a loss."""
    if section.builtins_on or any(looks_like_defaults(entry.text) for entry in section.live):
        return
    if stale := _stale_copy(setup, section, known) or _copy_of_unknown_release(setup, section):
        yield stale
    elif _is_copy(section):
        yield from _deliberate_copy(section)
    elif section.expands_defaults:
        yield _lost(setup, section)


def builtins_changed(setup: Setup, known: Sequence[Builtins]) -> Iterator[Finding]:
    if setup.builtins and (old := predecessor(setup.builtins, known)):
        tally = Counter(change.kind for change in changes(old, setup.builtins))
        if tally:
            summary = ", ".join(f"{number} {kind}" for kind, number in sorted(tally.items()))
            message = f"Built-in rules since {old.release}: {summary}. The pane shows them word by word."
            yield Finding("builtins-changed", "note", None, "The built-ins changed", message, old.release)


def _missing(section: Section) -> list[str]:
    present = {slot_of(entry.text) for entry in section.live}
    return [label_of(text) for text in section.builtins or () if slot_of(text) not in present]


def _loss(section: Section) -> str:
    if section.builtins is None:
        return "All its built-ins are off."
    missing = _missing(section)
    return f"Lost: {count(len(missing), 'built-in')} ({listed(missing)})."


def _is_copy(section: Section) -> bool:
    """Whether the list spells out the built-ins, as an override or `/auto-mode-setup` does."""
    texts = [entry.text for entry in section.live]
    slots = sum(text.lstrip("- ").startswith("**") for text in texts)
    if section.name == "environment" and slots and (slots > 9 or any(text.startswith("#") for text in texts)):
        return True
    return bool(section.builtins) and 2 * len(_missing(section)) <= len(section.builtins or ())


def _lost(setup: Setup, section: Section) -> Finding:
    file = section.live[0].file
    whose = "" if file.scope.editable else " for everyone whose own list lacks it"
    fix = Remedy(f"Add {DEFAULTS}", partial(auto_edits.switch_builtins, setup, section.name))
    return Finding(
        "builtins-off",
        "warning",
        file,
        f"Built-ins are off in {section.name}",
        f"{section.name} has no {DEFAULTS}, so its entries replace the built-ins{whose}. {_loss(section)}",
        section.name,
        fix if file.scope is Scope.USER else None,
    )


def _reworded(section: Section) -> list[str]:
    current = {slot_of(text): text for text in section.builtins or ()}
    texts = [entry.text for entry in section.live] if section.name != "environment" else []
    return [label_of(text) for text in texts if current.get(slot_of(text), text) != text]


def _deliberate_copy(section: Section) -> Iterator[Finding]:
    missing, reworded = _missing(section), _reworded(section)
    if missing or section.name != "environment":
        message = f"{section.name} spells out its built-ins, so an upgrade does not update them."
        message += f" Left out: {listed(missing)}." if missing else ""
        message += f" Worded otherwise than the installed ones: {listed(reworded)}." if reworded else ""
        file, title = section.live[0].file, f"Copied built-ins in {section.name}"
        yield Finding("builtins-copied", "note", file, title, message, f"{section.name} {missing} {reworded}")


def _stale_copy(setup: Setup, section: Section, known: Sequence[Builtins]) -> Finding | None:
    current, texts = section.builtins, [entry.text for entry in section.live]
    if not current or not setup.builtins:
        return None
    held = set(texts)

    def fit(release: Builtins) -> tuple[int, int]:
        rules = release.rules[section.name]
        return len(held.intersection(rules)), -len(rules)

    base = max((setup.builtins, *reversed(known)), key=fit)
    copied, size = fit(base)
    if not copied or (2 * copied < -size and not _is_copy(section)):
        return None
    labels = {slot_of(text) for text in texts}
    # A rule that the person removed or reworded is not held, so it stays their way.
    upstream = [
        (was, now)
        for was, now in paired_differences(base.rules[section.name], current)
        if (was in held if was else slot_of(now) not in labels)
    ]
    if not upstream:
        return None
    # With additions alone, the person may have switched those very rules off.
    is_certain = section.name != "environment" and any(was for was, _ in upstream)
    severity: Severity = "warning" if is_certain else "note"
    names = listed([label_of(now or was) for was, now in upstream])
    message = f"{section.name} copies the built-ins of {base.release}. Changed since: {names}."
    updated = _updated(auto_edits.own_texts(setup, section.name), upstream)
    return _stale(setup, section, severity, message, "Take the upstream changes", updated)


def _updated(own: list[str], upstream: list[tuple[str, str]]) -> list[str]:
    successors = {was: now for was, now in upstream if was}
    kept = [successors.get(text, text) for text in own if successors.get(text) != ""]
    return kept + [now for was, now in upstream if not was]


def _copy_of_unknown_release(setup: Setup, section: Section) -> Finding | None:
    current, differing = set(map(slot_of, section.builtins or ())), _reworded(section)
    if len(differing) <= _MOST_REWORDED:
        return None
    missing = _missing(section)
    lacks = f", and it lacks {listed(missing)}" if missing else ""
    message = f"{section.name} copies another release's built-ins: {len(differing)} differ{lacks}."
    message += " That release is not on record, so your own rewordings cannot be told apart."
    own = [text for text in auto_edits.own_texts(setup, section.name) if slot_of(text) not in current]
    return _stale(setup, section, "warning", message, f"Replace the copies by {DEFAULTS}", [DEFAULTS, *own])


def _stale(
    setup: Setup, section: Section, severity: Severity, message: str, action: str, texts: list[str]
) -> Finding:
    labels = set(map(slot_of, section.builtins or ()))
    file = next((each for each in section.live if slot_of(each.text) in labels), section.live[0]).file
    fix = Remedy(action, partial(auto_edits.rewrite, setup, section.name, texts, action))
    title = f"Stale built-ins in {section.name}"
    return Finding(
        "builtins-stale", severity, file, title, message, message, fix if file.scope is Scope.USER else None
    )
