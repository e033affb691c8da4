"""Turns a command's text into a `Script`, with tree-sitter."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from permdash.rules.shell.script import RUNTIME, Redirect, Script, SimpleCommand, Word

if TYPE_CHECKING:
    from tree_sitter import Language, Node

LONGEST = 100_000
DEEPEST = 100
MOST_COMMANDS = 300
_LONGEST_FOR_THE_CLIENT = 10_000

_SEQUENCES = ("program", "list", "pipeline", "redirected_statement", "variable_assignments")
_CONTROL = ("if_statement", "elif_clause", "else_clause", "while_statement", "do_group", "negated_command")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_LITERALS = ("word", "number", "variable_name", "test_operator", "extglob_pattern", "regex")
_UNREADABLE = {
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
_AMBIGUOUS = (
    (r"[\x00-\x08\x0b-\x1f\x7f]", "a control character"),
    (r"[\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]", "an unusual space"),
    (r"\\[ \t]|[^ \t\n\\]\\\n", "a backslash before a space or line break"),
    (r"~\[|(?:^|[\s;&|])=[A-Za-z_]|<\d*-\d*>", "text that zsh would expand"),
)
_ORNATE = re.compile(r"[^ -~\t]|[{}\[\]!]|&>|\|&|(?:^|\s)[~=]|;$|(?:^|[;&|] ?)time ")
_DOCUMENT = re.compile(r"""\$\(cat <<-?\s?(['"])(\w+)\1\n(.*?)\n?\2\n\s*\)""", re.DOTALL)
_QUOTED = re.compile(r"""\\.|'[^']*'?|"(?:\\.|[^"\\])*"?""", re.DOTALL)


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

    parser = Parser(_bash())
    source = command[:LONGEST].encode(errors="replace")
    root = parser.parse(source).root_node
    # The client lets a single quote run to the end of the command.
    if root.has_error and not (closed := parser.parse(source + b"'").root_node).has_error:
        root, source = closed, source + b"'"
    reader = _Reader(source, home)
    script = reader.script
    script.complete = len(command) <= LONGEST
    try:
        reader.statement(root, 0)
    except _TooLarge:
        script.complete = False
    script.clean = script.complete and not root.has_error
    script.sequential = root.named_child_count > 1
    script.plain &= not _ORNATE.search(
        _QUOTED.sub(lambda found: "\n" if found[0] == "\\\n" else "_", command)
    )
    script.opaque = _ambiguity(command[:LONGEST]) or script.opaque
    return script


def _ambiguity(command: str) -> str | None:
    if len(command) > _LONGEST_FOR_THE_CLIENT:
        return f"more than {_LONGEST_FOR_THE_CLIENT:,} characters"
    unquoted = _QUOTED.sub(lambda found: found[0].replace("{", " "), command)
    if any(re.search("['\"]", piece.partition("{")[2]) for piece in unquoted.split("}")):
        return "a quote after an opening brace"
    return next((cause for pattern, cause in _AMBIGUOUS if re.search(pattern, command)), None)


class _Reader:
    def __init__(self, source: bytes, home: str) -> None:
        self.source = source
        self.script = Script()
        self.home = home
        self.variables: dict[str, str] = {}

    def text(self, first: "Node", last: "Node | None" = None) -> str:
        return self.source[first.start_byte : (last or first).end_byte].decode(errors="replace")

    def give_up(self, cause: str) -> None:
        self.script.opaque = self.script.opaque or cause

    def statement(self, node: "Node", depth: int) -> None:
        if depth > DEEPEST or len(self.script.commands) > MOST_COMMANDS:
            raise _TooLarge
        kind, script = node.type, self.script
        if kind in _COMMANDS:
            self.command(node, depth + 1)
        elif kind in _REDIRECTS:
            self.redirect(node, depth + 1)
        elif kind == "variable_assignment":
            script.assigned.append(self.remember(self.word(node, depth + 1)))
            if script.assigned[-1] in ("PATH", "HOME", "IFS"):
                self.give_up(f"an assignment to {script.assigned[-1]}")
        elif not node.is_named:
            script.background |= kind == "&"
            script.tokens.append(kind)
        elif kind == "comment":
            script.plain = False
            if node.prev_sibling and re.search(
                r"[<>]&? ?\S+[ \t]+#$", self.after_start(node.prev_sibling, node)
            ):
                self.give_up("a comment after a redirect")
        else:
            self.compound(node, depth)

    def compound(self, node: "Node", depth: int) -> None:
        kind, script, children = node.type, self.script, node.children
        # A long chain of && nests to the left, yet is not deep in any sense that matters.
        chain = []
        while kind == "list" and children[0].type == "list":
            chain.append(children[1:])
            children = children[0].children
        children = children + [child for link in reversed(chain) for child in link]
        if kind == "pipeline":
            script.stages += [self.text(child) for child in node.named_children]
        elif kind == "for_statement":
            for value in node.children_by_field_name("value"):
                self.loop_value(value, depth + 1)
            script.assigned += map(self.text, node.children_by_field_name("variable"))
            children = node.children_by_field_name("body")
        elif kind == "subshell":
            script.subshell = True
        elif kind not in _SEQUENCES + _CONTROL:
            self.give_up(_UNREADABLE.get(kind, "syntax that cannot be checked beforehand"))
        script.plain &= kind in _SEQUENCES
        for child in children:
            self.statement(child, depth + 1)

    def loop_value(self, node: "Node", depth: int) -> None:
        if node.type == "command_substitution":
            self.substitution(node, depth)
        else:
            self.word(node, depth)

    def remember(self, assignment: Word) -> str:
        name, _, value = assignment.value.partition("=")
        self.variables[name] = value
        return name

    def command(self, node: "Node", depth: int) -> None:
        self.script.plain &= node.type != "test_command"
        line: list[Node] = []
        for child in _leaves(node) if node.type == "test_command" else node.children:
            if child.type in _REDIRECTS:
                self.redirect(child, depth)
                continue
            # tree-sitter sometimes carries a command over a line's end.
            if line and node.type == "command" and re.match(r"[ \t]*\n", self.after(line[-1], child)):
                self.add_command(node, line, depth)
                line = []
            line.append(child)
        if line:
            self.add_command(node, line, depth)

    def after(self, before: "Node", node: "Node") -> str:
        return self.source[before.end_byte : node.start_byte + 1].decode(errors="replace")

    def after_start(self, before: "Node", node: "Node") -> str:
        return self.source[max(before.start_byte, node.start_byte - 300) : node.start_byte + 1].decode(
            errors="replace"
        )

    def add_command(self, node: "Node", line: list["Node"], depth: int) -> None:
        words = [self.word(child, depth) for child in line]
        named = next((at for at, child in enumerate(line) if child.type != "variable_assignment"), len(line))
        leading_redirect = node.children[0].type in _REDIRECTS
        text = self.text(node if leading_redirect else line[0], line[-1]).strip()
        command = SimpleCommand(text, tuple(words[:named]), tuple(words[named:]))
        if any(word.startswith("-") and RUNTIME in word for word in command.words):
            self.give_up("an option whose value is only known when it runs")
        if any(
            _DOCUMENT.search(word.raw) and RUNTIME not in word.value and not before.value.startswith("-")
            for before, word in pairwise(command.arguments)
        ):
            self.give_up("a one-line here-document that is not an option's value")
        if command.words[:1] == ("read",):
            self.variables |= dict.fromkeys(command.words[1:], RUNTIME)
        for child, word in zip(line[named:], command.arguments, strict=True):
            if child.type == "variable_assignment":
                self.remember(word)
        self.script.plain &= not command.assignments
        self.script.commands.append(command)
        self.script.tokens.append(command)

    def redirect(self, node: "Node", depth: int) -> None:
        operands = [child for child in node.named_children if child.type != "file_descriptor"]
        if node.type == "heredoc_redirect":
            self.script.plain = False
            if not operands or not self.text(operands[0]).startswith(("'", '"', "\\")):
                self.give_up("a here-document whose end marker is not quoted")
            for child in operands:
                if child.type not in ("heredoc_start", "heredoc_body", "heredoc_end"):
                    self.give_up("more text on a here-document's first line")
                if child.named_child_count:
                    self.statement(child, depth)
            return
        self.script.plain &= node.type == "file_redirect"
        words = [self.word(child, depth) for child in operands]
        operator = next((child.type for child in node.children if not child.is_named), "")
        if len(words) != 1:
            self.give_up("a redirect without exactly one target")
        elif node.type == "file_redirect" and not (operator.endswith("&") and words[0].value.isdigit()):
            self.script.redirects.append(Redirect(self.text(node), words[0], writes=">" in operator))

    def word(self, node: "Node", depth: int) -> Word:
        raw = self.text(node).strip("\n")
        unquoted = _QUOTED.sub("", raw)
        if "{" in unquoted and re.search(r"\{.*(?:,|\.\.)", unquoted[unquoted.find("{") :][:500]):
            self.give_up("a brace expansion")
        return Word(raw, self.value(node, depth), globs=bool(re.search(r"[*?\[]", unquoted)))

    def value(self, node: "Node", depth: int) -> str:
        if depth > DEEPEST:
            raise _TooLarge
        kind, text = node.type, self.text(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "string":
            return self.string(node, depth + 1)
        if kind == "simple_expansion":
            return self.variable(text, quoted=False)
        if kind == "variable_assignment" and node.children[-1].type == "command_substitution":
            return self.text(node.children[0]) + "=" + self.substitution(node.children[-1], depth + 1)
        if kind in ("concatenation", "command_name", "variable_assignment"):
            return "".join(self.value(child, depth + 1) for child in node.children)
        if kind == "arithmetic_expansion" and not re.search(r"[A-Za-z_$`]", text[1:]):
            self.script.plain = False
        elif (kind not in _LITERALS and node.is_named) or node.child_count or text.endswith("$"):
            self.give_up(_UNREADABLE.get(kind, "syntax that cannot be checked beforehand"))
            for child in node.named_children:
                self.statement(child, depth + 1)
            return text
        return re.sub(r"\\(.)", r"\1", text.lstrip("\n"), flags=re.DOTALL)

    def string(self, node: "Node", depth: int) -> str:
        pieces, position = [], node.start_byte + 1
        for child in node.named_children:
            if child.type == "string_content":
                continue
            text = self.text(child)
            start = child.end_byte - len(text.lstrip().encode())
            pieces.append(self.string_literal(position, start))
            position = child.end_byte
            if child.type == "command_substitution":
                pieces.append(self.substitution(child, depth))
            elif child.type == "simple_expansion":
                pieces.append(self.variable(text.lstrip(), quoted=True))
            else:
                pieces.append(self.value(child, depth))
        value = "".join(pieces) + self.string_literal(position, node.end_byte - 1)
        if (
            value
            and not value.strip(RUNTIME)
            and not (node.parent and node.parent.type == "variable_assignment")
        ):
            self.give_up("an argument that is only known when it runs")
        return value

    def string_literal(self, start: int, end: int) -> str:
        return re.sub(r'\\([$`"\\])', r"\1", self.source[start:end].decode(errors="replace"))

    def variable(self, text: str, *, quoted: bool) -> str:
        name = text[1:]
        self.script.plain = False
        value = self.variables.get(name, self.home if name == "HOME" else None)
        if value is None and _SHELL_VARIABLES.fullmatch(name):
            value = RUNTIME
        if value is None or (not quoted and re.search(rf"^$|[\s*?\[{RUNTIME}]", value)):
            self.give_up(f"the variable {text}")
            return text
        self.script.reads_assigned |= name in self.variables and RUNTIME not in value
        return value

    def substitution(self, node: "Node", depth: int) -> str:
        self.script.plain = False
        if found := _DOCUMENT.fullmatch(self.text(node).lstrip()):
            return self.literal_document(found[3])
        for child in node.named_children:
            self.statement(child, depth + 1)
        return RUNTIME

    def literal_document(self, body: str) -> str:
        """The value of `$(cat <<'END' … END)`, which runs nothing."""
        if body.startswith("-"):
            self.give_up("a here-document that could be read as an option")
        return f"\n{RUNTIME}" if "\n" in body.rstrip("\n") else body


def _leaves(node: "Node") -> list["Node"]:
    """The words of a `[ … ]` test, which tree-sitter nests as an expression."""
    leaves, pending = [], node.children[::-1]
    while pending:
        child = pending.pop()
        if child.type.endswith("_expression"):
            pending += child.children[::-1]
        else:
            leaves.append(child)
    return leaves
