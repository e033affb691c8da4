"""How the built-in rules changed between the releases that permdash has met."""

from collections.abc import Sequence
from itertools import pairwise

from permdash.checks.builtin_history import BuiltinChange, changes, known
from permdash.phrases import count
from permdash.ui.frame.browser import Browser
from permdash.ui.messages import FindingsChanged
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, para
from permdash.ui.widgets.rows import Item, PlainItem

_KINDS: dict[str, Span] = {
    "added": Span("+ ", "good"),
    "removed": Span("- ", "bad"),
    "reworded": Span("~ ", "warning"),
}
# Brackets as well as colour, in the manner of a word diff.
_RUNS: dict[str, tuple[str, Role]] = {
    "same": ("{}", "muted"),
    "old": ("[-{}-]", "bad"),
    "new": ("{{+{}+}}", "good"),
}


def _marked(run: str, text: str) -> Span:
    form, role = _RUNS[run]
    words = text.lstrip()
    return Span(text.removesuffix(words) + form.format(words), role)


def _row(release: str, change: BuiltinChange) -> PlainItem:
    if change.kind == "reworded":
        words = [_marked(run, text) for run, text in change.words]
    else:
        words = [Span(text) for _, text in change.words]
    line = Line([Span("  "), _KINDS[change.kind], Span(change.label)], [Span(change.section, "muted")])
    detail = [para(f"{change.kind.title()} in {release}", "strong"), GAP, Para(words)]
    return PlainItem((release, change.section, change.label, change.kind), line, detail)


class Upgrades(Browser[Sequence[Item]]):
    RELOADS_ON = FindingsChanged
    STATUS = "built-in rules over time"
    PLACEHOLDER = (
        para("No upgrade seen yet.", "strong"),
        para("When Claude Code's built-in rules change, what was added, removed or reworded appears here."),
    )

    def load(self) -> Sequence[Item]:
        rows = []
        for old, new in reversed(list(pairwise(known(self.services.state)))):
            found, title = changes(old, new), f"{old.release} → {new.release}"
            line = Line([Span(title, "strong")], [Span(count(len(found), "change"), "muted")])
            rows += [PlainItem(title, line, [para("+ added   - removed   ~ reworded")])]
            rows += (_row(new.release, change) for change in found)
        return rows
