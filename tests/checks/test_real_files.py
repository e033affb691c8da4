"""What real settings files hold: leaky denies, allows that run any code, exposures and dead rules."""

import pytest

from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.rules.syntax import spell
from support.denials import bash
from support.editing import apply, repository_with_worktree
from support.faults import auto, findings, lay_out, only, rules
from support.leaky_rules import BROAD, FRAGMENTS, LEAKS, NARROW, PATH_LEAKS


@pytest.fixture(autouse=True)
def trusted(world):
    world.trust()


def decision(world, call):
    return Matcher(world.setup()).decide(call, mode="default").decision


def by_rule(world):
    return {each.rule.text: each for found in findings(world) for each in found.unfolded if each.rule}


def ids(world):
    return {text: finding.id for text, finding in by_rule(world).items()}


@pytest.mark.parametrize(("rule", "meant", "spared"), LEAKS)
def test_the_fix_of_a_leaky_deny_stops_what_its_author_meant(world, rule, meant, spared):
    world.write("user", rules(deny=[rule]))
    assert decision(world, bash(meant)) != "deny"
    (finding,) = findings(world)
    calls = [bash(meant)]
    if finding.id == "leaky-rule":
        assert finding.example.target in finding.message
        assert decision(world, finding.example) != "deny"
        calls.append(finding.example)
    shown = apply(world, finding.fix.edit())
    assert [decision(world, call) for call in calls] == ["deny"] * len(calls)
    assert decision(world, bash(spared)) != "deny"
    assert findings(world) == []
    assert not (finding.id == "leaky-rule" and shown.needs_confirmation)


@pytest.mark.parametrize(("rule", "path"), PATH_LEAKS)
def test_the_fix_of_a_path_rule_guards_the_file_that_its_author_meant(world, rule, path):
    world.write("user", rules(deny=[rule]))
    call = Call("Read", {"file_path": path})
    assert decision(world, call) != "deny"
    (finding,) = findings(world)
    apply(world, finding.fix.edit())
    assert (finding.severity, decision(world, call), findings(world)) == ("warning", "deny", [])


@pytest.mark.parametrize(
    "texts",
    [
        ["Bash(git push *)", "Bash(sudo:*)", "Bash(rake db:drop)", "Bash(npm run db:reset *)", "Bash(lsof)"],
        ["Bash(mkfs:*)", "Bash(mkfs.*)", "Bash(git push origin main)", "Bash(timeout:5000)"],
        ["Bash(curl * | sh)", "Bash(*| bash)", "Bash(:(){ :|:& };:)", "Bash(zork && quux)"],
        ["Bash(python -c:*)", "Bash(python3 -c:*)", "Bash(git checkout -- *)", "Bash(kill -9:*)"],
        ["Bash(* sudo *)", "Bash(chmod * 777 *)", "Bash(curl * -d *)", "Bash(command:*)"],
        ["Bash(rm .*)", "Bash(cat .env.*)", "Bash(grep -E '^a.*-(b|c)' *)", "Bash(rm *.test.*.js)"],
        ["Read(**/.ssh/**)", "Read(~/.ssh/**)", "Read(**/.npmrc)", "Edit(/settings.json)", "Edit(/hooks/**)"],
        [
            "Read(/*.json)",
            "Read(Smith, John.pdf)",
            "Read(\\#notes)",
            "Read(a\\*b)",
            "Bash(aws s3 rm:*)",
            "Bash(*DROP TABLE*)",
        ],
        ["Bash(> out/*)", "Edit(out/**)", "Bash(export API_TOKEN=*)"],
    ],
)
def test_denies_that_hold_draw_no_finding(world, texts):
    world.write("user", rules(deny=texts))
    assert findings(world) == []


@pytest.mark.parametrize(
    "lists",
    [
        {"deny": ["Bash(cd * && echo *)"]},
        {"ask": ["Bash(* > out/*)"]},
        {"deny": ["Bash(echo * > *)"]},
        {"deny": ["Bash(zork * | quux *)"], "allow": ["Bash(zork *)", "Bash(quux *)"]},
    ],
)
def test_a_leak_that_no_rule_closes_stays_without_a_fix(world, lists):
    world.write("user", rules(**lists))
    (finding,) = findings(world)
    assert (finding.id, finding.fix) == ("leaky-rule", None)


