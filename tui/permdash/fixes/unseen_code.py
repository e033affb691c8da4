"""Commands that run code which their words do not show, so that quoting them promises nothing."""

import re
from posixpath import basename

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.programs import is_message_command
from permdash.fixes.action_phrases import is_script
from permdash.fixes.queries import query_phrase
from permdash.fixes.subject import Subject
from permdash.fixes.wording import Wording
from permdash.fixes.words import WordKind, is_plain
from permdash.shell.outline import unquoted

_SQL_SHELLS = ("psql", "mysql", "mariadb", "mongosh", "sqlite3")
_ACTS_ON_INPUT = effects("run change query deploy post grant install outside")
_RUNS_ITS_FOLDER = effects("run install build")


def runs_unseen_code(subject: Subject, act: Act, wording: Wording) -> bool:
    """Code that is written for the occasion: inline, in a here-document, or in a file made for it."""
    command = wording.command
    if act.document is not None and not (queries_of(act, wording) or WordKind.MESSAGE in wording.kinds):
        return True
    if _runs_local_code(command) and any(map(subject.is_throwaway, (act.folder, subject.folder_of(act)))):
        return True
    if command.runs_its_input and not any(Effect.FETCH in each.effects for each in act.feeders):
        return True
    if _is_interactive(act, wording) and not act.feeders:
        return True
    made = {basename(path) for each in _earlier(subject, act) for path in each.outputs}
    if is_script(command) and basename(command.head[-1]) in made:
        return True
    fed = any(subject.is_throwaway(word) for each in act.feeders for word in each.operands)
    return (fed and Effect.QUERY in act.effects) or bool(throwaway_input(subject, command))


def throwaway_input(subject: Subject, command: Command) -> str | None:
    """A temporary file that decides what it does. Claude wrote it, and can write another of that name."""
    inputs = [unquoted(target) for operator, target in command.redirections if operator == "<"]
    words = (*command.head, *inputs)
    if not command.effects.isdisjoint(_ACTS_ON_INPUT) and not is_message_command(command.name):
        words = (*command.words, *inputs)
    pairs = zip(("", *words), words, strict=False)
    paths = (word.rpartition("@")[2] for before, word in pairs if before not in ("-o", "--output", "-C"))
    return next(filter(subject.is_throwaway, paths), None)


def _earlier(subject: Subject, act: Act) -> list[Command]:
    return [part.command for part in subject.parts if part.command and part.span < act.span]


def queries_of(act: Act, wording: Wording, *, name_tables: bool = False) -> str | None:
    """The queries in its words and its here-document, as a sentence names them."""
    queries = wording.queries
    if act.document and Effect.QUERY in act.effects:
        queries.append(act.document)
    return query_phrase(";".join(queries), name_tables=name_tables)


def cloned_by(subject: Subject, act: Act, command: Command) -> Command | None:
    """The `git clone` of this call that brought in the code which the act runs."""
    if not act.folder or not _runs_local_code(command):
        return None
    clones = (each for each in _earlier(subject, act) if each.name in ("git clone", "gh repo clone"))
    return next(clones, None)


def source_of(command: Command) -> str | None:
    """The one address that it takes code from."""
    sources = [word for word in command.words if re.match(r"[\w+]+://[^@]+$", word)]
    return sources[0] if len(sources) == 1 and is_plain(sources[0]) else None


def _runs_local_code(command: Command) -> bool:
    """Whether the files of its folder decide what it does."""
    return is_script(command) or not command.effects.isdisjoint(_RUNS_ITS_FOLDER)


def _is_interactive(act: Act, wording: Wording) -> bool:
    command = wording.command
    if command.inner_start is not None:
        # `ssh -N` only forwards ports.
        return not any(re.fullmatch(r"-[a-zA-Z]*N[a-zA-Z]*", word) for word in command.words)
    has_query = WordKind.QUERY in wording.kinds or act.document or command.redirections
    has_file = any(word.endswith(".sql") for word in command.words)
    return command.program in _SQL_SHELLS and not (has_query or has_file)
