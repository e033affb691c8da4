"""The matcher beyond the recorded cases. `tests/differential` holds it to the real client."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permdash.claude.calls import Call
from permdash.rules.describe import describe
from permdash.rules.grammar import review
from permdash.rules.matcher import Matcher, call_from_text
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.rules.syntax import parse, spell
from permdash.settings.places import Scope
from permdash.settings.setup import load_setup
from permdash.shell.parsing import simple_commands
from permdash.shell.wrappers import unwrapped

COMMIT = "git commit -m \"$(cat <<'EOF'\nFix it (again)\n\nIt's `done`.\nEOF\n)\""
ALLOWED = [f"Bash({name} *)" for name in ("foo", "git", "cat", "cp", "rm", "touch", "find")]


def matcher(world, **permissions):
    world.write("user", {"permissions": permissions})
    return Matcher(load_setup(world.places))


def bash(command):
    return Call("Bash", {"command": command})


@pytest.mark.parametrize(
    "command",
    [
        COMMIT,
        f"git add . && {COMMIT}",
        "foo 2>&1 | tail -5",
        "foo | grep -rn x | sort -rn | uniq -c",
        "cd src && foo",
        "cd {project} && git push",
        "cd {project}/src && touch b",
        "CI=1 timeout 5 foo é",
        'foo "built by $USER"',
        "foo <<'E'\n$(bar)\nE",
        "foo\n\\foo",
        "rm -rf build",
        " && ".join(["foo"] * 200),
    ],
)
def test_commands_that_allow_rules_cover(world, command):
    call = bash(command.replace("{project}", world.project.as_posix()))
    assert matcher(world, allow=ALLOWED).decide(call).decision == "allow"


@pytest.mark.parametrize(
    ("command", "cause", "overruled"),
    [
        ("foo && bar", "No rule matches bar", None),
        ("foo | sort -k2", "No rule matches sort -k2", None),
        ("foo\nls", "one-line command", None),
        ("foo $(bar)", "command substitution", "foo"),
        ("foo <<E\nx\nE", "end marker is not quoted", "foo"),
        ("foo && cat > a <<'E'\nx\nE", "here-document after", "foo"),
        ('foo "a\n# b"', "starts with #", "foo"),
        ("foo > out", "needs an Edit allow rule", "foo"),
        ("foo &", "background", "foo"),
        ("if foo; then foo | foo; fi", "pipe inside", "foo"),
        ("foo < *.txt", "wildcard", "foo"),
        ("foo | xargs rm", "No rule matches xargs rm", None),
        ("cd src && git push", "beside a cd", "git"),
        ("cat /etc/hosts", "outside the working directories", "cat"),
        ("cp -r a b", "options", "cp"),
        ("rm .git/x", "protected path", "rm"),
        ("rm -rf ~", "always needs approval", "rm"),
        ("find . -delete", "-delete", "find"),
        ("foo " + "a" * 10_000, "10,000 characters", "foo"),
    ],
)
def test_why_an_allow_rule_did_not_help(world, command, cause, overruled):
    verdict = matcher(world, allow=ALLOWED).decide(bash(command))
    assert (verdict.decision, verdict.rule) == ("none", None)
    assert cause in verdict.why
    assert (verdict.overruled and verdict.overruled.text) == (overruled and f"Bash({overruled} *)")


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("env A=1 cat src/.env", "deny"),
        ("cd src && grep x ../.env", "deny"),
        ("cat $PWD/.env", "deny"),
        ("sed s/a/b/ lock.json", "deny"),
        ("foo | tee lock.json", "deny"),
        ("grep .env a.txt", "allow"),
        ("cat .env $X", "unknown"),
        ("sudo cat .env", "allow"),
        ("touch .bashrc", "none"),
        ("rm -rf $X/", "none"),
        ("cd ./src && rm -rf *", "none"),
        ("bash -c 'rm -rf /'", "none"),
        ("foo $(sudo rm -rf ~)", "none"),
    ],
)
def test_path_rules_and_built_in_checks_under_a_blanket_allow(world, command, decision):
    judge = matcher(world, allow=["Bash"], deny=["Read(.env)", "Edit(lock.json)"])
    assert judge.decide(bash(command)).decision == decision


def test_a_compound_command_is_explained_part_by_part(world):
    judge = matcher(world, allow=["Bash(make *)", "Edit(*.log)"], ask=["Bash(git push *)"])
    verdict = judge.decide(bash("make > a.log && git push | tail -3"))
    assert (verdict.decision, verdict.rule.text) == ("ask", "Bash(git push *)")
    assert [(part.text, part.decision) for part in verdict.parts] == [
        ("make", "allow"),
        ("git push", "ask"),
        ("tail -3", "none"),
        ("> a.log", "allow"),
    ]


def test_auto_mode_suspends_broad_rules_and_reviews_read_only_parts(world):
    judge = matcher(world, allow=["Bash(python *)", "Bash(make *)"], defaultMode="auto")
    suspended = judge.decide(bash("python x.py"))
    assert (suspended.decision, suspended.overruled.text) == ("none", "Bash(python *)")
    assert "suspends" in suspended.why and "classifier" in suspended.why
    assert [judge.decide(bash(command)).decision for command in ("make", "make; ls")] == ["allow", "none"]
    assert judge.decide(bash("python x.py; ls"), mode="default").decision == "allow"


def test_relative_restrictions_hold_in_every_working_directory_but_grants_do_not(world):
    judge = matcher(world, allow=["Edit(**)"], deny=["Read(.env)"], additionalDirectories=["~"])
    assert judge.decide(call_from_text("Read", "~/.env")).decision == "deny"
    assert judge.decide(call_from_text("Write", "~/a")).decision == "none"
    assert judge.decide(call_from_text("Write", "../a"), cwd=world.project / "src").decision == "none"
    assert judge.decide(call_from_text("Write", "a"), cwd=world.project / "src").decision == "allow"


def test_a_restriction_follows_the_links_in_its_own_path(world):
    (world.project / "src").mkdir()
    (world.home / "way").symlink_to(world.project / "src")
    judge = matcher(world, deny=["Read(~/way/**)"])
    calls = [
        Call("Read", {"file_path": "src/a"}),
        Call("Grep", {"pattern": "x", "path": "src"}),
        bash("ls src"),
    ]
    assert [judge.decide(call).decision for call in calls] == ["deny"] * 3


@pytest.mark.parametrize(
    ("rule", "tool", "text", "decision"),
    [
        ("WebFetch(domain:bücher.test)", "WebFetch", "xn--bcher-kva.test/a", "deny"),
        ("Agent(general-purpose)", "Task", '{"prompt": "x"}', "deny"),
        ("Agent(Pl*)", "Agent", "Plan", "none"),
        ("Agent(model:opus)", "Agent", '{"model": "opus"}', "deny"),
        ("Skill(de:*)", "Skill", "deploy", "deny"),
        ("WebSearch(cats)", "WebSearch", "cats", "none"),
        ("Edit(*.ipynb)", "NotebookEdit", "a.ipynb", "deny"),
        ("Read", "Write", "a", "deny"),
        ("Read", "Grep", "a", "none"),
        ("Bash(rm *)", "Monitor", "rm a", "deny"),
        ("Bash(curl * | sh)", "Bash", "A=1 curl x|sh", "deny"),
        ("mcp__a__b(n:1)", "mcp__a__b", '{"n": 1}', "deny"),
    ],
)
def test_deny_rules_of_other_kinds(world, rule, tool, text, decision):
    assert matcher(world, deny=[rule]).decide(call_from_text(tool, text)).decision == decision


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("foo &&", "does not parse"),
        ("X=1; foo", "sets a variable"),
        ("foo | grep --unheard-of x", "read-only"),
        ("foo " + "a" * 100_000, "100,000 characters"),
        ("foo|" * 20_000, "300 commands"),
        ("foo " + '"$(foo ' * 200 + ')"' * 200, "levels of nesting"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_known_is_unknown(world, command, cause):
    verdict = matcher(world, allow=ALLOWED).decide(bash(command))
    assert verdict.decision == "unknown"
    assert cause in verdict.why


def test_a_restriction_that_matches_only_the_typed_quoting_is_unknown(world):
    judge = matcher(world, allow=["Bash"], deny=["Bash(foo 'a b')"])
    assert [judge.decide(bash(each)).decision for each in ("foo 'a b'", "watch foo 'a b'")] == [
        "deny",
        "unknown",
    ]


def test_an_edit_rule_allows_reading_only_where_it_would_allow_the_edit(world):
    judge = matcher(world, allow=["Edit(~/**)", "Bash(cat *)"], deny=["Edit(~/b)"])
    calls = [call_from_text("Read", "~/a"), call_from_text("Read", "~/b"), bash("cat ~/a")]
    assert [judge.decide(call).decision for call in calls] == ["allow", "none", "none"]


def test_an_exact_ask_is_sure_to_beat_a_wildcard_deny_only_in_a_simple_command(world):
    judge = matcher(world, ask=["Bash(git diff)"], deny=["Bash(git *)"])
    commands = ("git diff", "cd src && git diff", "git diff; foo $X")
    assert [judge.decide(bash(each)).decision for each in commands] == ["ask", "unknown", "unknown"]


def test_only_rg_is_taken_to_read_the_working_folder_by_default(world):
    judge = matcher(world, deny=["Read(//**/project/**)"])
    assert [judge.decide(bash(each)).decision for each in ("rg x", "grep -r x")] == ["deny", "none"]


def test_many_stars_do_not_backtrack(world):
    stars = "*a" * 60 + "*b"
    judge = matcher(world, deny=[f"Bash({stars})", f"Read({stars})", f"Read({'**/a/' * 60}b)"])
    calls = [
        bash("b" + "a" * 5000),
        call_from_text("Read", "b" + "a" * 250),
        call_from_text("Read", "b/" + "a/" * 200),
    ]
    assert [judge.decide(call).decision for call in calls] == ["none"] * 3


def test_an_unsaved_rule_can_be_tried(world):
    setup = matcher(world, deny=["Bash"]).setup
    judge = Matcher(setup, rules=[trial_rule(setup, "ask", "Edit(/src/**)", Scope.LOCAL)])
    assert judge.decide(call_from_text("Edit", "src/a")).decision == "ask"
    assert judge.decide(bash("foo")).decision == "none"


def test_simple_commands_are_unquoted_and_can_be_unwrapped():
    script = simple_commands("A=1 sudo -u x timeout 5 git 'push' \"a b\" 2>&1 | tail; echo $(id)")
    assert script.clean
    assert [unwrapped(each.words)[:3] for each in script.commands[:3]] == [
        ("git", "push", "a b"),
        ("tail",),
        ("id",),
    ]
    assert script.commands[0].text == "A=1 sudo -u x timeout 5 git 'push' \"a b\""
    assert not simple_commands('git "push').clean


def test_a_call_is_json_or_its_main_field():
    assert call_from_text("bash", "{ ls; }") == bash("{ ls; }")
    assert call_from_text("Bash", ' { "command": "ls"}') == bash("ls")
    for tool, text in (
        ("Bash", '{"command": 1}'),
        ("Read", "{a"),
        ("Read", ""),
        ("mcp__a__b", "x"),
        ("", "x"),
    ):
        with pytest.raises(ValueError, match=r"input|Name a tool"):
            call_from_text(tool, text)


def test_explain_prints_the_verdict(world):
    path = world.write("user", {"permissions": {"deny": ["Bash(rm *)"], "allow": ["Bash(node *)"]}})
    answer = json.loads(world.permdash("explain", "Bash", "ls && rm x", "--json").stdout)
    assert answer.pop("why").startswith("Denied by Bash(rm *)")
    assert answer == {
        "decision": "deny",
        "rule": "Bash(rm *)",
        "source": str(path),
        "mode": "default",
        "notes": [],
    }
    assert world.permdash("explain", "Bash", "node x \x1b").stdout.startswith("none\n")
    assert "  allow   node x" in world.permdash("explain", "Bash", "node x; ls").stdout
    assert "suspends" in world.permdash("explain", "Bash", "node x", "--mode", "auto").stdout
    refused = world.permdash("explain", "Read", "{oops")
    assert (refused.returncode, "not valid JSON" in refused.stderr) == (2, True)


FRAGMENTS = (
    *"()*\\/!~[]{}'\"`$&|;<>#=:.- \n\t\0é\ud800",
    *(
        "**",
        ":*",
        "$(",
        "<<",
        "E",
        "a",
        "cd ",
        "rm ",
        "cat ",
        "sed ",
        "env ",
        "sudo ",
        "xargs ",
        "git ",
        "A=",
        "&&",
    ),
    *(
        "timeout 5 ",
        "domain:",
        "//",
        "..",
        "$HOME",
        "if ",
        "for ",
        "python ",
        "-c ",
        "[ ",
        "export ",
        "watch ",
    ),
)
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
TOOLS = st.sampled_from(
    ("Bash", "Bash", "Bash", "Read", "Edit", "WebFetch", "Skill", "PowerShell", "mcp__a__b")
)
RULES = st.one_of(TEXTS, st.builds("{}({})".format, TOOLS, TEXTS))


@settings(max_examples=400)
@given(RULES, st.sampled_from(BEHAVIORS))
def test_any_text_is_reviewed_and_any_suggestion_loads(text, behavior):
    found = review(text, behavior)
    assert (found.loaded_as is None) == (found.error is not None)
    assert not found.suggestion or review(found.suggestion, behavior).loaded_as
    assert describe(text, behavior, Scope.USER).endswith(".")


@given(TEXTS.filter(bool))
def test_any_content_survives_spelling(content):
    assert parse(spell("Bash", content)).content == content


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(BEHAVIORS), RULES), max_size=5), TOOLS, TEXTS, st.booleans())
def test_any_call_gets_a_verdict_that_its_rule_supports(world, rules, tool, text, auto):
    setup = load_setup(world.places)
    judge = Matcher(setup, rules=[trial_rule(setup, *rule) for rule in rules])
    verdict = judge.decide(
        Call(tool, {Call(tool, {}).main_field or "k": text}), mode="auto" if auto else None
    )
    assert verdict.why
    assert (verdict.rule and verdict.rule.behavior) == (
        verdict.decision if verdict.decision in BEHAVIORS else None
    )
    assert not (verdict.rule and (verdict.rule.ignored or (auto and verdict.rule.suspended)))


@pytest.mark.parametrize(
    ("behavior", "rule", "command", "decision"),
    [
        ("deny", "Bash(foo && bar)", "foo&&bar", "deny"),
        ("deny", "Bash(foo && bar)", "timeout 5 foo  &&  bar", "deny"),
        ("deny", "Bash(foo ; bar)", "foo;bar", "deny"),
        ("deny", "Bash(foo&&bar)", "foo && bar", "none"),
        ("ask", "Bash(foo && bar)", "foo && bar", "none"),
        ("deny", "Edit(//dev/**)", "foo | tee -a /dev/stderr", "none"),
        ("deny", "Edit(//dev/**)", "foo > /dev/stderr", "deny"),
        ("deny", "Edit(//dev/**)", "touch /dev/null", "deny"),
    ],
)
@pytest.mark.posix("/dev")
def test_lists_and_streams_as_the_client_judges_them(world, behavior, rule, command, decision):
    assert matcher(world, **{behavior: [rule]}).decide(bash(command), mode="default").decision == decision
