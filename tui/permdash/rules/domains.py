"""Hosts, and the `domain:` patterns of WebFetch rules."""

from contextlib import suppress
from urllib.parse import unquote, urlsplit

from permdash.rules import wildcards

PREFIX = "domain:"


def host_of(url: str) -> str | None:
    """The host as a browser reads it; None if there is none."""
    try:
        host = unquote(urlsplit(url.strip().replace("\\", "/")).hostname or "")
    except ValueError:
        return None
    return f"[{host}]" if ":" in host else _normal(host) or None


def _normal(host: str) -> str:
    with suppress(UnicodeError):
        host = host if host.isascii() else host.encode("idna").decode()
    return host.lower().rstrip(".")


def domain_of(content: str) -> str:
    return _normal(content.removeprefix(PREFIX))


def covers(domain: str, host: str) -> bool:
    """A leading `*.` stands for one label or more; any other `*` stays within its label."""
    if domain == "*":
        return True
    wanted, labels = domain.split("."), host.split(".")
    if wanted[0] == "*":
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(wildcards.matches, wanted, labels))
