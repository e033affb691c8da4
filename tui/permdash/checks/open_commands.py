"""Command patterns whose wildcard stands where the code to run is named."""

import re
from collections.abc import Sequence

from permdash.phrases import word_set
from permdash.rules.runners import program_name

# By the words that start it: how many operands come before the command that it runs.
_LAUNCHERS = {
    name.strip(): operands
    for operands, names in (
        (0, "uv run, uv tool run, uvx, poetry run, pipenv run, pdm run, hatch run, pixi run, rye run"),
        (0, "conda run, mamba run, pipx run, bundle exec, go run, npx, bunx, pnpx, npm exec, pnpm exec"),
        (0, "pnpm dlx, yarn exec, yarn dlx, bun x, bun run, deno run, mise exec, mise x, nix run"),
        (0, "devbox run, sudo, doas, env, xargs, time, nohup, nice, exec, wsl, xcrun, adb shell"),
        (
            0,
            "nix develop, nix shell, git bisect run, git submodule foreach, tmux new-session, tmux send-keys",
        ),
        (0, "doppler run, op run, railway run, infisical run, dotenvx run, micromamba run, volta run"),
        (0, "dotenv, cross-env, watch, parallel, setsid, caffeinate, xvfb-run, winpty"),
        (0, "docker run, podman run, docker container run"),
        (1, "docker exec, podman exec, kubectl exec, kubectl run, ssh, timeout, flock, direnv exec"),
        (1, "docker compose run, docker compose exec, docker-compose run, docker-compose exec"),
    )
    for name in names.split(",")
}
_LEADS = {
    " ".join(words[:end]): " ".join(words[end:])
    for words in map(str.split, reversed(_LAUNCHERS))
    for end in range(1, len(words))
}
"""The start of a launcher's name, such as `uv`, and the rest of it."""
_SHELLS = word_set("sh bash zsh dash fish")
# By interpreter: the option after which the code follows.
_INLINE = {
    **dict.fromkeys((*_SHELLS, "python"), "-c"),
    **dict.fromkeys(
        word_set("node tsx ts-node ruby perl lua rscript osascript bun julia groovy elixir"), "-e"
    ),
    **dict.fromkeys(("powershell", "pwsh"), "-Command"),
    "php": "-r",
    "cmd": "/c",
    "nix-shell": "--run",
}
_CODE_FOLLOWS = re.compile(
    r"(?i)-|-[il]*c|-[emr]|-p|--eval|--run|-command|-file|-encodedcommand|/+[ck]|<<-?\S*"
)
_TAKE_A_VALUE = word_set("""
    --with --python --project --directory --extra --group --package --from -n --name -u --user -v --volume
    -e --env -w --workdir -p --network --platform -o -l -I -P --namespace -executionpolicy
""")
CONTEXT_OPTIONS = word_set("""
    -C --git-dir --work-tree --context --namespace --kubeconfig --profile --region --project --directory
    --filter --prefix --cwd -chdir
""")
"""Before a subcommand, these choose where a program acts, and leave it open what it does."""
# What these run is not a command line.
_OWN_ENDINGS = {
    **dict.fromkeys(("docker run", "podman run", "docker container run"), "-v /:/host alpine sh x.sh"),
    **dict.fromkeys(("npx", "bunx", "pnpx", "uvx", "pnpm dlx", "yarn dlx", "pipx run"), "any-package"),
    "go run": "x.go",
    "bun run": "x.ts",
    "deno run": "x.ts",
    **dict.fromkeys(("nix develop", "nix shell"), "-c sh x.sh"),
    "mise exec": "-- sh x.sh",
    "mise x": "-- sh x.sh",
}


def open_ending(words: Sequence[str]) -> str | None:
    """For a pattern of these words and then a wildcard: an ending that runs a script of the caller's choice.

    None if the words name the code that runs.
    """
    words = list(words)
    while words and re.match(r"\w+=", words[0]):
        words.pop(0)
    if not words:
        return "sh x.sh"
    name = program_name(words[0].strip("\"'").lower())
    words = without_context(words)
    start = [name, *words[1:3]]
    for length in range(len(start), 0, -1):
        if (launcher := " ".join(start[:length])) in _LAUNCHERS:
            return _after_launcher(launcher, words[length:])
    # Version managers, vaults and container tools share this subcommand. An operand may precede `--`.
    if words[1:2] == ["exec"] and (len(words) == 2 or words[-1] == "--"):
        return "sh x.sh"
    if name in _INLINE:
        return _after_interpreter(name, words[1:])
    if len(words) < 3 and (rest := _LEADS.get(" ".join(start))):
        return f"{rest} {_after_launcher(' '.join((*start, rest)), [])}"
    return None


def without_context(words: Sequence[str]) -> list[str]:
    """A command without the options that choose a folder, a cluster or an account."""
    length = 2 if list(words[:2]) == ["docker", "compose"] else 1
    head, rest = words[:length], words[length:]
    short = ("-f", "-n", "-p") if words[0] in ("docker", "kubectl", "helm", "docker-compose") else ()
    while rest and rest[0].partition("=")[0] in (*CONTEXT_OPTIONS, *short):
        rest = rest[1 if "=" in rest[0] else 2 :]
    return [*head, *rest]


def _after_launcher(launcher: str, words: list[str]) -> str | None:
    operands = _LAUNCHERS[launcher]
    while words and (operands or words[0].startswith("-")):
        word = words.pop(0)
        if not word.startswith("-"):
            operands -= 1
        elif word in _TAKE_A_VALUE or (launcher, word) in (("ssh", "-i"), ("wsl", "-d")):
            if not words:
                return f"x {'x ' * operands}sh x.sh"
            words.pop(0)
    if words:
        return open_ending(words)
    operand = "5 " if launcher == "timeout" else "x "
    return _OWN_ENDINGS.get(launcher, f"{operand * operands}sh x.sh")


def _after_interpreter(name: str, words: list[str]) -> str | None:
    for position, word in enumerate(words):
        if _CODE_FOLLOWS.fullmatch(word):
            code = " ".join(words[position + 1 :])
            if not code:
                return "x"
            # Inside a quote that is still open, the code can go on in any way.
            return f"; x{code[0]}" if code[0] in "'\"" and code.count(code[0]) % 2 else None
        is_value = position and words[position - 1].lower() in _TAKE_A_VALUE
        if not (word.startswith("-") or is_value) or word in ("--version", "-V", "-v", "--check", "-n", "-l"):
            return None
    return f"{_INLINE[name]} x"
