"""What surrounded an event, reread from its transcript. All of it is raw: mask it to show it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from permdash.claude.calls import Call
from permdash.claude.decisions import Rejected
from permdash.claude.denial_formats import verdict_of
from permdash.claude.reader import TranscriptReader
from permdash.claude.transcripts import main_transcript
from permdash.denials.model import Denial, Event


@dataclass(frozen=True, slots=True)
class Context:
    call: Call | None = None
    """None if the transcript no longer holds it."""
    reason: str = ""
    title: str | None = None
    prompt: str | None = None
    """What the person last asked before it; for a subagent, in the parent session."""
    mode: str | None = None


def context_of(event: Event) -> Context:
    context = exchange_of(event)
    path = main_transcript(event.location.path)
    with suppress(OSError, ValueError), TranscriptReader(path) as main:
        offset = event.location.start if path == event.location.path else main.offset_at(event.time)
        prompt, mode = main.prompt_before(offset), main.mode_before(offset)
        return replace(context, title=main.title(), prompt=prompt, mode=mode)
    return context


def exchange_of(event: Event) -> Context:
    """Only what the rows of the call and its result say: no title, prompt or mode."""
    at = event.location
    context = Context(reason=event.reason if isinstance(event, Denial) else "")
    with suppress(OSError, ValueError), TranscriptReader(at.path) as reader:
        if at.call_start is not None and (request := reader.row_at(at.call_start)):
            context = replace(context, call=request.calls.get(event.id))
        if (row := reader.row_at(at.start)) and (result := row.results.get(event.id)):
            verdict = verdict_of(row, result)
            reason = verdict.reason if isinstance(verdict, Rejected) else ""
            context = replace(context, reason=reason)
    return context


def session_title(event: Event) -> str | None:
    with suppress(OSError, ValueError), TranscriptReader(main_transcript(event.location.path)) as main:
        return main.title()
    return None
