"""Sentences for the classifier about a shell command."""

import re

from permdash.denials.act import Act
from permdash.denials.act.commands import Command
from permdash.denials.act.effects import DESTRUCTIVE, Effect, effects
from permdash.denials.act.knowledge import INERT
from permdash.denials.act.paths import is_temporary
from permdash.denials.act.programs import WEB_CLIENTS
from permdash.denials.destinations import destinations_in
from permdash.fixes.action_phrases import described, is_script
from permdash.fixes.drafts import Deed, Subject
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.pushes import push_sentences
from permdash.fixes.shell_patterns import GENERAL_PROGRAMS, edited_file, read_file
from permdash.fixes.tool_drafts import OPEN, file_sentences
from permdash.fixes.wording import Wording
from permdash.fixes.words import SafeWord, WordKind, is_plain, only_reads

_CLOUD_ID = re.compile(r"(?:vol|snap|ami|vpc|subnet|eni|eipalloc|nat|igw|rtb)-\*")
_NAMES_WHICH = re.compile(r"[A-Za-z]{3}[^/]*\*|(?:te?mp|cache|runs|builds?|previews?|scratch|worktrees)/\*")
_NEVER_OPEN = effects("secret store grant foreign persist repoint kill")


def exceptions(subject: Subject, act: Act) -> list[Deed]:
    """Narrowest first, and no wider than the act. A starter comes last. Raises `NoFix`."""
    subject.refuse_to_loosen(act)
    if not act.command or not act.effects or not isinstance(subject.call.input.get("command"), str):
        raise NoFix("permdash finds no command in it that does anything.")
    writer = _SentenceWriter(subject, act, act.command)
    sentences, label = writer.sentences(), writer.label
    deeds = [Deed(label, writer.placed(text), reach) for reach, text in sentences.items()]
    if not sentences or writer.needs_starter(sentences):
        deeds.append(Deed(label, writer.starter(), Reach.UNKNOWN))
    return deeds


