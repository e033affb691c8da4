"""The files and folders that no allow rule lets Claude write."""

import re
from collections.abc import Iterable

from permdash.phrases import word_set

_FOLDERS = (
    r"\.git|\.claude(?!/worktrees/)|\.vscode|\.idea|\.husky|\.cargo|\.devcontainer|\.yarn|\.mvn|\.config/git"
)
_FILES = word_set("""
    .gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile
    .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs
    .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml
    lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties
    maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json .claude.json
""")
_ALIASED_ON_WINDOWS = r"[^/]*(?:~\d[^/]*|[. ]$|\.\.\.(?=/)|\.(?:con|prn|aux|nul|com\d|lpt\d)$)"
_PROTECTED = re.compile(
    rf"(?<=/)(?:(?:{_FOLDERS})(?=/|$)|(?:{'|'.join(map(re.escape, sorted(_FILES)))})$|{_ALIASED_ON_WINDOWS})",
    re.IGNORECASE,
)


def protection(paths: Iterable[str]) -> str | None:
    """Why writing here always needs approval."""
    for path in paths:
        if found := _PROTECTED.search(path.replace("\\", "/")):
            return f"{found[0]} is a protected path"
    return None
