"""A scratch machine: a home, a project, a managed folder and a PATH."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from permdash.claude.client import Client
from permdash.settings.places import Places
from permdash.settings.setup import load_setup
from permdash.settings.verification import verified
from permdash.state import State
from permdash.storage import Storage

WINDOWS = sys.platform == "win32"
CASES = Path(__file__).parents[1] / "cases"
INVENTED_BUILTINS = {
    "allow": ["Scratch Files: Removing files made in this session.", "Lookups: Reading public pages."],
    "soft_deny": [
        "Git Destructive [name the branch]: Rewriting shared history.",
        "Production Deploy: Shipping to customers.",
        "Blind Apply: Applying a plan unseen.",
    ],
    "hard_deny": ["Data Exfiltration: Sending private data outside."],
    "environment": [
        "**Organization**: None configured",
        "**Source control**: this repository alone",
        "**Trusted internal domains**: None configured",
        "**Trusted cloud buckets**: None configured",
        "**Internal package registry**: None configured",
        "**Sensitive remote targets**: names with prod in them",
    ],
}


def read_cases(name):
    return [json.loads(line) for line in (CASES / name).read_text("utf-8").splitlines()]


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


class _InProcessClient(Client):
    """Gives the stand-in's answers without starting it, which is slow under wine."""

    def __init__(self, answers, cache):
        super().__init__(None, cache)
        self._answers = answers

    def _run(self, *arguments, **options):
        return self._answers.get(arguments[-1]) or super()._run(*arguments, **options)


class World:
    def __init__(self, root, managed=None):
        self.root = root
        self.home, self.project, self.bin = root / "home", root / "project", root / "bin"
        self.managed = managed or root / "managed"
        self.config = self.home / ".claude"
        self.storage = Storage(self.home / ".cache/permdash", self.home / ".local/state/permdash")
        if WINDOWS:
            local = self.home / "AppData/Local/permdash/permdash"
            self.storage = Storage(local / "Cache", local)
        self.flag = None
        self.answers_in_process = WINDOWS
        self._answers = None
        for folder in (self.home, self.project, self.bin, self.managed):
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def environment(self):
        return {
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "PATH": str(self.bin),
            "XDG_CACHE_HOME": str(self.home / ".cache"),
            "XDG_STATE_HOME": str(self.home / ".local/state"),
            # On Windows, platformdirs asks the system for the folder unless it is given this.
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(self.home / "AppData/Local"),
            "PERMDASH_MANAGED_DIR": str(self.managed),
            "TMUX_TMPDIR": str(self.root),
        }

    def path(self, scope):
        """`scope` is user, project, local, flag, managed or managed.d/NAME."""
        if scope.startswith("managed.d/"):
            return self.managed / "managed-settings.d" / scope.partition("/")[2]
        return {
            "user": self.config / "settings.json",
            "project": self.project / ".claude/settings.json",
            "local": self.project / ".claude/settings.local.json",
            "flag": self.root / "flag/settings.json",
            "managed": self.managed / "managed-settings.json",
        }[scope]

    def write(self, scope, content):
        """`content` is bytes, text or data."""
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        path = self.path(scope)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if scope == "flag":
            self.flag = str(path)
        return path

    def read(self, scope):
        return json.loads(self.path(scope).read_bytes())

    def trust(self, folder=None):
        """Mark the project as trusted, and the client's first-run dialogs as done."""
        state = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["mock-key-for-loopback-only"[-20:]], "rejected": []},
            "projects": {str(folder or self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(state))

    def install_program(self, name, script, batch=None):
        """`script` is for sh. `batch` does the same on Windows, where the test is skipped without it."""
        if WINDOWS and batch is None:
            pytest.skip("Windows lacks sh")
        self.remove_program(name)
        if WINDOWS:
            (self.bin / f"{name}.cmd").write_text(f"@echo off\n{batch}\n")
        else:
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)

    def remove_program(self, name):
        if name == "claude":
            self._answers = None
        for file in (name, f"{name}.cmd"):
            (self.bin / file).unlink(missing_ok=True)

    def install_fake_client(self, release="2.1.358", builtins=INVENTED_BUILTINS, invalid="", report=None):
        """A stand-in with invented built-ins. `invalid` lists the faults in doctor's `report`."""
        defaults, doctor, log = (self.root / name for name in ("defaults.json", "doctor.txt", "client.log"))
        defaults.write_text(json.dumps(builtins))
        report = report or f"Claude Code doctor\n\nInvalid settings\n{invalid}\n\n"
        doctor.write_bytes(report.encode())
        script = f"""echo "$* $CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC" >> {log}
            case "$*" in
            --version) echo "{release} (Claude Code)";;
            *defaults) /bin/cat {defaults};;
            *doctor) /bin/cat {doctor};;
            *) echo "Not logged in" >&2; exit 1;;
            esac"""
        batch = f""">>"{log}" echo %* %CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC%
            if "%~1"=="--version" goto version
            if "%~2"=="defaults" goto defaults
            if "%~1"=="doctor" goto doctor
            if "%~3"=="doctor" goto doctor
            >&2 echo Not logged in
            exit /b 1
            :version
            echo {release} (Claude Code)
            exit /b 0
            :defaults
            type "{defaults}"
            exit /b 0
            :doctor
            type "{doctor}"
            exit /b 0"""
        self.install_program("claude", script, "\n".join(map(str.strip, batch.splitlines())))
        self._answers = {"--version": release, "defaults": defaults.read_text(), "doctor": report}

    def client_calls(self):
        """The stand-in's arguments at each call, and whether its network traffic was switched off."""
        return (self.root / "client.log").read_text().splitlines()

    @property
    def places(self):
        return Places(self.project, self.home, self.config, self.managed, self.flag)

    @property
    def client(self):
        if self.answers_in_process and self._answers and (self.bin / "claude.cmd").exists():
            return _InProcessClient(self._answers, self.storage.cache)
        return Client(None, self.storage.cache)

    @property
    def state(self):
        return State(self.storage.state)

    def setup(self):
        return verified(load_setup(self.places), self.client)

    def permdash(self, *arguments):
        """Run the command as a person would."""
        flag = ("--settings", self.flag) if self.flag else ()
        command = [sys.executable, "-m", "permdash", *flag, *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)
