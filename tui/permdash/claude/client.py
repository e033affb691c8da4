"""The installed Claude Code program, asked only what it answers without a session."""

import json
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from permdash.programs import can_be_passed, ends_in_time, find_program, program_environment
from permdash.storage import private_file
from permdash.text import safe_line

SECTIONS = ("hard_deny", "soft_deny", "allow", "environment")
ANSWER_SECONDS = 10.0
_BRIEF_SECONDS = 1.0
_REPEAT_SECONDS = 60.0
_CRITIQUE_SECONDS = 300.0
# How doctor words the faults that cost one entry rather than the whole file.
_TOLERATED = r"\b(was|were) (skipped|ignored|removed|dropped)\b"
_COMPLAINT = r"- (.+?)(?: › (.+?))?: (.*)"
# Variables that colour the output, or put the client into a mode in which it reads other files.
_WITHHELD = r"FORCE_COLOR|CLICOLOR_FORCE|CLAUDE.*"
_NEEDED = (
    r"CLAUDE_CONFIG_DIR|CLAUDE_CODE_(?:GIT_BASH_PATH|TMPDIR|OAUTH_TOKEN|SKIP_\w+_AUTH|CERT_STORE|CLIENT_\w+"
    r"|PLUGIN_\w+_DIR|USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS))"
)
_FIXED = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "NO_COLOR": "1"}

Version = tuple[int, ...]


class ClientError(Exception):
    """The client gave no usable answer; the message is for people."""


@dataclass(frozen=True)
class Builtins:
    """One release's built-in auto mode rules, by section."""

    release: str
    rules: Mapping[str, tuple[str, ...]]


class Installation(NamedTuple):
    release: str | None
    builtins: Builtins | None
    failure: str | None = None


class Complaint(NamedTuple):
    """Why the client discards a settings file: the dotted key at fault, if any, and its words."""

    key: str
    message: str


class _Question(NamedTuple):
    program: object
    asked: float
    answer: Future[Installation]

    @property
    def is_worth_repeating(self) -> bool:
        failed = self.answer.done() and self.answer.result().failure is not None
        return failed and time.monotonic() > self.asked + _REPEAT_SECONDS


def parse_version(release: str) -> Version:
    return tuple(map(int, release.split(".")))


