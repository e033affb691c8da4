"""Untrusted text made fit to show: secrets masked, hidden characters made visible."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

MASK = "•••"

# A masked run stops at anything a shell gives meaning to, so masking cannot hide a command.
_WORD = r"""[^\s"'`$;&|<>(){}\\•]"""
_VALUE = rf"(?P<secret>(?![-/~.@=]){_WORD}+)"
_NAMES = ("secret", "token", "passw", "passphrase", "pwd", "_pass", "key", "credential", "cookie", "auth")
_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|(?<=_)pwd|(?<=_)pass|credentials?|cookie|(?<=_)auth"
    r"|(?:api|access|secret|private|account|license|signing|encryption|master)[_-]?key|(?<=_)key)"
)
_TOKEN_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    *("github_pat_", "glpat-", "xoxb-", "xoxp-", "xoxa-", "xapp-", "npm_", "pypi-", "hf_", "hvs."),
    *("AKIA", "ASIA", "AIza", "ya29.", "dop_v1_", "SG.", "eyJ"),
)
_PREFIX = "|".join(map(re.escape, _TOKEN_PREFIXES))

# Each pattern runs only if one of its hints is in the lowered text.
_PATTERNS: tuple[tuple[tuple[str, ...], str], ...] = (
    (
        tuple(prefix.lower() for prefix in _TOKEN_PREFIXES),
        rf"(?a)(?<![\w-])(?:{_PREFIX})(?=[\w.-]{{0,60}}[A-Z0-9])(?P<secret>[\w-][\w.-]{{14,}}[\w-])",
    ),
    (("://",), rf"://[^\s/:@]{{0,200}}:(?P<secret>(?:(?!/){_WORD}){{1,300}})@"),
    (("://",), r"://(?P<secret>[A-Za-z0-9_-]{24,200})@"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    (("/api/webhooks/",), r"/api/webhooks/\d+/(?P<secret>[\w-]+)"),
    (("sig=", "signature="), rf"(?i)[?&-](?:sig|signature)={_VALUE}"),
    (("authorization",), rf"(?i)authorization[\"']?: ?[\"']?(?:bearer|basic|token) {_VALUE}"),
    (("bearer ",), r"(?i)\bbearer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{12,})"),
    (("secret_access_key",), r"(?i)secret_access_key[\"' =:]{1,5}(?P<secret>[A-Za-z0-9/+]{40})"),
    (_NAMES, rf"(?i){_NAME}(?:=| = (?=[\"'])|\\?[\"']: ?(?=\\?[\"']))\\?[\"']?{_VALUE}"),
    (_NAMES, rf"(?i){_NAME}(?:: | = )[\"']?(?={_WORD}{{0,40}}\d)(?={_WORD}{{6}}){_VALUE}"),
    (_NAMES, rf"(?i)(?<!\S)--[\w-]{{0,30}}{_NAME} [\"']?{_VALUE}"),
    (("curl",), rf"\bcurl\b[^\n;|&]{{0,300}} (?:-u|--user)[ =]?[\"']?[\w.@-]{{0,80}}:{_VALUE}"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)[^\n;|&]{{0,200}} -p[\"']?{_VALUE}"),
    (("redis-cli",), rf"\bredis-cli\b[^\n;|&]{{0,200}} -a [\"']?{_VALUE}"),
    (("secret set",), rf"\bsecret set\b[^\n;|&]{{0,200}} (?:-b|--body)[ =][\"']?{_VALUE}"),
    (("sshpass", "login"), rf"\b(?:sshpass|login\b[^\n;|&]{{0,200}}) -p ?[\"']?{_VALUE}"),
    (("private key-----",), r"(?:(?<=\s)|(?<=\\n))(?P<secret>[A-Za-z0-9+][A-Za-z0-9+/=]{23,})(?=[\s\\])"),
)
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs"})
# Letters and marks by category, yet they draw nothing.
_BLANKS = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]"


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for hints, pattern in _PATTERNS:
        for hint in hints:
            if hint in lowered:
                yield from (found.span("secret") for found in re.finditer(pattern, text))
                break


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _secret_spans(text)]


def mask(text: str) -> str:
    pieces: list[str] = []
    shown_to = 0
    for start, end in sorted(_secret_spans(text)):
        if start >= shown_to:
            pieces += text[shown_to:start], MASK
        shown_to = max(shown_to, end)
    return "".join(pieces) + text[shown_to:]


def mask_json(value: Any, key: str = "") -> Any:
    """Mask every string in a JSON value, also those that only their key marks as secret."""
    if isinstance(value, dict):
        return {mask(name): mask_json(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item, key) for item in value]
    if not isinstance(value, str):
        return value
    return MASK if value and names_a_secret(key) else mask(value)


def names_a_secret(key: str) -> bool:
    return bool(re.search(rf"(?i)(?:{_NAME}|authorization)$", key[-40:]))


def _is_hidden(character: str) -> bool:
    hidden = unicodedata.category(character) in _HIDDEN_CATEGORIES or re.match(_BLANKS, character)
    return bool(hidden) and character != "\u3000"


def _code_point(found: re.Match[str]) -> str:
    return f"‹U+{ord(found[0]):04X}›"


def _spell_out(found: re.Match[str]) -> str:
    return _code_point(found) if _is_hidden(found[0]) else found[0]


def visible(text: str) -> str:
    """Spell out control, bidi and zero-width characters. Line feeds and tabs stay."""
    return re.sub(r"[^\n\t -~]", _spell_out, text)


def editable(text: str) -> str:
    """Visible, in a form that `from_editable` turns back exactly."""
    return visible(re.sub(r"‹(?=U\+)", _code_point, text))


def from_editable(text: str) -> str:
    return re.sub(r"‹U\+((?:10|[0-9A-F])?[0-9A-F]{4})›", lambda found: chr(int(found[1], 16)), text)


def safe(text: str, *, reveal: bool = False) -> str:
    return visible(text if reveal else mask(text)).replace("\t", "⇥")


def safe_line(text: str, *, reveal: bool = False) -> str:
    return safe(text, reveal=reveal).replace("\n", "↵")
