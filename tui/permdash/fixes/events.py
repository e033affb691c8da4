"""What an event was to the person, which decides the fixes that suit it."""

from permdash.claude.decisions import Kind
from permdash.denials.explanation import mode_of
from permdash.denials.model import Denial, Event, Ran
from permdash.denials.waiting import Waiting


def is_block(event: Event) -> bool:
    """Whether the classifier blocked it, also where that became a prompt."""
    if isinstance(event, Waiting):
        return event.is_block
    if isinstance(event, Ran):
        return event.by == "override"
    return isinstance(event, Denial) and event.kind is Kind.CLASSIFIER


def is_prompt(event: Event) -> bool:
    """Whether the person is being asked about it or said yes, for another reason than a block."""
    if isinstance(event, Waiting):
        return not event.is_block
    return isinstance(event, Ran) and event.by == "person"


def mode_for(event: Event) -> str | None:
    """The mode in which a fix has to work. Auto mode prompts only after a block or for an ask rule."""
    if is_block(event):
        return "auto"
    return "default" if is_prompt(event) else mode_of(event)
