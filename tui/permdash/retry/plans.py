"""What `r` will do: refuse, offer to resume, ask first or send. Nothing here reads or writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.claude.sessions import Session
from permdash.denials.explanation import Explanation, Prospect
from permdash.denials.model import Denial, Row
from permdash.retry import messages
from permdash.retry.outcome import Outcome, Tracked
from permdash.text import mask_json


@dataclass(frozen=True)
class Blocked:
    """A denied call, and all that is known of it now."""

    row: Row
    denial: Denial
    call: Call
    explanation: Explanation
    tracked: Tracked | None = None
    fixed: bool = False
    """A rule that lets it through has just been saved."""
    in_view: bool = False
    """All of the call was on screen when the key was pressed."""


@dataclass(frozen=True)
class Refuse:
    reason: str


@dataclass(frozen=True)
class Resume:
    command: str


@dataclass(frozen=True)
class Confirm:
    cautions: tuple[str, ...]
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Send:
    session: Session
    blocked: tuple[Blocked, ...]
    as_note: bool


Plan = Refuse | Resume | Confirm | Send


class Report(NamedTuple):
    text: str
    tone: Literal["plain", "good", "warning"] = "plain"
    sent: bool = True


def decide(
    blocked: Sequence[Blocked],
    session: Session | None,
    *,
    takes_notes: bool,
    confirmed: Confirm | None = None,
    unattended: bool = False,
) -> Plan:
    """`unattended` is for a retry that no key has just started: it may send a note, and nothing else."""
    for why in (each.explanation for each in blocked):
        if why.prospect is Prospect.NEVER:
            return Refuse(" ".join(filter(None, ("Nothing sent.", why.headline, why.remedy))))
    if session and session.waiting:
        return Refuse(f"Nothing typed: the session is {session.state}. Answer that first, then press r.")
    as_note = takes_notes and all(each.fixed or each.denial.kind is Kind.NO_VERDICT for each in blocked)
    if session and session.headless and not as_note:
        return Refuse("Nothing sent: a headless session cannot be approved. Press f to add a rule.")
    if unattended and not (session and as_note):
        obstacle = "the session takes no notes" if session else "the session has ended"
        return Refuse(f"Saved, but not retried: {obstacle}. Press r to go on.")
    if session is None:
        return Resume(messages.resume_command(blocked[0].denial))
    cautions = tuple(dict.fromkeys(filter(None, map(_risk_of_a_rerun, blocked))))
    if not as_note and (unread := _what_to_read(blocked)):
        cautions += (unread,)
    calls = tuple(each.call for each in blocked)
    answered = confirmed.cautions if confirmed and confirmed.calls == calls else ()
    if set(cautions) - set(answered):
        return Confirm(cautions, calls)
    return Send(session, tuple(blocked), as_note)


def _risk_of_a_rerun(blocked: Blocked) -> str | None:
    tracked = blocked.tracked
    if tracked and tracked.ran:
        return "It has run since it was denied. This would run it again."
    if tracked and tracked.difference:
        return f"A similar call has run since ({tracked.difference}). This could do it twice."
    if tracked and tracked.outcome in (Outcome.SENT, Outcome.RUNNING):
        return "A retry is under way. This could run it twice."
    return None


def _what_to_read(blocked: Sequence[Blocked]) -> str | None:
    """Nothing is approved until all of it has been on screen."""
    if len(blocked) > 1:
        return "One approval will name all of these. Read each."
    if not blocked[0].in_view:
        return "Part of it was folded or out of view. Read all of it."
    if mask_json(blocked[0].call.arguments) != blocked[0].call.arguments:
        return "Part of it was masked. The approval quotes it unmasked, as shown here."
    return None
