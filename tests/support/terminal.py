"""A private tmux server, driven as a person would."""

import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil

from support.real_client import skip_or_fail
from support.world import wait_for

PERMDASH = shlex.join([sys.executable, "-m", "permdash"])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Tmux:
    def __init__(self, socket):
        self.socket = str(socket)

    def __enter__(self):
        if not shutil.which("tmux"):
            skip_or_fail("tmux is not installed")
        return self

    def __exit__(self, *_):
        processes = []
        with suppress(subprocess.CalledProcessError, psutil.Error, ValueError):
            processes = psutil.Process(int(self.run("display-message", "-p", "#{pid}"))).children(
                recursive=True
            )
        subprocess.run(["tmux", "-S", self.socket, "kill-server"], capture_output=True)
        # They may still be writing to the scratch HOME.
        with suppress(AssertionError):
            wait_for(lambda: all(map(has_ended, processes)), seconds=5)

    def run(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    def open(self, command, width=48, height=30):
        size = ("-x", width, "-y", height)
        return TmuxPane(self, self.run("new-session", "-dP", "-F", "#D", *size, command).strip())


class TmuxPane:
    def __init__(self, server, pane_id):
        self.server, self.id = server, pane_id

    def beside(self, command, width=48):
        split = self.server.run("split-window", "-hP", "-F", "#D", "-l", width, "-t", self.id, command)
        return TmuxPane(self.server, split.strip())

    def ask(self, name):
        return self.server.run("display-message", "-p", "-t", self.id, f"#{{{name}}}").strip()

    @property
    def screen(self):
        return self.server.run("capture-pane", "-p", "-t", self.id)

    @property
    def styled_screen(self):
        return self.server.run("capture-pane", "-p", "-e", "-t", self.id)

    def press(self, *keys):
        self.server.run("send-keys", "-t", self.id, *keys)

    def type(self, text):
        self.press("-l", text)

    def shows(self, text):
        return " ".join(text.split()) in " ".join(self.screen.split())

    def wait_for(self, text):
        try:
            wait_for(lambda: self.shows(text))
        except AssertionError:
            panes = self.server.run("list-panes", "-a", "-F", "#D").split()
            screens = "".join(TmuxPane(self.server, each).screen for each in panes)
            raise AssertionError(f"{text!r} never appeared in pane {self.id} of:\n{screens}") from None
