"""Rule texts for a shell command."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from permdash.denials.addresses import DestinationKind
from permdash.fixes.actions import Action, actions_of, culprits
from permdash.fixes.drafts import Drafts, Grant, ProseDraft, Texts
from permdash.fixes.programs import FILE_READERS, GENERAL_PROGRAMS, is_message_command
from permdash.rules.syntax import spell
from permdash.shell.parsing import simple_commands

_NO_TRACE = ("/dev/null", "/dev/stdout", "/dev/stderr")
_NEVER_ROUTINE = ("/", "~", "~/", "/*", "~/*", "$HOME")
_MOST_RULES = 5


class ShellDrafts(Drafts):
    @cached_property
    def actions(self) -> list[Action]:
        return actions_of(self.call)

    @cached_property
    def _written_files(self) -> list[str]:
        targets = (each.target.value for each in simple_commands(self.call.target).redirects if each.writes)
        return [target for target in targets if target not in _NO_TRACE]

    def grants(self, covered: frozenset[str]) -> Iterator[Grant]:
        wanted = [action for action in self.actions if action.command.text not in covered]
        exact = self._candidates(wanted, _exact)
        if any(is_message_command(" ".join(each.head)) and not each.whole for each in wanted):
            yield Grant("Allow it with any message", "The * also covers any further options.", exact)
        else:
            scripted = any(
                re.search(r"[/.]|^(?:run|make|just)$", word) for each in wanted for word in each.head
            )
            catch = "Claude can edit the script that it runs." if scripted else ""
            yield Grant("Allow exactly this command", catch, exact)
        if any(map(_widened, wanted)):
            widened = self._candidates(wanted, lambda action: _widened(action) or _exact(action))
            yield Grant("Allow it with any arguments", "It only reads, but from anywhere.", widened)

    def _candidates(self, wanted: list[Action], content_of: Callable[[Action], str | None]) -> list[Texts]:
        """A part that only reads, or a redirect, gets a rule only if the call needs that too."""
        edits = tuple(filter(None, (self.path_rule("Edit", path) for path in self._written_files)))
        candidates: list[Texts] = []
        for actions in ([each for each in wanted if each.weight], wanted):
            contents = list(map(content_of, actions))
            if all(contents) and len(contents) <= _MOST_RULES:
                rules = tuple(dict.fromkeys(spell("Bash", each) for each in contents))
                candidates += filter(None, (rules, rules + edits))
        return candidates

    def restrictions(self) -> Iterator[list[str]]:
        for action in culprits(self.actions):
            yield [*self._for_files_of(action), *(spell("Bash", each) for each in _patterns(action))]

    def _for_files_of(self, action: Action) -> Iterator[str]:
        """With `cat` or `echo`, what matters is the file."""
        if action.is_general and action.weight < 2:
            rules = [self.path_rule("Edit", path) for path in self._written_files]
            if action.program in FILE_READERS:
                rules += [self.path_rule("Read", word) for word in action.carried[:0:-1] if word[0] != "-"]
            yield from filter(None, rules)

    def exception(self) -> ProseDraft | None:
        actions = culprits(self.actions)
        if not actions or any(each.runs_its_input for each in self.actions):
            return None
        deeds = [_permitted(each) for each in actions]
        if not all(deeds) or (self._written_files and actions[0].is_general):
            return None
        return ProseDraft(_label(actions), f"Running {' and '.join(dict.fromkeys(filter(None, deeds)))}")

    def prohibition(self) -> ProseDraft | None:
        actions = culprits(self.actions)
        path = next(filter(None, map(self.shown_path, self._written_files)), None)
        if path and actions and actions[0].is_general:
            return ProseDraft("file editing", f"Editing `{path}`")
        deeds = list(dict.fromkeys(filter(None, map(_forbidden, actions))))
        return ProseDraft(_label(actions), f"Running {' or '.join(deeds)}") if deeds else None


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
    target = action.destination
    # On a host, the program would run whatever it is given.
    confined = target and target.trustable and target.kind is not DestinationKind.HOST and not action.destroys
    return _with_destination(action) if exact or confined or _widened(action) else None


def _forbidden(action: Action) -> str | None:
    if action.is_general or action.runs_its_input:
        return f"`{' '.join(action.carried)}`" if action.whole and action.carried[1:] else None
    return _with_destination(action)
