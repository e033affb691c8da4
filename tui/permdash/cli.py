"""Arguments: opens the pane or prints a report. Each branch imports only what it needs."""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from permdash import __version__
from permdash.claude.client import Client
from permdash.claude.decisions import Kind
from permdash.claude.modes import MODES
from permdash.settings.places import Places
from permdash.storage import Storage
from permdash.text import safe

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_ALL_PROJECTS = "every project that Claude Code knows"


def _duration(text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is not a duration such as 30m, 12h, 7d or 2w")
    return float(found[1]) * _SECONDS[found[2]]


def _folder(text: str) -> str:
    if not os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder")
    return text


def _parser() -> argparse.ArgumentParser:
    # Suppressed defaults let an option stand before or after the subcommand.
    common = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("--project", metavar="DIR", type=_folder, help="the project folder (default: here)")
    common.add_argument("--settings", metavar="FILE|JSON", help="as given to Claude Code; read-only")
    common.add_argument("--managed-dir", metavar="DIR", help="the managed settings folder")
    common.add_argument("--claude", metavar="PATH", help="the client program (default: claude on PATH)")
    common.add_argument("--demo", action="store_true", help="use invented data in a temporary folder")
    parser = argparse.ArgumentParser(
        prog="permdash",
        parents=[common],
        description="A side pane for Claude Code's permissions. Without a command, opens the pane.",
        epilog="The commands only read. Editing and retrying exist in the pane alone.",
    )
    parser.add_argument("--version", action="version", version=f"permdash {__version__}")
    _add_commands(parser, common)
    return parser


def _add_commands(parser: argparse.ArgumentParser, common: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, parents=[common], help=summary, description=summary)
        added.add_argument("--json", action="store_true", help="print JSON")
        return added

    denials = command("denials", "list denied calls, newest first")
    denials.add_argument("--since", metavar="AGE", type=_duration, help="such as 30m, 12h or 7d")
    kinds = [kind.value for kind in Kind]
    about_kinds = f"one of {', '.join(kinds)}; may be repeated"
    denials.add_argument("--kind", metavar="K", choices=kinds, action="append", help=about_kinds)
    denials.add_argument("--here", action="store_true", help="this project only")
    rules = command("rules", "list the permission rules, with how often each would have decided a call")
    rules.add_argument("--all", action="store_true", help=_ALL_PROJECTS)
    rules.add_argument("--since", metavar="AGE", type=_duration, default="30d", help="default: 30d")
    replay = command("replay", "try --settings or --managed-dir as a draft on the recorded calls")
    replay.add_argument("--since", metavar="AGE", type=_duration, default="7d", help="default: 7d")
    command("config", "show the auto mode rules in effect, with their sources")
    explain = command("explain", "say which rule decides a call")
    explain.add_argument("tool", metavar="TOOL", help="such as Bash, Read, Edit or WebFetch")
    explain.add_argument("input", metavar="INPUT", help="the command, path or URL, or the input as JSON")
    explain.add_argument("--mode", metavar="M", choices=(*MODES, "manual"), help=f"one of {', '.join(MODES)}")
    check = command("check", "find what is silently wrong in the settings")
    check.add_argument("--all", action="store_true", help=_ALL_PROJECTS)


def _with_given_settings(places: Places, options: argparse.Namespace) -> Places:
    managed = vars(options).get("managed_dir")
    given = Places.find(flag=vars(options).get("settings"), managed=managed)
    return replace(places, flag=given.flag, managed_dir=given.managed_dir if managed else places.managed_dir)


def _report(options: argparse.Namespace, places: Places, storage: Storage, client: Client) -> int:
    from permdash.reports.output import Request, print_note

    # A report is short-lived, and makes few cycles among very many objects.
    gc.set_threshold(100_000)
    request = Request(places, storage, client, options.json, getattr(options, "all", False))
    if (managed := vars(options).get("managed_dir")) and not os.path.isdir(managed):
        print_note(f"{managed} is not a folder, so no managed settings are read from it")
    if options.command == "denials":
        from permdash.reports import denials

        return denials.report(request, since=options.since, kinds=options.kind, here=options.here)
    if options.command == "rules":
        from permdash.reports import rules

        return rules.report(request, options.since)
    if options.command == "replay":
        from permdash.reports import replay

        return replay.report(request, _with_given_settings(places, options), options.since)
    if options.command == "explain":
        from permdash.reports import explain

        return explain.report(request, options.tool, options.input, options.mode)
    if options.command == "check":
        from permdash.reports import check

        return check.report(request)
    from permdash.reports import config

    return config.report(request)


def _import_asyncio_without_tls() -> None:
    """The pane opens no connection, and loading OpenSSL would delay its first paint."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        import asyncio  # noqa: F401

        del sys.modules["ssl"]


def _open_pane(places: Places, storage: Storage, client: Client, *, demo: bool) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print("permdash: the pane needs a terminal. --help lists the commands that print.", file=sys.stderr)
        return 2
    # Textual prefers these to the terminal's size, and a new side pane inherits stale ones.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    # Imports make little garbage. The pane collects again once it has painted.
    gc.disable()
    # A key waits for at most this long behind a thread that reads files.
    sys.setswitchinterval(0.0005)
    # Textual holds a paint back until a frame after the last one.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    _import_asyncio_without_tls()
    from permdash.live.services import Services
    from permdash.ui.app import run

    run(Services(places, storage, client, demo=demo))
    return 0


def _run(options: argparse.Namespace) -> int:
    given = vars(options)
    with ExitStack() as stack:
        if demo := given.get("demo", False):
            from permdash.demo.scene import demo_scene

            places, storage, client = stack.enter_context(demo_scene())
        else:
            places = Places.find(given.get("project"))
            # For a replay, the given settings are the draft, not the present state.
            if options.command != "replay":
                places = _with_given_settings(places, options)
            storage = Storage.default()
            client = Client(given.get("claude"), storage.cache)
        if options.command:
            # Python then ends without a last search for garbage.
            stack.callback(gc.freeze)
            return _report(options, places, storage, client)
        return _open_pane(places, storage, client, demo=demo)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command == "replay" and not (
        vars(options).get("settings") or vars(options).get("managed_dir")
    ):
        parser.error("replay needs a draft: give --settings or --managed-dir")
    # Python has no stream for a descriptor that was closed, as by `>&-`.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe would get the ANSI code page, which Git Bash and most programs misread.
            encoding = "utf-8" if sys.platform == "win32" else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        print(safe(f"permdash: {error or type(error).__name__}"), file=sys.stderr)
        return 1
    return status
