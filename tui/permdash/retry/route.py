"""Which way `r` takes for a denial. The first that fits wins."""

from enum import Enum, auto

from permdash.claude.decisions import Kind
from permdash.claude.sessions import Session
from permdash.denials.explanation import Explanation, Prospect
from permdash.denials.model import Denial


class Route(Enum):
    HOPELESS = auto()
    RESUME = auto()
    WAIT = auto()
    NOTE = auto()
    HEADLESS = auto()
    APPROVAL = auto()


def choose(
    denial: Denial, explanation: Explanation, session: Session | None, *, fixed: bool, inbox: bool = True
) -> Route:
    """`inbox` is False once the session's inbox has failed."""
    if explanation.prospect is Prospect.NEVER:
        return Route.HOPELESS
    if session is None:
        return Route.RESUME
    if session.waiting:
        return Route.WAIT
    if inbox and (fixed or denial.kind is Kind.NO_VERDICT):
        return Route.NOTE
    return Route.HEADLESS if session.headless else Route.APPROVAL


def why_not(route: Route, explanation: Explanation, session: Session | None) -> str | None:
    """For the routes that send nothing and offer nothing to copy."""
    if route is Route.HOPELESS:
        return " ".join(filter(None, ("Nothing sent.", explanation.headline, explanation.remedy)))
    if route is Route.WAIT and session:
        return f"Nothing typed: the session is {session.state}. Answer that first, then press r."
    if route is Route.HEADLESS:
        return "Nothing sent: a headless session cannot be approved. Press f to add a rule."
    return None
