"""Path rules with one leading `/`, which starts at a folder that depends on the rule's file."""

import os
import re

from permdash.phrases import short_path, word_set
from permdash.rules import wildcards
from permdash.rules.containment import has_path, root_of
from permdash.rules.grammar import Validation, review
from permdash.rules.permissions import PermissionRule
from permdash.rules.pitfalls import NOT_THE_ROOT
from permdash.rules.syntax import spell
from permdash.settings.places import Places, Scope

# Many projects have these folders, or will.
_ALSO_IN_PROJECTS = ("bin", "lib", "run", "media")
# These may appear in the config folder at any time.
_IN_CONFIG_FOLDER = word_set("""
    settings.json settings.local.json CLAUDE.md .credentials.json agents commands hooks plans plugins projects
    rules skills
""")


def review_in_place(rule: PermissionRule, places: Places) -> Validation:
    """Like `review`, but knowing the folder where the rule's `/path` starts."""
    found = review(rule.text, rule.behavior)
    tool, path = rule.parsed.tool, rule.parsed.content or ""
    first = re.match(r"/(\**[\w.-][\w.*-]*|\*\*(?=/[^/]*\w))(?:/|$)", path) if has_path(rule) else None
    if not first or found.error or found.warning not in (None, NOT_THE_ROOT):
        return found
    name, start = first[1], root_of(rule, places) or ""
    if os.path.exists(os.path.join(start, name)):
        return Validation(found.loaded_as)
    from_the_root = found._replace(warning=NOT_THE_ROOT, suggestion=spell(tool, f"/{path}"))
    if name in _ALSO_IN_PROJECTS and not (rule.behavior == "allow" and rule.file.scope.in_repository):
        return from_the_root
    if found.warning or rule.file.scope is not Scope.USER:
        return found
    if name != "**" and any(wildcards.matches(name, each) for each in _IN_CONFIG_FOLDER):
        return found
    if os.path.isdir(f"/{name}") and not os.path.exists(places.project / name):
        return from_the_root
    warning = f"In your user file, one leading / starts at {short_path(start)}, not at the project."
    return found._replace(warning=warning, suggestion=spell(tool, f".{path}"))
