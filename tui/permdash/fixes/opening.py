"""Which numbers and variables of a command a fix may leave open. Only what is known to be an id is."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import Effect
from permdash.denials.act.patterns import open_word
from permdash.denials.act.programs import takes_text
from permdash.phrases import word_set

NAMES_A_PLACE = word_set("-a -n -R --app --namespace --repo --name --project --profile --region --secret-id")
_NAMES_A_SYSTEM = re.compile(r"--(?:\w+-)?(?:context|cluster|host|account|env|environment|zone|db|database)")
_TAKES_AN_ID = re.compile(r"(?i)(?!.*dry).*(?:id|number|pr|issue|run|job|build|ticket|version|tag)=?")
# A port, or the 2 in `db-2` and `api/v2`.
_PART_OF_A_NAME = re.compile(r"(?:(?<=[a-z]:)\d{2,5}|(?<=[/.])v\d|(?<=[\w[-])(?<![\d.])\d)(?![\d.:-])")
_TAKES_A_QUANTITY = word_set("scale set limit allow deny seed generate sleep http tcp listen resize add exec")
_HOLDS_AN_ID = re.compile(r"(?i)\$\{?(?:\w+_)?(?:id|sha|tag|version|ver|num|number|pr|run|date|ts)\}?")
_FIXED_START = re.compile(r"(?!\w+://[^/]*\*)[^*]*[a-zA-Z]{3}[^*]*[/_-]\*")
_EXPANSION = re.compile(r"\$(?:\{\w+\}|\w+|\([^()]*\))")
_LONGEST = 160


def stays_closed(command: Command, before: str, option: str, content: str, opened: str) -> bool:
    """The 2 in `db-2` or `--context eu-2` names another system, and the 0 in `--replicas 0` is no id.

    `content` is a word, or the value that it gives to `option`. `before` is the word before it.
    """
    if opened == "*" and (re.search(r"[^\w./:@+{},-]", content) or takes_text(command.program, option)):
        return True
    if _names_a_system(option):
        return True
    if Effect.INSPECT in command.effects:
        return False
    if _PART_OF_A_NAME.sub("*", content) == opened.rpartition("=")[2]:
        return True
    if command.program in ("gh", "glab") or not re.fullmatch(r"\d+(?:[smhd]|/\w+|\.\d+)?", content):
        return False
    follows_a_subcommand = before.isalpha() and before not in (*command.head, *_TAKES_A_QUANTITY)
    return not (_TAKES_AN_ID.fullmatch(option) or (follows_a_subcommand and len(content) > 1))


def narrowest(value: str, opened: str) -> str:
    """The branch `agent-4f1a9c` is one of `agent-*`, rather than any branch."""
    by_id = open_word(value)
    if opened == "*" and re.fullmatch(r"[a-z][a-z_-]{2,}[-_]\*", by_id):
        return by_id
    return opened


def with_variables_open(option: str, value: str) -> str | None:
    """`worktrees/$name` is one of `worktrees/*`. In a host or at the start, a variable could be anything."""
    if _names_a_system(option) or len(value) > _LONGEST:
        return None
    opened = _EXPANSION.sub("*", value)
    return opened if _HOLDS_AN_ID.fullmatch(value) or _FIXED_START.match(opened) else None


def _names_a_system(option: str) -> bool:
    return option in NAMES_A_PLACE or bool(_NAMES_A_SYSTEM.fullmatch(option))
