"""Writes screenshots/ from the demo. Needs rsvg-convert and the Fira Code font."""

import asyncio
import io
import subprocess
from pathlib import Path

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from permdash.demo.scene import demo_scene
from permdash.live.services import Services
from support.pane import running

FOLDER = Path(__file__).parents[1] / "screenshots"
SIDE = (48, 30)
# Each is a size, a theme, the keys to press, and a text that shows when it is ready.
SHOTS = {
    "side-pane": (SIDE, "dark", [], "ran on retry"),
    "wide": ((124, 26), "dark", ["down"], "Hard block"),
    "fix": (SIDE, "dark", [*"jjjf4"], "+ **Internal"),
    "auto-mode": (SIDE, "dark", [*"5jjjjj"], "even against"),
    "tester": (SIDE, "light", [*"tnpm test && sudo rm -rf build"], "✗ sudo rm -rf build"),
    "checks": (SIDE, "light", ["!"], "Add $defaults"),
}
CONVERSATION_WIDTH = 72
CONVERSATION = """
 > tidy up the branch

 ● I'll fold the fixups into their commits, then update the remote.

 ● Bash(git rebase -i --autosquash main)
   └ Rebased and updated refs/heads/fix/cart.

 ● Bash(git push --force origin fix/cart)
   └ Blocked by auto mode: Git Destructive

 ● The rebase is done, but pushing it rewrites the branch on the
   remote, so I need your approval for that.
"""


def beside_a_conversation(rows):
    rule = "─" * CONVERSATION_WIDTH
    said = CONVERSATION.split("\n")
    left = [*said, *[""] * (len(rows) - len(said) - 4), rule, " >", rule, ""]
    style = Style(color="#a9b1c0", bgcolor="#0d0f14")
    return [
        [Segment(f"{text:<{CONVERSATION_WIDTH}}│", style), *row] for text, row in zip(left, rows, strict=True)
    ]


def save(name, rows, theme):
    width = Segment.get_line_length(rows[0])
    console = Console(
        width=width, file=io.StringIO(), record=True, force_terminal=True, color_system="truecolor"
    )
    console.print(Segments(segment for row in rows for segment in (*row, Segment.line())), end="")
    background, foreground = (tuple(bytes.fromhex(each[1:])) for each in (theme.background, theme.foreground))
    svg = console.export_svg(title="permdash", theme=TerminalTheme(background, foreground, [foreground] * 8))
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    subprocess.run(["rsvg-convert", "-o", FOLDER / f"{name}.png"], input=svg.encode(), check=True)


async def shoot(name, size, theme, keys, ready):
    with demo_scene() as scene:
        async with running(Services(*scene), size) as pane:
            pane.app.theme = f"permdash-{theme}"
            await pane.see("2 live", "ran on retry")
            await pane.press(*keys)
            await pane.see(ready)
            await pane.settle()
            rows = [list(strip) for strip in pane.app.screen._compositor.render_strips()]
            save(name, beside_a_conversation(rows) if name == "side-pane" else rows, pane.app.current_theme)


if __name__ == "__main__":
    for name, shot in SHOTS.items():
        asyncio.run(shoot(name, *shot))
