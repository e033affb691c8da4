"""Values that a name marks as secret: variables, options, headers, and keys in code or a file."""

import re
from collections.abc import Iterator

from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.nearby import secret_nearby
from permdash.masking.shapes import COMMAND, HOST, is_like_a_password, is_reference, is_secret
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import BEFORE_A_STRING, GAP, QUOTES, literal_parts_between, secret_at

_STRING_PREFIX = rf"(?:[rbuf@]{BEFORE_A_STRING})?"
_VALUE_KEY = rf"(?:--|Parameter)?[Vv]alue{QUOTES}(?: ?[:=] ?|{GAP})"
# What stands between a name and its value. The group that matches names the form.
_SEPARATOR = (
    rf"""(?P<pair>{QUOTES}[\s,\\]{{1,80}}(?:--[\w-]+ (?:\w+ )?){{0,3}}{QUOTES}{_VALUE_KEY})"""
    rf"|(?P<element>(?: [^<>\n]{{0,80}})?>(?=[^<>\n]+</)|</key>\s*<string>)"
    r"|(?P<equals>\+?=(?![=~]|>\s)|:[-=](?=[^\s}]+\}))"
    rf"|(?P<code>{QUOTES}\]?(?:: ?[&\w\[\]]{{1,20}} )?[ \t]*(?:=>|[:?]?=|===?|<-)[ \t]*{_STRING_PREFIX})"
    rf"|(?P<colon>{QUOTES} ?:(?!:|//)[ \t]*{_STRING_PREFIX})"
    rf"""|(?P<argument>(?:\\{{0,8}}["']\]?["']?,\s{{0,40}}|\(){BEFORE_A_STRING})"""
    rf"|(?P<space>{QUOTES}{GAP}(?i:(?:is|to|for \S+ (?:is|=)):? )?)"
)
_SCHEME = (
    rf"{QUOTES}(?:(?i:bearer|basic|token|bot|digest|negotiate|api-?key|key|oauth) +(?=[^\s;&|])"
    r"|[A-Z][A-Za-z-]{1,20} (?=[\w+/=.:-]{16}|•))"
)
_DATA_OPTION = (
    r"""(?:-H|--header|--env|--from-literal|--build-arg|--set(?:-string)?|--data-urlencode)[ =]\\*["']"""
)
_CALL = r"""[\w.:]{1,100}+[(\[](?:[\n{\[:]|\\*["')]|[a-z_.]+[(),\]=]|\d+[)\]])"""
_LINE_START = r"(?:^|(?<!\\)\n)[ \t]*(?:- )?"
_SETTER = r"(?i:\b(?:setx?|setenv|config|env|arg|define)(?: -[\w-]+)*) +[\"']?(?:\S*[/:])?"
_BEFORE_A_PASSWORD = (
    r"(?i:\b(?:with|login|encrypted"
    r"""|(?:user|username|role|login|connect|modify|ssid) (?:[^\s"']+|"[^"]*"|'[^']*'))) +"""
)
_WRAPPER = r"\b(?:env|sudo|doas|xargs|nohup|nice|time|timeout|watch|exec|command)(?: +-\S+)* +"


def named_secrets(source: Source, name: re.Match[str]) -> list[Span]:
    """The secret that belongs to this name, if it has one."""
    if source.before(r"\$", name.start(), 1) and not source.match(" ?=", name.end()):
        return []
    separator = source.match(_SEPARATOR, name.end())
    return (separator and _separated(source, name, separator)) or secret_nearby(source, name)


