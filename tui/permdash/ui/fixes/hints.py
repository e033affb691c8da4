"""The footer of the fixes, which says what each key does to the selected row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from textual.binding import Binding

from permdash.rules.permissions import BEHAVIORS
from permdash.ui.fixes.rows import Numbered, Offer, Once
from permdash.ui.widgets.rows import Item

CHOOSE = "number(1)"


def actions_for(selected: Item | None, *, choices: bool, parts: bool, names_a_rule: bool) -> list[str]:
    """The most useful first. `choices` and `parts` say whether there are any to choose from."""
    choose = [CHOOSE] if choices else []
    part = ["part"] if choices and parts else []
    if isinstance(selected, Offer):
        return [*_actions_for_offer(selected), *part]
    if isinstance(selected, Once):
        return ["open", *choose]
    if names_a_rule and not isinstance(selected, Numbered):
        return [*choose, *part, "edit"]
    return [*choose, *part]


def _actions_for_offer(offer: Offer) -> Iterator[str]:
    yield "open"
    if len(offer.steps) > 1:
        yield CHOOSE
    if offer.fix.is_starter:
        return
    yield "edit"
    if offer.retries:
        yield "save"
    if offer.fix.place in BEHAVIORS:
        yield "replay"


def worded(hint: Binding, selected: Item | None, rows: Sequence[Item]) -> Binding:
    if isinstance(selected, Offer):
        return _for_offer(hint, selected)
    if hint.action == CHOOSE:
        numbers = [row.number for row in rows if isinstance(row, Numbered)] or [1]
        is_a_run = len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1
        shown = f"{numbers[0]}–{numbers[-1]}" if is_a_run else " ".join(map(str, numbers))
        return replace(hint, action=f"number({numbers[0]})", key_display=shown)
    return replace(
        hint, description={"open": "retry", "edit": "go to rule"}.get(hint.action, hint.description)
    )


def _for_offer(hint: Binding, offer: Offer) -> Binding:
    if hint.action == CHOOSE:
        step = "narrowest" if offer.at == len(offer.steps) - 1 else "broader"
        return replace(
            hint, action=f"number({offer.number})", key_display=str(offer.number), description=step
        )
    if hint.action == "open" and offer.fix.is_starter:
        return replace(hint, description="write it")
    if hint.action == "open" and offer.retries:
        return replace(hint, description="save & retry")
    return hint
