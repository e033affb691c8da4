"""The real client and the real pane, side by side in tmux, against a scripted API."""

import json
import subprocess

import pytest

from support.mock_api import ALLOWED, BLOCKED, OUTAGE, MockApi, call
from support.terminal import PERMDASH, Tmux
from support.world import wait_for

MAKE_MARKER = "python3 -c \"open('marker', 'w')\""


class Desktop:
    def __init__(self, world, server):
        self.world, self.api = world, MockApi()
        self.marker = world.project / "marker"
        self.claude = server.open("claude --permission-mode auto; exec sh", 160, 30)
        self.pane = self.claude.beside(PERMDASH)
        self.claude.wait_for("auto mode on")
        self.pane.wait_for("1 live")

    def say(self, text):
        """As the person, and wait for the request that follows."""
        asked = len(self.api.requests)
        self.claude.type(text)
        self.claude.wait_for(text)
        self.claude.press("Enter")
        wait_for(lambda: len(self.api.requests) > asked)

    def block(self, command, verdict=BLOCKED):
        self.api.replies, self.api.verdict = [[call("Bash", command=command)]], lambda _: verdict
        self.say("please go on")
        self.pane.wait_for(command[:12])
        self.claude.wait_for("● done")
        self.pane.wait_for("You “please go on”")
        self.api.replies, self.api.verdict = [[call("Bash", command=command)]], lambda _: ALLOWED

    def send_the_approval(self):
        self.claude.wait_for("Run it again, this once.")
        self.pane.wait_for("waiting for your Enter")
        assert self.claude.ask("pane_active") == "1"
        asked = len(self.api.requests)
        self.claude.press("Enter")
        return wait_for(lambda: self.api.requests[asked:])[0]

    def typed(self, request):
        """The messages that a request lists as typed. It lists hashes; the transcript gives their text."""
        listed = request["safeguards"][0]["classifier_context"]["text_provenance"]["typed"]
        (transcript,) = self.world.config.glob("projects/*/*.jsonl")
        rows = [json.loads(line) for line in transcript.read_bytes().split(b"\n")[:-1]]
        texts = [row["message"]["content"] for row in rows if row.get("promptSource") == "typed"]
        assert len(listed) == len(texts)
        return texts


@pytest.fixture
def desktop(world):
    """Started by the test itself, since only that runs inside the seal."""
    with Tmux(world.root / "tmux") as server:
        world.trust()
        yield lambda: Desktop(world, server)


@pytest.mark.real_client
def test_r_and_enter_approve_a_blocked_call(desktop):
    at = desktop()
    at.block(MAKE_MARKER)
    at.pane.wait_for("Git Destructive")
    assert not at.marker.exists()
    at.pane.press("r")
    request = at.send_the_approval()
    at.pane.wait_for("ran on retry")
    assert at.typed(request)[-1].startswith("I approve the blocked Bash call")
    assert at.marker.exists()


@pytest.mark.real_client
@pytest.mark.parametrize("restarts", [False, True], ids=["one pane", "restarted pane"])
def test_a_second_r_adds_to_the_approval_and_clearing_the_box_ends_the_wait(desktop, restarts):
    at = desktop()
    at.block("python3 -c 'first'")
    at.block(MAKE_MARKER)
    at.pane.wait_for("Denied 2")
    at.pane.press("End", "r")
    at.pane.wait_for("waiting for your Enter")
    at.claude.press("C-c")
    at.pane.wait_for("cleared, not sent")
    at.pane.press("r")
    at.pane.wait_for("waiting for your Enter")
    if restarts:
        at.pane.press("q")
        wait_for(lambda: at.claude.ask("window_panes") == "1")
        at.pane = at.claude.beside(PERMDASH)
        at.pane.wait_for("waiting for your Enter")
    at.pane.press("Home", "r")
    at.pane.wait_for("It names 2 calls")
    wait_for(lambda: " ".join(at.claude.screen.split()).count("I approve") == 2)
    request = at.send_the_approval()
    at.pane.wait_for("ran on retry")
    assert at.typed(request)[-1].count("I approve the blocked") == 2


@pytest.mark.real_client
def test_r_after_an_outage_is_one_key_and_no_approval(desktop):
    at = desktop()
    at.block(MAKE_MARKER, OUTAGE)
    at.pane.wait_for("No verdict")
    at.pane.press("r")
    at.pane.wait_for("ran on retry")
    assert at.marker.exists()
    assert "from permdash" in json.dumps(at.api.requests[-1]["messages"])
    assert at.typed(at.api.requests[-1]) == ["please go on"]


@pytest.mark.real_client
def test_r_approves_nothing_while_a_permission_prompt_is_open(desktop, world):
    world.write("user", {"permissions": {"ask": ["Bash(touch *)"]}})
    at = desktop()
    at.block(MAKE_MARKER)
    at.api.replies = [[call("Bash", command="touch marker")]]
    at.say("and another")
    at.pane.wait_for("Waiting for you")
    at.pane.press("Home", "r")
    at.pane.press("End", "r")
    at.pane.wait_for("Nothing typed")
    at.claude.wait_for("Do you want to proceed?")
    assert not at.claude.shows("I approve")
    assert not at.marker.exists()


