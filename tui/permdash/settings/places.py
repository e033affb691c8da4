"""Where Claude Code looks for its files."""

import os
import sys
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path


class Scope(StrEnum):
    """In falling order of precedence."""

    MANAGED = "managed"
    FLAG = "--settings"
    LOCAL = "local"
    PROJECT = "project"
    USER = "user"

    @property
    def editable(self) -> bool:
        return self not in (Scope.MANAGED, Scope.FLAG)

    @property
    def in_repository(self) -> bool:
        return self in (Scope.LOCAL, Scope.PROJECT)


@dataclass(frozen=True)
class Places:
    project: Path
    home: Path
    config_dir: Path
    """Before any redirection by a settings file; `Setup.config_dir` is the folder in effect."""
    managed_dir: Path
    flag: str | None = None
    """What was given as `--settings`: an absolute path, or JSON."""

    @classmethod
    def find(
        cls, project: str | None = None, flag: str | None = None, managed: str | None = None
    ) -> "Places":
        managed = managed or os.environ.get("PERMDASH_MANAGED_DIR")
        return cls(
            project=Path(project or ".").resolve(),
            home=Path.home(),
            config_dir=Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute(),
            managed_dir=Path(os.path.abspath(managed)) if managed else system_managed_dir(),
            flag=flag if not flag or is_inline(flag) else os.path.abspath(flag),
        )

    def for_project(self, project: Path | str) -> "Places":
        return replace(self, project=Path(project))

    @property
    def managed_is_draft(self) -> bool:
        """Whether the managed folder is one that Claude Code itself does not read."""
        return self.managed_dir != system_managed_dir()

    @property
    def client_env(self) -> dict[str, str]:
        """The variables that make the client look where these places do."""
        moved = self.config_dir != self.home / ".claude"
        return {"CLAUDE_CONFIG_DIR": str(self.config_dir)} if moved else {}


def is_inline(flag: str) -> bool:
    return flag.lstrip().startswith("{")


def system_managed_dir() -> Path:
    folders = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
    return Path(folders.get(sys.platform, "/etc/claude-code"))
