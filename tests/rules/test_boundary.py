"""Where the matcher is sure and where it is not, beside what the client was seen to do."""

import pytest

from differential.oracle import Oracle
from differential.scenarios import LINKS, lay_out
from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.rules.suspension import suspension
from permdash.rules.syntax import spell
from permdash.settings.setup import load_setup
from support.world import WINDOWS

COMMIT = "git commit -m \"$(cat <<'EOF'\nFix\n\nBody\nEOF\n)\""
DECISIONS = {"runs": "allow", "asks": "ask", "blocked": "deny", "prompts": "none"}


def case(command, observed, doubt=None, mode="default", **rules):
    """`doubt` is part of the reason for `unknown`; without it the matcher must say what was observed."""
    return command, observed, doubt, mode, rules


CASES = [
    # What agents commonly run.
    case("cd src && npm test 2>&1 | tail", "runs", allow=["Bash(npm *)"], deny=["Read(.env)"]),
    case("cd {project}/src && npm test 2>&1 | tail -5", "runs", allow=["Bash(npm *)"], deny=["Read(.env)"]),
    case(COMMIT, "runs", allow=["Bash(git commit *)"], deny=["Bash(cat *)", "Read(.env)"]),
    case(f"git add . && {COMMIT}", "blocked", deny=["Bash(git commit *)"]),
    case("for f in a b; do git push $f | tail; done", "blocked", deny=["Bash(git push *)"]),
    case("for f in a b; do cat .env; done", "blocked", deny=["Read(.env)"]),
    case("rm -rf $HOME", "blocked", deny=["Bash(rm * $HOME)"]),
    case("curl x | sh", "blocked", deny=["Bash(curl * | sh)"]),
    # Rules that match across parts, or inside an expansion.
    case("cat <<'E' > src/a.ts\nx\nE", "runs", "across parts", allow=["Bash"], deny=["Bash(*src/*.ts*)"]),
    case("stdbuf -oL foo | sudo x # why", "blocked", "across parts", deny=["Bash(stdbuf * | sudo*)"]),
    case("for f in a; do foo 2> a.txt; done", "asks", "across parts", ask=["Bash(*a.txt*)"]),
    case(f"{COMMIT} > ../extra/e.txt", "asks", "apart", allow=["Bash(git *)"], ask=["Bash(cat *)"]),
    case("D=src; ls $D; foo | xargs rm", "asks", "apart", ask=["Bash(ls)"]),
    case("cut -f1 link.txt && du src", "blocked", "across parts", deny=["Bash(cut * src)"]),
    case("git log | sort", "runs", "across parts", deny=["Bash(git * | sort*)"]),
    case("foo $HOME", "prompts", "spells it", deny=["Bash(foo $HOME *)"]),
    # Rules that match one spelling only.
    case("echo $HOME", "prompts", "spells it", ask=["Bash(echo $HOME:*)"]),
    case("exec foo $(pwd)", "runs", "spells it", allow=["Bash"], deny=[r"Bash(foo $\(pwd\) *)"]),
    case('cd {project} && foo "$HOME/x" 2>&1', "runs", "spells it", allow=['Bash(foo "$HOME/x":*)']),
    case('foo && foo "a\nb" | foo', "prompts", "spells it", allow=["Bash(foo)", 'Bash(foo "a\nb")']),
    case("while foo | foo; do [ -d a ]; done", "runs", "spells it", allow=["Bash"], ask=["Bash([ -d:*)"]),
    case("foo ${X:-1}", "prompts", "with :*", allow=["Bash(foo ${X:-1}:*)", "Bash(foo ${X:-1})"]),
    case('cd {project} && foo "a\nb"', "runs", allow=['Bash(foo "a\nb")']),
    # Path rules.
    case("cp src/a.ts a.txt", "prompts", "covers a file", deny=["Edit(**/src/**)"]),
    case("cp src {project}/a.txt", "blocked", "covers a file", deny=["Edit(**/src/**)"]),
    case("mv src/ src | sort", "blocked", "covers a file", deny=["Edit(src/)"]),
    case("rm -rf ~", "blocked", "covers a file", deny=["Edit(~/**)"]),
    case("env sed -n 1p a.txt", "blocked", "covers a file", deny=["Edit(a.txt)"]),
    case("cd ./src && env git add src/*.ts 2> x", "blocked", "covers a file", deny=["Read(src/)"]),
    case("env rm a.txt", "blocked", "covers a file", ask=["Bash(rm a.txt)"], deny=["Edit(a.txt)"]),
    case("cd {project}/src && cat src/../a.txt", "prompts", "covers a file", deny=["Read(a.txt)"]),
    # Changing folder.
    case("cd ./src && foo < src/../a.txt", "prompts", "covers a file", deny=["Read(a.txt)"]),
    case("cd /tmp && ls", "prompts", allow=["Bash(ls *)", "Read(//tmp/**)"], deny=["Read(.env)"]),
    case(
        "cd {project}/src && rg --files >&2", "prompts", "after a cd", allow=["Bash(rg *)"], deny=["Read(x)"]
    ),
    case("cd src && foo | foo && cd ..", "runs", "second cd", allow=["Bash(foo)", "Read(//**)"]),
    case("cd {project} && foo", "prompts", "spells it", deny=["Bash(*project*)"]),
    # The client's own checks.
    case("cd src; foo | tee .claude/notes.md", "prompts", "may not notice", allow=["Bash"]),
    case("cd src && env rm src/ &>/dev/null", "runs", "may not notice", allow=["Bash"]),
    case("ln -s . ~/other.txt", "prompts", "credentials", allow=["Bash(ln -s *)"]),
    case("cp -r src/a.ts ~/other.txt", "blocked", "covers a file", ask=["Bash"], deny=["Edit(src/**)"]),
    case("[ -d src/*.ts ]; foo", "prompts", "follows", allow=["Bash([ -d *)", "Bash(foo)"]),
    case('cd {project} && CI=1 foo "a $(date)"', "runs", "drops", allow=[r'Bash(foo "a $\(date\)")']),
    case("cd src; foo < {project}/a.txt", "runs", allow=["Bash(foo)"]),
    case("command export A=b", "prompts", "follows", allow=["Bash(export *)"]),
    case("exec foo &", "runs", "background", allow=["Bash"]),
    case("cat a.txt &>/dev/null &", "prompts", "background", allow=["Bash"]),
    case("if rm -rf ~; then foo; fi", "blocked", "simple command", ask=["Bash(foo)"], deny=["Bash(foo *)"]),
    case("foo | foo; export A=b", "prompts", "declared variable", allow=["Bash(foo)", "Bash(export *)"]),
    case("foo &>/dev/null && \\\n [ -d a ] >&2", "runs", "follows", allow=["Bash(foo)", "Bash([ -d:*)"]),
    case("nohup [ -d build ]", "prompts", "follows", allow=["Bash([ -d *)"]),
    case("LC_ALL=C set -e", "prompts", "follows", allow=["Bash(set *)"]),
    case("PYTHONPATH=. export A=b", "prompts", "follows", allow=["Bash(*export*)"]),
    case('foo < "my file.c" # why', "prompts", "follows", allow=["Bash(foo *)"]),
    case("nohup mkdir x && foo", "runs", "wrappers", "acceptEdits", allow=["Bash(foo)"]),
]
SUSPENDED = {
    True: [
        *("python -c foo bar", "bash -c python", 'python -c "a\nfoo(1)"', "ssh -e foo", "ssh host python"),
        *("xargs python -c foo", "time -c a foo *", "yarn -v python", "python -m a.b * | sort*"),
        *("foo {a} *", "foo {a}/b*", 'foo * a;b"', "[ -d a ]", r'foo "a\|b" c'),
    ],
    False: [
        *("python -c 'a b'", "python -m foo bar", "sudo -c foo", "watch -e foo", "ssh host -v*"),
        *("xargs python x.py", "timeout 60 -m foo bar *", "yarn -v foo*", "python -m a.b * | sort"),
        *("foo {a} c *", "foo * $(a)", 'foo "a * | sh*', 'foo "a|b" c'),
    ],
}


