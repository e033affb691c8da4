"""Works out the value of each word in a command, as far as that is possible without running it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from permdash.shell.raw_text import QUOTED
from permdash.shell.script import RUNTIME, Script, Word

if TYPE_CHECKING:
    from tree_sitter import Node

LITERAL_DOCUMENT = re.compile(r"""\$\(cat <<-?\s?(['"])(\w+)\1\n(.*?)\n?\2\n\s*\)""", re.DOTALL)
"""`$(cat <<'END' … END)`, which runs nothing."""

_LITERALS = ("word", "number", "variable_name", "test_operator", "extglob_pattern", "regex")
_BARE_WORD = re.compile(r"[\w./:=@%+~^-]+", re.ASCII)
_CONSTRUCTS = {
    "command_substitution": "a command substitution",
    "process_substitution": "a process substitution",
    "expansion": "a variable in braces",
    "ansi_c_string": "a $'…' string",
    "brace_expression": "a brace expansion",
    "compound_statement": "a { …; } group",
    "case_statement": "a case statement",
    "function_definition": "a function definition",
}
_SHELL_VARIABLES = re.compile(
    r"PWD|OLDPWD|USER|LOGNAME|SHELL|PATH|HOSTNAME|E?UID|PPID|RANDOM|SECONDS|LINENO|TMPDIR|BASH_VERSION"
    r"|BASHPID|SHLVL|HISTFILE|[?$!#0-]"
)


def construct_name(node: "Node") -> str:
    return _CONSTRUCTS.get(node.type, "syntax that cannot be checked beforehand")


def _is_literal(node: "Node") -> bool:
    inner = node.children[0] if node.type == "command_name" and node.child_count == 1 else node
    return inner.type in _LITERALS and not inner.child_count


class WordReader:
    def __init__(self, source: bytes, script: Script, home: str, nested: Callable[["Node"], None]) -> None:
        """`nested` reads the commands inside a substitution."""
        self._source, self._script, self._home, self._nested = source, script, home, nested
        self.variables: dict[str, str] = {}

    def between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def text(self, node: "Node") -> str:
        return self.between(node.start_byte, node.end_byte)

    def word(self, node: "Node") -> Word:
        raw = self.text(node).strip("\n")
        if _BARE_WORD.fullmatch(raw) and _is_literal(node):
            return Word(raw, raw)
        unquoted = QUOTED.sub("", raw)
        if re.search(r",|\.\.", unquoted.partition("{")[2]):
            self._script.give_up("a brace expansion")
        return Word(raw, self._value(node), globs=bool(re.search(r"[*?\[]", unquoted)))

    def substitution(self, node: "Node") -> str:
        self._script.plain = False
        document = LITERAL_DOCUMENT.fullmatch(self.text(node).lstrip())
        if not document:
            self._nested(node)
            return RUNTIME
        self._script.documents += "cat", document[0][2:-1].strip()
        if document[3].startswith("-"):
            self._script.give_up("a here-document that could be read as an option")
        return f"\n{RUNTIME}" if "\n" in document[3].rstrip("\n") else document[3]

    def _value(self, node: "Node") -> str:
        kind, text = node.type, self.text(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "string":
            return self._string(node)
        if kind == "simple_expansion":
            return self._variable(text, quoted=False)
        if kind == "variable_assignment" and node.children[-1].type == "command_substitution":
            return f"{self.text(node.children[0])}={self.substitution(node.children[-1])}"
        if kind in ("concatenation", "command_name", "variable_assignment"):
            return "".join(map(self._value, node.children))
        if kind == "arithmetic_expansion" and not re.search(r"[A-Za-z_$`]", text[1:]):
            self._script.plain = False
        elif (kind not in _LITERALS and node.is_named) or node.child_count or text.endswith("$"):
            self._script.give_up(construct_name(node))
            self._nested(node)
            return text
        return re.sub(r"\\(.)", r"\1", text.lstrip("\n"), flags=re.DOTALL)

    def _string(self, node: "Node") -> str:
        value, position = "", node.start_byte + 1
        for child in node.named_children:
            if child.type == "string_content":
                continue
            # tree-sitter counts the blanks before an expansion as part of it.
            text = self.text(child).lstrip()
            value += self._in_double_quotes(position, child.end_byte - len(text.encode()))
            position = child.end_byte
            if child.type == "command_substitution":
                value += self.substitution(child)
            else:
                value += (
                    self._variable(text, quoted=True)
                    if child.type == "simple_expansion"
                    else self._value(child)
                )
        value += self._in_double_quotes(position, node.end_byte - 1)
        assigned = node.parent is not None and node.parent.type == "variable_assignment"
        if value and not value.strip(RUNTIME) and not assigned:
            self._script.give_up("an argument that is only known when it runs")
        return value

    def _in_double_quotes(self, start: int, end: int) -> str:
        return re.sub(r'\\([$`"\\])', r"\1", self.between(start, end))

    def _variable(self, text: str, *, quoted: bool) -> str:
        name = text[1:]
        self._script.plain = False
        value = self.variables.get(name, self._home if name == "HOME" else None)
        if value is None and _SHELL_VARIABLES.fullmatch(name):
            value = RUNTIME
        if value is None or len(value) > 4096 or (not quoted and re.search(rf"^$|[\s*?\[{RUNTIME}]", value)):
            self._script.give_up(f"the variable {text}")
            return text
        self._script.reads_assigned |= name in self.variables and RUNTIME not in value
        return value
