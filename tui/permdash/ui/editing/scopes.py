"""The files that an entry can go to, as a person chooses among them."""

from collections.abc import Awaitable, Callable, Container
from functools import partial

from permdash.settings.places import Scope
from permdash.ui.frame.dialogs import Option

SCOPE_MEANINGS = {
    Scope.LOCAL: "you, in this project",
    Scope.PROJECT: "the project's team",
    Scope.USER: "you, in all projects",
}


def file_options(
    then: Callable[[Scope], Awaitable[object]], scopes: Container[Scope] = SCOPE_MEANINGS
) -> list[Option]:
    """The widest first."""
    offered = (scope for scope in reversed(SCOPE_MEANINGS) if scope in scopes)
    return [Option(f"{scope} file", partial(then, scope), SCOPE_MEANINGS[scope]) for scope in offered]
