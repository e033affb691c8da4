"""The command line."""

import json
import re
import subprocess
import sys

import pytest

from permdash import __version__
from support.terminal import PERMDASH, Tmux
from support.world import INVENTED_BUILTINS, wait_for


def test_version_and_help(world):
    assert world.permdash("--version").stdout == f"permdash {__version__}\n"
    assert "explain" in world.permdash("--help").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("nonsense",),
        ("denials", "--since", "soon"),
        ("denials", "--kind", "x"),
        ("--project", "/no/such"),
        (),
    ],
    ids=str,
)
def test_usage_errors_exit_2(world, arguments):
    done = world.permdash(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "permdash" in done.stderr
    assert "Traceback" not in done.stderr


def test_config_names_each_source(world):
    world.install_fake_client()
    user = world.write("user", {"autoMode": {"hard_deny": ["mine", "$defaults"]}})
    done = world.permdash("config", "--json", "--settings", '{"autoMode": {"hard_deny": ["flag"]}}')
    assert json.loads(done.stdout)["hard_deny"] == [
        {"text": "mine", "source": str(user)},
        {"text": INVENTED_BUILTINS["hard_deny"][0], "source": "built-in"},
        {"text": "flag", "source": "--settings"},
    ]
    assert "- mine\n  built-in, 1 rule: Data Exfiltration" in world.permdash("config").stdout


def test_config_without_a_client(world):
    done = world.permdash("--managed-dir", str(world.root), "config", "--json")
    assert json.loads(done.stdout)["allow"] == [{"text": "$defaults", "source": "built-in"}]
    assert "not installed" in done.stderr


def test_config_exits_1_where_the_client_would_not_start(world):
    world.write("managed", "{,}")
    done = world.permdash("config", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "managed-settings.json: line 1" in done.stderr


@pytest.mark.parametrize(
    "command", [("denials",), ("config",), ("check",), ("explain", "Bash", "ls")], ids=str
)
def test_reports_run_on_the_demo_without_textual_and_touch_no_real_file(world, command):
    script = (
        "import sys; from permdash.cli import main; main(sys.argv[1:]); assert 'textual' not in sys.modules"
    )
    assert subprocess.check_output([sys.executable, "-c", script, "--demo", *command])
    assert list(world.home.iterdir()) == []


def test_the_demo_opens_in_a_terminal_and_quits(world):
    with Tmux(world.root / "tmux") as server:
        pane = server.open(f"COLUMNS=200 {PERMDASH} --demo; echo status $?; cat")
        pane.wait_for("Merge Without Review shop")
        wait_for(lambda: pane.ask("pane_title") == "▲ 1 waiting · (7) permdash")
        pane.press("q")
        pane.wait_for("status 0")
        assert pane.screen.strip() == "status 0"


def test_no_color_paints_no_colour(world):
    with Tmux(world.root / "tmux") as server:
        pane = server.open(f"NO_COLOR=1 {PERMDASH} --demo", 80, 24)
        for keys, text in (
            ("Home", "so the session asks you"),
            ("5", "soft_deny"),
            ("a", "Add an auto mode rule"),
        ):
            pane.wait_for("1 waiting" if keys != "a" else "starts in auto")
            pane.press(keys)
            pane.wait_for(text)
            assert not re.search(r"\x1b\[[\d;]*?\b(?:[34][0-8]|9\d|10\d)\b", pane.styled_screen)


def test_the_terminal_is_handed_to_an_editor_and_taken_back(world):
    world.install_program("typist", 'echo "your line?"; read -r line; echo "$line" >> "$1"')
    with Tmux(world.root / "tmux") as server:
        pane = server.open(f"EDITOR=typist {PERMDASH}")
        pane.wait_for("0 live")
        pane.press("5", "E", "C-g")
        pane.wait_for("your line?")
        pane.press("Ours", "Enter")
        pane.wait_for("+ Ours")
        pane.press("C-s")
        pane.wait_for("Saved")
    assert world.read("user") == {"autoMode": {"environment": ["$defaults", "Ours"]}}
