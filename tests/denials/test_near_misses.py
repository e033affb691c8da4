"""Why an allow rule that looks right did not match, and which entries of `environment` grant trust."""

import pytest

from permdash.denials.addresses import Destination, DestinationKind
from permdash.denials.slots import is_trusted
from permdash.rules.auto_mode import merge
from support.denials import bash, explained


@pytest.mark.parametrize(
    ("rule", "command", "cause"),
    [
        (
            "git worktree remove:*",
            "git -C /srv/repo worktree remove /srv/wt",
            "-C stands between git and worktree",
        ),
        ("kubectl logs *", "cd x && kubectl --context=prod logs api", "--context stands between"),
        ("~/bin/tidy:*", "{home}/bin/tidy a.txt", "it spells the path with ~, and the command in full"),
        ("{home}/bin/tidy *", "~/bin/tidy a.txt", "it spells the path in full, and the command with ~"),
        ("./run.sh *", "{project}/run.sh a", "it has a relative path"),
        ("tools/run.sh *", "./tools/run.sh a", "the command starts the path with ./"),
        ("make ship", "/usr/bin/make ship", "gives the folder of make"),
        ("make ship", "TOKEN=plumtree make ship", "starts with TOKEN=…"),
        ("make ship", "sudo make ship", "starts with sudo"),
        ("python sync.py *", "python3 sync.py all", "it names python, and the command runs python3"),
        ("git status *", "git -C x push", None),
    ],
)
def test_another_spelling_is_pointed_out(world, rule, command, cause):
    rule, command = (
        each.format(home=world.home.as_posix(), project=world.project.as_posix()) for each in (rule, command)
    )
    world.write("user", {"permissions": {"allow": [f"Bash({rule})"]}})
    notes = [note for note in explained(world, bash(command)).notes if "does not match" in note]
    assert len(notes) == bool(cause) and all(cause in note for note in notes)


@pytest.mark.parametrize(
    ("entry", "trusted"),
    [
        ("**Trusted internal domains**: files.acme.dev, wiki.acme.dev", True),
        ("**Trusted internal domains**: *.acme.dev, but not vault.acme.dev", True),
        ("**Key internal services**: uploads at files.acme.dev. Never use pastebin.com.", True),
        ("files.acme.dev is ours", True),
        ("**Trusted internal domains**: *.acme.dev, except files.acme.dev", False),
        ("**Trusted internal domains**: wiki.acme.dev (not files.acme.dev)", False),
        ("**Sensitive remote targets**: files.acme.dev is not ours", False),
        ("**Sensitive remote targets**: our files.acme.dev", False),
        ("**Protected deployment namespaces / environments**: files.acme.dev", False),
        ("Don't trust files.acme.dev", False),
        ("Customers upload to files.acme.dev and internal.acme.dev", False),
    ],
)
def test_only_what_grants_trust_counts_as_trust(world, entry, trusted):
    world.write("user", {"autoMode": {"environment": ["$defaults", entry]}})
    destination = Destination("files.acme.dev", DestinationKind.DOMAIN, True)
    assert is_trusted(destination, merge(world.setup())["environment"]) is trusted
