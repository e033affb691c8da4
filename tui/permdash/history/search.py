"""Turns a query into SQL conditions on `folds`."""

import os
import re
from datetime import date, timedelta

from permdash.claude.transcripts import storable
from permdash.denials.model import GroupBy, Query
from permdash.history.tables import folder_key, words_in
from permdash.settings.worktrees import checkout_of

_MOST_WORDS = 50
_LONGEST_WORD = 1000
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAYS_AGO = {"today": 0, "yesterday": 1}

_HAS_WORD = """(words GLOB ?
    OR prompt IN (SELECT number FROM prompts WHERE words GLOB ?)
    OR session IN (SELECT session FROM titles WHERE words GLOB ?))"""
_ON_DATE = "strftime('%Y-%m-%d %w', time, 'unixepoch', 'localtime') GLOB ?"

Parameters = list[str | float]


def conditions(query: Query) -> tuple[str, Parameters]:
    """A WHERE clause and its parameters. With only kinds and a project, it fits `tallies` too."""
    clauses, parameters = _text_conditions(query.text)
    if query.kinds is not None:
        clauses.append(f"kind IN ({', '.join('?' * len(query.kinds))})")
        parameters += sorted(kind.value for kind in query.kinds)
    if query.project is not None:
        within = "{0} = ? OR ({0} >= ? AND {0} < ?)"
        clauses.append(f"({within.format('project')} OR {within.format('folder')})")
        for each in (checkout_of(query.project), query.project):
            folder = folder_key(each).rstrip(os.sep)
            parameters += folder, folder + os.sep, folder + chr(ord(os.sep) + 1)
    if query.group:
        by, key = GroupBy(query.group[0]), query.group[1]
        clauses.append(f"{by.value} = ?")
        parameters.append(folder_key(key) if by is GroupBy.PROJECT else storable(key))
    return " AND ".join(clauses) or "1", parameters


def _text_conditions(text: str) -> tuple[list[str], Parameters]:
    words = words_in(text)[:_MOST_WORDS]
    clauses: list[str] = []
    parameters: Parameters = []
    # Longer words are rarer, so they go first.
    for word in sorted(words, key=len, reverse=True):
        parameters += ["*" + re.sub(r"[*?[]", r"[\g<0>]", word[:_LONGEST_WORD]) + "*"] * 3
        if pattern := _date_pattern(word, words):
            clauses.append(f"({_HAS_WORD} OR {_ON_DATE})")
            parameters.append(pattern)
        else:
            clauses.append(_HAS_WORD)
    return clauses, parameters


def _date_pattern(word: str, words: list[str]) -> str | None:
    """What a word would mean as a date, as a pattern for `2027-01-04 1`, which ends in the weekday."""
    if word in _DAYS_AGO:
        return f"{date.today() - timedelta(_DAYS_AGO[word])} ?"
    if (month := _position(word, _MONTHS)) is not None:
        return f"????-{month + 1:02}-*"
    if (weekday := _position(word, _WEEKDAYS)) is not None:
        return f"* {weekday}"
    if re.fullmatch(r"20\d\d(?:-[\d-]{0,5})?|\d\d-\d{0,2}", word):
        return f"*{word}*"
    names_a_month = any(_position(each, _MONTHS) is not None for each in words)
    if names_a_month and re.fullmatch(r"[0-9]{1,2}", word):
        return f"*-{int(word):02} ?"
    return None


def _position(word: str, names: tuple[str, ...]) -> int | None:
    """Three letters are enough to name a month or a day."""
    return next((at for at, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)
