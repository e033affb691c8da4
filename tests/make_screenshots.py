"""Writes screenshots/ from the demo. Needs rsvg-convert, the Fira Code font and Pillow."""

import asyncio
import io
import subprocess
import textwrap
from pathlib import Path
from unittest.mock import patch

from PIL import Image
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from permdash.claude.decisions import Kind
from permdash.demo.scene import demo_scene
from permdash.demo.story import PUSH, WHY_NOT_PUSH, Story
from permdash.live.services import Services
from permdash.retry.carriers.base import IN_THE_BOX
from permdash.retry.carriers.mod import ModCarrier
from support.pane import running

FOLDER = Path(__file__).parents[1] / "screenshots"
SIDE = (48, 30)
# Each is a size, a theme, the keys to press, and a text that shows when it is ready.
SHOTS = {
    "wide": ((124, 26), "dark", ["j"], "Likely"),
    "fix": (SIDE, "dark", [*"jjf22"], "gh pr merge * --squash"),
    "auto-mode": (SIDE, "dark", [*"5jjjjj"], "even against"),
    "rules": (SIDE, "light", [*"2P"], "3 projects"),
    "checks": (SIDE, "light", ["!"], "Add $defaults"),
}
CONVERSATION_WIDTH = 66
ASKED = """
 > fix the cart rounding

 ● Each line was rounded by itself. Now only the total is.

 ● Bash(npm test -- cart)
   └ 41 passed
"""
BLOCKED = """
 ● Bash(git add -A && git commit -m "Round the cart total…)
   └ Blocked by auto mode

 ● The fix is ready, but pushing it to main needs your approval.
"""
RAN = """
 > I approve the blocked Bash call …

 ● Bash(git add -A && git commit -m "Round the cart total…)
   └ 9f1c2ab..4be07d3  main -> main
"""


def beside_a_conversation(pane, said, box=""):
    """The conversation is a drawing. The pane is the real one."""
    rows = rows_of(pane)
    rule = "─" * CONVERSATION_WIDTH
    typed = textwrap.wrap(box, CONVERSATION_WIDTH - 1, initial_indent=" > ", subsequent_indent="   ")
    bottom = [rule, *(typed or [" >"]), rule, ""]
    lines = said.split("\n")
    left = [*lines, *[""] * (len(rows) - len(lines) - len(bottom)), *bottom]
    style = Style(color="#a9b1c0", bgcolor="#0d0f14")
    return [
        [Segment(f"{text:<{CONVERSATION_WIDTH}}│", style), *row] for text, row in zip(left, rows, strict=True)
    ]


def rows_of(pane):
    return [list(strip) for strip in pane.app.screen._compositor.render_strips()]


def picture(rows, theme):
    width = Segment.get_line_length(rows[0])
    console = Console(
        width=width, file=io.StringIO(), record=True, force_terminal=True, color_system="truecolor"
    )
    console.print(Segments(segment for row in rows for segment in (*row, Segment.line())), end="")
    background, foreground = (tuple(bytes.fromhex(each[1:])) for each in (theme.background, theme.foreground))
    svg = console.export_svg(title="permdash", theme=TerminalTheme(background, foreground, [foreground] * 8))
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    drawn = subprocess.run(["rsvg-convert"], input=svg.encode(), stdout=subprocess.PIPE, check=True)
    return Image.open(io.BytesIO(drawn.stdout))


async def animate():
    """A block, `r`, the person's Enter, and the call runs. A list stands in for the session's prompt box."""
    box, frames = [], []

    async def frame(seconds, ready, said):
        await pane.see(ready)
        await pane.settle()
        rows = beside_a_conversation(pane, said, "".join(box))
        frames.append((picture(rows, pane.app.current_theme), seconds * 1000))

    def carry(_carrier, _session, text, _after):
        box.append(text)
        return IN_THE_BOX

    with (
        patch.object(Story, "push", lambda _, session: box.append(session)),
        patch.multiple(ModCarrier, carry=carry, holds=lambda *_: True),
        patch("permdash.retry.navigation.focus", lambda _: True),
        demo_scene() as scene,
    ):
        session, session.clock = box.pop(), None
        async with running(Services(*scene), SIDE) as pane:
            await frame(1.5, "helm uninstall", ASKED)
            session.denied(PUSH, Kind.CLASSIFIER, reason=WHY_NOT_PUSH)
            await frame(3.5, "Likely git push", ASKED + BLOCKED)
            await pane.press("r")
            await frame(2.5, "Retry this call?", ASKED + BLOCKED)
            await pane.press("y")
            await frame(3.5, "waiting for your Enter", ASKED + BLOCKED)
            session.prompt(box.pop())
            session.ran(PUSH)
            await frame(3.5, "It ran on retry", ASKED + BLOCKED + RAN)
    pictures, durations = zip(*frames, strict=True)
    pictures[1].save(
        FOLDER / "retry.gif",
        save_all=True,
        loop=0,
        append_images=[*pictures[2:], pictures[0]],
        duration=[*durations[1:], durations[0]],
    )


async def shoot(name, size, theme, keys, ready):
    with demo_scene() as scene:
        async with running(Services(*scene), size) as pane:
            pane.app.theme = f"permdash-{theme}"
            await pane.see("2 live", "helm uninstall")
            await pane.press(*keys)
            await pane.see(ready)
            await pane.settle()
            picture(rows_of(pane), pane.app.current_theme).save(FOLDER / f"{name}.png")


if __name__ == "__main__":
    for name, shot in SHOTS.items():
        asyncio.run(shoot(name, *shot))
    asyncio.run(animate())