class Client:
    def __init__(self, program: str | None, cache: Path) -> None:
        self.closed = threading.Event()
        """Set it to end whatever the client is still doing."""
        self._program = program or "claude"
        self.cache = cache
        self.unanswered: dict[object, str] = {}
        """Questions that failed, and how, so that a hanging client is waited for once."""
        self._question: _Question | None = None
        self._asking = threading.Lock()

    @property
    def path(self) -> Path | None:
        return find_program(self._program)

    def installation(self, *, wait_for_client: bool = True) -> Installation:
        """Asked again when the program on disk has changed, or some time after a failure.

        Unless `wait_for_client`, a slow client is left to answer in the background.
        """
        with self._asking:
            question, path = self._question, self.path
            program = path and (path.resolve(), path.stat().st_mtime_ns)
            if not question or question.program != program or question.is_worth_repeating:
                question = self._question = _Question(program, time.monotonic(), Future())
                threading.Thread(target=self._ask, args=(question.answer,), daemon=True).start()
        try:
            return question.answer.result(
                None if wait_for_client else question.asked + _BRIEF_SECONDS - time.monotonic()
            )
        except TimeoutError:
            return Installation(None, None, f"{self._program} has not answered yet")

    def _ask(self, answer: Future[Installation]) -> None:
        release = None
        try:
            release = self._release()
            answer.set_result(Installation(release, self._builtins(release)))
        except (ClientError, OSError) as error:
            answer.set_result(Installation(release, None, str(error)))

    def _release(self) -> str:
        found = re.match(r"\d+\.\d+\.\d+", self._run("--version"))
        if not found:
            raise ClientError(f"{self._program} --version printed no version")
        return found[0]

    def _builtins(self, release: str) -> Builtins:
        cached = self.cache / f"builtins-{release}.json"
        with suppress(OSError, ClientError):
            return _parse_builtins(release, cached.read_text("utf-8", "replace"))
        # An empty config folder keeps the person's own files out of it, broken or not.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            answer = self._run("auto-mode", "defaults", cwd=Path(empty), env={"CLAUDE_CONFIG_DIR": empty})
        builtins = _parse_builtins(release, answer)
        with suppress(OSError):
            private_file(cached).write_text(answer, "utf-8")
        return builtins

    def discarded_files(
        self, project: Path, flag: Path | None, env: Mapping[str, str]
    ) -> dict[str, Complaint]:
        """Ask `claude doctor` which settings files it would discard whole, by path."""
        report = self._run(*(("--settings", str(flag)) if flag else ()), "doctor", cwd=project, env=env)
        return _parse_report(report)

    def critique(self, cancelled: threading.Event, env: Mapping[str, str]) -> str:
        """A model's review of the user's rules. It needs a login and spends tokens."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            arguments = ("auto-mode", "critique")
            return self._run(*arguments, cwd=Path(empty), env=env, seconds=_CRITIQUE_SECONDS, stop=cancelled)

    def manage_plugins(self, *arguments: str, env: Mapping[str, str]) -> None:
        """Run `claude plugin …`, away from any project's settings."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            self._run("plugin", *arguments, cwd=Path(empty), env=env)

    def _run(
        self,
        *arguments: str,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        seconds: float | None = None,
        stop: threading.Event | None = None,
    ) -> str:
        program = self.path
        if not program:
            raise ClientError(f"{self._program} is not installed")
        name = f"claude {arguments[-1]}"
        if not can_be_passed(program, arguments):
            raise ClientError(f"{name} cannot be run: cmd.exe would misread one of its paths")
        # Files, not pipes: a hung client's children would hold a pipe open after it is killed.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    [program, *arguments],
                    cwd=cwd,
                    env={**_inherited_environment(), **(env or {}), **_FIXED},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise ClientError(f"{name} could not start: {error.strerror}") from error
            if not ends_in_time(process, seconds or ANSWER_SECONDS, self.closed, stop or self.closed):
                raise ClientError(
                    f"{name} was cancelled" if stop and stop.is_set() else f"{name} did not answer"
                )
            output.seek(0)
            errors.seek(0)
            answer, complaint = (stream.read(1 << 22).decode(errors="replace") for stream in (output, errors))
        if process.returncode:
            raise ClientError(f"{name} failed: {safe_line((complaint or answer).strip())[:300]}")
        return answer


def _inherited_environment() -> dict[str, str]:
    inherited = program_environment().items()
    return {
        name: text
        for name, text in inherited
        if re.fullmatch(_NEEDED, name) or not re.fullmatch(_WITHHELD, name)
    }


def _parse_report(report: str) -> dict[str, Complaint]:
    """The files that doctor's report says are discarded. A report that is not understood is an error."""
    report = report.replace("\r\n", "\n")
    if not report.lstrip().startswith("Claude Code doctor"):
        raise ClientError("claude doctor printed no report")
    before, _, rest = report.partition("\nInvalid settings\n")
    section, _, after = rest.partition("\n\n")
    lines = [line for line in section.split("\n") if line and not line.startswith(" ")]
    complaints = [found for line in lines if (found := re.fullmatch(_COMPLAINT, line))]
    complains_elsewhere = re.search(
        r"(?i)invalid settings|\.json ›|settings(\.local)?\.json: ", before + after
    )
    if complains_elsewhere or len(complaints) < len(lines) or "\x1b" in report:
        raise ClientError("claude doctor printed a report in an unknown form")
    discarded: dict[str, Complaint] = {}
    for path, key, message in (found.groups("") for found in complaints):
        if not re.search(_TOLERATED, message):
            discarded.setdefault(path, Complaint(safe_line(key), safe_line(message)))
    return discarded


def _parse_builtins(release: str, answer: str) -> Builtins:
    try:
        lists: dict[str, Any] = json.loads(answer)
        rules = {section: lists.get(section, []) for section in SECTIONS}
        if rules["soft_deny"] and all(isinstance(texts, list) for texts in rules.values()):
            return Builtins(release, {section: tuple(map(str, texts)) for section, texts in rules.items()})
    except (ValueError, AttributeError):
        pass
    raise ClientError("claude auto-mode defaults printed no rules")
