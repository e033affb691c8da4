"""Which words of a command may go into a rule.

The model wrote the call, so a word is carried over only if it is plain, no free text and no secret.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from permdash.denials.act.commands import Command
from permdash.denials.act.effect_tables import is_known, names_a_credential
from permdash.denials.act.effects import Effect
from permdash.denials.act.patterns import open_arguments, open_word
from permdash.denials.act.programs import (
    DATABASE_CLIENTS,
    SELECTING_FILTERS,
    is_message_command,
    takes_message,
    takes_text,
)
from permdash.fixes.opening import NAMES_A_PLACE, narrowest, stays_closed, with_variables_open
from permdash.fixes.queries import query_phrase
from permdash.phrases import word_set
from permdash.shell.outline import unquoted
from permdash.text import could_be_secret

_PLAIN = re.compile(r"(?a)[\w@%+=:,./~^*{}\[\]\\-]{1,160}")
_SENTENCE = re.compile(r"(?:[A-Za-z]{2,30}[-_+,]){5}[A-Za-z]")
_PATH_START = re.compile(r"[/~]|[A-Za-z]:[/\\]")
_SETS = re.compile(r"\b(?:set|put|create|add|update|write|login|chpasswd|htpasswd)\b")
_ABOUT_SECRETS = re.compile(r"(?i)secret|passw|token|credential|vault|login|\bauth\b|\bkv\b")
_BEFORE_A_SECRET = re.compile(r"(?i)log-?in|sign-?in|auth\w*|unlock|.*(?:passw\w*|token|apikey)")
_SEARCHERS = SELECTING_FILTERS | word_set("tr find pkill pgrep")
# One that names a system or a login is the same in every call. Any other may hold anything.
_ENVIRONMENT_VARIABLE = re.compile(
    r"\$\{?(?:[A-Z\d]+_)*(?:USER|[A-Z]*(?:URL|URI|DSN|HOST|DB|DATABASE|PROFILE|PROJECT|REGION|TOKEN|KEY))\}?"
)
_SELECT = re.compile(r"\s*SELECT\s")
_TWO_WORDS = re.compile(r"[a-zA-Z]{1,15} [a-zA-Z]{1,15}")
_PLAIN_SETTING = re.compile(
    r"[a-z_.]{1,30}=(?:v?\d{1,4}(?:\.\d{1,4})*|true|false|main)|(?:[a-z_.]{1,30}=)?(?:dev|staging|prod(?:uction)?)"
    r"|true|false|merge_method=(?:merge|squash|rebase)"
)
_SETS_A_VERSION = re.compile(r"(?i)([a-z_.]{0,30}(?:tag|version|sha|commit|revision))=([\w.-]+|[$*].*)")
_MOST_BARE_WORDS = 3
_MOST_BARE_WORDS_OF_SSH = 5
_LONGEST = 300


class WordKind(Enum):
    PLAIN = auto()
    ID = auto()
    """It looks generated, as a secret would. Only its open form is kept."""
    MESSAGE = auto()
    """Free text that is only posted, so any other would do the same."""
    QUERY = auto()
    """A database query that a sentence can describe."""
    SECRET = auto()
    """The value of an option or a variable that may be a credential."""
    PATTERN = auto()
    """A search pattern or a substitution that a sentence can quote, but a rule cannot."""
    PLACEHOLDER = auto()
    """A path or a name with a variable in it. Its open form has `*` there."""
    VARIABLE = auto()
    TEXT = auto()
    """Code, a payload or prose, on which it depends what the command does."""


class SafeWord(NamedTuple):
    kind: WordKind
    exact: str | None
    """As written, or with `…` for a value that makes no difference. None if nothing can stand for it."""
    opened: str | None
    """With `*` for the numbers, ids, dates or branch name in it."""


_FREE_TEXT = SafeWord(WordKind.TEXT, None, None)


def is_plain(word: str) -> bool:
    """Whether a name or path is fit for a rule. A path's folders may have a space or two."""
    if _PATH_START.match(word):
        word = "/".join(name.replace(" ", "-", 2) for name in re.split(r"[/\\]", word))
    return bool(_PLAIN.fullmatch(word)) and not _SENTENCE.search(word) and not could_be_secret(word)


