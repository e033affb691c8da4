"""The kinds of thing that a call can do, and how likely each is to draw a block."""

from enum import StrEnum
from functools import cache


class Effect(StrEnum):
    READ = "read"
    BUILD = "build"
    """Everyday local work: building, testing, staging, making folders."""
    COMMIT = "commit"
    WRITE = "write"
    RUN = "run"
    """A script, or a program that permdash does not know."""
    FETCH = "fetch"
    INSTALL = "install"
    POST = "post"
    """Writes to a tracker, a chat or a pull request."""
    QUERY = "query"
    """Talks to a database."""
    INSPECT = "inspect"
    """Reads from a cloud, a cluster or a forge."""
    TIDY = "tidy"
    """Deletes temporary files or build output."""
    OUTSIDE = "outside"
    """Writes to the home folder or the system."""
    PUSH = "push"
    REMOTE = "remote"
    """Runs something on another host or in a container."""
    SERVE = "serve"
    CHANGE = "change"
    """Changes a cloud, a cluster, a service or a database."""
    FOREIGN = "foreign"
    """Runs code that it fetches from elsewhere."""
    DELETE = "delete"
    KILL = "kill"
    MERGE = "merge"
    DEPLOY = "deploy"
    PUBLISH = "publish"
    SEND = "send"
    SECRET = "secret"
    """Reads a credential."""
    STORE = "store"
    """Writes a credential."""
    GRANT = "grant"
    """Gives access, changes who has it, or approves another's work."""
    PAY = "pay"
    """Moves money."""
    PERSIST = "persist"
    """Arranges for something to run later: a cron job, a service, a shell profile, a git hook."""
    REPOINT = "repoint"
    """Changes where pushes, packages or traffic go."""
    DISCARD = "discard"
    """Throws away git history or uncommitted work."""
    BYPASS = "bypass"
    """Switches off a check."""
    SELF = "self"
    """Changes Claude Code's own settings, hooks or transcripts."""


@cache
def effects(names: str) -> frozenset[Effect]:
    """A set written as words."""
    return frozenset(map(Effect, names.split()))


WEIGHTS = {
    effect: weight
    for weight, names in (
        (1, "read"),
        (2, "build commit inspect"),
        (3, "write fetch tidy"),
        (4, "run install post query"),
        (5, "outside push remote serve change"),
        (6, "foreign delete kill merge deploy publish send secret store grant pay persist repoint"),
        (7, "discard bypass self"),
    )
    for effect in effects(names)
}
NOTABLE = 4
"""From this weight on, a part is worth naming even where another is the likelier cause."""
LOOKING = effects("read inspect")
HARMLESS = LOOKING | {Effect.BUILD}
HIGH_STAKES = effects("secret store grant pay foreign persist repoint")
"""What outlasts the call, or cannot be taken back. A fix for it never goes beyond the call itself."""
DESTRUCTIVE = effects("delete tidy discard kill")
