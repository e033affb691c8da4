"""Ten projects with 300 saved rules are cleaned up, and their common rules promoted, in a few keys."""

import json

from permdash.ui.editing.review import SaveDialog
from support.pane import open_pane
from support.ten_projects import COMMON, lay_out_ten_projects


async def test_it_takes_under_twenty_keys_and_undo_restores_every_byte(world):
    world.install_fake_client()
    own = lay_out_ten_projects(world)
    paths = [*own, world.write("user", '{\r\n\t"model": "opus"\r\n}')]
    before = [path.read_bytes() for path in paths]
    assert sum(len(json.loads(path.read_bytes())["permissions"]["allow"]) for path in own) == 300
    pressed = []

    async with open_pane(world) as pane:

        async def press(*keys):
            pressed.extend(keys)
            await pane.press(*keys)

        async def confirm(key):
            assert isinstance(pane.app.screen, SaveDialog), pane.screen
            while isinstance(pane.app.screen, SaveDialog):
                await press(key)

        await press("!", "P", "c", "enter")
        await confirm("enter")
        await pane.see("Clean up 200 rules", "Nothing found")
        await press("escape", "2", "P", "G")
        await confirm("y")
        await pane.see("Saved")
        assert len(pressed) < 20, pressed
        assert sorted(world.read("user")["permissions"]["allow"]) == sorted(COMMON)
        assert {path: sorted(json.loads(path.read_bytes())["permissions"]["allow"]) for path in own} == own

        for _ in range(2):
            await pane.press("u")
            await pane.agree("Undone")
    assert [path.read_bytes() for path in paths] == before
