"""Reads the value at a position, however it is quoted or continued.

A value never takes in a substitution, a variable, or anything that a shell could run.
"""

from collections.abc import Iterator

from permdash.masking.names import Secrecy
from permdash.masking.shapes import COMMAND, HOST, is_like_a_password, is_random, is_secret
from permdash.masking.source import Source, Span, regex

QUOTES = r"""(?:\\{0,8}["']){0,6}+"""
BEFORE_A_STRING = r"""(?=\\{0,8}["'])"""
GAP = r"(?:[ \t]|\\\r?\n){1,200}+"
"""What separates two words of one command."""

_BARE = r"""(?:[^\s"'`;&|<>()\\•]|\\[^\w\s"'`;&|<>()\\])*+"""
_PAST_AN_OPERATOR = rf"(\\[ ;&|<>(]|[;&|<>()]{{1,2}})({_BARE})"
_NO_SYNTAX = r"""[^\s"'`;&|<>()\\]*+"""
# In a bare value: the next item of a list, a rule's wildcard, closing brackets, or a host.
_BARE_END = rf""",[\w.-]+[=:]|:\*$|[,\]}}]+$|@{HOST}"""
_SUBSTITUTION = r"\$\(|`|\$\{\{"
_CLOSERS = {"$(": ")", "`": "`", "${{": "}"}
_NEXT_COMMAND = rf"[;&|\n]\s{{0,9}}(?:(?={COMMAND})|[A-Z][a-z]+-[A-Z][a-z]+ )"
# These strip one level of quotes from their arguments, and run the rest.
_PARSED_AGAIN = (
    r"\b(?:eval|ssh|watch|parallel|(?:ba|z|da)?sh(?: -\w+)+|su(?: \S+)? -c) "
    r"""(?:[^\n;&|"']|"(?:[^"\\]|\\.)*+"|'[^']*')*?["']?"""
)
_PIPED_TO_A_SHELL = r"""["']?[^\n;&|"']{0,100}\| ?(?:sudo )?(?:ba|z|da)?sh\b"""
_VARIABLE = r"\\?\$(?:\{[^}]{0,200}\}?|env:\w+|[A-Z_][A-Z0-9_]+\b|\d\b(?!\$))"
_GLANCE = 300


def secret_at(source: Source, start: int, secrecy: Secrecy, *, own_word: bool = False) -> list[Span]:
    """The value's literal parts, if it is a secret.

    With `own_word` it follows an option, which might as well be a switch before a command or a host.
    """
    if secrecy is Secrecy.CERTAIN and (variable := source.match(rf"{QUOTES}\$\{{?(\w+)", start)):
        source.secret_variables.add(variable[1])
    # A glance decides, so that the cost stays linear where many values overlap.
    spans = _literal_parts(source, start, start + _GLANCE)
    value = "".join(source.text[begin:end] for begin, end in spans)
    if not is_secret(value, secrecy) or regex(rf"{COMMAND} +(?:[-/~.]|\w+://)").match(value):
        return []
    if own_word and regex(rf"-(?![\w-]*[A-Z][\w-]{{20}})|{COMMAND}|(?:[\w.-]+@)?{HOST}(?:[:/]|$)").match(
        value
    ):
        return []
    continued = source.before(r"\\\r?\n[ \t]*", start, 200)
    if continued and _in_comment(source, continued.start()):
        return []
    if spans[-1][1] >= start + _GLANCE - 1:
        return _literal_parts(source, start, len(source.text))
    return spans


def literal_parts_between(source: Source, start: int, end: int) -> Iterator[Span]:
    """The range, line by line, without its variables and without all that follows code."""
    text = source.text
    end = _start_of_code(source, start, end)
    expands = text[start - 1 : start] != "'"
    if expands and (variable := regex(r"\\?\$(?:env:)?[A-Za-z_]\w*").match(text, start, end)):
        start = variable.end()
    for gap in regex(rf"{_VARIABLE}|\\?\r?\n[ \t]*|•+|\Z").finditer(text, start, end):
        if text[start : gap.start()].strip(" \\/:,._-"):
            yield start, gap.start()
        start = gap.end()


