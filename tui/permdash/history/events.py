"""Turns a call and its result into an event that holds no secret."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from permdash.claude.calls import Call
from permdash.claude.decisions import Rejected
from permdash.claude.reader import Exchange, Opening, TranscriptReader
from permdash.claude.transcripts import agent_name, agent_of, main_transcript, session_of
from permdash.denials.destinations import destination_of
from permdash.denials.model import Denial, Event, Location, Ran
from permdash.history.records import Sighting
from permdash.text import mask, mask_json

UNKNOWN_CALL = Call("unknown", {})
_TEXT_LIMIT = 400
_NAME_LIMIT = 120
_KEPT_INPUT_LIMIT = 1000
_MASKING_WINDOW = 16_000


class Describer:
    """Describes the exchanges of one transcript."""

    def __init__(self, reader: TranscriptReader) -> None:
        self._reader = reader

    def sighting(self, exchange: Exchange) -> Sighting:
        call, verdict, row = exchange.call or UNKNOWN_CALL, exchange.verdict, exchange.result.row
        request = exchange.request
        shortened = _shortened(call.input)
        masked = Call(call.tool, mask_json(shortened))
        destination = destination_of(Call(call.tool, shortened))
        time = row.time or (request and request.row.time) or self._reader.status.st_mtime
        cwd = (request and request.row.cwd) or row.cwd or self._project or ""
        fields = (
            exchange.id,
            time,
            _name(call.tool),
            _clipped(masked.target, _TEXT_LIMIT) if masked.input else "",
            _name(destination.name) if destination else None,
            row.session_id or self._session,
            self._agent,
            self._agent_name,
            self._project or cwd,
            cwd,
        )
        location = Location(self._reader.path, *exchange.result[1:], request.start if request else None)
        event: Event
        if isinstance(verdict, Rejected):
            label, reason = verdict.label and _name(verdict.label), _shown(verdict.reason, _TEXT_LIMIT)
            event = Denial(*fields, verdict.kind, label, reason, verdict.obstacle, location=location)
            cause = [verdict.kind, label, verdict.obstacle]
            kept = json.dumps(masked.input)
            whole = len(kept) <= _KEPT_INPUT_LIMIT and len(reason) < _TEXT_LIMIT and shortened == call.input
        else:
            event, cause, kept, whole = Ran(*fields, verdict.by, location=location), [verdict.by], "", False
        # Only masked text is hashed: a short secret could be guessed from its hash.
        identity = [event.session, cause, event.tool, masked.stable_input if request else event.id]
        digest = hashlib.blake2b(json.dumps(identity, sort_keys=True).encode(), digest_size=8).digest()
        fold = int.from_bytes(digest, signed=True)
        return Sighting(event, fold, self._is_copy(exchange, time), kept if whole else None)

    def _is_copy(self, exchange: Exchange, time: float) -> bool:
        """Whether a fork brought these rows here from another session."""
        row = exchange.result.row
        origin = (exchange.request and exchange.request.row.request_session_id) or row.session_id
        elsewhere = origin not in (None, self._session) or row.forked_from is not None
        return elsewhere or time < (self._opening.time or 0)

    @cached_property
    def _opening(self) -> Opening:
        return self._reader.opening()

    @cached_property
    def _project(self) -> str | None:
        if self._agent:
            with suppress(OSError), TranscriptReader(main_transcript(self._reader.path)) as main:
                return main.opening().cwd or self._opening.cwd
        return self._opening.cwd

    @cached_property
    def _session(self) -> str:
        return session_of(self._reader.path)

    @cached_property
    def _agent(self) -> str | None:
        return agent_of(self._reader.path)

    @cached_property
    def _agent_name(self) -> str | None:
        name = agent_name(self._reader.path) if self._agent else None
        return name and _name(name)


def _shortened(value: Any) -> Any:
    """Bounds the time that masking takes, which other threads spend waiting."""
    if isinstance(value, dict):
        return {name: _shortened(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    if not isinstance(value, str) or len(value) <= _MASKING_WINDOW:
        return value
    # The cut falls between words, since half a secret may not be recognised.
    cut = max(value.rfind(separator, 0, _MASKING_WINDOW) for separator in " \n\"'")
    kept = value[: cut + 1] if cut > _TEXT_LIMIT else value[:_MASKING_WINDOW]
    return f"{kept} … {len(value)} characters"


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _shown(text: str, limit: int) -> str:
    return _masked(_shortened(text), limit)


def _name(text: str) -> str:
    return _shown(text, _NAME_LIMIT)


@lru_cache(maxsize=128)
def _masked(text: str, limit: int) -> str:
    return _clipped(mask(text), limit)