def _is_short_pattern(value: str) -> bool:
    """Too short to hold a sentence, and with nothing generated in it."""
    names = re.findall(r"[\w-]+", value)
    is_short = bool(re.fullmatch(r"[ -_a-~]{1,60}", value)) and len(names) <= 5
    is_prose = _SENTENCE.search(value) or re.search(r"\w +\w+ +\w", value)
    return is_short and not is_prose and not any(map(could_be_secret, names))


def _open_version(value: str) -> str | None:
    """`image.tag=*` for a setting such as `image.tag=3f9c2ab`."""
    setting = _SETS_A_VERSION.fullmatch(value)
    if not setting:
        return None
    opened = "*" if setting[2][0] in "$*" else open_word(setting[2])
    return f"{setting[1]}={opened}" if re.fullmatch(r"(?:[a-z]{1,10}-)?\*", opened) else None


def safe_words(command: Command, secrets: Sequence[str]) -> list[SafeWord]:
    """One for each written word. `secrets` are those that were recognised anywhere in the call."""
    values = list(map(unquoted, command.written))
    first_argument = len(values) - len(command.arguments)
    opened = [*values[: command.lead], *map(open_word, values[command.lead : first_argument])]
    opened += open_arguments(command)
    judge, words, length = _WordJudge(command, secrets), [], 0
    for at, (written, value) in enumerate(zip(command.written, values, strict=True)):
        if at - command.lead in command.places:
            word = SafeWord(WordKind.PLAIN, written, written) if judge.is_safe(value) else _FREE_TEXT
        else:
            word = judge.word(values[at - 1] if at else "", written, opened[at], at >= first_argument)
        length += len(word.exact or "") + 1
        words.append(word if length <= _LONGEST else _FREE_TEXT)
    return judge.without_prose(words, first_argument)


