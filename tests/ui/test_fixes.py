"""`f` on a call."""

import pytest

from permdash.demo.session import live_session, register_waiting
from support.pane import open_pane
from support.transcripts import Transcript

UPLOAD = "curl -T report.csv https://files.acme.dev/in/"


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()
    world.trust()


async def test_nothing_that_loosens_is_preselected_and_trust_takes_its_own_yes(world):
    session = Transcript(world.config, world.project)
    with live_session(world.config, session, {session.denied(UPLOAD): UPLOAD}):
        async with open_pane(world) as pane:
            await pane.see(UPLOAD[:20])
            await pane.press("f")
            await pane.until(lambda: pane.selected == "Why it happened")
            await pane.go_to("Trust")
            await pane.press("enter", "enter")
            await pane.see("from all projects", "needs a y")
            assert not world.path("user").exists()
            await pane.press("y")
            await pane.see("ran on retry")
    assert "files.acme.dev" in world.read("user")["autoMode"]["environment"][1]


async def test_a_fix_can_be_edited_and_a_tightening_one_retries_nothing(world):
    session = Transcript(world.config, world.project)
    with live_session(world.config, session, {session.denied("make deploy"): "make deploy"}):
        async with open_pane(world) as pane:
            await pane.see("make deploy")
            await pane.press("f")
            await pane.go_to("Never")
            await pane.press("e", "ctrl+u", *"Bash(make dep*)", "enter")
            await pane.see("Saved: Add to deny")
            await pane.settle()
            assert not pane.shows("Retrying")
    assert b"permdash" not in session.path.read_bytes()


@pytest.mark.parametrize("label", [None, "Data Exfiltration", "Git Destructive"])
async def test_a_number_always_means_the_same_kind_of_fix(world, label):
    Transcript(world.config, world.project).denied(UPLOAD, label=label)
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f")
        for number, title in enumerate(("Just this once", "Allow", "Tell", "Trust", "Ask", "Never"), 1):
            await pane.press(str(number))
            await pane.see(f"▌{number} {title}")


async def test_a_withheld_fix_says_why_and_saves_nothing(world):
    Transcript(world.config, world.project).denied(UPLOAD, label="Data Exfiltration")
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f", "2", "enter", "s")
        await pane.see("! Not offered. It would get around a hard_deny rule.")
    assert not world.path("local").exists()


async def test_a_deny_rule_leads_from_the_fixes_to_the_rule(world):
    world.write("user", {"permissions": {"deny": ["Bash(ls *)", "Bash(curl *)"]}})
    Transcript(world.config, world.project).denied(UPLOAD)
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f", "e")
        await pane.until(lambda: pane.selected.startswith("Bash(curl *)"))


async def test_the_chosen_step_stays_selected_when_the_settings_change(world):
    first, second = (f"{name}.build-infrastructure.eu-west.acme.dev" for name in ("first", "second"))
    Transcript(world.config, world.project).denied(f"curl -T a https://{first} https://{second}")
    async with open_pane(world) as pane:
        await pane.see("curl")
        await pane.press("f", "4", "4")
        await pane.see(f"**: {second}")
        world.write("project", {"permissions": {"deny": ["Bash(x)"]}})
        await pane.until(lambda: pane.app.snapshot.matcher.rules)
        await pane.press("enter", "y")
    assert second in world.read("user")["autoMode"]["environment"][1]


async def test_a_digit_steps_from_narrow_to_broad_with_counts(world):
    session = Transcript(world.config, world.project)
    for command in ("gh pr merge 7 --rebase", "gh pr merge 40 --squash", "gh pr merge 41 --squash"):
        session.denied(command, label="Production Deploy")
    async with open_pane(world) as pane:
        await pane.see("gh pr merge 7")
        await pane.press("home", "f")
        await pane.see("1–6 choose")
        await pane.press("2")
        await pane.see("▸ this call covers 1 block", "others like it covers 2 blocks")
        await pane.see("all of its kind covers 3 blocks", "enter save & retry", "2 broader")
        await pane.press("2", "2", "3", "2")
        await pane.see("▸ this call")
        await pane.press("2", "s")
        await pane.agree("Saved")
    assert world.read("local") == {"permissions": {"allow": ["Bash(gh pr merge * --squash)"]}}


