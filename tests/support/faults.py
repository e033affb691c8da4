"""Faulty set-ups, each with the one finding that it causes and its healthy counterpart."""

from typing import NamedTuple

from permdash.checks.run import run_checks
from permdash.rules.matcher import Matcher

_TOKEN = "ghp_" + "A1b2C3d4" * 4


class Fault(NamedTuple):
    id: str
    severity: str
    words: str
    files: dict
    healthy: dict
    """With a fix, exactly what the fix leaves."""
    has_fix: bool = True


def auto(**block):
    return {"autoMode": block}


def rules(**block):
    return {"permissions": block}


def lay_out(world, files):
    for scope, content in files.items():
        world.write(scope, content)


def findings(world, known=()):
    return run_checks(Matcher(world.setup()), known)


def only(world, name, known=()):
    (finding,) = (each for each in findings(world, known) if each.id == name)
    return finding


def _in(scope, name, severity, words, faulty, healthy, has_fix=True):
    return Fault(name, severity, words, {scope: faulty}, {scope: healthy}, has_fix)


def _user(*fault, has_fix=True):
    return _in("user", *fault, has_fix)


def _rule(name, severity, words, behavior, faulty, healthy, has_fix=True):
    return _user(
        name, severity, words, rules(**{behavior: faulty}), rules(**{behavior: healthy}), has_fix=has_fix
    )


def _prose(name, severity, words, section, faulty, healthy):
    return _user(name, severity, words, auto(**{section: faulty}), auto(**{section: healthy}))


