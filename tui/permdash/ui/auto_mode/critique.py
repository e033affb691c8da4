"""`claude auto-mode critique`, on request."""

from textual import work
from textual.worker import get_current_worker

from permdash.claude.client import ClientError
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Question, TextDialog
from permdash.ui.widgets.markup import GAP, caution, para


class Critique(TextDialog):
    def __init__(self) -> None:
        super().__init__("Critique", [para("Claude is reading your rules… esc cancels.", "muted")])

    @work(thread=True)
    def on_mount(self) -> None:
        cancelled, environment = get_current_worker().cancelled_event, self.services.places.client_env
        try:
            answer = [para(self.services.client.critique(cancelled, environment).strip())]
        except ClientError as error:
            answer = [caution(str(error)), GAP, para("A critique needs a login: run claude, then /login.")]
        self.call_later(self.prose.show, answer)


def critique_question(app: BaseApp) -> Question:
    question = [
        para("This runs claude auto-mode critique, which sends your auto mode rules to a model."),
        GAP,
        caution("It spends tokens on your account."),
    ]
    return Question("Have your rules critiqued?", question, lambda: app.push_screen(Critique()))