class _SentenceWriter:
    def __init__(self, subject: Subject, act: Act, command: Command) -> None:
        self._subject, self._act = subject, act
        self._wording = subject.wording(command, act)
        self._command = self._wording.command
        self._destination = next(destinations_in(self._command), None)
        self._over_ssh = act.via is not None and act.via.program in ("ssh", "mosh")
        self._host = next(destinations_in(act.via), None) if act.via and self._over_ssh else None

    @property
    def label(self) -> str:
        if self._written_file:
            return "file editing"
        return "ssh" if self._over_ssh else label_for(self._wording)

    @property
    def _written_file(self) -> str | None:
        """For `echo … > FILE`, `tee FILE` and `sed -i … FILE`, what matters is the file."""
        command = self._command
        if edited := edited_file(command):
            return edited
        prints = (
            command.program in INERT
            or not command.words
            or (command.program == "cat" and not command.operands)
        )
        return next(iter(command.outputs), None) if prints else None

    def placed(self, sentence: str) -> str:
        if not self._host:
            return sentence
        return f"{sentence.removesuffix(',')}, over ssh on the host `{self._host.name}`,"

    def sentences(self) -> dict[Reach, str]:
        act, command = self._act, self._command
        if (self._over_ssh and not self._host) or "$" in act.folder:
            return {}
        if self._written_file and not self._over_ssh:
            return file_sentences(self._subject, act, self._written_file)
        if self._subject.reads_credentials(act):
            return self._exactly()
        if self._runs_unseen_code() or (Effect.SEND in act.effects and self._goes_to_a_shared_host()):
            return self._foreign_code()
        if command.name == "git push" and not act.feeders and (sentences := push_sentences(self._wording)):
            return sentences
        sentences = self._spelt_out()
        if command.program in WEB_CLIENTS and not act.feeders:
            sentences |= self._requests(spelt=bool(sentences))
        if not sentences and (numbered := self._for_any_number()):
            sentences[Reach.SIMILAR] = self._described(numbered, OPEN)
        if command.program == "git" and act.effects == {Effect.READ} and self._wording.name:
            sentences[Reach.KIND] = described(command, self._wording.name) + ", with any arguments,"
        if command.name in ("gh pr merge", "glab mr merge") and Effect.BYPASS not in act.effects:
            sentences[Reach.KIND] = f"Merging pull requests with `{command.name}`, never with `--admin`,"
        return sentences

    def _foreign_code(self) -> dict[Reach, str]:
        """Where the code is not to be quoted, the one address that it comes from can be."""
        sources = [word for word in self._command.words if re.match(r"[\w+]+://[^@]+$", word)]
        if Effect.FOREIGN not in self._act.effects or len(sources) != 1 or not is_plain(sources[0]):
            return {}
        return {Reach.CALL: f"Installing and importing the package `{sources[0]}`"}

    def _for_any_number(self) -> str | None:
        """In `gh issue close "$n"`, the variable can only be a number."""
        command = self._command
        takes_a_number = re.fullmatch(r"(?:gh|glab) (?:pr|mr|issue|run) (?!delete)\w+", command.name)
        if not takes_a_number or not "".join(command.arguments[:1]).startswith("$"):
            return None
        words = list(self._wording.words)
        words[len(words) - len(command.arguments)] = SafeWord(WordKind.ID, None, "*")
        return Wording(command, words).prose(opened=True)

    def _runs_unseen_code(self) -> bool:
        """Code that is written for the occasion: inline, in a here-document or in a temporary file."""
        command, document = self._command, self._act.document
        if document is not None and not (only_reads(document) or WordKind.MESSAGE in self._wording.kinds):
            return True
        folders = (self._act.folder, self._subject.folder_of(self._act))
        if is_script(command) and any(map(self._subject.is_throwaway, folders)):
            return True
        if command.runs_its_input and not any(Effect.FETCH in each.effects for each in self._act.feeders):
            return True
        opens_a_shell = command.inner_start is not None or (
            Effect.QUERY in command.effects and self._is_interactive()
        )
        return (opens_a_shell and not self._act.feeders) or bool(self._subject.throwaway_input(command))

    def _is_interactive(self) -> bool:
        command = self._command
        has_query = WordKind.QUERY in self._wording.kinds or self._act.document or command.redirections
        has_file = any(word.endswith(".sql") for word in command.words)
        return command.program in ("psql", "mysql", "mariadb", "mongosh", "sqlite3") and not (
            has_query or has_file
        )

    def _goes_to_a_shared_host(self) -> bool:
        return self._destination is not None and not self._destination.trustable

    def _pipeline(self, stages: list[Command], *, opened: bool = False) -> str | None:
        spelt = [self._subject.wording(stage, self._act).prose(opened=opened) for stage in stages]
        return " | ".join(filter(None, spelt)) if all(spelt) else None

    def _exactly(self) -> dict[Reach, str]:
        """A read of credentials, with every filter that limited it."""
        act = self._act
        spelt = self._pipeline([*act.feeders, self._command, *act.filters])
        if not spelt or "…" in spelt or act.document or (act.captured and not self._command.outputs):
            return {}
        return {Reach.CALL: f"Running exactly `{spelt}`" + (", with that filter," if act.filters else "")}

    def _spelt_out(self) -> dict[Reach, str]:
        stages = [*self._act.feeders, self._command]
        exact, opened = self._pipeline(stages), self._pipeline(stages, opened=True)
        sentences = {Reach.CALL: self._described(exact)} if exact else {}
        if opened and opened != exact and self._may_open():
            sentences[Reach.SIMILAR] = self._described(opened, OPEN)
        return sentences

    def _described(self, spelt: str, remark: str = "") -> str:
        kinds = self._wording.kinds
        if WordKind.QUERY in kinds or (self._act.document and Effect.QUERY in self._act.effects):
            return f"Running queries that only read with `{spelt}`{remark}"
        sentence = f"Running `{spelt}`" if self._act.feeders else described(self._command, spelt)
        return sentence + remark + (", with any message," if WordKind.MESSAGE in kinds else "")

    def _may_open(self) -> bool:
        """What destroys is opened only where a name still says which things are meant."""
        act = self._act
        if act.effects.isdisjoint(DESTRUCTIVE | _NEVER_OPEN):
            return True
        if not act.effects.isdisjoint(_NEVER_OPEN - {Effect.KILL}) or act.feeders:
            return False
        opened = [word.opened or "" for word in self._wording.words if word.opened != word.exact]
        if self._command.name == "git branch":
            return "*" not in opened
        return all(_NAMES_WHICH.search(word) and not _CLOUD_ID.fullmatch(word) for word in opened)

    def _requests(self, *, spelt: bool) -> dict[Reach, str]:
        """By method and address, for a host that strangers do not share."""
        command, destination = self._command, self._destination
        urls = [word.partition("?")[0] for word in command.operands if re.match(r"https?://", word)]
        urls = urls or [word for word in command.operands if re.fullmatch(r"\$[A-Z_]+_URL", word)]
        if (
            len(urls) != 1
            or not is_plain(urls[0].lstrip("$"))
            or "@" in urls[0]
            or self._goes_to_a_shared_host()
        ):
            return {}
        if command.effects == {Effect.FETCH} and destination:
            return {Reach.KIND: f"Reading from {destination.name} with GET requests that carry no local data"}
        uploads_a_file = any(re.search(r"(?:^|=)@|^-T$|^--upload-file$", word) for word in command.words)
        if spelt or uploads_a_file or not command.effects <= {Effect.SEND, Effect.POST, Effect.FETCH}:
            return {}
        method = next(
            (flag for flag in command.flags if flag.isupper()),
            "POST" if Effect.SEND in command.effects else "GET",
        )
        address = re.sub(r"(?<=/)\d+(?=/|$)", "*", urls[0])
        return {
            Reach.SIMILAR: f"Sending {method} requests to `{address}`, with no secret or file in the body,"
        }

    def needs_starter(self, sentences: dict[Reach, str]) -> bool:
        """Only the person knows what a script may do, what is fine on a host, or what else may be deleted."""
        one_off = Effect.DELETE in self._act.effects or self._wording.prose() != self._wording.prose(
            opened=True
        )
        return self._over_ssh or is_script(self._command) or (one_off and list(sentences) == [Reach.CALL])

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


def label_for(wording: Wording) -> str:
    if not wording.name:
        return "command"
    words = (word.rpartition("/")[2] for word in wording.command.head[1:3] if not is_temporary(word))
    return " ".join((wording.command.program, *words)).replace(":", " ")


def prohibition(subject: Subject, act: Act) -> Deed | None:
    """The kind of thing that it did, for a rule against it."""
    if not act.command:
        return None
    wording = subject.wording(act.command, act)
    command = wording.command
    path = next(filter(None, map(subject.shown_path, command.outputs)), None)
    if path and command.program in GENERAL_PROGRAMS:
        return Deed("file editing", f"Editing `{path}`")
    flags = [word.exact for word in wording.words if word.exact in command.flags][:1]
    spelt = wording.name and " ".join((wording.name, *filter(None, flags)))
    if (command.program in GENERAL_PROGRAMS and not flags) or command.runs_its_input:
        spelt = wording.prose() if command.arguments else None
    destination = next(destinations_in(act.via or command), None)
    against = f" against {destination.name}" if destination else ""
    return Deed(label_for(wording), f"Running `{spelt}`{against}") if spelt else None
