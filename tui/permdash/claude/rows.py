"""The fields of a transcript row that permdash reads. A field of an unexpected shape counts as absent."""

import json
import re
from contextlib import suppress
from datetime import datetime
from itertools import accumulate
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from permdash.claude.calls import Call
from permdash.claude.lenient import fitting_parts

_Id = Annotated[str, Meta(min_length=1, max_length=200)]
_Folder = Annotated[str, Meta(max_length=4096, pattern=r"^[^\x00]+$")]
_Time = Annotated[datetime, Meta(tz=True)]

VALUE_LIMIT = 500_000
_DEEPEST = 200
# The years 1971 to 2999, in seconds.
_EARLIEST, _LATEST = 31_536_000, 32_503_680_000
_MOST_SECONDS = 2e10
"""A time that is written as a larger number is in milliseconds."""
_ALL_BUT_OPENERS = bytes(range(256)).translate(None, b"[{")
_ALL_BUT_MARKS = bytes(range(256)).translate(None, b'[]{},"')
ROW_START = b'{"parentUuid"'
_ESCAPES = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"


class _Text(Struct, gc=False):
    text: str


def _joined(content: str | list[_Text] | None) -> str:
    return "\n".join(part.text for part in content) if isinstance(content, list) else content or ""


class Block(Struct, gc=False):
    type: str | None = None
    text: str | None = None
    id: _Id | None = None
    name: str | None = None
    input: dict[str, Any] | None = None
    tool_use_id: _Id | None = None
    is_error: bool | None = None
    content: str | list[_Text] | None = None

    @property
    def output(self) -> str:
        return _joined(self.content)


class _Message(Struct, gc=False):
    content: str | list[Block]
    id: str | None = None
    stop_reason: str | None = None


class _Decision(Struct, gc=False, rename="camel"):
    decision: str | None = None
    source: str | None = None
    reason_type: str | None = None
    reason_code: str | None = None
    classifier_category: str | None = None


class _Refusal(Struct, gc=False):
    lead: str | None = None
    advice: str | None = None


class _Origin(Struct, gc=False):
    kind: str


class _Attachment(Struct, gc=False, rename="camel"):
    type: str
    prompt: str | list[_Text] | None = None
    origin: _Origin | None = None
    is_meta: bool | None = None

    @property
    def text(self) -> str:
        return _joined(self.prompt)


class TranscriptRow(Struct, gc=False, rename="camel"):
    type: str | None = None
    subtype: str | None = None
    timestamp: _Time | float | None = None
    cwd: _Folder | None = None
    session_id: _Id | None = None
    request_session_id: str | None = None
    forked_from: Any = None
    message: _Message | None = None

    tool_denial_kind: Any = None
    tool_denial_by_person: bool | None = None
    tool_refusal: _Refusal | None = None
    tool_denial_note: _Text | None = None
    permission_decision: _Decision | None = None
    sandboxed: bool | None = None

    permission_mode: str | None = None
    origin: _Origin | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    attachment: _Attachment | None = None
    operation: str | None = None
    content: str | None = None
    commands: list[str] | None = None
    ai_title: str | None = None
    custom_title: str | None = None

    @property
    def time(self) -> float | None:
        moment = self.timestamp or 0
        if isinstance(moment, datetime):
            moment = moment.timestamp()
        elif moment > _MOST_SECONDS:
            moment /= 1000
        return moment if _EARLIEST < moment < _LATEST else None

    @property
    def message_id(self) -> str | None:
        """Shared by calls that the model made at once."""
        return self.message.id if self.message else None

    @property
    def calls(self) -> dict[str, Call]:
        return {
            block.id: Call(block.name, block.input or {})
            for block in self._blocks("assistant")
            if block.type == "tool_use" and block.id and block.name
        }

    @property
    def results(self) -> dict[str, Block]:
        return {
            block.tool_use_id: block
            for block in self._blocks("user")
            if block.type == "tool_result" and block.tool_use_id
        }

    @property
    def user_text(self) -> str:
        if self.type == "user" and self.message and isinstance(self.message.content, str):
            return self.message.content
        return "\n".join(block.text for block in self._blocks("user") if block.type == "text" and block.text)

    def _blocks(self, row_type: str) -> list[Block]:
        # Rows of other types quote these blocks.
        if self.type != row_type or not self.message or isinstance(self.message.content, str):
            return []
        return self.message.content


_decode = msgspec.json.Decoder(TranscriptRow).decode


def parse(data: bytes) -> TranscriptRow | None:
    """None if the line holds no row that can be read."""
    return parse_whole(data) or salvage(data)


def parse_whole(data: bytes) -> TranscriptRow | None:
    if _is_past_the_limits(data):
        return None
    try:
        return _decode(data)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return _parse_leniently(data)


def _parse_leniently(data: bytes) -> TranscriptRow | None:
    """For a row with broken text, a NaN or a field of an unexpected shape."""
    with suppress(ValueError, RecursionError):
        row: TranscriptRow | None = fitting_parts(json.loads(_well_formed(data)), TranscriptRow)
        return row
    return None


def salvage(data: bytes) -> TranscriptRow | None:
    """After a crash, the next row is appended to the torn one."""
    start = data.rfind(ROW_START)
    return parse_whole(data[start:]) if start > 0 else None


def _is_past_the_limits(data: bytes) -> bool:
    """A parsed value takes far more memory than its text, and deep nesting overflows what walks it."""
    if len(data) <= VALUE_LIMIT and len(data.translate(None, _ALL_BUT_OPENERS)) <= _DEEPEST:
        return False
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _ALL_BUT_MARKS)
    structure = re.sub(rb'"[^"]*+"?', b"", marks)
    if structure.count(b",") > VALUE_LIMIT:
        return True
    depths = accumulate(1 if mark in b"[{" else -1 for mark in structure.replace(b",", b""))
    return any(depth > _DEEPEST for depth in depths)


def _well_formed(data: bytes) -> str:
    """Invalid UTF-8 and lone surrogates become U+FFFD."""
    text = data.decode("utf-8-sig", errors="replace")
    return re.sub(_ESCAPES, lambda found: "\ufffd" if found[1] else found[0], text)
