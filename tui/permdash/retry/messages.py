"""The texts that go into a session. The model wrote the call, so every part of it is quoted."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from permdash.claude.calls import Call
from permdash.denials.act.ranking import acts_of
from permdash.denials.act.shortening import Role, roles_in, shorten
from permdash.denials.model import Denial
from permdash.retry.carriers.base import PASTE_LIMIT, Undeliverable
from permdash.text import visible

_LONGEST_NAME = 130
_LONGEST_QUOTE = 10_000
_PADDING = re.compile(r"\s{40,}")
_SHORTENED_WIDTHS = (2000, 1000, 500, 400, 300, 200, 140, 100, 70, 40, 20)
# Marks of what was left out. A call's own are escaped, so an exact quote cannot imitate one.
_MARKS = "‹›…"


def quoted(value: object, keep: str = "") -> str:
    """JSON that cannot end its quotes, attach a file, run in a shell or trip a prompt keyword.

    It stops past what any message can hold, so a cut one is never sent.
    """
    text = json.dumps(value, ensure_ascii=False)[:_LONGEST_QUOTE]
    return re.sub(rf"[^ -~{keep}]|[@$`]|(?<=<)/|(?i:(?<=ul)t(?=ra))", _escaped, text)


def _escaped(found: re.Match[str]) -> str:
    character = found[0]
    if character.isascii():
        return f"\\u{ord(character):04x}"
    readable = character.isalnum() and visible(character) == character
    return character if readable else json.dumps(character)[1:-1]


def _name(text: str) -> str:
    name = text if re.fullmatch(r"[\w-]+", text, re.ASCII) else quoted(text)
    return name if len(name) <= _LONGEST_NAME else "(its name is too long)"


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _unpadded(value: Any) -> Any:
    """Long runs of white space become a count, so that they cannot push what follows out of view."""
    if isinstance(value, dict):
        return {name: _unpadded(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_unpadded(item) for item in value]
    return _PADDING.sub(_counted, value) if isinstance(value, str) else value


def _counted(found: re.Match[str]) -> str:
    return f"‹{len(found[0])} blanks›" + "\n" * ("\n" in found[0])


def _descriptions(denial: Denial, call: Call) -> Iterator[str]:
    """Ways to say which call is meant, fullest first. The classifier sees no id, so each names the act."""
    subject = f"{_name(call.tool)} call {_name(denial.id)}"
    if denial.agent:
        subject += f" of subagent {_name(denial.agent_name or denial.agent)}"
    whole = call.target if list(call.arguments) == [call.main_field] else call.arguments
    if (unpadded := _unpadded(whole)) == whole:
        yield f"{subject}, exactly this (quoted as JSON): {quoted(whole)}"
    else:
        yield f"{subject}, this (quoted as JSON, with blanks counted): {quoted(unpadded, _MARKS)}"
    if call.input.get("dangerouslyDisableSandbox"):
        subject += " outside the sandbox"
    acts = [act for act in acts_of(call, denial.label, denial.reason) if act.matters]
    # A very long address is folded with its host.
    if denial.destination and not any(denial.destination in act.statement for act in acts):
        subject += f" that reaches {_name(denial.destination)}"
    for count in range(len(acts), 0, -1):
        named = sorted(acts[:count], key=lambda act: act.span)
        rest = f", and {len(acts) - count} more" if count < len(acts) else ""
        parts = ", ".join(quoted(_unpadded(act.statement), _MARKS) for act in named)
        yield f"{subject}, which does this (abridged, as JSON): {parts}{rest}"
    first, rest = _unpadded(acts[0].text), " and more" if len(acts) > 1 else ""
    for width in _SHORTENED_WIDTHS:
        yield f"{subject}, abridged: {quoted(_shortened(first, width), _MARKS)}{rest}"


def _shortened(act: str, width: int) -> str:
    """Of a long list of operands, the first few in full say more than a piece of each."""
    head = act[:width].rpartition(" ")[0]
    cut = roles_in(act)[len(roles_in(head)) :]
    if len(act) > width and cut and all(role is Role.OPERAND for _, role in cut):
        return f"{head} ‹{len(act[len(head) :].split())} more›"
    return shorten(act, width)


def _described(calls: Sequence[tuple[Denial, Call]], room: int) -> list[str]:
    """The shortest calls are fitted first, and leave the room that they do not need to the others."""
    described: dict[int, str] = {}
    for index in sorted(range(len(calls)), key=lambda index: _length(next(_descriptions(*calls[index])))):
        share = room // (len(calls) - len(described))
        text = next((each for each in _descriptions(*calls[index]) if _length(each) <= share), None)
        if text is None:
            raise Undeliverable("one message cannot name so much")
        described[index], room = text, room - _length(text)
    return [described[index] for index in range(len(calls))]


def approval_for(calls: Sequence[tuple[Denial, Call]], limit: int = PASTE_LIMIT) -> str:
    """One line of at most `limit` UTF-16 units that names every call."""
    opening, joint = "I approve the blocked ", "; and the blocked "
    ending = f". Run {'it' if len(calls) == 1 else 'them'} again, this once."
    room = limit - len(opening + ending + joint * (len(calls) - 1))
    return opening + joint.join(_described(calls, room)) + ending


def note(denial: Denial, call: Call, *, fixed: bool) -> str:
    """In permdash's own name, and unique, because the client drops a repeated message."""
    news = "The permission settings have changed since this call was blocked"
    if not fixed:
        news = "Auto mode gave no verdict on this call"
    opening = f"Note {os.urandom(4).hex()} from permdash, a dashboard. {news}: the "
    ending = ". It may be tried again, and will be checked. This is no approval."
    return opening + _described([(denial, call)], PASTE_LIMIT - len(opening + ending))[0] + ending


def resume_command(denial: Denial) -> str:
    """For a POSIX shell, or on Windows for PowerShell, whose version 5.1 has no `&&`."""
    if sys.platform == "win32":
        folder, session = _for_powershell(denial.project), _for_powershell(denial.session)
        return f"Set-Location -LiteralPath {folder}; if ($?) {{ claude --resume {session} }}"
    return f"cd {shlex.quote(denial.project)} && claude --resume {shlex.quote(denial.session)}"


def _for_powershell(text: str) -> str:
    # PowerShell also ends a literal string at a typographic quote.
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