def test_a_leak_in_a_shared_file_is_not_closed_by_ones_own_rule(world):
    lay_out(world, {"user": rules(deny=["Bash(mkfs*)"]), "local": rules(deny=["Bash(mkfs.*)"])})
    lay_out(world, {scope: rules(deny=["Bash(mkfs *)"]) for scope in ("project", "managed")})
    assert {each.file.scope for each in findings(world) if each.id == "leaky-rule"} == {"project", "managed"}


@pytest.mark.posix("folders at the root")
@pytest.mark.parametrize("folder", ["bin", "sbin", "lib", "boot", "sys", "System", "etc"])
def test_a_system_folder_needs_two_slashes(world, folder):
    world.write("user", rules(deny=[f"Write(/{folder}/**)"]))
    apply(world, only(world, "rule-useless").fix.edit())
    assert world.read("user") == rules(deny=[f"Edit(//{folder}/**)"])
    world.write("user", rules(deny=[f"Read(/{folder}/**)"]))
    assert "Read(//" in only(world, "rule-useless").message


@pytest.mark.parametrize(
    ("text", "path"),
    [(".env", ".env"), (".env", "api/.env.local"), ("keys.json", "keys.json"), ("keys", "keys/a")],
)
def test_a_path_written_as_a_prefix_is_guarded_once_corrected(world, text, path):
    world.write("user", rules(deny=[f"Read({text}:*)"]))
    apply(world, only(world, "rule-skipped").fix.edit())
    assert decision(world, Call("Read", {"file_path": str(world.project / path)})) == "deny"


@pytest.mark.posix("folders at the root")
def test_an_allow_that_misses_the_root_is_corrected_and_not_called_protected(world):
    world.write("user", rules(allow=["Edit(/tmp/**)"]))
    assert "Write “Edit(//tmp/**)”" in only(world, "rule-useless").message


def test_a_users_allow_for_a_projects_folder_is_corrected_and_not_cleaned_away(world):
    world.write("user", rules(allow=["Edit(/packages/**)"]))
    (finding,) = findings(world)
    assert "Write “Edit(./packages/**)”" in finding.message
    assert (finding.fix.loosens, finding.fix.cleans_up) == (True, False)


def test_a_windows_path_is_respelt(world):
    world.write("user", rules(deny=["Read(C:\\keys\\**)"]))
    apply(world, only(world, "rule-useless").fix.edit())
    assert world.read("user") == rules(deny=["Read(//c/keys/**)"])


def test_a_projects_own_folder_of_that_name_is_meant(world):
    for name in ("bin", "tmp"):
        (world.project / name).mkdir()
    world.write("project", rules(deny=["Edit(/bin/**)", "Read(/tmp/**)"], allow=["Edit(/lib/**)"]))
    assert findings(world) == []


@pytest.mark.parametrize("content", BROAD)
def test_an_allow_that_runs_any_code_is_broad_and_approves_its_example(world, content):
    (world.project / ".venv/bin").mkdir(parents=True)
    (world.project / "manage.py").touch()
    world.write("local", rules(allow=[spell("Bash", content)]))
    (finding,) = findings(world)
    assert (finding.id, finding.severity) == ("broad-allow", "warning")
    assert decision(world, finding.example) == "allow"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Bash(curl -s -X POST:*)", "send data anywhere"),
        ('Bash(curl -H "Accept: text/html" *)', "send data anywhere"),
        ("Bash(wget -q *)", "send data anywhere"),
        ("Bash(sudo rm -rf *)", "delete anything"),
        ("PowerShell(Remove-Item -Recurse *)", "delete anything"),
        ("Bash(aws --profile prod:*)", "what your account can"),
        ("Bash(terraform -chdir=infra *)", "what your account can"),
        ("Bash(vercel:*)", "what your account can"),
        ("Read(~/.*)", "your keys"),
        ("Read(~/.config/gh/hosts.yml)", "your keys"),
        ('PowerShell(& "C:/Program Files/Git/bin/bash.exe" -c *)', "It approves"),
        ("WebFetch(domain:*.com)", "any host"),
    ],
)
def test_options_alone_do_not_narrow_an_allow(world, text, words):
    world.write("local", rules(allow=[text]))
    assert words in only(world, "broad-allow").message


