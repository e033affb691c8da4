"""What every screen and view of the pane can count on."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from textual.dom import DOMNode

if TYPE_CHECKING:
    from textual.worker import WorkType

    from permdash.live.services import Services
    from permdash.ui.app import Pane

P = ParamSpec("P")
T = TypeVar("T")


class Part(DOMNode):
    @property
    def pane(self) -> "Pane":
        return cast("Pane", self.app)

    @property
    def services(self) -> "Services":
        return self.pane.own_services

    @cached_property
    def _jobs(self) -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]] | None]:
        return {}

    def from_thread(self, handler: Callable[P, object]) -> Callable[P, None]:
        """A handler that another thread can call: it runs here, in turn."""

        def handle(*arguments: P.args, **options: P.kwargs) -> None:
            with self.pane.explaining_refusals():
                handler(*arguments, **options)

        def post(*arguments: P.args, **options: P.kwargs) -> None:
            self.call_later(handle, *arguments, **options)

        return post

    def meanwhile(self, work: Callable[[], Awaitable[None]]) -> None:
        """Run a coroutine beside the keys, for as long as this part exists."""

        async def explained() -> None:
            with self.pane.explaining_refusals():
                await work()

        self.run_worker(cast("WorkType[None]", explained))

    def in_background(self, name: str, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """Run `work` in a thread. Of the requests made under one name meanwhile, only the last follows."""
        idle = name not in self._jobs
        self._jobs[name] = work, then
        if idle:
            self.meanwhile(partial(self._work_off, name))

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
