"""Random keys, clicks and sizes never crash the pane, and never change a managed file."""

import os
import random

import pytest

from permdash.demo.scene import demo_scene
from permdash.live.services import Services
from support.pane import running

KEYS = [
    *"123456123456aadeeffrgwptuUmbyyvjjjJKEFCRSAnoi!?/(*[]78日",
    *["enter"] * 10,
    *["escape"] * 10,
    *["down"] * 8,
    *("up", "left", "right", "space", "space", "tab", "shift+tab", "home", "end", "pagedown", "backspace"),
    *("ctrl+o", "ctrl+r", "ctrl+s", "ctrl+g", "ctrl+j", "ctrl+z", "ctrl+p"),
]
SEEDS = range(int(os.environ.get("PERMDASH_TEST_MONKEYS", "6")))


@pytest.mark.parametrize("seed", SEEDS)
async def test_monkey(seed):
    chance = random.Random(seed)
    with demo_scene() as (places, storage, client):
        managed = places.managed_dir / "managed-settings.json"
        before = managed.read_bytes()
        async with running(Services(places, storage, client)) as pane:
            pane.app.action_quit = lambda: None
            for _ in range(120):
                if chance.random() < 0.08:
                    await pane.pilot.resize_terminal(chance.randint(1, 150), chance.randint(1, 45))
                if chance.random() < 0.1:
                    await pane.pilot.click(offset=tuple(map(chance.randrange, pane.app.size)))
                await pane.press(*chance.choices(KEYS, k=chance.randint(1, 6)))
                assert pane.app.failure is None
            await pane.settle()
        assert managed.read_bytes() == before
        assert list(places.managed_dir.iterdir()) == [managed]
