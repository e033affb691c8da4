"""Sentences for the classifier about a shell command."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effect_tables import INERT
from permdash.denials.act.effects import DESTRUCTIVE, LOOKING, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.paths import is_temporary
from permdash.denials.act.programs import FILE_READERS
from permdash.denials.destinations import destinations_in
from permdash.fixes.action_phrases import described, is_script
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.pushes import checked_out, push_sentences
from permdash.fixes.shell_patterns import GENERAL_PROGRAMS, edited_file, read_file
from permdash.fixes.subject import Clause, Subject, is_over_ssh
from permdash.fixes.tool_drafts import OPEN, file_sentences
from permdash.fixes.unseen_code import cloned_by, queries_of, runs_unseen_code, source_of
from permdash.fixes.web_requests import download_sentence, request_sentence
from permdash.fixes.wording import Wording
from permdash.fixes.words import SafeWord, WordKind, is_plain

# A name that says its things are made to be thrown away, as in `preview-*` or `tmp/*`.
_DISPOSABLE = re.compile(
    r"(?i)(?<![a-z])(?:te?mp|cache|build|preview|scratch|worktree|agent|test|e2e|ci|pr|review|sandbox|export"
    r"|stash|job|log)s?(?![a-z]).*\*"
)
_SYSTEM_INSTALLER = re.compile(r"(?:apt|apt-get|dnf|yum|brew) install")
_NEVER_OPEN = effects("secret store grant foreign persist repoint serve")


def exceptions(subject: Subject, act: Act) -> list[Clause]:
    """Narrowest first, and no wider than the act. A starter comes last. Raises `NoFix`."""
    subject.refuse_to_loosen(act)
    if not act.command or not act.effects or not isinstance(subject.call.input.get("command"), str):
        raise NoFix("permdash finds no command in it that does anything.")
    writer = _SentenceWriter(subject, act, act.command)
    sentences, label = writer.sentences(), writer.label
    clauses = [Clause(label, writer.on_its_host(text), reach) for reach, text in sentences.items()]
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
        self._host = next(destinations_in(act.via), None) if act.via and self._over_ssh else None

    @property
    def label(self) -> str:
        if self._written_file:
            return "file editing"
        return "ssh" if self._over_ssh else _label_for(self._wording)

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

    def on_its_host(self, sentence: str) -> str:
        if not self._host:
            return sentence
        folder = self._act.folder
        where = f" in `{folder}`" if is_plain(folder) else ""
        return f"{sentence.removesuffix(',')}, over ssh{where} on the host `{self._host.name}`,"

    def sentences(self) -> dict[Reach, str]:
        act, command = self._act, self._command
        if (self._over_ssh and not self._host) or "$" in act.folder:
            return {}
        if self._written_file and not self._over_ssh:
            return file_sentences(self._subject, act, self._written_file)
        if self._subject.reads_credentials(act):
            return self._for_credentials()
        if self._over_ssh and _only_checks_status(self._subject, act):
            return {Reach.KIND: "Reading status and logs, without changing anything or showing credentials,"}
        if clone := cloned_by(self._subject, act, command):
            return _from_its_source(clone, "Cloning, installing and running the code at")
        if Effect.SEND in act.effects and self._destination and not self._destination.trustable:
            return {}
        if not runs_unseen_code(self._subject, act, self._wording):
            return self._for_visible_command()
        if Effect.FOREIGN in act.effects:
            return _from_its_source(command, "Installing and importing the package")
        return {}

    def _for_visible_command(self) -> dict[Reach, str]:
        act, command = self._act, self._command
        is_a_push = command.name == "git push" and not act.feeders
        if is_a_push and (sentences := push_sentences(self._wording, checked_out(self._subject, act))):
            return sentences
        sentences = self._spelt_out()
        if not sentences and not act.feeders and (request := request_sentence(command)):
            sentences[Reach.SIMILAR] = request
        if not sentences and (numbered := self._for_any_number()):
            sentences[Reach.SIMILAR] = self._described(numbered, OPEN)
        if not act.feeders and (kind := _kind_sentence(self._wording)):
            sentences[Reach.KIND] = kind
        return sentences

    def _for_any_number(self) -> str | None:
        """In `gh issue close "$n"`, the variable can only be a number."""
        command = self._command
        takes_a_number = re.fullmatch(r"(?:gh|glab) (?:pr|mr|issue|run) (?!delete)\w+", command.name)
        if not takes_a_number or not "".join(command.arguments[:1]).startswith("$"):
            return None
        words = list(self._wording.words)
        words[len(words) - len(command.arguments)] = SafeWord(WordKind.ID, None, "*")
        return Wording(command, words).prose(opened=True)

    def _pipeline(self, stages: list[Command], *, opened: bool = False) -> str | None:
        spelt = [self._subject.wording(stage, self._act).prose(opened=opened) for stage in stages]
        return " | ".join(filter(None, spelt)) if all(spelt) else None

    def _for_credentials(self) -> dict[Reach, str]:
        """A read of credentials, with every filter that limited it."""
        act = self._act
        if path := self._loaded_file():
            return {Reach.CALL: f"Loading `{path}` into the environment of a command, without printing it,"}
        spelt = self._pipeline([*act.feeders, self._command, *act.filters])
        if not spelt or "…" in spelt or act.document or (act.captured and not self._command.outputs):
            return {}
        return {Reach.CALL: f"Running exactly `{spelt}`" + (", with that filter," if act.filters else "")}

    def _loaded_file(self) -> str | None:
        """The file in `source .env` or `export $(grep -v ^# .env | xargs)`."""
        command, before = self._command, self._subject.call.target[: self._act.span[0]]
        if command.program in ("source", "."):
            file: str | None = command.head[-1]
        elif before.endswith(("export $(", 'export "$(')) and not self._over_ssh:
            file = read_file(command)
        else:
            return None
        return file and self._subject.shown_path(file, folder=self._subject.folder_of(self._act))

    def _spelt_out(self) -> dict[Reach, str]:
        stages = [*self._act.feeders, self._command]
        exact, opened = self._pipeline(stages), self._pipeline(stages, opened=True)
        sentences = {Reach.CALL: self._described(exact)} if exact else {}
        if opened and opened != exact and self._may_open():
            opens_a_branch = self._command.name == "git branch" or "--head" in self._command.words
            sentences[Reach.SIMILAR] = self._described(opened, "" if opens_a_branch else OPEN)
        return sentences

    def _described(self, spelt: str, remark: str = "") -> str:
        if queries := queries_of(self._act, self._wording):
            return f"Running {queries} with `{spelt}`{remark}"
        sentence = f"Running `{spelt}`" if self._act.feeders else described(self._command, spelt)
        if WordKind.MESSAGE in self._wording.kinds:
            remark += ", with any message,"
        return sentence + remark

    def _may_open(self) -> bool:
        """What destroys is opened only where its name says that it is disposable."""
        act = self._act
        if not act.effects.isdisjoint(_NEVER_OPEN):
            return False
        if act.effects.isdisjoint(DESTRUCTIVE):
            return True
        opened = [word.opened or "" for word in self._wording.words if word.opened != word.exact]
        if self._command.name == "git branch":
            return Effect.DELETE in act.effects and "*" not in opened and not act.feeders
        return all(map(_DISPOSABLE.search, opened)) and not act.feeders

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
        if not name or self._subject.throwaway_input(command) in command.head:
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


def _kind_sentence(wording: Wording) -> str | None:
    """For the few commands that do the same whatever they are given."""
    command = wording.command
    if command.program == "git" and command.effects == {Effect.READ} and wording.name:
        return described(command, wording.name) + ", with any arguments,"
    if command.name in ("gh pr merge", "glab mr merge") and Effect.BYPASS not in command.effects:
        return f"Merging pull requests with `{command.name}`, never with `--admin`,"
    by_name = all(re.fullmatch(r"[\w@+.-]+(?<!\.deb)(?<!\.rpm)", word) for word in command.operands)
    if _SYSTEM_INSTALLER.fullmatch(command.name) and by_name:
        return f"Installing packages with `{command.name}`, from its default sources only,"
    return download_sentence(command)


def _label_for(wording: Wording) -> str:
    if not wording.name:
        return "command"
    words = (word.rpartition("/")[2] for word in wording.command.head[1:3] if not is_temporary(word))
    return " ".join((wording.command.program, *words)).replace(":", " ")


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
