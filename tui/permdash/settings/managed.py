"""Which of the managed sources applies, and how sure that is."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings import os_policy, wsl
from permdash.settings.files import Fault, Problem, SettingsFile, read_file, unreadable
from permdash.settings.places import Places, Scope

CLOUD_PROVIDERS = {
    "CLAUDE_CODE_USE_BEDROCK": "Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Vertex",
    "CLAUDE_CODE_USE_FOUNDRY": "Foundry",
}
_INHERITS = "wslInheritsWindowsSettings"
_NO_POLICY_KEYS = {_INHERITS, "managedSourcesBehavior"}

Source = tuple[str, list[SettingsFile]]
"""A name for people, and the files that are merged under it."""


@dataclass(frozen=True)
class Policy:
    files: tuple[SettingsFile, ...]
    """Every managed source found, in merge order; the outranked ones carry that as their problem."""
    source: str | None
    """The one that applies, for people."""
    uncertainties: tuple[str, ...]
    """Why the managed rules in effect may differ from those shown."""

    def __str__(self) -> str:
        if self.source:
            return " ".join((f"Managed settings come from {self.source}.", *self.uncertainties))
        if self.uncertainties:
            return " ".join(("Cannot tell which managed settings apply.", *self.uncertainties))
        return "No managed settings were found."


def folder_files(folder: Path) -> list[SettingsFile]:
    files = [read_file(Scope.MANAGED, folder / "managed-settings.json")]
    drop_ins = folder / "managed-settings.d"
    try:
        # JavaScript sorts by UTF-16 code unit.
        names = sorted(os.listdir(drop_ins), key=lambda name: name.encode("utf-16-be", "surrogatepass"))
    except (FileNotFoundError, NotADirectoryError):
        return files
    except OSError as error:
        return [*files, unreadable(SettingsFile(Scope.MANAGED, str(drop_ins), drop_ins), error)]
    paths = [drop_ins / name for name in names if name.endswith(".json") and not name.startswith(".")]
    return files + [read_file(Scope.MANAGED, path) for path in paths if not os.path.isdir(path)]


def find_policy(places: Places, folder: list[SettingsFile], config_dir: Path, user: SettingsFile) -> Policy:
    """The first source that holds a policy wins, and the rest are ignored."""
    server = read_file(Scope.MANAGED, config_dir / "remote-settings.json")
    sources = _local_sources(places, folder)
    files: list[SettingsFile] = []
    uncertainties: list[str] = []
    if server.problem:
        uncertainties.append(f"The server's cache, {server.short_name}, is unusable: {server.problem}.")
    elif server.data and (provider := _other_provider([user, *folder])):
        files.append(_outranked(server, f"ignored while {provider} is set"))
        uncertainties.append(
            f"The server's cache is left out, as {provider} is set here; a session without it uses it."
        )
    elif server.data:
        sources.insert(0, ("the server's cache", [server]))
        uncertainties.append("A cache does not prove that the server's policy still applies.")
    winner = None
    for name, group in sources:
        present = [file for file in group if file.document or file.problem]
        files += [_outranked(file, f"replaced by {winner}") if winner else file for file in present]
        winner = winner or (name if any(file.data.keys() - _NO_POLICY_KEYS for file in present) else None)
    uncertainties += [text for file in files for text in _uncertainties(file)]
    return Policy(tuple(files), winner, tuple(uncertainties))


def _local_sources(places: Places, folder: list[SettingsFile]) -> list[Source]:
    """Strongest first."""
    above, below = _each_alone(os_policy.machine_policy()), _each_alone(os_policy.user_policy())
    if wsl.is_wsl():
        above, below = _inherited_from_windows()
    return [*above, (short_path(places.managed_dir), folder), *below]


def _each_alone(files: list[SettingsFile]) -> list[Source]:
    return [(file.name, [file]) for file in files]


def _inherited_from_windows() -> tuple[list[Source], list[Source]]:
    """The sources above and below WSL's own folder. An administrator opts in, and for HKCU the user too."""
    machine, folder = wsl.registry_policy("HKLM"), folder_files(wsl.windows_folder())
    if not any(file.get(_INHERITS) is True for file in (machine, *folder)):
        return _each_alone([machine] if machine.problem and not machine.document else []), []
    user = wsl.registry_policy("HKCU")
    above = [*_each_alone([machine]), (str(wsl.windows_folder()), folder)]
    return above, _each_alone([user] if user.get(_INHERITS) is True else [])


def _uncertainties(file: SettingsFile) -> Iterator[str]:
    if file.problem and file.problem.fault is Fault.UNREADABLE:
        yield f"{file.short_name} {file.problem}."
    if file.get("policyHelper"):
        yield "A policyHelper program replaces them, and permdash cannot see its output."
    if file.get("managedSourcesBehavior"):
        yield f"{file.short_name} changes how managed sources combine, which is not followed here."


def _other_provider(files: list[SettingsFile]) -> str | None:
    for name in ("ANTHROPIC_BASE_URL", *CLOUD_PROVIDERS):
        values = (os.environ.get(name), *(file.get("env", name) for file in files))
        if any(value and value not in ("0", "false", "https://api.anthropic.com") for value in values):
            return name
    return None


def _outranked(file: SettingsFile, cause: str) -> SettingsFile:
    return replace(file, problem=file.problem or Problem(Fault.OUTRANKED, cause))


def find_config_dir(places: Places) -> Path:
    """The user's or a managed file can move the config folder through its `env` block."""
    files = [read_file(Scope.USER, places.config_dir / "settings.json"), *folder_files(places.managed_dir)]
    for file in reversed(files):
        moved = file.get("env", "CLAUDE_CONFIG_DIR")
        if moved and isinstance(moved, str) and "\0" not in moved and file.validated().loads:
            return places.project / moved
    return places.config_dir