class _WordJudge:
    def __init__(self, command: Command, secrets: Sequence[str]) -> None:
        self._command, self._secrets, self._program = command, secrets, command.program
        line = " ".join(command.words[:40])
        self._sets = bool(_SETS.search(command.name)) and not command.name.endswith(" image")
        self._stores = Effect.STORE in command.effects and Effect.WRITE not in command.effects
        self._stores |= self._sets and bool(_ABOUT_SECRETS.search(line))
        self._queries = Effect.QUERY in command.effects or not DATABASE_CLIENTS.isdisjoint(command.words)
        self._past_login = False

    def is_safe(self, value: str) -> bool:
        return is_plain(value) and not any(secret in value for secret in self._secrets)

    def word(self, before: str, written: str, opened: str, is_argument: bool) -> SafeWord:
        value = unquoted(written)
        if self._program not in _SEARCHERS and not before.startswith("-"):
            self._past_login |= bool(_BEFORE_A_SECRET.fullmatch(before))
        label, option, content = self._taken_apart(before, value)
        if not label and (version := _open_version(value)):
            if _PLAIN_SETTING.fullmatch(value):
                return SafeWord(WordKind.PLAIN, written, version)
            return SafeWord(WordKind.ID, None, version)
        if (option or self._queries) and _ENVIRONMENT_VARIABLE.fullmatch(content) and is_plain(label or "x"):
            return SafeWord(WordKind.PATTERN, label + content, label + content)
        if kind := self._by_position(option, content, is_argument):
            if field := re.match("(?:body|title)=", content):
                label += field[0]
            if kind is WordKind.TEXT or not is_plain(label or "x"):
                return SafeWord(kind, None, None)
            return SafeWord(kind, f"{label}…", f"{label}…")
        if self.is_safe(value) or not value:
            if opened == value or stays_closed(self._command, before, option, content, opened):
                return SafeWord(WordKind.PLAIN, written, written)
            return SafeWord(WordKind.PLAIN, written, narrowest(value, opened))
        if re.search(r"\$[\w({]", value) and not written.startswith("'"):
            if (placeholder := with_variables_open(option, value)) and self.is_safe(placeholder):
                kind = WordKind.ID if placeholder == "*" else WordKind.PLACEHOLDER
                return SafeWord(kind, None, placeholder)
            return SafeWord(WordKind.VARIABLE, None, None)
        recognised = any(secret in value for secret in self._secrets)
        selects = self._program in _SEARCHERS or option in ("--query", "--jq", "-q", "--format", "--filter")
        is_a_choice = option and _TWO_WORDS.fullmatch(value)
        if (selects or is_a_choice) and not recognised and _is_short_pattern(value):
            return SafeWord(WordKind.PATTERN, written, written)
        # Half of an unrecognised secret is still too much, so all of the generated name has to be open.
        if _PLAIN.fullmatch(value) and not recognised and "*" in opened and self._is_bare_pattern(opened):
            return SafeWord(WordKind.ID, None, opened)
        return _FREE_TEXT

    def _is_bare_pattern(self, opened: str) -> bool:
        names = [name for name in re.split(r"[/:=]", opened) if "*" in name]
        return is_plain(opened) and all(
            re.fullmatch(r"(?:[a-z]{1,12}[-_]){0,2}\*(?:\.\w{1,5})*", name) for name in names
        )

    def _taken_apart(self, before: str, value: str) -> tuple[str, str, str]:
        """What the word starts with, the option or variable that it gives a value to, and that value."""
        if named := re.match(r"(--?[\w-]+|[\w./:-]+)=", value):
            if before.startswith("-") and takes_text(self._program, before):
                return "", before, value
            return named[0], named[1] if value[0] == "-" else named[0], value[named.end() :]
        joined = re.match(r"(?!-(?:path|port|profile|project)$)-[a-zA-Z](?=[a-zA-Z]{3}|[^a-zA-Z])", value)
        if joined and (takes_text(self._program, joined[0]) or self._takes_password(joined[0])):
            return joined[0], joined[0], value[2:]
        return "", before if before.startswith("-") and not value.startswith("-") else "", value

    def _takes_password(self, option: str) -> bool:
        if self._queries:
            return option in ("-p", "-P") and "psql" not in self._command.words
        return option in ("-p", "-P", "-k", "-w", "-pw", "-pass") and not is_known(self._program)

    def _by_position(self, option: str, content: str, is_argument: bool) -> WordKind | None:
        if not option and content.startswith("-"):
            return None
        if (self._queries or (option and _SELECT.match(content))) and query_phrase(content):
            return WordKind.QUERY
        if option and takes_message(self._program, option, is_message_command(self._command.name)):
            return WordKind.MESSAGE
        if self._program in ("gh", "glab") and option and content.startswith(("body=", "title=")):
            return WordKind.MESSAGE
        if option and self._is_credential(option, content, is_argument):
            # What is not known to be a secret, and has several words, is more likely a prompt or a program.
            is_text = " " in content and content not in self._secrets and not option.endswith("=")
            return WordKind.TEXT if is_text else WordKind.SECRET
        if (option in NAMES_A_PLACE and self._program != "redis-cli") or _PLAIN_SETTING.fullmatch(content):
            return None
        is_a_file = re.match(r"(?:\w+=)?@", content) or (option == "-F" and "=" not in content)
        if option and takes_text(self._program, option) and not is_a_file:
            if self._stores or option in ("-H", "--header", "-u", "-a"):
                return WordKind.SECRET
            return WordKind.TEXT
        names_a_key = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|/?[a-z]+(?:/[a-z_-]+)+", content)
        if is_argument and (self._stores or (self._past_login and not option)) and not names_a_key:
            return WordKind.TEXT
        return None

    def _is_credential(self, option: str, content: str, is_argument: bool) -> bool:
        if content in self._secrets or (
            self._takes_password(option) and not re.fullmatch(r"[\d:]{1,11}", content)
        ):
            return True
        return option.endswith("=") and ((self._sets and is_argument) or names_a_credential(option))

    def without_prose(self, words: list[SafeWord], first_argument: int) -> list[SafeWord]:
        """A run of bare words may be a sentence, and so may whatever `echo` prints."""
        written = self._command.written
        bare = [
            at
            for at in range(first_argument, len(words))
            if unquoted(written[at]).isalpha() and not written[at - 1].startswith("-")
        ]
        if self._program in ("echo", "printf"):
            bare = [at for at in range(first_argument, len(words)) if written[at] not in ("-n", "-e")]
        elif len(bare) <= (_MOST_BARE_WORDS_OF_SSH if self._program == "ssh" else _MOST_BARE_WORDS):
            return words
        return [_FREE_TEXT if at in bare else word for at, word in enumerate(words)]
