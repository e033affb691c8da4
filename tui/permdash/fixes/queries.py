"""A database query in words, without its values."""

import re

from permdash.denials.act.effect_tables import of_code
from permdash.text import could_be_secret

_READING = re.compile(
    r"(?i)\s*(?:(?:set nocount on;|\\(?:pset|x|timing).*)\s*)*+"
    r"(?:(?:select|show|describe|explain|with)\b|\\[dl]|\.(?:tables|schema))"
)
_WRITING = re.compile(
    r"(?i)\b(?:insert|update|delete|drop|alter|create|truncate|grant|into|copy|call|pg_terminate\w*)\b"
)
_MONGO_READ = re.compile(
    r"(?s)(?!.*(?:\$out|\$merge|Command\(|\.(?:insert|update|delete|remove|drop|replace|bulk|create|findOneAnd)))"
    r".*\bdb\.\w+\.(?:find(?:One)?|count(?:Documents)?|distinct|aggregate)\("
)
_STRING = re.compile(r"'[^']*'")
_SOURCE = re.compile(
    r"""(?ai)(?:\b(?:from|join)\s+["`]?|\bdb\.)(\w[\w-]{0,39}(?:\.\w{1,40}(?!\w*\()){0,2})"""
)
_TABLE = r"(?P<table>\w{1,40}(?:\.\w{1,40})?)"
# Any other statement, such as DROP, GRANT or a DELETE of all rows, gets no description.
_CHANGES = {
    "UPDATE {table} SET {columns} WHERE …": rf"update {_TABLE} set (?P<columns>.+?) where .+",
    "DELETE FROM {table} WHERE …": rf"delete from {_TABLE} where .+",
    "INSERT INTO {table} …": rf"insert into {_TABLE} ?(?:\(|values).+",
    "ALTER TABLE {table} ADD COLUMN …": rf"alter table {_TABLE} add column (?!.*\bdrop\b).+",
    "CREATE INDEX … ON {table} …": rf"create (?:unique )?index [\w ]+ on {_TABLE}\b.+",
}
_MOST_FORMS = 3
_LONGEST = 5000


def only_reads(query: str) -> bool:
    reads = _MONGO_READ.match(query) or (_READING.match(query) and not _WRITING.search(query))
    return bool(reads) and not of_code(query)


def query_phrase(query: str, *, name_tables: bool = False) -> str | None:
    """Such as “queries that only read”. None unless every statement in it is understood."""
    if only_reads(query):
        return _reading_tables(query) if name_tables else "queries that only read"
    if len(query) > _LONGEST:
        return None
    bare = " ".join(_STRING.sub("''", query).replace('"', "").split())
    statements = [each.strip() for each in bare.split(";")]
    forms = {_form_of(each): None for each in statements if not _changes_nothing(each)}
    if not forms or None in forms or len(forms) > _MOST_FORMS:
        return None
    return " and ".join(f"`{form}`" for form in forms)


def _reading_tables(query: str) -> str | None:
    tables = dict.fromkeys(_SOURCE.findall(_STRING.sub("''", query[:_LONGEST])))
    if not 0 < len(tables) <= _MOST_FORMS or any(map(could_be_secret, tables)):
        return None
    return "queries that only read " + " and ".join(f"`{table}`" for table in tables)


def change_opening(query: str) -> str | None:
    """The verb and table of a query that starts with a change, as written: `DELETE FROM jobs`."""
    found = re.match(rf"(?ai)(?:update|delete from|insert into|alter table) {_TABLE}(?= )", query)
    return found[0] if found else None


def _changes_nothing(statement: str) -> bool:
    return statement.lower() in ("", "begin", "commit") or only_reads(statement)


def _form_of(statement: str) -> str | None:
    for form, pattern in _CHANGES.items():
        if found := re.fullmatch(pattern, statement, re.IGNORECASE | re.ASCII):
            columns = re.findall(r"(?a)(?:^|, ?)(\w{1,40}) ?=", found.groupdict().get("columns", ""))
            if len(columns) > _MOST_FORMS or any(map(could_be_secret, (found["table"], *columns))):
                return None
            return form.format(table=found["table"], columns=", ".join(f"{name} = …" for name in columns))
    return None