def continues_a_password(piece: str) -> bool:
    """Whether what follows `&` or `;` in an unquoted value cannot be a command or another field."""
    if regex(r"[=/$.]|^[A-Z][a-z]+-[A-Z]").search(piece) or regex(r"[a-z0-9_+-]*").fullmatch(piece):
        return False
    has_symbols_or_capitals = regex(r"[!#%^@]|[a-z][A-Z].*[A-Z]").search(piece)
    return bool(has_symbols_or_capitals) or is_like_a_password(piece) or is_random(piece * 2)


def _literal_parts(source: Source, start: int, limit: int) -> list[Span]:
    spans: list[Span] = []
    position = start
    while position < limit:
        quote = source.match(r"""\$?\\{0,8}(["'])""", position)
        begin = quote.end() if quote else position
        closing = _closing_quote(source, begin, limit) if quote else None
        if closing is None and quote and source.match(r"[,+.:)\]}]", begin):
            break
        end = _bare_end(source, begin, limit) if closing is None else min(closing, limit)
        has_code = _start_of_code(source, begin, end) < end
        spans += literal_parts_between(source, begin, end)
        joint = source.match(_joint(closed=closing is not None), end)
        if has_code or not joint or joint.end() == position:
            break
        if "\n" in joint[0] and _in_comment(source, end):
            break
        position = joint.end()
    return spans


def _start_of_code(source: Source, start: int, end: int) -> int:
    """Where something that could run begins in the range, or `end`."""
    text = source.text
    if syntax := regex(r"[\s;&|<>]").search(text, start, end):
        if source.before(_PARSED_AGAIN, start, 300) or source.match(_PIPED_TO_A_SHELL, end):
            end = syntax.start()
        elif command := regex(_NEXT_COMMAND).search(text, syntax.start(), end):
            end = command.start()
    for found in regex(_SUBSTITUTION).finditer(text, start, end + 1):
        # A substitution that is never closed runs nothing.
        if found.start() < end and source.last_position(_CLOSERS[found[0]]) >= found.end():
            return found.start()
    return end


def _in_comment(source: Source, position: int) -> bool:
    """A backslash does not continue a comment, so the next line is a command."""
    return bool(source.before(r"(?<![^\s;&|(`])#[^\n]*", position, 1000))


def _joint(*, closed: bool) -> str:
    """What may stand between two parts of one shell word."""
    if closed:
        return r"""\\{0,8}["'](?:\\\r?\n)?(?=\w|\$?\\{0,8}["'])"""
    return r"""\\\r?\n(?=\S)|(?=\\{0,8}["'][\w"'\\])"""


def _closing_quote(source: Source, begin: int, limit: int) -> int | None:
    """Where the string ends that the quote before `begin` opens. None if that quote closes one."""
    text = source.text
    plain = regex(rf"{_NO_SYNTAX}(?=\\*{text[begin - 1]})").match(text, begin, limit)
    # A string without shell syntax can hide no command, whichever way its quotes pair.
    if plain and not regex(r"[,+:]").match(plain[0]):
        return plain.end()
    return source.closing_quotes.get(begin - 1)


def _bare_end(source: Source, begin: int, limit: int) -> int:
    text = source.text
    run = regex(_BARE).match(text, begin, limit)
    end = run.end() if run else begin
    while begin < end and (more := regex(_PAST_AN_OPERATOR).match(text, end, limit)):
        if more[1].startswith("\\"):
            belongs = more[2] and not regex(rf"{COMMAND}|[-/~.]").match(more[2])
        else:
            belongs = continues_a_password(more[2]) and text[end - 1] != "$"
        if not belongs:
            break
        end = more.end()
    cut = regex(_BARE_END).search(text, begin, end)
    return cut.start() if cut and not regex(r"\$\{").search(text, begin, cut.start()) else end
