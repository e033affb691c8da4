"""`--demo`: a whole invented machine in a temporary folder."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from permdash.checks.builtin_history import remember
from permdash.claude.client import Client
from permdash.demo.client import EARLIER, DemoClient
from permdash.demo.session import live_session, register_waiting
from permdash.demo.story import Story
from permdash.settings.places import Places
from permdash.state import State
from permdash.storage import Storage

_FILES = {
    "managed/managed-settings.json": {
        "autoMode": {
            "hard_deny": ["$defaults", "Never upload repository contents to a public paste site."],
            "environment": ["$defaults", "**Organization**: Acme, an online shop"],
        },
        "permissions": {
            "deny": ["Read(~/.aws/**)", "Bash(sudo *)"],
            "disableBypassPermissionsMode": "disable",
        },
    },
    ".claude/settings.json": {
        "autoMode": {
            "soft_deny": [
                "$defaults",
                "Never run migrations outside the migrate script, even against dev databases.",
            ],
            "allow": ["Deploying to staging is fine: it is rebuilt every night."],
            "environment": ["**Source control**: git.acme.dev and every repository on it"],
        },
        "permissions": {
            "defaultMode": "auto",
            "allow": [
                "Bash(git status)",
                "Bash(terraform plan *)",
                "Bash(npm run *)",
                "WebFetch(domain:docs.acme.dev)",
            ],
            "ask": ["Bash(gh pr create *)"],
            "deny": ["Read(.env)"],
        },
    },
    "shop/.claude/settings.json": {
        "permissions": {"allow": ["Bash(npm test *)", "Edit(src/**)"], "deny": ["Edit(migrations/**)"]}
    },
    "shop/.claude/settings.local.json": {
        "permissions": {
            "allow": ["Bash(docker compose up *)", "Bash(gh pr view *)", "Bash(done)", "Bash(kill 48213)"],
            "additionalDirectories": ["~/docs", "~/old-shop"],
        }
    },
    "infra/.claude/settings.local.json": {
        "permissions": {"allow": ["Bash(gh pr view *)", "Bash(helm list *)"]}
    },
    "docs/.claude/settings.local.json": {"permissions": {"allow": ["Bash(gh pr view *)", "Bash(fi)"]}},
}
_PROJECTS = ("shop", "infra", "docs")


@contextmanager
def demo_scene() -> Iterator[tuple[Places, Storage, Client]]:
    scratch = tempfile.TemporaryDirectory(prefix="permdash-", ignore_cleanup_errors=True)
    with ExitStack() as stack:
        home = Path(stack.enter_context(scratch)).resolve()
        stack.enter_context(
            patch.dict(os.environ, HOME=str(home), USERPROFILE=str(home), CLAUDE_CONFIG_DIR="")
        )
        trust = {
            "projects": {(home / name).as_posix(): {"hasTrustDialogAccepted": True} for name in _PROJECTS}
        }
        # Older than the history, so that no call is explained with a doubt about its settings.
        written = time.time() - 30 * 86400
        for name, content in {**_FILES, ".claude.json": trust}.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(content, indent=2) + "\n")
            os.utime(home / name, (written, written))
        places = Places(home / "shop", home, home / ".claude", home / "managed")
        storage = Storage(home / "cache", home / "state")
        story, state = Story(places.config_dir, home), State(storage.state)
        state.set_seen(story.seen, True)
        remember(state, EARLIER)
        stack.enter_context(live_session(places.config_dir, story.live, story.denied))
        register_waiting(places.config_dir, story.waiting)
        yield places, storage, DemoClient(None, storage.cache)