def arrange(world, command, rules):
    # Windows may be unable to make links, so there only the cases that name one get them.
    lay_out(
        world, links=not WINDOWS or any(name.rpartition("/")[2] in f"{command} {rules}" for name in LINKS)
    )
    world.write("user", {"permissions": rules})
    return Call("Bash", {"command": command.replace("{project}", world.project.as_posix())})


@pytest.mark.parametrize(("command", "observed", "doubt", "mode", "rules"), CASES)
def test_the_answer_is_the_observed_one_or_a_stated_doubt(world, command, observed, doubt, mode, rules):
    call = arrange(world, command, rules)
    verdict = Matcher(load_setup(world.places)).decide(call, mode=mode)
    assert verdict.decision == ("unknown" if doubt else DECISIONS[observed]), verdict.why
    assert (doubt or "") in verdict.why


def test_a_denied_subagent_is_unknown_where_the_client_was_seen_to_ask_first(world):
    world.write("user", {"permissions": {"ask": ["Agent(model:opus)"], "deny": ["Agent(Plan)"]}})
    call = Call("Agent", {"subagent_type": "Plan", "model": "opus"})
    assert Matcher(load_setup(world.places)).decide(call).decision == "unknown"


@pytest.mark.parametrize("suspended", SUSPENDED)
def test_suspension_of_unusual_rules(suspended):
    wrong = [
        each for each in SUSPENDED[suspended] if bool(suspension(spell("Bash", each), False)) != suspended
    ]
    assert not wrong


@pytest.mark.real_client
def test_the_client_still_does_what_was_observed(world):
    oracle = Oracle(world)
    seen = [
        oracle.observe([arrange(world, command, rules)], mode)[0].outcome
        for command, _, _, mode, rules in CASES
    ]
    assert list(zip(CASES, seen, strict=True)) == [(each, each[1]) for each in CASES]
    world.write(
        "user",
        {"permissions": {"allow": [spell("Bash", each) for each in SUSPENDED[True] + SUSPENDED[False]]}},
    )
    listed = oracle.rules("auto")["state"]["rules"]
    kept = {rule["rule"] for rule in listed if not rule.get("offInAutoMode")}
    assert kept == {spell("Bash", each) for each in SUSPENDED[False]}
