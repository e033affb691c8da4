"""Whether this set-up is ready for auto mode, as a checklist."""

import os
from dataclasses import dataclass

from permdash.checks.model import listed
from permdash.checks.presets import Preset, presets
from permdash.phrases import short_path
from permdash.rules.auto_mode import FIRST_WITH_AUTO_MODE, FIRST_WITH_HARD_DENY, merge
from permdash.rules.matcher import Matcher
from permdash.rules.switches import StartMode, Switch, auto_mode_disabler, default_mode, start_mode
from permdash.settings.managed import CLOUD_PROVIDERS
from permdash.settings.setup import Setup

_PROVIDER_SWITCH = "CLAUDE_CODE_ENABLE_AUTO_MODE"


@dataclass(frozen=True)
class Criterion:
    title: str
    ok: bool | None
    """None where permdash cannot tell, or there is no right answer."""
    detail: str


def readiness(matcher: Matcher) -> list[Criterion]:
    setup = matcher.setup
    return [
        _client(setup),
        _files(setup),
        _availability(auto_mode_disabler(setup)),
        _provider(setup),
        _starts_in_auto(default_mode(setup), start_mode(setup)),
        _builtins(setup),
        _instructions(setup),
        *map(_guards, presets(matcher)),
    ]


def _client(setup: Setup) -> Criterion:
    title = "Client version"
    if setup.release is None:
        return Criterion(title, None, f"Unknown: {setup.unverified}.")
    if setup.older_than(*FIRST_WITH_AUTO_MODE):
        return Criterion(title, False, f"{setup.release} has no auto mode. Run claude update.")
    if setup.older_than(*FIRST_WITH_HARD_DENY):
        return Criterion(title, False, f"{setup.release} has no hard_deny rules. Run claude update.")
    return Criterion(title, True, f"{setup.release} has auto mode.")


def _files(setup: Setup) -> Criterion:
    title = "Settings load"
    if broken := [file.short_name for file in setup.files if file.is_broken]:
        return Criterion(title, False, f"Not in effect: {listed(broken)}.")
    if setup.unverified:
        return Criterion(title, None, f"Loading unverified: {setup.unverified}.")
    return Criterion(title, True, "The client accepts every file.")


def _availability(disabler: Switch) -> Criterion:
    title = "Auto mode is not disabled"
    if disabler.file:
        return Criterion(title, False, f"disableAutoMode is set in {disabler.file.short_name}.")
    return Criterion(
        title, True, "No file disables it. permdash cannot see your plan, model or admin console."
    )


def _provider(setup: Setup) -> Criterion:
    title = "Provider switch"
    provider = next((name for switch, name in CLOUD_PROVIDERS.items() if setup.is_switched_on(switch)), None)
    if provider is None:
        return Criterion(title, True, "Not needed: no Bedrock, Vertex or Foundry is set here.")
    if setup.release is None:
        return Criterion(title, None, f"Before 2.1.207, {provider} needs {_PROVIDER_SWITCH}=1.")
    if setup.older_than(2, 1, 158):
        return Criterion(title, False, f"Auto mode on {provider} needs 2.1.158 or later.")
    if not setup.older_than(2, 1, 207):
        return Criterion(title, True, f"{provider} needs none in this release.")
    is_on = setup.is_switched_on(_PROVIDER_SWITCH)
    return Criterion(title, is_on, f"In this release {provider} needs {_PROVIDER_SWITCH}=1.")


def _starts_in_auto(mode: Switch, start: StartMode) -> Criterion:
    title = "Sessions start in auto mode"
    if mode.file and mode.value == "auto":
        return Criterion(title, True, f"Set in {mode.file.short_name}.")
    if start.mode == "auto" and not start.otherwise:
        return Criterion(title, True, f"They start in auto mode, {start.why}.")
    met = None if start.otherwise else False
    if skipped := next((each for each in mode.written if each.value == "auto"), None):
        return Criterion(title, met, f"Set in {skipped.file.short_name}, but {skipped.ignored}.")
    if mode.file:
        return Criterion(title, False, f"{mode.file.short_name} starts them in {mode.value}.")
    advice = 'To be sure of auto, set defaultMode to "auto" in your user settings.'
    return Criterion(title, met, f"They start in {start.summary} mode. {advice}")


def _builtins(setup: Setup) -> Criterion:
    sections = merge(setup)
    off = [name for name in ("hard_deny", "soft_deny") if not sections[name].builtins_on]
    detail = f"No $defaults in {' or '.join(off)}." if off else "hard_deny and soft_deny have them."
    return Criterion("Built-in blocks are on", not off, detail)


def _instructions(setup: Setup) -> Criterion:
    project = setup.places.project
    names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
    paths = [setup.places.managed_dir / "CLAUDE.md", setup.config_dir / "CLAUDE.md"]
    paths += [folder / name for folder in (*reversed(project.parents), project) for name in names]
    found = [short_path(path) for path in dict.fromkeys(paths) if os.path.isfile(path)]
    detail = f"The classifier also reads {listed(found)}, and what they import." if found else "None found."
    return Criterion("CLAUDE.md files", None, detail)


def _guards(preset: Preset) -> Criterion:
    open_ = [guard.title for guard in preset.guards if not guard.covered]
    covered = f"{len(preset.guards) - len(open_)} of {len(preset.guards)} guards are covered."
    if bash_alone := [guard.title for guard in preset.guards if guard.misses_powershell]:
        covered += f" Not in PowerShell: {listed(bash_alone)}."
    gap = f"Open: {listed(open_, 3)}. The Guards tab adds them."
    return Criterion(preset.name, not open_, f"{covered} {gap}" if open_ else covered)
