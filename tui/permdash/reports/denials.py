"""`permdash denials`: every denied call, newest first."""

import json
import re
import time
from datetime import datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from permdash.claude.calls import SHELL_TOOLS
from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.model import Denial, Query
from permdash.history.index import Index
from permdash.history.scan import scan_everything
from permdash.phrases import count, short_path
from permdash.reports.output import Request, iso_time, print_note
from permdash.settings.managed import find_config_dir
from permdash.settings.worktrees import checkout_of
from permdash.text import mask, mask_json, visible

if TYPE_CHECKING:
    from permdash.history.deny_rules import DenyRules
    from permdash.rules.permissions import PermissionRule

_masked = lru_cache(maxsize=256)(mask)
_USUAL_ID = re.compile(r"toolu_[A-Za-z0-9]{24}")


def report(request: Request, *, since: float | None, kinds: list[str] | None, here: bool) -> int:
    index = Index(request.storage, None, find_config_dir(request.places))
    wanted = frozenset(map(Kind, kinds or Kind))
    query = Query(
        # The index holds a block that the person upheld as the classifier's.
        kinds=wanted | {Kind.CLASSIFIER} if Kind.PERSON in wanted else wanted,
        project=str(request.places.project) if here else None,
    )
    earliest = 0 if since is None else time.time() - since
    deny_rules = cache(lambda: _deny_rules(request))
    has_deny_rules = cache(lambda project: _has_deny_rules(request, project))
    printed: set[str] = set()
    generation = None
    # Damage to the index may show only while it is being listed.
    while generation != index.generation:
        scan_everything(index, use_workers=True)
        generation = index.generation
        for denial, masked_input in index.with_inputs(query, earliest):
            if denial.id not in printed and _final_kind(denial) in wanted:
                printed.add(denial.id)
                is_traceable = denial.kind is Kind.RULE and has_deny_rules(denial.project)
                rule = deny_rules().of(denial) if is_traceable else None
                print(_as_json(denial, masked_input, rule) if request.as_json else _for_people(denial, rule))
    if not printed and not request.as_json:
        matching = " match" if kinds or here or since is not None else ""
        print_note(f"no denials{matching} in {short_path(index.config_dir)}")
    if skipped := index.skipped():
        print_note(f"skipped {count(skipped, 'unreadable row or file', 'unreadable rows or files')}")
    return 0


def _final_kind(denial: Denial) -> Kind | None:
    """Where a block became a prompt, the person had the last word. None if that was yes."""
    if denial.obstacle is Obstacle.OVERRIDDEN:
        return None
    return Kind.PERSON if denial.upheld else denial.kind


def _has_deny_rules(request: Request, project: str) -> bool:
    """Whether any are written. A deleted worktree has its repository's."""
    from permdash.settings.setup import load_setup

    setups = (load_setup(request.places.for_project(each)) for each in {project, checkout_of(project)})
    return any(file.get("permissions", "deny") for setup in setups for file in setup.files)


def _deny_rules(request: Request) -> "DenyRules":
    """Only a denial by a deny rule needs the matcher, which is slow to import."""
    from permdash.history.deny_rules import DenyRules

    return DenyRules(request.matcher)


def _as_json(denial: Denial, masked_input: str | None, rule: "PermissionRule | None") -> str:
    """Masking twice would take most of the time, so this masks only what the index holds raw."""
    reason = denial.reason
    if masked_input is None:
        from permdash.denials.context import exchange_of

        whole = exchange_of(denial)
        masked_input, reason = (
            json.dumps(mask_json(whole.call.input) if whole.call else {}),
            mask(whole.reason),
        )
    fields = {
        "id": denial.id if _USUAL_ID.fullmatch(denial.id) else mask(denial.id),
        "time": iso_time(denial.time),
        "kind": _final_kind(denial),
        "tool": denial.tool,
        "input": None,
        "act": denial.act or None,
        "reason": reason,
        "label": denial.label,
        "rule": rule and _masked(rule.text),
        "source": rule and _masked(rule.file.source),
        "session": _masked(denial.session),
        "agent": denial.agent and _masked(denial.agent),
        "project": _masked(denial.project),
    }
    # The input is JSON already. A quote inside a string is escaped, so only the field itself matches.
    return json.dumps(fields).replace('"input": null', f'"input": {masked_input}', 1)


def _for_people(denial: Denial, rule: "PermissionRule | None") -> str:
    detail = _masked(rule.text) if rule else denial.label or denial.obstacle
    cause = ": ".join(filter(None, (_final_kind(denial), detail)))
    place = " › ".join(filter(None, (_masked(denial.project_name), denial.agent_name)))
    lines = [
        f"{datetime.fromtimestamp(denial.time):%Y-%m-%d %H:%M}  {cause}  {place}".rstrip(),
        f"  {denial.tool}  {denial.target}",
    ]
    if denial.tool in SHELL_TOOLS and denial.act not in ("", denial.target):
        lines.append(f"  likely for: {denial.act}")
    if prose := denial.reason.removeprefix(f"[{denial.label}]").strip():
        lines.append(f"  {prose}")
    return "\n".join(visible(line).replace("\n", "↵") for line in lines)
