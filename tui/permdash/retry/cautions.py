"""What the person should be asked about before a retry goes ahead."""

from permdash.claude.calls import Call
from permdash.denials.model import Denial
from permdash.retry import messages
from permdash.retry.outcome import Outcome
from permdash.retry.route import Route
from permdash.text import mask_json

WEAKER = "The call is too long to quote, so the approval only names it, which is weaker."


def cautions_for(
    denial: Denial, call: Call, route: Route, outcome: Outcome | None, *, in_view: bool
) -> list[str]:
    """`in_view` says that the whole call was on screen."""
    found = []
    if outcome and outcome.has_run:
        found.append("It has run since it was denied. This would run it again.")
    elif outcome in (Outcome.SENT, Outcome.RUNNING):
        found.append("A retry is under way. This could run it twice.")
    if route is Route.APPROVAL:
        if not in_view:
            found.append("Part of it was out of view. Read all of it.")
        elif mask_json(call.arguments) != call.arguments:
            found.append("Part of it was masked. The approval quotes it as shown here.")
        if found and messages.approval(denial, call).weaker:
            found.append(WEAKER)
    return found
