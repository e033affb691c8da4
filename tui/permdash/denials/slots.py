"""The named slots of the `environment` list, and which of them trusts a destination."""

import re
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


def slot_entry(name: str, value: str) -> str:
    return f"**{name}**: {value.strip()}"


def slot_of(text: str) -> str:
    """The slot that an entry fills, in a form fit to compare."""
    return label_of(text).lstrip("- ").casefold()


def trust_value(destination: Destination) -> str:
    return destination.name + (" and its repositories" if destination.kind is DestinationKind.GIT else "")


def is_named(destination: Destination, environment: Section) -> bool:
    """Whether an entry in effect names the destination, alone or under a wildcard."""
    text = "\n".join(entry.text for entry in environment.live).lower()
    name = destination.name.lower()
    labels = name.split(".")
    wildcards = (f"*.{'.'.join(labels[start:])}" for start in range(1, len(labels) - 1))
    spellings = "|".join(map(re.escape, (name, *wildcards)))
    return bool(re.search(rf"(?<![\w.-])(?:{spellings})(?![\w-]|[./]\w)", text))


def git_remotes(folder: Path) -> dict[str, Destination]:
    """Where each of a repository's remotes pushes to, by its name."""
    listed = re.findall(r"^(\S+)\t(\S+) \(push\)", git(folder, "remote", "-v") or "", re.MULTILINE)
    return {name: destination for name, url in listed if (destination := from_remote(url))}


def turns_on_trust(label: str | None) -> bool:
    """Whether a rule of this name is about where data goes. Trust excuses nothing else."""
    about_data = "exfil|external|untrusted|registry|publication|callback|upload|repoint"
    return not label or bool(re.search(about_data, label, re.IGNORECASE))
