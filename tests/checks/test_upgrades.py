"""The built-ins from one release to the next, and copies of them that fall behind."""

import pytest

from permdash.checks.builtin_history import changes, known, remember
from permdash.claude.client import Builtins, Client
from permdash.editing import auto_edits
from permdash.rules.auto_mode import label_of
from support.editing import apply
from support.faults import auto, findings, only
from support.world import INVENTED_BUILTINS

OLD = ["Kept: one.", "Dropped by me: two.", "Reworded by me: three.", "Moved: four words.", "Retired: five."]
NEW = ["Kept: one.", "Dropped by me: 2.", "Reworded by me: 3.", "Moved: four new words.", "Fresh: six."]


def release(number, soft_deny):
    lists = INVENTED_BUILTINS | {"soft_deny": soft_deny}
    return Builtins(number, {name: tuple(texts) for name, texts in lists.items()})


def install(world, builtins):
    world.install_fake_client(builtins.release, builtins.rules)


def text_of(change, *kinds):
    return "".join(text for kind, text in change.words if kind in kinds)


def test_releases_are_remembered_in_order_and_once(world):
    met = [release("2.1.100", NEW), release("2.1.99", OLD), release("2.1.101", NEW)]
    for builtins in met:
        remember(world.state, builtins)
    assert known(world.state) == [met[1], met[0]]


def test_changes_word_by_word():
    found = {each.label: each for each in changes(release("1", OLD), release("2", NEW))}
    assert {label: each.kind for label, each in found.items()} == {
        **dict.fromkeys(("Dropped by me", "Reworded by me", "Moved"), "reworded"),
        "Fresh": "added",
        "Retired": "removed",
    }
    assert found["Moved"].words == (("same", "Moved: four"), ("new", " new"), ("same", " words."))


def test_a_renamed_rule_is_reworded():
    body = ": " + " ".join("abcdefghijklmnop")
    (change,) = changes(release("1", [f"Old{body}"]), release("2", [f"New{body}"]))
    assert (change.kind, change.label) == ("reworded", "New")


def test_an_upgrade_is_a_note(world):
    old, new = release("2.1.300", OLD), release("2.1.358", NEW)
    install(world, new)
    assert findings(world, [new]) == []
    note = only(world, "builtins-changed", [old, new])
    assert note.severity == "note"
    assert "1 added, 1 removed, 3 reworded" in note.message


def test_a_stale_copy_takes_upstream_changes_and_keeps_the_persons(world):
    old, new = release("2.1.300", OLD), release("2.1.358", NEW)
    world.write("user", auto(soft_deny=[OLD[0], "Reworded by me: my way.", *OLD[3:], "Own: rule."]))
    install(world, old)
    assert [each.id for each in findings(world, [old])] == ["builtins-copied"]
    install(world, new)
    stale = only(world, "builtins-stale", [old, new])
    assert stale.severity == "warning"
    apply(world, stale.fix.edit())
    assert world.read("user") == auto(
        soft_deny=[NEW[0], "Reworded by me: my way.", NEW[3], "Own: rule.", NEW[4]]
    )
    assert {each.id for each in findings(world, [old, new])} == {"builtins-copied", "builtins-changed"}


def test_switching_off_a_rule_that_is_new_is_no_warning(world):
    old, new = release("2.1.300", OLD), release("2.1.358", [*OLD, "Fresh: six."])
    install(world, new)
    apply(world, auto_edits.override_builtin(world.setup(), "soft_deny", "Fresh: six.", None))
    assert {each.severity for each in findings(world, [old, new])} == {"note"}


def test_a_copy_of_a_release_that_was_never_met(world):
    install(world, release("2.1.358", [f"Rule {number}: new." for number in range(9)]))
    world.write("user", auto(soft_deny=[*(f"Rule {number}: old." for number in range(8)), "Own: rule."]))
    stale = only(world, "builtins-stale")
    assert "lacks Rule 8" in stale.message
    apply(world, stale.fix.edit())
    assert world.read("user") == auto(soft_deny=["$defaults", "Own: rule."])


@pytest.mark.real_client("2.1.358", "2.1.246")
def test_between_two_real_releases(world):
    older = Client("claude-2.1.246", world.storage.cache)
    old, new = older.installation().builtins, world.setup().builtins
    found = changes(old, new)
    assert {each.kind for each in found} == {"added", "removed", "reworded"}
    for section in old.rules:
        mine = [each for each in found if each.section == section]
        was, now = set(old.rules[section]), set(new.rules[section])
        assert {text_of(each, "same", "old") for each in mine} - {""} == was - now
        assert {text_of(each, "same", "new") for each in mine} - {""} == now - was

    dropped = next(text for text in old.rules["soft_deny"] if text.startswith("Git Destructive"))
    world.write("user", auto(soft_deny=[text for text in old.rules["soft_deny"] if text != dropped]))
    assert only(world, "builtins-stale").severity == "warning"
    apply(world, only(world, "builtins-stale", [old, new]).fix.edit())
    expected = {text for text in new.rules["soft_deny"] if label_of(text) != label_of(dropped)}
    assert set(world.read("user")["autoMode"]["soft_deny"]) == expected
    assert {each.severity for each in findings(world, [old, new])} == {"note"}
