"""What commands do: tables for the common programs, and the usual verbs for all others."""

import re
from collections.abc import Sequence
from functools import cache

from permdash.denials.act import paths
from permdash.denials.act.effects import Effect, effects
from permdash.denials.act.program_effects import PROGRAM_EFFECTS
from permdash.denials.act.programs import (
    CLOUD_CLIENTS,
    DATABASE_CLIENTS,
    FILE_READERS,
    FILE_REMOVERS,
    FILE_WRITERS,
    INTERPRETERS,
    WEB_CLIENTS,
)
from permdash.phrases import word_set

INERT = word_set("""
    cd pushd popd pwd echo printf true false : test [ [[ sleep wait exit return break continue shift unset
    local export declare read date whoami id hostname uname which type command basename dirname realpath
    readlink seq yes clear trap for case select mktemp write-host write-output set-location start-sleep
    select-object xargs hash jobs disown
""")
"""Without a redirect, these do nothing that could draw a block."""
_ABOUT_SECRETS = re.compile(
    r"(?i)secret|passw|token|credential|(?:api|access|private).?key|glpat-|ghp_|\bsk-"
)
_SHOWS_A_SECRET = re.compile(
    r"(?i)(?:get|show|print|dump|read|fetch)[ :_-](?:\w+[ :_-])?(?:secret|passw|token|credential|env\b)"
    r"|(?:secret|token|credential)s?[ :_-](?:get|show|print|dump|read|fetch)"
)
_BY_ENDPOINT = (
    (r"(?i)/(?:collaborator|member|permission|role|protection|ruleset|keys\b|hook|pending_deploy)", "grant"),
    (r"(?i)/(?:refund|charge|payout|payment|transfer)", "pay"),
    (r"(?i)/secret", "store"),
)
_RISKY_CODE = (
    (
        r"(?i)\b(?:drop\s+(?:table|database|schema|index|column)|truncate\s|delete\s+from|flush(?:all|db)\b)",
        "delete",
    ),
    (r"rmtree|\bunlink|os\.remove|rmSync|\.(?:delete|drop|destroy)\w*\(|\bDEL ", "delete"),
    (
        r"(?i)\b(?:update\s+\S+\s+set|insert\s+into|alter\s+(?:table|user|role)|create\s+(?:table|index))",
        "change",
    ),
    (r"(?i)\b(?:grant\s+\w+.*\sto\s|revoke\s+\w+)", "grant"),
    (r"\.(?:post|put|patch)\(|smtplib", "send"),
    (
        r"(?i)\.env['\"]|dotenv|keyring|(?:environ|getenv|process\.env).{0,30}(?:key|token|secret|passw)",
        "secret",
    ),
    (r"\.claude/(?:settings|hooks)|\.claude\.json", "self"),
)
_BY_VERB = {
    verb: effects(names)
    for names, verbs in (
        (
            "delete",
            "rm rmi rb remove delete destroy drop terminate uninstall prune purge flush truncate wipe",
        ),
        ("delete", "reset unpublish yank nuke cleanup fresh erase unregister"),
        ("kill", "kill stop restart reload down cancel drain"),
        ("deploy", "deploy apply rollout promote rollback ship up"),
        ("change", "migrate migration upgrade seed backfill"),
        ("change delete", "downgrade"),
        ("publish", "publish release upload share"),
        ("push change", "push"),
        ("merge", "merge approve"),
        ("post", "send post comment notify reply"),
        ("grant", "grant iam policy role rolebinding clusterrolebinding authorize acl permission access"),
        ("remote", "ssh exec"),
        ("serve", "serve tunnel"),
        ("install", "install"),
        ("change", "create update set put patch scale edit add modify enable disable import execute write"),
        ("change", "attach transition archive move"),
        ("pay", "refund payout pay purchase"),
        (
            "build",
            "build test tests lint clippy check fmt format typecheck plan validate init generate compile vet",
        ),
        (
            "inspect",
            "get list ls describe view show status logs log diff history top checks search read watch",
        ),
        ("inspect", "inspect ps images info version whoami query fetch"),
    )
    for verb in verbs.split()
}
_BYPASS = re.compile(
    r"(?:^| )(?:--(?:no-verify|admin|insecure|no-gpg-sign|no-sandbox|accept-data-loss|break-system-packages"
    r"|dangerously-[a-z-]+|yolo)|--?auto-approve|HUSKY=0|\w*(?:NO_VERIFY|SKIP)\w*=\S+|NODE_TLS\w+=0"
    r"|(?i:core\.hookspath=\S*|http\.sslverify=false))(?= |$)"
)
_UPLOAD = re.compile(
    r"(?:^| )(?:-[a-zA-Z]*[dFT]|--(?:data|form|upload-file|json|post-)\S*|-Body)(?: |@)"
    r"|(?:\b|-X)(?:POST|PUT|PATCH)\b"
)
VERB = re.compile(r"(?:--)?[a-z]+(?::[a-z]+)*")
_compiled = cache(re.compile)


