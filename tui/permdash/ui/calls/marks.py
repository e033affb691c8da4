"""Marking denials seen."""

import asyncio

from permdash.denials.model import Denial, Query, Row
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.messages import MarksChanged


async def mark_seen(app: BaseApp, *rows: Row | Query, seen: bool = True) -> None:
    try:
        for each in rows:
            if isinstance(each, Query) or isinstance(each.event, Denial):
                await asyncio.to_thread(app.services.index.mark_seen, each, seen)
    finally:
        app.announce(MarksChanged())
