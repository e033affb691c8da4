"""The texts that go into a session. The model wrote the call, so every part of it is quoted."""

import json
import os
import re
import shlex
from dataclasses import dataclass

from permdash.claude.calls import Call
from permdash.denials.model import Denial
from permdash.text import visible

# From about this length the client wraps a paste, and it no longer counts as the person's word.
MAX_LENGTH = 699
_LONGEST_NAME = 130


@dataclass(frozen=True)
class Approval:
    text: str
    weaker: bool
    """The call did not fit, so it is named rather than quoted."""


def quoted(value: object) -> str:
    """JSON that cannot end its quotes, attach a file, run in a shell or trip a prompt keyword.

    It stops just past what any message can hold, so a cut one is never sent.
    """
    text = json.dumps(value, ensure_ascii=False)[: MAX_LENGTH + 1]
    return re.sub(r"[^ -~]|[@$`]|(?<=<)/|(?i:(?<=ul)t(?=ra))", _escaped, text)


def _escaped(found: re.Match[str]) -> str:
    character = found[0]
    if character.isascii():
        return f"\\u{ord(character):04x}"
    readable = character.isalnum() and visible(character) == character
    return character if readable else json.dumps(character)[1:-1]


def _name(text: str) -> str:
    name = text if re.fullmatch(r"[\w-]+", text, re.ASCII) else quoted(text)
    return name if len(name) <= _LONGEST_NAME else "(its name is too long)"


def _descriptions(denial: Denial, call: Call) -> list[str]:
    """Ways to say which call is meant, fullest first."""
    subject = f"{_name(call.tool)} call {_name(denial.id)}"
    if denial.agent:
        subject += f" of subagent {_name(denial.agent_name or denial.agent)}"
    whole = call.target if list(call.arguments) == [call.main_field] else call.arguments
    return [
        f"{subject}, exactly this (quoted as JSON): {quoted(whole)}",
        f"{subject}, too long to quote, whose target is {quoted(call.target)}",
        f"{subject}, too long to quote",
    ]


def _fitted(before: str, denial: Denial, call: Call, after: str) -> tuple[str, bool]:
    texts = [f"{before} {description}. {after}" for description in _descriptions(denial, call)]
    text = next((each for each in texts if len(each.encode("utf-16-le")) // 2 <= MAX_LENGTH), texts[-1])
    return text, text != texts[0]


def approval(denial: Denial, call: Call) -> Approval:
    return Approval(*_fitted("I approve the blocked", denial, call, "Run it again, this once."))


def note(denial: Denial, call: Call, *, fixed: bool) -> str:
    """In permdash's own name, and unique, because the client drops a repeated message."""
    news = "the permission settings have changed since the" if fixed else "there was no verdict on the"
    opening = f"Note {os.urandom(4).hex()} from permdash, a dashboard: {news}"
    return _fitted(opening, denial, call, "It may be tried again, and will be checked. This is no approval.")[
        0
    ]


def resume_command(denial: Denial) -> str:
    return f"cd {shlex.quote(denial.project)} && claude --resume {shlex.quote(denial.session)}"
