"""A web request in words, by its method and address."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import HARMLESS, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.programs import WEB_CLIENTS
from permdash.denials.addresses import DestinationKind
from permdash.denials.destinations import destinations_in
from permdash.fixes.subject import Subject
from permdash.fixes.words import is_plain

_SIMPLE_REQUEST = effects("send post fetch change")
_READS_A_FILE = re.compile(r"(?:^|=)@|^(?:-T|--upload-file|--input)$")
# At such an address, the body alone says what happens.
_TAKES_ANY_ORDER = re.compile(r"(?i)/_?(?:graphql|query|sql|exec\w*|rpc|commands?|batch|bulk|eval|run)\b")
_DISCUSSION = re.compile(r"/?repos/[^/]+/[^/]+/(?:issues|pulls)\b")
_MUTATION = re.compile(r"query=\s*mutation\b[^{]*\{\s*([a-zA-Z]{1,60})\s*\(")


def download_sentence(subject: Subject, act: Act) -> str | None:
    """For a plain GET from a host that strangers do not share, where nothing could run what it fetches."""
    command, kinds = act.command, {effect for part in subject.parts for effect in part.effects}
    if not command or command.effects != {Effect.FETCH} or not kinds <= HARMLESS | {Effect.FETCH}:
        return None
    destination = next(destinations_in(command), None)
    if destination and destination.kind is DestinationKind.DOMAIN and _web_address(command):
        return f"Reading from {destination.name} with GET requests that carry no local data"
    return None


def request_sentence(command: Command) -> str | None:
    """For a request whose body cannot be quoted. None if it deletes, grants or sends a file."""
    if not command.effects <= _SIMPLE_REQUEST or any(map(_READS_A_FILE.search, command.words)):
        return None
    default = "GET" if command.effects == {Effect.FETCH} else "POST"
    method = next((flag for flag in command.flags if flag.isupper()), default)
    if any(map(_TAKES_ANY_ORDER.search, command.operands)):
        return None
    if command.words[:3] == ("gh", "api", "graphql"):
        request = _mutation(command)
    elif address := _web_address(command) or _forge_address(command):
        address = re.sub(r"(?<=/)(?<!/api/)(?:\d+|[A-Z]+-\d+)(?=/|$)", "*", address)
        request = f"{method} requests to `{address}`"
    else:
        return None
    if not request:
        return None
    client = " with `gh api`" if command.program == "gh" else ""
    return f"Sending {request}{client}, with no secret or file in the body,"


def _web_address(command: Command) -> str | None:
    destination = next(destinations_in(command), None)
    if command.program not in WEB_CLIENTS or (destination and not destination.trustable):
        return None
    urls = [word.partition("?")[0] for word in command.operands if re.match(r"https?://", word)]
    urls = urls or [word for word in command.operands if re.fullmatch(r"\$[A-Z_]+_URL", word)]
    if len(urls) == 1 and is_plain(urls[0].lstrip("$")) and "@" not in urls[0]:
        return urls[0]
    return None


def _forge_address(command: Command) -> str | None:
    if command.head[:2] != ("gh", "api"):
        return None
    return next((word for word in command.operands if _DISCUSSION.match(word) and is_plain(word)), None)


def _mutation(command: Command) -> str | None:
    for word in command.arguments:
        found = _MUTATION.match(word)
        # A further ( could start a second mutation.
        if found and "(" not in word[found.end() :] and not re.match("delete|remove", found[1]):
            return f"the GraphQL mutation `{found[1]}`"
    return None
