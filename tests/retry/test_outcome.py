"""A row says only what the transcript shows."""

import pytest

from permdash.claude.sessions import registry_folder
from permdash.demo.session import register
from permdash.denials.followup import Moment, What
from permdash.retry.outcome import Attempt, Delivery, outcome_of
from support.retrying import Retrying
from support.transcripts import Transcript


@pytest.mark.parametrize(
    ("carrier", "happened", "live", "waited", "expected"),
    [
        (None, "", True, 0, None),
        (None, "repeated ran", True, 0, "ran later"),
        (None, "native-retry", True, 0, "sent"),
        (None, "native-retry repeated ran", False, 0, "ran on retry"),
        (None, "native-retry turn-ended", True, 0, "not retried"),
        ("paste", "", True, 5, "waiting for your Enter"),
        ("paste", "", False, 5, "not delivered"),
        ("paste", "", True, 9999, "not delivered"),
        ("clipboard", "", True, 5, "copied, not sent"),
        ("paste", "queued turn-ended", True, 5, "sent"),
        ("paste", "typed", True, 9999, "sent"),
        ("paste", "typed repeated", True, 5, "tried again"),
        ("paste", "typed repeated denied repeated ran", True, 5, "denied again"),
        ("paste", "typed turn-ended", True, 5, "not retried"),
        (None, "similar-ran", True, 5, "ran a similar call"),
        (None, "similar-denied", True, 5, None),
        ("paste", "typed similar-ran turn-ended", True, 5, "ran a similar call"),
        ("paste", "typed similar-denied turn-ended", True, 5, "denied again"),
        ("paste", "typed similar-ran repeated ran", True, 5, "ran on retry"),
        ("note", "", True, 1, "sent"),
        ("note", "", True, 60, "not delivered"),
        ("note", "queued peer repeated ran turn-ended", True, 60, "ran on retry"),
    ],
)
def test_outcome(carrier, happened, live, waited, expected):
    moments = [Moment(101 + step, What(what)) for step, what in enumerate(happened.split())]
    attempt = Attempt(Delivery(carrier), 100) if carrier else None
    assert outcome_of(moments, attempt, live=live, now=100 + waited) == expected


def test_what_came_of_an_earlier_attempt_does_not_count():
    moments = [Moment(1, What.TYPED), Moment(2, What.TURN_ENDED)]
    assert outcome_of(moments, Attempt(Delivery.PASTE, 3), live=True, now=4) == "waiting for your Enter"


def test_a_retry_is_not_given_up_while_the_list_of_sessions_lags_behind(world):
    session, retrying = Transcript(world.config, world.project), Retrying(world)
    call_id = session.denied("git push origin main")
    register(world.config, session)
    retrying.retry()
    assert retrying.service.track(retrying.rows(), [])[call_id].outcome == "copied, not sent"
    for entry in registry_folder(world.config).iterdir():
        entry.unlink()
    assert retrying.service.track(retrying.rows(), [])[call_id].outcome == "not delivered"
