"""When the mod is woken, and what is installed. tests/ui/test_real_client.py runs the mod itself."""

import json
import os
import socket
import time

import pytest

from permdash.demo.session import register
from permdash.retry.carriers import mod as carrier
from permdash.retry.mod.installing import Mod, ModError
from support.retrying import Retrying
from support.transcripts import Transcript

pytestmark = pytest.mark.posix("an inbox socket")
ENABLED = {"enabledPlugins": {"permdash@permdash": True}}
GUARD = {"pluginConfigs": {"cc-plugin-sec-default@builtin": {"options": {"allowManagedModsOnly": True}}}}


class BlockedSession:
    """It has an inbox and the mod's marker, but nothing in it answers."""

    def __init__(self, world, inbox):
        self.inbox, self.retrying = inbox, Retrying(world)
        self.transcript, mod = Transcript(world.config, world.project), self.retrying.service.mod
        self.transcript.denied("git push")
        register(world.config, self.transcript, messagingSocketPath=inbox.getsockname())
        world.write("user", ENABLED)
        mod.mailbox.mkdir(parents=True)
        self.marker = mod.mailbox / "7.sock.ready"
        self.marker.write_text(mod.version)

    def received(self):
        try:
            with self.inbox.accept()[0] as connection:
                return connection.recv(9999).decode()
        except BlockingIOError:
            return None


@pytest.fixture
def session(world, monkeypatch):
    monkeypatch.setattr(carrier, "_ANSWER_SECONDS", 0.01)
    monkeypatch.setattr(carrier, "_LOADING_SECONDS", 0.3)
    with socket.create_server(str(world.root / "7.sock"), family=socket.AF_UNIX) as inbox:
        inbox.setblocking(False)
        yield BlockedSession(world, inbox)


def test_the_wake_line_holds_no_approval_and_is_not_repeated_unanswered(session):
    assert "did not answer" in session.retrying.retry().text
    line = session.received()
    assert "permdash ping" in line
    assert "approve" not in line
    session.retrying.retry()
    assert session.received() is None
    assert list(session.marker.parent.iterdir()) == []


@pytest.mark.parametrize(
    ("scope", "settings", "why"),
    [
        ("managed", {"disableAllHooks": True}, "disableAllHooks is set in managed"),
        ("local", {"disableAllHooks": True}, "disableAllHooks is set in local"),
        ("managed", {"allowManagedHooksOnly": True}, "allowManagedHooksOnly"),
        ("managed", GUARD, "allowManagedModsOnly"),
        ("managed", {"enabledPlugins": {"permdash@permdash": False}}, "switched it off"),
        ("user", {**ENABLED, "crossSessionInbound": "refuse"}, "crossSessionInbound"),
        ("user", {}, "Press i"),
    ],
)
def test_a_session_in_which_the_mod_is_off_is_not_woken_and_the_cause_is_said_once(
    world, session, scope, settings, why
):
    world.write(scope, settings)
    first, second = session.retrying.retry(), session.retrying.retry()
    assert (why in first.text, why in second.text, first.tone) == (True, False, "plain")
    assert session.retrying.copied[0].startswith("I approve")
    assert session.received() is None


def test_an_old_release_is_named(world, session):
    register(world.config, session.transcript, version="2.1.246")
    assert "2.1.246 runs no mods" in session.retrying.retry().text


@pytest.mark.parametrize("marker", ["missing", "of another version", "of an earlier process"])
def test_only_this_processs_current_marker_counts(session, marker):
    if marker == "missing":
        session.marker.unlink()
    elif marker == "of another version":
        session.marker.write_text("0123456789ab")
    else:
        os.utime(session.marker, (0, time.time() - 60))
    assert "/reload-plugins" in session.retrying.retry().text
    assert session.received() is None


def test_a_second_copy_also_names_the_first_call_until_that_is_sent(world, session):
    world.write("user", {})
    retrying = session.retrying
    for command in ("make ship", "make tag"):
        session.transcript.denied(command)
    push, ship, tag = retrying.rows()
    retrying.retry([push])
    assert "2 calls" in retrying.retry([ship]).text
    assert all(each in retrying.copied[-1] for each in ("git push", "make ship"))
    session.transcript.prompt(retrying.copied[-1])
    retrying.retry([tag])
    assert retrying.copied[-1].count("Bash call") == 1


def test_starting_a_pane_installs_nothing(world):
    Mod(world.places, world.client).refresh()
    assert not world.config.exists()


def test_starting_a_pane_mends_a_stale_or_broken_mod(world):
    mod = Mod(world.places, world.client)
    source = {"source": {"source": "directory", "path": str(mod.folder)}}
    world.write("user", {**ENABLED, "extraKnownMarketplaces": {"permdash": source}})
    script = mod.folder / "mod/hooks/register.js"
    script.parent.mkdir(parents=True)
    script.write_text("an older one")
    assert mod.status().stale
    mod.refresh()
    assert not mod.status().stale
    assert json.dumps(str(mod.mailbox)) in script.read_text()


def test_a_failed_installation_leaves_nothing(world):
    world.install_program("claude", "echo 'blocked by enterprise policy' >&2; exit 1")
    mod = Mod(world.places, world.client)
    with pytest.raises(ModError, match="enterprise policy"):
        mod.install()
    assert not mod.folder.exists()


def test_broken_user_settings_are_not_handed_to_the_installer(world):
    world.write("user", "{oops")
    with pytest.raises(ModError, match="mend"):
        Mod(world.places, world.client).install()
