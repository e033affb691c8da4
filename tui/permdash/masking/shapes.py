"""What a value looks like: generated, a person's password, or something that must stay visible."""

from itertools import pairwise

from permdash.masking.names import Secrecy
from permdash.masking.source import regex

HOST = r"(?:(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}|\d{1,3}(?:\.\d{1,3}){3}|localhost)(?![\w-])"
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
COMMAND = (
    r"(?:rm|rmdir|mv|cp|dd|ln|mkfs|shred|truncate|chmod|chown|kill|pkill|killall|reboot|shutdown|halt|mount"
    r"|sudo|su|env|eval|exec|source|xargs|sh|bash|zsh|pwsh|cmd|python[\d.]*|node|deno|bun|ruby|perl|php|java"
    r"|curl|wget|ssh|scp|sftp|rsync|nc|ncat|socat|git|gh|docker|podman|kubectl|helm|terraform|aws|gcloud|az"
    r"|npm|npx|pnpm|yarn|pip3?|uv|cargo|go|make|cat|ls|echo|printf|tee|find|grep|sed|awk|tar|touch|mkdir"
    r"|systemctl|crontab|psql|sqlite3|run|push|pull|deploy|publish|delete|destroy|drop|remove|create|apply"
    r"|install|uninstall|get|set|list|login|logout|upload|sync|start|stop|restart|reset|revoke|rotate)"
    r"(?![^\s;&|])"
)
NAMES_AN_IDENTIFIER = (
    r"(?:(?i:\b(?:\w*_)?(?:ids?|sha\d*|hash|digest|checksum|integrity|cursor|etag|h1|commit|ref|revision|tenant"
    r"|subscription|session|resume|app|client|account|project|page.?token|next.?token|username))|Id|ID|-u)"
    r"""\\?["']?[ :=]{1,3}\\?["']?|\b(?:git|gh) (?:[^\n;&|"']|"[^"]*"|'[^']*')*+"""
)
"""What stands before a value that is an identifier, a hash or a branch, however random it looks."""
_SUFFIX = r"pem|key|crt|pub|p12|pfx|jks|json|ya?ml|toml|txt|env|ini|conf|cfg|xml|gpg|asc|sh|py|[jt]s"
_PATH = (
    r"~\w*/|\.\.?[/\\]|\.[a-z]+(?:/|$)|[A-Za-z]:[/\\]|/(?:[a-z_.-]{2,}\d?(?:/|$)|[A-Za-z][a-z]*/)"
    rf"|@?[\w./-]+\.(?:{_SUFFIX})$"
)
_REFERENCE = (
    rf"{_PATH}|@[-/~.]|[a-z][a-z0-9+]*://|(?:arn|env|file|fd|secretref):|projects/"
    r"|%\w+%|%\(?\w*\)?s$|\{\{|#?\{[\w.!\[\]]*\}?$|<[\w -]+>$|\[\w+\]$"
    r"|[\W_]*$|/[^\w/+]|\.[*+]|\[\^|\[\w-\w|\\[swdSK]|[A-Za-z]{0,10}[_-]\*$"
)
_NO_SECRET = (
    r"(?i)true|false|yes|no|on|off|null|none|nil|undefined|required|optional|include|omit|same-origin|inherit"
    r"|str|string|bytes|int|bool|boolean|number|any|text|read|write|redacted|https?|ssh|basic|oauth2?|jwt|iam|\d{1,3}|v?\d+(?:\.\d+)+"
)
# Words joined as in a branch or resource name, each perhaps with a number.
_SLUG = r"(?:[a-z]+\d{0,4}|[A-Z]+\d{0,4}|\d+[a-z]?)(?:[-_./:=,]+(?:[a-z]+\d{0,4}|[A-Z]+\d{0,4}|\d+[a-z]?))+"
_LOGIN = r"[a-z]{3,}@[a-z][a-z0-9-]*(?::|$)"


def is_secret(value: str, secrecy: Secrecy) -> bool:
    """Whether a value is a secret, where its name or position says this much."""
    if not secrecy or is_reference(value):
        return False
    if secrecy is Secrecy.CERTAIN:
        return True
    if regex(r"\.[a-z]{2,4}$").search(value):
        return False
    if is_generated(value):
        return True
    if secrecy is Secrecy.LIKELY:
        return is_like_a_password(value)
    return is_like_a_password(value) and value not in (value.lower(), value.upper()) and "/" not in value


def is_reference(value: str) -> bool:
    """Whether it is a path, address, placeholder, pattern or plain setting."""
    return bool(regex(_REFERENCE).match(value) or regex(_NO_SECRET).fullmatch(value))


def is_generated(value: str) -> bool:
    """Whether it holds a UUID, or a long run of hex digits or random characters."""
    if regex(rf"{UUID}|(?=[a-f]*\d)[0-9a-f]{{20}}").search(value):
        return True
    return any(map(is_random, regex(r"[A-Za-z0-9+/]{14,}").findall(value)))


def is_random(run: str) -> bool:
    """Whether letters and digits alternate as they do by chance, and not as in `getUserById2`."""
    sample = run[:200]
    pieces = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(sample)
    in_words = sum(len(piece) for piece in pieces if regex(r"(?=.*[aeiouy])[A-Z]?[a-z]{3,}").fullmatch(piece))
    if sample in (sample.upper(), sample.lower()):
        return (
            sum(left.isdigit() != right.isdigit() for left, right in pairwise(sample)) >= 3 and "/" not in run
        )
    return len(pieces) >= len(sample) / 4 and in_words < len(sample) * 0.62


def is_like_a_password(value: str) -> bool:
    """Whether it is one word that mixes letters with digits or symbols, and names nothing."""
    if len(value) < 6 or regex(rf"{_SLUG}$|(?:[\w.-]+@)?{HOST}(?:[:/]|$)|{_LOGIN}|.*\s").match(value):
        return False
    return bool(regex(r"[A-Za-z]").search(value) and regex(r"[\d!@#$%^&]").search(value))
