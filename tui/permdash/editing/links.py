"""What the person must know before a project's file is written, if that file is really another one."""

from permdash.phrases import short_path
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_REACH = {
    Scope.USER: "your user file, so the change counts in every project",
    Scope.PROJECT: "the project's shared file, so the change counts for everyone in this project",
    Scope.LOCAL: "your local file too",
}


def link_caution(setup: Setup, file: SettingsFile) -> str | None:
    if not file.scope.in_repository or not file.target:
        return None
    twins = [other for other in setup.files if other.scope is not file.scope and other.is_also(file)]
    wider = [other for other in twins if other.scope is not Scope.LOCAL]
    if not wider and not setup.is_redirected(file):
        return None
    real = short_path(file.target)
    lead = f"{file.brief_name} is a link. This writes {real}"
    if not setup.is_redirected(file):
        lead = f"This writes {real}"
    if twins:
        return f"{lead}. That is {_REACH[twins[0].scope]}."
    if file.target.is_relative_to(setup.root.resolve()):
        return f"{lead}, and changes whatever else uses that file."
    return f"{lead}, outside the project, and changes whatever else uses that file."
