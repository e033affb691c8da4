"""Installs, updates and removes the mod.

It is a copy in Claude Code's config folder, so it stays whole when permdash is moved, updated or removed.
"""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path

from permdash.claude.client import Client, ClientError
from permdash.claude.sessions import live_sessions
from permdash.retry.mod.policy import NAME, PLUGIN_ID, why_ruled_out
from permdash.settings.files import SettingsFile
from permdash.settings.managed import find_config_dir
from permdash.settings.places import Places, Scope
from permdash.settings.setup import Setup, load_setup
from permdash.settings.verification import verified

_DESCRIPTION = "Puts an approval from permdash in the prompt box. It never submits it."
_LEFTOVER_SECONDS = 60


class ModError(Exception):
    """The mod could not be installed or removed; the message is for people."""


@dataclass(frozen=True)
class ModStatus:
    installed: bool
    stale: bool
    """Its files differ from this permdash's."""
    obstacle: str | None
    """A clause that says why it cannot work here."""
    folder: Path
    settings: Path
    """The file in which Claude Code records it."""


class Mod:
    """The mod in one config folder. Its methods block, so the pane calls them in a thread."""

    def __init__(self, places: Places, client: Client) -> None:
        self.places, self.client = places, client
        self.config_dir = find_config_dir(places)
        self.folder = self.config_dir / NAME
        self.mailbox = self.folder / "mailbox"
        self.installed_at = 0.0

    @cached_property
    def _template(self) -> str:
        return resources.files(__package__).joinpath("register.js").read_text("utf-8")

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self._template.encode()).hexdigest()[:12]

    def setup(self, project: str | None = None) -> Setup:
        return load_setup(self.places.for_project(project or self.places.project))

    def status(self) -> ModStatus:
        setup = verified(self.setup(), self.client)
        user = setup.file_for(Scope.USER)
        installed = user.get("enabledPlugins", PLUGIN_ID) is True
        stale = installed and bool(self._outdated())
        return ModStatus(installed, stale, why_ruled_out(setup), self.folder, Path(user.name))

    def install(self) -> None:
        """Installs or updates the mod. A first installation that fails leaves nothing behind."""
        user = self._user_settings()
        is_new = not self._is_declared_in(user)
        try:
            self._write()
            self._manage("marketplace", "add", str(self.folder))
            self._manage("install", PLUGIN_ID)
            self.installed_at = time.time()
        except (ClientError, OSError) as error:
            if is_new:
                with suppress(ModError):
                    self.remove()
            raise ModError(f"The mod was not installed: {error}") from error

    def remove(self) -> None:
        user = self._user_settings()
        try:
            if user.get("enabledPlugins", PLUGIN_ID) is not None:
                self._manage("uninstall", PLUGIN_ID)
            if self._is_declared_in(user):
                self._manage("marketplace", "remove", NAME)
        except ClientError as error:
            raise ModError(f"The mod was not removed: {error}") from error
        # Only what permdash wrote goes, in case the folder holds something else.
        for part in {Path(name).parts[0] for name in self._files()} | {self.mailbox.name}:
            shutil.rmtree(self.folder / part, ignore_errors=True)
        with suppress(OSError):
            self.folder.rmdir()

    def refresh(self) -> None:
        """Brings a mod that the person installed up to date with this permdash. It installs nothing."""
        with suppress(ClientError, OSError):
            if self._is_declared_in(self.setup().file_for(Scope.USER)):
                self._drop_leftovers()
                stale = self._outdated()
                self._write()
                if stale:
                    self._manage("update", PLUGIN_ID)

    def _user_settings(self) -> SettingsFile:
        user = self.setup().file_for(Scope.USER)
        if not user.loads:
            raise ModError(f"Nothing changed: mend {user.short_name} first ({user.problem}).")
        return user

    def _is_declared_in(self, user: SettingsFile) -> bool:
        path = user.get("extraKnownMarketplaces", NAME, "source", "path")
        return isinstance(path, str) and Path(path).resolve() == self.folder.resolve()

    def _manage(self, *arguments: str) -> None:
        self.client.manage_plugins(*arguments, env=self.places.client_env)

    def _files(self) -> dict[str, str]:
        listing = {"name": NAME, "owner": {"name": NAME}, "plugins": [{"name": NAME, "source": "./mod"}]}
        script = self._template.replace("'{version}'", json.dumps(self.version))
        return {
            ".claude-plugin/marketplace.json": json.dumps(listing),
            "mod/.claude-plugin/plugin.json": json.dumps({"name": NAME, "description": _DESCRIPTION}),
            "mod/hooks/hooks.json": json.dumps({"modules": ["./register.js"]}),
            "mod/hooks/register.js": script.replace("'{mailbox}'", json.dumps(str(self.mailbox))),
        }

    def _outdated(self) -> dict[Path, bytes]:
        files = {self.folder / name: text.encode() for name, text in self._files().items()}
        return {path: data for path, data in files.items() if not path.is_file() or path.read_bytes() != data}

    def _write(self) -> None:
        for path, data in self._outdated().items():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Replaced in one step, so that a session that starts now never loads half a file.
            draft = path.with_suffix(".new")
            draft.write_bytes(data)
            draft.replace(path)
        self.mailbox.mkdir(mode=0o700, exist_ok=True)

    def _drop_leftovers(self) -> None:
        inboxes = {each.inbox_name for each in live_sessions(self.config_dir).values()}
        for path in self.mailbox.glob("*"):
            if path.stem not in inboxes and path.stat().st_mtime < time.time() - _LEFTOVER_SECONDS:
                path.unlink(missing_ok=True)
