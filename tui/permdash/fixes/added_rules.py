"""The permission rules that a blocked edit of Claude Code's settings was adding."""

import json
import re

from permdash.denials.act.commands import read_command
from permdash.denials.act.effects import Effect
from permdash.denials.act.paths import is_own_settings
from permdash.denials.act.tools import changes_of
from permdash.fixes.subject import Subject
from permdash.fixes.wording import wording_of
from permdash.fixes.words import WordKind, is_plain
from permdash.rules.grammar import review
from permdash.rules.syntax import TOOLS, parse
from permdash.settings.setup import Setup
from permdash.text import secrets_in

_LONGEST = 50_000
_STRING = re.compile(r'"(?:[^"\\\n]|\\.){1,300}"')
_LIST = re.compile(r'[".](allow|ask|deny|soft_deny|hard_deny|environment|hooks|env|additionalDirectories)\b')


def added_allow_rules(subject: Subject, setup: Setup) -> tuple[str, ...]:
    """Only those that name a command, path, host or tool in plain words, and do not reach the settings."""
    found: list[str] = []
    for old, new in changes_of(subject.call) if not subject.acts[0].command else [("", subject.call.target)]:
        before = _text_before(subject, setup, old)
        for string in _STRING.finditer(new[:_LONGEST]):
            lists = _LIST.findall(before + new[: string.start()])
            if string[0] not in old and lists[-1:] in ([], ["allow"]) and (text := _rule(string[0])):
                found.append(text)
    return tuple(dict.fromkeys(found))


def _text_before(subject: Subject, setup: Setup, old: str) -> str:
    """What stands before the edit in its file, which says what list it is in."""
    for file in setup.files:
        if old and file.document and str(file.path) == subject.call.target and old in file.document.text:
            return file.document.text.partition(old)[0]
    return ""


def _rule(string: str) -> str | None:
    try:
        text: str = json.loads(string)
    except ValueError:
        return None
    rule = parse(text)
    if rule.is_mcp:
        return text if re.fullmatch(r"(?a)mcp__[\w-]+__[\w-]+", text) else None
    if rule.tool not in TOOLS or rule.whole_tool or not rule.content or review(text, "allow").error:
        return None
    if rule.tool != "Bash":
        return text if is_plain(rule.content) and not is_own_settings(rule.content) else None
    command = read_command(rule.content.removesuffix(":*"))
    plain = wording_of(command, secrets_in(text)).kinds == {WordKind.PLAIN} and not command.redirections
    return text if plain and Effect.SELF not in command.effects else None
