"""What the client concludes from a command's bare text, before or besides parsing it."""

import re

QUOTED = re.compile(r"""\\.|'[^']*'?|"(?:\\.|[^"\\])*"?""", re.DOTALL)
_LONGEST_FOR_THE_CLIENT = 10_000
_AMBIGUOUS = (
    (r"[\x00-\x08\x0b-\x1f\x7f]", "a control character"),
    (r"[\xa0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]", "an unusual space"),
    (r"\\[ \t]|[^ \t\n\\]\\\n", "a backslash before a space or line break"),
    (r"~\[|(?:^|[\s;&|])=[A-Za-z_]|<\d*-\d*>", "text that zsh would expand"),
)
_MAY_BE_AMBIGUOUS = re.compile(r"[^\t\n -;>-\[\]-}]")
"""Each of those has a backslash, one of `<=~`, or a character that is not printable ASCII."""
_ORNATE = re.compile(r"[^ -~\t]|[{}\[\]!]|&>|\|&|(?:^|\s)[~=]|;$|(?:^|[;&|] ?)time ")


def ambiguity(command: str) -> str | None:
    """What could make a shell read the command differently from the client."""
    if len(command) > _LONGEST_FOR_THE_CLIENT:
        return f"more than {_LONGEST_FOR_THE_CLIENT:,} characters"
    if "{" in command:
        unquoted = QUOTED.sub(lambda found: found[0].replace("{", " "), command)
        if any(re.search("['\"]", piece.partition("{")[2]) for piece in unquoted.split("}")):
            return "a quote after an opening brace"
    if not _MAY_BE_AMBIGUOUS.search(command):
        return None
    return next((cause for pattern, cause in _AMBIGUOUS if re.search(pattern, command)), None)


def is_ornate(command: str) -> bool:
    """Whether, outside quotes, it has more than one line of ordinary ASCII words and operators."""
    return bool(_ORNATE.search(QUOTED.sub(lambda found: "\n" if found[0] == "\\\n" else "_", command)))


def count_operators(command: str) -> int:
    """Roughly how many operators and brackets stand outside quotes and here-documents."""
    code, marker = [], None
    for line in command.split("\n"):
        if marker is None:
            code.append(line)
            opening = re.search(r"""(?<!<)<<-? ?['"\\]?(\w+)""", line)
            marker = opening[1] if opening else None
        elif line.strip() == marker:
            marker = None
    return len(re.findall(r"[|&;()]", QUOTED.sub("", "\n".join(code))))


def is_one_chain(command: str) -> bool:
    """Whether && is its only operator. Even 2>&1 counts against it."""
    return not re.search(r"[|;&\n]", QUOTED.sub("", command).replace("&&", ""))
