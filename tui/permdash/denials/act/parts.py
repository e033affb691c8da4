"""The parts of a shell call, found through `cd`, pipes, loops, functions, substitutions and `ssh`."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from permdash.denials.act import paths
from permdash.denials.act.commands import ASSIGNMENT, Command, read_command
from permdash.denials.act.effect_tables import of_code
from permdash.denials.act.effects import DESTRUCTIVE, Effect, effects
from permdash.denials.act.folding import one_line
from permdash.denials.act.model import Act, Span
from permdash.denials.act.programs import DATABASE_CLIENTS, FILE_READERS, SELECTING_FILTERS
from permdash.shell.outline import Segment, outline, unquoted

LOADS_VARIABLES = ("export $(", 'export "$(')
_DEEPEST = 2
_MOST_BINDINGS = 4
_LONGEST_TEXT = 4000
_PLAIN_OUTPUT = re.compile(r"(?:echo|printf|sleep)\b[^$>`]*")
_SELECTS_A_SYSTEM = re.compile(
    r"export (?:.* )?\w*(?:PROFILE|ENV|CONTEXT|KUBECONFIG|PROJECT|WORKSPACE|STAGE|URL|HOST|ADDR)="
    r"|\w+ (?:config (?:use-context|set project)|(?:workspace|stack) select|account set|context use) "
    r"|kubectx |kubens |(?:source \S*|\. \S*|export .*)\.env\.\w|git remote (?:add|set-url) "
    r"|export \w+=\S*(?:prod|stag|live)|(?i:invoke-command|enter-pssession) "
)
# PowerShell's filter, whose brackets would otherwise end the pipeline.
_FILTER_BLOCK = re.compile(r"(?i)(?<=\bwhere-object )\{[^{}]{3,400}\}")
_ONLY_READS = effects("read")
_TIDIES = effects("tidy")
_LOOKS = effects("read inspect build run")
_TAKES_INPUT = effects("send query persist deploy change store post")


@dataclass(slots=True)
class Candidate:
    """An act before its text is made, which only the chosen ones need."""

    command: Command
    span: Span
    effects: frozenset[Effect]
    folder: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    selectors: tuple[Command, ...] = ()
    document: str | None = None
    before: "Candidate | None" = None
    """What it reads from, where that says what it works on."""
    upstream: "Candidate | None" = None
    """What it reads from in any case."""
    filters: "list[Candidate]" = field(default_factory=list)
    captured: bool = False
    via: "Candidate | None" = None
    alone: bool = True
    """Nothing else is run by its `via`."""

    def feeders(self) -> "list[Candidate]":
        found: list[Candidate] = []
        source = self.before
        while source:
            found[:0] = source, *source.filters
            source = source.upstream
        return found

    def stages(self) -> "list[Candidate]":
        """What its text shows. A filter says something only about a read of credentials."""
        filters = self.filters if Effect.SECRET in self.effects else ()
        selecting = (each for each in filters if each.command.program in SELECTING_FILTERS)
        return [*self.feeders(), self, *selecting]

    def text(self) -> str:
        if self.via and self.alone and self.via.document is None and len(whole := self.via.text()) < 300:
            return whole
        text = " | ".join(one_line(stage.command, stage.document) for stage in self.stages())
        if len(text) > _LONGEST_TEXT:
            text = f"… | {one_line(self.command, self.document)}"
        if not self.via:
            return text
        outer = self.via.command
        return f"{' '.join(outer.written[: outer.lead + (outer.inner_start or 0)])} … {text}"

    def act(self, source: str, *, matters: bool = True, likely: bool = True, doubtful: bool = False) -> Act:
        stages, outer, text = self.stages(), self.via, self.text()
        while outer and outer.via:
            outer = outer.via
        return Act(
            text,
            outer.span if outer else (stages[0].span[0], stages[-1].span[1]),
            self.effects,
            matters,
            likely,
            doubtful,
            self.command,
            via=outer.command if outer else None,
            feeders=tuple(each.command for each in self.feeders()),
            filters=tuple(each.command for each in (*self.filters, *(outer.filters if outer else ()))),
            captured=self.captured or bool(outer and outer.captured),
            document=self.document,
            folder=self.folder,
            bindings=self._bindings(text) if "$" in text else (),
            selectors=self.selectors,
            source=source,
        )

    def _bindings(self, text: str) -> tuple[str, ...]:
        variables = {**(self.via.variables if self.via else {}), **self.variables}
        wanted = re.findall(r"\$\{?(\w+)", text)
        found: set[str] = set()
        while wanted and len(found) < _MOST_BINDINGS:
            if (name := wanted.pop(0)) in variables and name not in found:
                found.add(name)
                wanted += re.findall(r"\$\{?(\w+)", variables[name])
        return tuple(binding for name, binding in variables.items() if name in found)


def parts_of(text: str, via: Candidate | None = None, depth: int = 0) -> list[Candidate]:
    """In the order in which they are written. Parts that do nothing are left out."""
    reader = _PartReader(text, via)
    parts = []
    for part in reader.parts():
        inner = _inner_parts(part, depth) if depth < _DEEPEST else []
        parts += inner or [part]
    return parts


def _inner_parts(part: Candidate, depth: int) -> list[Candidate]:
    start = part.command.inner_start
    if start is None or part.before:
        return []
    text = " ".join(part.command.words[start:])
    if part.document is not None and text in ("", "bash", "sh", "bash -s", "sh -s", "sudo bash -s"):
        text = part.document
    inner = parts_of(text, part, depth + 1)
    for each in inner:
        each.alone = len(inner) == 1
        each.effects |= part.effects - {Effect.RUN}
    return inner


class _PartReader:
    def __init__(self, text: str, via: Candidate | None) -> None:
        if "{" in text:
            text = _FILTER_BLOCK.sub(lambda block: "{…}".ljust(len(block[0])), text)
        self._text, self._via, self._outline = text, via, outline(text)
        self._selectors: tuple[Command, ...] = ()
        self._folder = ""
        self._variables: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._made: set[str] = set()

    def parts(self) -> Iterator[Candidate]:
        found: list[Candidate] = []
        last: dict[bool, Candidate | Segment] = {}
        for segment in self._outline.segments:
            source = last.get(segment.nested) if segment.piped else None
            # Most of a long call is progress messages.
            if _PLAIN_OUTPUT.fullmatch(segment.text):
                last[segment.nested] = segment
                continue
            part = last[segment.nested] = self._part(segment)
            if isinstance(source, Segment):
                source = self._part(source)
            if source and _joins(source, part):
                last[segment.nested] = source
            elif part.effects and not self._defines_alias(segment, part):
                found.append(part)
        absorbed = {id(each) for part in found for each in part.feeders()}
        return (part for part in found if id(part) not in absorbed)

    def _defines_alias(self, segment: Segment, part: Candidate) -> bool:
        """`G() { git -c x=y "$@"; }` makes `G push` a `git push`."""
        if not segment.function or part.command.words[-1:] not in (("$@",), ("$*",)):
            return False
        self._aliases[segment.function] = " ".join(part.command.written[:-1])
        return True

    def _part(self, segment: Segment) -> Candidate:
        text = segment.text
        if self._aliases and (name := text.partition(" ")[0]) in self._aliases:
            text = self._aliases[name] + text[len(name) :]
        command = read_command(text)
        part = Candidate(
            command, (segment.start, segment.end), command.effects, self._folder, self._variables
        )
        part.via, part.selectors = self._via, self._selectors
        if _SELECTS_A_SYSTEM.match(text):
            self._selectors = (*self._selectors[-_MOST_BINDINGS:], command)
        part.captured = segment.nested or command.diverts_output
        if self._variables and "$" in text:
            part.effects |= self._effects_of_values(command)
        if self._deletes_its_own_file(command):
            part.effects = _TIDIES
        self._made.update(posixpath.basename(path) for path in command.outputs)
        if segment.nested and self._text.endswith(LOADS_VARIABLES, 0, segment.start):
            # It shows no more than `source .env` does.
            part.effects -= {Effect.SECRET}
        for document in self._outline.documents:
            if segment.start <= document.opener < segment.end:
                part.document = self._text[document.start : document.end]
                if command.runs_its_input or command.effects & effects("query remote"):
                    part.effects |= of_code(part.document)
        if not command.effects and not segment.nested:
            self._remember(command)
        return part

    def _effects_of_values(self, command: Command) -> set[Effect]:
        """`for f in .env .npmrc; do cat "$f"` reads credentials."""
        names = (word.strip("${}") for word in command.arguments[:20] if word.startswith("$"))
        bound = (self._variables[name] for name in names if name in self._variables)
        values = [unquoted(word) for binding in bound for word in re.split("[ =]", binding)[1:20]]
        if Effect.WRITE in command.effects:
            return {Effect.SELF} if any(map(paths.is_own_settings, values)) else set()
        return paths.of_reading(values) if command.program in FILE_READERS else set()

    def _deletes_its_own_file(self, command: Command) -> bool:
        if command.program != "rm" or not self._made or not command.operands:
            return False
        return self._made.issuperset(map(posixpath.basename, command.operands))

    def _remember(self, command: Command) -> None:
        written, bound = command.written, {}
        if command.program in ("cd", "pushd", "set-location") and len(written) > 1:
            self._folder = _joined(self._folder, written[-1])
        elif command.program == "for" and len(written) > 3:
            bound = {written[1]: one_line(command, None)}
        elif command.program in ("", "export", "local"):
            for word in written:
                name = ASSIGNMENT.match(word)
                # `x=${x%/}` only trims what an earlier binding gave.
                if name and len(word) < 200 and not re.search(rf"\$\{{?{name[1]}\b", word):
                    bound[name[1]] = " ".join(word.split())
        if bound:
            self._variables = self._variables | bound
            for variable, binding in bound.items():
                if (
                    "=" in binding
                    and " " in (value := unquoted(binding.partition("=")[2]))
                    and "$(" not in value
                ):
                    self._aliases[f"${variable}"] = value


def _joined(folder: str, move: str) -> str:
    if not folder or re.match(r"""["']?(?:[/~$]|[A-Za-z]:)""", move):
        return move
    if move == "-":
        return ""
    path = posixpath.normpath(posixpath.join(unquoted(folder), unquoted(move)))
    return f'"{path}"' if " " in path else path


