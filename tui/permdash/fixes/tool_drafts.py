"""Rule texts for a call that is not a shell command."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from permdash.denials.destinations import destination_of
from permdash.denials.shared_hosts import is_shared
from permdash.fixes.actions import is_plain
from permdash.fixes.drafts import Drafts, Grant, ProseDraft
from permdash.rules.domains import host_of
from permdash.rules.syntax import READING_TOOLS, WRITING_TOOLS, current_name, spell


class _Subject(NamedTuple):
    rule: str
    prose: ProseDraft | None
    title: str
    catch: str = ""
    may_loosen: bool = True


class ToolDrafts(Drafts):
    def grants(self, covered: frozenset[str]) -> Iterator[Grant]:
        if (subject := self._subject) and subject.may_loosen:
            yield Grant(subject.title, subject.catch, [(subject.rule,)])

    def restrictions(self) -> Iterator[list[str]]:
        if self._subject:
            yield [self._subject.rule]

    def exception(self) -> ProseDraft | None:
        return self._subject.prose if self._subject and self._subject.may_loosen else None

    def prohibition(self) -> ProseDraft | None:
        return self._subject.prose if self._subject else None

    @cached_property
    def _subject(self) -> _Subject | None:
        tool, target = current_name(self.call.tool), self.call.target
        if tool in READING_TOOLS:
            return self._file("Read", "Reading")
        if tool in WRITING_TOOLS:
            return self._file("Edit", "Editing")
        if tool == "WebFetch":
            return self._host()
        if tool in ("Agent", "Skill"):
            prose = ProseDraft(tool, f"Using the {tool.lower()} `{target}`")
            return (
                _Subject(spell(tool, target), prose, f"Allow this {tool.lower()}")
                if is_plain(target)
                else None
            )
        # A bare rule for a shell would cover every command.
        if self.call.main_field == "command" or not re.fullmatch(r"(?a)[\w-]{1,128}", tool):
            return None
        destination = destination_of(self.call)
        deed = f"Using the tool `{tool}`" + (f" on {destination.name}" if destination else "")
        return _Subject(
            tool, ProseDraft(tool.rpartition("__")[2], deed), "Allow this tool", "It covers any input."
        )

    def _file(self, tool: str, verb: str) -> _Subject | None:
        path = self.call.input.get(self.call.main_field or "")
        if not isinstance(path, str) or not (rule := self.path_rule(tool, path)):
            return None
        shown = self.shown_path(path)
        prose = ProseDraft(f"file {verb.lower()}", f"{verb} `{shown}`") if shown else None
        return _Subject(rule, prose, f"Allow {verb.lower()} this path")

    def _host(self) -> _Subject | None:
        host = host_of(self.call.target)
        if not host or not is_plain(host):
            return None
        destination = destination_of(self.call)
        own = not is_shared(host) and (destination.trustable if destination else "." not in host)
        prose = ProseDraft("web fetches", f"Fetching pages from {host}")
        title, catch = "Allow fetching from this host", "A URL can carry data out."
        return _Subject(spell("WebFetch", f"domain:{host}"), prose, title, catch, may_loosen=own)
