"""The pane as a process in a real terminal: signals, suspension and a HOME that cannot be written."""

import signal

import psutil
import pytest

from support.terminal import PERMDASH, Tmux, has_ended
from support.transcripts import Transcript
from support.world import wait_for


def pane_process(terminal):
    shell = psutil.Process(int(terminal.ask("pane_pid")))
    return next(each for each in (*shell.children(), shell) if "python" in each.name())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_terminal_as_it_was(world, name):
    with Tmux(world.root / "tmux") as tmux:
        terminal = tmux.open(f"sh -c '{PERMDASH}; echo ended; sleep 600'")
        terminal.wait_for("0 live")
        assert (terminal.ask("alternate_on"), terminal.ask("mouse_any_flag")) == ("1", "1")
        pane_process(terminal).send_signal(signal.Signals[name])
        terminal.wait_for("ended")
        assert (terminal.ask("alternate_on"), terminal.ask("mouse_any_flag")) == ("0", "0")


def test_ctrl_z_suspends_and_fg_resumes(world):
    with Tmux(world.root / "tmux") as tmux:
        terminal = tmux.open("bash --norc")
        terminal.type(f"{PERMDASH}\n")
        terminal.wait_for("0 live")
        terminal.press("?")
        terminal.wait_for("esc close")
        terminal.press("C-z")
        terminal.wait_for("Stopped")
        assert terminal.ask("alternate_on") == "0"
        terminal.type("fg\n")
        terminal.wait_for("esc close")
        terminal.press("q", "2")
        terminal.wait_for("No allow rules")


def test_a_closed_terminal_ends_the_pane_although_hang_ups_are_ignored(world):
    with Tmux(world.root / "tmux") as tmux:
        terminal = tmux.open(f"trap '' HUP; exec {PERMDASH}")
        terminal.wait_for("0 live")
        process = pane_process(terminal)
    try:
        wait_for(lambda: has_ended(process))
    except AssertionError:
        process.kill()
        raise


def test_the_pane_opens_where_it_can_keep_nothing(world):
    world.install_fake_client()
    Transcript(world.config, world.project).denied("make deploy")
    # Files in place of the folders, since a read-only mode does not stop root.
    for name in (".cache", ".local"):
        (world.home / name).touch()
    with Tmux(world.root / "tmux") as tmux:
        terminal = tmux.open(PERMDASH)
        terminal.wait_for("Unknown rule")
        terminal.press("Space")
        terminal.wait_for("Cannot use")
        terminal.press("!")
        terminal.wait_for("Nothing found")


@pytest.mark.parametrize("environment", ["COLORTERM=truecolor", "COLORTERM=", "NO_COLOR=1"])
def test_rows_painted_directly_equal_a_full_repaint(world, environment):
    world.write("user", {"permissions": {"deny": [f"Bash(道具{number} {{}} *)" for number in range(40)]}})
    with Tmux(world.root / "tmux") as tmux:
        terminal = tmux.open(f"env {environment} {PERMDASH}")
        terminal.wait_for("0 live")
        terminal.press("4")
        terminal.wait_for("loading unverified")
        for number in range(1, 20):
            terminal.press("j")
            terminal.wait_for(f"▌Bash(道具{number} ")
        painted = terminal.styled_screen
        terminal.press("?")
        terminal.wait_for("esc close")
        terminal.press("Escape")
        wait_for(lambda: terminal.styled_screen == painted)
