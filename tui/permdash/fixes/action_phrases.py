"""How a sentence names what a command does."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import Effect
from permdash.denials.act.programs import FILE_REMOVERS, INTERPRETERS, TASK_RUNNERS

_BY_COMMAND = (
    (r"git commit .*--amend", "Amending the last commit"),
    (r"git commit", "Committing"),
    (r"git stash (?:drop|clear)", "Dropping stashed changes"),
    (r"git (?:reset .*--hard|checkout (?:.* )?(?:--|\.)(?: |$)|restore)", "Discarding uncommitted changes"),
    (r"git clean", "Deleting untracked files"),
    (r"git rm", "Removing tracked files"),
    (r"git branch .*-(?:[dD]|-delete)\b", "Deleting local branches"),
    (r"git push .*--delete", "Deleting remote branches"),
    (r"git tag .*-d\b", "Deleting tags"),
    (r"git worktree remove", "Removing worktrees"),
    (r"git rebase", "Rebasing"),
    (r"git (?:cherry-pick|merge|revert|reset|am|apply)\b", "Changing the local branch"),
    (r"git remote (?:add|set-url|remove)", "Changing remotes"),
    (r"git (?:log|status|diff|show|blame)", "Reading the repository's state and history"),
    (r"(?:gh pr|glab mr) merge", "Merging pull requests"),
    (r"(?:gh pr|glab mr) create", "Opening pull requests"),
    (r"(?:gh pr|glab mr) close", "Closing pull requests"),
    (r"gh pr review", "Reviewing pull requests"),
    (r"(?:gh|glab) issue create", "Opening issues"),
    (r"(?:gh|glab) issue close", "Closing issues"),
    (r"(?:gh|glab) \w+ (?:comment|note)", "Posting comments"),
    (r"(?:gh|glab) release create", "Creating releases"),
    (r"gh (?:workflow run|run rerun)", "Starting workflow runs"),
    (r"(?:docker|podman) push", "Pushing images"),
    (r"\S+ (?:\w+ )?restart", "Restarting services"),
    (r"docker compose down.* (?:-v|--volumes)", "Removing containers and their volumes"),
    (r"(?:docker|podman) (?:compose )?(?:stop|down|kill)", "Stopping containers"),
    (r"(?:kill|pkill|killall|taskkill|fuser|stop-process)\b", "Ending processes"),
    (r"(?:terraform|tofu) apply|pulumi up", "Applying infrastructure changes"),
    (r"(?:\w+ ){1,3}(?:db:)?migrate(?: deploy| up| -|$)|alembic (?:up|down)grade", "Migrating a database"),
    (r"kubectl apply", "Applying manifests"),
    (r"(?:chmod|chown)\b", "Changing file permissions"),
    (r"(?:apt|apt-get|dnf|yum|brew|npm|pip3?) (?:remove|uninstall)", "Removing packages"),
    (r"kubectl (?:drain|cordon)", "Taking nodes out of service"),
    (r"robocopy|xcopy", "Copying files"),
    (r"cp\b", "Copying files"),
    (r"(?:git )?mv\b", "Moving files"),
)
# The first that it has decides.
_BY_EFFECT = {
    Effect.DELETE: "Deleting data or resources",
    Effect.STORE: "Storing secrets",
    Effect.SEND: "Sending data",
    Effect.SECRET: "Reading credentials",
    Effect.GRANT: "Changing access",
    Effect.PERSIST: "Changing this machine's set-up",
    Effect.PUBLISH: "Publishing",
    Effect.SERVE: "Opening a port",
    Effect.INSTALL: "Installing packages",
    Effect.FETCH: "Downloading",
    Effect.INSPECT: "Looking up resources",
    Effect.WRITE: "Editing files",
}


def is_script(command: Command) -> bool:
    """Whether it runs a file or task that Claude could edit, so that its name promises nothing."""
    if command.program in TASK_RUNNERS or (
        command.head[1:2] == ("run",) and command.program in ("npm", "pnpm", "yarn", "bun")
    ):
        return True
    if command.program in INTERPRETERS:
        return len(command.head) > 1 and command.head[1] != "-m"
    return any(
        re.match(r"(?!/(?:usr/)?s?bin/).*(?:/|\.(?:sh|py|[mc]?js|ts|rb|ps1)$)", word) for word in command.head
    )


def names_a_process_id(command: Command) -> bool:
    """The same number will be another process tomorrow."""
    by_id = Effect.KILL in command.effects and command.program in ("kill", "taskkill", "stop-process")
    return by_id and any(re.fullmatch(r"[\d{},*]+", word) for word in command.arguments)


def described(command: Command, spelt: str) -> str:
    """Such as “Merging pull requests with `gh pr merge 7`”."""
    is_opaque = is_script(command) or command.runs_its_input or "--help" in command.words
    phrase = None if is_opaque else _phrase(command)
    return f"{phrase} with `{spelt}`" if phrase else f"Running `{spelt}`"


def _phrase(command: Command) -> str | None:
    line = " ".join((command.name, *command.arguments))
    if command.program in FILE_REMOVERS:
        return "Deleting files"
    for pattern, phrase in _BY_COMMAND:
        if re.match(pattern, line):
            return phrase
    if (command.outputs and Effect.WRITE in command.effects) or Effect.RUN in command.effects:
        return None
    if command.effects - {Effect.BUILD} == {Effect.DEPLOY} and "deploy" in line.split()[:4]:
        return "Deploying"
    return next((phrase for effect, phrase in _BY_EFFECT.items() if effect in command.effects), None)
