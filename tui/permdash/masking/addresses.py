"""Secrets in addresses: the password of a URL, and the part of a webhook's path that authorises."""

import re
from collections.abc import Iterator

from permdash.masking.names import Secrecy
from permdash.masking.shapes import HOST, is_generated, is_secret
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import continues_a_password, literal_parts_between

_ADDRESS = r"""://(?=([^\s"'`•]{1,1000}))"""
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]{1,14}/)*|[\w.-]+/api/webhooks/\d+/"
    r"|api\.telegram\.org/(?:file/)?bot\d+:|[^?]*/IncomingWebhook/|hooks\.zapier\.com/hooks/catch/\d+/"
    r"|[^?]*/with/key/|[\w.-]+\.(?:infura\.io|alchemy(?:api)?\.(?:com|io))/(?:ws/)?v\d/)([\w-]{6,})"
)
_HOOK_PATH = r"[^/]*/(?:[^?]*/)?(?:web)?hooks?/([\w-]{16,})"


def address_secrets(source: Source) -> Iterator[Span]:
    for found in regex(_ADDRESS).finditer(source.text):
        address, start = found[1], found.end()
        if "@" in address:
            yield from _credentials(source, address, start)
        hook = regex(_WEBHOOK).match(address)
        if hook or ((hook := regex(_HOOK_PATH).match(address)) and is_generated(hook[1])):
            yield start + hook.start(1), start + hook.end(1)
        if (code := regex(r"[?&]code=([\w%=-]{20,})").search(address)) and is_generated(code[1]):
            yield start + code.start(1), start + code.end(1)


def driver_secrets(source: Source) -> Iterator[Span]:
    """The password in a database driver's `user:password@tcp(host)`."""
    for found in regex(r"@tcp\(").finditer(source.text):
        if password := source.before(r"""(?<![\w])\w+:([^\s"'`;|]+)""", found.start(), 200):
            yield from literal_parts_between(source, *password.span(1))


def _credentials(source: Source, address: str, start: int) -> Iterator[Span]:
    is_web = bool(source.before(r"(?i:https?|wss?)://", start, 8))
    end = _end_of_credentials(address, is_web)
    user, colon, password = address[:end].partition(":")
    if end < 0 or not _is_one_word(source, address[:end], start):
        return
    if len(user) >= 16 and is_generated(user) and not regex(HOST).search(user):
        yield from literal_parts_between(source, start, start + len(user))
    if colon and is_secret(password.lstrip("./~") or password, Secrecy.CERTAIN):
        yield from literal_parts_between(source, start + len(user) + 1, start + end)


def _end_of_credentials(address: str, is_web: bool) -> int:
    """Where the `@` before the host is, or -1.

    People leave `/`, `?` and `#` unescaped in passwords. That reading is taken only where the
    standard one gives no host, so that `https://evil.example:443#@github.com` keeps its own.
    """
    authority = re.split(r"[/?#\\]", address, maxsplit=1)[0]
    end = authority.rfind("@")
    host = authority[end + 1 :]
    is_a_host = regex(r"(?:\[[^\]]*\]|[^:]*)(?::(?:\d*|\$.*))?(?:[;&|,)].*)?").fullmatch(host)
    is_unlikely = not is_web and "." not in host and address[len(authority) :].startswith("#")
    if (is_a_host and not is_unlikely) or ":" not in authority:
        return end
    later = regex(r"@[\w.-]+(?:[:/?,)]|$)").search(address, len(authority))
    return later.start() if later else end


def _is_one_word(source: Source, credentials: str, start: int) -> bool:
    """Whether no shell could read a command in them."""
    pieces = re.split(r"[;&|<>()]+", credentials)[1:]
    if all(continues_a_password(piece) for piece in pieces if piece):
        return True
    quote = source.before(r"""["'](?:[A-Z_]+=)?[a-z][\w+:]*://""", start)
    return bool(quote and source.closing_quotes.get(quote.start(), 0) > start + len(credentials))
