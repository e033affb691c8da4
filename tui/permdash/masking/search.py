"""Runs over a text once, and asks each kind of search only where a word calls for it."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from permdash.masking import addresses, commands, cues, nearby, tokens
from permdash.masking.named import named_secrets
from permdash.masking.names import secrecy_of
from permdash.masking.source import Source, Span, regex

WordSearch = Callable[[Source, re.Match[str]], Iterable[Span]]

_WORD = r"[A-Za-z0-9_.-]+"
_WORDS_APART = bytes(code if chr(code).isalnum() or chr(code) in "_.-" else 32 for code in range(256))
_BY_MARK: tuple[tuple[str, Callable[[Source], Iterable[Span]]], ...] = (
    ("://", addresses.address_secrets),
    ("@tcp(", addresses.driver_secrets),
    ("kind: Secret", nearby.manifest_secrets),
    (":5432:", commands.password_file_secrets),
    (":*:", commands.password_file_secrets),
    ("<<<", commands.here_string_secrets),
    ("-----BEGIN ", tokens.key_block_secrets),
    ("Private-Lines", tokens.key_block_secrets),
)
_LONGEST_REMEMBERED = 100
_MOST_REMEMBERED = 20_000
_ordinary: set[bytes] = set()
"""Words known to call for no search. Most texts hold no others, and cost one set operation."""


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order and without overlap."""
    apart = text.encode("ascii", "replace").translate(_WORDS_APART)
    words = apart.split()
    searches = None if _ordinary.issuperset(words) else _searches_by_word(words)
    spans = _at_words(Source(text), apart, searches) if searches else []
    for mark, search in _BY_MARK:
        if mark in text:
            spans += search(Source(text))
    return merged(spans) if spans else spans


def _at_words(source: Source, apart: bytes, searches: dict[bytes, tuple[WordSearch, ...]]) -> list[Span]:
    """`apart` is the text with a space for each character that belongs to no word."""
    spans: list[Span] = []
    position = value_end = 0
    padded = b" " + apart + b" "
    for spelling in filter(searches.__contains__, apart.split()):
        start = padded.index(b" " + spelling + b" ", position)
        position = start + len(spelling)
        word = source.match(_WORD, start)
        if not word or position <= value_end:
            continue
        for search in searches[spelling]:
            found = list(search(source, word))
            spans += found
            if found and search is named_secrets:
                value_end = found[-1][1]
                break
    if source.secret_variables:
        spans += nearby.variable_secrets(source)
    return spans


def _searches_by_word(words: list[bytes]) -> dict[bytes, tuple[WordSearch, ...]]:
    if len(_ordinary) > _MOST_REMEMBERED:
        _ordinary.clear()
    searches = {}
    for word in set(words) - _ordinary:
        if word.isdigit():
            continue
        name = word.decode()
        if len(word) > _LONGEST_REMEMBERED:
            searches[word] = _searches.__wrapped__(name)
        elif found := _searches(name):
            searches[word] = found
        else:
            _ordinary.add(word)
    return searches


@lru_cache(maxsize=1024)
def _searches(word: str) -> tuple[WordSearch, ...]:
    found: list[WordSearch] = []
    if secrecy_of(word[-80:]):
        found.append(named_secrets)
    if cues.is_cue(word[-80:]):
        found.append(cues.cued_secrets)
    if cues.takes_credentials(word[-80:]):
        found.append(cues.call_secrets)
    if commands.is_short_password_option(word):
        found.append(commands.short_option_secrets)
    if word in ("echo", "printf"):
        found.append(commands.piped_secrets)
    if commands.takes_secrets(word):
        found.append(commands.argument_secrets)
    if len(word) >= tokens.SHORTEST_TOKEN and regex(r"[A-Za-z0-9]{12}|\d[a-f]+\d").search(word):
        found.append(tokens.token_secrets)
    return tuple(found)


def merged(spans: list[Span]) -> list[Span]:
    """In order, with those that overlap or touch joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
