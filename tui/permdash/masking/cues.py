"""Values that only look like secrets, where a word before them speaks of signing in.

This is the search for programs and code that no other search knows.
"""

import re
from collections.abc import Iterator

from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.shapes import NAMES_AN_IDENTIFIER, UUID, is_random, is_reference
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import secret_at

# These two are for a word in lower case, which is faster to search than ignoring case.
_ACCOUNT = r"(?<![a-z])(?:o?auth|log[io]n|signin|basic|config|user(?:name)?)(?![a-z])|admin$|^root$"
_TAKES_CREDENTIALS = (
    r"connect|login|signin|sign_in|auth(?!or\b)|credential|create_?\w*user|bind$|jwt\.|bcrypt|client$|api$"
)
_SIGNING_IN = r"(?i).auth(?!or\b)|auth[^o]|login"
_REST_OF_COMMAND = r"(?:[^\n;&|\\]|\\[\s\S]){1,160}"
_CANDIDATE = r"""(?<![^\s"'`=:(,])[^\s"'`=:(),;&|<>\\•]{8,}+=*(?![^\s"'`),;&|\\])"""
# No host, package or branch has such symbols.
_WITH_SYMBOL = r"(?=.*[a-z]{3})(?:[A-Za-z][\w-]*@\d{3,}|(?=.*\d)[A-Za-z][\w@-]*[!#%^$][\w!#%^$@]*)"
_WITH_NUMBER = r"[A-Z][a-z]{2}[A-Za-z-]+\d{2,}"
_STRING = r"""\\{0,8}["'][^"'\n]{0,200}["']"""
_ARGUMENT = rf"(?:{_STRING}|[\w.]{{1,40}}|\{{[^{{}}\n]{{0,200}}\}})"


def is_cue(word: str) -> bool:
    return secrecy_of(word) is Secrecy.CERTAIN or bool(regex(_ACCOUNT).search(word.lower()))


def cued_secrets(source: Source, cue: re.Match[str]) -> Iterator[Span]:
    """The first word later in the cue's command that is shaped like a secret."""
    rest = source.match(_REST_OF_COMMAND, cue.end())
    if not rest or source.match(r"/", cue.end()) or source.before(r"\w/|\$", cue.start(), 2):
        return
    is_strong = secrecy_of(cue[0]) is Secrecy.CERTAIN or bool(regex(_SIGNING_IN).search(cue[0]))
    for found in regex(_CANDIDATE).finditer(source.text, cue.end(), rest.end() + 200):
        if found.start() > rest.end():
            return
        if _is_shaped_like_a_secret(source, found, is_strong) and not _is_identifier(source, found):
            yield found.span()
            return


def _is_shaped_like_a_secret(source: Source, found: re.Match[str], is_strong: bool) -> bool:
    word = found[0]
    if is_reference(word) or regex(r"\$[A-Z{]").search(word):
        return False
    if regex(_WITH_SYMBOL).fullmatch(word):
        return True
    if regex(_WITH_NUMBER).fullmatch(word):
        return is_strong and not source.before(r"\s-\S+[ =][\"']?", found.start())
    is_long = regex(r"[A-Za-z0-9+/]{20,}=*").fullmatch(word)
    return is_strong and bool(
        regex(rf"[0-9a-f]{{32,}}|{UUID}").fullmatch(word) or (is_long and is_random(word))
    )


def _is_identifier(source: Source, word: re.Match[str]) -> bool:
    return bool(source.before(NAMES_AN_IDENTIFIER, word.start(), 300))


def takes_credentials(function: str) -> bool:
    return bool(regex(_TAKES_CREDENTIALS).search(function.lower()))


def call_secrets(source: Source, function: re.Match[str]) -> list[Span]:
    """The last string in code such as `login("user", "password")` or `Client("key")`."""
    found = source.match(rf"(?: ?= ?)?\((?:{_ARGUMENT}, ?){{0,4}}(?={_STRING}\s*[,)])", function.end())
    if not found:
        return []
    arguments_before = found[0].count(",")
    if not arguments_before:
        return secret_at(source, found.end(), Secrecy.POSSIBLE, own_word=True)
    is_pair = arguments_before == 1 and regex(r"(?i)(?:auth|login|credentials?)$").search(function[0])
    return secret_at(source, found.end(), Secrecy.CERTAIN if is_pair else Secrecy.LIKELY, own_word=True)
