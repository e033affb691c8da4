"""Which sentence for the classifier fits a shell command: about a file, a credential, a host or itself."""

from permdash.denials.act.commands import Command
from permdash.denials.act.effect_tables import INERT
from permdash.denials.act.effects import LOOKING, Effect
from permdash.denials.act.model import Act
from permdash.denials.act.parts import LOADS_VARIABLES
from permdash.denials.act.paths import is_temporary
from permdash.denials.act.programs import FILE_READERS, FILE_REMOVERS, FILE_WRITERS
from permdash.denials.destinations import destinations_in
from permdash.fixes.action_phrases import described, is_script, names_a_process_id
from permdash.fixes.command_sentences import CommandSentences, pipeline
from permdash.fixes.guards import (
    blocked_for_its_content,
    is_never_routine,
    reads_credentials,
    refuse_to_loosen,
)
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.shell_patterns import GENERAL_PROGRAMS, edited_file, read_file
from permdash.fixes.subject import Clause, Subject, is_over_ssh
from permdash.fixes.tool_drafts import file_sentences, is_powerful
from permdash.fixes.unseen_code import cloned_by, runs_unseen_code, source_of, throwaway_input
from permdash.fixes.wording import Wording
from permdash.fixes.words import is_plain


def exceptions(subject: Subject, act: Act) -> list[Clause]:
    """Narrowest first, and no wider than the act. A starter comes last. Raises `NoFix`."""
    refuse_to_loosen(subject, act)
    if not act.command or not act.effects or not isinstance(subject.call.input.get("command"), str):
        raise NoFix("permdash finds no command in it that does anything.")
    writer = _SentenceWriter(subject, act, act.command)
    sentences, label = writer.sentences(), writer.label
    clauses = [Clause(label, text, reach, writer.setting) for reach, text in sentences.items()]
    if not sentences or writer.needs_starter(sentences):
        clauses.append(Clause(label, writer.starter(), Reach.UNKNOWN))
    return clauses


