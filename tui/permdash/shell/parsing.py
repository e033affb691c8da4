"""Turns a command's text into a `Script`, with tree-sitter."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from permdash.shell import raw_text
from permdash.shell.script import RUNTIME, Redirect, Script, SimpleCommand, Word
from permdash.shell.words import LITERAL_DOCUMENT, WordReader, construct_name
from permdash.shell.wrappers import unwrapped

if TYPE_CHECKING:
    from tree_sitter import Language, Node

LONGEST = 100_000
DEEPEST = 50
MOST_COMMANDS = 300

_LINE_END = re.compile(rb"[ \t]*\n")
_SEQUENCES = ("program", "list", "pipeline", "redirected_statement", "variable_assignments")
_CONTROL = ("if_statement", "elif_clause", "else_clause", "while_statement", "do_group", "negated_command")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_SPECIAL_BUILTINS = (":", "exit", "export", "readonly", "return", "set", "shift", "unset")


class _TooLarge(Exception):
    pass


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


@lru_cache(256)
def simple_commands(command: str, home: str = "$HOME") -> Script:
    """Never raises. The result is shared, so leave it unchanged. `$HOME` reads as `home`."""
    from tree_sitter import Parser

    # tree-sitter takes quadratic time over thousands of operators.
    most = 3 * MOST_COMMANDS
    if len(command) > LONGEST or (len(command) > most and raw_text.count_operators(command) > most):
        return Script(clean=False, complete=False)
    parser = Parser(_bash())
    source = command.encode(errors="replace")
    root = parser.parse(source).root_node
    # The client lets a single quote run to the end of the command.
    if root.has_error and "'" in command and not (closed := parser.parse(source + b"'").root_node).has_error:
        root, source = closed, source + b"'"
    script = Script(
        clean=not root.has_error,
        opaque=raw_text.ambiguity(command),
        plain=not raw_text.is_ornate(command),
        one_chain=raw_text.is_one_chain(command),
    )
    try:
        _StatementReader(source, script, home).read(root)
    except (_TooLarge, RecursionError):
        script.clean = script.complete = False
    return script


class _StatementReader:
    def __init__(self, source: bytes, script: Script, home: str) -> None:
        self._source, self._script = source, script
        self._words = WordReader(source, script, home, self._read_nested)
        self._has_lines = b"\n" in source
        self._depth = 0

    def read(self, node: "Node") -> None:
        self._depth += 1
        if self._depth > DEEPEST or len(self._script.commands) > MOST_COMMANDS:
            raise _TooLarge
        kind = node.type
        if kind in _COMMANDS:
            self._command(node)
        elif kind in _REDIRECTS:
            self._redirect(node)
        elif kind == "variable_assignment":
            self._assignment(node)
        elif kind == "comment":
            self._comment(node)
        elif node.is_named:
            self._compound(node)
        else:
            self._script.background |= kind == "&"
            self._script.tokens.append(kind)
        self._depth -= 1

    def _read_nested(self, node: "Node") -> None:
        outer_tokens, stages = len(self._script.tokens), len(self._script.stages)
        for child in node.named_children:
            self.read(child)
        del self._script.tokens[outer_tokens:]
        self._script.inner_pipe |= len(self._script.stages) > stages

    def _comment(self, node: "Node") -> None:
        self._script.plain = False
        before = self._words.between(max(0, node.start_byte - 200), node.start_byte)
        if re.search(r"[<>].*\Z", before):
            self._script.give_up("a comment after a redirect", surely=False)

    def _assignment(self, node: "Node") -> None:
        name = self._remember(self._words.word(node))
        self._script.assigned.append(name)
        if name in ("PATH", "HOME", "IFS"):
            self._script.give_up(f"an assignment to {name}")

    def _remember(self, assignment: Word) -> str:
        name, _, value = assignment.value.partition("=")
        self._words.variables[name] = value
        return name

    def _compound(self, node: "Node") -> None:
        kind, script, children = node.type, self._script, node.children
        if kind == "list":
            children = _flattened(node, "list")
        elif kind == "pipeline":
            script.stages += map(self._words.text, node.named_children)
        elif kind in ("redirected_statement", "negated_command"):
            script.statements.append(self._words.text(node))
        elif kind == "for_statement":
            for value in node.children_by_field_name("value"):
                read = self._words.substitution if value.type == "command_substitution" else self._words.word
                read(value)
            script.assigned += map(self._words.text, node.children_by_field_name("variable"))
            children = node.children_by_field_name("body")
        elif kind == "subshell":
            script.subshell = True
        elif kind not in _SEQUENCES + _CONTROL:
            script.give_up(construct_name(node))
        script.plain &= kind in _SEQUENCES
        stages = len(script.stages)
        for child in children:
            self.read(child)
        script.inner_pipe |= len(script.stages) > stages and kind not in (*_SEQUENCES, "negated_command")

    def _command(self, node: "Node") -> None:
        is_test = node.type == "test_command"
        if is_test and re.match(r" *[\d&]?[<>]", self._words.between(node.end_byte, node.end_byte + 9)):
            self._script.give_up("a redirected [ … ] test", surely=False)
        lines: list[list[Node]] = [[]]
        end, may_span_lines = node.start_byte, self._has_lines and not is_test
        for child in _flattened(node, "_expression") if is_test else node.children:
            # tree-sitter sometimes carries a command over a line's end.
            if may_span_lines and _LINE_END.match(self._source, end, child.start_byte + 1):
                lines.append([])
            end = child.end_byte
            if child.type in _REDIRECTS:
                self._redirect(child)
            else:
                lines[-1].append(child)
        for line in filter(None, lines):
            start = node.start_byte if line is lines[0] else line[0].start_byte
            self._add(self._words.between(start, line[-1].end_byte).strip(), line, node.type != "command")

    def _add(self, text: str, line: list["Node"], is_syntax: bool) -> None:
        script, words = self._script, [self._words.word(child) for child in line]
        named = next((at for at, child in enumerate(line) if child.type != "variable_assignment"), len(line))
        command = SimpleCommand(text, tuple(words[:named]), tuple(words[named:]), is_syntax)
        for before, word in pairwise(command.arguments):
            if word.value.startswith("-") and RUNTIME in word.value:
                script.give_up("an option whose value is only known when it runs")
            if "<<" in word.raw and _is_loose_document(before, word):
                script.give_up("a one-line here-document that is not an option's value")
        if "[" in command.words and command.words[-1] == "]":
            expands = any(word.globs or word.raw.startswith("~") for word in command.arguments[1:-1])
            if expands or not is_syntax:
                script.give_up("a [ … ] test with a wrapper, a wildcard or ~", surely=False)
        inner = unwrapped(command.words)
        if "".join(inner[:1]) in _SPECIAL_BUILTINS and (command.assignments or inner != command.words):
            script.give_up(f"{inner[0]} behind an assignment or a wrapper", surely=False)
        if command.words[:1] == ("read",):
            self._words.variables |= dict.fromkeys(command.words[1:], RUNTIME)
            script.assigned += command.words[1:]
        for child, word in zip(line[named:], command.arguments, strict=True):
            if child.type == "variable_assignment":
                self._remember(word)
        script.plain &= not (is_syntax or command.assignments)
        script.commands.append(command)
        script.tokens.append(command)

    def _redirect(self, node: "Node") -> None:
        script = self._script
        script.plain &= node.type == "file_redirect"
        if node.type == "heredoc_redirect":
            self._here_document(node)
            return
        words = [self._words.word(child) for child in node.named_children if child.type != "file_descriptor"]
        operator = next((child.type for child in node.children if not child.is_named), "")
        if len(words) != 1:
            script.give_up("a redirect without exactly one target")
        elif node.type == "file_redirect" and not (operator.endswith("&") and words[0].value.isdigit()):
            script.redirects.append(Redirect(self._words.text(node), words[0], writes=">" in operator))

    def _here_document(self, node: "Node") -> None:
        script, statement = self._script, node.parent or node
        if statement.children[0].type in ("list", "pipeline") and statement.child_count > 2:
            script.give_up("a redirect and a here-document after &&, || or |")
        for child in node.named_children:
            if child.type == "heredoc_start" and not self._words.text(child).startswith(("'", '"', "\\")):
                script.give_up("a here-document whose end marker is not quoted")
            elif child.type == "heredoc_end":
                # tree-sitter also stops at a line that merely contains the marker.
                around = self._words.between(child.start_byte - 1, child.end_byte + 1)
                script.clean &= around.lstrip("\n\t").rstrip("\n)") == self._words.text(child)
            elif child.type not in ("heredoc_start", "heredoc_body"):
                script.give_up("more text on a here-document's first line")
            if child.named_child_count:
                self.read(child)


def _is_loose_document(before: Word, word: Word) -> bool:
    """Whether this is a one-line `$(cat <<'END' … END)` that is not an option's value."""
    return RUNTIME not in word.value and before.value[:1] != "-" and bool(LITERAL_DOCUMENT.search(word.raw))


def _flattened(node: "Node", suffix: str) -> list["Node"]:
    """A node's children, with those whose type ends in `suffix` replaced by theirs."""
    found, pending = [], node.children[::-1]
    while pending:
        child = pending.pop()
        if child.type.endswith(suffix):
            pending += child.children[::-1]
        else:
            found.append(child)
    return found
