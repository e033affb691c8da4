"""What every screen and view of the pane can count on."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from permdash.live.desk import Desk
    from permdash.ui.app import Pane

P = ParamSpec("P")
T = TypeVar("T")


class Part(DOMNode):
    @property
    def pane(self) -> "Pane":
        return cast("Pane", self.app)

    @property
    def desk(self) -> "Desk":
        return self.pane.own_desk

    @cached_property
    def _jobs(self) -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]] | None]:
        return {}

    def from_thread(self, handler: Callable[P, object]) -> Callable[P, None]:
        """A handler that another thread can call: it runs here, in turn."""

        def post(*arguments: P.args, **options: P.kwargs) -> None:
            self.call_later(handler, *arguments, **options)

        return post

    def in_background(self, name: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Run `work` in a thread. Of the requests made under one name meanwhile, only the last follows."""
        idle = name not in self._jobs
        self._jobs[name] = work, then
        if idle:
            self.run_worker(self._work_off(name), name)

    async def _work_off(self, name: str) -> None:
        try:
            while job := self._jobs[name]:
                self._jobs[name] = None
                with self.pane.explaining_refusals():
                    result = await asyncio.to_thread(job[0])
                    if self.is_attached and self.pane.is_running:
                        job[1](result)
        finally:
            del self._jobs[name]
