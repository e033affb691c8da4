"""Built-in rules never go on or off by accident."""

import pytest

from permdash.editing import auto_edits
from permdash.editing.preview import preview
from permdash.editing.reordering import shift
from permdash.rules.auto_mode import merge
from permdash.settings.edits import CannotEdit
from support.editing import apply
from support.world import INVENTED_BUILTINS


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()


def lay(world, user=None, managed=None, section="soft_deny"):
    for scope, texts in (("user", user), ("managed", managed)):
        if texts is not None:
            world.write(scope, {"autoMode": {section: texts}})
    return world.setup()


def own(world, section="soft_deny"):
    return world.read("user")["autoMode"][section]


def asked(shown):
    return " ".join(each.text for each in shown.consequences if each.needs_confirmation)


@pytest.mark.parametrize(
    ("user", "managed", "expected"),
    [
        (None, None, ["$defaults", "new"]),
        ([], [], ["$defaults", "new"]),
        (None, ["m"], ["new"]),
        (None, ["m", "$defaults"], ["$defaults", "new"]),
        (["mine"], None, ["mine", "new"]),
        ([""], None, ["", "new"]),
    ],
)
def test_adding_leaves_the_builtins_as_they_were(world, user, managed, expected):
    shown = apply(world, auto_edits.add(lay(world, user, managed), "soft_deny", "new"))
    assert own(world) == expected
    assert not shown.consequences


def test_a_client_that_takes_defaults_literally_warns_of_the_loss(world):
    world.install_fake_client("2.1.86")
    shown = apply(world, auto_edits.add(world.setup(), "soft_deny", "new"))
    assert own(world) == ["new"]
    assert "go OFF" in asked(shown)


def test_switching_off_names_what_is_lost(world):
    shown = apply(world, auto_edits.switch_builtins(lay(world, ["$defaults", "a", "$defaults"]), "soft_deny"))
    assert own(world) == ["a"]
    assert "3 rules: Git Destructive, Production Deploy, Blind Apply" in asked(shown)
    assert "come back ON" in asked(apply(world, auto_edits.switch_builtins(world.setup(), "soft_deny")))
    assert own(world) == ["$defaults", "a"]


@pytest.mark.parametrize(
    ("user", "managed", "why"),
    [(None, None, "of your own"), (["$defaults"], None, "of your own"), (["a"], ["$defaults"], "Pinned")],
)
def test_switching_off_is_refused_where_it_cannot_work(world, user, managed, why):
    with pytest.raises(CannotEdit, match=why):
        auto_edits.switch_builtins(lay(world, user, managed), "soft_deny")


def test_deleting_the_last_rule_says_that_the_builtins_return(world):
    setup = lay(world, ["only"])
    shown = apply(world, auto_edits.delete(setup, merge(setup)["soft_deny"].entries[0]))
    assert "an empty section means the built-ins" in asked(shown)


def test_misspelling_defaults_is_explained(world):
    setup = lay(world, ["$defaults", "a"])
    shown = apply(world, auto_edits.reword(setup, merge(setup)["soft_deny"].entries[0], "$Defaults"))
    assert "go OFF" in asked(shown)
    assert "ordinary rule" in shown.consequences[-1].text


def test_moving_keeps_the_builtins_of_both_sections(world):
    setup = lay(world, ["$defaults", "a"])
    shown = apply(world, auto_edits.move(setup, merge(setup)["soft_deny"].entries[1], "hard_deny", "a"))
    assert (own(world), own(world, "hard_deny"), asked(shown)) == (["$defaults"], ["$defaults", "a"], "")


@pytest.mark.parametrize(("index", "by", "expected"), [(0, 1, "baac"), (2, -1, "aabc"), (2, 1, "abca")])
def test_reordering_among_equal_entries(world, index, by, expected):
    setup = lay(world, list("abac"))
    entry = merge(setup)["soft_deny"].entries[index]
    apply(world, shift(setup, entry.file, entry.keys, entry.item, by))
    assert own(world) == list(expected)


def test_switching_off_one_builtin_copies_the_rest(world):
    first, second, third = INVENTED_BUILTINS["soft_deny"]
    setup = lay(world, ["a", "$defaults", "b"])
    shown = apply(world, auto_edits.override_builtin(setup, "soft_deny", second, None))
    assert own(world) == ["a", first, third, "b"]
    assert "1 rule: Production Deploy" in asked(shown)
    assert "stop updating" in asked(shown)


def test_the_document_keeps_multiline_entries_and_outside_edits(world):
    opened = auto_edits.as_document(
        lay(world, ["$defaults", "a\n\nb", "c", "d"], section="environment"), "environment"
    )
    setup = lay(world, ["$defaults", "a\n\nb", "c", "theirs"], section="environment")
    apply(world, auto_edits.from_document(setup, "environment", opened, opened.replace("c\n", "mine\n\n")))
    assert own(world, "environment") == ["$defaults", "a\n\nb", "mine", "theirs"]


def test_a_new_document_starts_with_defaults(world):
    assert auto_edits.as_document(world.setup(), "environment") == "$defaults\n"


def test_rewording_a_builtin_shows_the_new_wording_and_counts_the_copies(world):
    world.install_fake_client()
    setup = world.setup()
    first = setup.builtins.rules["soft_deny"][0]
    shown = preview(setup, auto_edits.override_builtin(setup, "soft_deny", first, "Git Destructive: Never."))
    assert [line.text for line in shown.diffs[0].lines[1:]] == [
        "Git Destructive: Never.",
        "‹2 built-in rules, word for word›",
    ]
    told = shown.consequences[0].text
    assert "Your wording replaces Git Destructive" in told and "You lose" not in told
