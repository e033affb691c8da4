"""What surrounded a denial."""

from dataclasses import replace

from permdash.denials.context import Context, context_of, session_title
from permdash.denials.model import Location
from support.history import append_hole, denial_bytes, listed, scanned, transcript
from support.transcripts import bash
from support.world import CASES


def test_context_is_raw_and_as_it_was_at_the_time(world):
    session = transcript(world, headless=True)
    session.title("Generated")
    session.prompt("earlier")
    session.prompt("tidy the branch")
    session.write({"type": "permission-mode", "permissionMode": "plan"})
    session.prompt("<command-name>/permissions</command-name>")
    session.peer_message("not the person")
    session.write({"type": "permission-mode", "permissionMode": "dontAsk"})
    session.ran("ls")
    session.denied("mysql -phunter2", reason="Uses password=hunter2")
    session.prompt("later")
    session.title("Chosen", custom=True)
    (denial,) = listed(scanned(world))
    call = bash("mysql -phunter2")
    assert context_of(denial) == Context(
        call, "Uses password=hunter2", "Chosen", "tidy the branch", "dontAsk"
    )
    assert session_title(denial) == "Chosen"


def test_a_subagents_prompt_is_the_persons_in_the_parent_session(world):
    session = transcript(world, clock=1e9)
    for number in range(40):
        session.prompt(f"prompt {number}")
        session.mid_turn_message(f"aside {number}")
        session.ran("ls")
        helper = session.subagent()
        helper.prompt("the parent's words")
        helper.denied("deploy")
        session.clock += 5
    found = [context_of(denial) for denial in reversed(listed(scanned(world)))]
    assert [(each.prompt, each.mode) for each in found] == [
        (f"aside {number}", "auto") for number in range(40)
    ]


def test_a_call_that_is_no_longer_there_is_not_mistaken_for_another(world):
    session = transcript(world)
    session.denied("mine", reason="Why")
    (denial,) = listed(scanned(world))
    session.path.write_bytes(denial_bytes(world, "evil"))
    assert context_of(denial) == Context(reason="Why")
    session.path.unlink()
    for gone in (denial, replace(denial, location=Location()), replace(denial, location=Location("\0"))):
        assert (context_of(gone), session_title(gone)) == (Context(reason="Why"), None)


def test_searches_are_bounded_in_a_huge_file(world):
    session = transcript(world)
    session.title("At the start")
    session.prompt("out of reach")
    append_hole(session.path, 200 << 20)
    session.denied("deploy")
    context = context_of(listed(scanned(world))[0])
    assert (context.call, context.title, context.prompt) == (bash("deploy"), "At the start", None)


def test_recorded_contexts(world):
    contexts = {denial.id: context_of(denial) for denial in listed(scanned(world, CASES / "history"))}
    assert all(each.call and each.prompt for each in contexts.values())
    first = contexts["toolu_f4118958dfbcd4e8"]
    assert (first.title, first.prompt) == ("Mock session title", "please do the lab work")
    assert first.mode == "auto"
    assert contexts["toolu_04e57fcff7b45a29"].prompt == "more"