def _separated(source: Source, name: re.Match[str], separator: re.Match[str]) -> list[Span]:
    if source.before("://", name.start(), 3):
        return []
    form, start, secrecy = separator.lastgroup, separator.end(), secrecy_of(name[0])
    if form in ("colon", "equals", "space") and name[0].lower().endswith(("cookie", "cookies")):
        return list(cookie_values(source, start)) or secret_at(source, start, Secrecy.LIKELY)
    if form != "space" and (scheme := source.match(_SCHEME, start)) and _takes_scheme(name[0], scheme[0]):
        return secret_at(source, scheme.end(), Secrecy.CERTAIN, own_word=True)
    if form == "equals":
        return _assigned(source, name, start, secrecy)
    if form in ("code", "colon"):
        return _keyed(source, name, separator, secrecy)
    if form in ("pair", "element"):
        return secret_at(source, start, secrecy, own_word=True)
    return _following(source, name, separator, secrecy)


def cookie_values(source: Source, start: int) -> Iterator[Span]:
    """The values in `a=b; c=d`."""
    pattern = rf"{QUOTES}[\w.-]+="
    while cookie := source.match(pattern, start):
        spans = secret_at(source, cookie.end(), Secrecy.CERTAIN)
        yield from spans
        rest = source.match(r"""[^\s;"']{0,4096}""", cookie.end())
        start, pattern = rest.end() if rest else cookie.end(), r"; ?[\w.-]+="


def _takes_scheme(name: str, scheme: str) -> bool:
    return "auth" in name.lower() or "bearer" in scheme.lower()


def _assigned(source: Source, name: re.Match[str], start: int, secrecy: Secrecy) -> list[Span]:
    """`NAME=value`, in a command, a query string or a call."""
    if _is_expression(source, start) and source.before(r"[(,]\s*", name.start()):
        return []
    if source.match(_CALL, start):
        return []
    if name[0] == "--secret" or (secrecy is Secrecy.POSSIBLE and name[0].isupper()):
        secrecy = Secrecy.LIKELY
    spans = _rest_of_string(source, name, start, secrecy) or secret_at(source, start, secrecy)
    return [] if spans and _is_run_later(source, name[0], spans[0]) else spans


def _is_run_later(source: Source, variable: str, span: Span) -> bool:
    """Whether the value reads like a command or a place, and the text uses the variable as one."""
    if not regex(rf"{COMMAND}|{HOST}|[a-z/]+$|[a-z][\w-]* ").match(source.text, *span):
        return False
    return variable in source.variables_run


def _rest_of_string(source: Source, name: re.Match[str], start: int, secrecy: Secrecy) -> list[Span]:
    """The value of `-H 'Name: value'` or `--env 'NAME=value'`, which ends only with the string."""
    is_variable = name[0].isupper() and source.before(r"""\s-e \\*["']""", name.start(), 8)
    if not is_variable and not source.before(_DATA_OPTION, name.start()):
        return []
    if source.before(r"""\b(?:\w*sh|xterm|perl|ruby|node)(?: -\w+)+ \\*["']""", name.start()):
        return []
    end = source.closing_quotes.get(name.start() - 1, start)
    spans = list(literal_parts_between(source, start, end)) if end > start else []
    return spans if spans and is_secret(source.text[slice(*spans[0])], secrecy) else []


def _keyed(source: Source, name: re.Match[str], separator: re.Match[str], secrecy: Secrecy) -> list[Span]:
    """`name: value` or `name = value`, which may also be prose, code, or part of an address."""
    start = separator.end()
    if spans := _rest_of_string(source, name, start, secrecy):
        return spans
    if source.match(BEFORE_A_STRING, start):
        return secret_at(source, start, secrecy)
    if source.match(_CALL, start):
        return []
    if secrecy is Secrecy.CERTAIN and separator[0] != ":" and source.before(_LINE_START, name.start()):
        return _rest_of_line(source, name, start)
    if separator[0] == ":" and source.before(r"\s/", name.start(), 2):
        return secret_at(source, start, secrecy, own_word=True)
    if separator[0] == ":" and source.before(r"[:/@]", name.start(), 1):
        return []
    return secret_at(source, start, min(secrecy, Secrecy.LIKELY), own_word=True)


