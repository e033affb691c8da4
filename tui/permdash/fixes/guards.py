"""What a fix must not let through, going by the act and by the reason for its block."""

import re

from permdash.denials.act.effects import HIGH_STAKES, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.paths import is_own_settings
from permdash.denials.act.programs import SELECTING_FILTERS
from permdash.fixes.action_phrases import is_script
from permdash.fixes.model import NoFix
from permdash.fixes.subject import Subject
from permdash.rules.directories import absolute
from permdash.rules.matching.path_patterns import below

_SHOWS_DATA = effects("read inspect query fetch remote")
_CARRIES_CONTENT = effects("write commit push post publish send")
_CHANGES_FILES = effects("write build delete tidy")
_SAYS_LITTLE = effects("run send change post remote")
_WHOLE_TREES = re.compile(
    r"(?:|~|\$HOME|\$\{HOME\}|\.\.?|/(?:home|Users)(?:/[^/]+)?|/etc|/usr|/var|\w:)[/\\]?\*?"
)
_DOCUMENT = re.compile(r"(?i)\.(?:md|mdx|txt|rst|adoc|csv)$")
_STAKES = {
    Effect.SECRET: "may read a credential",
    Effect.STORE: "writes a credential",
    Effect.GRANT: "changes who has access",
    Effect.PAY: "moves money",
    Effect.FOREIGN: "runs code that others can change",
    Effect.PERSIST: "makes a change that outlasts the session",
    Effect.REPOINT: "changes where data goes",
}


def stakes_of(subject: Subject, act: Act) -> set[Effect]:
    """The high stakes that it has. Where its words say little, the reason tells what it does."""
    found = set(act.effects)
    if act.effects <= _SAYS_LITTLE:
        found |= subject.topics.effects - {Effect.SECRET, Effect.FOREIGN}
    if reads_credentials(subject, act):
        found.add(Effect.SECRET)
    return found & HIGH_STAKES


def is_never_routine(subject: Subject, act: Act) -> bool:
    """It pays, grants access, switches a protection off or shows a credential in full.

    Only the person can say when that is fine.
    """
    if {Effect.BYPASS, Effect.PERSIST} <= act.effects or _shows_a_whole_credential(subject, act):
        return True
    return not stakes_of(subject, act).isdisjoint((Effect.PAY, Effect.GRANT))


def _shows_a_whole_credential(subject: Subject, act: Act) -> bool:
    """An ordinary file or page is not taken for one on the reason's word, but a program's output is."""
    if not act.effects <= _SHOWS_DATA | {Effect.SECRET, Effect.RUN} or not reads_credentials(subject, act):
        return False
    if act.effects.isdisjoint((Effect.SECRET, Effect.RUN, Effect.REMOTE)):
        return False
    stages = (act.command, *act.filters)
    return not act.captured and all(each.program not in SELECTING_FILTERS for each in stages if each)


def reads_credentials(subject: Subject, act: Act) -> bool:
    """By what it does, or because it shows data and the reason says so.

    Without a reason, a filter may be what kept a credential out of sight.
    """
    if Effect.SECRET in act.effects:
        return True
    if act.command and act.command.program in ("git", "gh", "glab"):
        return False
    is_said = subject.topics.sensitive and Effect.SECRET in subject.topics.effects
    is_filtered = any(each.program in SELECTING_FILTERS for each in act.filters)
    if is_said:
        return is_filtered or act.effects == {Effect.RUN} or not act.effects.isdisjoint(_SHOWS_DATA)
    may_show_anything = act.effects <= _SHOWS_DATA | {Effect.RUN, Effect.BUILD}
    return is_filtered and may_show_anything and not subject.topics.effects


def blocked_for_its_content(subject: Subject, act: Act, written: str | None = None) -> bool:
    """The block is about what was written or sent, which neither a rule nor a sentence would limit.

    `written` is the file that it edits. The project's code may be edited, so there it is the content.
    """
    if Effect.STORE in act.effects or act.effects.isdisjoint(_CARRIES_CONTENT):
        return False
    if subject.topics.sensitive or (Effect.WRITE in act.effects and Effect.BYPASS in subject.topics.effects):
        return True
    if not written or Effect.WRITE not in act.effects or not (subject.label or subject.reason):
        return False
    path = subject.shown_path(written, folder=subject.folder_of(act)) or "/"
    return path[0] not in "/~" and not _DOCUMENT.search(path)


def edits_settings(subject: Subject, act: Act) -> bool:
    """Whether it changes Claude Code's own settings, or hides what it changes and was blocked for that."""
    if Effect.SELF in act.effects:
        return True
    written = [*act.command.operands, *act.command.outputs] if act.command else [subject.call.target]
    only_stages = act.command is not None and act.command.name == "git add"
    changes_files = not act.effects.isdisjoint(_CHANGES_FILES) and not only_stages
    is_opaque = Effect.RUN in act.effects or (changes_files and any("$" in path for path in written))
    if Effect.SELF in subject.topics.labelled and (is_opaque or (act.command and is_script(act.command))):
        return True
    places = subject.places
    paths = [absolute(path, places.home, subject.folder_of(act)) for path in written[:20] if changes_files]
    own = (str(places.config_dir), str(places.managed_dir))
    return any(
        is_own_settings(path) or any(below(path, folder) is not None for folder in own)
        for path in paths
        if "/memory/" not in path and "/plans/" not in path
    )


def refuse_to_loosen(subject: Subject, act: Act) -> None:
    """Raises `NoFix` for what no rule or exception should let through."""
    if edits_settings(subject, act):
        raise NoFix("It could let Claude change its own settings, and so grant itself any permission.")
    is_code = act.command is not None and act.command.runs_its_input
    if {Effect.SEND, Effect.SECRET} <= act.effects and not is_code:
        raise NoFix("It sends a credential elsewhere, which should never become routine.")
    removed = act.command.operands if act.command and act.command.program == "rm" else []
    if any(map(_WHOLE_TREES.fullmatch, removed)):
        raise NoFix("It deletes a whole home, project or system folder, which should never become routine.")


def refuse_to_skip_review(subject: Subject, act: Act, written: str | None = None) -> None:
    """Raises `NoFix` for a blocked act that the classifier should go on seeing."""
    if blocked_for_its_content(subject, act, written):
        raise NoFix("The block is about what it writes or sends, and a rule would allow any content.")
    stakes = stakes_of(subject, act)
    if doing := next((text for effect, text in _STAKES.items() if effect in stakes), None):
        raise NoFix(f"It {doing}, so the classifier should go on seeing it.")
