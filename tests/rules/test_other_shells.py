"""PowerShell, and paths as Git Bash and VS Code write them on Windows."""

import os
from pathlib import Path

import pytest

from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.settings.setup import load_setup

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows has drives")


def decide(world, call, cwd=None, **permissions):
    world.write("user", {"permissions": permissions})
    return Matcher(load_setup(world.places)).decide(call, mode="default", cwd=cwd).decision


def git_bash(path):
    return f"/{path.drive[0]}{path.as_posix()[2:]}".lower()


@pytest.mark.parametrize(
    ("permissions", "decision"),
    [
        ({"deny": ["Read(.env)"]}, "unknown"),
        ({"deny": ["Edit(.env)"], "allow": ["PowerShell"]}, "unknown"),
        ({"deny": ["Read(.env)"], "ask": ["PowerShell"]}, "unknown"),
        ({"allow": ["PowerShell(Get-Content *)"]}, "unknown"),
        ({"deny": ["PowerShell", "Read(.env)"]}, "deny"),
        ({"ask": ["PowerShell"]}, "ask"),
        ({"deny": ["Bash(Get-Content *)"]}, "none"),
    ],
)
def test_an_answer_that_depends_on_powershell_is_unknown(world, permissions, decision):
    assert decide(world, Call("PowerShell", {"command": "Get-Content .env"}), **permissions) == decision


@pytest.mark.parametrize(
    ("rule", "command", "decision"),
    [
        ('Bash("C:/Program Files/a.exe" *)', 'timeout 5 "C:/Program Files/a.exe" x | head', "allow"),
        ("Bash(C:/Program Files/a.exe *)", '"C:/Program Files/a.exe" x', "none"),
    ],
)
def test_a_quoted_program_needs_a_rule_that_quotes_it(world, rule, command, decision):
    assert decide(world, Call("Bash", {"command": command}), allow=[rule]) == decision


@on_windows
@pytest.mark.parametrize("spell", [git_bash, lambda path: str(path).swapcase(), Path.as_posix])
def test_a_path_rule_holds_however_the_drive_is_written(world, spell):
    key = spell(world.home / ".ssh/id")
    for rule in ("Read(~/.ssh/**)", f"Read(/{git_bash(world.home)}/.ssh/**)", "Read(//**/id)"):
        for call in (Call("Read", {"file_path": key}), Call("Bash", {"command": f"cat '{key}'"})):
            assert decide(world, call, deny=[rule]) == "deny"


@on_windows
def test_the_project_is_itself_in_any_spelling(world):
    cwd = Path(str(world.project).swapcase())
    push = Call("Bash", {"command": f"cd {git_bash(world.project)} && git push"})
    assert decide(world, push, cwd, allow=["Bash(git push *)"]) == "allow"
    write = Call("Write", {"file_path": str(cwd / "src/a.py")})
    assert decide(world, write, cwd, allow=["Edit(src/**)"]) == "allow"
    for folder in (git_bash(world.home), "/c", "/c/Windows"):
        assert decide(world, Call("Bash", {"command": f"rm -rf {folder}"}), allow=["Bash"]) == "none"
