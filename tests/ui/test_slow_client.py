"""What the client says late still reaches the tabs."""

from support.pane import open_pane


async def test_a_verdict_counts_although_the_pane_reread_the_files_while_it_was_awaited(world):
    path = world.write("user", {"spinner": 1, "permissions": {"deny": ["Bash(x)"]}})
    world.install_fake_client(invalid=f"- {path} › spinner: Expected boolean")
    asked, released = world.root / "asked", world.root / "released"
    stall = f'case "$*" in *doctor) : > {asked}; until [ -e {released} ]; do sleep 0.02; done;; esac'
    world.install_program("claude", f"{stall}\n{(world.bin / 'claude').read_text()}")
    async with open_pane(world, checked=False) as pane:
        await pane.until(asked.exists)
        await pane.app.reread_settings()
        released.touch()
        await pane.press("4")
        await pane.see("user file not in effect")
