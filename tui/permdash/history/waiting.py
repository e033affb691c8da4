"""Finds the call behind each prompt that a live session shows. The registry only says that it waits."""

import glob
import heapq
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path

from permdash.claude.decisions import Accepted
from permdash.claude.reader import Exchange, Placed, TranscriptReader
from permdash.claude.sessions import Session
from permdash.claude.transcripts import list_subagents, projects_folder
from permdash.denials.model import Event
from permdash.denials.waiting import Waiting
from permdash.history.events import Describer
from permdash.history.streaks import IN_A_ROW_LIMIT, blocks_in_a_row
from permdash.text import mask

_SUBAGENTS_READ = 32
_LONGEST_QUESTION = 400
_STARTS_SUBAGENT = ("Agent", "Task", "Workflow")
_QUESTIONS = ("AskUserQuestion", "ExitPlanMode")


class WaitingPrompts:
    """`has_ask_rule` says whether an ask rule matches a call. Use an instance from one thread at a time."""

    def __init__(self, config_dir: Path, has_ask_rule: Callable[[Event], bool]) -> None:
        self._config_dir, self._has_ask_rule = config_dir, has_ask_rule
        self._known: dict[Session, Waiting] = {}

    def of(self, sessions: Mapping[str, Session], grown: Container[str] = ()) -> list[Waiting]:
        """Longest wait first. A session is read again only if its entry changed or its files grew."""
        known = {session: each for session, each in self._known.items() if session.session_id not in grown}
        prompting = [session for session in sessions.values() if session.is_prompting]
        self._known = {session: known.get(session) or self._find(session) for session in prompting}
        return sorted(self._known.values(), key=lambda each: each.time)

    def _find(self, session: Session) -> Waiting:
        since, what = session.status_since, session.waiting_for or "a prompt"
        by_file = [calls for path in self._files(session) if (calls := _open_calls(path, session))]
        if len(by_file) > 1:
            # A call that started a subagent stays open for as long as that runs.
            working = ([call for call in calls if call.tool not in _STARTS_SUBAGENT] for calls in by_file)
            by_file = [calls for calls in working if calls] or by_file
        if not by_file:
            name, folder = session.session_id, session.cwd
            return Waiting(name, since, "", what, None, name, None, None, folder, folder, what)
        # Within a transcript the client asks in order. Across them, the likeliest was made as the wait began.
        by_file.sort(key=lambda calls: abs(calls[0].time - since))
        first, *others = (call for calls in by_file for call in calls)
        shared = {field.name: getattr(first, field.name) for field in fields(Event)}
        shared["time"] = max(since, first.time)
        waiting = Waiting(**shared, waiting_for=what, others=tuple(others))
        if first.tool in _QUESTIONS or blocks_in_a_row(first.location.path) < IN_A_ROW_LIMIT - 1:
            return waiting
        return replace(waiting, is_block=not self._has_ask_rule(waiting))

    def _files(self, session: Session) -> list[str]:
        name = glob.escape(Path(session.session_id).name)
        files: list[str] = []
        for main in map(str, projects_folder(self._config_dir).glob(f"*/{name}.jsonl")):
            subagents = heapq.nlargest(_SUBAGENTS_READ, list_subagents(main), lambda file: file.modified)
            files += main, *(file.path for file in subagents)
        return files


def _open_calls(path: str, session: Session) -> list[Event]:
    """The calls of the model's last message that have no result, in their order."""
    with suppress(OSError, ValueError), TranscriptReader(path) as reader:
        answered: set[str] = set()
        message: list[Placed] = []
        for placed in reader.last_calls_and_results():
            answered.update(placed.row.results)
            if placed.row.calls and message and placed.row.message_id != message[0].row.message_id:
                break
            if placed.row.calls:
                message.insert(0, placed)
        describer = Describer(reader)
        calls = [
            _event_of(describer, call_id, placed)
            for placed in message
            for call_id in placed.row.calls
            if call_id not in answered
        ]
        # A killed process leaves its last calls open for ever.
        return [call for call in calls if call.time >= (session.started_at or 0) / 1000 - 1]
    return []


def _event_of(describer: Describer, call_id: str, placed: Placed) -> Event:
    event = describer.event(Exchange(call_id, Accepted("unknown"), placed, placed))
    match placed.row.calls[call_id].tool, placed.row.calls[call_id].input:
        case "AskUserQuestion", {"questions": [{"question": str(question)}, *_]}:
            return replace(event, act=mask(question)[:_LONGEST_QUESTION])
        case "ExitPlanMode", _:
            return replace(event, act="a plan to approve")
    return event
