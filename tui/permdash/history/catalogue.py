"""Lists and groups events, be they denials in the index or calls that ran."""

import json
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from sqlite3 import Connection

from permdash.denials.model import DAYS, Group, GroupBy, Query, Row
from permdash.history.database import Database
from permdash.history.records import decode
from permdash.history.search import Parameters, conditions
from permdash.history.topics import read_next_session

_SESSIONS_READ_FOR_A_SEARCH = 20

FOLDS_WITH_EVENTS = "folds CROSS JOIN events ON events.fold = folds.fold AND counted"


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read_topics(self, sessions: int) -> bool:
        """Make the prompts and titles of so many sessions searchable. True if more may be left."""
        return all(read_next_session(self._database) for _ in range(sessions))

    def _conditions(self, query: Query) -> tuple[str, Parameters]:
        if query.text.strip():
            self.read_topics(_SESSIONS_READ_FOR_A_SEARCH)
        return conditions(query)

    def rows(self, query: Query, limit: int, *, oldest: bool = False) -> list[Row]:
        """The newest rows, or the oldest; either way newest first."""
        where, parameters = self._conditions(query)
        order = "ASC" if oldest else "DESC"
        # One JSON value, since each row fetched would wait for the GIL while a scan runs.
        statement = f"""SELECT json_group_array(json_array(fold, count, unseen, record)) FROM (
            SELECT fold, count, unseen, (SELECT record FROM events WHERE number = newest) AS record
            FROM folds WHERE {where} ORDER BY time {order}, fold {order} LIMIT ?)"""

        def select(db: Connection) -> list[Row]:
            found = json.loads(db.execute(statement, (*parameters, limit)).fetchone()[0])
            return [
                Row(decode(record), count, not unseen, str(fold))
                for fold, count, unseen, record in (reversed(found) if oldest else found)
            ]

        return self._database.read(select)

    def groups(self, query: Query, by: GroupBy) -> list[Group]:
        """Most frequent first."""
        where, parameters = self._conditions(query)
        key = GroupBy(by).value
        totals = f"""SELECT name, total, record FROM (
            SELECT {key} AS name, sum(count) AS total, max(time) AS latest, newest
            FROM folds NOT INDEXED WHERE {where} GROUP BY +{key}
        ) CROSS JOIN events ON number = newest ORDER BY total DESC, latest DESC"""

        def select(db: Connection) -> list[Group]:
            days = _counts_by_day(db, query, key)
            return [
                Group(name, total, tuple(days[name.lower()][day] for day in range(DAYS)), decode(record))
                for name, total, record in db.execute(totals, parameters)
            ]

        return self._database.read(select)


def _counts_by_day(db: Connection, query: Query, key: str) -> defaultdict[str, Counter[int]]:
    where, parameters = conditions(query)
    first_day = date.today() - timedelta(days=DAYS - 1)
    midnights = [datetime.combine(first_day + timedelta(day), datetime.min.time()) for day in range(DAYS)]
    starts = [midnight.timestamp() for midnight in midnights]
    day_of_moment = " + ".join(f"(moment >= {start})" for start in starts[1:])
    recent = f"{where} AND folds.time >= {starts[0]}"
    statement = f"""SELECT name, {day_of_moment} AS day, count(*) FROM (
        SELECT {key} AS name, time AS moment FROM folds WHERE {recent} AND count = 1
        UNION ALL
        SELECT {key}, events.time FROM {FOLDS_WITH_EVENTS}
        WHERE {recent} AND count > 1 AND events.time >= {starts[0]}
    ) GROUP BY name, day"""
    days: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for name, day, count in db.execute(statement, parameters * 2):
        days[name.lower()][day] += count
    return days
