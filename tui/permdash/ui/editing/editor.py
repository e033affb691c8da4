"""Typing an entry, with the change that it makes shown underneath."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from textual import work
from textual.widget import Widget

from permdash.editing.preview import Consequence, Preview, preview
from permdash.settings.edits import CannotEdit, Edit
from permdash.settings.setup import Setup
from permdash.text import visible
from permdash.ui.editing.preview_text import describe
from permdash.ui.editing.review import save_or_review
from permdash.ui.frame.dialogs import Dialog, Then
from permdash.ui.frame.external import edit_text
from permdash.ui.messages import Announcement, FeatureRequest, SettingsChanged
from permdash.ui.widgets.choice import Choice
from permdash.ui.widgets.field import Field
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import GAP, Para, bullet
from permdash.ui.widgets.prose import Prose


class Draft:
    """What is being written, and how it becomes an edit."""

    title: str
    text = ""
    placeholder = ""
    multiline = False
    place: Choice | None = None
    scope: Choice | None = None
    warnings: Sequence[Consequence] = ()
    replayable = False

    def edit(self, setup: Setup, text: str) -> Edit:
        """Raises `CannotEdit`."""
        raise NotImplementedError

    def explain(self, setup: Setup, text: str) -> list[Para]:
        return []

    def complete(self, text: str) -> str:
        return ""

    def replay(self, setup: Setup, text: str) -> FeatureRequest:
        raise Refusal("Only a rule can be replayed.")


class Editor(Dialog):
    BINDINGS = [
        key("enter", "submit", "save", "Save; ctrl+j starts a new line, and tab completes"),
        alias("tab", "complete"),
        key("ctrl+s", "submit_document", "save", "Save a document"),
        key("shift+tab", "next('place')", "list", "Choose the list or section"),
        key("ctrl+o", "next('scope')", "file", "Choose the file"),
        key(
            "ctrl+r", "replay", "replay", "Replay the rule; for a prose rule, list the denials with its label"
        ),
        key("ctrl+g", "external", "$EDITOR", "Continue in $VISUAL or $EDITOR"),
        key("escape", "close", "cancel", "Cancel; twice if there is a draft"),
    ]

    def __init__(self, draft: Draft, project: Path, then: Then | None = None) -> None:
        super().__init__(draft.title)
        self._draft, self._project, self._then = draft, project, then
        self.field = Field(
            draft.text,
            self._preview,
            placeholder=draft.placeholder,
            entered=(lambda: self.field.insert("\n")) if draft.multiline else None,
        )
        self._choices = Prose(self._choice_rows(), classes="choices")
        self._shown_for: object = None
        self._shown: Preview | CannotEdit = CannotEdit()
        self._warned_at: str | None = None
        self.set_class(draft.multiline, "document")

    def controls(self) -> Iterable[Widget]:
        return self._choices, self.field

    def hints(self) -> Sequence[str]:
        draft = self._draft
        optional = {"next('place')": draft.place, "next('scope')": draft.scope, "replay": draft.replayable}
        saving = "submit_document" if draft.multiline else "submit"
        return [saving, *(action for action, there in optional.items() if there), "external", "close"]

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self._preview()

    def _choice_rows(self) -> list[Para]:
        return [choice.paragraph() for choice in (self._draft.place, self._draft.scope) if choice]

    @property
    def _typed(self) -> tuple[str, list[Para]]:
        return self.field.value, self._choice_rows()

    def announced(self, news: Announcement) -> None:
        if isinstance(news, SettingsChanged):
            self._preview()

    @work(exclusive=True)
    async def _preview(self) -> None:
        typed, text = self._typed, self.field.value
        self.field.suggestion = ""
        self._show(typed, await asyncio.to_thread(self._preview_of, text))
        self.field.suggestion = visible(await asyncio.to_thread(self._draft.complete, text)) if text else ""

    async def action_complete(self) -> None:
        if self.field.value and self.field.cursor_at_end_of_text:
            self.field.insert(await self.app.in_thread("Completing", self._draft.complete, self.field.value))

    def _preview_of(self, text: str) -> tuple[Preview | CannotEdit, list[Para]]:
        setup = self.services.snapshot_of(self._project).setup
        about = self._draft.explain(setup, text)
        about += [GAP] if about else []
        try:
            shown = preview(setup, self._draft.edit(setup, text))
        except CannotEdit as error:
            untouched = text == self._draft.text
            return error, about if untouched else [bullet("✗", str(error), "bad"), GAP, *about]
        return shown, about + describe(shown, self._draft.warnings)

    def _show(self, typed: object, result: tuple[Preview | CannotEdit, list[Para]]) -> None:
        self._shown_for, self._shown = typed, result[0]
        self.prose.show(result[1], anew=False)

    def action_next(self, which: str) -> None:
        choice = self._draft.place if which == "place" else self._draft.scope
        if not choice:
            raise Refusal("There is nothing to choose here.")
        choice.advance()
        self._choices.show(self._choice_rows())
        self._preview()

    async def action_replay(self) -> None:
        snapshot = await self.app.in_thread("Reading the settings", self.services.snapshot_of, self._project)
        self.app.request(self._draft.replay(snapshot.setup, self.field.value))

    def action_external(self) -> None:
        text = edit_text(self.app, self.field.value)
        self.field.value = text if self._draft.multiline else text.removesuffix("\n")

    def action_close(self) -> None:
        if self.field.value not in (self._draft.text, self._warned_at):
            self._warned_at = self.field.value
            raise Refusal("Press esc again to discard the draft.")
        self.close()

    async def action_submit_document(self) -> None:
        await self.action_submit()

    async def action_submit(self) -> None:
        seen = self._shown_for == self._typed and not isinstance(self._shown, CannotEdit)
        if not seen:
            self._show(
                self._typed, await self.app.in_thread("Previewing", self._preview_of, self.field.value)
            )
        if isinstance(shown := self._shown, CannotEdit):
            raise shown
        warnings = self._draft.warnings
        unread = not seen and bool(shown.consequences or warnings)
        in_view = self.prose.has_in_view(self.prose.paragraphs) and not unread
        await save_or_review(self.app, shown, partial(self.finish, self._then), warnings, in_view=in_view)
