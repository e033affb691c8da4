"""Rule texts made from a call. `fixes` puts each to the matcher before it offers it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from permdash.claude.calls import Call
from permdash.denials.actions import Action, actions_of, culprits, is_plain
from permdash.denials.destinations import Kind, destination_of
from permdash.denials.programs import FILE_READERS, GENERAL_PROGRAMS, is_message_command
from permdash.denials.shared_hosts import is_shared
from permdash.rules.directories import absolute
from permdash.rules.domains import host_of
from permdash.rules.grammar import spell
from permdash.rules.path_patterns import below
from permdash.rules.shell.parsing import simple_commands
from permdash.rules.syntax import READING_TOOLS, WRITING_TOOLS, current_name
from permdash.settings.places import Places
from permdash.text import short_path

_NO_TRACE = ("/dev/null", "/dev/stdout", "/dev/stderr")
_NEVER_ROUTINE = ("/", "~", "~/", "/*", "~/*", "$HOME")

Texts = tuple[str, ...]


@dataclass(frozen=True)
class Prose:
    label: str
    deed: str
    """Such as “Running `git push`”."""


@dataclass(frozen=True)
class Drafts:
    call: Call
    places: Places
    cwd: Path

    @cached_property
    def actions(self) -> list[Action]:
        return actions_of(self.call) if self.is_shell else []

    @property
    def is_shell(self) -> bool:
        return self.call.tool in ("Bash", "Monitor")

    def allow_exactly(self, covered: frozenset[str]) -> Iterator[Texts]:
        """Sets of rules to try, fewest first. `covered` are the parts that a rule allows already."""
        if self.is_shell:
            return self._allow_parts(covered, widen=False)
        return iter([(rule,)] if (rule := self._for_tool(loosening=True)) else [])

    def allow_with_any_arguments(self, covered: frozenset[str]) -> Iterator[Texts]:
        return self._allow_parts(covered, widen=True)

    def _allow_parts(self, covered: frozenset[str], widen: bool) -> Iterator[Texts]:
        wanted = [action for action in self.actions if action.command.text not in covered]
        written = tuple(filter(None, (self._for_path("Edit", each) for each in self._redirected())))
        for actions in ([each for each in wanted if each.weight], wanted):
            contents = [_widened(each) or _exact(each) if widen else _exact(each) for each in actions]
            if all(contents) and any(map(_widened, actions)) >= widen and len(contents) < 6:
                rules = tuple(dict.fromkeys(spell("Bash", each) for each in contents))
                yield from filter(None, (rules, rules + written))

    def restrictions(self) -> Iterator[list[str]]:
        """For each thing to stop, the rules to try, best first."""
        if not self.is_shell:
            yield list(filter(None, [self._for_tool(loosening=False)]))
            return
        for action in culprits(self.actions):
            yield [*self._for_files_of(action), *(spell("Bash", each) for each in _patterns(action))]

    def _for_files_of(self, action: Action) -> Iterator[str]:
        """With `cat` or `echo`, what matters is the file."""
        if action.is_general and action.weight < 2:
            rules = [self._for_path("Edit", path) for path in self._redirected()]
            if action.program in FILE_READERS:
                rules += [self._for_path("Read", word) for word in action.carried[:0:-1] if word[0] != "-"]
            yield from filter(None, rules)

    def _redirected(self) -> list[str]:
        redirects = simple_commands(self.call.target).redirects if self.is_shell else []
        return [each.target.value for each in redirects if each.writes and each.target.value not in _NO_TRACE]

    def _for_tool(self, loosening: bool) -> str | None:
        call, tool = self.call, current_name(self.call.tool)
        if tool in READING_TOOLS + WRITING_TOOLS:
            path = call.input.get(call.main_field or "")
            return (
                self._for_path("Read" if tool in READING_TOOLS else "Edit", path)
                if isinstance(path, str)
                else None
            )
        if tool == "WebFetch":
            host = self._host()
            return spell(tool, f"domain:{host}") if host and not (loosening and is_shared(host)) else None
        if tool in ("Agent", "Skill"):
            return spell(tool, call.target) if is_plain(call.target) else None
        # A bare rule for a shell would cover every command.
        return tool if call.main_field != "command" and _is_tool_name(tool) else None

    def _host(self) -> str | None:
        host = host_of(self.call.target)
        return host if host and is_plain(host) and (destination_of(self.call) or "." not in host) else None

    def _for_path(self, tool: str, written: str) -> str | None:
        shown = self._shown_path(written)
        if shown is None:
            return None
        return spell(tool, shown if shown.startswith("~/") else f"/{shown}")

    def _shown_path(self, written: str) -> str | None:
        """From the project, from `~/` or from `/`; None if it is not plain, or is one of those three."""
        path = absolute(written, self.places.home, self.cwd)
        in_project, in_home = (below(path, str(each)) for each in (self.places.project, self.places.home))
        if in_project is not None:
            shown = in_project
        else:
            shown = (
                (below(path, os.sep) or "") and f"/{below(path, os.sep)}"
                if in_home is None
                else in_home and f"~/{in_home}"
            )
        names = shown.strip("/").split("/")
        plain = all(is_plain(name.replace(" ", "-", 2)) for name in names)
        return shown if plain and len(shown) < 200 else None

    def exception(self) -> Prose | None:
        """What to allow in prose: no more than the call did."""
        if not self.is_shell:
            return self._deed_of_tool(loosening=True)
        actions = culprits(self.actions)
        if any(each.runs_its_input for each in self.actions) or not actions:
            return None
        deeds = [_permitted(each) for each in actions]
        if not all(deeds) or (self._redirected() and actions[0].is_general):
            return None
        return Prose(_label(actions), f"Running {' and '.join(dict.fromkeys(filter(None, deeds)))}")

    def prohibition(self) -> Prose | None:
        """What to block in prose: the kind of thing that the call did."""
        if not self.is_shell:
            return self._deed_of_tool(loosening=False)
        actions = culprits(self.actions)
        if (
            actions
            and actions[0].is_general
            and (paths := list(filter(None, map(self._shown_path, self._redirected()))))
        ):
            return Prose("file edits", f"Changing the file `{paths[0]}`")
        deeds = list(dict.fromkeys(filter(None, map(_forbidden, actions))))
        return Prose(_label(actions), f"Running {' or '.join(deeds)}") if deeds else None

    def _deed_of_tool(self, loosening: bool) -> Prose | None:
        call, tool = self.call, current_name(self.call.tool)
        if not self._for_tool(loosening):
            return None
        if tool in READING_TOOLS + WRITING_TOOLS:
            label, verb = ("file reads", "Reading") if tool in READING_TOOLS else ("file edits", "Changing")
            return Prose(label, f"{verb} `{self._shown_path(call.target)}`")
        if tool == "WebFetch":
            return Prose("web fetches", f"Fetching pages from {self._host()}")
        if tool in ("Agent", "Skill"):
            return Prose(tool, f"Using the {tool.lower()} `{call.target}`")
        destination = destination_of(call)
        return Prose(
            tool.rpartition("__")[2],
            f"Using the tool `{tool}`{f' on {destination.name}' if destination else ''}",
        )

    @property
    def project_clause(self) -> str | None:
        """What confines a prose rule to this project; None if its path is not fit for one."""
        path = short_path(self.places.project)
        return f"in the project `{path}`" if path.isprintable() and "`" not in path else None


def _is_tool_name(tool: str) -> bool:
    return (
        all(map(is_plain, tool.replace("_", "/").split()))
        and tool.replace("-", "_").isidentifier()
        and len(tool) < 130
    )


def _label(actions: Sequence[Action]) -> str:
    return " ".join((actions[0].program, *actions[0].head[1:3])).replace(":", " ")


def _exact(action: Action) -> str | None:
    """A command that posts a message is exact but for that message."""
    if action.runs_its_input or (action.destroys and set(action.command.words) & set(_NEVER_ROUTINE)):
        return None
    if action.whole:
        return " ".join(action.carried)
    if is_message_command(" ".join(action.head)) and action.head[-1] in action.carried:
        return " ".join((*action.carried, "*"))
    return None


def _widened(action: Action) -> str | None:
    starts = action.carried[: len(action.head)] == action.head
    return " ".join((*action.head, "*")) if action.only_reads and starts and not action.destroys else None


def _patterns(action: Action) -> Iterator[str]:
    head = list(action.head)
    if action.gap is not None:
        head.insert(action.gap, "*")
    name, destination = " ".join(head), action.destination
    if action.program in GENERAL_PROGRAMS and action.whole:
        yield " ".join((*action.carried, "*"))
    if action.is_general:
        return
    if action.flag:
        yield f"{name} *{action.flag}*" if re.match(r"--.", action.flag) else f"{name} {action.flag} *"
        yield f"{name} * {action.flag}*"
    if destination:
        yield f"{name} *{destination.name}*"
    if action.runs_its_input and action.carried[1:2] in (("-c",), ("-e",)):
        yield f"{name} {action.carried[1]} *"
    yield from (f"{name} *", name)


def _with_destination(action: Action) -> str:
    return f"`{action.name}`" + (f" against {action.destination.name}" if action.destination else "")


def _permitted(action: Action) -> str | None:
    exact = _exact(action)
    if exact and action.whole:
        return f"`{exact}`"
    # On a host, the program would run whatever it is given.
    confined = (
        action.destination and action.destination.trustable and action.destination.kind is not Kind.HOST
    )
    return (
        _with_destination(action)
        if exact or (not action.destroys and (confined or action.only_reads))
        else None
    )


def _forbidden(action: Action) -> str | None:
    if action.is_general or action.runs_its_input:
        return f"`{' '.join(action.carried)}`" if action.whole and action.carried[1:] else None
    return _with_destination(action)
