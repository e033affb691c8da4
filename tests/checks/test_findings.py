"""Every check on a faulty set-up and on a healthy one, and every fix."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from permdash.checks.dismissals import Dismissals
from permdash.checks.run import run_checks
from permdash.editing import auto_edits
from permdash.editing.preview import preview
from permdash.rules.matcher import Matcher
from permdash.settings.setup import load_setup
from support.editing import apply, take_back
from support.faults import FAULTS, auto, findings, lay_out, only, rules
from support.world import INVENTED_BUILTINS

TOKEN = "ghp_" + "A1b2C3d4" * 4


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()
    world.trust()


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.id}-{FAULTS.index(fault)}")
def test_a_fault_is_found_and_its_fix_gives_the_healthy_example(world, fault):
    lay_out(world, fault.files)
    (finding,) = findings(world)
    assert (finding.id, finding.severity) == (fault.id, fault.severity)
    assert fault.words in finding.message
    assert len(finding.title) <= 42
    assert (finding.fix is not None) == fault.has_fix
    if finding.fix:
        before = {scope: world.path(scope).read_bytes() for scope in fault.files}
        apply(world, finding.fix.edit())
        assert {scope: world.read(scope) for scope in fault.healthy} == fault.healthy
        assert findings(world) == []
        take_back(world)
        assert {scope: world.path(scope).read_bytes() for scope in fault.files} == before
    lay_out(world, fault.healthy)
    assert findings(world) == []


def test_the_docs_list_every_check():
    root = Path(__file__).parents[2]
    source = "".join(path.read_text("utf-8") for path in (root / "tui/permdash/checks").glob("*.py"))
    names = set(re.findall(r'"([a-z]+(?:-[a-z]+)+|placeholder)",\s', source))
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", (root / "docs/checks.md").read_text("utf-8"), re.M))
    assert documented == names


@pytest.mark.parametrize(
    "files",
    [
        {},
        {
            "user": {
                "model": "opus",
                "autoMemoryEnabled": True,
                "autoUpdates": False,
                "$schema": "x",
                "env": {},
            }
        },
        {"user": auto(_comment="x", soft_deny=["$defaults", "Never echo ${API_TOKEN} or {id}"], allow=[])},
        {
            "user": rules(
                allow=["Bash(git status *)", "Bash(npm run test:*)", "mcp__docs", "Bash(make TOKEN=*)"]
            )
        },
        {"user": rules(allow=["Bash(git push origin *)"], ask=["Bash(git push origin main)"])},
        {"user": rules(allow=["Bash(make test)"]), "project": rules(allow=["Bash(make test)"])},
        {"user": rules(deny=["Read(/hooks)"]), "local": rules(deny=["Read(/hooks)"])},
        {"user": rules(deny=["Read(a/**)", "Read(!a/b)", "Read(a/b/c)", "Read", "Bash(ls *)", "Bash(lsof)"])},
        {"user": rules(defaultMode="auto", blockReadsOutsideWorkingDirectories=True)},
    ],
)
def test_healthy_setups_have_no_findings(world, files):
    lay_out(world, files)
    assert findings(world) == []


def test_the_output_of_auto_mode_setup_is_healthy(world):
    slots = [
        "### Org-wide",
        "**Organization**: Acme",
        *INVENTED_BUILTINS["environment"][1:4],
        "### User-specific",
    ]
    world.write("user", auto(environment=slots, soft_deny=["$defaults", "Bash(make deploy:*)"]))
    assert {finding.severity for finding in findings(world)} == {"note"}


@pytest.mark.parametrize("section", ["soft_deny", "allow", "environment"])
@pytest.mark.parametrize("text", [None, "Mine: in other words."])
def test_overriding_one_builtin_is_a_note(world, section, text):
    apply(world, auto_edits.override_builtin(world.setup(), section, INVENTED_BUILTINS[section][0], text))
    assert only(world, "builtins-copied").severity == "note"
    assert len(findings(world)) == 1


def test_in_the_home_folder_the_users_file_is_not_a_projects(world):
    world.project = world.home
    world.write("user", auto(allow=["$defaults", "x"]) | rules(defaultMode="auto", deny=["Bash(ls)"]))
    assert findings(world) == []


def test_an_untrusted_project_is_a_note(world):
    (world.home / ".claude.json").unlink()
    world.write("project", rules(allow=["Bash(make)", "Bash(ls)"]))
    assert [(each.id, each.severity) for each in findings(world)] == [("rules-voided", "note")]


def test_a_file_that_only_the_client_faults(world):
    path = world.write("user", {"spinner": 5})
    world.install_fake_client(invalid=f"- {path} › spinner: Expected boolean")
    apply(world, only(world, "file-discarded").fix.edit())
    assert world.read("user") == {}


@pytest.mark.parametrize(
    ("release", "settings"),
    [
        ("2.1.86", auto(soft_deny=["$defaults", "x"])),
        ("2.1.130", auto(hard_deny=["$defaults", "x"])),
        ("2.1.190", auto(classifyAllShell=True)),
    ],
)
def test_a_key_newer_than_the_client(world, release, settings):
    world.write("user", settings)
    assert findings(world) == []
    world.install_fake_client(release)
    assert [each.id for each in findings(world)] == ["key-too-new"]


def test_an_outranked_managed_source(world):
    world.write("managed", rules(deny=["Bash(ls)"]))
    world.config.mkdir()
    (world.config / "remote-settings.json").write_text('{"model": "opus"}')
    assert only(world, "managed-outranked").file.path == world.path("managed")


def test_a_repositorys_auto_mode_must_be_read_before_it_moves(world):
    world.write("project", auto(allow=["Anything goes"]))
    assert "Anything goes" in only(world, "project-auto-mode").fix.edit().cautions[0]


def test_a_secret_is_in_neither_message_nor_key(world):
    world.write("user", rules(allow=[f"Bash(deploy --{'x' * 42} {TOKEN} {'y' * 60})"]))
    assert {each.id for each in findings(world)} == {"secret-in-rule"}
    assert not [each for each in findings(world) if TOKEN[4:10] in each.message + each.key + each.title]


def test_a_secret_in_doubled_quotes_is_found_and_a_wildcard_is_none(world):
    password = "Tr0" + "ub4dor9x"
    held = [
        f"Bash(PGPASSWORD=''{password}'' psql:*)",
        f"Bash(node -e \"db\\({{password: ''{password}''}}\\)\")",
    ]
    world.write("local", rules(allow=held, deny=["Bash(export API_TOKEN=*)"]))
    assert [(each.id, password in each.message) for each in findings(world)] == [
        ("secret-in-rule", False)
    ] * 2


def test_a_key_outlives_unrelated_edits(world):
    world.write("user", rules(allow=["Bash(rm *)", "Bash(curl *)"]))
    keys = {each.key for each in findings(world)}
    world.write("user", rules(allow=["Bash(ls)", "Bash(curl *)", "Bash(rm *)"]))
    assert len(keys) == 2
    assert {each.key for each in findings(world)} == keys


def test_many_of_a_kind_fold_into_one_with_one_fix(world):
    texts = [f"Bash(make t{number})" for number in range(40)]
    world.write("user", rules(allow=texts * 3, deny=[text.lower().replace("make", "x") for text in texts]))
    skipped, duplicates = findings(world)
    assert (skipped.title, duplicates.title) == ("Skipped rule ×40", "Duplicate rule ×80")
    assert duplicates.message.endswith("And 68 more.")
    for finding in (skipped, duplicates):
        apply(world, finding.fix.edit())
    assert world.read("user") == rules(allow=texts, deny=[text.replace("make", "x") for text in texts])


@pytest.mark.parametrize("junk", [None, 5, "x", [None, {}, [], ""], {"a": None}, True])
@pytest.mark.parametrize("scope", ["user", "project", "managed"])
def test_values_of_any_shape_are_survived(world, scope, junk):
    inner = dict.fromkeys(
        ("allow", "deny", "soft_deny", "softDeny", "defaultMode", "additionalDirectories"), junk
    )
    for block in (junk, inner):
        world.write(scope, dict.fromkeys(("autoMode", "permissions", "automode", "disableAutoMode"), block))
        found = findings(world)
        assert found
        assert all(each.fix.edit().parts for each in found if each.fix)


PIECES = [
    *("Bash(", "Read(", "Edit(", "write(", "WebFetch(domain:", ")", "*", ":*", " ", "|", ">", "&&", "'", '"'),
    *("/", "~/", "./", "..", "[", "{a,b}", "\\", "\0", "\ud800", "\n", "-f", "--force", ":", "=", "!", "$A"),
    *("git push", "rm", "uv run", "python", "docker", "a.py", "kill 12", "for", "sudo", "TOKEN=a1b2c3d4"),
]
RULES = st.builds("{}{})".format, st.sampled_from(PIECES[:5]), st.lists(st.sampled_from(PIECES)).map("".join))


@given(st.lists(RULES, max_size=4))
def test_any_rule_is_survived_and_any_fix_applies(world, texts):
    world.write("user", json.dumps(rules(allow=texts, deny=texts[1:], ask=texts[:1])))
    setup = load_setup(world.places)
    for finding in run_checks(Matcher(setup)):
        assert finding.key
        if finding.fix:
            assert preview(setup, finding.fix.edit()).diffs


def test_without_a_client_the_loss_is_still_told(world):
    world.remove_program("claude")
    world.write("user", auto(soft_deny=["x"]))
    assert "All its built-ins are off" in run_checks(Matcher(world.setup()))[0].message


def test_the_report(world):
    assert world.permdash("check").stdout == "No findings.\n"
    path = world.write("user", rules(deny=["bash(ls \x1b[2J)"], allow=["Bash(rm *)"]))
    done = world.permdash("check", "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [list(line) for line in lines] == [["id", "severity", "file", "message"]] * 2
    assert [(line["severity"], line["file"]) for line in lines] == [
        ("error", str(path)),
        ("warning", str(path)),
    ]
    printed = world.permdash("check").stdout
    assert printed.endswith("1 error, 1 warning.\n")
    assert "\x1b" not in printed
    assert not world.state.path.exists()


def test_the_report_leaves_out_what_was_dismissed_but_never_an_error(world):
    world.write("user", rules(deny=["bash(ls)"], allow=["Bash(rm *)", "Bash(curl *)"]))
    dismissals = Dismissals(world.state)
    for finding in findings(world):
        dismissals.set(finding, True)
    dismissals.set(finding, False)
    assert world.permdash("check").stdout.endswith("1 error, 1 warning; 1 dismissed.\n")
    world.state.path.unlink()
    world.state.path.mkdir()
    assert world.permdash("check").stdout.endswith("1 error, 2 warnings.\n")


def test_a_colon_star_ask_rule_beats_a_wildcard_deny_for_its_bare_command(world):
    world.write("user", {"permissions": {"ask": ["Bash(make x:*)"], "deny": ["Bash(make *)"]}})
    assert "ask-beats-deny" in [finding.id for finding in findings(world)]
