"""Recorded denials with their whole calls."""

from itertools import islice

from permdash.claude.calls import Call
from permdash.denials.context import exchange_of
from permdash.denials.model import Denial, Query
from permdash.history.index import Index


def recorded_blocks(index: Index, text: str = "", limit: int = 500) -> list[tuple[Denial, Call]]:
    """The newest denials that Find would list for this text, each with its raw call."""
    denials = (denial for denial, _ in islice(index.with_inputs(Query(text=text)), limit))
    return [(denial, call) for denial in denials if (call := exchange_of(denial).call)]
