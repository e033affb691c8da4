"""A pytest plugin that delays the pane's threads at random, to find tests that count on their order.

JITTER=7 PYTHONPATH=tests pytest -p support.jitter tests/ui
"""

import asyncio
import os
import random
import threading
import time

import pytest
from textual.app import App

DELAYS = (0, 0, 0.02, 0.1, 0.4)


@pytest.fixture(autouse=True)
def jitter(monkeypatch, request):
    chance = random.Random(os.environ.get("JITTER", "") + request.node.name)
    post, to_thread = App.post_message, asyncio.to_thread

    def post_late(app, message):
        if threading.current_thread() is not threading.main_thread():
            time.sleep(chance.choice(DELAYS))
        return post(app, message)

    async def return_late(function, *arguments, **options):
        result = await to_thread(function, *arguments, **options)
        await asyncio.sleep(chance.choice(DELAYS) / 2)
        return result

    monkeypatch.setattr(App, "post_message", post_late)
    monkeypatch.setattr(asyncio, "to_thread", return_late)