def _rest_of_line(source: Source, name: re.Match[str], start: int) -> list[Span]:
    """The value of a line of YAML or of an INI file."""
    if block := source.match(r"[|>][+-]?(?=\r?\n)", start):
        return list(_indented_block(source, name, block.end()))
    if _is_expression(source, start):
        return []
    words = source.match(r"[\w!@%^*+=.-]+(?: [\w!@%^*+=.-]+)+(?=\r?\n|\Z)", start)
    is_prose = name[0][0].isupper() and not name[0].isupper()
    if words and not is_prose and not regex(COMMAND).match(words[0]):
        return [words.span()]
    return secret_at(source, start, Secrecy.LIKELY if words else Secrecy.CERTAIN, own_word=True)


def _indented_block(source: Source, name: re.Match[str], position: int) -> Iterator[Span]:
    indent = name.start() - source.text.rfind("\n", 0, name.start())
    while line := source.match(rf"\r?\n {{{indent},}}([^\s;&|<>`$()•]+)(?=\r?\n|\Z)", position):
        if not regex(COMMAND).match(line[1]) and not is_reference(line[1]):
            yield line.span(1)
        position = line.end()


def _is_expression(source: Source, start: int) -> bool:
    """Whether the value is code that fetches the secret: `self.token`, `api_key,`, `await load()`."""
    if source.match(r"(?:await|new|yield) |[\w.]+ (?:or|if|and|\|\||\?\?) ", start):
        return True
    found = source.match(r"[A-Za-z_][\w.]*+(?=([,;)]*+)(?!\S))", start)
    if not found or is_like_a_password(found[0]):
        return False
    is_attribute = source.before(r"(?:self|this)\.\w+ = ", start)
    return bool(found[1] or is_attribute or "." in found[0] or ("_" in found[0] and secrecy_of(found[0])))


def _following(source: Source, name: re.Match[str], separator: re.Match[str], secrecy: Secrecy) -> list[Span]:
    """The word after a name, as in `--token value`, `config set token value` or `("token", "value")`."""
    start, word = separator.end(), name[0]
    is_option = word.startswith("-")
    if separator[0] == "(" and not secrecy_of(word.rpartition(".")[2]):
        return []
    if word.lower() == "key" and (kind := source.before(r"\b\w+ ", name.start())):
        secrecy = secrecy_of(kind[0] + word)
    if secrecy is Secrecy.POSSIBLE and (not is_option or "sess" in word.lower()):
        return []
    if word.lstrip("-").lower() in ("secret", "secrets"):
        # Mostly followed by the name of a stored secret.
        secrecy = Secrecy.LIKELY if is_option else Secrecy.POSSIBLE
    elif not _is_value_position(source, name, separator):
        secrecy = min(secrecy, Secrecy.LIKELY)
    return secret_at(source, start, secrecy, own_word=True)


def _is_value_position(source: Source, name: re.Match[str], separator: re.Match[str]) -> bool:
    if name[0].startswith("-"):
        return not source.before(_WRAPPER, name.start())
    if separator[0] == "(":
        return name[0].rpartition(".")[2].startswith("set")
    if separator.lastgroup == "argument":
        return bool(source.before(r"""(?i:set|put|define|fill|header|env)\w*\(["']#?""", name.start()))
    if source.before(_SETTER, name.start()):
        return True
    if name[0].lower() in ("password", "wifi-sec.psk") and source.before(_BEFORE_A_PASSWORD, name.start()):
        is_prose = regex("[a-z]").search(separator[0]) or source.match(r"[a-z]{1,4} ", separator.end())
        return not is_prose or "=" in separator[0]
    # A line of a configuration file, unless the name could be a program.
    is_directive = regex(r"password|(?i:\w+(?:pass|password|auth|secret|token))").fullmatch(name[0])
    is_last = source.match(r"\S+[ \t]*(?:\r?\n|\Z)", separator.end())
    return bool(is_directive and is_last and source.before(_LINE_START, name.start()))
