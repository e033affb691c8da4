"""One way in which changed settings let more through, and how several are told."""

from collections.abc import Iterable
from dataclasses import dataclass

_MOST_EXPLAINED = 3


@dataclass(frozen=True)
class Loosening:
    effect: str
    """What happens, to be followed by a colon: “Will run unasked”."""
    subject: str
    """The rule, folder or setting that it happens to. Raw."""
    explanation: str = ""
    projects: tuple[str, ...] = ()
    """Their names, if it happens in only some of those that an edit changes."""

    @property
    def line(self) -> str:
        return f"{self.subject} in {', '.join(self.projects)}" if self.projects else self.subject


def paragraphs(loosenings: Iterable[Loosening]) -> list[str]:
    """Every subject is named. Many with one effect are listed under it, without their explanations."""
    by_effect: dict[str, list[Loosening]] = {}
    for each in loosenings:
        by_effect.setdefault(each.effect, []).append(each)
    texts = []
    for effect, alike in by_effect.items():
        if len(alike) > _MOST_EXPLAINED:
            texts.append("\n".join([f"{effect}:", *(each.line for each in alike)]))
        else:
            texts += [f"{effect}: {each.line}\n{each.explanation}".rstrip() for each in alike]
    return texts
