"""What the Recently denied tab says beside its list: the status line, and news of fresh denials."""

from collections.abc import Iterable
from pathlib import PurePath

from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial
from permdash.ui.denials.view import AUTO_MODE_KINDS, View
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.widgets.markup import Span


def _fallback_warning(app: BaseApp) -> str:
    """Of the first live session in which auto mode is about to fall back to prompting."""
    for session, streak in app.streaks.items():
        if streak.warning:
            said = "next block asks" if streak.next_block_asks else streak.warning
            return f" ▲ {PurePath(app.sessions[session].cwd).name}: {said}"
    return ""


def status_line(app: BaseApp, view: View, progress: float | None, unreadable: int) -> list[Span]:
    warning = "" if app.waiting else _fallback_warning(app)
    facts = [view.group_title] if view.query.group else []
    if view.ran or not view.query.kinds:
        facts.append("what ran" if view.ran else "all kinds")
    if view.query.project:
        facts.append(app.services.places.project.name)
    elif not (app.waiting or warning):
        facts.append("all projects")
    if unreadable:
        facts.append(f"{unreadable:,} unreadable")
    if app.services.demo:
        facts.append("demo")
    facts.append(f"{len(app.sessions)} live" if progress is None else f"reading {progress:.0%}")
    return [Span(" · ".join(facts), "muted"), Span(warning, "warning")]


def tell_of_fresh(app: BaseApp, view: View, fresh: Iterable[Denial]) -> None:
    """Rings for a block, and names a denial of a kind that the list hides."""
    for denial in (each for each in fresh if each.obstacle is not Obstacle.OVERRIDDEN):
        news = f"{denial.project_name}: {cause_of(denial) or 'a call was blocked'}"
        if denial.kind in AUTO_MODE_KINDS:
            app.terminal.alert(news)
        elif view.query.kinds and denial.kind is not Kind.PERSON:
            app.say(f"{news}. Press a in Denied to list it.")
