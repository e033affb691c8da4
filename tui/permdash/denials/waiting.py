"""A call that waits at a prompt for the person's answer."""

from dataclasses import dataclass

from permdash.denials.model import Event


@dataclass(frozen=True, slots=True)
class Waiting(Event):
    """`time` is when the session began to wait. `tool` is empty if the transcript shows no open call."""

    waiting_for: str = "permission prompt"
    is_block: bool = False
    """Auto mode asks because this is at least the third block in a row."""
    others: tuple[Event, ...] = ()
    """The session's other open calls. The registry names no call, so the prompt may be for one of these."""

    @property
    def title(self) -> str:
        return "Blocked again: asks you" if self.is_block else "Waiting for you"

    @property
    def caveat(self) -> str | None:
        if not self.others:
            return None
        return f"{len(self.others) + 1} calls are open at once, so the prompt may be for another."
