"""The real pane and the real client, with no tmux between them: `r` goes through the mod."""

import json
import re
import subprocess

import pytest

from permdash.claude.sessions import live_sessions
from support.bare_pty import BarePty
from support.mock_api import ALLOWED, BLOCKED, MockApi, call
from support.terminal import PERMDASH, Tmux
from support.world import wait_for

CLAUDE = "claude --permission-mode auto"


def creating(name, filler=""):
    return f"python3 -c \"open('{name}', 'w'){filler}\""


class Desktop:
    """tmux only shows the pane's screen: the pane is not told that it is there."""

    def __init__(self, world, server):
        self.world, self.api = world, MockApi()
        self.pane = server.open(f"env -u TMUX -u TMUX_PANE {PERMDASH}")
        self.pane.wait_for("0 live")

    def open_claude(self):
        claude = BarePty(CLAUDE)
        claude.wait_for("auto mode on")
        return claude

    def agree(self, until):
        def done():
            if not self.pane.shows(until) and self.pane.shows("y yes"):
                self.pane.press("y")
            return self.pane.shows(until)

        wait_for(done)

    def install(self):
        self.pane.press("i")
        self.pane.wait_for("Install the mod?")
        self.pane.press("y")
        self.pane.wait_for("The mod is installed")

    def will_call(self, commands, verdict):
        self.api.replies = [[call("Bash", command=command) for command in commands]]
        self.api.verdict = lambda _: verdict

    def say(self, claude, text):
        claude.type(text)
        claude.wait_for(text)
        claude.press("Enter")

    def wait_until_blocked(self, count):
        self.pane.wait_for(f"Denied {count}")
        wait_for(lambda: all(each.status == "idle" for each in live_sessions(self.world.config).values()))
        self.pane.wait_for("1 live")
        self.pane.wait_for("Soft block")

    def send(self, claude, commands):
        """Presses the person's Enter, and returns the message that the client then counts as typed."""
        self.pane.wait_for("waiting for your Enter")
        claude.wait_for("again, this once.")
        assert "I approve" not in json.dumps(self.api.requests)
        asked = len(self.api.requests)
        self.will_call(commands, ALLOWED)
        claude.press("Enter")
        self.pane.wait_for("ran on retry")
        context = self.api.requests[asked]["safeguards"][0]["classifier_context"]
        (transcript,) = self.world.config.glob("projects/*/*.jsonl")
        rows = map(json.loads, transcript.read_bytes().split(b"\n")[:-1])
        typed = [row["message"]["content"] for row in rows if row.get("promptSource") == "typed"]
        assert len(context["text_provenance"]["typed"]) == len(typed)
        assert "permdash ping" not in json.dumps(self.api.requests)
        return typed[-1]


@pytest.fixture
def desktop(world):
    """Started by the test itself, since only that runs inside the seal."""
    with Tmux(world.root / "tmux") as server:
        world.trust()
        yield lambda: Desktop(world, server)


@pytest.mark.real_client
@pytest.mark.parametrize("filler", ["", "; x = 1" * 430], ids=["short", "3,000 characters"])
def test_i_y_r_and_enter_approve_a_call_on_a_bare_pty(world, desktop, filler):
    at, command = desktop(), creating("marker", filler)
    claude = at.open_claude()
    at.install()
    at.will_call([command], BLOCKED)
    at.say(claude, "please go on")
    at.wait_until_blocked(1)
    at.pane.press("r")
    at.agree("in the prompt box")
    assert not (world.project / "marker").exists()
    typed = at.send(claude, [command])
    assert typed.startswith("I approve the blocked Bash call")
    assert json.dumps(command) in typed
    assert (world.project / "marker").exists()


@pytest.mark.real_client
@pytest.mark.parametrize("keys", ["R", "r r r"])
def test_three_calls_go_into_one_approval(world, desktop, keys):
    at, commands = desktop(), [creating(name) for name in "abc"]
    at.install()
    claude = at.open_claude()
    # A call that runs in between keeps the third block from becoming a prompt.
    at.api.replies = [[call("Bash", command=each)] for each in (*commands[:2], creating("ok"), commands[2])]
    at.api.verdict = lambda each: ALLOWED if "ok" in each["input"]["command"] else BLOCKED
    at.say(claude, "please go on")
    at.wait_until_blocked(3)
    if keys == "R":
        at.pane.press("Home", "R")
        at.pane.wait_for("Retry these 3 calls?")
        at.agree("It names 3 calls")
    else:
        for move, said in (
            ("Home", "in the prompt box"),
            ("Down", "names 2 calls"),
            ("Down", "names 3 calls"),
        ):
            at.pane.press(move, "r")
            at.agree(said)
    typed = at.send(claude, commands)
    assert all(json.dumps(command) in typed for command in commands)
    wait_for(lambda: all((world.project / name).exists() for name in "abc"))


@pytest.mark.real_client
def test_a_background_session_is_approved_and_attached(world, desktop):
    at, command = desktop(), creating("marker")
    at.install()
    at.will_call([command], BLOCKED)
    started = subprocess.check_output([*CLAUDE.split(), "--bg", "please go on"], text=True)
    at.wait_until_blocked(1)
    at.pane.press("r")
    at.pane.wait_for(re.search(r"claude attach \w+", started)[0])
    at.pane.press("o")
    at.pane.wait_for("again, this once.")
    asked = len(at.api.requests)
    at.will_call([command], ALLOWED)
    at.pane.press("Enter")
    wait_for((world.project / "marker").exists)
    assert "I approve" not in json.dumps(at.api.requests[:asked])
    (transcript,) = world.config.glob("projects/*/*.jsonl")
    wait_for(lambda: re.search(r'"I approve the blocked.*"promptSource":"typed"', transcript.read_text()))
    at.pane.press("C-z")
    at.pane.wait_for("ran on retry")


@pytest.mark.real_client
def test_two_sessions_at_prompts_are_listed_with_their_commands(world, desktop):
    world.write("user", {"permissions": {"ask": ["Bash(helm *)", "Bash(terraform *)"]}})
    at = desktop()
    sessions = {"helm uninstall ledger": at.open_claude(), "terraform apply": at.open_claude()}
    for command, claude in sessions.items():
        at.will_call([command], ALLOWED)
        at.say(claude, "please go on")
        at.pane.wait_for(command)
    at.pane.wait_for("2 waiting")
    assert all(map(at.pane.shows, sessions))
    sessions["terraform apply"].press("Escape")
    at.pane.wait_for("1 waiting")
