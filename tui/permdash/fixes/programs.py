"""What permdash knows of common programs, to name a command's action as a person would."""

import re
from collections.abc import Sequence

from permdash.phrases import word_set

INTERPRETERS = word_set(
    "sh bash zsh dash fish python node ruby perl php lua tsx pwsh eval source . osascript"
)
RUNNERS = (
    *("npx", "bunx", "uvx", "python -m", "uv run", "poetry run", "bundle exec", "npm exec", "pnpm exec"),
    *("pnpm dlx", "yarn dlx"),
)
"""What follows one of these is another program."""
GENERAL_PROGRAMS = word_set("""
    cat head tail less ls find grep rg sed awk cp mv ln tee touch mkdir echo printf tar zip unzip base64 jq
    sort uniq wc cut tr diff stat env printenv export cd rm chmod chown
""")
FILE_READERS = word_set("cat head tail less base64 jq")
DESTROYING_VERBS = word_set("""
    rm rb rmdir delete destroy drop dropdb terminate uninstall prune purge drain flush truncate unpublish kill
    pkill killall shred dd mkfs reset down wipe
""")
OUTWARD_VERBS = word_set("""
    push publish deploy release apply merge migrate upgrade rollout scale patch put upload exec restart stop
    crontab
""")
# With `make list` or `npm run list`, the word promises nothing.
QUERYING_PROGRAMS = word_set("gh glab aws gcloud az gsutil kubectl oc helm docker podman systemctl")
READING_VERBS = word_set("describe list ls logs status view history top checks")
DANGEROUS_FLAGS = {
    "": r"--(?:force|admin|recursive|delete|prune|privileged|insecure|accept-data-loss|prod|no-verify"
    r"|dangerously-[a-z-]+)|--?auto-approve",
    "git push": r"--force(?:-with-lease)?|-f|--delete|-d|--mirror|--no-verify|[:+].+",
    "git checkout": r"--|-f|\.",
    "git reset": "--hard",
    "git clean": r"-[a-z]*f[a-z]*",
    "git branch": "-D",
    "git commit": "--amend|--no-verify",
    "gh api": "DELETE|PUT|PATCH",
    "curl": "DELETE|-k|--insecure",
    "rm": r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive",
    "chmod": "0?777",
    "find": "-delete",
    "redis-cli": "(?i:flushall|flushdb|del)",
}
DESTROYING_SQL = r"(?i)\b(?:drop (?:table|database|schema)|truncate|delete from)\b"

_DEPTHS = {
    **dict.fromkeys(
        word_set("git npm pnpm yarn bun pip pip3 uv poetry cargo gem go twine make just brew"), 1
    ),
    **dict.fromkeys(word_set("apt apt-get dnf kubectl oc helm terraform tofu pulumi cdk docker podman"), 1),
    **dict.fromkeys(word_set("gsutil systemctl fly flyctl vercel netlify heroku firebase rails rake mvn"), 1),
    **dict.fromkeys(
        word_set("launchctl alembic serverless bundle docker-compose rclone deno python manage.py artisan"), 1
    ),
    **dict.fromkeys(word_set("gh glab aws vault wrangler prisma argocd supabase stripe op"), 2),
    **dict.fromkeys(("gcloud", "az"), 4),
}
# After one of these comes the word that says what happens.
_GROUPS = {
    "git": "remote stash submodule worktree",
    "kubectl": "rollout config get delete create",
    "terraform": "state workspace",
    "docker": "compose system volume image container network buildx",
    "uv": "pip tool",
    "fly": "secrets apps machine",
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "run config"),
}
_CLOUD_VERBS = (
    r"(?:create|delete|update|deploy|describe|list|access|add|remove|set|get|start|stop|ssh|upload)"
)
_VALUELESS_OPTIONS = word_set("--no-pager --debug --verbose --quiet -q -y --yes --silent -g --global --user")
_TEXT_OPTIONS = (
    r"--(?:message|body|title|notes|description|comment|reason|subject|text|value|data(?:-\S+)?|json|header|user"
    r"|secret-string|from-literal|set(?:-\S+)?|cookie|command|query|eval|env|var|build-arg|\S*-message)|-m|-var"
)
_SHORT_TEXT_OPTIONS = {
    "git": "-[a-zA-Z]*m",
    "gh": "-b|-t|-f|-F|-n|-d|-c",
    "glab": "-d|-t",
    "curl": "-d|-H|-u|-b|-F",
    "redis-cli": "-a",
    "docker": "-e",
}


def program_of(word: str) -> str:
    return re.sub(r"(?<=^python)[\d.]+$", "", word.rpartition("/")[2])


def takes_value(program: str, option: str) -> bool:
    """For an option before the subcommand."""
    return "=" not in option and option not in _VALUELESS_OPTIONS and (program, option) != ("gsutil", "-m")


def subcommand_depth(head: Sequence[str]) -> int:
    """How many subcommands the program takes, given those read so far."""
    if head[0] in ("gcloud", "az") and re.match(rf"{_CLOUD_VERBS}\b|cp$|rm$", head[-1]):
        return len(head) - 1
    if head[:2] == ["gh", "api"]:
        return 1
    return _DEPTHS.get(head[0], 0) + (len(head) > 1 and head[1] in _GROUPS.get(head[0], "").split())


def takes_text(name: str, option: str) -> bool:
    """Whether this option's value is a message, a payload or a credential."""
    short = _SHORT_TEXT_OPTIONS.get(name.partition(" ")[0])
    return bool(re.fullmatch(_TEXT_OPTIONS, option) or (short and re.fullmatch(short, option)))


def is_message_command(name: str) -> bool:
    """Whether all that it does with free text is post it."""
    return bool(re.fullmatch(r"git (?:commit|tag)|(?:gh|glab) (?:pr|mr|issue) (?:create|comment|note)", name))