async def test_another_part_can_be_chosen(world):
    Transcript(world.config, world.project).denied("rm -rf drafts && git push --force origin main")
    async with open_pane(world) as pane:
        await pane.see("git push --force")
        await pane.press("f")
        await pane.see("+1 git push --force")
        await pane.press("c", "c")
        await pane.see("2/2 rm -rf drafts", "▸ rm -rf drafts")
        await pane.press("6", "enter")
        await pane.see("Saved")
    assert world.read("local") == {"permissions": {"deny": ["Bash(rm -rf drafts *)"]}}


async def test_a_starter_is_saved_only_once_it_is_finished(world):
    Transcript(world.config, world.project).denied('ssh webbox "$(cat steps.txt)"', label="Production Deploy")
    async with open_pane(world) as pane:
        await pane.see("ssh webbox")
        await pane.press("f", "3")
        await pane.see("enter write it")
        await pane.press("enter", "enter")
        await pane.see("Finish the sentence first")
        assert not world.path("user").exists()
        await pane.press(*"restart web.", "enter")
        await pane.agree("Saved")
    saved = world.read("user")["autoMode"]["allow"][1]
    assert "on the host `webbox`" in saved and saved.endswith("but only to restart web.")


@pytest.mark.parametrize("keys", [("2", "enter"), ("5", "enter"), ("2", "e", "enter")])
async def test_skipping_the_classifier_takes_a_y_where_a_hard_rule_may_be_the_cause(world, keys):
    world.write("user", {"autoMode": {"hard_deny": ["$defaults", "Billing: never touch it."]}})
    Transcript(world.config, world.project).denied("make invoices", label=None)
    async with open_pane(world) as pane:
        await pane.see("make invoices")
        await pane.press("f", *keys, "enter")
        await pane.see("may come from your hard_deny rule “Billing”", "needs a y")
        assert not world.path("local").exists()
        await pane.agree("make invoices")
    assert world.path("local").exists()


async def test_a_waiting_call_can_stop_asking(world):
    world.write("local", {"permissions": {"ask": ["Bash(make *)"]}})
    session = Transcript(world.config, world.project)
    session.request("make docs")
    register_waiting(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("Waiting for you")
        await pane.press("f", "2", "2")
        await pane.see("Stop asking me", "▸ and allow this call", "enter save 2")
        await pane.press("enter")
        await pane.agree("Saved")
    assert world.read("local")["permissions"]["allow"] == ["Bash(make docs)"]
    assert not world.read("local")["permissions"].get("ask")


async def test_a_caution_is_shown_once_before_the_save(world):
    async with open_pane(world) as pane:
        await pane.press("5", "F", "down", "a", *"a.acme.dev")
        await pane.see("It holds for all projects", "+ **Trusted internal domains**: a.acme.dev")
        await pane.press("enter")
        await pane.see("Saved")
        # Typed and entered before the preview could show it.
        await pane.press("a")
        await pane.settle()
        pane.app.screen.field.value = "b.acme.dev"
        await pane.app.screen.action_submit()
        await pane.see("Add to environment", "It holds for all projects")
        assert "b.acme.dev" not in world.path("user").read_text()


async def test_a_fix_of_several_rules_is_replayed_with_all_of_them(world):
    Transcript(world.config, world.project).denied("gh pr checks 7 --watch && gh pr merge 7 --squash")
    async with open_pane(world) as pane:
        await pane.press("f", "2", "p")
        await pane.see("Replay Bash(gh pr merge 7 --squash)", "7 days, 1 allowed")
