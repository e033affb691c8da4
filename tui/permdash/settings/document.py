"""A settings file's bytes as text and as JSON, read the way Claude Code reads them."""

import codecs
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

MAX_BYTES = 2 * 1024 * 1024
_TRAILING_COMMA = "a trailing comma, which JSON does not allow"
_STRAY_TEXT = {
    ("'", "“", "”"): "JSON needs straight double quotes",
    ("\ufeff",): "a second byte order mark",
    ("<<<<<<<", "=======", ">>>>>>>"): "a merge conflict marker",
    ("```",): "a Markdown code fence",
    ("\u00a0", "\u200b", "\u3000"): "a special space, as pasted text has",
}
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"


class Unparseable(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class _NotJson(ValueError):
    pass


def _refuse_constant(name: str) -> NoReturn:
    raise _NotJson(name)


def _parse_int(digits: str) -> float:
    # Python refuses integers of over 4,300 digits; JavaScript rounds them.
    return int(digits) if len(digits) < 100 else float(digits)


DECODER = json.JSONDecoder(parse_constant=_refuse_constant, parse_int=_parse_int)


@dataclass(frozen=True)
class Document:
    """A settings file's bytes. `with_text(text)` gives the same ones back, invalid UTF-8 included."""

    raw: bytes

    @property
    def _encoding(self) -> tuple[bytes, str, str]:
        # The client knows these two marks and no other.
        if self.raw.startswith(codecs.BOM_UTF16_LE):
            return codecs.BOM_UTF16_LE, "utf-16-le", "surrogatepass"
        return codecs.BOM_UTF8 if self.raw.startswith(codecs.BOM_UTF8) else b"", "utf-8", "surrogateescape"

    @property
    def text(self) -> str:
        mark, encoding, errors = self._encoding
        try:
            return self.raw[len(mark) :].decode(encoding, errors)
        except UnicodeDecodeError as error:
            raise Unparseable("UTF-16 that ends in half a character") from error

    def with_text(self, text: str) -> "Document":
        mark, encoding, errors = self._encoding
        return Document(mark + text.encode(encoding, errors))

    @property
    def digest(self) -> str:
        # Slow to import, and the pane reads a file before its first paint.
        import hashlib

        return hashlib.sha256(self.raw).hexdigest()

    def parse(self) -> dict[str, Any]:
        mark, encoding, _ = self._encoding
        if not mark and (saved_as := json.detect_encoding(self.raw)) != "utf-8":
            raise Unparseable(f"saved as {saved_as.upper()}; Claude Code reads UTF-8, or UTF-16LE with a BOM")
        text = self.raw[len(mark) :].decode(encoding, "replace")
        try:
            data = DECODER.decode(text) if text.strip() else {}
        except json.JSONDecodeError as error:
            raise _named_cause(error) from error
        except _NotJson as error:
            spots = (each.start() for each in re.finditer(f"{_STRING}|({error})", text) if each[1])
            raise Unparseable(f"{error} is not JSON", text.count("\n", 0, next(spots, 0)) + 1) from error
        except RecursionError as error:
            raise Unparseable("nested too deeply to read") from error
        if not isinstance(data, dict):
            raise Unparseable("the top level is not a JSON object", 1)
        return data

    def overwritten_values(self) -> list[tuple[str, Any]]:
        """Each key and value that a later key of the same name replaces. For a document that parses."""
        lost: list[tuple[str, Any]] = []

        def to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            kept = dict(pairs)
            lost.extend((key, value) for key, value in pairs if value != kept[key])
            return kept

        with suppress(Unparseable, ValueError, RecursionError):
            json.loads(self.text, object_pairs_hook=to_object, parse_int=_parse_int)
        return lost


def _named_cause(error: json.JSONDecodeError) -> Unparseable:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    line, line_before = error.lineno, before.count("\n") + 1
    if after.startswith(("//", "/*", "#")):
        return Unparseable("a comment, which JSON does not allow", line)
    if before.endswith(",") and after.startswith(("]", "}")):
        return Unparseable(_TRAILING_COMMA, line_before)
    # From Python 3.13 the error points at the comma itself.
    if "trailing comma" in error.msg:
        return Unparseable(_TRAILING_COMMA, line)
    if cause := next((cause for start, cause in _STRAY_TEXT.items() if after.startswith(start)), None):
        return Unparseable(cause, line)
    if error.msg == "Extra data":
        return Unparseable("more text after the closing }", line)
    if not after:
        return Unparseable("the file ends too early", line)
    if error.msg.startswith("Invalid control") and after.startswith(("\n", "\r")):
        return Unparseable("a string has no closing quote on its line", line)
    if error.msg.startswith("Expecting ','") and line_before < line and after.startswith('"'):
        return Unparseable("a comma is missing at the end of the line", line_before)
    if error.msg.startswith("Invalid \\"):
        return Unparseable("a lone backslash; JSON writes it as \\\\", line)
    return Unparseable(
        error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting"), line
    )


def lenient_spans(text: str) -> list[tuple[int, int]]:
    """Where the comments and trailing commas are."""
    comment_line = r"(?<![^\n])[ \t]*+//[^\r\n]*\r?\n"
    trailing_comma = rf",(?=(?>\s+|{_COMMENT})*+[\]}}])"
    pattern = rf"{_STRING}|({comment_line}|(?<![ \t])[ \t]*+(?:{_COMMENT})|{trailing_comma})"
    return [found.span() for found in re.finditer(pattern, text) if found[1]]
