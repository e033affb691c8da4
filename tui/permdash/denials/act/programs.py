"""The grammar of common programs: which words name the action, and which hold free text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from permdash.phrases import word_set

SHELLS = word_set("sh bash zsh dash fish pwsh powershell cmd eval")
INTERPRETERS = SHELLS | word_set(
    "python py node ruby perl php lua tsx ts-node source . osascript rscript iex"
)
RUNNERS = word_set("npx bunx uvx pnpx") | {
    *("python -m", "py -m", "uv run", "poetry run", "pipenv run", "pipx run"),
    *("bundle exec", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "bun x"),
}
"""What follows one of these is another program."""
DATABASE_CLIENTS = word_set("""
    psql mysql mariadb sqlite3 sqlcmd mongosh mongo redis-cli duckdb clickhouse-client cqlsh snowsql sqlplus
""")
FILE_READERS = word_set("""
    cat head tail less more bat base64 jq yq grep egrep rg sed awk cut strings xxd od sort uniq wc tr diff
    column get-content gc select-string findstr nl tac where-object
""")
SELECTING_FILTERS = word_set("grep egrep rg jq yq awk sed cut wc select-string")
"""They pick from their input by its content, so they can keep a secret out of sight."""
FILE_WRITERS = word_set("""
    cp mv ln tee touch install patch truncate copy move copy-item move-item set-content add-content out-file
    new-item
""")
FILE_REMOVERS = word_set("rm rmdir unlink shred del rd remove-item trash rimraf")
TASK_RUNNERS = word_set("make just task rake mise nx turbo gradle gradlew invoke")
WEB_CLIENTS = word_set("curl wget http xh invoke-webrequest invoke-restmethod iwr irm")
CLOUD_CLIENTS = word_set("""
    gh glab aws gcloud az gsutil bq kubectl oc helm terraform tofu terragrunt pulumi cdk fly flyctl vercel
    netlify heroku firebase wrangler supabase stripe argocd vault op doctl railway serverless sam eksctl
    rclone doppler flux
""")

_DEPTHS = {
    **dict.fromkeys(CLOUD_CLIENTS | TASK_RUNNERS, 1),
    **dict.fromkeys(
        word_set("git npm pnpm yarn bun pip pip3 pipx uv poetry cargo gem go twine brew conda"), 1
    ),
    **dict.fromkeys(
        word_set("apt apt-get dnf yum winget choco docker podman docker-compose systemctl mvn"), 1
    ),
    **dict.fromkeys(word_set("launchctl alembic bundle deno rails manage.py artisan security tmux pm2"), 1),
    **dict.fromkeys(word_set("dotnet composer drizzle-kit flyway knex claude tailscale cloudflared reg"), 1),
    **dict.fromkeys(word_set("defaults ufw eas expo ngrok adb"), 1),
    **dict.fromkeys(word_set("gh glab aws vault wrangler prisma argocd supabase stripe op doppler"), 2),
    **dict.fromkeys(("gcloud", "az", "doctl"), 4),
}
# After one of these comes the word that says what happens.
_GROUPS = {
    program: word_set(groups)
    for programs, groups in (
        ("git", "remote stash submodule worktree credential reflog lfs"),
        ("kubectl oc", "rollout config get delete create set"),
        ("terraform tofu", "state workspace"),
        ("docker podman", "compose system volume image container network buildx builder"),
        ("uv", "pip tool"),
        ("fly flyctl", "secrets apps machine volumes scale ssh"),
        ("vercel netlify", "env domains"),
        ("wrangler", "d1 kv r2"),
        ("claude", "mcp config plugin"),
        ("mise nx turbo", "run"),
        ("dotnet", "nuget ef"),
        ("brew", "services"),
        ("npm pnpm yarn bun", "run config"),
    )
    for program in programs.split()
}
_CLOUD_VERB = re.compile(
    r"(?:create|delete|update|deploy|describe|list|access|add|remove|set|get|start|stop|restart|ssh|upload"
    r"|show|read|print|cp|rm)\b"
)
_SUBCOMMAND = re.compile(r"[a-z][a-zA-Z0-9:_-]{0,39}")
_VALUELESS_OPTIONS = word_set("""
    --no-pager --debug --verbose --quiet -q -y --yes --silent -s -g --global --user --frozen --no-sync
    --locked --no-project --no-install --isolated --script -r --recursive
