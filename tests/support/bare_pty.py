"""A program on a bare pseudo-terminal, with no multiplexer that permdash could paste through."""

import os
import re
import subprocess
import threading
from contextlib import suppress

from support.world import wait_for

_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\s+")


class BarePty:
    """It has no screen: `shows` looks at all that was written since the last key, white space aside."""

    def __init__(self, command, width=120, height=40):
        import pty
        import termios

        self._master, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (height, width))
        self._output = b""
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        self.process = subprocess.Popen(["setsid", "--ctty", "sh", "-c", f"exec {command}"], **streams)
        os.close(terminal)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(OSError):
            while data := os.read(self._master, 65536):
                self._output += data

    def type(self, text):
        self._output = b""
        os.write(self._master, text.encode())

    def press(self, *keys):
        self.type("".join({"Enter": "\r", "Escape": "\x1b"}.get(key, key) for key in keys))

    @property
    def screen(self):
        return _CONTROLS.sub("", self._output.decode(errors="replace"))

    def shows(self, text):
        return "".join(text.split()) in self.screen

    def wait_for(self, text):
        try:
            wait_for(lambda: self.shows(text))
        except AssertionError:
            raise AssertionError(f"{text!r} never appeared in:\n{self.screen[-3000:]}") from None
