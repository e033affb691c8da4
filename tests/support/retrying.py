"""The retry service over a scratch machine, with no pane."""

from permdash.denials.context import context_of
from permdash.denials.model import Query
from permdash.history.index import Index
from permdash.history.scan import Scan
from permdash.retry.mod.installing import Mod
from permdash.retry.service import Retries
from permdash.rules.matcher import Matcher


class Retrying:
    def __init__(self, world):
        self.world, self.copied = world, []
        mod = Mod(world.places, world.client)
        self.service = Retries(world.state, mod, lambda _: Matcher(world.setup()), self.copied.append)

    def rows(self):
        """Oldest first."""
        index = Index(self.world.storage, self.world.state, self.world.config)
        scan = Scan(index)
        list(scan.survey())
        while scan.step(1):
            pass
        return index.rows(Query(), 100)[::-1]

    def plan(self, rows=None, **options):
        """As if each call were wholly in view."""
        rows = rows or self.rows()
        options.setdefault("in_view", [context_of(row.event).call for row in rows])
        return self.service.plan(rows, **options)

    def retry(self, rows=None):
        return self.service.deliver(self.plan(rows))

    def outcomes(self):
        rows = self.rows()
        tracked = self.service.track(rows, {row.event.session for row in rows})
        return [each.outcome for each in tracked.values()]