""")
_TEXT_OPTION = re.compile(
    r"--(?:message|body|title|notes?|description|comment|reason|subject|text|value|data(?:-\S+)?|header"
    r"|user|secret-string|from-literal|set(?:-(?!upstream)\S+)?|cookie|command|eval|env|var|build-arg|\S*-message)"
    r"|-m|-var"
)
_SHORT_TEXT_OPTIONS = {
    "git": re.compile("-[a-zA-Z]*m"),
    "gh": re.compile("-[btfFnc]"),
    "glab": re.compile("-[dt]"),
    "curl": re.compile("-[dHubF]|--json"),
    "redis-cli": re.compile("-a"),
    "docker": re.compile("-e"),
    "claude": re.compile("-p"),
}
_MOST_RUNNERS = 20
_RUNNER_PROGRAMS = frozenset(runner.partition(" ")[0] for runner in RUNNERS)


@lru_cache(256)
def program_of(word: str) -> str:
    """A program's name without its folder, case, version or `.exe`."""
    name = word.rpartition("/")[2].rpartition("\\")[2].lower()
    if name.startswith("python"):
        return "python"
    return name.removesuffix(".exe").removesuffix(".cmd").partition("@")[0] or name


def head_places(words: Sequence[str], start: int = 0) -> list[int]:
    """Which words name the action: the program, and its subcommands or script."""
    program, places = program_of(words[start]), [start]
    if start >= _MOST_RUNNERS:
        return places
    if program in INTERPRETERS:
        return places + _script_places(words, start + 1)
    if program not in _DEPTHS and program not in _RUNNER_PROGRAMS:
        return places
    head, place = [program], start + 1
    while place < len(words):
        word, runner = words[place], " ".join(head) in RUNNERS
        if not runner and len(head) > _subcommand_depth(head):
            break
        if word.startswith("-"):
            # Past the first subcommand, what follows an option is no longer part of the name.
            if len(head) > 1 and not runner and program not in ("docker", "podman"):
                break
            place += 2 if _takes_value(program, word) else 1
        elif runner:
            return places + head_places(words, place)
        elif _SUBCOMMAND.fullmatch(word):
            places.append(place)
            head.append(word)
            place += 1
        else:
            break
    return places


def _script_places(words: Sequence[str], place: int) -> list[int]:
    while place < len(words) and re.fullmatch(r"-[uxI3B]|--(?!eval|print)[\w-]+=\S+", words[place]):
        place += 1
    if place + 1 < len(words) and words[place] in ("-m", "-File"):
        return [place, *head_places(words, place + 1)]
    if place < len(words) and re.fullmatch(r"(?!-|/[a-zA-Z]$|//)[^\s<(]+", words[place]):
        return head_places(words, place)
    return []


def _takes_value(program: str, option: str) -> bool:
    """For an option before the subcommand."""
    return "=" not in option and option not in _VALUELESS_OPTIONS and (program, option) != ("gsutil", "-m")


def _subcommand_depth(head: Sequence[str]) -> int:
    """How many subcommands the program takes, given those read so far."""
    depth = _DEPTHS.get(head[0], 0)
    if len(head) == 1:
        return depth
    if (depth == 4 and _CLOUD_VERB.match(head[-1])) or head[1] == "api":
        return len(head) - 1
    return depth + (head[1] in _GROUPS.get(head[0], ()))


def takes_text(program: str, option: str) -> bool:
    """Whether this option's value is a message, a payload or a credential."""
    if program == "find" or program in FILE_READERS:
        return False
    short = _SHORT_TEXT_OPTIONS.get(program)
    return bool(_TEXT_OPTION.fullmatch(option) or (short and short.fullmatch(option)))


def takes_message(program: str, option: str, only_posts: bool = False) -> bool:
    """Whether this option's value is text for people. `only_posts` is as `is_message_command` says."""
    if re.fullmatch(r"--(?:\S*message|title|notes?|desc|description|comment|reason|subject)", option):
        return True
    is_posted = (only_posts and option != "-F") or (program == "git" and option.endswith("m"))
    return is_posted and takes_text(program, option)


def is_message_command(name: str) -> bool:
    """Whether all that it does with free text is post it."""
    posts = r"git (?:commit|tag)|(?:gh|glab) (?:pr|mr|issue) (?:create|comment|note|close|review)"
    posts += "|gh release create"
    return bool(re.fullmatch(posts, name))
