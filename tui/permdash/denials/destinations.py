"""Where a call sends or fetches. The scan asks for every denial, so this reads words, not a syntax tree."""

import re
from collections.abc import Callable, Iterator, Sequence

from permdash.claude.calls import Call
from permdash.denials.act.commands import SSH_VALUE_OPTIONS, Command, read_command
from permdash.denials.act.programs import program_of
from permdash.denials.addresses import (
    Destination,
    DestinationKind,
    at_host,
    bucket,
    from_image,
    from_login,
    from_remote,
    from_url,
)
from permdash.phrases import word_set
from permdash.shell.outline import outline

# These take text, where an address is only mentioned.
_TEXT_PROGRAMS = ("echo ", "printf ", "grep ", "rg ", "sed ", "awk ", "jq ", "export ", "test ", "[ ")
_TEXT_OPTIONS = word_set("""
    -m --message --body -b --title -t --notes --description -F --form
    -d --data --data-raw --json -H --header -e --referer -x --proxy
""")
_REGISTRY_OPTIONS = ("--registry", "--index-url", "--extra-index-url", "--repository-url", "--index", "-i")
_URL_FIELDS = ("url", "uri", "endpoint", "webhook_url")

Words = Sequence[str]
Found = Iterator[Destination | None]


def destination_of(call: Call) -> Destination | None:
    return next(destinations_of(call), None)


def destinations_of(call: Call) -> Iterator[Destination]:
    """In the order of the commands; within a copy, the receiving end first."""
    if call.main_field == "command":
        for segment in outline(call.target).segments:
            if not segment.text.startswith(_TEXT_PROGRAMS):
                yield from destinations_in(read_command(segment.text))
    else:
        yield from filter(None, _in_fields(call))


def destinations_in(command: Command) -> Iterator[Destination]:
    """Those of one simple command. Behind `uv run` or `python -m`, the program that follows decides."""
    words = command.words
    for place in command.places:
        reader = _READERS.get(program_of(words[place]))
        # In `fly ssh console`, ssh is a subcommand.
        if reader and not (place and reader is _ssh):
            break
    else:
        reader, place = _any_program, 0
    # Most commands end here: these readers know only addresses with a colon.
    if reader in (_any_program, _git, _packages) and ":" not in "".join(words):
        return iter(())
    if reader is _any_program and f"{command.program} " in _TEXT_PROGRAMS:
        return iter(())
    return filter(None, reader(words[place + 1 :]))


def _in_fields(call: Call) -> Found:
    for field in _URL_FIELDS:
        if isinstance(url := call.input.get(field), str):
            yield from_url(url)
    if "github" in call.tool.lower() and isinstance(owner := call.input.get("owner"), str):
        yield at_host("github.com", owner, DestinationKind.GIT)


def _operands(words: Words, value_options: frozenset[str] = _TEXT_OPTIONS) -> list[str]:
    pairs = zip(("", *words), words, strict=False)
    return [word for before, word in pairs if before not in value_options and not word.startswith("-")]


def _values(words: Words, *options: str) -> Iterator[str]:
    for word, following in zip(words, (*words[1:], ""), strict=False):
        name, equals, value = word.partition("=")
        if name in options:
            yield value if equals else following


def _any_program(words: Words) -> Found:
    urls = (*_values(words, "--url"), *_operands(words))
    return (from_url(url) for url in urls if "://" in url)


def _web(words: Words) -> Found:
    yield from _any_program(words)
    # Without a scheme, only a path or a port tells a host from a file's name.
    bare = (word for word in _operands(words) if re.match(r"(?:[a-z0-9-]+\.)+[a-z0-9]+[/:]", word))
    yield from (from_url(f"https://{word}") for word in bare)


def _git(words: Words) -> Found:
    return map(from_remote, _operands(words))


def _gh(words: Words) -> Found:
    operands = _operands(words)
    repositories = list(_values(words, "-R", "--repo", "--org"))
    if operands[:1] == ["gist"]:
        yield at_host("gist.github.com", "", DestinationKind.DOMAIN)
    elif operands[:1] == ["repo"]:
        repositories += [word for word in operands[2:3] if "/" in word]
    elif operands[:1] == ["api"]:
        paths = (re.match(r"/?(?:repos|orgs)/([^/]+)", word) for word in operands)
        repositories += [path[1] for path in paths if path]
    host = next(_values(words, "--hostname"), "github.com")
    for name in repositories:
        url = name if "://" in name else f"https://{name if name.count('/') == 2 else f'{host}/{name}/'}"
        yield from_url(url, DestinationKind.GIT)
    yield from _any_program(words)


def _cloud(words: Words) -> Found:
    # Another endpoint gets the data, whatever the bucket is called.
    if endpoint := next(_values(words, "--endpoint-url"), None):
        yield from_url(endpoint)
        return
    yield from (from_url(word) for word in reversed(_operands(words)) if "://" in word)
    if "s3api" in words:
        yield from (bucket("s3", name) for name in _values(words, "--bucket"))
    if "blob" in words:
        accounts = _values(words, "--account-name")
        yield from (at_host(f"{name}.blob.core.windows.net", "", DestinationKind.BUCKET) for name in accounts)


def _at_login(word: str) -> Destination | None:
    return (from_url if "://" in word else from_login)(word, DestinationKind.HOST)


def _ssh(words: Words) -> Found:
    return map(_at_login, _operands(words, SSH_VALUE_OPTIONS)[:1])


def _copy(words: Words) -> Found:
    operands = _operands(words, frozenset(("-o", "-e", "-J")))
    return (_at_login(word) for word in reversed(operands) if ":" in word)


def _socket(words: Words) -> Found:
    return (from_login(word, DestinationKind.HOST) for word in _operands(words)[:1] if "." in word)


def _database(words: Words) -> Found:
    yield from (at_host(host, "", DestinationKind.HOST) for host in _values(words, "-h", "--host"))
    yield from _any_program(words)


def _images(words: Words) -> Found:
    operands = _operands(words, frozenset(("-u", "-p", "--username", "--password")))
    if operands[:1] == ["login"]:
        yield from (from_image(f"{host}/") for host in operands[1:2] if "." in host)
    elif "push" in operands[:2] or "pull" in operands[:2]:
        yield from_image(operands[-1])
    elif "--push" in words:
        yield from map(from_image, _values(words, "-t", "--tag"))


def _packages(words: Words) -> Found:
    for word in (*_values(words, *_REGISTRY_OPTIONS, "--source", "--publish-url"), *_operands(words)):
        yield from_url(word, DestinationKind.GIT if word.startswith("git") else DestinationKind.REGISTRY)


_READERS: dict[str, Callable[[Words], Found]] = {
    program: reader
    for programs, reader in (
        ("curl wget http xh", _web),
        ("git", _git),
        ("gh", _gh),
        ("aws gsutil gcloud az azcopy s3cmd", _cloud),
        ("ssh sftp mosh ssh-copy-id", _ssh),
        ("scp rsync", _copy),
        ("nc ncat telnet", _socket),
        ("psql pg_dump pg_restore mysql mysqldump redis-cli mongosh", _database),
        ("docker podman", _images),
        ("npm pnpm yarn bun pip pip3 twine publish add cargo gem poetry helm", _packages),
    )
    for program in programs.split()
}
