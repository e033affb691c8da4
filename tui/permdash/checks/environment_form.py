"""The `environment` list as a form: the installed client's slots, what fills them, and what could."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from permdash.claude.decisions import Kind
from permdash.denials.addresses import Destination
from permdash.denials.context import exchange_of
from permdash.denials.destinations import destination_of
from permdash.denials.model import Denial, Group
from permdash.denials.slots import (
    TRUST_CAUTION,
    TRUST_SLOTS,
    git_remotes,
    is_named,
    slot_of,
    trust_value,
    turns_on_trust,
)
from permdash.rules.auto_mode import Entry, Section, label_of, merge
from permdash.settings.setup import Setup

SlotGroup = Literal["context", "trust", "sensitivity"]
_MOST_GROUPS = 30
_CAUTIONS = {
    "trust": TRUST_CAUTION,
    "sensitivity": "Once you name targets here, the built-in guess stops applying. Name them all.",
}


@dataclass(frozen=True)
class Proposal:
    value: str
    why: str


@dataclass(frozen=True)
class Slot:
    name: str
    group: SlotGroup
    builtin: str
    """What the slot says while nothing fills it."""
    entries: tuple[Entry, ...]
    proposals: tuple[Proposal, ...]
    caution: str | None


def slots(setup: Setup, repeated: Sequence[Group] = ()) -> list[Slot]:
    """In the client's order; none without a client. `repeated` is denials grouped by destination."""
    environment = merge(setup)["environment"]
    proposals = _proposals(setup, environment, repeated)
    found = []
    for text in environment.builtins or ():
        name, group = label_of(text), _group(label_of(text))
        entries = tuple(entry for entry in environment.live if _fills(entry.text, text))
        offered = tuple(proposals.get(name, {}).values())
        found.append(Slot(name, group, _value(text), entries, offered, _CAUTIONS.get(group)))
    return found


def _value(text: str) -> str:
    return text.partition(":")[2].lstrip("* ").strip()


def _fills(text: str, builtin: str) -> bool:
    """Whether an entry gives this built-in slot a value. A copy of the built-in text does not."""
    unfilled = _value(text) == _value(builtin) or _value(text).startswith("None configured")
    return slot_of(text) == slot_of(builtin) and not unfilled


def _group(name: str) -> SlotGroup:
    """A slot's group is read off its name, so that a slot of a later release gets one too."""
    if name in TRUST_SLOTS.values() or name.startswith("Trusted"):
        return "trust"
    return "sensitivity" if re.match(r"Sensitive|Protected (?!deployment)", name) else "context"


def _proposals(
    setup: Setup, environment: Section, repeated: Sequence[Group]
) -> dict[str, dict[str, Proposal]]:
    by_slot: dict[str, dict[str, Proposal]] = {}
    for destination, why in _candidates(setup, repeated):
        if destination.trustable and not is_named(destination, environment):
            proposal = Proposal(trust_value(destination), why)
            by_slot.setdefault(TRUST_SLOTS[destination.kind], {}).setdefault(destination.name, proposal)
    return by_slot


def _candidates(setup: Setup, repeated: Sequence[Group]) -> Iterator[tuple[Destination, str]]:
    for name, destination in git_remotes(setup.places.project).items():
        yield destination, f"this project's remote {name}"
    for group in [group for group in repeated if group.key and group.count > 1][:_MOST_GROUPS]:
        newest = group.newest
        if isinstance(newest, Denial) and newest.kind is Kind.CLASSIFIER and turns_on_trust(newest.label):
            # A name alone does not say whether it is a registry, a git host or a web site.
            call = exchange_of(newest).call
            if call and (chosen := destination_of(call)):
                yield chosen, f"denied {group.count} times; Claude chose it"