_LS = ["Bash(ls *)"]
_MINE = ["$defaults", "Mine"]
FAULTS = [
    _in("managed", "client-refuses", "error", "No session starts", "{,}", {}, False),
    _in("flag", "file-discarded", "error", "model", {"model": 5}, {}, False),
    _user(
        "json-comments",
        "error",
        "strict JSON",
        '{"permissions": {"deny": ["Bash(ls *)",]}} // x',
        rules(deny=_LS),
    ),
    *(
        _user("misspelt-key", "error", "is permissions.deny", rules(**{name: _LS}), rules(deny=_LS))
        for name in ("disallow", "notAllowed", "denied", "block", "disallowedTools", "deny_list")
    ),
    _user("misspelt-key", "warning", "is permissions.allow", rules(allowedTools=_LS), rules(allow=_LS)),
    _user("misspelt-key", "error", "with a dot", {"permissions.deny": _LS}, rules(deny=_LS)),
    _user(
        "repeated-key",
        "error",
        '"permissions" is written twice',
        '{"permissions": {"deny": ["Bash(ls *)"]}, "//": "a", "//": "b", "permissions": {}}',
        '{"permissions": {"deny": [], "deny": ["Bash(ls *)"]}}',
        has_fix=False,
    ),
    *(
        _user("file-discarded", "error", cause, text, {}, has_fix=False)
        for cause, text in (
            ("line 2: a merge conflict", '{\n<<<<<<< HEAD\n"a": 1\n=======\n>>>>>>> main\n}'),
            ("code fence", "```json\n{}\n```"),
            ("special space", '{\n\u00a0\u00a0"a": 1}'),
            ("after the closing }", "{}\n{}"),
        )
    ),
    _user("file-discarded", "error", "line 1", '{"a": nope}', {}, has_fix=False),
    _user("file-discarded", "error", "deny rules included", {"model": 5}, {}),
    _user("file-discarded", "error", "a list", rules(deny=_LS[0]), rules(deny=_LS)),
    _user("file-discarded", "error", "a string", auto(allow=[*_MINE, 5]), auto(allow=_MINE)),
    _user(
        "file-discarded", "error", "true or false", auto(classifyAllShell="true"), auto(classifyAllShell=True)
    ),
    _user(
        "file-discarded",
        "error",
        "defaultMode",
        rules(defaultMode="accept-edits"),
        rules(defaultMode="acceptEdits"),
    ),
    _user(
        "disable-auto-mode", "error", "stays on", {"disableAutoMode": True}, {"disableAutoMode": "disable"}
    ),
    _user("disable-auto-mode", "error", "Nothing in", rules(disableAutoMode=False), rules()),
    _in("managed", "disable-auto-mode", "warning", "takes only", {"disableAutoMode": True}, {}, False),
    _in("managed", "managed-damaged", "error", "withhold", auto(soft_deny="x"), auto(soft_deny=_MINE), False),
    _user("misspelt-key", "error", "soft_deny", auto(softDeny=["Mine"]), auto(soft_deny=_MINE)),
    _user("misspelt-key", "warning", "autoMode", {"auto_mode": {"allow": _MINE}}, auto(allow=_MINE)),
    _user(
        "misspelt-key",
        "warning",
        "is autoMode",
        rules(autoMode={"allow": ["Mine"]}),
        rules() | auto(allow=_MINE),
    ),
    _user(
        "misspelt-key",
        "warning",
        "permissions.defaultMode",
        {"defaultMode": "plan"},
        rules(defaultMode="plan"),
    ),
    _user("misspelt-key", "error", "is permissions", {"permission": {"deny": _LS}}, rules(deny=_LS)),
    _user("misspelt-key", "warning", "The keys there", auto(ask=["x"]), auto()),
    _user("managed-only-key", "warning", "only in managed", {"allowManagedPermissionRulesOnly": True}, {}),
    Fault(
        "project-auto-mode",
        "warning",
        "ignores autoMode",
        {"project": auto(hard_deny=["Mine"], allow=_MINE), "user": auto(allow=["$defaults", "Old"])},
        {"project": {}, "user": auto(allow=["$defaults", "Old", "Mine"], hard_deny=_MINE)},
    ),
    Fault(
        "project-default-mode",
        "warning",
        "skips it",
        {"local": rules(defaultMode="auto")},
        {"local": rules(), "user": rules(defaultMode="auto")},
    ),
    _in(
        "project",
        "project-default-mode",
        "warning",
        "bypass",
        rules(defaultMode="bypassPermissions"),
        rules(),
    ),
    _rule("rule-skipped", "error", "stops nothing", "deny", ["bash(ls *)"], _LS),
    _rule("rule-skipped", "warning", "must be a string", "allow", [5], []),
    _rule(
        "rule-skipped",
        "warning",
        "not a URL",
        "allow",
        ["WebFetch(https://a.dev/x)"],
        ["WebFetch(domain:a.dev)"],
    ),
    _rule("rule-skipped", "error", "parentheses", "deny", ["mcp__a(b)"], ["mcp__a"], False),
    _rule("rule-useless", "warning", "Variables", "deny", ["Read($HOME/a)"], ["Read(~/a)"]),
    _rule("rule-useless", "warning", "take paths", "deny", ["Write($HOME/a)"], ["Edit(~/a)"]),
    _rule("rule-useless", "warning", "one rule", "deny", ["Bash(a), Bash(b)"], ["Bash(a)", "Bash(b)"]),
    _rule("rule-useless", "warning", "Braces", "deny", ["Read(*.{pem,key})"], ["Read(*.pem)", "Read(*.key)"]),
    _rule("rule-useless", "warning", "matches nothing", "deny", ["Read(../a)"], ["Read(~/a)"], False),
    Fault(
        "rules-voided",
        "warning",
        "allowManagedPermissionRulesOnly",
        {"user": rules(deny=_LS), "managed": {"allowManagedPermissionRulesOnly": True}},
        {"managed": {}},
        has_fix=False,
    ),
    _rule("directory-ignored", "warning", "not expanded", "additionalDirectories", [".", "$HOME/a"], ["."]),
    _prose("builtins-off", "warning", "Production Deploy", "soft_deny", ["Mine"], _MINE),
    _prose("builtins-off", "warning", "Data Exfiltration", "hard_deny", ["Mine"], _MINE),
    _prose("builtins-off", "warning", "Source control", "environment", ["Mine"], _MINE),
    _in("managed", "builtins-off", "warning", "Lookups", auto(allow=["Theirs"]), auto(allow=_MINE), False),
    _prose("misspelt-defaults", "error", "Blind Apply", "soft_deny", ["$default", "Mine"], _MINE),
    Fault(
        "allow-beside-managed",
        "note",
        "can also except",
        {"user": auto(allow=_MINE), "managed": auto(soft_deny=_MINE)},
        {"managed": auto(soft_deny=["$defaults"], hard_deny=_MINE)},
        has_fix=False,
    ),
    Fault(
        "ask-beats-deny",
        "warning",
        "managed deny",
        {"user": rules(ask=["Bash(make x)"]), "managed": rules(deny=["Bash(make *)"])},
        {"user": rules(ask=[])},
    ),
    _rule("broad-allow", "warning", "any code", "allow", ["Bash"], []),
    _rule("broad-allow", "warning", "any code", "allow", ["Bash(python3:*)"], []),
    _rule("broad-allow", "warning", "force-push", "allow", ["Bash(git:*)"], []),
    _rule("broad-allow", "warning", "your keys", "allow", ["Read(~/**)"], []),
    _rule("broad-allow", "note", "any host", "allow", ["WebFetch"], []),
    _rule(
        "allow-suspended", "note", "auto mode", "allow", ["Bash(npm run *)"], ["Bash(npm run build)"], False
    ),
    _rule("allow-suspended", "note", "auto mode", "allow", ["Bash(tmux ls *)"], ["Bash(tmux ls)"], False),
    _rule("secret-in-rule", "warning", "secret", "allow", [f"Bash(up {_TOKEN})"], []),
    _rule("secret-in-rule", "warning", "secret", "deny", [f"Bash(up {_TOKEN})"], ["Bash(up ghp_*)"]),
    _prose(
        "secret-in-rule", "warning", "sent", "allow", ["$defaults", _TOKEN], ["$defaults", "ghp_(removed)"]
    ),
    _rule("duplicate-rule", "note", "already", "deny", [*_LS, "Bash(ls:*)"], _LS),
    Fault(
        "duplicate-rule",
        "note",
        "local",
        {"user": rules(ask=_LS), "local": rules(ask=_LS)},
        {"local": rules(ask=[])},
    ),
    _rule("shadowed-rule", "note", "adds nothing", "allow", ["Bash(ls -l a)", *_LS], _LS),
    _rule("shadowed-rule", "note", "adds nothing", "deny", ["Read(a/b/*.pem)", "Read(a/**)"], ["Read(a/**)"]),
    _rule("shadowed-rule", "note", "adds nothing", "allow", ["mcp__a__*", "mcp__a__b"], ["mcp__a__*"]),
    _user(
        "shadowed-rule",
        "note",
        "never applies",
        rules(allow=["Bash(ls a *)"], deny=_LS),
        rules(allow=[], deny=_LS),
    ),
    _rule("leaky-rule", "warning", "mkfs.ext4", "deny", ["Bash(mkfs:*)"], ["Bash(mkfs:*)", "Bash(mkfs.*)"]),
    _rule("leaky-rule", "note", "rm -fr", "ask", ["Bash(rm -rf *)"], ["Bash(rm -rf *)", "Bash(rm -fr *)"]),
    _rule("dead-rule", "note", "longer script", "allow", ["Bash(done)", *_LS], _LS),
    _rule("broad-directory", "warning", "your keys", "additionalDirectories", ["~", "."], ["."]),
    _user(
        "bypass-by-default", "warning", "without a prompt", rules(defaultMode="bypassPermissions"), rules()
    ),
    _rule("one-off-rule", "note", "unlikely", "allow", [f"Bash(make {'target ' * 20}x)"], []),
    _prose("duplicate-entry", "note", "already", "allow", [*_MINE, "Mine"], _MINE),
    _prose("placeholder", "warning", "{TEAM_NAME}", "environment", [*_MINE, "Team: {TEAM_NAME}"], _MINE),
    _user(
        "pattern-in-prose",
        "note",
        "tool pattern",
        auto(hard_deny=["$defaults", *_LS]),
        auto(hard_deny=["$defaults"]) | rules(deny=_LS),
    ),
]
