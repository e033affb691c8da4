"""Markup, escape sequences and secrets in every field reach no screen, report, title or stored file."""

import json
import re

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.demo.session import register
from permdash.ui.denials.tab import DeniedTab
from support.pane import open_pane
from support.transcripts import Transcript

SECRET = "Pl4nt3d" * 5
NASTY = f"[/b][@click=app.quit]x[/] \x1b]0;t\a\x9b\u202e\u200b\ud800 日本語🙂 ghp_{SECRET}"
HIDDEN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u200b\ud800]")
TOUR = [
    *("a", "enter", "escape", "down", "down", "down", "down", "down", "home", "f", "2", "escape"),
    *("g", "2", "3", "4", "escape", "w", "w", "2", "enter", "escape", "m", "escape", "d", "escape"),
    *("3", "4", "p", "escape", "5", "down", "down", "d", "escape", "end", "R", "escape", "F", "escape"),
    *("6", "down", "down", "!", "down", "down", "2", "3", "4", "escape", "?", "escape", "ctrl+p", "escape"),
]


@pytest.fixture
def planted(world):
    world.project = world.project.rename(world.root / "[b]日本\x1b[0m")
    world.install_fake_client()
    lists = {
        name: [f"Bash(echo {NASTY})", NASTY] for name in ("allow", "ask", "deny", "additionalDirectories")
    }
    prose = {name: [NASTY] for name in ("allow", "soft_deny", "hard_deny", "environment")}
    for scope in ("user", "project", "managed"):
        world.write(scope, json.dumps({"permissions": lists, "autoMode": {**prose, NASTY: 1}}))
    session = Transcript(world.config, world.project)
    session.title(NASTY)
    session.prompt(NASTY)
    session.ran(f"echo {NASTY}")
    session.denied(Call(f"mcp__{NASTY}", {NASTY: [NASTY], "password": SECRET}), label=NASTY.replace("]", ""))
    session.denied(Call("Write", {"file_path": f"/{NASTY}", "content": NASTY}), Kind.HOOK, reason=NASTY)
    session.denied(
        Call("WebFetch", {"url": f"https://me:{SECRET}@a.test/?token={SECRET}"}), Kind.OTHER, reason=NASTY
    )
    session.subagent(NASTY, NASTY).denied(f"curl -H 'X: {NASTY}' https://a.test", reason=NASTY)
    register(world.config, session, status="waiting", waitingFor=NASTY.replace("\ud800", ""))
    return session


def assert_clean(text):
    assert SECRET[:10].lower() not in "".join(text.lower().split())
    assert not HIDDEN.search(text), text


@pytest.mark.parametrize("size", [(36, 16), (140, 40)], ids=str)
async def test_every_screen(world, planted, size):
    async with open_pane(world, size) as pane:
        await pane.see("curl")
        await pane.press("n")
        pane.app.terminal._quiet_until = 0
        planted.denied("echo", label=NASTY.replace("]", ""))
        await pane.until(lambda: any("]9;" in text for text in pane.written))
        await pane.see("x")
        for key in TOUR:
            await pane.press(key)
            await pane.settle()
            assert_clean(pane.screen)
            assert all(strip.cell_length == size[0] for strip in pane.app.screen._compositor.render_strips())
        for text in pane.written:
            assert_clean(re.sub(r"^(\x1b\[22;2t)?\x1b\]|(\a|\x1b\\)$", "", text))
    for folder in (world.storage.cache, world.storage.state):
        for path in folder.iterdir():
            assert SECRET[:10].lower().encode() not in path.read_bytes().lower(), path.name


@pytest.mark.parametrize("form", [(), ("--json",)], ids=str)
@pytest.mark.parametrize("command", ["denials", "config", "check", "explain"])
def test_every_report(world, planted, command, form):
    call = ("Bash", f"echo {NASTY}".replace("\ud800", "")) if command == "explain" else ()
    done = world.permdash("--project", str(world.project), command, *call, *form)
    assert done.stdout
    assert "Traceback" not in done.stderr
    assert_clean(done.stdout + done.stderr)


async def test_an_editor_shows_the_raw_text_but_no_escape_sequence(world, planted):
    async with open_pane(world, (140, 40)) as pane:
        await pane.press("5", "down", "down", "e")
        await pane.paste("\x1b[2J pasted")
        await pane.see(SECRET, "‹U+001B›[2J pasted")
        assert not HIDDEN.search(pane.screen)


async def test_a_crash_report_holds_no_values(world, planted, monkeypatch):
    def crash(_):
        raise KeyError(SECRET)

    monkeypatch.setattr(DeniedTab, "action_seen", crash)
    with pytest.raises(KeyError):
        async with open_pane(world) as pane:
            await pane.pilot.press("space")
            await pane.pilot.pause(0.1)
    assert re.fullmatch(r"stopped by an internal error: KeyError in \w+\.py:\d+", pane.app.failure)
    assert not pane.app._exit_renderables
