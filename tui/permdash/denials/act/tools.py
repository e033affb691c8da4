"""The act of a call that is no shell command: the tool, what it works on, and the gist."""

import json
import re
from typing import Any

from permdash.claude.calls import Call
from permdash.denials.act import paths
from permdash.denials.act.effect_tables import of_code, of_verbs
from permdash.denials.act.effects import Effect
from permdash.denials.act.folding import gist_of, size_of
from permdash.denials.act.model import Act
from permdash.denials.act.patterns import open_word
from permdash.text import clip_json, mask, mask_json

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_READERS = ("Read", "Glob", "Grep")
_LONGEST_VALUE = 120
_LONGEST_TARGET = 2000
_MOST_FIELDS = 6
_CONFIGURES_CLAUDE = re.compile(r"config|settings|permission|hook")
_TARGET_FIELD = re.compile(
    r"(?i)repo|owner|project|channel|url|path|table|name|^to$|id$|number|key$|query|sql|access|role|env"
    r"|zone|domain|bucket|cluster|database|account|workspace|team|^org"
)


def tool_act(call: Call) -> Act:
    target = call.input.get(call.main_field or "")
    if not isinstance(target, str):
        return _other_act(call)
    span = (0, len(target))
    if len(target) > _LONGEST_TARGET:
        target = f"‹{size_of(target)}›"
    text, found = f"{call.tool} {target}", {Effect.RUN}
    subject = f"{call.tool} {open_word(target.partition('?')[0])}"
    if call.tool in _EDITORS:
        text, found = f"{text} {_gist(call)}".rstrip(), paths.of_writing(target)
    elif call.tool in _READERS:
        found = paths.of_reading([target])
    elif call.tool in ("WebFetch", "WebSearch"):
        found, subject = {Effect.FETCH}, "/".join(subject.split("/")[:3])
    elif isinstance(task := call.input.get("description") or call.input.get("args"), str):
        text += f" {_value(task)}"
    if call.tool == "Skill" and _CONFIGURES_CLAUDE.search(target):
        found.add(Effect.SELF)
    return Act(" ".join(text.split("\n")), span, frozenset(found), subject=subject)


def names_a_target(field: str) -> bool:
    """Whether an input field of this name is likely to say what a tool works on."""
    return bool(_TARGET_FIELD.search(field))


def changes_of(call: Call) -> list[tuple[str, str]]:
    """The old and the new text of each change that an editing tool makes."""
    edits = call.input.get("edits")
    changes = []
    for edit in edits if isinstance(edits, list) else [call.input]:
        if isinstance(edit, dict):
            old = edit.get("old_string", "")
            new = edit.get("new_string", edit.get("content", edit.get("new_source", "")))
            if isinstance(old, str) and isinstance(new, str):
                changes.append((old, new))
    return changes


def _gist(call: Call) -> str:
    """The first line that an edit adds, or else removes. Of a credentials file, only how much."""
    added, removed = [], []
    for old, new in changes_of(call)[:20]:
        before, after = ([line.strip() for line in mask(text[:20_000]).splitlines()] for text in (old, new))
        added += _missing(after, before)
        removed += _missing(before, after)
    sign, lines = ("+", added) if added else ("-", removed)
    if not lines:
        return ""
    private = paths.holds_credentials(call.target) or any("PRIVATE KEY" in line for line in lines)
    if private or len(lines[0]) > _LONGEST_VALUE or (call.tool == "Write" and len(lines) > 1):
        return f"‹{sign}{size_of(chr(10).join(lines))}›"
    return f"‹{sign} {lines[0]}{' …' if len(lines) > 1 else ''}›"


def _missing(lines: list[str], others: list[str]) -> list[str]:
    known = {line.rstrip(",") for line in others}
    return [line for line in lines if line.rstrip(",") not in known and re.search(r"\w", line)]


def _other_act(call: Call) -> Act:
    name = call.tool.rpartition("__")[2] if call.tool.startswith("mcp__") else call.tool
    arguments = mask_json(clip_json(call.arguments))
    fields = sorted(list(arguments.items())[:50], key=lambda item: not names_a_target(item[0]))
    shown = [f"{key[:40]}={_value(value)}" for key, value in fields[:_MOST_FIELDS]]
    text = " ".join((name, *shown, *["…"] * (len(fields) > _MOST_FIELDS)))
    found = of_verbs(name, remote=True) or {Effect.RUN}
    if Effect.INSPECT not in found and not call.input.keys().isdisjoint(("access", "role", "permission")):
        found.add(Effect.GRANT)
    for key in ("query", "sql"):
        if isinstance(query := call.input.get(key), str):
            found |= of_code(query)
    return Act(" ".join(text.split("\n")), (0, 0), frozenset(found), subject=call.tool)


def _value(value: Any) -> str:
    if isinstance(value, list) and len(value) <= 3 and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if isinstance(value, dict | list):
        return "{…}" if isinstance(value, dict) else "[…]"
    if not isinstance(value, str):
        return json.dumps(value)
    if len(value) > _LONGEST_VALUE:
        return gist_of(value)
    return value if re.fullmatch(r"[^\s\"']+", value) else json.dumps(value, ensure_ascii=False)
