"""The deny and ask rules that the client may apply to a shell command, although no part settles it.

The client reads an involved command in several ways, and which reading counts is not predictable.
These functions take the widest reading, so a rule that they do not find does not apply.
"""

import re

from permdash.rules.matching.command_patterns import CommandRules
from permdash.rules.permissions import PermissionRule
from permdash.shell.script import Script, SimpleCommand
from permdash.shell.wrappers import spellings_to_restrict, start_to_allow

_ASSIGNMENTS = re.compile(r"""^(?:\w+=(?:"[^"]*"|\S*) )+""")


def tidied(script: Script, *, unwrap: bool = True) -> str:
    """The command without redirects, and with single spaces around its operators."""
    texts = [token if isinstance(token, str) else token.spelling() for token in script.tokens]
    if unwrap and script.tokens and isinstance(first := script.tokens[0], SimpleCommand):
        texts[0] = first.spelling(start_to_allow(first))
    return " ".join(texts)


def without_assignments(text: str) -> str:
    return _ASSIGNMENTS.sub("", text)


def spanning_texts(command: str, script: Script) -> list[str]:
    """The texts of more than one simple command that the client may try a rule on."""
    wrapped = tidied(script, unwrap=False)
    texts = [command, tidied(script), wrapped, *script.stages, *script.statements]
    if script.stages and isinstance(first := script.tokens[0], SimpleCommand):
        rest = wrapped.removeprefix(first.spelling())
        texts += (spelling + rest for spelling in spellings_to_restrict(first))
    return list(dict.fromkeys((*texts, *map(without_assignments, texts))))


def within_parts(rules: CommandRules, script: Script) -> PermissionRule | None:
    """A rule that matches once expansions are taken apart: their `cat`, or the words around them."""
    if not rules:
        return None
    bare = (each.masked("") for each in script.commands if each.expands)
    return rules.match([*script.documents, *(text for each in bare for text in spellings_to_restrict(each))])
