"""What the editor says about a rule: errors, warnings, the right spelling, and its meaning."""

import pytest

from permdash.rules.describe import describe
from permdash.rules.grammar import review
from permdash.rules.suspension import suspension
from permdash.rules.syntax import parse, spell
from permdash.settings.places import Scope


@pytest.mark.parametrize(
    ("text", "behavior", "suggestion"),
    [
        ("bash(git push *)", "deny", "Bash(git push *)"),
        ("bash(git push *", "deny", "Bash(git push *)"),
        ("git status", "allow", "Bash(git status)"),
        ("Bash(ls) ", "allow", "Bash(ls)"),
        ("Bash()", "ask", "Bash"),
        ("Bash(:*)", "allow", "Bash"),
        ("Read(src/:*)", "deny", "Read(src/**)"),
        ("Read(secrets.json:*)", "deny", "Read(secrets.json)"),
        ("Read(./.env:*)", "deny", "Read(./.env*)"),
        ("Edit(.github:*)", "allow", "Edit(.github)"),
        ("WebFetch(https://Docs.example.test/a)", "allow", "WebFetch(domain:docs.example.test)"),
        ("WebFetch(example.test)", "allow", "WebFetch(domain:example.test)"),
        ("WebSearch(a*)", "allow", "WebSearch"),
        ("mcp__github(*)", "allow", "mcp__github"),
        ("mcp__github*", "allow", "mcp__github__*"),
        ("mcp__github(repo:x)", "deny", None),
        ("Bash(a (b \\(c\\) d)", "deny", None),
        ("*", "allow", None),
        (" ", "deny", None),
    ],
)
def test_a_skipped_rule_gets_a_reason_and_its_spelling(text, behavior, suggestion):
    found = review(text, behavior)
    assert (found.loaded_as, bool(found.error), found.suggestion) == (None, True, suggestion)


@pytest.mark.parametrize(
    ("text", "behavior", "suggestion"),
    [
        (" Bash(rm *)", "deny", "Bash(rm *)"),
        ("Bsah(rm *)", "deny", "Bash(rm *)"),
        ("Write(src/**)", "allow", "Edit(src/**)"),
        ("MultiEdit(src/**)", "allow", "Edit(src/**)"),
        ("Glob(src/**)", "deny", "Read(src/**)"),
        ("Bash(command:rm *)", "deny", "Bash(rm *)"),
        ("Bash(git * push:*)", "deny", "Bash(git * push *)"),
        ("Bash(git :*)", "allow", "Bash(git *)"),
        ("Bash(git * main)", "allow", None),
        ("Bash(cd * && make)", "allow", None),
        ("Bash(foo), Bash(bar)", "allow", None),
        ("Read(../x)", "deny", None),
        ("Read($HOME/.ssh/**)", "deny", "Read(~/.ssh/**)"),
        ("Read(/etc/shadow)", "deny", "Read(//etc/shadow)"),
        ("Read(*.{pem,key})", "deny", None),
        ("Read(C:\\keys\\**)", "deny", "Read(//c/keys/**)"),
        ("WebFetch(domain:a.test:8443)", "deny", "WebFetch(domain:a.test)"),
        ("WebFetch(domain: a.test/p)", "deny", "WebFetch(domain:a.test)"),
        ("Skill(deploy)", "ask", "Skill"),
        ("B*(rm *)", "deny", None),
    ],
)
def test_a_useless_rule_loads_with_a_warning(text, behavior, suggestion):
    found = review(text, behavior)
    assert (bool(found.loaded_as), bool(found.warning), found.suggestion) == (True, True, suggestion)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Bash(npm run test:*)",
            "Bash(git push *)",
            "Bash(grep -E 'a | b' *)",
            "Read(./.env)",
            "Edit(/src/**)",
        ),
        *("Read(//etc/**)", "WebFetch(domain:*.a.test)", "mcp__a__b", "Agent(Explore)", "Task", "WebSearch"),
    ],
)
@pytest.mark.parametrize("behavior", ["allow", "deny"])
def test_an_ordinary_rule_draws_no_remark(text, behavior):
    assert review(text, behavior)[1:] == (None, None, None)


def test_spelling_escapes_what_parsing_unescapes():
    text = spell("Bash", 'python -c "print(1)" a\\b')
    assert text == 'Bash(python -c "print\\(1\\)" a\\\\b)'
    assert parse(text)[:2] == ("Bash", 'python -c "print(1)" a\\b')


@pytest.mark.parametrize(
    ("text", "behavior", "scope", "words"),
    [
        ("Bash(git push:*)", "ask", Scope.USER, "Asks before git push, alone or with any arguments."),
        ("Bash(make)", "allow", Scope.USER, "Allows exactly the command make."),
        ("Bash(ls*)", "allow", Scope.USER, "even in the middle of a word"),
        ("Bash(timeout:5000)", "deny", Scope.USER, "Bash calls whose timeout is 5000"),
        ("Read(.env)", "deny", Scope.USER, "Blocks reading .env, at any depth under the working folder."),
        ("Edit(src/**)", "allow", Scope.USER, "everything in src/, starting from the working folder"),
        ("Edit(src/**)", "deny", Scope.USER, "everything in src/, at any depth under the working folder"),
        ("Read(/a)", "deny", Scope.USER, "the user settings' folder"),
        ("Read(/a)", "deny", Scope.MANAGED, "starting from the project"),
        ("Edit", "allow", Scope.USER, "does not cover the Write tool"),
        ("WebFetch(domain:*.a.test)", "allow", Scope.USER, "does not cover a.test itself"),
        ("mcp__db__*", "deny", Scope.USER, "every tool of the MCP server db"),
        ("Write(a)", "deny", Scope.USER, "Matches nothing."),
        ("bash", "deny", Scope.USER, "Claude Code skips it"),
    ],
)
def test_descriptions(text, behavior, scope, words):
    assert words in describe(text, behavior, scope)


@pytest.mark.parametrize(
    "content",
    [
        *("A=1 python *", "sudo python *", "timeout 5 *", "npx -y tsc *", "npm -s run *", "./*", "n*"),
        *(
            "cd x && python *",
            "curl x | bash",
            "claude mcp list",
            "tmux new *",
            "foo $(bar) *",
            ".venv/bin/*",
        ),
    ],
)
def test_a_rule_that_leaves_the_code_open_is_suspended(content):
    assert suspension(spell("Bash", content), False)


@pytest.mark.parametrize(
    "content",
    ["sudo git *", "timeout 5 npm test *", "./scripts/*", "npm run test*", "ssh host *", "node -e x", "git*"],
)
def test_a_rule_that_names_the_code_is_kept(content):
    assert suspension(spell("Bash", content), False) is None