def _joins(source: Candidate, part: Candidate) -> bool:
    """Ties the two ends of a pipe where one explains the other. True if `part` is no act of its own."""
    command = part.command
    only_shows = command.program in FILE_READERS or command.name == "python -m json.tool"
    if only_shows and not command.outputs and Effect.WRITE not in part.effects:
        source.filters.append(part)
        if source.effects:
            source.effects |= part.effects - _ONLY_READS - {Effect.RUN}
        return bool(source.effects) or part.effects <= _ONLY_READS
    source.captured, part.upstream = True, source
    # `printf 'host=…' | git credential fill` is limited by an input that its text leaves out.
    part.captured |= Effect.SECRET in part.effects
    runs = command.runs_its_input and not any(word in ("-c", "-e") for word in command.words)
    # `xargs` and PowerShell's cmdlets take their targets from the pipe.
    lists = "xargs" in command.written[: command.lead] or not part.effects.isdisjoint(DESTRUCTIVE)
    writes = bool(command.outputs) and command.program in FILE_READERS
    only_agrees = source.command.program == "yes" or source.command.words in (("echo", "y"), ("echo", "yes"))
    if (runs or lists or writes or part.effects & _TAKES_INPUT) and not only_agrees:
        part.before = source
        part.effects |= source.effects - _LOOKS
        if runs and Effect.FETCH in source.effects:
            part.effects |= {Effect.FOREIGN}
        if command.program in DATABASE_CLIENTS:
            part.effects |= of_code(source.document or " ".join(source.command.words))
    return False
