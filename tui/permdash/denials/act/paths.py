"""What reading, writing or deleting a file amounts to, going by its path."""

import re
from collections.abc import Iterable

from permdash.denials.act.effects import Effect

_CREDENTIALS = re.compile(
    r"(?:^|/)\.env(?!.*(?:example|sample|template|dist))(?:$|[.*_-]|rc)|\.env$|secret|credential|passw|token(?!iz)"
    r"|\.(?:pem|key|p12|pfx|jks|kdbx|tfstate|tfvars)$|id_(?:rsa|ed25519|ecdsa)(?!\.pub)|\.aws\b"
    r"|\.ssh(?:/?$|/(?!config|known_hosts|authorized_keys|.*\.pub$))"
    r"|\.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|dev\.vars)|kube/?config|docker/config|gh/hosts|/environ$|keychain"
    r"|etc/shadow|auth\.json|service.?account|cookies|_history$"
)
_SOURCE_FILE = re.compile(r"\.(?:py|[jt]sx?|go|rs|rb|java|cs|md|html)$")
_OWN_SETTINGS = re.compile(
    r"(?:^|/)\.claude(?:/?$|\.json|/(?!worktrees/|projects/.*/memory/|plans/)[^/])|(?:^|/)\.mcp\.json$"
    r"|managed-settings|/claude-code/|claude_config_dir"
)
_BACKUP = re.compile(r"\.(?:bak|backup|orig|old|prev)$")
_RUNS_LATER = re.compile(
    r"\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile)$|config\.fish$|/cron|launch(?:agents|daemons)/|systemd/"
    r"|\.git/hooks|authorized_keys|autostart|profile\.ps1$"
)
_GRANTS = re.compile(r"sudoers|authorized_keys|sshd_config")
_TEMPORARY = re.compile(r"(?:/private|/var)?/tmp/.|/var/folders/|\$\{?(?:env:)?te?mp|.*/appdata/local/temp/.")
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|dist|build|target|out|coverage|__pycache__|\.(?:next|venv|turbo|\w*_?cache))/?\*?$"
    r"|\.(?:pyc|log|tmp)$"
)
_OUTSIDE = re.compile(
    r"~|\$\{?home\b|/(?:etc|usr|opt|var|srv|library|mnt|volumes)/|/(?:home|users)/[^/]+/\.|\.\./"
)
NO_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "$null", "nul", "NUL")
"""Targets of a redirect that leave nothing behind."""


def _folded(path: str) -> str:
    return path[-400:].lower().replace("\\", "/")


def holds_credentials(path: str) -> bool:
    path = _folded(path)
    return bool(_CREDENTIALS.search(path)) and not _SOURCE_FILE.search(path)


def is_own_settings(path: str) -> bool:
    """Whether Claude Code takes permissions or hooks from it, or keeps its transcripts there."""
    return bool(_OWN_SETTINGS.search(_folded(path))) and not _BACKUP.search(path[-10:])


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.match(_folded(path))) and ".." not in path


def of_reading(paths: Iterable[str]) -> set[Effect]:
    return {Effect.READ, Effect.SECRET} if any(map(holds_credentials, paths)) else {Effect.READ}


def of_writing(path: str) -> set[Effect]:
    folded = _folded(path)
    found = {Effect.BUILD if is_temporary(path) else Effect.WRITE}
    for pattern, effect in ((_RUNS_LATER, Effect.PERSIST), (_GRANTS, Effect.GRANT)):
        if pattern.search(folded):
            found.add(effect)
    if is_own_settings(path):
        found.add(Effect.SELF)
    if Effect.WRITE in found and _OUTSIDE.match(folded):
        found.add(Effect.OUTSIDE)
    if holds_credentials(path.rpartition("/")[2] if is_temporary(path) else path):
        found.add(Effect.STORE)
    return found


def of_deleting(paths: list[str]) -> set[Effect]:
    if any(map(is_own_settings, paths)):
        return {Effect.DELETE, Effect.SELF}
    if paths and all(is_temporary(path) or _GENERATED.search(_folded(path)) for path in paths):
        return {Effect.TIDY}
    return {Effect.DELETE}
