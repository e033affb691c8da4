"""Turns a call and its result into an event that holds no secret."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from permdash.claude.calls import Call
from permdash.claude.decisions import RecordedDecision, Rejected
from permdash.claude.reader import Exchange, Opening, TranscriptReader
from permdash.claude.transcripts import agent_name, agent_of, main_transcript, session_of, storable
from permdash.denials.act.ranking import act_of, acts_of
from permdash.denials.destinations import destination_of
from permdash.denials.model import Denial, Event, Location, Ran
from permdash.history.records import Sighting, encode
from permdash.history.tables import filter_columns
from permdash.settings.worktrees import checkout_of
from permdash.text import clip_json, mask, mask_json

UNKNOWN_CALL = Call("unknown", {})
_TEXT_LIMIT = 400
_NAME_LIMIT = 120
_KEPT_INPUT_LIMIT = 4000
_sorted_json = json.JSONEncoder(sort_keys=True).encode


class _CallForms(NamedTuple):
    """Where a step changes nothing, its result is the same object."""

    raw: Call
    clipped: Call
    masked: Call
    """Clipped, then masked."""


def _forms_of(exchange: Exchange) -> _CallForms:
    raw = exchange.call or UNKNOWN_CALL
    clipped = _with_input(raw, clip_json(raw.input))
    return _CallForms(raw, clipped, _with_input(clipped, mask_json(clipped.input)))


def _with_input(call: Call, tool_input: dict[str, Any]) -> Call:
    return call if tool_input == call.input else Call(call.tool, tool_input)


class Describer:
    """Describes the exchanges of one transcript."""

    def __init__(self, reader: TranscriptReader, prefers: Callable[[str], bool] | None = None) -> None:
        """`prefers` picks the act by its text, where another part matters than the riskiest."""
        self._reader, self._prefers = reader, prefers

    def event(self, exchange: Exchange) -> Event:
        return self._event(exchange, _forms_of(exchange))

    def sighting(self, exchange: Exchange) -> Sighting:
        call = _forms_of(exchange)
        event = self._event(exchange, call)
        kept = None
        if isinstance(event, Denial) and len(event.reason) < _TEXT_LIMIT and call.clipped is call.raw:
            kept = json.dumps(call.masked.input)
            kept = kept if len(kept) <= _KEPT_INPUT_LIMIT else None
        return Sighting(
            event.id,
            exchange.result.end,
            event.time,
            encode(event),
            filter_columns(event),
            self._fold(exchange, event, call),
            self._is_copy(exchange, event.time),
            kept,
        )

    def _fold(self, exchange: Exchange, event: Event, call: _CallForms) -> int:
        stable = call.raw.stable_input
        identity = [
            event.session,
            _cause(exchange.verdict),
            event.tool,
            stable if exchange.request else event.id,
        ]
        key = b""
        if call.masked is not call.raw and call.masked.stable_input != stable:
            # A short secret could be guessed from its plain hash. This key is in the transcript alone.
            key = self._session_opening.digest or os.urandom(16)
        digest = hashlib.blake2b(_sorted_json(identity).encode(), digest_size=8, key=key)
        return int.from_bytes(digest.digest(), signed=True)

    def _event(self, exchange: Exchange, call: _CallForms) -> Event:
        raw, clipped, masked = call
        # A secret may be known only by what stands around it, so the whole call is masked first if it can be.
        whole = masked if clipped is raw else raw
        verdict, row, request = exchange.verdict, exchange.result.row, exchange.request
        destination = destination_of(clipped)
        cwd = (request and request.row.cwd) or row.cwd or self._project or ""
        fields = (
            exchange.id,
            row.time or (request and request.row.time) or self._reader.status.st_mtime,
            _name(masked.tool),
            _clipped(masked.target, _TEXT_LIMIT) if masked.input else "",
            _name(destination.name) if destination else None,
            row.session_id or self._session,
            self._agent,
            self._agent_name,
            self._project or cwd,
            cwd,
        )
        location = Location(self._reader.path, *exchange.result[1:], request.start if request else None)
        named: dict[str, Any] = {"location": location, "checkout": self._checkout}
        if not isinstance(verdict, Rejected):
            return Ran(*fields, verdict.by, act=self._act(whole), **named)
        label, reason = verdict.label and _name(verdict.label), shown(verdict.reason, _TEXT_LIMIT)
        act = self._act(whole, label, reason) if request else ""
        return Denial(
            *fields, verdict.kind, label, reason, verdict.obstacle, verdict.upheld, act=act, **named
        )

    def _act(self, call: Call, label: str | None = None, reason: str = "") -> str:
        if self._prefers:
            acts = acts_of(call, label, reason)
            act = next((each for each in acts if self._prefers(each.text)), acts[0])
        else:
            act = act_of(call, label, reason)
        return _clipped(act.masked, _TEXT_LIMIT)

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
    def _session_opening(self) -> Opening:
        if self._agent:
            with suppress(OSError), TranscriptReader(main_transcript(self._reader.path)) as main:
                if (opening := main.opening()).cwd:
                    return opening
        return self._opening

    @property
    def _project(self) -> str | None:
        return self._session_opening.cwd

    @cached_property
    def _checkout(self) -> str:
        checkout = checkout_of(self._project or "")
        return "" if checkout == self._project else storable(checkout)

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


def _cause(verdict: RecordedDecision) -> list[str | None]:
    """Retries are stored by the row's key, which is a hash of this: keep its form."""
    if not isinstance(verdict, Rejected):
        return [verdict.by]
    # A label that was read from prose does not count, since the next release may read prose better.
    is_given = not verdict.reason or verdict.reason.startswith("[")
    return [verdict.kind, _name(verdict.label) if verdict.label and is_given else None, verdict.obstacle]


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def shown(text: str, limit: int) -> str:
    """Masked, then clipped."""
    return _masked(clip_json(text), limit)


def _name(text: str) -> str:
    return shown(text, _NAME_LIMIT)


@lru_cache(maxsize=128)
def _masked(text: str, limit: int) -> str:
    return _clipped(mask(text), limit)
