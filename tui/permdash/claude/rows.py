"""The fields of a transcript row that permdash reads. A field of an unexpected shape counts as absent."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    OnErrorOmit,
    ValidationError,
)
from pydantic.alias_generators import to_camel
from pydantic_core import core_schema

from permdash.claude.calls import Call

T = TypeVar("T")
_Maybe = Annotated[
    T | None,
    GetPydanticSchema(
        lambda source, build: core_schema.with_default_schema(build(source), default=None, on_error="default")
    ),
]
_Id = Annotated[str, Field(min_length=1, max_length=200)]
_Folder = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]+$")]
_Time = Annotated[
    AwareDatetime, Field(gt=datetime(1971, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))
]

VALUE_LIMIT = 500_000
_STRING = rb'"(?:[^"\\]++|\\.)*+"?'
_ROW_START = b'{"parentUuid"'
_ESCAPES = r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"


class _Text(BaseModel):
    text: str


def _joined(content: str | list[_Text] | None) -> str:
    return "\n".join(part.text for part in content) if isinstance(content, list) else content or ""


class Block(BaseModel):
    type: _Maybe[str] = None
    text: _Maybe[str] = None
    id: _Maybe[_Id] = None
    name: _Maybe[str] = None
    input: _Maybe[dict[str, Any]] = None
    tool_use_id: _Maybe[_Id] = None
    is_error: _Maybe[bool] = None
    content: _Maybe[str | list[OnErrorOmit[_Text]]] = None

    @property
    def output(self) -> str:
        return _joined(self.content)


class _Message(BaseModel):
    id: _Maybe[str] = None
    stop_reason: _Maybe[str] = None
    content: str | list[OnErrorOmit[Block]]


class _CamelCase(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Decision(_CamelCase):
    decision: _Maybe[str] = None
    source: _Maybe[str] = None
    reason_type: _Maybe[str] = None
    reason_code: _Maybe[str] = None
    classifier_category: _Maybe[str] = None


class _Refusal(BaseModel):
    lead: _Maybe[str] = None
    advice: _Maybe[str] = None


class _Origin(BaseModel):
    kind: str


class _Attachment(_CamelCase):
    type: str
    prompt: _Maybe[str | list[OnErrorOmit[_Text]]] = None
    origin: _Maybe[_Origin] = None
    is_meta: _Maybe[bool] = None

    @property
    def text(self) -> str:
        return _joined(self.prompt)


class TranscriptRow(_CamelCase):
    type: _Maybe[str] = None
    subtype: _Maybe[str] = None
    timestamp: _Maybe[_Time] = None
    cwd: _Maybe[_Folder] = None
    session_id: _Maybe[_Id] = None
    request_session_id: _Maybe[str] = None
    forked_from: Any = None
    message: _Maybe[_Message] = None

    tool_denial_kind: Any = None
    tool_denial_by_person: _Maybe[bool] = None
    tool_refusal: _Maybe[_Refusal] = None
    tool_denial_note: _Maybe[_Text] = None
    permission_decision: _Maybe[_Decision] = None
    sandboxed: _Maybe[bool] = None

    permission_mode: _Maybe[str] = None
    origin: _Maybe[_Origin] = None
    is_meta: _Maybe[bool] = None
    is_compact_summary: _Maybe[bool] = None
    attachment: _Maybe[_Attachment] = None
    operation: _Maybe[str] = None
    content: _Maybe[str] = None
    commands: _Maybe[list[OnErrorOmit[str]]] = None
    ai_title: _Maybe[str] = None
    custom_title: _Maybe[str] = None

    @property
    def time(self) -> float | None:
        return self.timestamp.timestamp() if self.timestamp else None

    @property
    def message_id(self) -> str | None:
        """Shared by calls that the model made at once."""
        return self.message.id if self.message else None

    @property
    def calls(self) -> dict[str, Call]:
        blocks = self._blocks("assistant", "tool_use")
        return {block.id: Call(block.name, block.input or {}) for block in blocks if block.id and block.name}

    @property
    def results(self) -> dict[str, Block]:
        return {
            block.tool_use_id: block for block in self._blocks("user", "tool_result") if block.tool_use_id
        }

    @property
    def user_text(self) -> str:
        if self.type == "user" and self.message and isinstance(self.message.content, str):
            return self.message.content
        return "\n".join(block.text for block in self._blocks("user", "text") if block.text)

    def _blocks(self, row_type: str, block_type: str) -> list[Block]:
        # Rows of other types quote these blocks.
        if self.type != row_type or not self.message or isinstance(self.message.content, str):
            return []
        return [block for block in self.message.content if block.type == block_type]


def parse(data: bytes) -> TranscriptRow | None:
    """None if the line holds no row that can be read."""
    return parse_whole(data) or salvage(data)


def parse_whole(data: bytes) -> TranscriptRow | None:
    if _has_too_many_values(data):
        return None
    with suppress(ValidationError):
        return TranscriptRow.model_validate_json(data)
    with suppress(ValidationError):
        return TranscriptRow.model_validate_json(_well_formed(data))
    return None


def salvage(data: bytes) -> TranscriptRow | None:
    """After a crash, the next row is appended to the torn one."""
    start = data.rfind(_ROW_START)
    return parse_whole(data[start:]) if start > 0 else None


def _has_too_many_values(data: bytes) -> bool:
    """A parsed value takes far more memory than its text, and the parser aborts if it gets none."""
    if len(data) <= VALUE_LIMIT or data.count(b",") <= VALUE_LIMIT:
        return False
    return re.sub(_STRING, b"", data).count(b",") > VALUE_LIMIT


def _well_formed(data: bytes) -> str:
    """Invalid UTF-8 and lone surrogates become U+FFFD."""
    text = data.decode("utf-8-sig", errors="replace")
    return re.sub(_ESCAPES, lambda found: "\ufffd" if found[1] else found[0], text)
