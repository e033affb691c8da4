"""Where the simple commands and here-documents of a shell text stand.

This is a quick and forgiving reading, for showing and ranking. It takes a few regular expressions, so a scan
can afford it for every denial, and it accepts any text. What a rule matches is for `parsing` to say.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from permdash.phrases import word_set

LONGEST = 1_000_000
MOST_SEGMENTS = 600
_MOST_MARKS = 20 * MOST_SEGMENTS
_DEEPEST = 3
_MOST_DOCUMENTS = 100
_KEYWORDS = word_set("if then elif else fi do done while until ! { } esac")
_LEADING_KEYWORDS = re.compile(r"(?:\s++|\\\n|(?:if|then|elif|else|do|while|until|!|\{)(?=\s|$))*+")
_REDIRECT = re.compile(r"\d?(<<<|<<-?|&>>?|>>|>&|<&|>\||[<>](?!\())")
_OPENER = r"""(?<!<)<<-?[ \t]*['"\\]?(?P<marker>[A-Za-z_][\w.-]{0,39})['"]?"""
_IN_CODE = re.compile(rf"""\\.|'[^']*+'?|(?<!\S)#[^\n]*+|["()\n]|{_OPENER}""", re.DOTALL)
_IN_QUOTES = re.compile(r'\\.|"|\$\(', re.DOTALL)
_QUOTING = re.compile(r"""'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?|\\([^\w.])""", re.DOTALL)


class HereDocument(NamedTuple):
    """A here-document. Its body runs from `start` to `end`, and its closing marker on to `after`."""

    opener: int
    start: int
    end: int
    after: int


class Segment(NamedTuple):
    """A simple command with its redirects, or the header of a loop."""

    text: str
    """With blanks in place of the here-documents inside it."""
    start: int
    piped: bool
    """It reads the output of the segment before it."""
    nested: bool
    """It stands in a substitution, and is listed after the segment that holds it."""
    function: str | None
    """The function whose body it is in."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Outline(NamedTuple):
    segments: list[Segment]
    documents: list[HereDocument]


class Redirection(NamedTuple):
    operator: str
    target: str
    """As written."""


class _Patterns(NamedTuple):
    segment: re.Pattern[str]
    word: re.Pattern[str]
    substitution: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """Every closing mark is optional and every repeat possessive, so no input backtracks."""
    brackets = r"\([^)]*+\)?"
    for _ in range(_DEEPEST):
        double = rf'"(?:[^"\\$]++|\\.|\${brackets}|\$)*+"?'
        brackets = rf"""\((?:[^()'"\\]++|'[^']*+'?|{double}|\\.|{brackets})*+\)?"""
    quoted = rf"""'[^']*+'?|{double}|\\.|`[^`]*+`?|[$<>=]{brackets}|\$\{{[^}}\n]*+\}}?"""
    test = r"\[\[ [^\n\]]{0,200}+\]\]|\(\([^()\n]{0,200}+\)\)"
    segment = rf"""(?:[^;&|()\n'"\\`$#<>=\[]++|{quoted}|{test}|[<>][&|]?|&>|[$=\[]|(?<=[^\s;&|(])#)++"""
    word = rf"""(?:[^\s'"\\`$<>=]++|(?!\\\n)(?:{quoted})|[$=])++"""
    return _Patterns(
        re.compile(rf"({segment})|#[^\n]*+|\(\)|\|\||&&|\|&|[|()]|[;&]", re.DOTALL),
        re.compile(rf"{_REDIRECT.pattern.replace('(<<<', '(?:<<<')}|\\\n|{word}", re.DOTALL),
        re.compile(rf"""\\.|"|'|[$<>]({brackets})|(`[^`]*+`?)""", re.DOTALL),
    )


@lru_cache(1)
def outline(text: str) -> Outline:
    """What lies past the limits of length and number of commands is left out.

    A call's destination and its act share the result, so leave it unchanged.
    """
    text = text[:LONGEST]
    documents = _documents(text) if "<<" in text else []
    if documents:
        pieces: list[str] = []
        shown_to = 0
        for document in documents:
            pieces += text[shown_to : document.start], " " * (document.after - document.start)
            shown_to = document.after
        text = "".join(pieces) + text[shown_to:]
    segments: list[Segment] = []
    _read(text, 0, 0, segments)
    return Outline(segments, documents)


def _read(text: str, offset: int, depth: int, segments: list[Segment]) -> None:
    piped, brackets, function = False, 0, None
    for found in islice(_patterns().segment.finditer(text), _MOST_MARKS):
        if len(segments) >= MOST_SEGMENTS:
            return
        if (written := found[1]) is None:
            mark = found[0]
            piped = mark in ("|", "|&") or (piped and mark[0] in "#(")
            if mark == "()" and segments:
                function = segments.pop().text.removeprefix("function ")
            elif mark == ")" and not brackets and segments and segments[-1].end == offset + found.start():
                segments.pop()  # A pattern of a case statement.
            elif mark in "()":
                brackets = max(0, brackets + (1 if mark == "(" else -1))
            continue
        lead = _LEADING_KEYWORDS.match(written)
        skipped = lead.end() if lead else 0
        command = written[skipped:].rstrip()
        if command == "}":
            function = None
        if command and command not in _KEYWORDS:
            start = offset + found.start() + skipped
            segments.append(Segment(command, start, piped, depth > 0, function))
            piped = False
            if depth < _DEEPEST and ("(" in command or "`" in command):
                for at, inner in _substitutions(command):
                    _read(inner, start + at, depth + 1, segments)


def _substitutions(command: str) -> Iterator[tuple[int, str]]:
    position, in_quotes = 0, False
    while found := _patterns().substitution.search(command, position):
        position = found.end()
        if found[0] == '"':
            in_quotes = not in_quotes
        elif found[0] == "'" and not in_quotes:
            position = command.find("'", position) + 1 or len(command)
        elif found.lastindex and found[0][1:3] != "((" and (found[0][0] in "$`" or not in_quotes):
            yield found.start(found.lastindex) + 1, found[found.lastindex][1:-1]


def _documents(text: str) -> list[HereDocument]:
    """Quotes are followed, so that a quoted `<<END` cannot make commands pass for a document."""
    documents: list[HereDocument] = []
    pending: list[re.Match[str]] = []
    enclosing: list[str] = []
    position, last = 0, text.rfind("<<")
    while (position <= last or pending) and len(documents) + len(pending) < _MOST_DOCUMENTS:
        quoted = enclosing[-1:] == ['"']
        if not (found := (_IN_QUOTES if quoted else _IN_CODE).search(text, position)):
            break
        mark, position = found[0], found.end()
        if (mark == '"' and quoted) or (mark == ")" and enclosing):
            enclosing.pop()
        elif mark in ('"', "(", "$("):
            enclosing.append(mark)
        elif mark.startswith("<<"):
            pending.append(found)
        elif mark == "\n":
            for opener in pending:
                if not (document := _document(text, opener, position)):
                    return documents
                documents.append(document)
                position = document.after
            pending = []
    return documents


def _document(text: str, opener: re.Match[str], start: int) -> HereDocument | None:
    marker, at = opener["marker"], start
    while (at := text.find(marker, at)) >= 0:
        after = at + len(marker)
        before = text[max(0, at - 20) : at].rstrip("\t")
        if before.endswith("\n") and text[after : after + 1] in ("", "\n", "\r", ")"):
            return HereDocument(opener.start(), start, max(start, text.rfind("\n", 0, at)), after)
        at = after
    return None


def word_matches(command: str) -> Iterator[re.Match[str]]:
    """The words and redirect operators of a segment, with their places."""
    words = islice(_patterns().word.finditer(command), _MOST_MARKS)
    return (found for found in words if found[0] != "\\\n")


def split(command: str) -> tuple[list[str], list[Redirection]]:
    """A segment's words as written, and its redirects."""
    if "\\\n" in command or len(command) > _MOST_MARKS:
        tokens = [found[0] for found in word_matches(command)]
    else:
        tokens = _patterns().word.findall(command)
    if "<" not in command and ">" not in command:
        return tokens, []
    words, redirections = [], []
    remaining = iter(tokens)
    for token in remaining:
        if token[-1] in "<>&|-" and _REDIRECT.fullmatch(token):
            redirections.append(Redirection(token, next(remaining, "")))
        else:
            words.append(token)
    return words, redirections


def unquoted(word: str) -> str:
    """A word without its quotes. Backslashes before letters stay, as in a Windows path."""
    if "'" in word or '"' in word or "\\" in word:
        return _QUOTING.sub(_inside, word)
    return word


def _inside(found: re.Match[str]) -> str:
    if found[2] is not None and "\\" in found[2]:
        return re.sub(r'\\([$`"\\])', r"\1", found[2])
    return found[found.lastindex or 0]
