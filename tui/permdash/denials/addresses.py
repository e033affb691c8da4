"""One address, such as a URL or an image name, reduced to a short name that is safe to keep."""

import ipaddress
import re
from dataclasses import dataclass
from enum import StrEnum

from permdash.denials.shared_hosts import FORGES, IMAGE_REGISTRIES, is_public_registry, is_shared, is_under
from permdash.text import secrets_in

_URL = r"(?a)([a-zA-Z][\w+]{0,19})://(?:[^/?#\\\s]*@)?([^/?#:]*)(?::\d*)?(?:/([^?#]*)|(?=[?#])|$)"
_LOGIN = r"(?a)(?:[\w.-]+@)?([\w.-]+)(?::(.*))?"
_HOST = r"(?a)(?:[a-z0-9][a-z0-9-]{0,62}\.){0,8}[a-z0-9][a-z0-9-]{0,62}"
_NAME = r"(?a)~?\w[\w.-]{0,62}"
# Data smuggled out in a name, which no person would choose.
_ENCODED = r"[A-Za-z0-9]{28}|[0-9a-fA-F]{20}"
_BUCKET_SCHEMES = {"s3": "s3", "s3a": "s3", "gs": "gs"}
_NETWORK_SCHEMES = (
    r"http|wss?$|git(?!\+file)|ssh|s?ftp|rsync|oci|postgres|mysql|redis|mongodb|amqp|tcp|sparse"
)
_S3_HOST = r"(?:(.+)\.)?s3(?:[.-][a-z0-9-]+){0,2}\.amazonaws\.com"
_GCS_HOST = r"(?:(.+)\.)?storage\.googleapis\.com"
_ECR_HOST = r"\d{12}\.dkr\.ecr\.[a-z0-9-]+\.amazonaws\.com"
_FORGE_ALIASES = {"raw.githubusercontent.com": "github.com", "www.github.com": "github.com"}
_NOT_OWNERS = ("api", "-", "login", "settings", "orgs", "users", "snippets", "v2", "library")


class DestinationKind(StrEnum):
    GIT = "git"
    BUCKET = "bucket"
    DOMAIN = "domain"
    REGISTRY = "registry"
    HOST = "host"


@dataclass(frozen=True)
class Destination:
    name: str
    """Such as `files.acme.dev`, `github.com/acme` or `s3://bucket`."""
    kind: DestinationKind
    trustable: bool
    """False where strangers share the name, so that trusting it would trust them."""


def from_url(text: str, kind: DestinationKind = DestinationKind.DOMAIN) -> Destination | None:
    found = re.match(_URL, text)
    if not found:
        return None
    scheme, host, path = found[1].lower(), found[2], found[3] or ""
    if scheme in _BUCKET_SCHEMES:
        return bucket(_BUCKET_SCHEMES[scheme], host)
    if not re.match(_NETWORK_SCHEMES, scheme):
        return None
    if kind is DestinationKind.DOMAIN and not scheme.startswith("http"):
        kind = DestinationKind.GIT if scheme.startswith("git") else DestinationKind.HOST
    return at_host(host, path, kind)


def from_login(text: str, kind: DestinationKind) -> Destination | None:
    """`[user@]host[:path]`, as ssh, scp and git take it."""
    found = re.fullmatch(_LOGIN, text)
    return at_host(found[1], found[2] or "", kind) if found else None


def from_remote(text: str) -> Destination | None:
    """A git remote's address; None for a remote's name, a refspec or a folder."""
    if "://" in text:
        return from_url(text, DestinationKind.GIT)
    return from_login(text, DestinationKind.GIT) if re.match(r"[\w.-]+@[\w.-]+:", text) else None


def from_image(text: str) -> Destination | None:
    host, slash, path = text.partition("/")
    if slash and not re.search(r"[.:]|^localhost$", host):
        host, path = "docker.io", text
    return at_host(host.partition(":")[0], path, DestinationKind.REGISTRY) if slash else None


def bucket(scheme: str, name: str) -> Destination | None:
    return Destination(f"{scheme}://{name}", DestinationKind.BUCKET, True) if _is_name(name) else None


def at_host(written: str, path: str, kind: DestinationKind) -> Destination | None:
    host = written.lower().removesuffix(".")
    if not re.fullmatch(_HOST, host) or is_under(host, ("localhost",)):
        return None
    if host[-1].isdigit() and re.fullmatch(r"[\d.]+", host):
        return _at_number(host, kind)
    if _carries_data(written):
        parent = ".".join(written.removesuffix(".").split(".")[-2:])
        return None if _carries_data(parent) else Destination(parent.lower(), kind, False)
    segments = path.lstrip("/").split("/", 2)
    if host == "api.github.com" and segments[0] in ("repos", "orgs"):
        host, segments = "github.com", segments[1:] or [""]
    host = _FORGE_ALIASES.get(host, host)
    if host in FORGES:
        return _owned(host, segments[0], DestinationKind.GIT)
    if is_under(host, IMAGE_REGISTRIES):
        return _owned(host, segments[0] if len(segments) > 1 else "", DestinationKind.REGISTRY)
    if is_shared(host):
        return _at_shared_host(host, segments[0], kind)
    if kind is DestinationKind.GIT and len(segments) > 1 and _is_name(segments[0]):
        return _owned(host, segments[0], kind)
    return Destination(host, kind, True)


def _at_shared_host(host: str, folder: str, kind: DestinationKind) -> Destination | None:
    for scheme, pattern in (("s3", _S3_HOST), ("gs", _GCS_HOST)):
        found = re.fullmatch(pattern, host)
        name = found and (found[1] or folder)
        # On Google's host these two folders are its API, not buckets.
        if name and name not in ("storage", "upload"):
            return bucket(scheme, name)
    if re.fullmatch(r"[a-z0-9]+\.blob\.core\.windows\.net", host):
        return Destination(host, DestinationKind.BUCKET, True)
    if re.fullmatch(_ECR_HOST, host):
        return Destination(host, DestinationKind.REGISTRY, True)
    return Destination(host, DestinationKind.REGISTRY if is_public_registry(host) else kind, False)


def _at_number(host: str, kind: DestinationKind) -> Destination | None:
    try:
        address = ipaddress.IPv4Address(host)
    except ValueError:
        return None
    if address.is_loopback or address.is_unspecified:
        return None
    # A public address changes hands, and a link-local one hands out cloud credentials.
    return Destination(host, kind, address.is_private and not address.is_link_local)


def _owned(host: str, owner: str, kind: DestinationKind) -> Destination:
    if _is_name(owner) and owner not in _NOT_OWNERS:
        return Destination(f"{host}/{owner}", kind, True)
    return Destination(host, kind, False)


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(_NAME, text)) and not _carries_data(text)


def _carries_data(text: str) -> bool:
    return len(text) > 17 and bool(re.search(_ENCODED, text) or secrets_in(text))
