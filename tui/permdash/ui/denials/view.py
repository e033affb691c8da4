"""Which calls the Recently denied tab lists, and how it says so."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from permdash.claude.decisions import Kind
from permdash.denials.model import Query
from permdash.ui.widgets.markup import GAP, Para, para

if TYPE_CHECKING:
    from permdash.history.ran import RanCalls

AUTO_MODE_KINDS = frozenset({Kind.CLASSIFIER, Kind.NO_VERDICT})
_STEP = 100


@dataclass(frozen=True)
class View:
    query: Query = Query(kinds=AUTO_MODE_KINDS)  # noqa: RUF009
    group_title: str = ""
    ran: "RanCalls | None" = None
    """Listed in place of the denials."""
    oldest: bool = False
    """Of a long history one end is loaded, and it grows as the person moves inward."""
    limit: int = _STEP

    def narrowed(self, **changes: object) -> Self:
        return replace(self, query=replace(self.query, **changes)).at_end(oldest=False)  # type: ignore[arg-type]

    def at_end(self, *, oldest: bool) -> Self:
        return replace(self, oldest=oldest, limit=_STEP)

    def grown_if_near(self, top: int, loaded: int, page: int) -> Self:
        """With more rows, if those in view are within a page of rows that may not be loaded."""
        distance = top if self.oldest else loaded - top - page
        return replace(self, limit=self.limit + _STEP) if loaded >= self.limit and distance < page else self

    @property
    def shows_prompts(self) -> bool:
        return not (self.ran or self.oldest or self.query.group)

    def when_empty(self) -> list[Para]:
        if self.ran:
            return [para("Nothing ran in the last seven days.")]
        what = "Auto mode has blocked nothing" if self.query.kinds else "Nothing has been denied"
        return [
            para(f"{what}{' in this project' if self.query.project else ''}.", "strong"),
            para(
                "Blocks and waiting prompts of any session appear here at once. There is nothing to set up."
            ),
            GAP,
            para("Press a to show or hide the other kinds: rules, hooks and your own refusals.", "muted"),
        ]