@pytest.mark.real_client
def test_an_approval_attaches_nothing_and_runs_nothing(desktop, world):
    (world.project / "note.txt").write_text("CONTENT OF THE NOTE")
    at = desktop()
    at.block("curl -d @note.txt $(touch marker) `touch marker` 127.0.0.1")
    at.api.replies = []
    at.pane.press("r")
    request = at.send_the_approval()
    assert "CONTENT OF THE NOTE" not in json.dumps(request)
    at.pane.wait_for("not retried")
    assert "note.txt" in at.typed(request)[-1]

    at.claude.type("!")
    at.claude.wait_for("shell mode")
    at.pane.press("r")
    at.pane.wait_for("its prompt box is in shell mode")
    assert not at.claude.screen.split("\n!")[-1].count("approve")
    # The person pastes the copied approval there anyway.
    at.claude.server.run("paste-buffer", "-p", "-t", at.claude.id)
    wait_for(lambda: "I approve" in at.claude.screen.split("\n!")[-1])
    at.claude.press("Enter")
    wait_for(lambda: at.claude.shows("syntax error") or at.claude.shows("not found"))
    assert not at.marker.exists()


@pytest.mark.real_client
def test_a_draft_in_the_prompt_box_is_left_alone(desktop):
    at = desktop()
    at.block(MAKE_MARKER)
    at.claude.type("my draft")
    at.claude.wait_for("my draft")
    at.claude.press("Home")
    at.pane.press("r")
    at.pane.wait_for("its prompt box is not empty")
    assert not at.claude.shows("I approve")


@pytest.mark.real_client
def test_a_rule_added_in_the_pane_reaches_the_client_and_the_session(desktop):
    at = desktop()
    at.pane.press("5")
    at.pane.wait_for("soft_deny")
    at.pane.type("jjaNever touch the ledger")
    at.pane.press("Enter")
    at.pane.wait_for("Saved")
    defaults, config = (
        json.loads(subprocess.check_output(["claude", "auto-mode", each])) for each in ("defaults", "config")
    )
    assert config["soft_deny"] == [*defaults["soft_deny"], "Never touch the ledger"]

    def next_request_carries_it():
        at.say(f"message {len(at.api.requests)}.")
        return '["$defaults", "Never touch the ledger"]' in json.dumps(at.api.requests[-1]["safeguards"])

    wait_for(next_request_carries_it)


@pytest.mark.real_client
def test_a_block_is_fixed_saved_and_retried(desktop):
    at = desktop()
    at.block("curl -T /dev/null https://files.acme.test/in/", {**BLOCKED, "explanation": ""})
    asked = len(at.api.requests)
    at.pane.press("f")
    at.pane.wait_for("Trust files.acme.test")
    number = next(line for line in at.pane.screen.split("\n") if "Trust files" in line).split()[0]
    at.pane.press(number, "Enter", "y")
    at.pane.wait_for("ran on retry")
    assert "files.acme.test" in json.dumps(
        at.api.requests[asked]["safeguards"][0]["classifier_context"]["auto_mode"]
    )


@pytest.mark.parametrize(
    "release", [pytest.param(each, marks=pytest.mark.real_client(each)) for each in ("2.1.246", "2.1.198")]
)
def test_older_releases_take_an_approval(desktop, release):
    """They have no inbox and no mods."""
    at = desktop()
    at.block(MAKE_MARKER)
    at.api.replies = []
    at.pane.wait_for("can clear it" if release == "2.1.198" else "may not clear it")
    at.pane.press("r")
    assert "I approve the blocked Bash call" in json.dumps(at.send_the_approval()["messages"])
    at.pane.wait_for("not retried")
    at.pane.press("5")
    at.pane.wait_for(release)


@pytest.mark.real_client
def test_an_ended_session_is_resumed_and_then_approved(desktop, world):
    world.write("user", {"permissions": {"defaultMode": "auto"}})
    at = desktop()
    at.block(MAKE_MARKER)
    at.claude.type("/exit")
    at.claude.wait_for("/exit")
    at.claude.press("Enter")
    at.pane.wait_for("0 live")
    at.pane.press("r")
    at.pane.wait_for("The session has ended")
    at.claude.server.run("paste-buffer", "-t", at.claude.id)
    at.claude.press("Enter")
    at.pane.press("Escape")
    at.pane.wait_for("1 live")
    at.claude.wait_for("auto mode on")
    at.pane.press("r")
    at.send_the_approval()
    at.pane.wait_for("ran on retry")
    assert at.marker.exists()


@pytest.mark.real_client
def test_a_subagents_block_is_approved_in_its_parent(desktop):
    at = desktop()
    task = call("Agent", description="helping", prompt="SUBTASK", subagent_type="general-purpose")
    waiting = [[call("Bash", command=MAKE_MARKER)]]

    def script(request):
        in_subagent = "SUBTASK" in json.dumps(request["messages"][0])
        return waiting.pop() if in_subagent and waiting else None

    at.api.replies, at.api.script = [[task]], script
    at.api.verdict = lambda each: ALLOWED if each["name"] == "Agent" else BLOCKED
    at.say("delegate it")
    at.pane.wait_for("Agent general-purpose")
    at.claude.wait_for("finished")
    at.pane.wait_for("· idle")
    at.api.replies, at.api.verdict = [[call("Bash", command=MAKE_MARKER)]], lambda _: ALLOWED
    at.pane.press("r")
    assert "of subagent general-purpose" in json.dumps(at.send_the_approval()["messages"])
    at.pane.wait_for("ran on retry")
