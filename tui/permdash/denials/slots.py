"""The named slots of the `environment` list, and which of them trusts a destination."""

import re
from collections.abc import Iterator
from pathlib import Path

from permdash.denials.addresses import Destination, DestinationKind, from_remote
from permdash.rules.auto_mode import Section, label_of
from permdash.settings.repository import git

TRUST_SLOTS = {
    DestinationKind.GIT: "Source control",
    DestinationKind.BUCKET: "Trusted cloud buckets",
    DestinationKind.DOMAIN: "Trusted internal domains",
    DestinationKind.REGISTRY: "Internal package registry",
    DestinationKind.HOST: "Key internal services",
}
TRUST_CAUTION = "It holds for all projects. Add it only if all of it is yours."

_TRUST = re.compile(r"\b(?:trust(?:ed)?|ours?|my|mine|own|internal|approved|source control)\b")
_DISTRUST = re.compile(
    r"\b(?:not|never|no|nor|except|excluding|untrusted|distrust\w*|sensitive|protected|avoid|outside|external"
    r"|third.party|forbidden|blocked|off.limits|hostile|deprecated|formerly)\b|n['’]t\b"
)
_ABOUT_A_DESTINATION = re.compile(
    r"(?i)exfil|external|trust|registry|publication|callback|upload|repoint|outside|unknown|unrecogni|third.party"
    r"|destination|boundary"
)
_CLAUSE_END = re.compile(r"[;\n]|\. |,? (?=\(?(?:but|except|excluding)\b)|(?:,| and) (?=(?:not|never)\b)")
# The words in a host's name say nothing, as in internal.example.com.
_ADDRESS = re.compile(r"[\w*-]+(?:(?:\.|://|/)[\w-]+)+")


def slot_entry(name: str, value: str) -> str:
    return f"**{name}**: {value.strip()}"


def slot_of(text: str) -> str:
    """The slot that an entry fills, in a form fit to compare."""
    return label_of(text).lstrip("- ").casefold()


def trust_value(destination: Destination) -> str:
    return destination.name + (" and its repositories" if destination.kind is DestinationKind.GIT else "")


def trust_entry(destination: Destination) -> str:
    return slot_entry(TRUST_SLOTS[destination.kind], trust_value(destination))


def _mentions(destination: Destination, environment: Section) -> Iterator[tuple[str, str]]:
    """Each entry in effect that names it, alone or under a wildcard, with the clause that does."""
    name = destination.name.lower()
    labels = name.split(".")
    wildcards = (f"*.{'.'.join(labels[start:])}" for start in range(1, len(labels) - 1))
    spellings = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, (name, *wildcards)))})(?![\w-]|[./]\w)"
    for entry in environment.live:
        for clause in _CLAUSE_END.split(entry.text.lower()):
            if re.search(spellings, clause):
                yield entry.text, clause


def _withholds(text: str, clause: str) -> bool:
    slot = slot_of(text) if ":" in text else ""
    return any(_DISTRUST.search(_ADDRESS.sub("", part)) for part in (slot, clause))


def is_distrusted(destination: Destination, environment: Section) -> bool:
    """Whether an entry names it as sensitive, protected or somebody else's."""
    return any(_withholds(*mention) for mention in _mentions(destination, environment))


def is_trusted(destination: Destination, environment: Section) -> bool:
    """Whether an entry grants trust in it, and none says otherwise. A mere mention grants nothing."""
    mentions = list(_mentions(destination, environment))
    granted = any(_TRUST.search(_ADDRESS.sub("", text.lower())) for text, _ in mentions)
    return granted and not any(_withholds(*mention) for mention in mentions)


def is_named(destination: Destination, environment: Section) -> bool:
    """Whether an entry says anything about it, for trust or against."""
    return any(_mentions(destination, environment))


def git_remotes(folder: Path) -> dict[str, Destination]:
    """Where each of a repository's remotes pushes to, by its name."""
    listed = re.findall(r"^(\S+)\t(\S+) \(push\)", git(folder, "remote", "-v") or "", re.MULTILINE)
    return {name: destination for name, url in listed if (destination := from_remote(url))}


def turns_on_trust(cause: str | None) -> bool:
    """Whether a rule's name, or a reason in prose, is about where data goes. Trust excuses nothing else."""
    return not cause or bool(_ABOUT_A_DESTINATION.search(cause))
