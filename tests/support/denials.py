"""Invented denials, for the code that explains and mends them."""

import time

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.context import Context
from permdash.denials.explanation import explain
from permdash.denials.model import Denial, Ran
from permdash.fixes.choosing import suggest
from permdash.rules.matcher import Matcher


def bash(command, **more):
    return Call("Bash", {"command": command, **more})


def _fields(world, call, project, age):
    folder = str(project or world.project)
    return "toolu_1", time.time() - age, call.tool, call.target, None, "session", None, None, folder, folder


def denial(world, call, kind=Kind.CLASSIFIER, *, project=None, age=0, **cause):
    """`age` is how long before the settings were written it happened."""
    return Denial(*_fields(world, call, project, age or -60), kind, **cause)


def ran(world, call, by="classifier", *, project=None, age=0):
    return Ran(*_fields(world, call, project, age), by)


def explained(world, call, kind=Kind.CLASSIFIER, **cause):
    return explain(denial(world, call, kind, **cause), Context(call), Matcher(world.setup()))


def suggestions_for(world, call, event=None):
    event, matcher = event or denial(world, call), Matcher(world.setup())
    return suggest(event, call, explain(event, Context(call), matcher), matcher)


def fixes_for(world, call, event=None):
    return suggestions_for(world, call, event).fixes