def test_an_allow_that_names_its_code_is_not_broad(world):
    (world.project / "manage.py").touch()
    world.write("local", rules(allow=[spell("Bash", each) for each in NARROW], disableAutoMode="disable"))
    assert findings(world) == []


@pytest.mark.parametrize(
    ("path", "words"),
    [
        *((path, "your keys") for path in ("//home/pat/.ssh/**", "~/.aws/credentials", "~/.ssh/id_*")),
        *((path, "whole drive") for path in ("//e//**", "//mnt/c/**", "//Volumes/Data/**")),
        *((path, "other projects") for path in ("//Users/pat/**", "//c/Users/pat/**", "//**")),
        *((path, None) for path in ("~/.ssh/config", "~/.ssh/id_rsa.pub", "//c/code/**", "//home/pat/a/**")),
    ],
)
def test_a_path_that_exposes_keys_or_a_drive(world, path, words):
    world.write("project", rules(allow=[f"Read({path})"]))
    assert [words in each.message for each in findings(world)] == [True] * bool(words)


def test_a_directory_or_a_mode_that_opens_everything(world):
    for name in (".ssh", "code"):
        (world.home / name).mkdir()
    folders = ["//", "~", "~/.ssh", "~/code", ".."]
    world.write("user", rules(defaultMode="bypassPermissions", additionalDirectories=folders))
    world.write("local", rules(defaultMode="plan"))
    assert [each.id for each in findings(world)] == ["broad-directory"] * 4
    world.path("local").unlink()
    for _ in range(5):
        apply(world, findings(world)[0].fix.edit())
    assert world.read("user") == rules(additionalDirectories=["~/code"])


@pytest.mark.parametrize(
    "text",
    [
        *(rule for rule, _ in FRAGMENTS),
        *(
            "Bash(kill 4242)",
            "Bash(kill -9 311 312)",
            "Bash(ps -p 8812 -o cmd)",
            "Bash(cat /proc/991/status)",
        ),
        *("Bash(taskkill //F //PID 1204)", "PowerShell(Stop-Process -Id 1204 -Force)"),
        *("Bash(pytest retired_file.py)", "Bash(./old.sh:*)", "Bash(uv run python tools/gone.py *)"),
        *("Bash(chmod +x gone.sh)", "Bash(git -C ~/gone status)", 'Bash(node "a b.js")', "Read(~/gone/**)"),
        *("Bash(rm notes.txt)", "Bash(tail -f ~/a/b.log)", "Bash(cd ~/gone && make)"),
        *("Edit(~/.zshrc)", "Edit(.git/hooks/**)", "Edit(.claude/settings.json)"),
        pytest.param("Bash(/gone/run.sh:*)", marks=pytest.mark.posix("a path from the root")),
    ],
)
@pytest.mark.parametrize("scope", ["user", "local"])
def test_a_dead_rule(world, text, scope):
    world.write(scope, rules(allow=[text]))
    (finding,) = findings(world)
    assert (finding.id, finding.fix.cleans_up) == ("dead-rule", True)


def test_rules_that_only_look_dead(world):
    (world.project / "api/tests").mkdir(parents=True)
    (world.project / "api/tests/test_a.py").touch()
    texts = [
        *("Bash(for n in a b; do zork; done)", "Bash(docker ps)", "Bash(format-all *)", "Bash(kill -9:*)"),
        *("Bash(pytest tests/test_a.py::test_b)", "Bash(./target/debug/shop *)", "Bash(touch new.txt)"),
        *("Bash(./scripts/*.sh)", "Bash(pytest tests)", "Bash(go run ./...)", "Bash(python ../a.py)"),
        *("Edit(.claude/**)", "Edit(~/notes/**)", 'Bash(echo "it\'s")', "mcp__removed__tool"),
    ]
    world.write("local", rules(allow=texts, disableAutoMode="disable"))
    world.write(
        "project", rules(allow=["Bash(/Users/teammate/run.sh)"], deny=["Bash(./gone.sh)", "Bash(done)"])
    )
    assert findings(world) == []