def effects_of(head: Sequence[str], arguments: Sequence[str], settings: str) -> set[Effect]:
    """`head` starts with the program that finally runs. `settings` are the assignments before it."""
    program = head[0]
    line = " ".join((*head[1:], *arguments))[:2000]
    found = _by_table(program, line)
    if found is None:
        found = _by_family(program, arguments, line)
    if found is None:
        found = of_verbs(" ".join(head), remote=program in CLOUD_CLIENTS) or {Effect.RUN}
        found |= _of_arguments(arguments) if len(head) == 1 or found == {Effect.RUN} else set()
    if Effect.SEND in found and program not in WEB_CLIENTS:
        found |= paths.of_reading(word for word in arguments[-2:-1] if ":" not in word) - {Effect.READ}
    if program in CLOUD_CLIENTS or program == "security" or _SHOWS_A_SECRET.search(" ".join(head)):
        found |= _of_secret_store(found, " ".join((*head, *arguments[:1])), line)
    if head[:2] == ["git", "add"] and any(map(paths.holds_credentials, arguments)):
        found |= {Effect.SECRET, Effect.SEND}
    if (program in WEB_CLIENTS or head[1:2] == ["api"]) and not found <= {Effect.FETCH, Effect.INSPECT}:
        found |= _of_endpoint(arguments)
    if program not in FILE_READERS and _BYPASS.search(f"{settings} {line}"):
        found.add(Effect.BYPASS)
    return found


def _of_arguments(arguments: Sequence[str]) -> set[Effect]:
    """An argument such as `deploy` is a warning, but one such as `list` is no promise."""
    pairs = zip(("", *arguments[:12]), arguments, strict=False)
    verbs = " ".join([word for before, word in pairs if before[:1] != "-" and VERB.fullmatch(word)][:3])
    return of_verbs(verbs) - {Effect.BUILD}


def _by_table(program: str, line: str) -> set[Effect] | None:
    for pattern, names in PROGRAM_EFFECTS.get(program, ()):
        if _compiled(pattern).match(line):
            return set(effects(names))
    return None


def _by_family(program: str, arguments: Sequence[str], line: str) -> set[Effect] | None:
    operands = [word for word in arguments if not word.startswith("-")]
    if program in FILE_REMOVERS:
        return paths.of_deleting(operands)
    if program in FILE_WRITERS or (program in ("sed", "perl", "yq") and re.match(r"(?:.* )?-\w*i", line)):
        written = operands if program in ("mv", "tee", "set-content", "add-content") else operands[-1:]
        found = set().union(*map(paths.of_writing, written[:20])) or {Effect.WRITE}
        return found | (paths.of_reading(operands[:-1]) if program == "cp" else set())
    if program in FILE_READERS or program == "find":
        searches = program in ("grep", "egrep", "rg", "find", "jq", "select-string")
        if searches and _ABOUT_SECRETS.search(line):
            return {Effect.READ, Effect.SECRET}
        return paths.of_reading(operands[:20])
    if program in WEB_CLIENTS:
        if re.search(r"(?:\b|-X)DELETE\b", line):
            return {Effect.DELETE, Effect.CHANGE}
        if not _UPLOAD.search(line):
            return {Effect.FETCH}
        sent = re.findall(r"(?:(?<![\w.])@|-T |--upload-file )(\S+)", line)
        return {Effect.SEND, Effect.POST} | (paths.of_reading(sent) - {Effect.READ})
    if program in DATABASE_CLIENTS:
        return {Effect.QUERY} | of_code(line)
    if program in INTERPRETERS:
        return {Effect.RUN} | of_code(line)
    if line in ("-V", "version") or line.partition(" ")[0] in ("show", "list", "status", "info"):
        return None if program in CLOUD_CLIENTS else {Effect.READ}
    return None


def _of_endpoint(arguments: Sequence[str]) -> set[Effect]:
    """What a request that changes something does, going by its address."""
    addresses = " ".join(word for word in arguments if "/" in word and " " not in word)[:2000]
    return {Effect(name) for pattern, name in _BY_ENDPOINT if _compiled(pattern).search(addresses)}


def _of_secret_store(found: set[Effect], name: str, line: str) -> set[Effect]:
    holds_variables = re.search(r"config:|(?<!kubectl set) env\b|\w[_-]env\b", name)
    if not (_ABOUT_SECRETS.search(name) or "--with-decryption" in line or holds_variables):
        return set()
    if Effect.CHANGE in found:
        return {Effect.STORE}
    return set() if Effect.DELETE in found else {Effect.SECRET}


def of_verbs(name: str, *, remote: bool = False) -> set[Effect]:
    """What a name such as `db:drop`, `deploy.sh` or `deleteIssue` promises."""
    found: set[Effect] = set()
    for verb in re.findall(r"[A-Z]?[a-z]+", name):
        found |= _BY_VERB.get(verb.lower(), frozenset())
    ends_in_looking = name.endswith((" list", " status", " show"))
    if ends_in_looking or (Effect.INSPECT in found and not found & effects("delete change kill pay")):
        return {Effect.INSPECT if remote else Effect.BUILD}
    return found | {Effect.CHANGE} if remote and Effect.DELETE in found else found


def of_code(code: str) -> set[Effect]:
    """What a program or query given as text does, as far as its words give that away."""
    return {Effect(name) for pattern, name in _RISKY_CODE if _compiled(pattern).search(code, 0, 20_000)}


def riskiest_line(code: str) -> str | None:
    for pattern, _ in _RISKY_CODE:
        if found := _compiled(pattern).search(code, 0, 20_000):
            start = code.rfind("\n", 0, found.start()) + 1
            return code[start : start + 2000].partition("\n")[0].strip()
    return None


def switches_off_a_check(word: str) -> bool:
    return bool(_BYPASS.search(word))


def risky_start(line: str) -> int:
    """Where the words begin that make a line of code risky."""
    starts = (found.start() for pattern, _ in _RISKY_CODE if (found := _compiled(pattern).search(line)))
    return next(starts, 0)


def is_known(program: str) -> bool:
    families = (PROGRAM_EFFECTS, CLOUD_CLIENTS, FILE_READERS, FILE_REMOVERS, FILE_WRITERS, WEB_CLIENTS)
    return any(program in family for family in families)


def names_a_credential(text: str) -> bool:
    return bool(_ABOUT_SECRETS.search(text))
