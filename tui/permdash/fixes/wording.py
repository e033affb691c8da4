"""A command as a rule can spell it: exactly, and with what varies left open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from permdash.denials.act.commands import ASSIGNMENT, Command, read_command
from permdash.denials.act.effect_tables import names_a_credential
from permdash.denials.act.effects import HARMLESS, LOOKING, Effect
from permdash.denials.act.paths import is_temporary
from permdash.denials.act.patterns import open_word
from permdash.fixes.words import SafeWord, WordKind, is_plain, safe_words
from permdash.shell.outline import outline, split, unquoted

_MOST_VALUES = 8
_STAMP = re.compile(r"\$\((?:date|git describe|git rev-parse (?:--short\S* )?HEAD)\b[^()]{0,40}\)")
_UNSPELLABLE = {
    WordKind.SECRET: "holds a value that could be a secret, and no rule may hold one",
    WordKind.ID: "holds an id that could be a secret, and no rule may hold one",
    WordKind.VARIABLE: "uses a value that is only known when it runs",
    WordKind.PLACEHOLDER: "uses a value that is only known when it runs",
    WordKind.PATTERN: "holds a pattern or a substitution, which a rule cannot spell",
    WordKind.QUERY: "holds a query, and a rule cannot tell one query from another",
    WordKind.TEXT: "holds code or free text of Claude's, which is never copied into a rule",
}


@dataclass(frozen=True)
class Wording:
    command: Command
    words: list[SafeWord]
    """One for each of the command's written words."""

    @property
    def kinds(self) -> set[WordKind]:
        return {word.kind for word in self.words}

    @property
    def queries(self) -> list[str]:
        words = zip(self.command.written, self.words, strict=True)
        queries = (unquoted(written) for written, word in words if word.kind is WordKind.QUERY)
        return [re.sub(r"^--[\w-]+=", "", query) for query in queries]

    @property
    def why_no_rule(self) -> str | None:
        """Why no permission rule can spell it."""
        reason = next((text for kind, text in _UNSPELLABLE.items() if kind in self.kinds), None)
        if not reason and any("*" in (word.exact or "") for word in self.words):
            reason = "has a * of its own, which a rule would read as any text at all"
        if not reason:
            return None
        return f"The {self.name} in it {reason}." if self.name else f"It {reason}."

    def rule(self, *, opened: bool = False) -> str | None:
        """For a permission rule. From a message on, the rest is `*`."""
        spelt: list[str] = []
        first_argument = len(self.words) - len(self.command.arguments)
        for at, word in enumerate(self.words):
            # A * before the subcommand would let any other subcommand through.
            text = word.opened if opened and at >= first_argument else word.exact
            if word.kind is WordKind.MESSAGE and text:
                return " ".join((*spelt, text.replace("…", "*")))
            if not text or word.kind not in (WordKind.PLAIN, WordKind.ID) or "*" in (word.exact or ""):
                return None
            if text != "*" or spelt[-1:] != ["*"]:
                spelt.append(text)
        return " ".join(spelt)

    def prose(self, *, opened: bool = False) -> str | None:
        """For a sentence: with its redirects, and without wrappers such as `timeout 5`."""
        lead = self.command.lead
        matters = any(map(_changes_meaning, self.command.written[:lead]))
        kept = list(range(0 if matters else lead, len(self.words)))
        if self.command.words[:2] == ("git", "-C"):
            # The sentence names the folder in its own words.
            kept = [at for at in kept if at - lead not in (1, 2)]
        words = [self.words[at] for at in kept]
        spelt = [word.opened if opened else word.exact for word in words]
        if opened:
            # `fix/a fix/b` opens to one `fix/*`.
            spelt = [
                word for before, word in pairwise((None, *spelt)) if word != before or "*" not in (word or "")
            ]
        for operator, target in self.command.redirections:
            path = unquoted(target)
            if operator in (">", ">>", "&>") and is_temporary(path) and not self.command.effects <= LOOKING:
                continue  # A log says nothing of what the command does.
            if not operator.startswith("<<"):
                spelt.append(f"{operator} {open_word(path) if opened else path}" if is_plain(path) else None)
            elif operator == "<<<":
                return None
        return " ".join(filter(None, spelt)) if all(spelt) else None

    def beginning(self) -> str:
        """From the program on, up to the first word that cannot be spelt."""
        words = [word.exact for word in self.words[self.command.lead :]]
        return " ".join(filter(None, words[: words.index(None)])) + " …" if None in words else ""

    @property
    def name(self) -> str | None:
        """The program and its subcommands or script."""
        words = [self.words[self.command.lead + place].exact for place in self.command.places]
        return " ".join(filter(None, words)) if words and all(words) else None