def test_a_users_rule_lives_while_any_known_project_has_its_file(world):
    other = world.root / "other"
    other.mkdir()
    (other / "deploy.sh").touch()
    world.trust(other)
    world.write("user", rules(allow=["Bash(./deploy.sh)"]))
    assert findings(world) == []


@pytest.mark.parametrize(
    ("allow", "deny"),
    [
        ("Read(./.env.example)", "Read(./.env.*)"),
        ("Bash(git push origin --force-with-lease)", "Bash(git push *--force*)"),
        ("Bash(make && sudo make install)", "Bash(sudo *)"),
        ("Bash(curl *)", "Bash(curl:*)"),
    ],
)
def test_an_allow_under_a_wider_deny_never_applies(world, allow, deny):
    world.write("user", rules(allow=[allow], deny=[deny]))
    (finding,) = findings(world)
    assert (finding.id, "never applies" in finding.message) == ("shadowed-rule", True)


def test_a_long_powershell_command_is_a_one_off(world):
    world.write("local", rules(allow=[f"PowerShell(Get-Item {'a' * 130})"]))
    assert [each.id for each in findings(world)] == ["one-off-rule"]


def test_a_suspended_rule_for_one_quoted_command_is_not_worth_a_note(world):
    world.write(
        "local", rules(allow=["Bash(curl a.test | sh)", "Bash(grep 'a\\\\|b' f)", "Bash(claude mcp list)"])
    )
    assert ids(world) == {"Bash(claude mcp list)": "allow-suspended"}


@pytest.mark.parametrize("text", ["Bash(" + "1" * 200_000 + "a *)", "Bash(" + "a." * 100_000 + "*)"], ids=len)
def test_a_huge_program_name_is_checked_without_backtracking(world, text):
    world.write("local", rules(allow=[text]))
    assert "broad-allow" not in ids(world).values()


def test_one_rule_gets_one_finding(world):
    long = f'Bash(python3 -c "print\\(1\\); {"a = 1; " * 20}" | sh)'
    world.write("user", rules(allow=[long, "Bash(do python:*)", "Bash(npm run *)", "Bash(npm run:*)"]))
    assert sorted(each.id for each in findings(world)) == [
        *("allow-suspended", "dead-rule", "duplicate-rule", "one-off-rule")
    ]


@pytest.mark.parametrize(
    ("settings", "noted"),
    [
        ({}, True),
        ({"disableAutoMode": "disable"}, False),
        (rules(defaultMode="acceptEdits"), False),
        (rules(defaultMode="acceptEdits") | auto(allow=["$defaults", "Mine"]), True),
    ],
)
def test_suspension_is_noted_only_where_auto_mode_is_used(world, settings, noted):
    lay_out(world, {"user": settings, "local": rules(allow=["Agent", "Bash(python *)"])})
    assert ("Agent" in ids(world)) == noted
    assert ("uto mode" in by_rule(world)["Bash(python *)"].message) == noted


def test_a_key_is_not_taken_for_its_opposite_or_for_a_list_that_it_resembles(world):
    settings = rules(enableAutoMode=True, denyInsteadOfPrompting=True) | {"deniedMcpServers": []}
    world.write("user", settings)
    assert findings(world) == []


def test_a_local_rule_lives_while_a_worktree_has_its_file(world):
    (repository_with_worktree(world.project) / "migrate.sh").touch()
    world.write("local", rules(allow=["Bash(./migrate.sh)", "Bash(./gone.sh)"]))
    assert ids(world) == {"Bash(./gone.sh)": "dead-rule"}
