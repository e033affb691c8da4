"""What rows say besides calls and results: messages, titles, native retries and the ends of turns."""

import json
import re
from enum import Enum, auto

from permdash.claude.calls import Call
from permdash.claude.rows import TranscriptRow

# The client records its own commands and notices as if the person had said them.
_NOT_SAID = (
    r"\s*(?:<(?:command-|local-command-|bash-|task-notification|system-reminder)|\[Request interrupted)"
)


class Speaker(Enum):
    PERSON = auto()
    PEER = auto()
    QUEUE = auto()
    """Someone whose message waits to be delivered."""


def message_in(row: TranscriptRow) -> tuple[Speaker, str] | None:
    if row.type == "queue-operation":
        return (Speaker.QUEUE, row.content) if row.operation == "enqueue" and row.content else None
    if row.type == "attachment" and row.attachment and row.attachment.type == "queued_command":
        text, origin, is_meta = row.attachment.text, row.attachment.origin, row.attachment.is_meta
    else:
        text, origin, is_meta = row.user_text, row.origin, row.is_meta or row.is_compact_summary
    if not text:
        return None
    if origin and origin.kind != "human":
        return (Speaker.PEER, text) if origin.kind == "peer" else None
    return None if is_meta or re.match(_NOT_SAID, text) else (Speaker.PERSON, text)


def title_in(row: TranscriptRow) -> str | None:
    return {"ai-title": row.ai_title, "custom-title": row.custom_title}.get(row.type or "")


def ends_turn(row: TranscriptRow) -> bool:
    if row.type == "assistant":
        return row.message is not None and row.message.stop_reason in ("end_turn", "stop_sequence", "refusal")
    return row.subtype == "turn_duration" or row.user_text.startswith("[Request interrupted")


def retries_natively(row: TranscriptRow, call: Call) -> bool:
    """Such a row has no id: it names a command by its text, and any other call as JSON."""
    if row.type != "system" or row.subtype != "permission_retry":
        return False
    return any(named == call.target or _names_as_json(named, call) for named in row.commands or ())


def _names_as_json(named: str, call: Call) -> bool:
    try:
        fields = json.loads(named)
        return call.repeats(Call(fields["tool"], fields["input"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False
