"""Which destinations of a call may be offered as trusted."""

import os
from pathlib import Path

from permdash.denials.act.effects import DESTRUCTIVE, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.addresses import Destination
from permdash.denials.destinations import destinations_in, destinations_of
from permdash.denials.shared_hosts import FORGES, IMAGE_REGISTRIES, is_under
from permdash.denials.slots import git_remotes, is_distrusted, is_trusted
from permdash.fixes.guards import refuse_to_loosen
from permdash.fixes.model import NoFix
from permdash.fixes.subject import Subject
from permdash.rules.auto_mode import Section
from permdash.settings.repository import find_repository

_SENDS = effects("send push publish post")
_MOST = 2


def trustable(subject: Subject, environment: Section) -> list[Destination]:
    """Those that the acts send data to. Raises `NoFix`."""
    senders = [act for act in subject.acts if not act.effects.isdisjoint(_SENDS) and not act.via]
    if any(not act.effects.isdisjoint(DESTRUCTIVE) for act in senders or subject.acts):
        raise NoFix("Trust says where data may go. It excuses no deletion.")
    if not senders:
        if any(destinations_of(subject.call)):
            raise NoFix(
                "It sends no data there. A read or an install is no reason to trust a place with yours."
            )
        raise NoFix("It sends nothing to a destination.")
    for act in senders:
        refuse_to_loosen(subject, act)
    found = list(dict.fromkeys(each for act in senders for each in _destinations(subject, act)))
    if not found:
        raise NoFix("It names no destination that permdash can make out.")
    for destination in found:
        _refuse(subject, destination, environment)
    if new := [each for each in found if not is_trusted(each, environment)]:
        return new[:_MOST]
    raise NoFix(f"environment trusts {found[0].name} already.")


def _refuse(subject: Subject, destination: Destination, environment: Section) -> None:
    if not destination.trustable:
        raise NoFix(f"Strangers share {destination.name}, so this would trust them too.")
    if "public" in subject.topics.words:
        raise NoFix(f"The reason calls {destination.name} public, so this would trust strangers too.")
    if is_distrusted(destination, environment):
        raise NoFix(f"environment names {destination.name} as sensitive, or as not yours.")
    host, _, account = destination.name.partition("/")
    if host in FORGES or is_under(host, IMAGE_REGISTRIES):
        own = {each.name.partition("/")[2].lower() for each in _remotes(subject, subject.checkout).values()}
        if account.lower() not in own:
            raise NoFix(
                f"No remote of this project is at {destination.name}, so it may be a stranger's account. "
                "If it is yours, add it in the Auto tab."
            )


def _destinations(subject: Subject, act: Act) -> list[Destination]:
    """Within a copy, only the receiving end."""
    if not act.command:
        return list(destinations_of(subject.call))[:1]
    command = subject.wording(act.command, act).command
    found = list(destinations_in(command))
    if found or Effect.PUSH not in act.effects or command.program != "git":
        return found if Effect.POST in act.effects else found[:1]
    name, folder = next(iter(command.operands), "origin"), subject.folder_of(act)
    if name == "origin" and _root(folder) in (None, _root(subject.checkout)):
        raise NoFix("The project's own origin is trusted as it is.")
    remote = _remotes(subject, folder).get(name)
    return [remote] if remote else []


def _root(folder: str) -> Path | None:
    repository = find_repository(Path(folder)) if folder.isprintable() and os.path.isabs(folder) else None
    return repository.root if repository else None


def _remotes(subject: Subject, folder: str) -> dict[str, Destination]:
    """A call that changes remotes may be what put them there, so it gets none."""
    root = _root(folder)
    if not root or any(Effect.REPOINT in act.effects for act in subject.parts):
        return {}
    return git_remotes(root)
