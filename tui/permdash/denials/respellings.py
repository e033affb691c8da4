"""Other spellings of a command, which an allow rule that was meant for it may be written in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permdash.denials.act.commands import Command


class Respelling(NamedTuple):
    text: str
    difference: str
    """Why a rule for this spelling misses the command, as a lower-case phrase."""


def respellings(command: Command, home: str, folder: str) -> Iterator[Respelling]:
    """The command without wrappers or leading options, or with its paths written differently."""
    written, lead = list(command.written), command.lead
    if not command.words:
        return
    if lead:
        yield Respelling(" ".join(written[lead:]), f"the command starts with {_start(written[0])}")
    last = lead + command.places[-1]
    if options := [at for at in range(lead, last) if at - lead not in command.places]:
        kept = (word for at, word in enumerate(written) if at not in options)
        option = written[options[0]].partition("=")[0]
        after = next(command.words[place] for place in command.places if lead + place > options[0])
        yield Respelling(" ".join(kept), f"{option} stands between {command.head[0]} and {after}")
    yield from _with_other_paths(" ".join(written), home, folder)
    for program, difference in _other_programs(written[lead]):
        yield Respelling(" ".join((*written[:lead], program, *written[lead + 1 :])), difference)


def _start(word: str) -> str:
    """An assignment's value is left out, since it may be a secret."""
    return re.sub(r"(?s)=.*", "=…", word)


def _with_other_paths(text: str, home: str, folder: str) -> Iterator[Respelling]:
    forms = {"~/": "with ~", "$HOME/": "with $HOME", f"{home}/": "in full"}
    for old, as_typed in forms.items():
        for new, as_ruled in forms.items():
            if old != new and (changed := _replaced(text, old, new)) != text:
                yield Respelling(changed, f"it spells the path {as_ruled}, and the command {as_typed}")
    for new in ("./", ""):
        if (changed := _replaced(text, f"{folder}/", new)) != text:
            yield Respelling(changed, "it has a relative path, and the command the full one")
    if (changed := _replaced(text, "./", f"{folder}/")) != text:
        yield Respelling(changed, "it has the full path, and the command a relative one")
    if (changed := _replaced(text, "./", "")) != text:
        yield Respelling(changed, "the command starts the path with ./")


def _replaced(text: str, old: str, new: str) -> str:
    """At the start of each word."""
    return re.sub(rf"(?<!\S){re.escape(old)}", lambda _: new, text)


def _other_programs(program: str) -> Iterator[tuple[str, str]]:
    name = program.rpartition("/")[2]
    if name != program:
        yield name, f"the command gives the folder of {name}"
        if not re.match(r"[/~.$]", program):
            yield f"./{program}", "it starts the path with ./, and the command does not"
    if found := re.fullmatch(r"(python|pip)(3?)", name):
        other = found[1] if found[2] else f"{name}3"
        yield other, f"it names {other}, and the command runs {name}"
