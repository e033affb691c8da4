"""The mod inside the real client. tmux only shows its screen: the client is not told that it is there."""

import json
import subprocess

import pytest

from permdash.claude.sessions import live_sessions
from support.mock_api import ALLOWED, MockApi, call
from support.retrying import Retrying
from support.terminal import Tmux
from support.world import wait_for

GUARD = {"pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}}


class ModdedSession:
    def __init__(self, world, server):
        self.world, self.api, self.retrying = world, MockApi(), Retrying(world)
        self.mod = self.retrying.service.mod
        self.claude = server.open("env -u TMUX claude --permission-mode auto", 160, 30)
        self.claude.wait_for("auto mode on")

    def say(self, text):
        self.claude.type(text)
        self.claude.wait_for(text)
        self.claude.press("Enter")

    def block(self):
        """Returns the row of a call that was just blocked."""
        known = len(self.retrying.rows())
        self.api.replies = [[call("Bash", command=f"python3 -c 'print({known})'")]]
        self.say(f"go on {known}")
        rows = wait_for(lambda: self.retrying.rows()[known:])
        self.wait_until("idle")
        return rows

    def wait_until(self, status):
        wait_for(lambda: [each.status for each in live_sessions(self.world.config).values()] == [status])

    def model_heard_of_permdash(self):
        """After one more turn, which would carry any message that is queued."""
        self.block()
        return "permdash ping" in json.dumps(self.api.requests)


@pytest.fixture
def start(world):
    """Called by the test itself, since only that runs inside the seal."""
    with Tmux(world.root / "tmux") as server:
        world.trust()
        yield lambda: ModdedSession(world, server)


@pytest.mark.parametrize(
    "release", [pytest.param(each, marks=pytest.mark.real_client(each)) for each in ("2.1.358", "2.1.287")]
)
def test_the_mod_fills_an_empty_box_and_leaves_a_draft_or_a_dialog_alone(world, start, release):
    Retrying(world).service.mod.install()
    at = start()
    at.say("/clear")
    rows = at.block()
    plan = at.retrying.plan(rows)
    at.say("/permissions")
    at.wait_until("waiting")
    assert "a dialog is open" in at.retrying.service.deliver(plan).text
    at.claude.press("Escape")
    at.wait_until("idle")

    at.claude.type("my draft")
    at.claude.wait_for("my draft")
    assert "its prompt box is not empty" in at.retrying.retry(rows).text
    assert not at.claude.shows("I approve")

    at.claude.press("C-u")
    wait_for(lambda: not at.claude.shows("my draft"))
    assert "in the prompt box" in at.retrying.retry(rows).text
    at.claude.wait_for("Run it again, this once.")
    assert at.retrying.outcomes() == ["waiting for your Enter"]
    at.claude.press("C-c")
    wait_for(lambda: at.retrying.outcomes() == ["cleared, not sent"])
    assert "shows a notice" in at.retrying.service.go_to(rows[0].event).text
    assert not at.model_heard_of_permdash()


@pytest.mark.real_client
def test_the_mod_leaves_a_subagent_in_view_alone(start):
    at = start()
    at.mod.install()
    rows = at.block()
    task = call("Agent", description="helping", prompt="SUBTASK", run_in_background=True)
    waiting = [[call("Bash", command="sleep 600 | cat")]]
    at.api.script = lambda request: (
        waiting.pop() if waiting and "SUBTASK" in str(request["messages"][0]) else None
    )
    at.api.replies, at.api.verdict = [[task]], lambda _: ALLOWED
    at.say("delegate it")
    wait_for(lambda: not waiting)
    at.claude.wait_for("general-purpose")
    at.claude.press("Down", "Down", "Down", "Enter")
    at.claude.wait_for("Message @")
    assert "addressed to a subagent" in at.retrying.retry(rows).text
    assert not at.claude.shows("I approve")


@pytest.mark.real_client
@pytest.mark.parametrize("policy", [{"disableAllHooks": True}, {"allowManagedHooksOnly": True}, GUARD])
def test_when_a_policy_stops_the_mod_nothing_reaches_the_model(world, start, policy):
    world.write("managed", {"permissions": {"deny": ["Bash(shred *)"]}})
    at = start()
    at.mod.install()
    rows = at.block()
    assert "in the prompt box" in at.retrying.retry(rows).text
    at.claude.wait_for("Run it again, this once.")
    at.claude.press("C-c")
    wait_for(lambda: at.retrying.outcomes() == ["cleared, not sent"])

    world.write("managed", policy)
    report = at.retrying.retry(rows)
    assert "The mod cannot type it for you" in report.text
    assert report.tone == "plain"
    at.retrying.service.go_to(rows[0].event)
    assert not at.model_heard_of_permdash()


@pytest.mark.real_client
def test_removing_the_mod_leaves_the_session_working_and_it_can_come_back(world, start):
    world.write("user", {"permissions": {"deny": ["Bash(shred *)"]}})
    at = start()
    at.mod.install()
    rows = at.block()
    assert "shows a notice" in at.retrying.service.go_to(rows[0].event).text
    at.mod.remove()
    assert "Copied" in at.retrying.retry(rows).text
    assert not at.model_heard_of_permdash()
    assert not at.mod.folder.exists()
    assert "permdash" not in subprocess.check_output(["claude", "plugin", "list"], text=True)
    assert world.read("user")["permissions"] == {"deny": ["Bash(shred *)"]}

    at.mod.install()
    at.say("once more")
    assert "in the prompt box" in at.retrying.retry(rows).text
