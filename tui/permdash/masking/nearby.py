"""Secrets that stand a little apart from the name that marks them."""

import re
from collections.abc import Iterator

from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import BEFORE_A_STRING, QUOTES, secret_at

# A default, a declared type, or typing into a prompt or a form's field.
_LEADS_TO_VALUE = (
    rf"""{QUOTES}[\])]? (?:\|\||\?\?|\?:|or) {BEFORE_A_STRING}|(?: [\w&*\[\]]+|\[\]) = {BEFORE_A_STRING}"""
    r"|[^\n]{0,20}?(?:\.(?:fill|type|send_?[kK]eys|sendline)\(|\.value = |[;{\s]\s{0,20}send (?:-- )?)"
    + BEFORE_A_STRING
)
_NEXT_STRING = rf"""{QUOTES}[^\n"';&|]{{0,40}}?[ (=]{BEFORE_A_STRING}"""
_MAP_LINE = r"""\r?\n( +)["']?[\w.-]+["']?: +"""
_SECRET_MAPS = ("secrets", "stringData", "credentials", "passwords", "tokens")


def holds_secrets_by_name(key: str) -> bool:
    """Whether the values under this key are secrets, whatever each is called."""
    return key in _SECRET_MAPS


def secret_nearby(source: Source, name: re.Match[str]) -> list[Span]:
    if holds_secrets_by_name(name[0]) and source.match(r":\r?\n", name.end()):
        return list(_map_values(source, name, Secrecy.CERTAIN if name[0] == "stringData" else Secrecy.LIKELY))
    if secrecy_of(name[0]) is not Secrecy.CERTAIN:
        return []
    if lead := source.match(_LEADS_TO_VALUE, name.end()):
        return secret_at(source, lead.end(), Secrecy.CERTAIN, own_word=True)
    lead = source.match(_NEXT_STRING, name.end())
    return secret_at(source, lead.end(), Secrecy.POSSIBLE, own_word=True) if lead else []


def manifest_secrets(source: Source) -> Iterator[Span]:
    """The `data` of a Kubernetes Secret."""
    for document in regex(r"(?s)(?:(?!\n---\n).)+").finditer(source.text):
        if "kind: Secret\n" in document[0] + "\n":
            for name in regex(r"(?m)^data(?=:\r?\n)").finditer(source.text, *document.span()):
                yield from _map_values(source, name, Secrecy.CERTAIN)


def variable_secrets(source: Source) -> Iterator[Span]:
    """The values of variables that are used as secrets, as in `T=value; curl -u "me:$T"`."""
    names = source.secret_variables - source.variables_run
    for found in regex(r"(?<![\w-])(\w++)(?:=| = (?=[\"']))").finditer(source.text):
        if found[1] in names:
            yield from secret_at(source, found.end(), Secrecy.LIKELY)


def _map_values(source: Source, name: re.Match[str], secrecy: Secrecy) -> Iterator[Span]:
    margin = source.before(r"(?<![^\n]) *", name.start())
    position = name.end() + 1
    while margin and (line := source.match(_MAP_LINE, position)) and len(line[1]) > len(margin[0]):
        yield from secret_at(source, line.end(), secrecy, own_word=True)
        position = source.text.find("\n", line.end())
        if position < 0:
            return
