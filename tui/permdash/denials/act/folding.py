"""Long messages and here-documents, replaced by their size."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permdash.denials.act.commands import Command, read_command
from permdash.denials.act.effect_tables import riskiest_line
from permdash.denials.act.effects import Effect
from permdash.denials.act.programs import takes_text
from permdash.phrases import count
from permdash.shell.outline import HereDocument, Outline, outline, unquoted, word_matches
from permdash.text import mask

_LONGEST_MESSAGE = 72
_LONGEST_WORD = 400
_LONGEST_GIST = 160
_LONGEST_LINE = 4000
_LONGEST_CODE = 20_000
_SHORT_DOCUMENT = 3
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|-[btdnc]|--(?:\S*message|body|title|notes|description|comment|text)")
_LITERAL_DOCUMENT = re.compile(r"""["']?\$\(cat <<-? ?['"]?\w+['"]?\n\s*\)["']?""")


class Fold(NamedTuple):
    start: int
    end: int
    label: str
    """Such as `‹11 lines›`."""


def size_of(text: str) -> str:
    lines = text.count("\n") + 1
    return count(lines, "line") if lines > 1 else count(len(text), "character")


def gist_of(code: str, *, query: bool = False) -> str:
    """A long program or query as its size and its riskiest line."""
    # What marks a value as secret may stand on another line.
    masked = mask(code[:_LONGEST_CODE])
    line = riskiest_line(masked) or (masked.strip().partition("\n")[0] if query else "")
    if not line or len(line) > _LONGEST_GIST:
        return f"‹{size_of(code)}›"
    return f"‹{line}›" if line == masked.strip() else f"‹{size_of(code)}: {line}›"


def _is_message(command: Command, before: str, word: str) -> bool:
    if len(word) <= _LONGEST_MESSAGE and "\n" not in word:
        return False
    if command.program in ("echo", "printf"):
        return "\n" in word or len(word) > _LONGEST_GIST
    if Effect.QUERY in command.effects:
        return False
    option = word.partition("=")[0] if word.startswith("--") else before
    return bool(_MESSAGE_OPTION.fullmatch(option)) and takes_text(command.program, option)


def one_line(command: Command, document: str | None) -> str:
    """A command on one line. `document` is the body of its here-document."""
    words = []
    query = Effect.QUERY in command.effects
    for before, word in zip(("", *command.written), command.written, strict=False):
        if len(word) > _LONGEST_MESSAGE or "\n" in word:
            word = _compact(command, before, word, document)
        words.append(word)
    for operator, target in command.redirections:
        if not operator.startswith("<<") or operator == "<<<":
            words.append(f"{operator} {_compact(command, '', target, None)}")
        elif document is not None:
            runs = query or command.runs_its_input or command.inner_start is not None
            words.append(gist_of(document, query=query) if runs else f"‹{size_of(document)}›")
    line = " ".join(words)
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rpartition(" ")[0] + " …"


def _compact(command: Command, before: str, word: str, document: str | None) -> str:
    if document is not None and _LITERAL_DOCUMENT.fullmatch(word):
        return f"‹{size_of(document)}›"
    if _is_message(command, before, word):
        option = word.partition("=")[0] + "=" if word.startswith("--") else ""
        return f"{option}‹{size_of(unquoted(word[len(option) :]))}›"
    if len(word) > _LONGEST_WORD or (word.count("\n") > 2 and command.runs_its_input):
        return gist_of(unquoted(word), query=Effect.QUERY in command.effects)
    return re.sub(r"\s*\\?\n\s*", " ", word)


def folds_in(text: str) -> list[Fold]:
    """What to fold when a whole shell call is shown, in order. No shell command is ever folded."""
    shape = outline(text)
    folds = sorted(_folds(text, shape), key=lambda fold: (fold.start, -fold.end))
    kept: list[Fold] = []
    for fold in folds:
        if not kept or fold.start >= kept[-1].end:
            kept.append(fold)
    return kept


def _folds(text: str, shape: Outline) -> Iterator[Fold]:
    for segment in shape.segments:
        if len(segment.text) <= _LONGEST_MESSAGE and "\n" not in segment.text and "<<" not in segment.text:
            continue
        command, before = read_command(segment.text), ""
        documents = [each for each in shape.documents if segment.start <= each.opener < segment.end]
        bodies = [text[each.start : each.end] for each in documents]
        if command.inner_start is not None or any(_expands(text, each) for each in documents):
            continue
        for found in word_matches(segment.text):
            start, end = segment.start + found.start(), segment.start + found.end()
            inside = [
                body for each, body in zip(documents, bodies, strict=True) if start <= each.opener < end
            ]
            if inside and _LITERAL_DOCUMENT.fullmatch(found[0]):
                yield Fold(start, end, f"‹{size_of(inside[0])}›")
            elif _is_message(command, before, found[0]) and not _substitutes(found[0]):
                yield Fold(start, end, _compact(command, before, found[0], None))
            before = found[0]
        for document, body in zip(documents, bodies, strict=True):
            if body.count("\n") >= _SHORT_DOCUMENT or len(body) > _LONGEST_WORD:
                yield Fold(document.start, document.end, gist_of(body))


def _substitutes(word: str) -> bool:
    return not word.startswith("'") and bool(re.search(r"\$\(|(?<!\\)`", word))


def _expands(text: str, document: HereDocument) -> bool:
    """Whether the shell runs commands that stand in its body."""
    literal = re.match(r"""<<-?\s*['"\\]""", text[document.opener : document.opener + 10])
    return not literal and _substitutes(" " + text[document.start : document.end])


class Folded(NamedTuple):
    text: str
    span: tuple[int, int]
    """Where the marked part now stands."""
    whole: bool
    """Nothing was folded."""


def fold(text: str, span: tuple[int, int] = (0, 0)) -> Folded:
    """A shell call with its long messages and here-documents folded. `span` is a part to keep track of."""
    folds = folds_in(text)
    pieces: list[str] = []
    shown_to = 0
    start, end = span
    for each in folds:
        pieces += text[shown_to : each.start], each.label
        shown_to, saved = each.end, each.end - each.start - len(each.label)
        start -= saved if each.end <= span[0] else 0
        end -= saved if each.end <= span[1] else 0
    return Folded("".join(pieces) + text[shown_to:], (start, end), not folds)
