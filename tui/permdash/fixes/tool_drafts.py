"""Rule texts for a call that is not a shell command."""

import re
from collections.abc import Iterator

from permdash.denials.act.effects import HARMLESS, effects
from permdash.denials.act.model import Act
from permdash.denials.act.patterns import open_word
from permdash.denials.act.tools import names_a_target
from permdash.denials.destinations import destination_of
from permdash.denials.shared_hosts import is_shared
from permdash.fixes.guards import (
    blocked_for_its_content,
    is_never_routine,
    reads_credentials,
    refuse_to_loosen,
    refuse_to_skip_review,
)
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.queries import query_phrase
from permdash.fixes.subject import Clause, Grant, Subject
from permdash.fixes.words import is_plain
from permdash.rules.domains import host_of
from permdash.rules.syntax import READING_TOOLS, WRITING_TOOLS, current_name, spell
from permdash.text import names_a_secret

_POWERFUL_FILES = effects("persist grant store")
_STEERING_FILES = re.compile(
    r"(?i)(?:^|/)(?:claude(?:\.local)?|agents)\.md$|^/(?:private/)?etc/|\.claude/(?!worktrees/)"
    r"|\.github/workflows|\.gitlab-ci|\.circleci|jenkinsfile|\.husky|\.pre-commit|codeowners"
)
_STEERING_FOLDER = re.compile(r"Edit\(.*\.claude/(?:hooks|skills|agents|commands|rules)/")
# Only a tool that is known to look things up, or to work in a tracker, is fine with any input.
_TRACKER_WORK = HARMLESS | effects("post change")
_TRACKER_ITEM = re.compile(r"(?i)issue|ticket|comment|pull_?request|merge_?request|page|card|draft")
_NAMES_A_SCOPE = re.compile(r"(?i)project|repo|owner|zone|account|org|workspace|database|cluster|env|channel")
_HOLDS_CODE = ("sql", "code", "script", "command")
_MOST_FIELDS = 4
OPEN = " (`*` is any number, id or date)"


def is_powerful(act: Act, path: str) -> bool:
    """Whether what is written there can run, steer later sessions or let somebody in."""
    if act.effects <= effects("read secret"):
        return False
    return not act.effects.isdisjoint(_POWERFUL_FILES) or bool(
        _STEERING_FILES.search(path.replace("\\", "/"))
    )


def file_sentences(subject: Subject, act: Act, written: str, verb: str = "Editing") -> dict[Reach, str]:
    """Empty where the path alone does not say enough."""
    path = subject.shown_path(written, folder=subject.folder_of(act))
    if not path or is_powerful(act, path) or is_powerful(act, written):
        return {}
    if is_never_routine(subject, act) or blocked_for_its_content(subject, act, written):
        return {}
    sentences = {Reach.CALL: f"{verb} `{path}`"}
    if open_word(path) != path and not reads_credentials(subject, act):
        sentences[Reach.SIMILAR] = f"{verb} `{open_word(path)}`{OPEN}"
    return sentences