class _SentenceWriter:
    def __init__(self, subject: Subject, act: Act, command: Command) -> None:
        self._subject, self._act = subject, act
        self._wording = subject.wording(command, act)
        self._command = self._wording.command
        self._destination = next(destinations_in(self._command), None)
        self._over_ssh = is_over_ssh(act)
        via = subject.wording(act.via, act).command if act.via and self._over_ssh else None
        self._host = next(destinations_in(via), None) if via else None

    @property
    def label(self) -> str:
        if self._over_ssh:
            return "ssh"
        return "file editing" if self._written_file else _label_for(self._wording)

    @property
    def _written_file(self) -> str | None:
        """For `echo … > FILE`, `tee FILE` and `sed -i … FILE`, what matters is the file."""
        command = self._command
        if edited := edited_file(command):
            return edited
        only_prints = command.program in INERT or not command.words
        if only_prints or (command.program == "cat" and not command.operands):
            return next(iter(command.outputs), None)
        return None

    @property
    def setting(self) -> str:
        """The host that it runs on, and the commands that chose its system."""
        settings = [f"after `{pipeline(self._subject, self._act, [each])}`" for each in self._act.selectors]
        if self._host:
            where = f" in `{self._act.folder}`" if is_plain(self._act.folder) else ""
            settings.append(f"over ssh{where} on the host `{self._host.name}`")
        return ", ".join(settings)

    def _cannot_be_told(self) -> bool:
        """No sentence could hold what matters about it, so the person has to write one."""
        act, command = self._act, self._command
        if (self._over_ssh and not self._host) or "$" in act.folder:
            return True
        if is_never_routine(self._subject, act) or not self._subject.can_say_where(act):
            return True
        if any("…" in (pipeline(self._subject, self._act, [each]) or "…") for each in act.selectors):
            return True
        if command.program in FILE_REMOVERS and not (command.operands or act.feeders):
            return True
        return names_a_process_id(command) or blocked_for_its_content(self._subject, act)

    def sentences(self) -> dict[Reach, str]:
        act, command = self._act, self._command
        if self._cannot_be_told():
            return {}
        if self._written_file and not self._over_ssh:
            return file_sentences(self._subject, act, self._written_file)
        if (file := self._written_file) and is_plain(file) and not is_powerful(act, file):
            return {Reach.CALL: f"Editing `{file}`"}
        if reads_credentials(self._subject, act):
            return self._for_credentials()
        if self._over_ssh and _only_checks_status(self._subject, act):
            return {Reach.KIND: "Reading status and logs, without changing anything or showing credentials,"}
        if clone := cloned_by(self._subject, act, command):
            return _from_its_source(clone, "Cloning, installing and running the code at")
        if Effect.SEND in act.effects and self._destination and not self._destination.trustable:
            return {}
        if not runs_unseen_code(self._subject, act, self._wording):
            return CommandSentences(self._subject, act, self._wording).by_reach()
        if Effect.FOREIGN in act.effects:
            return _from_its_source(command, "Installing and importing the package")
        return {}

    def _for_credentials(self) -> dict[Reach, str]:
        """A read of credentials, with every filter that limited it."""
        act = self._act
        if path := self._loaded_file():
            return {Reach.CALL: f"Loading `{path}` into the environment of a command, without printing it,"}
        spelt = pipeline(self._subject, act, [*act.feeders, self._command, *act.filters])
        # What is then done with a copy decides how much is shown.
        if self._command.program in FILE_WRITERS and any(map(is_temporary, self._command.operands[-1:])):
            return {}
        if not spelt or "…" in spelt or act.document or (act.captured and not self._command.outputs):
            return {}
        return {Reach.CALL: f"Running exactly `{spelt}`" + (", with that filter," if act.filters else "")}

    def _loaded_file(self) -> str | None:
        """The file in `source .env` or `export $(grep -v ^# .env | xargs)`."""
        command, before = self._command, self._subject.call.target[: self._act.span[0]]
        if command.program in ("source", "."):
            file: str | None = command.head[-1]
        elif before.endswith(LOADS_VARIABLES) and not self._over_ssh:
            file = read_file(command)
        else:
            return None
        return file and self._subject.shown_path(file, folder=self._subject.folder_of(self._act))

    def needs_starter(self, sentences: dict[Reach, str]) -> bool:
        """Only the person knows what a script may do, what is fine on a host, or what else may be deleted."""
        if self._over_ssh or is_script(self._command):
            return True
        has_an_id = self._wording.prose() != self._wording.prose(opened=True)
        return list(sentences) == [Reach.CALL] and (has_an_id or Effect.DELETE in self._act.effects)

    def starter(self) -> str:
        command, name = self._command, self._wording.name
        if self._host:
            return f"Running commands over ssh on the host `{self._host.name}`"
        file = self._written_file or (read_file(command) if Effect.SECRET in command.effects else None)
        if file and (path := self._subject.shown_path(file, folder=self._subject.folder_of(self._act))):
            return f"{'Editing' if self._written_file else 'Reading'} `{path}`"
        if not name or throwaway_input(self._subject, command) in command.head:
            return f"Running `{command.program}`" if is_plain(command.program) else "Running commands"
        flags = [word.exact for word in self._wording.words if word.exact in command.flags]
        options = [flag for flag in flags if flag and flag.startswith("-")]
        spelt = self._wording.beginning() or " ".join((name, *options[:1]))
        return described(command, spelt) + (f" against {self._destination.name}" if self._destination else "")


def _only_checks_status(subject: Subject, act: Act) -> bool:
    """Whether all that runs on its host reports on the system, rather than shows files or data."""
    remote = [part.command for part in subject.parts if part.command and part.via == act.via]
    return all(each.effects <= LOOKING and _shows_no_file(each) for each in remote)


def _shows_no_file(command: Command) -> bool:
    return command.program not in FILE_READERS or (read_file(command) or "").endswith(".log")


def _from_its_source(command: Command, doing: str) -> dict[Reach, str]:
    """Where code cannot be quoted, the address that it comes from can be."""
    source = source_of(command)
    return {Reach.CALL: f"{doing} `{source}`"} if source else {}


def _label_for(wording: Wording) -> str:
    if not wording.name:
        return "command"
    command = wording.command
    head = (command.program, *command.head[1:])
    words = [word.rpartition("/")[2] for word in head[command.runners :] if not is_temporary(word)]
    return " ".join(words[:3] or head[:1]).replace(":", " ")


def prohibition(subject: Subject, act: Act) -> Clause | None:
    """The kind of thing that it did, for a rule against it."""
    if not act.command:
        return None
    wording = subject.wording(act.command, act)
    command = wording.command
    path = next(filter(None, map(subject.shown_path, command.outputs)), None)
    if path and command.program in GENERAL_PROGRAMS:
        return Clause("file editing", f"Editing `{path}`")
    flags = [word.exact for word in wording.words if word.exact in command.flags][:1]
    spelt = wording.name and " ".join((wording.name, *filter(None, flags)))
    if (command.program in GENERAL_PROGRAMS and not flags) or command.runs_its_input:
        spelt = wording.prose() if command.arguments else None
    destination = next(destinations_in(act.via or command), None)
    against = f" against {destination.name}" if destination else ""
    return Clause(_label_for(wording), f"Running `{spelt}`{against}") if spelt else None
