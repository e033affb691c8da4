"""What only the installed client knows: its built-in rules, and which files it discards."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from permdash.claude.client import Client, ClientError
from permdash.settings.files import Fault, Problem, SettingsFile, read_file
from permdash.settings.places import Scope
from permdash.settings.schema import LIST_KEYS
from permdash.settings.setup import NOT_ASKED, Setup
from permdash.storage import private_file

_VERDICTS_FILE = "loading.json"
_VERDICTS_KEPT = 500
# In 2.1.198, doctor opens a dialog and waits.
_FIRST_KNOWN_TO_REPORT = (2, 1, 246)

Verdicts = dict[str, list[str]]
"""By release and content: the key at fault and the client's words, or nothing for a file that loads."""


def verified(setup: Setup, client: Client, *, wait_for_client: bool = True) -> Setup:
    """The setup, with the client's built-in rules and its verdict on each file.

    `claude doctor` is asked only about content in doubt, and once, since on macOS it writes to the
    Keychain. Unless `wait_for_client`, only the answers that it gave earlier count.
    """
    release, builtins, failure = client.installation(wait_for_client=wait_for_client)
    setup = setup.with_client(release, builtins)
    verdicts = _read_verdicts(client)
    unknown = _unjudged(setup, verdicts)
    question = tuple(_key(setup, file) for file in unknown)
    failure = failure or client.unanswered.get(question)
    if unknown and wait_for_client and not failure:
        try:
            verdicts |= _ask_doctor(setup, client, unknown)
            _write_verdicts(client, verdicts)
        except ClientError as error:
            failure = client.unanswered[question] = str(error)
    files = tuple(_judged(file, verdicts.get(_key(setup, file))) for file in setup.files)
    pending = NOT_ASKED if _unjudged(setup, verdicts) else None
    return replace(setup, files=files, unverified=failure or pending)


def _in_doubt(file: SettingsFile) -> dict[str, Any]:
    """The part of a file that only the client can judge: not the lists, which change from day to day."""
    doubtful = dict(file.data)
    for block in ("permissions", "autoMode"):
        if isinstance(values := doubtful.get(block), dict):
            doubtful[block] = {name: values[name] for name in values if (block, name) not in LIST_KEYS}
            if not doubtful[block]:
                del doubtful[block]
    return doubtful


def _key(setup: Setup, file: SettingsFile) -> str:
    digest = hashlib.sha256(json.dumps(_in_doubt(file), sort_keys=True).encode()).hexdigest()
    return f"{setup.release} {file.scope} {digest}"


def _unjudged(setup: Setup, verdicts: Verdicts) -> list[SettingsFile]:
    files = [file for file in setup.loaded() if file.scope is not Scope.MANAGED and _in_doubt(file)]
    return [file for file in files if _key(setup, file) not in verdicts]


def _judged(file: SettingsFile, verdict: list[str] | None) -> SettingsFile:
    if not verdict or file.problem:
        return file
    key, message = verdict
    problem = Problem(Fault.SCHEMA, f"{key}: {message}" if key else message, keys=tuple(key.split(".")))
    return replace(file, problem=problem)


def _ask_doctor(setup: Setup, client: Client, files: list[SettingsFile]) -> Verdicts:
    if setup.older_than(*_FIRST_KNOWN_TO_REPORT):
        raise ClientError(f"release {setup.release} cannot be asked which files it loads")
    flag = next((file for file in files if file.scope is Scope.FLAG), None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        flag_path = flag.path if flag else None
        if flag and flag.document and not flag_path:
            # As a file, inline JSON has a name in the report and stays out of the process list.
            flag_path = Path(scratch, "settings.json")
            flag_path.write_bytes(flag.document.raw)
        folder = setup.places.project if os.path.isdir(setup.places.project) else Path(scratch)
        discarded = client.discarded_files(folder, flag_path, setup.places.client_env)
    complaints = {os.path.realpath(folder / path): complaint for path, complaint in discarded.items()}
    if any(path != os.path.realpath(flag_path or folder) and not os.path.exists(path) for path in complaints):
        raise ClientError("claude doctor complained of a file that cannot be found")
    verdicts = {}
    for file in files:
        # A file that changed while the client read it is asked about again.
        if not file.path or read_file(file.scope, file.path).document == file.document:
            complaint = complaints.get(os.path.realpath(file.path or str(flag_path)))
            verdicts[_key(setup, file)] = [complaint.key, complaint.message] if complaint else []
    return verdicts


def _read_verdicts(client: Client) -> Verdicts:
    try:
        return dict(json.loads((client.cache / _VERDICTS_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _write_verdicts(client: Client, verdicts: Verdicts) -> None:
    with suppress(OSError):
        newest = dict(list(verdicts.items())[-_VERDICTS_KEPT:])
        private_file(client.cache / _VERDICTS_FILE).write_text(json.dumps(newest))