def _changes_meaning(word: str) -> bool:
    return word in ("sudo", "doas", "xargs") or bool(ASSIGNMENT.match(word))


def wording_of(command: Command, secrets: Sequence[str], bindings: Sequence[str] = ()) -> Wording:
    """`bindings` are the act's. Its variables are filled in from them where their values are plain."""
    words = [*command.written, *chain(*command.redirections)]
    if any("$" in word for word in words):
        values = _values_of(bindings)
        command = read_command(" ".join(_filled_word(word, values) for word in words))
    judged = safe_words(command, secrets)
    for at, word in enumerate(judged):
        name = re.search(r"\$\{?(\w+)", word.exact or "") if command.written[at][0] != "'" else None
        if name and any(re.match(rf"(?:for )?{name[1]}\b", each) for each in bindings):
            # The call sets it, so its name alone does not say what it holds.
            word = judged[at] = SafeWord(WordKind.VARIABLE, None, None)
        is_unknown = word.kind in (WordKind.VARIABLE, WordKind.PLACEHOLDER)
        if is_unknown and (listed := _listing(command, command.written[at], secrets, bindings)):
            judged[at] = SafeWord(WordKind.PATTERN, listed, listed)
    return Wording(command, judged)


def _listing(outer: Command, word: str, secrets: Sequence[str], bindings: Sequence[str]) -> str | None:
    """For `$(lsof -ti :80)`, or a variable that holds or loops over that, the substitution itself."""
    start, sign, rest = word.removesuffix('"').partition("$")
    start = start.replace('"', "")
    text = sign + rest if not start or is_plain(start) else ""
    if name := re.fullmatch(r"\$\{?(\w+)\}?", text):
        bound = (re.fullmatch(rf'(?:for {name[1]} in |{name[1]}=)"?(.*?)"?', each) for each in bindings)
        text = next((found[1] for found in bound if found), "")
    if not (text.startswith("$(") and text.endswith(")")) or "$" in text[2:]:
        return None
    segments = outline(text[2:-1]).segments
    commands = [read_command(segment.text) for segment in segments]
    is_one_pipeline = bool(segments) and all(segment.piped for segment in segments[1:])
    # A credential that goes straight into a variable is not shown.
    mild = HARMLESS | {Effect.SECRET} if start.endswith("=") or outer.program == "export" else HARMLESS
    if not is_one_pipeline or not all(each.effects <= mild for each in commands):
        return None
    spelt = [wording_of(command, secrets).prose() for command in commands]
    return f"{start}$({' | '.join(filter(None, spelt))})" if all(spelt) else None


def _values_of(bindings: Sequence[str]) -> dict[str, str]:
    """A loop's values are written as the shell would, `{a,b}`."""
    values = {"HOME": "~", "USERPROFILE": "~", "PWD": "."}
    for binding in bindings:
        words = [unquoted(word) for word in split(_filled(binding, values))[0]]
        if words[0] == "for":
            name, items = words[1], words[3:]
        else:
            name, _, value = words[0].partition("=")
            items = [value]
        if names_a_credential(name) or "*" in binding or not all(map(is_plain, items)):
            continue
        if len(items) == 1:
            values[name] = items[0]
        elif len(items) <= _MOST_VALUES and is_plain(listed := f"{{{','.join(items)}}}"):
            values[name] = listed
        elif len(patterns := set(map(open_word, items))) == 1:
            values[name] = patterns.pop()
    return values


def _filled_word(word: str, values: dict[str, str]) -> str:
    if "$" not in word or word.startswith("'"):
        return word
    filled = _filled(word, values)
    return filled if re.search(r"[\s$`;&|<>()]", filled) else unquoted(filled)


def _filled(text: str, values: dict[str, str]) -> str:
    text = _STAMP.sub("*", text.replace("$(pwd)", "."))
    return re.sub(r"\$\{(\w+)\}|\$(\w+)", lambda found: values.get(found[1] or found[2], found[0]), text)