class ToolDrafts:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._call, self._act = subject, subject.call, subject.acts[0]
        self._tool = current_name(subject.call.tool)
        path = subject.call.input.get(subject.call.main_field or "")
        self._path = path if isinstance(path, str) else ""
        self._verb = "Reading" if self._tool in READING_TOOLS else "Editing"
        self._is_for_a_file = self._tool in READING_TOOLS + WRITING_TOOLS

    def rule(self) -> str:
        """The one permission rule for it. Raises `NoFix`."""
        tool, target, rule = self._tool, self._call.target, None
        if self._is_for_a_file:
            rule = self._path and self._subject.path_rule(
                "Read" if tool in READING_TOOLS else "Edit", self._path
            )
        elif tool == "WebFetch":
            rule = spell(tool, f"domain:{host}") if (host := host_of(target)) and _is_name(host) else None
        elif tool in ("Agent", "Skill"):
            rule = spell(tool, target) if _is_name(target) else None
        elif re.fullmatch(r"(?a)[\w-]{1,128}", tool):
            rule = tool
        if not rule:
            raise NoFix("What it names cannot be written safely into a rule.")
        return rule

    def restrictions(self) -> list[str]:
        """Its own rule, and then one for the whole folder of Claude's hooks or skills. Raises `NoFix`."""
        rule = self.rule()
        folder = _STEERING_FOLDER.match(rule)
        return [rule, f"{folder[0]}**)"] if folder else [rule]

    def grants(self, *, was_blocked: bool) -> Iterator[Grant]:
        """Raises `NoFix`."""
        self._refuse()
        if was_blocked:
            refuse_to_skip_review(self._subject, self._act, self._path)
        candidates: list[tuple[str, ...]] = [(self.rule(),)]
        if self._is_for_a_file:
            if is_powerful(self._act, self._path):
                raise NoFix("A rule would allow any content, and this file can run code or steer Claude.")
            yield Grant(Reach.CALL, "", candidates, f"Allow {self._verb.lower()} this path")
        elif self._tool == "WebFetch":
            yield Grant(Reach.KIND, "A URL can carry data out.", candidates, "Allow fetching from this host")
        elif self._tool in ("Agent", "Skill"):
            yield Grant(Reach.KIND, "", candidates, f"Allow this {self._tool.lower()}")
        elif self._depends_on_input():
            raise NoFix("A rule would cover any input, and this tool's input decides what it does.")
        else:
            yield Grant(Reach.KIND, "It covers any input.", candidates, "Allow this tool")

    def _refuse(self) -> None:
        refuse_to_loosen(self._subject, self._act)
        is_partial = self._tool == "Grep" or "limit" in self._call.input
        if is_partial and self._is_for_a_file and reads_credentials(self._subject, self._act):
            raise NoFix("It read only a part of the credentials, and this would let them be read in full.")
        if self._tool == "WebFetch":
            host, destination = host_of(self._call.target) or "", destination_of(self._call)
            if is_shared(host) or not (destination.trustable if destination else "." not in host):
                raise NoFix("Strangers share this host, and a URL can carry data to them.")

    def _depends_on_input(self) -> bool:
        if any(name in self._call.input for name in _HOLDS_CODE):
            return True
        if "query" in self._call.input and re.search(r"sql|db|query|exec", self._tool):
            return True
        harmless = _TRACKER_WORK if _TRACKER_ITEM.search(self._tool) else HARMLESS
        return not self._act.effects <= harmless

    def exceptions(self) -> list[Clause]:
        """Narrowest first. Raises `NoFix`."""
        self._refuse()
        if self._is_for_a_file:
            return self._file_exceptions()
        kind = self.prohibition()
        if not kind:
            raise NoFix("What it names cannot be written safely into a sentence.")
        if self._tool == "Agent" or blocked_for_its_content(self._subject, self._act):
            # What a subagent does is in its prompt.
            return [kind._replace(reach=Reach.UNKNOWN)]
        if self._call.main_field:
            return [kind]
        query = self._call.input.get("sql", self._call.input.get("query"))
        # The name of a migration differs each time.
        fields = self._fields(without="name" if query else "")
        clauses = []
        is_private = self._subject.topics.sensitive
        if isinstance(query, str) and (queries := query_phrase(query, name_tables=is_private)):
            clauses.append(Clause(kind.label, f"{kind.text}{fields} for {queries}"))
        elif fields and not any(name in self._call.input for name in ("query", *_HOLDS_CODE)):
            clauses.append(Clause(kind.label, kind.text + fields))
        if self._depends_on_input():
            return [*clauses, Clause(kind.label, kind.text, Reach.UNKNOWN)]
        return [*clauses, kind]

    def _file_exceptions(self) -> list[Clause]:
        if not (path := self._path and self._subject.shown_path(self._path)):
            raise NoFix("Its path cannot be written safely into a sentence.")
        label = f"file {self._verb.lower()}"
        sentences = file_sentences(self._subject, self._act, self._path, self._verb)
        if not sentences:
            return [Clause(label, f"{self._verb} `{path}`", Reach.UNKNOWN)]
        return [Clause(label, text, reach) for reach, text in sentences.items()]

    def _fields(self, without: str) -> str:
        """The inputs that say what it works on. The id of an item is left out, so that it applies again."""
        inputs = {
            name: value[0] if isinstance(value, list) and len(value) == 1 else value
            for name, value in self._call.input.items()
            if name != without
        }
        named = [
            f"`{name}` `{value}`"
            for name, value in inputs.items()
            if isinstance(value, str) and names_a_target(name) and _is_name(name) and not names_a_secret(name)
            if _is_name(value.lstrip("#")) and (open_word(value) == value or _NAMES_A_SCOPE.search(name))
        ]
        return f" with {' and '.join(named[:_MOST_FIELDS])}" if named else ""

    def prohibition(self) -> Clause | None:
        """The kind of thing that it did."""
        try:
            self.rule()
        except NoFix:
            return None
        tool, target = self._tool, self._call.target
        if self._is_for_a_file:
            path = self._subject.shown_path(self._path)
            return Clause(f"file {self._verb.lower()}", f"{self._verb} `{path}`") if path else None
        if tool == "WebFetch":
            return Clause("web fetches", f"Fetching pages from {host_of(target)}", Reach.KIND)
        if tool in ("Agent", "Skill"):
            return Clause(tool, f"Using the {tool.lower()} `{target}`", Reach.KIND)
        destination = destination_of(self._call)
        text = f"Using the tool `{tool}`" + (f" on {destination.name}" if destination else "")
        return Clause(tool.rpartition("__")[2], text, Reach.KIND)


def _is_name(text: str) -> bool:
    return is_plain(text) and "*" not in text
